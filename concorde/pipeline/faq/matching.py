"""What is learned once and serves every FAQ: vectors for customers' words, and how much each likeness counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from concorde.pipeline.exemplars.meaning import LEMMAS, Meaning, MeaningSettings
from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.weights import COARSE, pack_weights

PART = "matching"
CHATTY = "chatty.json.gz"
STEM = 5
ANSWER_SHARE = 0.6
"""An entry's vector is its question's, plus this much of its answer's."""

Array = NDArray[np.float32]


@dataclass(frozen=True)
class MatchingSettings:
    """A softmax over an FAQ's entries and `none`, each scored by a weighted sum of its features."""

    width: int = 128
    weights: dict[str, float] = field(default_factory=dict)
    none_weights: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Matching:
    """The `matching` part of a model folder."""

    settings: MatchingSettings
    vectors: Meaning
    chatty: dict[str, float]
    """A logistic regression that tells small talk from a customer's question: a weight for each unit, and a bias."""

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        """It stays on the CPU: one message against one FAQ is too little work to send anywhere."""
        settings = folder.settings(PART, MatchingSettings)
        vectors = Meaning(MeaningSettings(width=settings.width), unpack_json(folder.read(PART, LEMMAS)))
        folder.load_weights(PART, vectors)
        return cls(settings, vectors.requires_grad_(False), unpack_json(folder.read(PART, CHATTY)))

    def save(self, folder: ModelFolder) -> None:
        """Write this part into a folder."""
        files = {LEMMAS: pack_json(self.vectors.lemmas), WEIGHTS: pack_weights(self.vectors.state_dict(), COARSE)}
        folder.write(PART, self.settings, files | {CHATTY: pack_json(self.chatty)})

    def chattiness(self, terms: Sequence[str]) -> float:
        """The log-odds that a message is small talk."""
        return sum(self.chatty.get(unit, 0) for unit in dict.fromkeys(["", *units(terms)]))

    def lines(self, lines: Sequence[Sequence[str]]) -> Array:
        """[lines, width], each of length one."""
        return self.vectors(list(map(units, lines))).detach().numpy()  # type: ignore[no-any-return]

    def words(self, words: Sequence[str]) -> Array:
        """[words, width]. The longer a vector, the more its word says; zero for an unknown one."""
        return self.vectors.sums([units([word]) for word in words]).detach().numpy()


def units(terms: Sequence[str]) -> list[str]:
    """What has vectors: lemmas, pairs of them, and stems, through which `доставить` learns from `доставка`."""
    return [*terms, *map(" ".join, pairwise(terms)), *(f"{term[:STEM]}~" for term in terms if len(term) > STEM)]
