"""The generator as a search sees it."""

from torch import Tensor

from concorde.pipeline.decoding import END, PADDING
from concorde.pipeline.generator.layers import Cache
from concorde.pipeline.generator.network import GeneratorNetwork, Memory
from concorde.pipeline.generator.pieces import FIRST_ORDINARY


class GeneratorSteps:
    """Decodes with cached keys and values, and lets no reply loop or hold a control symbol."""

    def __init__(self, network: GeneratorNetwork, memory: Memory) -> None:
        self.network, self.memory, self.caches = network, memory, [Cache() for _ in network.decoder]

    def next(self, paths: Tensor) -> Tensor:
        step = paths.shape[2] - 1
        chances = self.network.next_probabilities(self.memory, paths[..., -1], step, self.caches)
        if step >= (run := self.network.settings.no_repeat):
            earlier = paths.unfold(2, run, 1)
            differs = (earlier[..., :-1] != paths[:, :, None, step + 2 - run :]).any(-1)
            chances.scatter_(2, earlier[..., -1].masked_fill(differs, PADDING), 0)
        chances[..., END + 1 : FIRST_ORDINARY] = 0
        return chances

    def reorder(self, rows: Tensor) -> None:
        for cache in self.caches:
            cache.reorder(rows)
