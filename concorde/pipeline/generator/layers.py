"""Transformer blocks with a key and value cache."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from concorde.pipeline.kernels import Linear


@dataclass
class Cache:
    """The keys and values, [rows, heads, steps, head width], of the steps decoded so far."""

    keys: Tensor | None = None
    values: Tensor | None = None

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Add a step, and return them all."""
        if self.keys is not None and self.values is not None:
            keys, values = torch.cat([self.keys, keys], 2), torch.cat([self.values, values], 2)
        self.keys, self.values = keys, values
        return keys, values

    def reorder(self, rows: Tensor) -> None:
        """Follow a beam search as it changes which rows go on."""
        if self.keys is not None and self.values is not None:
            self.keys, self.values = self.keys[rows], self.values[rows]


class Attention(nn.Module):
    """Plain matrix products: on sequences this short they train faster on a CPU than the fused kernel does."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.pairs, self.out = Linear(width, width), Linear(width, 2 * width), Linear(width, width)

    def remember(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """States [rows, steps, width] to their keys and values."""
        keys, values = self.pairs(states).chunk(2, -1)
        return self._split(keys), self._split(values)

    def forward(self, states: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
        """What states [rows, steps, width] read from the values. `bias` is added to the attention scores."""
        scores = self._split(self.query(states) * keys.shape[-1] ** -0.5) @ keys.transpose(2, 3)
        weights = (scores if bias is None else scores + bias).softmax(-1).to(values.dtype)
        result: Tensor = self.out((weights @ values).transpose(1, 2).flatten(2))
        return result

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2).contiguous()


class Block(nn.Module):
    """A pre-norm layer: self-attention, attention to the source if it is a decoder's, and a feed-forward network."""

    def __init__(self, width: int, heads: int, inner: int, dropout: float, *, decodes: bool) -> None:
        super().__init__()
        self.own_norm, self.own = nn.LayerNorm(width), Attention(width, heads)
        if decodes:
            self.source_norm, self.source = nn.LayerNorm(width), Attention(width, heads)
        self.feed = nn.Sequential(nn.LayerNorm(width), Linear(width, inner), nn.GELU(), Linear(inner, width))
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        states: Tensor,
        bias: Tensor | None,
        source: tuple[Tensor, Tensor, Tensor] | None = None,
        cache: Cache | None = None,
    ) -> Tensor:
        """[rows, steps, width] to the same. `source` is keys, values and bias; consecutive rows may share one."""
        normed = self.own_norm(states)
        pairs = self.own.remember(normed)
        states = states + self.dropout(self.own(normed, *(cache.extend(*pairs) if cache else pairs), bias))
        if source is not None:
            grouped = self.source_norm(states).view(len(source[0]), -1, states.shape[-1])
            states = states + self.dropout(self.source(grouped, *source).view_as(states))
        result: Tensor = states + self.dropout(self.feed(states))
        return result
