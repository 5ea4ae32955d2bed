"""Decoders that spell, and the two things done with any of them: scoring texts and searching for them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from concorde.pipeline.decoding import END, PADDING, START, Search, pad
from concorde.pipeline.kernels import Linear, Lstm
from concorde.pipeline.speller.attention import Attention, Memory


class Decoded(NamedTuple):
    """What a decoder makes of some steps."""

    scores: Tensor  # [rows, steps, symbols]: log-probabilities
    attention: Tensor  # [rows, steps, length]
    state: list[Tensor]  # each [1, rows, ...]


class Decoder(nn.Module, ABC):
    """Spells a text for each row of a memory."""

    @abstractmethod
    def forward(self, previous: Tensor, memory: Memory, state: Sequence[Tensor] = ()) -> Decoded:
        """The steps that follow the symbols `previous` [rows, steps], from the start or from a state."""

    def follow(self, memory: Memory, texts: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The log-probability of each row's text [rows], and where each of its steps looked."""
        ids = pad([[START, *text, END] for text in texts], memory.ids.device)
        scores, attention, _ = self(ids[:, :-1], memory)
        return (scores.gather(2, ids[:, 1:, None])[..., 0] * (ids[:, 1:] != PADDING)).sum(1), attention

    def spell(self, memory: Memory, beams: int, longest: int) -> list[list[tuple[list[int], float]]]:
        """Each row's likeliest texts, best first, with their log-probabilities."""
        rows, device = len(memory.ids), memory.ids.device
        steps = _Steps(self, memory.select(torch.arange(rows, device=device).repeat_interleave(beams)))
        return Search.start(steps, rows, beams, device).run(longest).results(unfinished=True)


class _Steps:
    def __init__(self, decoder: Decoder, memory: Memory) -> None:
        self.decoder, self.memory, self.state = decoder, memory, list[Tensor]()

    def next(self, paths: Tensor) -> Tensor:
        decoded: Decoded = self.decoder(paths[..., -1].reshape(-1, 1), self.memory, self.state)
        self.state = decoded.state
        return decoded.scores.exp().view(*paths.shape[:2], -1)

    def reorder(self, rows: Tensor) -> None:
        self.state = [part[:, rows] for part in self.state]


class Stack(nn.ModuleList):
    """LSTMs that take up a decoder's state where it stopped."""

    def run(self, index: int, states: Tensor, before: Sequence[Tensor], after: list[Tensor]) -> Tensor:
        """One layer over [rows, steps, width]. Its two last states are added to `after`."""
        start: Any = tuple(before[2 * index : 2 * index + 2]) or None
        output, ends = self[index](states.transpose(0, 1), start)
        after += ends
        result: Tensor = output.transpose(0, 1)
        return result


class LstmDecoder(Decoder):
    """LSTMs, attention, and on top either a linear layer or one more LSTM."""

    def __init__(
        self, symbols: int, width: int, layers: int, source: int, context: int, *, additive: bool, top: bool
    ) -> None:
        super().__init__()
        self.depth, self.letters = layers, nn.Embedding(symbols, width)
        self.layers = Stack(Lstm(size, width) for size in [width + context, *[width] * (layers - 1)])
        self.attention = Attention(width, source, additive=additive)
        if top:
            self.layers.append(Lstm(width + source, width))
        self.mix = None if top else Linear(width + source, width)
        self.out = Linear(width, symbols)

    def forward(self, previous: Tensor, memory: Memory, state: Sequence[Tensor] = ()) -> Decoded:
        context, after = memory.context[:, None].expand(-1, previous.shape[1], -1), list[Tensor]()
        states = torch.cat([self.letters(previous), context], -1)
        for i in range(self.depth):
            states = self.layers.run(i, states, state, after)
        read, attention = self.attention(states, memory)
        states = torch.cat([states, read], -1)
        states = self.mix(states).tanh() if self.mix else self.layers.run(self.depth, states, state, after)
        return Decoded(self.out(states).float().log_softmax(-1), attention, after)
