"""The stored exchanges of a model."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from concorde.pipeline.devices import device_of
from concorde.pipeline.exemplars.meaning import Meaning
from concorde.pipeline.exemplars.tfidf import TfIdf
from concorde.pipeline.folder import ModelFolder, pack_json, unpack_json

PART = "exemplars"
EXCHANGES = "exchanges.json.gz"
SCORES_AT_ONCE = 4_000_000
"""How many pairs of a query and a stored message are held in memory."""
LATER_TURN_PENALTY = 0.05


class Exchange(NamedTuple):
    """A stored message and its reply."""

    message: str
    reply: str
    terms: str
    """The message's search terms, between spaces. They are stored so that loading needn't lemmatise."""
    opens: bool
    """Whether it began a dialogue. A later exchange may lean on what came before it."""


@dataclass(frozen=True)
class Match:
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
        return replace(self, exchange=self.exchange._replace(reply=reply))

    @property
    def nearness(self) -> float:
        """The measure by which exchanges are found."""
        return (self.words + self.meaning) / 2 - LATER_TURN_PENALTY * (not self.exchange.opens)


class Exemplars:
    """Finds the stored messages nearest to a query, by their words and by their meaning."""

    def __init__(self, exchanges: Sequence[Exchange], spellings: dict[str, str], meaning: Meaning) -> None:
        """`spellings` gives the replies' names their capitals back, by their folded lemmas."""
        self.exchanges, self.spellings, self.meaning = exchanges, spellings, meaning
        self.breadth = Counter(exchange.reply for exchange in exchanges)
        lines = [exchange.terms.split() for exchange in exchanges]
        self.index = TfIdf(lines)
        with torch.no_grad():
            self._vectors = meaning(lines)
        later = torch.tensor([not exchange.opens for exchange in exchanges], device=device_of(meaning))
        self._penalties = 2 * LATER_TURN_PENALTY * later

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device) -> Self:
        """The exchanges of a model folder."""
        columns = unpack_json(folder.read(PART, EXCHANGES))
        exchanges = list(map(Exchange, *(columns[name] for name in Exchange._fields)))
        return cls(exchanges, columns["spellings"], Meaning.load(folder, device))

    @torch.inference_mode()
    def nearest(self, queries: Sequence[Sequence[str]], count: int) -> list[list[Match]]:
        """For each query's terms, up to `count` matches with distinct replies, nearest first."""
        found, step = [], max(4, SCORES_AT_ONCE // len(self.exchanges))
        for start in range(0, len(queries), step):
            chunk = queries[start : start + step]
            meaning = self.meaning(chunk) @ self._vectors.T
            words = torch.from_numpy(self.index.similarities(chunk)).to(meaning.device)
            best = (words + meaning).sub_(self._penalties).topk(min(4 * count, len(self.exchanges))).indices
            rows = zip(best.tolist(), words.gather(1, best).tolist(), meaning.gather(1, best).tolist(), strict=True)
            found += [self._distinct(*row)[:count] for row in rows]
        return found

    def unlikeness(self, lemmas: Collection[str], others: Collection[str]) -> dict[str, float]:
        """For each lemma, one less its greatest cosine with any of the others."""
        if not (lemmas and others):
            return dict.fromkeys(lemmas, 1.0)
        own, theirs = (self._directions[self.meaning.ids(some)] for some in (lemmas, others))
        return dict(zip(lemmas, (1 - (own @ theirs.T).max(1)).tolist(), strict=True))

    @cached_property
    def _directions(self) -> NDArray[np.float32]:
        """Each lemma's vector at length one, and last a row of zeros for an unknown lemma."""
        vectors = functional.normalize(self.meaning.vectors.weight.detach())
        return functional.pad(vectors, (0, 0, 0, 1)).cpu().numpy()

    def _distinct(self, ids: list[int], words: list[float], meaning: list[float]) -> list[Match]:
        matches = [Match(self.exchanges[i], w, m) for i, w, m in zip(ids, words, meaning, strict=True)]
        # Stored messages can tie exactly; the earlier one wins, whatever order the device found them in.
        by_reply: dict[str, list[Match]] = {}
        for _, match in sorted(zip(ids, matches, strict=True), key=lambda pair: (-round(pair[1].nearness, 4), pair[0])):
            by_reply.setdefault(match.exchange.reply, []).append(match)
        return [replace(alike[0], support=len(alike), breadth=self.breadth[reply]) for reply, alike in by_reply.items()]


def save_exchanges(folder: ModelFolder, exchanges: Sequence[Exchange], spellings: dict[str, str]) -> None:
    """Write exchanges into a folder, column by column, which compresses best."""
    columns = dict(zip(Exchange._fields, zip(*exchanges, strict=True), strict=True))
    folder.write(PART, {}, {EXCHANGES: pack_json({**columns, "spellings": spellings})})
