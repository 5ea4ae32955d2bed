"""The face of agreement: lines of lemmas in, text out."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Self

import torch

from concorde.normalizer import get_normalizer
from concorde.pipeline.agreement.batch import QUESTION_TOKENS, make_batch
from concorde.pipeline.agreement.network import AgreementNetwork, AgreementSettings
from concorde.pipeline.agreement.search import best_forms
from concorde.pipeline.agreement.vocabulary import Inventory, Slot, Vocabulary
from concorde.pipeline.batching import batches_by_length
from concorde.pipeline.devices import choose_device, device_of
from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.weights import pack_weights

PART = "agreement"
INVENTORY = "inventory.json.gz"
SENTENCE_TOKENS = 64
"""A longer sentence is inflected in pieces, cut at commas where it has them."""
BATCH_TOKENS = 2048


class Inflector:
    """Puts lemmas into the forms that agree with each other and with a question."""

    def __init__(self, vocabulary: Vocabulary, network: AgreementNetwork) -> None:
        self.vocabulary, self.network, self.normalizer = vocabulary, network, vocabulary.normalizer

    @classmethod
    def load(cls, model: str | Path | None = None, *, lang: str = "ru", device: str = "auto") -> Self:
        """The agreement model of a trained folder, or the shipped one of `lang`."""
        where, folder = choose_device(device), ModelFolder.open(model, lang)
        vocabulary = Vocabulary(Inventory(**unpack_json(folder.read(PART, INVENTORY))), get_normalizer(folder.lang))
        network = AgreementNetwork(folder.settings(PART, AgreementSettings), vocabulary)
        folder.load_weights(PART, network)
        return cls(vocabulary, network.to(where).eval())

    def save(self, folder: ModelFolder) -> None:
        """Write this model into a folder."""
        inventory = pack_json(asdict(self.vocabulary.inventory))
        folder.write(
            PART, self.network.settings, {INVENTORY: inventory, WEIGHTS: pack_weights(self.network.state_dict())}
        )

    def agree(self, lemmas: str, question: str = "") -> str:
        """One line of lemmas as text: `два заяц` gives `Два зайца`."""
        return self.agree_batch([lemmas], [question])[0]

    def agree_batch(self, lines: Sequence[str], questions: Sequence[str] | None = None) -> list[str]:
        """Many lines at once, each with its question or an empty string."""
        slots = [[self.vocabulary.free(lemma) for lemma in self.normalizer.read_lemmas(line)] for line in lines]
        return [self.normalizer.detokenize(words) for words in self.fill(slots, questions)]

    @torch.inference_mode()
    def fill(self, lines: Sequence[Sequence[Slot]], questions: Sequence[str] | None = None) -> list[list[str]]:
        """A form for every slot. Each sentence is decided on its own, and one that leaves no choice costs nothing."""
        asked = [self._read_question(question) for question in questions] if questions else [[]] * len(lines)
        words = [[slot.forms[0] for slot in line] for line in lines]
        pieces = [
            (words[i], start, line[start:end], question)
            for i, (line, question) in enumerate(zip(lines, asked, strict=True))
            for start, end in self._spans(words[i])
            if any(len(slot.forms) > 1 for slot in line[start:end])
        ]
        for group in batches_by_length([len(piece[2]) for piece in pieces], BATCH_TOKENS):
            targets, starts, sentences, contexts = zip(*(pieces[i] for i in group), strict=True)
            batch = make_batch(sentences, contexts, self.vocabulary.padding, device_of(self.network))
            paths = best_forms(self.network, batch).tolist()
            for target, start, slots, path in zip(targets, starts, sentences, paths, strict=True):
                forms = [slot.forms[i] for slot, i in zip(slots, path, strict=False)]
                for i, (slot, form, following) in enumerate(zip(slots, forms, [*forms[1:], ""], strict=True), start):
                    target[i] = self.normalizer.smooth(form, following) if len(slot.forms) > 1 else form
        return words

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
