"""Beam search and sampling for any network that writes a symbol at a time. Both are batched and stay on the device."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import torch
from torch import Tensor

PADDING, UNKNOWN, START, END = range(4)
MASKED = -1e9
Ids = tuple[int, ...]
SAMPLED_FROM = 20
"""Sampling draws from this many likeliest symbols."""


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Lists of ids as [rows, longest]."""
    ids = np.full((len(rows), max(map(len, rows))), PADDING, np.int64)
    for i, row in enumerate(rows):
        ids[i, : len(row)] = row
    return torch.from_numpy(ids).to(device)


class Steps(Protocol):
    """A decoder at work on some sources, with whatever it remembers of the steps so far."""

    def next(self, paths: Tensor) -> Tensor:
        """[sources, beams, symbols]: the probability of each symbol after paths [sources, beams, steps]."""

    def reorder(self, rows: Tensor) -> None:
        """Follow the search as it changes which of the sources * beams rows go on."""


@dataclass
class Search:
    """Several texts for each source, growing a symbol at a time."""

    steps: Steps
    paths: Tensor  # [sources, beams, steps so far + 1]
    totals: Tensor  # [sources, beams]: log-probabilities

    @classmethod
    def start(cls, steps: Steps, sources: int, beams: int, device: torch.device) -> Self:
        """Empty texts."""
        paths = torch.full((sources, beams, 1), START, device=device)
        return cls(steps, paths, torch.zeros(sources, beams, device=device))

    @property
    def ended(self) -> Tensor:
        """[sources, beams]: which texts are complete."""
        return (self.paths[..., -1] == END) | (self.paths[..., -1] == PADDING)

    def run(self, longest: int, chances: Tensor | None = None) -> Self:
        """Go on until every text ends: by beam search, or by drawing with `chances` [longest, sources, beams]."""
        # Asking whether all have ended makes a GPU wait, so there it is asked less often.
        stride = 1 if self.paths.is_cpu else 4
        for step in range(longest):
            if chances is None:
                self.beam_step()
            else:
                self.sample_step(chances[step])
            if (step + 1) % stride == 0 and self.ended.all():
                break
        return self

    def results(self, *, unfinished: bool = False) -> list[list[tuple[list[int], float]]]:
        """Each source's texts with their log-probabilities; those that never ended are left out, unless asked for."""
        return [
            [
                (path[1 : path.index(END) if END in path else None], total)
                for path, total in zip(paths, totals, strict=True)
                if total > MASKED / 2 and (unfinished or END in path)
            ]
            for paths, totals in zip(self.paths.tolist(), self.totals.tolist(), strict=True)
        ]

    def beam_step(self) -> None:
        """Keep the likeliest continuations of each source's texts."""
        sources, beams, length = self.paths.shape
        scores, symbols = self._options(beams)
        scores = scores + self.totals[..., None]
        if length == 1:  # the beams are still all the same
            scores[:, 1:] = MASKED
        self.totals, best = scores.flatten(1).topk(beams)
        if beams > 1:
            parents = (best // scores.shape[2] + beams * torch.arange(sources, device=best.device)[:, None]).flatten()
            self.steps.reorder(parents)
            self.paths = self.paths.flatten(0, 1)[parents].view_as(self.paths)
        self._append(symbols.flatten(1).gather(1, best))

    def sample_step(self, chances: Tensor) -> None:
        """Continue each text by one draw. `chances` [sources, beams] are uniform numbers below one."""
        scores, symbols = self._options(SAMPLED_FROM)
        drawn = (scores.softmax(-1).cumsum(-1) < chances[..., None] * 0.9999).sum(-1, keepdim=True)
        self.totals = self.totals + scores.gather(2, drawn)[..., 0]
        self._append(symbols.gather(2, drawn)[..., 0])

    def _append(self, symbols: Tensor) -> None:
        self.paths = torch.cat([self.paths, symbols[..., None]], 2)

    def _options(self, count: int) -> tuple[Tensor, Tensor]:
        """The likeliest symbols that may follow each text, and their log-probabilities."""
        chances = self.steps.next(self.paths)
        chances[..., :END] = 0
        if self.paths.shape[2] == 1:  # no text is blank
            chances[..., END] = 0
        chances, symbols = chances.topk(min(count, chances.shape[2]))
        scores, ended = chances.log().clamp(min=MASKED), self.ended[..., None]
        # A complete text goes on in one way only: with padding, at no cost.
        waiting = (torch.arange(scores.shape[2], device=scores.device) > 0) * MASKED
        return torch.where(ended, waiting, scores), symbols.masked_fill(ended, PADDING)
