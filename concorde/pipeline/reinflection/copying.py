"""Our reinflection network, `copy`: most of a form is already in its sources, so it points at their letters."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from concorde.pipeline.decoding import END, MASKED, PADDING, START, pad
from concorde.pipeline.devices import device_of
from concorde.pipeline.kernels import Linear, Lstm
from concorde.pipeline.recurrent import Recurrent
from concorde.pipeline.reinflection.inputs import HEADS, Coded, ReinflectionSettings
from concorde.pipeline.speller.attention import Memory
from concorde.pipeline.speller.decoders import Decoded, Decoder, Stack

LONGEST_RUN, FARTHEST, LAST_LETTERS = 4, 3, 8
_CUES = LONGEST_RUN + 2 + 2 * FARTHEST + 1


class CopyDecoder(Decoder):
    """Reads with several heads, then either writes a letter or copies the one that it points at.

    Attention is told how many of the letters just written stand before each source letter, and how far that letter's
    place is from the one being written. So it needn't learn to align, which is most of what MED's training goes on.
    """

    def __init__(self, letters: int, width: int, dropout: float) -> None:
        super().__init__()
        inner = 3 * width // 2
        self.letters, self.dropout = nn.Embedding(letters, width), nn.Dropout(dropout)
        self.layers = Stack([Lstm(width, inner), Lstm(inner + width, inner)])
        self.key = Linear(width, 3 * width)
        self.reader, self.pointer = Linear(inner, width + HEADS * _CUES), Linear(inner, width + _CUES)
        self.out = nn.Sequential(Linear(inner + 2 * width, 2 * width), nn.GELU(), Linear(2 * width, letters + 1))
        for layer, heads in ((self.reader, HEADS), (self.pointer, 1)):  # at first, the longer the run the better
            layer.bias.data[width:].view(heads, _CUES)[:, : LONGEST_RUN + 2] = torch.arange(LONGEST_RUN + 2)

    def forward(self, previous: Tensor, memory: Memory, state: Sequence[Tensor] = ()) -> Decoded:
        after = list[Tensor]()
        cues, counts = _cues(previous, memory.ids, state[4:])
        keys, values, pointed = memory.keys.chunk(3, -1)
        first = self.layers.run(0, self.dropout(self.letters(previous) + memory.context[:, None]), state, after)
        weights = _attend(self.reader(first), keys, cues, memory.ids, HEADS).to(values.dtype)
        read = (weights @ values.unflatten(-1, (HEADS, -1)).transpose(1, 2)).transpose(1, 2).flatten(2)
        second = self.layers.run(1, self.dropout(torch.cat([first, read], -1)), state, after)
        pointer = _attend(self.pointer(second), pointed, cues, memory.ids, 1)[:, 0]
        seen = pointer.to(memory.states.dtype) @ memory.states
        logits = self.out(self.dropout(torch.cat([second, read, seen], -1))).float()
        copies = logits[..., -1:].sigmoid()
        written = logits[..., :-1].softmax(-1) * (1 - copies)
        chances = written.scatter_add(2, memory.ids[:, None].expand_as(pointer), pointer * copies)
        return Decoded((chances + 1e-12).log(), pointer, after + counts)


def _cues(previous: Tensor, ids: Tensor, state: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
    """[rows, steps, 2, length]: the class of each source letter's run and of its distance. And the state after them."""
    places = torch.arange(ids.shape[1], device=ids.device)
    places = places - ((ids == START) * places).cummax(1).values
    run, written = (part[0] for part in state) if state else (torch.zeros_like(ids), torch.zeros_like(ids[:, :1]))
    runs = []
    for follows in (previous[..., None] == ids.roll(1, 1)[:, None]).unbind(1):
        runs.append(run := (run.roll(1, 1) + 1) * follows)
    counts = written + torch.arange(1, previous.shape[1] + 1, device=ids.device)
    lengths = torch.stack(runs, 1)
    kinds = torch.where(lengths == counts[..., None], LONGEST_RUN + 1, lengths.clamp(max=LONGEST_RUN))
    distances = (places[:, None] - counts[..., None]).clamp(-FARTHEST, FARTHEST) + FARTHEST + LONGEST_RUN + 2
    return torch.stack([kinds, distances], 2), [run[None], counts[None, :, -1:]]


def _attend(wishes: Tensor, keys: Tensor, cues: Tensor, ids: Tensor, heads: int) -> Tensor:
    """Weights [rows, heads, steps, length], from each step's query and its liking for each cue."""
    queries, likings = (
        part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in wishes.split([keys.shape[-1], heads * _CUES], -1)
    )
    scores = queries @ keys.unflatten(-1, (heads, -1)).permute(0, 2, 3, 1) * queries.shape[-1] ** -0.5
    liked = likings.float().gather(3, cues.flatten(2)[:, None].expand(-1, heads, -1, -1)).unflatten(3, (2, -1)).sum(3)
    return torch.softmax(scores + liked + ((ids == PADDING) * MASKED)[:, None, None], -1)


class Copying(nn.Module):
    """One encoder reads the letters of any number of sources. Tags are added to each letter, which halves the steps."""

    def __init__(self, settings: ReinflectionSettings, letters: int, subtags: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.letters, self.from_end = nn.Embedding(letters, width), nn.Embedding(LAST_LETTERS + 1, width)
        self.subtags = nn.Embedding(subtags, width, padding_idx=PADDING)
        self.tag = nn.Sequential(nn.LayerNorm(width), Linear(width, 2 * width), nn.GELU(), Linear(2 * width, 3 * width))
        self.encoder = nn.ModuleList(Recurrent(width, 3 * width // 4, settings.dropout) for _ in range(settings.layers))
        self.gist = nn.Sequential(Linear(3 * width, 2 * width), nn.GELU(), Linear(2 * width, width))
        self.decoder = CopyDecoder(letters, width, settings.dropout)
        for table in (self.letters, self.from_end, self.decoder.letters):
            nn.init.normal_(table.weight, std=0.4)

    def layout(self, query: Coded) -> list[list[int]]:
        """The symbols of each source."""
        return [[START, *letters, END] for _, letters in query.sources]

    def forward(self, queries: Sequence[Coded]) -> Memory:
        """What the decoder reads. The queries have one number of sources."""
        device, rows = device_of(self), len(queries)
        ids = pad([symbols for query in queries for symbols in self.layout(query)], device)
        tags = pad([query.target for query in queries] + [tag for query in queries for tag, _ in query.sources], device)
        as_source, as_target, as_context = self.tag(self.subtags(tags).sum(1)).chunk(3, -1)
        lengths = (ids != PADDING).sum(1)
        left = (lengths - torch.arange(ids.shape[1], device=device)[:, None]).clamp(0, LAST_LETTERS)
        told = as_source[rows:] + as_target[:rows].repeat_interleave(len(ids) // rows, 0)
        states = self.letters(ids.T) + self.from_end(left) + told
        for layer in self.encoder:
            states = layer(states, lengths)
        # A source's ending, beside its tag, tells the word's class. The decoder is told that at every step.
        ends = states[lengths - torch.arange(1, 3, device=device)[:, None], torch.arange(len(ids), device=device)]
        gist = self.gist(torch.cat([*ends, told], -1)).unflatten(0, (rows, -1)).max(1).values
        states, ids = states.transpose(0, 1).reshape(rows, -1, states.shape[-1]), ids.view(rows, -1)
        return Memory(states, self.decoder.key(states), ids, as_context[:rows] + gist)
