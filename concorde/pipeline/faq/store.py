"""An FAQ in a model folder, and the chance that a message asks each of its questions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from concorde.normalizer import Normalizer, fold, is_word
from concorde.pipeline.exemplars.spelling import Speller
from concorde.pipeline.faq.likeness import Likeness
from concorde.pipeline.faq.matching import Array, Matching
from concorde.pipeline.folder import ModelFolder, pack_json, unpack_json
from concorde.pipeline.reading import QUESTION, Passage, Reader

PART = "faq"
ENTRIES = "entries.json.gz"
OFFERED = 5
OTHER_NAME_PENALTY = 30.0
"""A message about Omsk is not answered by the entry about Kazan, however alike the rest may be."""
TWIN_PENALTY = 4.0
"""In a price list, hundreds of entries are nearly the one asked for, and together they would outweigh it."""


@dataclass(frozen=True)
class FaqSettings:
    """What an owner may tune."""

    threshold: float = 0.5
    """An answer is given only if it has at least this chance of being the one asked for."""


class Entry(NamedTuple):
    """A question and its answer, as the owner wrote them. Entries with one answer are wordings of one question."""

    question: str
    answer: str


class Finding(NamedTuple):
    """What an FAQ makes of a message."""

    entries: list[tuple[Entry, float]]
    """The likeliest answers, best first, each with its chance."""
    chattiness: float
    """The log-odds that it is small talk, and no customer's question at all."""


class Faq:
    """Finds entries by their words, their spelling and their meaning."""

    def __init__(
        self, entries: Sequence[Entry], settings: FaqSettings, matching: Matching, normalizer: Normalizer
    ) -> None:
        self.entries, self.settings, self.matching = entries, settings, matching
        read = Reader(normalizer).read_stored
        questions, answers = [read(entry.question) for entry in entries], [read(entry.answer) for entry in entries]
        self.likeness = Likeness(list(map(faq_terms, questions)), list(map(_opening, answers)), matching)
        known = (word for passage in chain(questions, answers) for word in passage.tokens + passage.folded)
        self.reader = Reader(
            normalizer, Speller(chain(known, matching.vectors.lemmas), self.likeness.index, normalizer).respell
        )
        self._names = list(map(self._names_in, questions))
        self._lemmas = [
            set(map(_stem, question.folded + answer.folded))
            for question, answer in zip(questions, answers, strict=True)
        ]
        numbers = {answer: i for i, answer in enumerate(dict.fromkeys(entry.answer for entry in entries))}
        self._answers = np.array([numbers[entry.answer] for entry in entries])
        self._exact: dict[tuple[str, ...], dict[str, Entry]] = {}
        for entry, question in zip(entries, questions, strict=True):
            self._exact.setdefault(_wording(question), {}).setdefault(entry.answer, entry)

    @classmethod
    def load(cls, folder: ModelFolder, normalizer: Normalizer) -> Self:
        """The FAQ of a model folder."""
        entries = [Entry(*entry) for entry in unpack_json(folder.read(PART, ENTRIES))]
        return cls(entries, folder.settings(PART, FaqSettings), Matching.load(folder), normalizer)

    def features(self, message: Passage, small_talk: float) -> tuple[dict[str, Array], dict[str, float]]:
        """The features of each entry, and those of `none`. `small_talk` is the nearness of the nearest exemplar."""
        terms = faq_terms(message)
        signs = {"bias": 1.0, "small_talk": small_talk}
        return self.likeness.measure(terms), signs | self.likeness.strangeness(terms)

    def find(self, text: str, small_talk: float) -> Finding:
        """Weigh the entries against each other, and against there being none."""
        message, settings = self.reader.read(text), self.matching.settings
        if exact := list(self._exact.get(_wording(message), {}).values()):
            return Finding([(entry, float(len(exact) == 1)) for entry in exact[:OFFERED]], -math.inf)
        if not faq_terms(message):
            return Finding([], math.inf)
        features, signs = self.features(message, small_talk)
        scores = np.array([settings.weights[name] for name in features]) @ np.stack(list(features.values()))
        if names := self._names_in(message):
            said = set(map(_stem, message.folded))
            scores -= [
                OTHER_NAME_PENALTY * bool(theirs - said and names - lemmas)
                for theirs, lemmas in zip(self._names, self._lemmas, strict=True)
            ]
        scores -= TWIN_PENALTY * self.likeness.outdone(faq_terms(message), int(scores.argmax()))
        order = np.argsort(-scores, kind="stable")
        best = order[np.sort(np.unique(self._answers[order], return_index=True)[1])]  # one wording for each answer
        logits = np.append(scores[best], sum(settings.none_weights[name] * value for name, value in signs.items()))
        chances = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
        return Finding(
            [(self.entries[i], chance) for i, chance in zip(best[:OFFERED], chances, strict=False)],
            self.matching.chattiness(message.terms),
        )

    def _names_in(self, passage: Passage) -> set[str]:
        """Places, people, numbers and codes."""
        grammemes, kinds = self.reader.normalizer.grammemes, self.reader.language.names
        return {
            _stem(lemma)
            for token, lemma in zip(passage.tokens, passage.folded, strict=True)
            if any(map(str.isdecimal, lemma)) or grammemes(token) & kinds
        }


def save_entries(folder: ModelFolder, entries: Sequence[Entry]) -> None:
    """Write an FAQ into a folder. A threshold that its owner has set there stays."""
    folder.write(PART, folder.settings_or_defaults(PART, FaqSettings), {ENTRIES: pack_json(entries)})


def faq_terms(passage: Passage) -> list[str]:
    """A text's terms, without the mark of a question: `Сколько стоит доставка?` is `стоимость доставки`."""
    return [term for term in passage.terms if term != QUESTION]


def _stem(lemma: str) -> str:
    """The lexicon is unsure of the lemmas of names: `Самару` may be of `Самар`."""
    return lemma.rstrip("аеийоуыьюяaeiouyąę") or lemma


def _opening(answer: Passage, most: int = 60) -> list[str]:
    return [lemma for lemma in answer.folded if is_word(lemma)][:most]


def _wording(passage: Passage) -> tuple[str, ...]:
    return tuple(fold(token) for token in passage.tokens if is_word(token))
