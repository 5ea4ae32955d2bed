"""Our own agreement model, `lexicon`: it chooses among the forms that the lexicon gives."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Self

import torch

from concorde.normalizer import Normalizer
from concorde.pipeline.agreement.base import PART, AgreementModel, Filling
from concorde.pipeline.agreement.batch import make_batch
from concorde.pipeline.agreement.network import AgreementNetwork, AgreementSettings
from concorde.pipeline.agreement.search import best_forms
from concorde.pipeline.agreement.vocabulary import Inventory, Slot, Vocabulary
from concorde.pipeline.decoding import MASKED
from concorde.pipeline.devices import device_of
from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.weights import pack_weights

INVENTORY = "inventory.json.gz"


class Chooser(AgreementModel):
    """The agreement network with its vocabulary."""

    BEAMS, BATCH_TOKENS = 2, 4096
    network: AgreementNetwork

    def __init__(self, vocabulary: Vocabulary, network: AgreementNetwork) -> None:
        super().__init__(vocabulary)
        self.network = network

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device, normalizer: Normalizer) -> Self:
        """The agreement model of a folder."""
        vocabulary = Vocabulary(Inventory(**unpack_json(folder.read(PART, INVENTORY))), normalizer)
        network = AgreementNetwork(folder.settings(PART, AgreementSettings), vocabulary)
        folder.load_weights(PART, network)
        return cls(vocabulary, network.to(device).eval())

    def save(self, folder: ModelFolder) -> None:
        inventory = pack_json(asdict(self.vocabulary.inventory))
        folder.write(
            PART, self.network.settings, {INVENTORY: inventory, WEIGHTS: pack_weights(self.network.state_dict())}
        )

    def _decide(
        self, sentences: Sequence[Sequence[Slot]], questions: Sequence[Sequence[str]], beams: int, count: int
    ) -> list[list[Filling]]:
        asked = list(map(self._read_question, questions))
        batch = make_batch(sentences, asked, self.vocabulary.padding, device_of(self.network))
        paths, totals = (part[:, :count].tolist() for part in best_forms(self.network, batch, beams))
        return [
            [(self._forms(slots, path), score) for path, score in zip(own, scores, strict=True) if score > MASKED / 2]
            for slots, own, scores in zip(sentences, paths, totals, strict=True)
        ]

    def _judge(self, lemmas: Sequence[str], fillings: Sequence[Sequence[str]], question: Sequence[str]) -> torch.Tensor:
        device, asked = device_of(self.network), self._read_question(question)
        rows = [list(map(self.vocabulary.place, words, lemmas)) for words in fillings]
        slots = [[slot for slot, _ in row] for row in rows]
        chosen = torch.tensor([[place for _, place in row] for row in rows], device=device).T
        scores: torch.Tensor = self.network(
            make_batch(slots, [asked] * len(rows), self.vocabulary.padding, device), chosen
        )
        return scores.gather(2, chosen[..., None]).sum((0, 2))

    def _forms(self, slots: Sequence[Slot], path: Sequence[int]) -> list[str]:
        forms = [slot.forms[i] for slot, i in zip(slots, path, strict=False)]
        return [
            self.normalizer.smooth(form, following) if slot.is_open else form
            for slot, form, following in zip(slots, forms, [*forms[1:], ""], strict=True)
        ]

    def _read_question(self, tokens: Sequence[str]) -> list[Slot]:
        return list(map(self.vocabulary.given, tokens, self.normalizer.lemmatize(tokens)))
