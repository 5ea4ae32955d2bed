"""What training the generator and training the character model have in common."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from concorde.pipeline.decoding import pad
from concorde.pipeline.generator.pieces import BACKWARD, FORWARD, Lemmas
from concorde.pipeline.generator.writer import Generator

UNPROMPTED = 0.15
"""The share of backward examples that also teach p(message) alone, which the backward score is measured against."""


class Example(NamedTuple):
    """Piece ids."""

    source: list[int]
    target: list[int]


class Seq2SeqTask:
    """Predicts each piece of a target from its source. A subclass says what a pair gives and where to save."""

    def __init__(self, generator: Generator, development: Sequence[tuple[Lemmas, Lemmas]]) -> None:
        self.generator, self.network = generator, generator.network
        self._development = [self.example(FORWARD, message, reply) for message, reply in development]
        self._development += [self.example(BACKWARD, reply, message) for message, reply in development]

    def example(
        self, direction: int, text: Lemmas, target: Lemmas, exemplar: tuple[Lemmas, Lemmas] | None = None
    ) -> Example:
        """A source and its target as ids."""
        return Example(self.generator.pieces.source(direction, text, exemplar), self.generator.pieces.target(target))

    def development(self) -> list[Example]:
        return self._development

    def length(self, example: Example) -> int:
        return len(example.source) + len(example.target)

    def kind(self, example: Example) -> int:
        return 20 * len(example.target) // self.network.settings.longest_text

    def loss(self, examples: Sequence[Example], device: torch.device) -> tuple[torch.Tensor, int]:
        sources, targets = zip(*examples, strict=True)
        scores = self.network.target_scores(self.network.encode(pad(sources, device)), pad(targets, device))
        return -scores.sum(), sum(map(len, targets))
