"""The paper's opponent: a character-level seq2seq on text as it is written, with no lemmas and no agreement.

It has the generator's architecture, copying, search, guards and MMI ranking, so only the units differ.
"""

from collections.abc import Sequence
from typing import Self

import torch

from concorde.normalizer import fold
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.folder import ModelFolder, pack_json, unpack_json
from concorde.pipeline.generator.writer import Generator, Prompt
from concorde.pipeline.guards import echoes, is_fit_to_say
from concorde.pipeline.ranking import mutual_information
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.systems import Examined

PART = "character"
WORDS = "words.json.gz"


class CharacterModel:
    """Writes and scores replies letter by letter."""

    def __init__(self, generator: Generator, words: frozenset[str], reader: Reader) -> None:
        """`words` are the folded words of the training replies that the lexicon lacks."""
        self.generator, self.words, self.reader = generator, words, reader

    @classmethod
    def load(cls, folder: ModelFolder, device: torch.device, reader: Reader) -> Self:
        """The character model of a folder."""
        return cls(Generator.load(folder, device, PART), frozenset(unpack_json(folder.read(PART, WORDS))), reader)

    def save(self, folder: ModelFolder) -> None:
        """Write this model into a folder."""
        self.generator.save(folder, PART, {WORDS: pack_json(sorted(self.words))})

    def examine(self, messages: Sequence[Passage]) -> Examined:
        """Each message's proposals, with their two MMI scores."""
        proposals = self._propose(messages)
        pairs = [(tuple(one.part.text.split()), tuple((one.text or "").split())) for own in proposals for one in own]
        scores = iter(mutual_information(self.generator, pairs))
        return [[(one, next(scores)) for one in own] for own in proposals]

    def _propose(self, messages: Sequence[Passage]) -> list[list[Proposal]]:
        """For each message, those of a beam and some samples that pass the guards."""
        written, results = self.generator.brainstorm([Prompt(message.text.split()) for message in messages]), []
        for message, replies in zip(messages, written, strict=True):
            passages = [self.reader.read(" ".join(words)) for words in replies]
            results.append(
                [
                    Proposal("composed", reply.folded, message, text=reply.text)
                    for reply in passages
                    if is_fit_to_say(list(map(fold, reply.tokens)), message, self.reader, self.words.__contains__)
                    and not echoes(reply.folded, message)
                ]
            )
        return results
