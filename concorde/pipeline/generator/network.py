"""A transformer that, at each step, either writes a piece or copies one from its input."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from concorde.normalizer import ConcordeError
from concorde.pipeline.decoding import MASKED, PADDING, START
from concorde.pipeline.generator.layers import Block, Cache
from concorde.pipeline.generator.pieces import EXEMPLAR_MESSAGE, EXEMPLAR_REPLY
from concorde.pipeline.kernels import Linear, Product

_TINY = 1e-12


@dataclass(frozen=True)
class GeneratorSettings:
    """The network's sizes."""

    pieces: int = 7000
    width: int = 192
    inner_width: int = 512
    heads: int = 4
    encoder_layers: int = 2
    decoder_layers: int = 2
    dropout: float = 0.1
    longest_text: int = 40
    """How many pieces of a message or a reply it reads."""
    longest_reply: int = 24
    no_repeat: int = 2
    """No run of this many pieces comes twice in a reply, which ends loops."""

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ConcordeError(f"The generator's width ({self.width}) must be a multiple of its heads ({self.heads}).")


@dataclass(frozen=True)
class Memory:
    """Encoded sources, with everything that the decoder would otherwise work out at each step."""

    ids: Tensor  # [sources, length]
    bias: Tensor  # [sources, 1, 1, length]
    layers: list[tuple[Tensor, Tensor]]
    copy_keys: Tensor  # [sources, length, width]

    def select(self, rows: Tensor) -> "Memory":
        """The given sources, each as often as it is named."""
        layers = [(keys[rows], values[rows]) for keys, values in self.layers]
        return Memory(self.ids[rows], self.bias[rows], layers, self.copy_keys[rows])


class GeneratorNetwork(nn.Module):
    """One network for both directions; the first piece of the source says which."""

    def __init__(self, settings: GeneratorSettings, pieces: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        sizes = width, settings.heads, settings.inner_width, settings.dropout
        self.pieces = nn.Embedding(pieces, width)
        self.positions = nn.Embedding(max(settings.longest_text, settings.longest_reply) + 2, width)
        self.roles = nn.Embedding(6, width)
        self.encoder = nn.ModuleList(Block(*sizes, decodes=False) for _ in range(settings.encoder_layers))
        self.decoder = nn.ModuleList(Block(*sizes, decodes=True) for _ in range(settings.decoder_layers))
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.copy_key, self.copy_query, self.gate = Linear(width, width), Linear(width, width), nn.Linear(width, 1)
        self.piece_bias, self._logits = nn.Parameter(torch.zeros(pieces)), Product()
        self.dropout = nn.Dropout(settings.dropout)
        nn.init.normal_(self.pieces.weight, std=width**-0.5)
        for table in (self.positions, self.roles):
            nn.init.normal_(table.weight, std=0.5 * width**-0.5)

    def encode(self, ids: Tensor) -> Memory:
        """Sources [sources, length], as `Pieces.source` lays them out."""
        # Positions restart in each section, so that an exemplar's reply lines up with the reply being written.
        opens = (ids == EXEMPLAR_MESSAGE) | (ids == EXEMPLAR_REPLY)
        section, steps = opens.cumsum(1), torch.arange(ids.shape[1], device=ids.device)
        positions = (steps - (opens * steps).cummax(1).values).clamp(max=self.settings.longest_text + 1)
        # A piece is also told whether it stands in another section: an edit is about the words that do, or don't.
        in_message = ((ids[:, :, None] == ids[:, None]) & (section == 0)[:, None]).any(2)
        in_exemplar = ((ids[:, :, None] == ids[:, None]) & (section == 1)[:, None]).any(2)
        roles = 2 * section + torch.where(section == 0, in_exemplar, in_message)
        states = self._embed(ids, self.positions(positions) + self.roles(roles))
        bias = ((ids == PADDING) * MASKED)[:, None, None]
        for block in self.encoder:
            states = block(states, bias)
        states = self.encoder_norm(states)
        layers = [block.source.remember(states) for block in self.decoder]  # type: ignore[union-attr, operator]
        return Memory(ids, bias, layers, self.copy_key(states) * self.settings.width**-0.5)

    def target_scores(self, memory: Memory, targets: Tensor) -> Tensor:
        """The log-probability of each piece of targets [sources, length]; zero for padding."""
        length = targets.shape[1]
        causal = torch.full((length, length), MASKED, device=targets.device).triu(1)
        states = self._decode(memory, functional.pad(targets[:, :-1], (1, 0), value=START), 0, causal, None)
        logits, copying, writes = self._choices(memory, states)
        written = -functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none").view_as(targets)
        copied = (copying * (memory.ids[:, None] == targets[..., None])).sum(-1)
        scores = torch.logaddexp(written + (writes[..., 0] + _TINY).log(), (copied + _TINY).log())
        return scores * (targets != PADDING)

    def next_probabilities(self, memory: Memory, last: Tensor, step: int, caches: Sequence[Cache]) -> Tensor:
        """[sources, beams, pieces]: the probability of each next piece, after the `last` [sources, beams] ones."""
        states = self._decode(memory, last.view(-1, 1), step, None, caches).view(*last.shape, -1)
        logits, copying, writes = self._choices(memory, states)
        return logits.softmax(-1).mul_(writes).scatter_add_(2, memory.ids[:, None].expand_as(copying), copying)

    def _embed(self, ids: Tensor, places: Tensor) -> Tensor:
        states: Tensor = self.dropout((self.pieces(ids) + places) * self.settings.width**0.5 / 2)
        return states

    def _decode(
        self, memory: Memory, ids: Tensor, step: int, bias: Tensor | None, caches: Sequence[Cache] | None
    ) -> Tensor:
        states = self._embed(ids, self.positions.weight[step : step + ids.shape[1]])
        for i, block in enumerate(self.decoder):
            states = block(states, bias, (*memory.layers[i], memory.bias), caches and caches[i])
        result: Tensor = self.decoder_norm(states)
        return result

    def _choices(self, memory: Memory, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of writing each piece, the probability of copying each source place, and that of writing."""
        logits = self._logits(states, self.pieces.weight, self.piece_bias).float()
        pointer = (self.copy_query(states) @ memory.copy_keys.transpose(1, 2)).float() + memory.bias[:, 0]
        writes = self.gate(states).float().sigmoid()
        return logits, pointer.softmax(-1) * (1 - writes), writes
