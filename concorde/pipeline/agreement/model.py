"""The agreement network with its vocabulary: slots in, forms out."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import product
from typing import Self

import torch

from concorde.normalizer import Normalizer
from concorde.pipeline.agreement.batch import QUESTION_TOKENS, make_batch
from concorde.pipeline.agreement.network import IMPOSSIBLE, AgreementNetwork, AgreementSettings
from concorde.pipeline.agreement.search import best_forms
from concorde.pipeline.agreement.vocabulary import Inventory, Slot, Vocabulary
from concorde.pipeline.batching import batches_by_length
from concorde.pipeline.devices import device_of
from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.weights import pack_weights

PART = "agreement"
INVENTORY = "inventory.json.gz"
SENTENCE_TOKENS = 64
"""A longer sentence is inflected in pieces, cut at commas where it has them."""
BATCH_TOKENS = 2048
BEAMS = 4

Filling = tuple[list[str], float]
"""A form for each slot, and the log-probability of them all."""


class AgreementModel:
    """Chooses for each slot the form that agrees with the others and with a question."""

    def __init__(self, vocabulary: Vocabulary, network: AgreementNetwork) -> None:
        self.vocabulary, self.network, self.normalizer = vocabulary, network, vocabulary.normalizer

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device, normalizer: Normalizer) -> Self:
        """The agreement model of a folder."""
        vocabulary = Vocabulary(Inventory(**unpack_json(folder.read(PART, INVENTORY))), normalizer)
        network = AgreementNetwork(folder.settings(PART, AgreementSettings), vocabulary)
        folder.load_weights(PART, network)
        return cls(vocabulary, network.to(device).eval())

    def save(self, folder: ModelFolder) -> None:
        """Write this model into a folder."""
        inventory = pack_json(asdict(self.vocabulary.inventory))
        folder.write(
            PART, self.network.settings, {INVENTORY: inventory, WEIGHTS: pack_weights(self.network.state_dict())}
        )

    def fill(self, lines: Sequence[Sequence[Slot]], questions: Sequence[str]) -> list[Filling]:
        """A form for every slot. Each sentence is decided on its own, and one that leaves no choice costs nothing."""
        found = ([readings[0] for readings in sentences] for sentences in self._search(lines, questions, BEAMS, 1))
        return [([word for words, _ in own for word in words], sum(score for _, score in own)) for own in found]

    @torch.inference_mode()
    def fluency(self, lemmas: Sequence[str], fillings: Sequence[Sequence[str]], question: str) -> list[float]:
        """The log-probability of each filling with every word open, in the sentences where they differ.

        A form that a fixed word contradicts pays here, since it makes that word unlikely.
        """
        device, totals = device_of(self.network), torch.zeros(len(fillings), device=device_of(self.network))
        for start, end in self._spans(fillings[0]):
            if len({tuple(words[start:end]) for words in fillings}) > 1:
                rows = [list(map(self.vocabulary.place, words[start:end], lemmas[start:end])) for words in fillings]
                slots, asked = [[slot for slot, _ in row] for row in rows], self._read_question(question)
                chosen = torch.tensor([[place for _, place in row] for row in rows], device=device).T
                scores = self.network(make_batch(slots, [asked] * len(rows), self.vocabulary.padding, device), chosen)
                totals += scores.gather(2, chosen[..., None]).sum((0, 2))
        return totals.tolist()

    def alternatives(self, slots: Sequence[Slot], question: str, count: int) -> list[Filling]:
        """Up to `count` ways to fill one line, best first."""
        best: list[Filling] = [([], 0.0)]
        for readings in self._search([slots], [question], max(2 * count, BEAMS), count)[0]:
            pairs = heapq.nlargest(count, product(best, readings), key=lambda pair: pair[0][1] + pair[1][1])
            best = [(words + more, score + gain) for (words, score), (more, gain) in pairs]
        return best

    @torch.inference_mode()
    def _search(
        self, lines: Sequence[Sequence[Slot]], questions: Sequence[str], beams: int, count: int
    ) -> list[list[list[Filling]]]:
        """For each line, the best fillings of each of its sentences."""
        results: list[list[list[Filling]]] = []
        pending: list[tuple[list[Filling], Sequence[Slot], list[Slot]]] = []
        for line, question in zip(lines, questions, strict=True):
            firsts, asked = [slot.forms[0] for slot in line], None
            results.append([])
            for start, end in self._spans(firsts):
                results[-1].append([(firsts[start:end], 0.0)])
                if any(len(slot.forms) > 1 for slot in line[start:end]):
                    asked = self._read_question(question) if asked is None else asked
                    pending.append((results[-1][-1], line[start:end], asked))
        for group in batches_by_length([len(slots) for _, slots, _ in pending], BATCH_TOKENS * BEAMS // beams):
            targets, sentences, contexts = zip(*(pending[i] for i in group), strict=True)
            batch = make_batch(sentences, contexts, self.vocabulary.padding, device_of(self.network))
            paths, totals = (part[:, :count].tolist() for part in best_forms(self.network, batch, beams))
            for target, slots, own, scores in zip(targets, sentences, paths, totals, strict=True):
                target[:] = [
                    (self._forms(slots, path), score)
                    for path, score in zip(own, scores, strict=True)
                    if score > IMPOSSIBLE / 2
                ]
        return results

    def _forms(self, slots: Sequence[Slot], path: Sequence[int]) -> list[str]:
        forms = [slot.forms[i] for slot, i in zip(slots, path, strict=False)]
        return [
            self.normalizer.smooth(form, following) if len(slot.forms) > 1 else form
            for slot, form, following in zip(slots, forms, [*forms[1:], ""], strict=True)
        ]

    def _read_question(self, question: str) -> list[Slot]:
        tokens = self.normalizer.tokenize(question)[-QUESTION_TOKENS:]
        return list(map(self.vocabulary.given, tokens, self.normalizer.lemmatize(tokens)))

    def _spans(self, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
        start = 0
        for sentence in self.normalizer.sentences(tokens):
            end = start + len(sentence)
            while end - start > SENTENCE_TOKENS:
                limit = start + SENTENCE_TOKENS
                cut = next((i for i in range(limit, start + SENTENCE_TOKENS // 2, -1) if tokens[i - 1] == ","), limit)
                yield start, cut
                start = cut
            yield start, end
            start = end
