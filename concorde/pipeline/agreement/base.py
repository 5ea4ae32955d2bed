"""What every agreement model does alike: it takes slots a sentence at a time, and gives forms."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import product
from typing import ClassVar

import torch

from concorde.pipeline.agreement.batch import QUESTION_TOKENS
from concorde.pipeline.agreement.vocabulary import Slot, Vocabulary
from concorde.pipeline.batching import map_batches
from concorde.pipeline.devices import device_of
from concorde.pipeline.folder import ModelFolder

PART = "agreement"
SENTENCE_TOKENS = 64
"""A longer sentence is inflected in pieces, cut at commas where it has them."""

Filling = tuple[list[str], float]
"""A form for each slot, and the log-probability of them all."""
Pending = tuple[list[Filling], Sequence[Slot], list[str]]
"""Where a sentence's fillings go, its slots, and its question's tokens."""


class AgreementModel(ABC):
    """Gives each slot the form that agrees with the others and with a question."""

    BEAMS: ClassVar[int]
    BATCH_TOKENS: ClassVar[int]
    network: torch.nn.Module

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.normalizer = vocabulary, vocabulary.normalizer

    @abstractmethod
    def save(self, folder: ModelFolder) -> None:
        """Write this model into a folder."""

    @abstractmethod
    def _decide(
        self, sentences: Sequence[Sequence[Slot]], questions: Sequence[Sequence[str]], beams: int, count: int
    ) -> list[list[Filling]]:
        """The `count` best fillings of each sentence of a batch, after its question's tokens."""

    @abstractmethod
    def _judge(self, lemmas: Sequence[str], fillings: Sequence[Sequence[str]], question: Sequence[str]) -> torch.Tensor:
        """The log-probability of each filling of one sentence, with every word open."""

    def fill(self, lines: Sequence[Sequence[Slot]], questions: Sequence[str]) -> list[Filling]:
        """A form for every slot. Each sentence is decided on its own, and one that leaves no choice costs nothing."""
        found = ([readings[0] for readings in sentences] for sentences in self._search(lines, questions, self.BEAMS, 1))
        return [([word for words, _ in own for word in words], sum(score for _, score in own)) for own in found]

    def alternatives(self, slots: Sequence[Slot], question: str, count: int) -> list[Filling]:
        """Up to `count` ways to fill one line, best first."""
        return best_joined(self._search([slots], [question], max(2 * count, self.BEAMS), count)[0], count)

    @torch.inference_mode()
    def fluency(self, lemmas: Sequence[str], fillings: Sequence[Sequence[str]], question: str) -> list[float]:
        """The log-probability of each filling with every word open, in the sentences where they differ.

        A form that a fixed word contradicts pays here, since it makes that word unlikely.
        """
        totals, asked = torch.zeros(len(fillings)), self._tokens(question)
        for start, end in self._spans(fillings[0]):
            if len({tuple(words[start:end]) for words in fillings}) > 1:
                totals += self._judge(lemmas[start:end], [words[start:end] for words in fillings], asked).cpu()
        return totals.tolist()

    @torch.inference_mode()
    def _search(
        self, lines: Sequence[Sequence[Slot]], questions: Sequence[str], beams: int, count: int
    ) -> list[list[list[Filling]]]:
        """For each line, the best fillings of each of its sentences."""
        results: list[list[list[Filling]]] = []
        pending: list[Pending] = []
        for line, question in zip(lines, questions, strict=True):
            firsts, asked = [slot.forms[0] for slot in line], None
            results.append([])
            for start, end in self._spans(firsts):
                results[-1].append([(firsts[start:end], 0.0)])
                if any(slot.is_open for slot in line[start:end]):
                    asked = self._tokens(question) if asked is None else asked
                    pending.append((results[-1][-1], line[start:end], asked))

        def decide(some: list[Pending]) -> list[list[Filling]]:
            return self._decide([one[1] for one in some], [one[2] for one in some], beams, count)

        lengths, device = [len(slots) for _, slots, _ in pending], device_of(self.network)
        decided = map_batches(decide, pending, lengths, self.BATCH_TOKENS // beams, device)
        for (target, _, _), found in zip(pending, decided, strict=True):
            target[:] = found
        return results

    def _tokens(self, question: str) -> list[str]:
        return self.normalizer.tokenize(question)[-QUESTION_TOKENS:] if question else []

    def _spans(self, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
        for start, end in self.normalizer.spans(tokens):
            while end - start > SENTENCE_TOKENS:
                limit = start + SENTENCE_TOKENS
                cut = next((i for i in range(limit, start + SENTENCE_TOKENS // 2, -1) if tokens[i - 1] == ","), limit)
                yield start, cut
                start = cut
            yield start, end


def best_joined(parts: Sequence[Sequence[Filling]], count: int) -> list[Filling]:
    """The `count` best ways to take one filling from each of some parts that don't depend on each other."""
    best: list[Filling] = [([], 0.0)]
    for readings in parts:
        pairs = heapq.nlargest(count, product(best, readings), key=lambda pair: pair[0][1] + pair[1][1])
        best = [(words + more, score + gain) for (words, score), (more, gain) in pairs]
    return best
