"""Choosing between a word's readings by its neighbours: a linear model, consulted only where the lemmas differ."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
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
    far, before, after, beyond = (words[j] if 0 <= j < len(words) else EDGE for j in (i - 2, i - 1, i + 1, i + 2))
    word = words[i]
    verbless = not any(other.kinds.startswith("VERB") for other in (*words[max(0, i - 6) : i], *words[i + 1 : i + 7]))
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
        return cls(**json.loads(gzip.decompress(path.read_bytes())))

    def best(self, readings: Sequence[Reading], features: Sequence[str]) -> Reading:
        """The likeliest of a word's readings."""
        rows = [row for row in map(self.weights.get, features) if row]
        return max(
            readings,
            key=lambda one: one.prior + self.lemmas.get(one.lemma, 0) + sum([row.get(one.kind, 0) for row in rows]),
        )
