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
from concorde.pipeline.choice import Chooser, Decision, Ranked
from concorde.pipeline.devices import choose_device
from concorde.pipeline.exemplars.spelling import Speller
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.faq import store as faq
from concorde.pipeline.faq.desk import Desk
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.generator import writer
from concorde.pipeline.ranking import Evidence, RankingSettings
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.systems import LemmaSystems
from concorde.pipeline.wording import Wording

MESSAGES_AT_ONCE = 64
REMEMBERED_TURNS = 20
"""A reply given within this many turns isn't given again while another will do."""
SPELLING_FROM = 100_000
"""Typos are mended against the words of this many stored messages."""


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
        self.reader = Reader(normalizer, self._speller().respell if on_lemmas else None)
        self.wording = Wording(self.reader, self.inflector, self.exemplars.spellings if on_lemmas else {})
        self._chooser = Chooser(self.reader, self.exemplars.index if on_lemmas else ())
        if on_lemmas:
            self._on_lemmas = LemmaSystems(self.reader, self.exemplars, self.generator)
        self.faq = faq.Faq.load(folder, normalizer) if faq.PART in folder.parts else None
        self._desk = self.faq and Desk(self.faq, self.reader, self.exemplars, self.generator)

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
        n_best: int = 1,
    ) -> list[Answer]:
        """Answer independent messages in batches. `histories` gives the earlier turns of each one's conversation."""
        if isinstance(messages, str):
            raise TypeError("answer() takes a list of messages; use reply() for a single one.")
        if (system := system or self.systems[0]) not in self.systems:
            raise ConcordeError(f"This model has no system {system!r}; use one of: {', '.join(self.systems)}.")
        pending = zip(messages, histories or [()] * len(messages), strict=True)
        answers = []
        while chunk := list(islice(pending, MESSAGES_AT_ONCE)):
            passages = [self.reader.read(text) for text, _ in chunk]
            said = [[turn.reply for turn in history[-REMEMBERED_TURNS:]] for _, history in chunk]
            answers += self._word(passages, said, self._decide(passages, said, system, mmi), n_best)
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

    def _speller(self) -> Speller:
        texts = (f"{one.terms} {one.message}" for one in self.exemplars.exchanges[:SPELLING_FROM])
        return Speller(texts, self.exemplars.index, self.inflector.normalizer)

    def _score(self, proposal: Proposal, evidence: Evidence, system: System, mmi: bool) -> Ranked:
        if system == "retrieval" and proposal.match:
            return Ranked(proposal, evidence, max(0, proposal.match.nearness))
        features = {name: value for name, value in evidence.features.items() if mmi or name != "backward"}
        return Ranked(
            proposal, evidence, (self.ranking if system == "pipeline" else self.mmi_ranking).confidence(features)
        )

    def _decide(
        self, messages: Sequence[Passage], said: Sequence[Sequence[str]], system: System, mmi: bool
    ) -> list[Decision]:
        """The FAQ comes first if there is one, then the stock replies for what no model can read, then the models."""
        screened = list(map(self._chooser.screen, messages))
        found = self._desk.decide(messages, screened) if self._desk and system == "pipeline" else []
        decisions = {i: Decision([], stock) for i, stock in enumerate(screened) if stock}
        decisions |= {i: decision for i, decision in enumerate(found) if decision}
        left = [i for i in range(len(messages)) if i not in decisions]
        floor = self.ranking.threshold if system == "pipeline" else 0
        for i, ranked in zip(left, self.rank([messages[i] for i in left], system, mmi), strict=True):
            decisions[i] = Decision(ranked, self._chooser.choose(ranked, messages[i], said[i], floor))
        return [decisions[i] for i in range(len(messages))]

    def _word(
        self, messages: Sequence[Passage], said: Sequence[Sequence[str]], decisions: Sequence[Decision], n_best: int
    ) -> list[Answer]:
        wanted = [
            [
                *([choice] if isinstance(choice, Ranked) else []),
                *islice((one for one in ranked if one is not choice), n_best - 1),
            ]
            for ranked, choice, _ in decisions
        ]
        texts, answers = iter(self.wording.texts([one.proposal for own in wanted for one in own])), []
        for message, earlier, (ranked, choice, from_faq), own in zip(messages, said, decisions, wanted, strict=True):
            head, others = (
                (message.text, message.lemmas, tuple(map(self._describe, ranked))),
                tuple(islice(texts, len(own))),
            )
            if isinstance(choice, Ranked):
                origin = choice.proposal.origin
                answers.append(
                    Answer(*head, others[0], "faq" if from_faq else origin, round(choice.score, 4), others[1:])
                )
            else:
                reply = self._chooser.stock_reply(choice, message, earlier)
                answers.append(Answer(*head, reply, "stock", round(ranked[0].score, 4) if ranked else 0.0, others))
        return answers

    def _describe(self, ranked: Ranked) -> Candidate:
        proposal, evidence, score = ranked
        scores = round(evidence.forward, 2), round(evidence.backward, 2), round(score, 4)
        exemplar = proposal.match.exchange.message if proposal.match else None
        return Candidate(self.wording.lemmas(proposal), *scores, proposal.origin, exemplar)
