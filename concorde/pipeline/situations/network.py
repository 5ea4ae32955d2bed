"""The network that reads a message, in its order and with its grammar, after the turn before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from concorde.pipeline.decoding import MASKED, pad
from concorde.pipeline.devices import device_of
from concorde.pipeline.kernels import Linear
from concorde.pipeline.recurrent import Recurrent


@dataclass(frozen=True)
class SituationSettings:
    """The network's sizes."""

    lemmas: int = 22_000
    lemma_width: int = 160
    units: int = 12_000
    """How many of the commonest forms, stems, endings and grammemes get a vector."""
    unit_width: int = 64
    width: int = 256
    recurrent_width: int = 128
    layers: int = 2
    dropout: float = 0.2


class Word(NamedTuple):
    """A token's rows in the two tables. Row 0 of the lemmas is for one that is unknown."""

    lemma: int
    units: tuple[int, ...]


_NO_WORD = Word(0, (0, 0))
"""Padding. No real word has a unit twice."""


class Utterance(NamedTuple):
    """A message's words, those of the bot's last clause before it, and those of the user's previous message."""

    words: Sequence[Word]
    before: Sequence[Word] = ()
    earlier: Sequence[Word] = ()


class Output(NamedTuple):
    """What the network makes of some utterances."""

    situations: Tensor  # [rows, situations]: logits
    topics: Tensor  # [rows, 1 + words]: the logits of having no topic word, and of each word being it


class SituationNetwork(nn.Module):
    """A bidirectional LSTM. The turn before is its first step, as one vector, so it costs next to nothing."""

    def __init__(self, settings: SituationSettings, lemmas: int, units: int, situations: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.lemmas = nn.Embedding(
            lemmas + 1, settings.lemma_width, _weight=torch.zeros(lemmas + 1, settings.lemma_width)
        )
        self.units = nn.EmbeddingBag(
            units, settings.unit_width, mode="sum", _weight=0.02 * torch.randn(units, settings.unit_width)
        )
        self.mix, self.before = Linear(settings.lemma_width + settings.unit_width, width), Linear(2 * width, width)
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(settings.dropout)
        self.encoder = nn.ModuleList(
            Recurrent(width, settings.recurrent_width, settings.dropout) for _ in range(settings.layers)
        )
        self.marks = nn.Linear(width, 2)
        self.pool = nn.Sequential(Linear(2 * width, width), nn.LayerNorm(width))
        self.situations = Linear(width, situations)

    def forward(self, utterances: Sequence[Utterance]) -> Output:
        """Each distinct word is embedded once."""
        places = {_NO_WORD: 0}
        words, *context = (
            pad([[0, *(places.setdefault(word, len(places)) for word in line)] for line in lines], device_of(self))
            for lines in zip(*utterances, strict=True)
        )
        vectors = self._embed(list(places))
        heard = torch.cat([functional.embedding_bag(ids, vectors, padding_idx=0) for ids in context], 1)
        states = self.dropout(torch.cat([self.before(heard)[None], vectors[words.T[1:]]]))
        lengths = 1 + (words > 0).sum(1)
        for layer in self.encoder:
            states = layer(states, lengths)
        bias = (torch.arange(len(states), device=states.device)[:, None] >= lengths)[..., None] * MASKED
        weights, topics = (self.marks(states).float() + bias).split(1, -1)
        summary = self.pool(torch.cat([(weights.softmax(0) * states).sum(0), (states + bias).amax(0)], -1))
        return Output(self.situations(self.dropout(summary)).float(), topics[..., 0].T)

    def _embed(self, words: Sequence[Word]) -> Tensor:
        lemmas, bags = zip(*words, strict=True)
        starts = list(accumulate(map(len, bags[:-1]), initial=0))
        ids = [torch.tensor(one, dtype=torch.long, device=device_of(self)) for one in (lemmas, [*chain(*bags)], starts)]
        vectors: Tensor = self.norm(self.mix(torch.cat([self.lemmas(ids[0]), self.units(*ids[1:])], -1)))
        return vectors
