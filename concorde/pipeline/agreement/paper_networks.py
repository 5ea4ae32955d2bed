"""The networks of the Concorde paper, which spell each form instead of choosing it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor, nn

from concorde.normalizer import ConcordeError
from concorde.pipeline.decoding import END, PADDING, Ids, pad
from concorde.pipeline.devices import device_of
from concorde.pipeline.kernels import Linear
from concorde.pipeline.recurrent import Encoder
from concorde.pipeline.speller.attention import Memory
from concorde.pipeline.speller.decoders import LstmDecoder

BY_WORD, BY_LINE = ("concorde", "q-concorde"), ("char", "bigram", "hierarchical")


@dataclass(frozen=True)
class SpellerSettings:
    """Which network, and its sizes."""

    arch: str = "concorde"
    width: int = 128
    layers: int = 1
    pairs: int = 1500
    """How many of the commonest pairs of letters `bigram` has symbols for."""

    def __post_init__(self) -> None:
        if self.arch not in BY_WORD + BY_LINE:
            raise ConcordeError(f"There is no network {self.arch!r}; use one of: {', '.join(BY_WORD + BY_LINE)}.")


class Source(NamedTuple):
    """A sentence as symbols. To `char` and `bigram` it is all one word."""

    words: list[Ids]
    question: Ids = ()
    open: tuple[int, ...] = ()
    """The words that Concorde spells."""


class _Reader(nn.Module):
    """Reads texts symbol by symbol, each distinct one once."""

    def __init__(self, symbols: int, width: int, layers: int, *, both: bool) -> None:
        super().__init__()
        self.letters, self.encoder = nn.Embedding(symbols, width), Encoder(width, width, layers, both=both)

    def forward(self, texts: Sequence[Sequence[Ids]]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each distinct text's ids, states and summary, and which of them stands at each of [rows, places]."""
        device, distinct = device_of(self), dict[Ids, int]()
        places = pad([[distinct.setdefault(text, len(distinct)) for text in row] for row in texts], device)
        ids = pad([(*text, END) for text in distinct], device)
        lengths = (ids != PADDING).sum(1)
        states = self.encoder(self.letters(ids.T), lengths)
        return ids, states.transpose(0, 1), self.encoder.summary(states, lengths), places


class Concorde(nn.Module):
    """Letters to word vectors, a BiLSTM over the words, and a decoder for every word at once. A row is a word.

    Q-Concorde reads the question into one vector, and mixes that into each word's.
    """

    def __init__(self, settings: SpellerSettings, symbols: int) -> None:
        super().__init__()
        self.settings, width, layers = settings, settings.width, settings.layers
        self.reader = _Reader(symbols, width, layers, both=True)
        self.question = _Reader(symbols, width, 1, both=False) if settings.arch == "q-concorde" else None
        self.mix = Linear(3 * width, 2 * width) if self.question else None
        self.sentence = Encoder(2 * width, width, layers, both=True)
        self.decoder = LstmDecoder(symbols, width, layers, 2 * width, 2 * width, additive=True, top=False)

    def forward(self, sources: Sequence[Source]) -> Memory:
        """What the decoder reads for each open word."""
        ids, letters, vectors, places = self.reader([source.words for source in sources])
        words = nn.functional.embedding(places.T, vectors)
        if self.question and self.mix:
            _, _, questions, asked = self.question([[source.question] for source in sources])
            words = self.mix(torch.cat([words, questions[asked.T].expand(len(words), -1, -1)], -1))
        words = self.sentence(words, torch.tensor([len(source.words) for source in sources], device=ids.device))
        rows, steps = pad([(i, j) for i, source in enumerate(sources) for j in source.open], ids.device).T
        memory = Memory(letters, self.decoder.attention.key(letters), ids, vectors).select(places[rows, steps])
        return replace(memory, context=words[steps, rows])


class Baseline(nn.Module):
    """Sequence to sequence over a whole line, which is a row. `hierarchical` attends to words, not to their letters."""

    def __init__(self, settings: SpellerSettings, symbols: int) -> None:
        super().__init__()
        self.settings, width, layers = settings, settings.width, settings.layers
        self.reader = _Reader(symbols, width, layers, both=False)
        self.sentence = Encoder(width, width, layers, both=False) if settings.arch == "hierarchical" else None
        self.decoder = LstmDecoder(symbols, width, layers, width, 0, additive=False, top=True)

    def forward(self, sources: Sequence[Source]) -> Memory:
        """What the decoder reads for each line."""
        ids, states, vectors, places = self.reader([source.words for source in sources])
        if self.sentence:
            ids = pad([[END] * len(source.words) for source in sources], ids.device)
            states = self.sentence(nn.functional.embedding(places.T, vectors), (ids != PADDING).sum(1)).transpose(0, 1)
        else:
            ids, states = ids[places[:, 0]], states.index_select(0, places[:, 0])
        return Memory(states, self.decoder.attention.key(states), ids, states[:, 0, :0])
