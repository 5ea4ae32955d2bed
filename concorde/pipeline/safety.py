"""Telling a person in danger, and a provocation, from small talk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from concorde.pipeline.faq.matching import units
from concorde.pipeline.folder import ModelFolder, pack_json, unpack_json

PART, WEIGHTS = "safety", "weights.json.gz"
KINDS = ("distress", "emergency", "provocation")
"""Each is also the key of the bot's reply."""


@dataclass(frozen=True)
class SafetySettings:
    """What an owner may tune."""

    threshold: float = 0.7
    """From this chance on, a message is taken for one of the kinds."""
    doubt: float = 0.33
    """From this one on, a message that has no good reply gets a careful one."""


@dataclass(frozen=True)
class Safety:
    """A softmax over the kinds and none, from a message's lemmas, their pairs and their stems."""

    settings: SafetySettings
    weights: dict[str, list[float]]
    """For each unit, a weight for each kind. The empty unit holds the biases."""

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        """The model of a folder."""
        return cls(folder.settings(PART, SafetySettings), unpack_json(folder.read(PART, WEIGHTS)))

    def save(self, folder: ModelFolder) -> None:
        """Write this model into a folder."""
        folder.write(PART, self.settings, {WEIGHTS: pack_json(self.weights)})

    def chances(self, terms: Sequence[str]) -> list[float]:
        """The chance of each kind."""
        rows, scale = (
            [self.weights[unit] for unit in dict.fromkeys(units(terms)) if unit in self.weights],
            unit_weight(terms),
        )
        odds = [math.exp(min(bias + scale * sum(own), 50)) for bias, *own in zip(self.weights[""], *rows, strict=True)]
        return [one / (1 + sum(odds)) for one in odds]


def unit_weight(terms: Sequence[str]) -> float:
    """What each unit of a line counts for, so that length alone alarms nobody."""
    return 2 / math.sqrt(len(terms) + 1)
