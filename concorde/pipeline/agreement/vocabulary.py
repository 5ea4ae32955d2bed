"""Words as the agreement network sees them."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from concorde.normalizer import Normalizer, fold
from concorde.pipeline.decoding import PADDING, UNKNOWN

TAGS_PER_FORM = 6
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Slot:
    """A place in a sentence, with the forms that may fill it."""

    text: str
    """The lemma, or the word if it is given."""
    is_open: bool
    lemma: int
    suffix: int
    traits: NDArray[np.uint8]
    """[grammemes + 1]: which grammemes the lemma has, then whether it has a capital."""
    forms: tuple[str, ...]
    table: NDArray[np.int32]
    """[forms, 1 + TAGS_PER_FORM]: each form's rank by frequency, then its tags."""
    guessed: bool = False
    """Whether its forms are guessed, as the lexicon lacks the lemma."""


@dataclass(frozen=True)
class Inventory:
    """What training counted, commonest first. An id is the position in a list plus two."""

    lemmas: list[str]
    suffixes: list[str]
    forms: list[str]
    tags: list[str]
    grammemes: list[str]


def word_key(word: str) -> str:
    """A word without case, ё or the values of its digits."""
    return _DIGIT.sub("0", fold(word))


def suffix_key(word: str) -> str:
    """The letters that tell most about an unfamiliar word."""
    return word_key(word)[-3:]


class Vocabulary:
    """Makes slots from the lexicon's paradigms, once for each distinct word."""

    def __init__(self, inventory: Inventory, normalizer: Normalizer, cache_size: int | None = 20_000) -> None:
        self.inventory, self.normalizer = inventory, normalizer
        self._lemmas, self._suffixes, self._forms, self._tags = (
            {name: i for i, name in enumerate(names, 2)}
            for names in (inventory.lemmas, inventory.suffixes, inventory.forms, inventory.tags)
        )
        self._grammemes = {name: i for i, name in enumerate(inventory.grammemes)}
        self.free = lru_cache(cache_size)(self._free)
        self.given = lru_cache(cache_size)(self._given)
        traits = np.zeros(len(inventory.grammemes) + 1, np.uint8)
        self.padding = Slot("", False, PADDING, PADDING, traits, ("",), np.zeros((1, 1 + TAGS_PER_FORM), np.int32))

    def _free(self, lemma: str) -> Slot:
        """A slot that any form of the lemma may fill."""
        paradigm = self.normalizer.paradigm(lemma)
        traits = self.padding.traits.copy()
        traits[[self._grammemes[name] for name in paradigm.traits if name in self._grammemes]] = 1
        traits[-1] = lemma[0].isupper()
        rows = []
        for form in paradigm.forms:
            tags = [self._tags.get(tag, UNKNOWN) for tag in form.tags[:TAGS_PER_FORM]]
            rows.append([self._forms.get(word_key(form.text), UNKNOWN), *tags] + [0] * (TAGS_PER_FORM - len(tags)))
        return Slot(
            lemma,
            len(rows) > 1,
            self._lemmas.get(word_key(lemma), UNKNOWN),
            self._suffixes.get(suffix_key(lemma), UNKNOWN),
            traits,
            tuple(form.text for form in paradigm.forms),
            np.array(rows, np.int32),
            paradigm.guessed,
        )

    def _given(self, word: str, lemma: str) -> Slot:
        """A slot that holds one word exactly as it is written."""
        slot = self.free(lemma)
        found = find_form(slot, word)
        if not found:
            slot = self.free(word)
        index = found[0] if found else 0
        return replace(
            slot, text=word, is_open=False, guessed=False, forms=(word,), table=slot.table[index : index + 1]
        )

    def place(self, word: str, lemma: str) -> tuple[Slot, int]:
        """A lemma's open slot and a word's place in it; a word that is not there gets a slot to itself."""
        found = find_form(slot := self.free(lemma), word)
        return (slot, found[0]) if found else (self.given(word, lemma), 0)

    def among(self, lemma: str, forms: Container[str]) -> Slot:
        """A slot that only some of a lemma's forms may fill."""
        slot = self.free(lemma)
        kept = [i for i, form in enumerate(slot.forms) if form in forms] or [0]
        return replace(slot, is_open=len(kept) > 1, forms=tuple(slot.forms[i] for i in kept), table=slot.table[kept])

    def tag_grammemes(self) -> NDArray[np.float32]:
        """[tags + 2, grammemes]: which grammemes each tag is made of."""
        table = np.zeros((len(self._tags) + 2, len(self._grammemes)), np.float32)
        for tag, i in self._tags.items():
            table[i, [self._grammemes[name] for name in tag.split(",") if name in self._grammemes]] = 1
        return table


def find_form(slot: Slot, word: str) -> list[int]:
    """Which of a slot's forms a word can be, the exact spelling first. A typed е may stand for ё."""
    key, spelling = fold(word), word.lower()
    found = [i for i, form in enumerate(slot.forms) if fold(form) == key]
    return sorted(found, key=lambda i: slot.forms[i].lower() != spelling)


def commonest_form(slot: Slot) -> str:
    """The form that training saw most often; the lemma's own if it saw none."""
    ranks = slot.table[:, 0]
    return slot.forms[int(np.where(ranks == UNKNOWN, np.iinfo(np.int32).max, ranks).argmin())]
