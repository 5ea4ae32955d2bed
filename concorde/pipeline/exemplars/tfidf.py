"""TF-IDF over lemmas and pairs of neighbouring lemmas."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

PAIR_WEIGHT = 0.5
_END, _UNSEEN = 0, -1
"""The ids of what follows each line, and of a lemma that no line has."""

Ints = NDArray[np.int64]


class TfIdf:
    """An inverted index that gives a query's cosine with every stored line. A pair is one number, made of two ids."""

    def __init__(self, lines: Iterable[Sequence[str]], *, pairs: bool = True) -> None:
        lemmas = defaultdict[str, int](count(_END + 1).__next__)
        owners, ids = _flatten(lines, lemmas.__getitem__)
        self._lemmas, self._has_pairs, size = dict(lemmas), pairs, int((ids == _END).sum())
        owners, keys = self._terms(owners, ids)
        self._keys, columns = np.unique(keys, return_inverse=True)
        held = sparse.csr_array((np.ones(len(owners), bool), (owners, columns)), shape=(size, len(self._keys))).tocoo()
        self._rarest = math.log(size + 1) + 1
        rarity = self._rarest - np.log(np.bincount(held.col, minlength=len(self._keys)) + 1)
        self._rarity = dict[str, float](zip(lemmas, (rarity[: len(lemmas)] / self._rarest).tolist(), strict=True))
        self._weights = rarity * np.where(self._keys > len(lemmas), PAIR_WEIGHT, 1)
        values = self._values(held.row, held.col, np.zeros(size))
        places = held.col.astype(np.int32), held.row.astype(np.int32)
        self._index = sparse.csr_array((values, places), shape=(len(self._keys), size))

    def __contains__(self, lemma: object) -> bool:
        return lemma in self._lemmas

    def rarity(self, lemma: str) -> float:
        """A lemma's inverse document frequency, from near 0 to 1 for one that no line has."""
        return self._rarity.get(lemma, 1.0)

    def similarities(self, queries: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """[queries, lines]. A word that no line has counts against every match."""
        result, index = np.zeros((len(queries), self._index.shape[1]), np.float32), self._index
        if not len(self._keys):
            return result
        owners, keys = self._terms(*_flatten(queries, lambda lemma: self._lemmas.get(lemma, _UNSEEN)))
        columns = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        known = self._keys[columns] == keys
        owners, columns = np.divmod(np.unique(owners[known] * len(self._keys) + columns[known]), len(self._keys))
        unseen = np.array([len({lemma for lemma in query if lemma not in self._lemmas}) for query in queries])
        values = self._values(owners, columns, unseen * self._rarest**2)
        starts = np.searchsorted(owners, np.arange(len(queries) + 1)).astype(index.indptr.dtype)
        vectors = sparse.csr_array((values, columns.astype(starts.dtype), starts), shape=(len(queries), index.shape[0]))
        (vectors @ index).toarray(out=result)
        return result

    def _terms(self, owners: Ints, ids: Ints) -> tuple[Ints, Ints]:
        """Each lemma's and each pair's line and key."""
        single = ids > _END
        paired = single[:-1] & single[1:] & self._has_pairs
        pairs = ids[:-1][paired] * (len(self._lemmas) + 1) + ids[1:][paired]
        return np.concatenate([owners[single], owners[1:][paired]]), np.concatenate([ids[single], pairs])

    def _values(self, owners: Ints, columns: Ints, extra_squares: NDArray[np.float64]) -> NDArray[np.float32]:
        values = self._weights[columns]
        lengths = np.sqrt(np.bincount(owners, values**2, len(extra_squares)) + extra_squares)
        result: NDArray[np.float32] = (values / lengths[owners]).astype(np.float32)
        return result


def _flatten(lines: Iterable[Sequence[str]], id_of: Callable[[str], int]) -> tuple[Ints, Ints]:
    """The lines' ids end to end, each line followed by `_END`, and the line that each belongs to."""
    ids = np.fromiter(chain.from_iterable([*map(id_of, line), _END] for line in lines), np.int64)
    return np.cumsum(ids == _END), ids
