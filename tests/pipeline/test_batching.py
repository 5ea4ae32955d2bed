"""Batches, on a card that runs out of memory."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import concorde
from concorde.pipeline.batching import map_batches
from concorde.pipeline.exemplars.store import _greatest
from concorde.training.agreement.choosing import ChoosingTask
from tests.support.toys import write_toy

CPU = torch.device("cpu")


def holding(most, work):
    def cramped(items, *more):
        if len(items) > most:
            raise torch.OutOfMemoryError
        return work(items, *more)

    return cramped


@given(st.lists(st.text(max_size=9)), st.integers(1, 40), st.integers(1, 5))
def test_results_keep_their_order_however_the_batches_are_cut(texts, budget, most):
    work = holding(most, lambda some: map(str.upper, some))
    assert map_batches(work, texts, list(map(len, texts)), budget, CPU) == [text.upper() for text in texts]


def test_a_card_with_no_room_at_all_is_named():
    with pytest.raises(concorde.ConcordeError, match="--device cpu"):
        map_batches(holding(0, list), ["a", "b"], [1, 1], 10, CPU)


def test_a_cramped_card_gives_the_same_replies(chatbot, monkeypatch):
    messages = ["купила новую лампу", "как дела?", "устал", "Люблю футбол. А у тебя есть хобби?"]
    expected = [one.reply for one in chatbot.answer(messages)]
    for owner, name in ((chatbot.generator, "_score"), (chatbot.recogniser, "_recognise")):
        monkeypatch.setattr(owner, name, holding(2, getattr(owner, name)))
    assert [one.reply for one in chatbot.answer(messages)] == expected


def test_training_on_a_cramped_card_takes_its_batches_in_parts(tmp_path, monkeypatch):
    loss = ChoosingTask.loss
    monkeypatch.setattr(ChoosingTask, "loss", lambda task, *rest: holding(6, lambda *own: loss(task, *own))(*rest))
    corpus, recipe = write_toy(tmp_path, "agreement")
    model = concorde.train("agreement", [corpus], tmp_path / "model", recipe=recipe)
    assert concorde.evaluate("agreement", corpus, model=model)["word"] > 95


@given(st.integers(3, 900), st.integers(1, 3), st.integers(0, 100))
def test_the_greatest_by_blocks_are_the_greatest(size, count, seed):
    scores = torch.rand(2, size, generator=torch.Generator().manual_seed(seed))
    assert torch.equal(scores.gather(1, _greatest(scores, count)), scores.topk(count).values)
