"""Choosing between a word's readings by its neighbours: a linear model, consulted only where the lemmas differ."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, Self


class Reading(NamedTuple):
    """One way to read a word."""

    place: int
    """Among the lexicon's parses."""
    kind: str
    """Its part of speech, with its case or mood."""
    lemma: str
    """Followed by the first parse's if that is another, since `мыть` is rare against `мой` and not against `мыло`."""
    prior: float
    """The logarithm of its chance out of context."""


class Word(NamedTuple):
    """A token as its neighbours see it."""

    key: str
    kinds: str
    """All its likely kinds."""
    shape: str
    """The gender and number of its likeliest reading."""
    readings: tuple[Reading, ...] = ()
    ambiguous: bool = False


EDGE = Word("", "", "")


def features(words: Sequence[Word], i: int) -> list[str]:
    """What is known around a word."""
    earlier, word, later = words[max(0, i - 6) : i], words[i], words[i + 1 : i + 7]
    (far, before), (after, beyond) = (EDGE, EDGE, *earlier)[-2:], (*later, EDGE, EDGE)[:2]
    verbless = "VERB" not in [other.kinds[:4] for other in (*earlier, *later)]
    return [
        "",
        f"={word.key}",
        f"<{before.key}",
        f">{after.key}",
        f"<:{before.kinds}",
        f">:{after.kinds}",
        f"<<{far.key}",
        f"<<:{far.kinds}",
        f">>:{beyond.kinds}",
        f"<>{before.kinds[:4]} {after.kinds[:4]}",
        f"<:>{before.kinds[:9]} {after.kinds}",
        f"<{before.kinds[:9]} {before.shape} {verbless}",
        f"verbless {verbless} {before is EDGE} {not after.readings}",
        f"=<{word.key} {before.kinds[:4]}",
        f"=>{word.key} {after.kinds[:4]} {after.shape}",
        f"=<<{word.key} {before.key}",
        f"=>>{word.key} {after.key}",
        f"$<{word.key[-2:]} {before.kinds[:9]} {before.shape}",
        f"$>{word.key[-2:]} {after.kinds[:9]} {after.shape}",
    ]


@dataclass(frozen=True)
class Homonyms:
    """A reading's score is its prior, its lemma's own weight, and the weights of its kind under each feature."""

    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    lemmas: dict[str, float] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        """The model that `concorde.training.homonyms` wrote."""
        return cls(**json.loads(gzip.decompress(path.read_bytes()), parse_float=cache(float)))  # the weights repeat

    def best(self, readings: Sequence[Reading], features: Sequence[str]) -> Reading:
        """The likeliest of a word's readings."""
        rows, zeros = list(filter(None, map(self.weights.get, features))), repeat(0.0)
        scores = [
            prior + self.lemmas.get(lemma, 0) + sum(map(dict.get, rows, repeat(kind), zeros))
            for _, kind, lemma, prior in readings
        ]
        return readings[scores.index(max(scores))]
