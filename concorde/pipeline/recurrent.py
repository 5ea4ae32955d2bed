"""Recurrent encoders over padded sequences, which are step-major: [steps, rows, width]."""

import torch
from torch import Tensor, nn

from concorde.pipeline.kernels import Linear, Lstm


def both_ways(ahead: nn.Module, back: nn.Module, states: Tensor, lengths: Tensor) -> Tensor:
    """Two directions' outputs side by side. Reversing by index, instead of packing, keeps the fused kernels in use."""
    steps = torch.arange(len(states), device=states.device)[:, None]
    mirror = torch.where(steps < lengths, lengths - 1 - steps, steps)[..., None]
    backward = back(states.gather(0, mirror.expand_as(states)))[0]
    return torch.cat([ahead(states)[0], backward.gather(0, mirror.expand_as(backward))], -1)


class Recurrent(nn.Module):
    """A residual bidirectional LSTM."""

    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.ahead, self.back = Lstm(width, hidden), Lstm(width, hidden)
        self.merge, self.norm, self.dropout = Linear(2 * hidden, width), nn.LayerNorm(width), nn.Dropout(dropout)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """[steps, rows, width] to the same."""
        result: Tensor = self.norm(states + self.dropout(self.merge(both_ways(self.ahead, self.back, states, lengths))))
        return result


class Encoder(nn.Module):
    """A plain stack of LSTMs or GRUs, in one direction or both."""

    def __init__(self, inputs: int, hidden: int, layers: int, *, both: bool, cell: type[nn.Module] = Lstm) -> None:
        super().__init__()
        self.hidden, self.width = hidden, hidden * (1 + both)
        sizes = [inputs, *[self.width] * (layers - 1)]
        self.ahead = nn.ModuleList(cell(size, hidden) for size in sizes)
        self.back = nn.ModuleList(cell(size, hidden) for size in sizes if both)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """[steps, rows, inputs] to [steps, rows, width]."""
        for i, ahead in enumerate(self.ahead):
            states = both_ways(ahead, self.back[i], states, lengths) if self.back else ahead(states)[0]
        return states

    def summary(self, states: Tensor, lengths: Tensor) -> Tensor:
        """[rows, width]: each direction's state once it has read the whole row."""
        last = states[lengths - 1, torch.arange(len(lengths), device=lengths.device), : self.hidden]
        return torch.cat([last, states[0, :, self.hidden :]], -1)
