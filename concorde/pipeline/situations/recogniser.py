"""The face of the situations: which ones a message is likely to be of, and which of its words names its topic."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import torch

from concorde.pipeline.batching import map_batches
from concorde.pipeline.devices import device_of
from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.situations.gaps import GAP, Filler
from concorde.pipeline.situations.network import SituationNetwork, SituationSettings
from concorde.pipeline.situations.recognition import Fit, Recognition, Situation
from concorde.pipeline.situations.vocabulary import LONGEST, Vocabulary
from concorde.pipeline.weights import COARSE, pack_weights

PART, INVENTORY = "situations", "inventory.json.gz"
BATCH_TOKENS = 768
LIKELIEST, LEAST_CHANCE, LEAST_TOPIC_CHANCE = 3, 0.04, 0.4


class Recogniser:
    """The situation network with its vocabulary and its situations."""

    def __init__(self, situations: Sequence[Situation], vocabulary: Vocabulary, network: SituationNetwork) -> None:
        self.situations, self.vocabulary, self.network = situations, vocabulary, network
        self._filler = Filler(vocabulary.reader)
        self._kinds = sorted({one.kind for one in situations})
        self._of_kind = np.array([[one.kind == kind for kind in self._kinds] for one in situations], np.float32)

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device, reader: Reader) -> Self:
        """The situations of a model folder."""
        stored = unpack_json(folder.read(PART, INVENTORY))
        sizes = (len(stored[name]) for name in ("lemmas", "units", "situations"))
        network = SituationNetwork(folder.settings(PART, SituationSettings), *sizes)
        folder.load_weights(PART, network)
        situations = [Situation(*one) for one in stored["situations"]]
        return cls(situations, Vocabulary(stored["lemmas"], stored["units"], reader), network.to(device).eval())

    def save(self, folder: ModelFolder) -> None:
        """Write these situations into a folder."""
        stored = {"lemmas": self.vocabulary.lemmas, "units": self.vocabulary.units, "situations": self.situations}
        files = {INVENTORY: pack_json(stored), WEIGHTS: pack_weights(self.network.state_dict(), COARSE)}
        folder.write(PART, self.network.settings, files)

    @torch.inference_mode()
    def recognise(self, messages: Sequence[Passage]) -> list[Recognition]:
        """Each message is read after the turn before it."""
        lengths = [min(len(message.tokens), LONGEST) + 1 for message in messages]
        return map_batches(self._recognise, messages, lengths, BATCH_TOKENS, device_of(self.network))

    def _recognise(self, messages: Sequence[Passage]) -> Iterator[Recognition]:
        chances, topics = (
            one.softmax(1).cpu().numpy() for one in self.network(list(map(self.vocabulary.utterance, messages)))
        )
        for message, own, words in zip(messages, chances, topics, strict=True):
            words[0] = 0  # the chance of having no topic
            kinds, place = dict(zip(self._kinds, (own @ self._of_kind).tolist(), strict=True)), int(words.argmax())
            yield Recognition(own, kinds, place - 1 + max(0, len(message.tokens) - LONGEST), float(words[place]))

    def replies(self, message: Passage) -> Iterator[tuple[Fit, str]]:
        """The replies of a recognised message's likeliest situations. Only a conversation needs all their wordings."""
        found = message.recognition
        assert found is not None
        sort = self._filler.sort(message, found.topic) if found.topic_chance >= LEAST_TOPIC_CHANCE else ""
        for rank, number in enumerate(np.argsort(-found.chances, kind="stable")[:LIKELIEST].tolist()):
            situation = self.situations[number]
            for wording, reply in enumerate(situation.replies if found.chances[number] >= LEAST_CHANCE else ()):
                if not GAP.search(reply):
                    text = None if rank and wording and not message.context.replies else reply
                elif sort in situation.topics:
                    text = self._filler.fill(reply, message, found.topic)
                else:
                    continue
                if text:
                    yield Fit(situation, number, rank, wording, text != reply), text
