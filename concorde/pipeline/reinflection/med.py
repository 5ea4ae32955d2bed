"""The multi-source encoder-decoder of Kann, Cotterell and Schütze."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn

from concorde.pipeline.decoding import END, PADDING, START, Ids, pad
from concorde.pipeline.devices import device_of
from concorde.pipeline.kernels import Linear
from concorde.pipeline.recurrent import Encoder
from concorde.pipeline.reinflection.inputs import Coded, ReinflectionSettings
from concorde.pipeline.speller.attention import Attention, Memory
from concorde.pipeline.speller.decoders import Decoded, Decoder


class MedDecoder(Decoder):
    """Bahdanau's: the state before a step chooses what to read, and a GRU takes that in."""

    def __init__(self, letters: int, embedding: int, width: int) -> None:
        super().__init__()
        self.letters, self.attention = nn.Embedding(letters, embedding), Attention(width, 2 * width, additive=True)
        self.cell = nn.GRUCell(embedding + 2 * width, width)
        self.maxout, self.out = Linear(embedding + 3 * width, 2 * width), Linear(width, letters)

    def forward(self, previous: Tensor, memory: Memory, state: Sequence[Tensor] = ()) -> Decoded:
        hidden, steps, looks = state[0][0] if state else memory.context, [], []
        for letter in self.letters(previous).unbind(1):
            read, weights = self.attention(hidden[:, None], memory)
            taken = torch.cat([letter, read[:, 0]], -1)
            hidden = self.cell(taken, hidden)
            steps.append(torch.cat([taken, hidden], -1))
            looks.append(weights)
        logits = self.out(self.maxout(torch.stack(steps, 1)).unflatten(-1, (-1, 2)).amax(-1))
        return Decoded(logits.float().log_softmax(-1), torch.cat(looks, 1), [hidden[None]])


class Med(nn.Module):
    """Bidirectional GRUs read each source between its own tag and the target's; one attention spans them all."""

    def __init__(self, settings: ReinflectionSettings, letters: int, subtags: int) -> None:
        super().__init__()
        self.settings, self.first_subtag, width = settings, letters, settings.width
        self.symbols = nn.Embedding(letters + subtags, settings.embedding)
        count = settings.sources if settings.encoders == "separate" else 1
        self.encoders = nn.ModuleList(
            Encoder(settings.embedding, width, 1, both=True, cell=nn.GRU) for _ in range(count)
        )
        self.start, self.decoder = Linear(width, width), MedDecoder(letters, settings.embedding, width)
        for weight in self.parameters() if settings.identity else ():
            if weight.dim() == 1:
                nn.init.zeros_(weight)
            else:  # a GRU stacks three matrices
                for block in weight.data.split(width) if len(weight) == 3 * width else [weight.data]:
                    nn.init.eye_(block)

    def layout(self, query: Coded) -> list[list[int]]:
        """The symbols that each encoder reads. A subtag's id comes after those of the letters."""

        def tag(ids: Ids) -> list[int]:
            return [self.first_subtag + i for i in ids]

        inputs = [[START, *tag(own), *letters, *tag(query.target), END] for own, letters in query.sources]
        return [list(chain(*inputs))] if self.settings.encoders == "concatenated" else inputs

    def forward(self, queries: Sequence[Coded]) -> Memory:
        """What the decoder reads. The queries have one number of sources."""
        ids = pad([symbols for query in queries for symbols in self.layout(query)], device_of(self))
        vectors, lengths, count = self.symbols(ids.T), (ids != PADDING).sum(1), len(ids) // len(queries)
        with torch.autocast("cpu", enabled=False):  # a GRU gains nothing from 16 bits on a CPU
            if len(self.encoders) > 1:
                own = [self.encoders[i](vectors[:, i::count], lengths[i::count]) for i in range(count)]
                states = torch.stack(own, 2).flatten(1, 2)
            else:
                states = self.encoders[0](vectors, lengths)
        states = states.transpose(0, 1).unflatten(0, (len(queries), count))
        first = self.start(states[:, :, 0, self.settings.width :].mean(1)).tanh().float()
        states = states.flatten(1, 2)
        return Memory(states, self.decoder.attention.key(states), ids.view(len(queries), -1), first)
