"""Stored exchanges, in memory and on disk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from concorde.pipeline.folder import ModelFolder, pack_json, unpack_json

PART, EXCHANGES = "exemplars", "exchanges.json.gz"


class Exchange(NamedTuple):
    """A stored message and its reply."""

    message: str
    reply: str
    terms: str
    """The message's search terms, between spaces. They are stored so that loading needn't lemmatise."""
    opens: bool
    """Whether it began a dialogue. A later exchange may lean on what came before it."""


class Texts:
    """Many short texts as one, which takes a third of the memory."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._whole, self._starts = "".join(texts), np.cumsum([0, *map(len, texts)])

    def __getitem__(self, i: int) -> str:
        return self._whole[self._starts[i] : self._starts[i + 1]]

    def __iter__(self) -> Iterator[str]:
        starts = self._starts.tolist()
        return map(self._whole.__getitem__, map(slice, starts, starts[1:]))


class Exchanges:
    """Column by column, which also compresses best."""

    def __init__(
        self, message: Sequence[str], reply: Sequence[str], terms: Sequence[str], opens: Sequence[bool]
    ) -> None:
        self.messages, self.replies, self.terms = map(Texts, (message, reply, terms))
        self.opens = np.array(opens, bool)
        counts = Counter(reply)
        self.breadth = np.array([counts[one] for one in reply], np.int32)
        """For each, how many have its reply."""

    @classmethod
    def of(cls, exchanges: Sequence[Exchange]) -> Self:
        """From at least one exchange."""
        return cls(*zip(*exchanges, strict=True))

    @classmethod
    def load(cls, folder: ModelFolder) -> tuple[Self, dict[str, str]]:
        """Those of a model folder, and the spellings of the names in their replies."""
        columns = unpack_json(folder.read(PART, EXCHANGES))
        return cls(*(columns[name] for name in Exchange._fields)), columns["spellings"]

    def __len__(self) -> int:
        return len(self.opens)

    def __getitem__(self, i: int) -> Exchange:
        return Exchange(self.messages[i], self.replies[i], self.terms[i], bool(self.opens[i]))

    def __iter__(self) -> Iterator[Exchange]:
        return map(Exchange, self.messages, self.replies, self.terms, self.opens.tolist())


def save_exchanges(folder: ModelFolder, exchanges: Sequence[Exchange], spellings: dict[str, str]) -> None:
    """Write exchanges into a folder."""
    columns = dict(zip(Exchange._fields, zip(*exchanges, strict=True), strict=True))
    folder.write(PART, {}, {EXCHANGES: pack_json({**columns, "spellings": spellings})})
