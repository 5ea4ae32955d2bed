"""Situations, and what is recognised in a message."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Situation(NamedTuple):
    """Something that people often tell or ask, with replies that suit any message about it."""

    name: str
    kind: str
    """One of `kinds.KINDS`."""
    replies: Sequence[str]
    topics: Sequence[str] = ()
    """The sorts of noun that were often its topic in training. No other fills a gap."""


class Recognition(NamedTuple):
    """What a message is about."""

    chances: NDArray[np.float32]
    """[situations]"""
    kinds: dict[str, float]
    """The same, summed by kind."""
    topic: int
    """The place of the likeliest topic word."""
    topic_chance: float


class Fit(NamedTuple):
    """Which reply of which situation a proposal is."""

    situation: Situation
    number: int
    """The situation's, among them all."""
    rank: int
    """How many situations are likelier."""
    wording: int
    has_gap: bool
