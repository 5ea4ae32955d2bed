"""What a reinflection network is, and what it is given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from concorde.normalizer import ConcordeError
from concorde.pipeline.decoding import Ids

ARCHITECTURES, ENCODERS = ("copy", "med"), ("shared", "separate", "concatenated")
LEMMA = "LEMMA"
"""The tag of a dictionary form whose own tag isn't known."""
HEADS = 4


@dataclass(frozen=True)
class ReinflectionSettings:
    """Which network, and its sizes."""

    arch: str = "copy"
    width: int = 128
    layers: int = 1
    dropout: float = 0.0
    # The rest are for `med`.
    embedding: int = 64
    sources: int = 4
    """It reads the first so many. With one, it is the single-source MED."""
    encoders: str = "shared"
    identity: bool = False
    """Start every matrix as an identity and every bias at zero, as the paper does."""

    def __post_init__(self) -> None:
        for name, known in (("arch", ARCHITECTURES), ("encoders", ENCODERS)):
            if getattr(self, name) not in known:
                raise ConcordeError(f"{name} can't be {getattr(self, name)!r}; use one of: {', '.join(known)}.")
        if self.width % HEADS:
            raise ConcordeError(f"The width ({self.width}) must be a multiple of {HEADS}.")


class Query(NamedTuple):
    """The tag that is wanted, and pairs of a tag and a form."""

    target: str
    sources: Sequence[tuple[str, str]]


class Coded(NamedTuple):
    """A query as ids: those of the target's subtags, and of each source's subtags and letters."""

    target: Ids
    sources: list[tuple[Ids, Ids]]


@lru_cache(10_000)
def subtags(tag: str) -> tuple[str, ...]:
    """The parts of a tag, between SIGMORPHON's commas or UniMorph's semicolons."""
    return tuple(filter(None, map(str.strip, re.split("[,;]", tag))))
