"""TF-IDF over lemmas and pairs of neighbouring lemmas."""

import math
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

PAIR_WEIGHT = 0.5


class TfIdf:
    """An inverted index that gives a query's cosine with every stored line."""

    def __init__(self, lines: Sequence[Sequence[str]], *, pairs: bool = True) -> None:
        self._terms_of = _with_pairs if pairs else dict.fromkeys
        self._terms: dict[str, int] = {}
        terms = self._terms
        rows = [[terms.setdefault(term, len(terms)) for term in self._terms_of(line)] for line in lines]
        found = np.bincount(np.fromiter(chain.from_iterable(rows), np.int64), minlength=len(terms))
        self.rarest = math.log(len(lines) + 1) + 1
        self._rarity = self.rarest - np.log(found + 1)
        self._weights = self._rarity * np.array([PAIR_WEIGHT if " " in term else 1 for term in terms])
        self._index = self._vectors(rows, np.zeros(len(rows))).T.tocsr()

    def __contains__(self, lemma: object) -> bool:
        return lemma in self._terms

    def rarity(self, lemma: str) -> float:
        """A lemma's inverse document frequency, from near 0 to 1 for one that no line has."""
        return float(self._rarity[self._terms[lemma]]) / self.rarest if lemma in self._terms else 1.0

    def similarities(self, queries: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """[queries, lines]. A word that no line has counts against every match."""
        rows = [[self._terms[term] for term in self._terms_of(query) if term in self._terms] for query in queries]
        unseen = np.array([len({lemma for lemma in query if lemma not in self._terms}) for query in queries])
        result: NDArray[np.float32] = (self._vectors(rows, unseen * self.rarest**2) @ self._index).toarray()
        return result

    def _vectors(self, rows: Sequence[Sequence[int]], extra_squares: NDArray[np.float64]) -> sparse.csr_array:
        owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        ids = np.fromiter(chain.from_iterable(rows), np.int64)
        values = self._weights[ids]
        values = values / np.sqrt(np.bincount(owners, values**2, len(rows)) + extra_squares)[owners]
        return sparse.csr_array((values.astype(np.float32), (owners, ids)), shape=(len(rows), len(self._terms)))


def _with_pairs(lemmas: Sequence[str]) -> dict[str, None]:
    return dict.fromkeys([*lemmas, *map(" ".join, pairwise(lemmas))])
