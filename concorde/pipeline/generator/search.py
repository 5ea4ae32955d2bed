"""Beam search and sampling, batched and with cached state. Both stay on the device."""

from dataclasses import dataclass

import torch
from torch import Tensor

from concorde.pipeline.generator.layers import MASKED, Cache
from concorde.pipeline.generator.network import GeneratorNetwork, Memory
from concorde.pipeline.generator.pieces import END, FIRST_ORDINARY, PADDING, START

SAMPLED_FROM = 20
"""Sampling draws from this many likeliest pieces."""


@dataclass
class Search:
    """Several replies to each source, growing a piece at a time."""

    network: GeneratorNetwork
    memory: Memory
    caches: list[Cache]
    paths: Tensor  # [sources, beams, steps so far + 1]
    totals: Tensor  # [sources, beams]: log-probabilities

    @classmethod
    def start(cls, network: GeneratorNetwork, memory: Memory, beams: int) -> "Search":
        """Empty replies."""
        paths = memory.ids.new_full((len(memory.ids), beams, 1), START)
        totals = torch.zeros(paths.shape[:2], device=paths.device)
        return cls(network, memory, [Cache() for _ in network.decoder], paths, totals)

    @property
    def ended(self) -> Tensor:
        """[sources, beams]: which replies are complete."""
        return (self.paths[..., -1] == END) | (self.paths[..., -1] == PADDING)

    def beam_step(self) -> None:
        """Keep the likeliest continuations of each source's replies."""
        sources, beams, length = self.paths.shape
        scores, pieces = self._options(beams)
        scores = scores + self.totals[..., None]
        if length == 1:  # the beams are still all the same
            scores[:, 1:] = MASKED
        self.totals, best = scores.flatten(1).topk(beams)
        parents = (best // beams + beams * torch.arange(sources, device=best.device)[:, None]).flatten()
        for cache in self.caches:
            cache.reorder(parents)
        self.paths = self.paths.flatten(0, 1)[parents].view_as(self.paths)
        self._append(pieces.flatten(1).gather(1, best))

    def sample_step(self, chances: Tensor) -> None:
        """Continue each reply by one draw. `chances` [sources, beams] are uniform numbers below one."""
        scores, pieces = self._options(SAMPLED_FROM)
        drawn = (scores.softmax(-1).cumsum(-1) < chances[..., None] * 0.9999).sum(-1, keepdim=True)
        self.totals = self.totals + scores.gather(2, drawn)[..., 0]
        self._append(pieces.gather(2, drawn)[..., 0])

    def _append(self, pieces: Tensor) -> None:
        self.paths = torch.cat([self.paths, pieces[..., None]], 2)

    def _options(self, count: int) -> tuple[Tensor, Tensor]:
        """The likeliest pieces that may follow each reply, and their log-probabilities."""
        paths, step = self.paths, self.paths.shape[2] - 1
        chances = self.network.next_probabilities(self.memory, paths[..., -1], step, self.caches)
        if step >= (run := self.network.settings.no_repeat):
            earlier = paths.unfold(2, run, 1)
            differs = (earlier[..., :-1] != paths[:, :, None, step + 2 - run :]).any(-1)
            chances.scatter_(2, earlier[..., -1].masked_fill(differs, PADDING), 0)
        chances[..., :END] = chances[..., END + 1 : FIRST_ORDINARY] = 0
        if step == 0:  # no reply is blank
            chances[..., END] = 0
        chances, pieces = chances.topk(count)
        scores, ended = chances.log().clamp(min=MASKED), self.ended[..., None]
        # A complete reply goes on in one way only: with padding, at no cost.
        waiting = (torch.arange(count, device=paths.device) > 0) * MASKED
        return torch.where(ended, waiting, scores), pieces.masked_fill(ended, PADDING)
