"""What a decoder reads, and the two classic ways to choose where it looks."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from concorde.pipeline.decoding import MASKED, PADDING
from concorde.pipeline.kernels import Linear


@dataclass(frozen=True)
class Memory:
    """An encoded source for each text that is to be spelled."""

    states: Tensor  # [rows, length, width]
    keys: Tensor  # [rows, length, key width]
    ids: Tensor  # [rows, length]: the symbols, or anything but padding where there is a state
    context: Tensor  # [rows, context width]: what the decoder is told at every step

    def select(self, rows: Tensor, length: int | None = None) -> Self:
        """The given rows, each as often as it is named, and their first `length` places."""
        states, keys, ids = (part[:, :length].index_select(0, rows) for part in (self.states, self.keys, self.ids))
        return type(self)(states, keys, ids, self.context.index_select(0, rows))

    @property
    def bias(self) -> Tensor:
        """[rows, 1, length]: what keeps attention off the padding."""
        return (self.ids == PADDING)[:, None] * MASKED


class Attention(nn.Module):
    """Additive, after Bahdanau, or multiplicative, after Luong."""

    def __init__(self, width: int, source: int, *, additive: bool) -> None:
        super().__init__()
        self.key = Linear(source, width)
        self.query = Linear(width, width) if additive else None
        self.weigh = nn.Linear(width, 1) if additive else None

    def forward(self, states: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """What states [rows, steps, width] read, and their weights [rows, steps, length]."""
        if self.query is None or self.weigh is None:
            scores = states.to(memory.keys.dtype) @ memory.keys.transpose(1, 2)
        else:
            scores = self.weigh(torch.tanh(self.query(states)[:, :, None] + memory.keys[:, None]))[..., 0]
        weights = (scores.float() + memory.bias).softmax(-1)
        return weights.to(memory.states.dtype) @ memory.states, weights
