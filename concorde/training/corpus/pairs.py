"""Prepared exchanges. They stay on disk, and memory holds 16 bytes for each."""

import mmap
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from concorde.normalizer import fold
from concorde.pipeline.exemplars.exchanges import Exchange
from concorde.pipeline.reading import Reader

MOST_HELD_REPLIES, MOST_HELD_PAIRS = 300, 3000


class Pair(NamedTuple):
    """An exchange with what the networks train on."""

    exchange: Exchange
    terms: tuple[str, ...]
    reply: tuple[str, ...]
    """Folded lemmas."""
    background: bool


@dataclass(frozen=True)
class Pairs:
    """A file's pairs, or some of them."""

    lines: mmap.mmap | bytes
    index: NDArray[np.int64]
    """[pairs, 2]: where each one's line starts, and the hash of its reply's lemmas."""
    background: bool

    @classmethod
    def open(cls, path: Path, index: NDArray[np.int64], background: bool) -> Self:
        """Map a prepared file into memory."""
        with path.open("rb") as file:
            return cls(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if len(index) else b"", index, background)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, i: int) -> Pair:
        start = int(self.index[i, 0])
        message, reply, terms, lemmas, opens = self.lines[start : self.lines.find(b"\n", start)].decode().split("\t")
        exchange = Exchange(message, reply, terms, opens == "1")
        return Pair(exchange, tuple(terms.split()), tuple(lemmas.split()), self.background)

    def __iter__(self) -> Iterator[Pair]:
        return map(self.__getitem__, range(len(self)))

    @property
    def replies(self) -> NDArray[np.int64]:
        """For each pair, a number that it shares with the pairs that have its reply."""
        return self.index[:, 1]

    def where(self, chosen: NDArray[np.bool_]) -> Self:
        """The pairs that a mask picks."""
        return replace(self, index=self.index[chosen])


class Source(NamedTuple):
    """One file's pairs, and how often an epoch sees each."""

    pairs: Pairs
    share: float = 1.0


def sample(sources: Sequence[Source], most: int, *, by_share: bool = False) -> Iterator[Pair]:
    """All the pairs, or an even sample of about `most`, in order. `by_share` thins a file as an epoch would."""
    shares = [min(source.share, 1) if by_share else 1 for source in sources]
    total = sum(len(source.pairs) * share for source, share in zip(sources, shares, strict=True))
    chance = np.random.default_rng(0)
    for source, share in zip(sources, shares, strict=True):
        yield from source.pairs.where(chance.random(len(source.pairs)) < share * min(1, most / max(total, 1)))


def distinct_replies(sources: Sequence[Source]) -> NDArray[np.int64]:
    """The bot's own replies, each once."""
    own = [source.pairs.replies for source in sources if not source.pairs.background]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *own]))


def split_by_reply(sources: Sequence[Source], chance: random.Random) -> tuple[list[Source], list[Pair]]:
    """Hold out some of the bot's replies with all their messages, since rewordings of one message would leak."""
    replies = distinct_replies(sources)
    held = replies[chance.sample(range(len(replies)), max(1, min(len(replies) // 20, MOST_HELD_REPLIES)))]
    masks = [np.isin(source.pairs.replies, held) for source in sources]
    kept = [Source(pairs.where(~mask), share) for (pairs, share), mask in zip(sources, masks, strict=True)]
    out = [Source(pairs.where(mask)) for (pairs, _), mask in zip(sources, masks, strict=True) if not pairs.background]
    return kept, list(sample(out, MOST_HELD_PAIRS))


def name_spellings(pairs: Iterable[Pair], reader: Reader) -> dict[str, str]:
    """The lemmas that the replies mostly write with a capital, by their folded spelling."""
    replies = dict.fromkeys(pair.exchange.reply for pair in pairs)
    counts = Counter(lemma for reply in replies for lemma in reader.read_stored(reply).lemmas)
    return {fold(lemma): lemma for lemma, count in sorted(counts.items()) if count > counts.get(lemma.lower(), 0)}


def by_reply(pairs: Iterable[Pair]) -> dict[tuple[str, ...], list[Pair]]:
    """The pairs that share each reply's lemmas."""
    groups: dict[tuple[str, ...], list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(pair.reply, []).append(pair)
    return groups
