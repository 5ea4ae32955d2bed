"""Ranking proposals: a logistic regression over the two MMI scores and over how well the exemplar matches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from concorde.pipeline.generator.pieces import BACKWARD, FORWARD
from concorde.pipeline.generator.writer import Generator

PART = "ranking"
MMI_PART = "mmi"
"""The weights of the two MMI scores alone, for the systems that have no exemplars."""
PLAIN_PART = "plain_ranking"
"""Weights that were fitted without situations, for lending to a bot that has none."""
TAUGHT = 0.85
"""The reply stored for this very message is trusted this far, however odd it looks: an owner's often does."""

Features = dict[str, float]


@dataclass(frozen=True)
class RankingSettings:
    """The fitted regression. A feature enters as `weight * (value - mean)`, so one can be left out."""

    threshold: float = 0.35
    """Below this confidence the bot says that it didn't understand."""
    bias: float = 0.0
    weights: dict[str, float] = field(default_factory=dict)
    means: dict[str, float] = field(default_factory=dict)

    def confidence(self, features: Features) -> float:
        """The chance that a reply with these features is a good one."""
        total = self.bias + sum(
            self.weights.get(name, 0) * (x - self.means.get(name, 0)) for name, x in features.items()
        )
        chance = (1 + math.tanh(total / 2)) / 2
        return round(chance + (1 - chance) * TAUGHT * features.get("same_message", 0), 4)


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
