"""The face of the generator: it writes replies in lemmas, and scores them in either direction."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch

from concorde.pipeline.batching import map_batches
from concorde.pipeline.decoding import Search, pad
from concorde.pipeline.devices import device_of
from concorde.pipeline.folder import WEIGHTS, ModelFolder
from concorde.pipeline.generator.network import GeneratorNetwork, GeneratorSettings
from concorde.pipeline.generator.pieces import FORWARD, Lemmas, Pieces
from concorde.pipeline.generator.steps import GeneratorSteps
from concorde.pipeline.weights import COARSE, pack_weights

PART = "generator"
PIECES = "pieces.model"
BRAINSTORMED = 8
SOURCE_TOKENS, TARGET_TOKENS = 1024, 256


class Prompt(NamedTuple):
    """A message's lemmas, and those of a stored message and its reply for the generator to copy from."""

    message: Lemmas
    exemplar: tuple[Lemmas, Lemmas] | None = None


class Likelihood(NamedTuple):
    """A log-probability, and the number of pieces that it is summed over."""

    total: float
    pieces: int


class Generator:
    """A seq2seq on lines of words: folded lemmas, or for the character model, words as they are written."""

    def __init__(self, pieces: Pieces, network: GeneratorNetwork) -> None:
        self.pieces, self.network = pieces, network

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device, part: str = PART) -> Self:
        """The generator of a model folder."""
        settings = folder.settings(part, GeneratorSettings)
        pieces = Pieces(folder.read(part, PIECES), settings.longest_text)
        network = GeneratorNetwork(settings, len(pieces))
        folder.load_weights(part, network)
        return cls(pieces, network.to(device).eval())

    def save(self, folder: ModelFolder, part: str = PART, more: Mapping[str, bytes] | None = None) -> None:
        """Write this generator into a folder, with any `more` files."""
        files = {PIECES: self.pieces.model, WEIGHTS: pack_weights(self.network.state_dict(), COARSE), **(more or {})}
        folder.write(part, self.network.settings, files)

    def brainstorm(self, prompts: Sequence[Prompt]) -> list[list[tuple[str, ...]]]:
        """Varied replies for MMI to choose from: a beam, which is safe and dull, and as many samples."""
        found = zip(self.write(prompts, BRAINSTORMED), self.write(prompts, BRAINSTORMED, sample=True), strict=True)
        return [list(dict.fromkeys(beam + samples)) for beam, samples in found]

    @torch.inference_mode()
    def write(self, prompts: Sequence[Prompt], count: int, *, sample: bool = False) -> list[list[tuple[str, ...]]]:
        """Up to `count` distinct, complete replies to each prompt, by beam search or by sampling.

        Samples are seeded by the prompt, so they are the same on every run and in any batch.
        """
        sources = [self.pieces.source(FORWARD, *prompt) for prompt in prompts]
        lengths, device = [max(len(source), 4 * count) for source in sources], device_of(self.network)
        found = map_batches(
            lambda some: self._search(some, count, sample).results(), sources, lengths, SOURCE_TOKENS, device
        )
        return [list(dict.fromkeys(self.pieces.decode(ids) for ids, _ in texts)) for texts in found]

    def _search(self, sources: Sequence[list[int]], count: int, sample: bool) -> Search:
        device, longest, chances = device_of(self.network), self.network.settings.longest_reply, None
        if sample:
            drawn = [np.random.default_rng(source).random((longest, count), np.float32) for source in sources]
            chances = torch.from_numpy(np.stack(drawn, 1)).to(device)
        steps = GeneratorSteps(self.network, self.network.encode(pad(sources, device)))
        return Search.start(steps, len(sources), count, device).run(longest, chances)

    @torch.inference_mode()
    def score(self, direction: int, pairs: Sequence[tuple[Lemmas, Lemmas]]) -> list[Likelihood]:
        """log p(second | first) for each pair, `FORWARD` or `BACKWARD`. Within a batch a source is encoded once."""
        coded = [(tuple(self.pieces.source(direction, first)), self.pieces.target(second)) for first, second in pairs]
        lengths = [len(target) for _, target in coded]
        totals = map_batches(self._score, coded, lengths, TARGET_TOKENS, device_of(self.network))
        return list(map(Likelihood, totals, lengths))

    def _score(self, pairs: Sequence[tuple[tuple[int, ...], list[int]]]) -> list[float]:
        device, distinct = device_of(self.network), dict[tuple[int, ...], int]()
        rows = torch.tensor([distinct.setdefault(source, len(distinct)) for source, _ in pairs], device=device)
        memory = self.network.encode(pad(list(distinct), device)).select(rows)
        return self.network.target_scores(memory, pad([target for _, target in pairs], device)).sum(1).tolist()
