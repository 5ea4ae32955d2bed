"""Training the agreement network."""

import logging
import random
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from concorde.normalizer import ConcordeError, Normalizer, get_normalizer, is_word
from concorde.pipeline.agreement.batch import QUESTION_TOKENS, make_batch
from concorde.pipeline.agreement.model import PART, SENTENCE_TOKENS, AgreementModel
from concorde.pipeline.agreement.network import AgreementNetwork, AgreementSettings
from concorde.pipeline.agreement.vocabulary import Inventory, Slot, Vocabulary, find_form, suffix_key, word_key
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.language import get_language
from concorde.pipeline.settings import read_settings
from concorde.training.corpus.base import ReadOptions
from concorde.training.corpus.dialogues import read_texts
from concorde.training.corpus.masking import mask
from concorde.training.recipe import Recipe
from concorde.training.run import Run, hold_out
from concorde.training.russian_drills import RussianDrills, Tokens
from concorde.training.vectors import start_from_vectors

log = logging.getLogger(__name__)

FEWEST_SENTENCES = 20
RAREST_FORM = 4
"""Rarer forms count as unseen. Otherwise every right form in training would have been seen, which misleads."""
SUFFIXES = 1500
DRILL_SHARE = 0.05
"""Each kind of drill makes up at most this share of the sentences."""
# The chances of each way to vary an example.
WITH_QUESTION, NO_PUNCTUATION, NO_FINAL_MARK, PLAIN_LEMMAS, SOME_GIVEN = 0.8, 0.12, 0.08, 0.5, 0.2


class Example(NamedTuple):
    """A sentence and its question as one epoch shows them."""

    question: Tokens
    tokens: Tokens
    plain: bool = True
    """Whether the lemmas are the lexicon's first guesses, as users of other tools will bring, or our own."""
    given: int = 0
    """A bit for each token that is shown in its right form."""


def train_agreement(run: Run) -> None:
    """Train Concorde and Q-Concorde on sentences and dialogues."""
    normalizer, chance = get_normalizer(run.lang), random.Random(run.recipe.schedule.seed)
    sources = [(_read(path, normalizer, run.reading), run.recipe.share(path)) for path in run.files]
    total = sum(len(examples) for examples, _ in sources)
    if total < FEWEST_SENTENCES:
        raise ConcordeError(f"Only {total} usable sentences; give at least {FEWEST_SENTENCES}, and better 100,000.")
    development = (
        _read(run.dev, normalizer, run.reading) if run.dev else hold_out([examples for examples, _ in sources], chance)
    )
    if not development:
        raise ConcordeError(f"{run.dev} has no usable sentence; give --dev a file like those you train on.")
    folder = run.open_folder()
    if start := run.starting_folder(PART):
        model = AgreementModel.load(ModelFolder.open(start), torch.device("cpu"), normalizer)
        vocabulary, network = Vocabulary(model.vocabulary.inventory, normalizer, None), model.network
    else:
        vocabulary, network = _new_network(sources, normalizer, run.recipe)
    if run.lang == "ru":
        # Drills come from the files that the recipe trusts most.
        trusted = [example.tokens for examples, share in sources if share >= 1 for example in examples]
        drills = RussianDrills(normalizer, chance).make(trusted, int(DRILL_SHARE * total))
        sources.append(([Example(*drill) for drill in drills], 1.0))
    log.info("%d sentences in an epoch.", sum(len(examples) * share for examples, share in sources))
    run.train(
        PART, AgreementTask(AgreementModel(vocabulary, network), folder, sources, development), run.recipe.schedule
    )


class AgreementTask:
    """Teaches the network to give each lemma back the form that it had."""

    def __init__(
        self,
        model: AgreementModel,
        folder: ModelFolder,
        sources: Sequence[tuple[list[Example], float]],
        development: list[Example],
    ) -> None:
        self.model, self.folder, self.sources, self._development = model, folder, sources, development
        self.network, self.vocabulary = model.network, model.vocabulary
        self._target = cache(self._find_target)

    def examples(self, item: Example, chance: random.Random) -> list[Example]:
        return [_vary(item, chance)]

    def development(self) -> list[Example]:
        return self._development

    def length(self, example: Example) -> int:
        return len(example.tokens)

    def kind(self, example: Example) -> int:
        return (len(example.question) + 7) // 8

    def save(self) -> None:
        self.model.save(self.folder)

    def loss(self, examples: Sequence[Example], device: torch.device) -> tuple[torch.Tensor, int]:
        normalizer, given = self.vocabulary.normalizer, self.vocabulary.given
        right = np.zeros((max(map(self.length, examples)), len(examples), 2), np.int64)
        sentences, questions = [], []
        for i, (question, tokens, plain, shown) in enumerate(examples):
            lemmas = map(normalizer.lookup, tokens) if plain else normalizer.lemmatize_sentence(tokens)
            # Where another word has ё, the writer uses it, and an е is meant as е.
            dotted = "".join(tokens).count("ё")
            targets = [
                (given(token, lemma), 0, 0) if shown >> j & 1 else self._target(token, lemma, dotted > ("ё" in token))
                for j, (token, lemma) in enumerate(zip(tokens, lemmas, strict=True))
            ]
            right[: len(tokens), i] = [target[1:] for target in targets]
            sentences.append([target[0] for target in targets])
            questions.append(list(map(given, question, normalizer.lemmatize_sentence(question))))
        places = torch.from_numpy(right).to(device)
        batch = make_batch(sentences, questions, self.vocabulary.padding, device)
        first, second = self.network(batch, places[..., 0]).gather(-1, places).unbind(-1)
        likelihood = torch.where(places[..., 0] == places[..., 1], first, torch.logaddexp(first, second))
        return -likelihood.sum(), sum(len(slot.forms) > 1 for slots in sentences for slot in slots)

    def _find_target(self, token: str, lemma: str, exact: bool) -> tuple[Slot, int, int]:
        """A token's slot and its two right forms, which differ only where the text leaves е or ё open."""
        slot = self.vocabulary.free(lemma)
        if found := find_form(slot, token):
            return slot, found[0], found[0 if exact else -1]
        return self.vocabulary.given(token, lemma), 0, 0


