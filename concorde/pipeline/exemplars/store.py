"""Finding the stored exchanges that are nearest to a message."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from concorde.pipeline.batching import map_batches
from concorde.pipeline.devices import device_of, product_type
from concorde.pipeline.exemplars.exchanges import Exchange, Exchanges
from concorde.pipeline.exemplars.meaning import Meaning
from concorde.pipeline.exemplars.tfidf import TfIdf
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.kernels import LaidOut

SCORES_AT_ONCE, BLOCK = 1_200_000, 32
"""How many pairs of a query and a stored message are held in memory, and how many are passed over together."""
LATER_TURN_PENALTY, LINES_AT_ONCE = 0.05, 2000


class Match(NamedTuple):
    """How near a stored exchange is to a query."""

    exchange: Exchange
    words: float
    """The TF-IDF cosine of the two messages."""
    meaning: float
    """The cosine of their meaning vectors."""
    support: int = 1
    """How many of the nearest messages share this reply."""
    breadth: int = 1
    """How many of all the stored ones do."""

    def with_reply(self, reply: str) -> Self:
        """The same match, for a reply that is adapted from the stored one."""
        return self._replace(exchange=self.exchange._replace(reply=reply))

    @property
    def nearness(self) -> float:
        """The measure by which exchanges are found."""
        return _nearness(self.words, self.meaning, self.exchange.opens)


class Exemplars:
    """Finds the stored messages nearest to a query, by their words and by their meaning."""

    def __init__(self, exchanges: Exchanges, spellings: dict[str, str], meaning: Meaning) -> None:
        """`spellings` gives the replies' names their capitals back, by their folded lemmas."""
        self.exchanges, self.spellings, self.meaning = exchanges, spellings, meaning
        self.index, self._device = TfIdf(map(str.split, exchanges.terms)), device_of(meaning)
        lines, kind = map(str.split, exchanges.terms), product_type(self._device)
        with torch.no_grad():
            vectors = torch.cat(
                [meaning(some).to(kind) for some in iter(lambda: list(islice(lines, LINES_AT_ONCE)), [])]
            )
        self._vectors = LaidOut.of(vectors, vectors.new_zeros(len(vectors)))
        self._penalties = 2 * LATER_TURN_PENALTY * torch.from_numpy(~exchanges.opens).to(self._device)

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device) -> Self:
        """The exchanges of a model folder."""
        return cls(*Exchanges.load(folder), Meaning.load(folder, device))

    @torch.inference_mode()
    def nearest(self, queries: Sequence[Sequence[str]], count: int) -> list[list[Match]]:
        """For each query's terms, up to `count` matches with distinct replies, nearest first."""
        sizes = [len(self.exchanges)] * len(queries)
        return map_batches(partial(self._nearest, count), queries, sizes, SCORES_AT_ONCE, self._device)

    def _nearest(self, count: int, queries: Sequence[Sequence[str]]) -> Iterator[list[Match]]:
        meaning = self._vectors.times(self.meaning(queries))
        words = torch.from_numpy(self.index.similarities(queries)).to(meaning.device)
        best = _greatest((words + meaning).sub_(self._penalties), min(4 * count, len(self.exchanges)))
        return map(
            partial(self._distinct, count),
            *(one.tolist() for one in (best, words.gather(1, best), meaning.gather(1, best))),
        )

    def unlikeness(self, lemmas: Collection[str], others: Collection[str]) -> dict[str, float]:
        """For each lemma, one less its greatest cosine with any of the others."""
        if not (lemmas and others):
            return dict.fromkeys(lemmas, 1.0)
        directions = self._directions([*lemmas, *others])
        cosines = directions[: len(lemmas)] @ directions[len(lemmas) :].T
        return dict(zip(lemmas, (1 - cosines.max(1)).tolist(), strict=True))

    def _directions(self, lemmas: Sequence[str]) -> NDArray[np.float32]:
        (vectors, scales), ids = self._lemma_vectors, self.meaning.ids(lemmas)
        result: NDArray[np.float32] = vectors.take(ids, 0) * scales.take(ids, 0)
        return result

    @cached_property
    def _lemma_vectors(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """On the host, with what scales each to length one; and last a zero, which an unknown lemma's id picks."""
        vectors = self.meaning.vectors.weight.detach().cpu()
        return vectors.numpy(), functional.pad(
            1 / vectors.norm(dim=1, keepdim=True).clamp(min=1e-12), (0, 0, 0, 1)
        ).numpy()

    def _distinct(self, count: int, ids: list[int], words: list[float], meaning: list[float]) -> list[Match]:
        # Stored messages can tie exactly; the earlier one wins, whatever order the device found them in.
        found = sorted(
            zip(ids, words, meaning, self.exchanges.opens[ids].tolist(), strict=True),
            key=lambda row: (-round(_nearness(*row[1:]), 4), row[0]),
        )
        by_reply: dict[str, list[tuple[int, float, float, bool]]] = {}
        for row in found:
            by_reply.setdefault(self.exchanges.replies[row[0]], []).append(row)
        return [
            Match(self.exchanges[i], w, m, 1 + len(alike), int(self.exchanges.breadth[i]))
            for (i, w, m, _), *alike in islice(by_reply.values(), count)
        ]


def _nearness(words: float, meaning: float, opens: bool) -> float:
    return (words + meaning) / 2 - LATER_TURN_PENALTY * (not opens)


def _greatest(scores: Tensor, count: int) -> Tensor:
    """`scores.topk(count).indices`. The best are all in the `count` best blocks, and finding those is far quicker."""
    if (size := scores.shape[1]) < 2 * count * BLOCK:
        return scores.topk(count).indices
    whole, steps = size - size % BLOCK, torch.arange(BLOCK, device=scores.device)
    blocks = scores[:, :whole].unflatten(1, (-1, BLOCK)).amax(2).topk(count).indices
    places = torch.cat(
        [(BLOCK * blocks[..., None] + steps).flatten(1), (whole + steps[: size % BLOCK]).expand(len(scores), -1)], 1
    )
    return places.gather(1, scores.gather(1, places).topk(count).indices)
