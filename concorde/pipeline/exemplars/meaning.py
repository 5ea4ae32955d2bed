"""A vector for a line of lemmas, so that `работа` finds `профессия`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.weights import COARSE, pack_weights

PART = "meaning"
LEMMAS = "lemmas.json.gz"


@dataclass(frozen=True)
class MeaningSettings:
    """The table's sizes."""

    lemmas: int = 20_000
    width: int = 128


class Meaning(nn.Module):
    """A weighted sum of lemma vectors, trained so that messages with one reply lie together."""

    def __init__(self, settings: MeaningSettings, lemmas: list[str]) -> None:
        super().__init__()
        self.settings, self.lemmas = settings, lemmas
        self._ids = {lemma: i for i, lemma in enumerate(lemmas)}
        self.vectors = nn.Embedding(len(lemmas), settings.width, _weight=torch.zeros(len(lemmas), settings.width))

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device) -> Self:
        """The vectors of a model folder."""
        meaning = cls(folder.settings(PART, MeaningSettings), unpack_json(folder.read(PART, LEMMAS)))
        folder.load_weights(PART, meaning)
        return meaning.to(device).eval()

    def save(self, folder: ModelFolder) -> None:
        """Write these vectors into a folder."""
        folder.write(
            PART, self.settings, {LEMMAS: pack_json(self.lemmas), WEIGHTS: pack_weights(self.state_dict(), COARSE)}
        )

    def ids(self, lemmas: Iterable[str]) -> list[int]:
        """Each lemma's row, or -1."""
        return [self._ids.get(lemma, -1) for lemma in lemmas]

    def forward(self, lines: Sequence[Sequence[str]]) -> Tensor:
        """[lines, width], each of length one; zero for a line with no known lemma."""
        return functional.normalize(self.sums(lines))

    def sums(self, lines: Sequence[Sequence[str]]) -> Tensor:
        """[lines, width]: the sum of each line's vectors."""
        known, device = self._ids, self.vectors.weight.device
        rows = [[known[lemma] for lemma in line if lemma in known] for line in lines]
        ids = torch.tensor([i for row in rows for i in row], dtype=torch.long, device=device)
        starts = torch.tensor([0, *accumulate(map(len, rows))][:-1], dtype=torch.long, device=device)
        return functional.embedding_bag(ids, self.vectors.weight, starts, mode="sum")
