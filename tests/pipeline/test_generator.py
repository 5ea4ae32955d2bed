"""The shipped generator and its decoding."""

from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from concorde.pipeline.decoding import END, Search, pad
from concorde.pipeline.generator.pieces import BACKWARD, FIRST_ORDINARY, FORWARD
from concorde.pipeline.generator.steps import GeneratorSteps
from concorde.pipeline.generator.writer import Prompt

MESSAGES = [("привет",), ("как", "ты", "звать", "?"), ("я", "хотеть", "завести", "большой", "собака")]


@pytest.fixture
def generator(chatbot):
    return chatbot.generator


@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Z", "C"], exclude_characters="▁"), min_size=1)
        | st.just("<backward>")
    )
)
def test_any_lemma_is_spelled_without_an_unknown_or_a_control_piece(chatbot, lemmas):
    ids = chatbot.generator.pieces.encode(lemmas)
    assert all(piece >= FIRST_ORDINARY for piece in ids)
    assert list(chatbot.generator.pieces.decode(ids)) == lemmas


def test_frequent_lemmas_are_whole_pieces(generator):
    lemmas = ["я", "человек", "работать", "хороший", "собака", "путешествие", "программа"]
    assert len(generator.pieces.encode(lemmas)) == len(lemmas)


@pytest.mark.parametrize("sample", [False, True])
@torch.inference_mode()
def test_cached_decoding_scores_a_reply_as_one_pass_does(generator, sample):
    network, sources = generator.network, [generator.pieces.source(FORWARD, message) for message in MESSAGES]
    memory = network.encode(pad(sources, torch.device("cpu")))
    search, chances = (
        Search.start(GeneratorSteps(network, memory), 3, 3, memory.ids.device),
        torch.Generator().manual_seed(0),
    )
    for _ in range(24):
        search.sample_step(torch.rand(3, 3, generator=chances)) if sample else search.beam_step()
    paths = search.paths.flatten(0, 1)[:, 1:]
    in_one_pass = network.target_scores(memory.select(torch.arange(3).repeat_interleave(3)), paths).sum(1)
    assert search.totals.flatten().tolist() == pytest.approx(in_one_pass.tolist(), abs=1e-2)
    for path in paths.tolist():
        pairs = list(pairwise(path[: path.index(END)] if END in path else path))
        assert path[0] != END
        assert len(set(pairs)) == len(pairs)


@pytest.mark.parametrize("sample", [False, True])
def test_replies_do_not_depend_on_their_batch(generator, sample):
    prompts = list(map(Prompt, MESSAGES))
    together = generator.write(prompts, 4, sample=sample)
    assert together == [generator.write([prompt], 4, sample=sample)[0] for prompt in prompts]
    assert all(len(replies) > 1 for replies in together)


def test_it_copies_from_the_exemplar_and_from_the_message(generator):
    exemplar = ("я", "купить", "лампа"), ("поздравлять", "!", "какой", "цвет", "лампа", "?")
    (replies,) = generator.write([Prompt(("я", "купить", "самокат"), exemplar)], 3)
    assert ("поздравлять", "!", "какой", "цвет", "самокат", "?") in replies


def test_the_backward_model_prefers_a_reply_that_explains_the_message(generator):
    replies = ("я", "звать", "конкорд", "."), ("понимать", ".")
    specific, generic = generator.score(BACKWARD, [(reply, MESSAGES[1]) for reply in replies])
    assert specific.total > generic.total
