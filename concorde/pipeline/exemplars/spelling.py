"""Mending typos, so that `програмист` finds the exchanges about programmers."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

from rapidfuzz import process
from rapidfuzz.distance import OSA

from concorde.normalizer import Normalizer, fold
from concorde.pipeline.exemplars.tfidf import TfIdf

SHORTEST, LONG = 4, 9
"""A word of `SHORTEST` letters may have one typo mended, and a `LONG` one two."""
_STRETCHED = re.compile(r"(\w)(?:\1{2,}|\1$)")


class Speller:
    """Finds the nearest word among those of some texts, which are read when the first typo comes."""

    def __init__(self, texts: Iterable[str], index: TfIdf, normalizer: Normalizer) -> None:
        self.texts, self.index, self.normalizer = texts, index, normalizer
        self.respell = lru_cache(20_000)(self._respell)

    @cached_property
    def _words(self) -> Sequence[str]:
        return sorted(
            word for word in set(chain.from_iterable(fold(text).split() for text in self.texts)) if word.isalpha()
        )

    def _respell(self, word: str) -> str:
        """The lemma of the likeliest intended word, or the word itself."""
        if word not in self.index and (plain := _STRETCHED.sub(r"\1", word)) != word:
            word = fold(self.normalizer.lookup(plain))
        if len(word) < SHORTEST or word in self.index:
            return word
        near = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=1 + (len(word) >= LONG), limit=10)
        lemmas = [(distance, fold(self.normalizer.lookup(found))) for found, distance, _ in near]
        return min(
            lemmas, key=lambda pair: (pair[0], self.index.rarity(pair[1]), pair[1][0] != word[0]), default=(0, word)
        )[1]