def _read(path: Path, normalizer: Normalizer, options: ReadOptions) -> list[Example]:
    """Each decent sentence of a file; a turn's first sentence has the turn before as its question."""
    language, examples = get_language(normalizer.lang), []
    for turns in read_texts(path, normalizer.lang, options):
        question: Tokens = ()
        for turn in turns:
            tokens = tuple(map(sys.intern, normalizer.tokenize(mask(turn, normalizer.lang) if options.mask else turn)))
            if language.is_indecent(tokens):
                question = ()
                continue
            for i, sentence in enumerate(normalizer.sentences(tokens)):
                if len(sentence) <= SENTENCE_TOKENS and any(map(is_word, sentence)):
                    examples.append(Example(question if i < 2 else (), tuple(sentence)))
            question = tokens[-QUESTION_TOKENS:]
    log.info("%s: %d sentences.", path, len(examples))
    return examples


def _vary(example: Example, chance: random.Random) -> Example:
    question, tokens, roll = example.question, example.tokens, chance.random()
    if roll < NO_PUNCTUATION:
        tokens = tuple(filter(is_word, tokens))
    elif roll < NO_PUNCTUATION + NO_FINAL_MARK and not is_word(tokens[-1]):
        tokens = tokens[:-1]
    if question and (roll := chance.random()) < 0.3:
        question = tuple(token.lower() for token in question if is_word(token))
    elif question and roll > WITH_QUESTION and len(tokens) > 4:
        question = ()
    given = 0
    if chance.random() < SOME_GIVEN:
        # As in a template: a run of words is open, with a few more here and there, and the rest is fixed.
        run = (1 << chance.randint(1, 3)) - 1 << chance.randrange(len(tokens))
        given = (chance.getrandbits(len(tokens)) | chance.getrandbits(len(tokens))) & ~run
    return Example(question, tokens, chance.random() < PLAIN_LEMMAS, given)


def _new_network(
    sources: Sequence[tuple[list[Example], float]], normalizer: Normalizer, recipe: Recipe
) -> tuple[Vocabulary, AgreementNetwork]:
    settings = read_settings(AgreementSettings, recipe.network, f"[network] in {recipe.name}")
    vocabulary = Vocabulary(_take_inventory(sources, normalizer, settings.lemmas), normalizer, None)
    network = AgreementNetwork(settings, vocabulary)
    if recipe.schedule.vectors:
        start_from_vectors(network.lemmas, ["", "", *vocabulary.inventory.lemmas], length=1.5)
    return vocabulary, network


def _take_inventory(sources: Iterable[tuple[list[Example], float]], normalizer: Normalizer, size: int) -> Inventory:
    seen, forms, lemmas, suffixes, tags, grammemes = (Counter[str]() for _ in range(6))
    for examples, share in sources:
        for token, count in Counter(token for example in examples for token in example.tokens).items():
            weight, key = round(100 * share) * count, word_key(token)
            seen[key] += count
            forms[key] += weight
            for lemma in sorted({normalizer.lookup(token), normalizer.lemmatize_sentence([token])[0].lower()}):
                lemmas[lemma] += weight
    keys = Counter[str]()
    for lemma, weight in lemmas.items():
        keys[word_key(lemma)] += weight
        suffixes[suffix_key(lemma)] += 1
    for lemma, _ in lemmas.most_common(size):
        paradigm = normalizer.paradigm(lemma)
        tags.update(tag for form in paradigm.forms for tag in form.tags)
        grammemes.update(paradigm.traits)
    grammemes.update(name for tag in tags for name in tag.split(","))
    return Inventory(
        lemmas=[key for key, _ in keys.most_common(size)],
        suffixes=[key for key, _ in suffixes.most_common(SUFFIXES)],
        forms=[key for key, _ in forms.most_common() if seen[key] >= RAREST_FORM],
        tags=sorted(tags),
        grammemes=sorted(grammemes),
    )
