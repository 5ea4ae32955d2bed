"""Ranking proposals: a small network over the two MMI scores and over how well the exemplar matches."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from concorde.pipeline.generator.pieces import BACKWARD, FORWARD
from concorde.pipeline.generator.writer import Generator

PART = "ranking"
MMI_PART = "mmi"
"""The weights of the two MMI scores alone, for the systems that have no exemplars."""
TAUGHT = 0.85
"""The reply stored for this very message is trusted this far, however odd it looks: an owner's often does."""

Features = dict[str, float]


@dataclass(frozen=True)
class RankingSettings:
    """A logistic regression, perhaps with hidden units. A feature enters as `value - mean`, so one can be left out."""

    threshold: float = 0.35
    """Below this confidence the bot says that it didn't understand."""
    bias: float = 0.0
    weights: dict[str, float] = field(default_factory=dict)
    means: dict[str, float] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    """For each tanh unit, between spaces: its weight in the result, its bias, and a weight for each feature."""

    @cached_property
    def _units(self) -> NDArray[np.float64]:
        return np.array([unit.split() for unit in self.hidden], float).reshape(-1, len(self.weights) + 2)

    def confidences(self, rows: Sequence[Features]) -> list[float]:
        """For each row of features, the chance that a reply with them is a good one."""
        units, means = self._units, [(name, self.means.get(name, 0)) for name in self.weights]
        inputs = np.array([[row.get(name, mean) - mean for name, mean in means] for row in rows], float)
        inputs = inputs.reshape(len(rows), len(means))
        totals = (
            self.bias
            + inputs @ list(self.weights.values())
            + np.tanh(inputs @ units[:, 2:].T + units[:, 1]) @ units[:, 0]
        )
        chances = (1 + np.tanh(totals / 2)) / 2
        taught = TAUGHT * np.array([row.get("same_message", 0) for row in rows])
        return np.round(chances + (1 - chances) * taught, 4).tolist()  # type: ignore[no-any-return]


class Evidence(NamedTuple):
    """What is known for and against a proposal."""

    forward: float
    """log p(reply | message)"""
    backward: float
    """log p(message | reply)"""
    features: Features


def mutual_information(
    generator: Generator, pairs: Sequence[tuple[tuple[str, ...], tuple[str, ...]]]
) -> list[Evidence]:
    """The forward and backward scores of each message and reply. As features they are taken per word."""
    distinct = list(dict.fromkeys(message for message, _ in pairs))
    forward = generator.score(FORWARD, pairs)
    backward = generator.score(
        BACKWARD, [(reply, message) for message, reply in pairs] + [((), one) for one in distinct]
    )
    unprompted = dict(zip(distinct, backward[len(pairs) :], strict=True))
    evidence = []
    for (message, reply), ahead, back in zip(pairs, forward, backward, strict=False):
        # How much likelier the reply makes the message: a reply that fits anything gains nothing.
        gain = back.total - unprompted[message].total
        features = {"forward": ahead.total / (len(reply) + 1), "backward": gain / (len(message) + 1)}
        evidence.append(Evidence(ahead.total, back.total, features))
    return evidence
