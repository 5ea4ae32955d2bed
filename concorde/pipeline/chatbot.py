"""`Chatbot`: the way of a message, from text to lemmas to candidates to a ranked and inflected reply."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from concorde.normalizer import ConcordeError
from concorde.pipeline import character, ranking
from concorde.pipeline.agreement.inflector import Inflector
from concorde.pipeline.answers import SYSTEMS, Answer, Candidate, System, Turn
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.choice import Chooser, Ranked
from concorde.pipeline.devices import choose_device
from concorde.pipeline.exemplars.spelling import Speller
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.generator import writer
from concorde.pipeline.ranking import Evidence, RankingSettings
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.systems import LemmaSystems
from concorde.pipeline.wording import Wording

MESSAGES_AT_ONCE = 64
REMEMBERED_TURNS = 20
"""A reply given within this many turns isn't given again while another will do."""


class Chatbot:
    """Answers messages. It keeps no conversation itself, so one instance serves any number of them."""

    def __init__(self, folder: ModelFolder, device: str = "auto") -> None:
        self._folder, self._device = folder, choose_device(device)
        self.lang, self.version = folder.lang, folder.version
        has_characters = character.PART in folder.parts
        on_lemmas = writer.PART in folder.parts or not has_characters
        self.systems: list[System] = [
            name for name in SYSTEMS if (has_characters if name == "character" else on_lemmas)
        ]
        """What this model can answer with, the default first."""
        self.ranking = folder.settings(ranking.PART, RankingSettings)
        self.mmi_ranking = folder.settings(ranking.MMI_PART, RankingSettings)
        self.inflector = Inflector.load(folder.path, device=device)
        normalizer = self.inflector.normalizer
        self.reader = Reader(normalizer, Speller(self.exemplars, normalizer).respell if on_lemmas else None)
        self.wording = Wording(self.reader, self.inflector, self.exemplars.spellings if on_lemmas else {})
        self._chooser = Chooser(self.reader, self.exemplars.index if on_lemmas else ())
        if on_lemmas:
            self._on_lemmas = LemmaSystems(self.reader, self.exemplars, self.generator)

    @classmethod
    def load(cls, model: str | Path | None = None, *, lang: str = "ru", device: str = "auto") -> Self:
        """The chatbot of a trained folder, or the shipped one of `lang`."""
        return cls(ModelFolder.open(model, lang), device)

    @cached_property
    def generator(self) -> writer.Generator:
        """The seq2seq on lemmas."""
        return writer.Generator.load(self._folder, self._device)

    @cached_property
    def exemplars(self) -> Exemplars:
        """The stored exchanges."""
        return Exemplars.load(self._folder, self._device)

    @cached_property
    def character(self) -> character.CharacterModel:
        """The character-level baseline, which is loaded only if it is asked for."""
        return character.CharacterModel.load(self._folder, self._device, self.reader)

    def reply(self, message: str) -> str:
        """The reply to one message."""
        return self.answer([message])[0].reply

    def answer(
        self,
        messages: Sequence[str],
        histories: Sequence[Sequence[Turn]] | None = None,
        *,
        system: System | None = None,
        mmi: bool = True,
    ) -> list[Answer]:
        """Answer independent messages in batches. `histories` gives the earlier turns of each one's conversation."""
        if isinstance(messages, str):
            raise TypeError("answer() takes a list of messages; use reply() for a single one.")
        if (system := system or self.systems[0]) not in self.systems:
            raise ConcordeError(f"This model has no system {system!r}; use one of: {', '.join(self.systems)}.")
        pending = zip(messages, histories or [()] * len(messages), strict=True)
        answers = []
        while chunk := list(islice(pending, MESSAGES_AT_ONCE)):
            answers += self._answer_chunk(chunk, system, mmi)
        return answers

    def rank(
        self, messages: Sequence[Passage], system: System = "pipeline", mmi: bool = True, *, exhaustive: bool = False
    ) -> list[list[Ranked]]:
        """Each message's proposals, best first. With `exhaustive`, the pipeline makes no shortlist."""
        match system:
            case "pipeline":
                examined = self._on_lemmas.pipeline(messages, None if exhaustive else self.ranking)
            case "paper":
                examined = self._on_lemmas.paper(messages)
            case "retrieval":
                examined = self._on_lemmas.retrieval(messages)
            case "character":
                examined = self.character.examine(messages)
        scored = [[self._score(proposal, evidence, system, mmi) for proposal, evidence in own] for own in examined]
        return [sorted(own, key=lambda one: -round(one.score, 4)) for own in scored]

    def _score(self, proposal: Proposal, evidence: Evidence, system: System, mmi: bool) -> Ranked:
        if system == "retrieval" and proposal.match:
            return Ranked(proposal, evidence, max(0, proposal.match.nearness))
        features = {name: value for name, value in evidence.features.items() if mmi or name != "backward"}
        return Ranked(
            proposal, evidence, (self.ranking if system == "pipeline" else self.mmi_ranking).confidence(features)
        )

    def _answer_chunk(self, chunk: Sequence[tuple[str, Sequence[Turn]]], system: System, mmi: bool) -> list[Answer]:
        messages = [self.reader.read(text) for text, _ in chunk]
        screened = list(map(self._chooser.screen, messages))
        found = iter(self.rank([one for one, stock in zip(messages, screened, strict=True) if not stock], system, mmi))
        floor, decisions = self.ranking.threshold if system == "pipeline" else 0, []
        for message, stock, (_, history) in zip(messages, screened, chunk, strict=True):
            ranked, said = [] if stock else next(found), [turn.reply for turn in history[-REMEMBERED_TURNS:]]
            choice = stock or self._chooser.choose(ranked, message, said, floor)
            decisions.append(
                (ranked, choice if isinstance(choice, Proposal) else self._chooser.stock_reply(choice, message, said))
            )
        texts = iter(self.wording.texts([choice for _, choice in decisions if isinstance(choice, Proposal)]))
        return [
            Answer(
                message.text,
                message.lemmas,
                tuple(map(self._describe, ranked)),
                reply=next(texts) if isinstance(choice, Proposal) else choice,
                origin=choice.origin if isinstance(choice, Proposal) else "stock",
            )
            for message, (ranked, choice) in zip(messages, decisions, strict=True)
        ]

    def _describe(self, ranked: Ranked) -> Candidate:
        proposal, evidence, score = ranked
        scores = round(evidence.forward, 2), round(evidence.backward, 2), round(score, 4)
        exemplar = proposal.match.exchange.message if proposal.match else None
        return Candidate(self.wording.lemmas(proposal), *scores, proposal.origin, exemplar)
