"""`Chatbot`: the way of a message, from text to lemmas to candidates to a ranked and inflected reply."""

import zlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, Self, get_args

from concorde.normalizer import ConcordeError, is_word
from concorde.pipeline import ranking
from concorde.pipeline.agreement.inflector import Inflector
from concorde.pipeline.answers import Answer, Candidate, Turn
from concorde.pipeline.candidates import Proposal, Proposer
from concorde.pipeline.devices import choose_device
from concorde.pipeline.exemplars.spelling import Speller
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.generator.writer import Generator
from concorde.pipeline.ranking import MMI, Evidence, Examiner, RankingSettings
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.wording import Wording

System = Literal["pipeline", "paper", "retrieval"]

MESSAGES_AT_ONCE = 64
REMEMBERED_TURNS = 20
"""A reply given within this many turns isn't given again while another will do."""
SECOND_BEST_MARGIN = 0.2
"""How much confidence the bot gives up so as not to repeat itself."""


class Ranked(NamedTuple):
    """A proposal with its evidence and its score."""

    proposal: Proposal
    evidence: Evidence
    score: float


class Chatbot:
    """Answers messages. It keeps no conversation itself, so one instance serves any number of them."""

    def __init__(self, folder: ModelFolder, device: str = "auto") -> None:
        where = choose_device(device)
        self.lang, self.version = folder.lang, folder.version
        self.generator = Generator.load(folder, where)
        self.exemplars = Exemplars.load(folder, where)
        self.inflector = Inflector.load(folder.path, device=device)
        self.ranking = folder.settings(ranking.PART, RankingSettings)
        normalizer = self.inflector.normalizer
        self.reader = Reader(normalizer, Speller(self.exemplars, normalizer).respell)
        self.wording = Wording(self.reader, self.inflector, self.exemplars.spellings)
        self._proposer = Proposer(self.reader, self.exemplars, self.generator)
        self._examiner = Examiner(self.reader, self.exemplars, self.generator)

    @classmethod
    def load(cls, model: str | Path | None = None, *, lang: str = "ru", device: str = "auto") -> Self:
        """The chatbot of a trained folder, or the shipped one of `lang`."""
        return cls(ModelFolder.open(model, lang), device)

    def reply(self, message: str) -> str:
        """The reply to one message."""
        return self.answer([message])[0].reply

    def answer(
        self,
        messages: Sequence[str],
        histories: Sequence[Sequence[Turn]] | None = None,
        *,
        system: System = "pipeline",
        mmi: bool = True,
    ) -> list[Answer]:
        """Answer independent messages in batches. `histories` gives the earlier turns of each one's conversation."""
        if isinstance(messages, str):
            raise TypeError("answer() takes a list of messages; use reply() for a single one.")
        if system not in get_args(System):
            raise ConcordeError(f"Unknown system {system!r}; use one of: {', '.join(get_args(System))}.")
        pending = zip(messages, histories or [()] * len(messages), strict=True)
        answers = []
        while chunk := list(islice(pending, MESSAGES_AT_ONCE)):
            answers += self._answer_chunk(chunk, system, mmi)
        return answers

    def rank(self, messages: Sequence[Passage], system: System = "pipeline", mmi: bool = True) -> list[list[Ranked]]:
        """Each message's proposals, best first."""
        if system == "pipeline":
            proposals = self._proposer.with_exemplars([self.reader.parts(message) for message in messages])
        else:
            propose = self._proposer.without_exemplars if system == "paper" else self._proposer.copies
            proposals = propose([[message] for message in messages])
        pairs = [(proposal, message) for own, message in zip(proposals, messages, strict=True) for proposal in own]
        evidence, ranked = iter(self._examiner.examine(pairs)), []
        for own in proposals:
            scored = [Ranked(p, e, self._score(p, e, system, mmi)) for p, e in zip(own, evidence, strict=False)]
            ranked.append(sorted(scored, key=lambda one: -round(one.score, 4)))
        return ranked

    def _score(self, proposal: Proposal, evidence: Evidence, system: System, mmi: bool) -> float:
        if system == "retrieval" and proposal.match:
            return max(0, proposal.match.nearness)
        used = MMI if system == "paper" else evidence.features
        return self.ranking.confidence(evidence.features, [name for name in used if mmi or name != "backward"])

    def _answer_chunk(self, chunk: Sequence[tuple[str, Sequence[Turn]]], system: System, mmi: bool) -> list[Answer]:
        passages = [self.reader.read(message) for message, _ in chunk]
        needs = [self._stock_kind(message, passage) for (message, _), passage in zip(chunk, passages, strict=True)]
        found = iter(
            self.rank([passage for passage, kind in zip(passages, needs, strict=True) if not kind], system, mmi)
        )
        rankings = [[] if kind else next(found) for kind in needs]
        said = [[turn.reply for turn in history[-REMEMBERED_TURNS:]] for _, history in chunk]
        floor = self.ranking.threshold if system == "pipeline" else 0
        choices = [
            kind or self._choose(ranked, passage, earlier, floor)
            for kind, ranked, passage, earlier in zip(needs, rankings, passages, said, strict=True)
        ]
        texts = iter(self.wording.texts([choice for choice in choices if isinstance(choice, Proposal)]))
        return [
            Answer(
                message,
                passage.lemmas,
                tuple(map(self._describe, ranked)),
                reply=next(texts) if isinstance(choice, Proposal) else self._stock_reply(choice, message, earlier),
                origin=choice.origin if isinstance(choice, Proposal) else "stock",
            )
            for (message, _), passage, ranked, choice, earlier in zip(
                chunk, passages, rankings, choices, said, strict=True
            )
        ]

    def _stock_kind(self, message: str, passage: Passage) -> str | None:
        """Which of the bot's own texts a message needs, if it is not for the models at all."""
        words = list(filter(is_word, passage.tokens))
        if not words:
            return "wordless" if passage.tokens else "empty"
        if self.reader.language.speaks_of_danger(message):
            return "danger"
        readable = any(map(self.reader.normalizer.grammemes, words)) or all(word[0].isdecimal() for word in words)
        stored = len(words) == 1 and passage.terms[0] in self.exemplars.index
        return None if readable or stored else "foreign"

    def _choose(self, ranked: Sequence[Ranked], message: Passage, said: Sequence[str], floor: float) -> Proposal | str:
        """The best proposal that is good enough and new to the conversation, or the kind of stock reply to give."""
        if not ranked or ranked[0].score < floor:
            return "unknown" if message.asks else "unclear"
        earlier = [self.reader.read_stored(reply).folded for reply in said]
        for proposal, _, score in ranked:
            if proposal.lemmas not in earlier and score >= max(floor, ranked[0].score - SECOND_BEST_MARGIN):
                return proposal
        # A question asked again gets its answer again, once.
        return ranked[0].proposal if message.asks and earlier.count(ranked[0].proposal.lemmas) < 2 else "repeated"

    def _stock_reply(self, kind: str, message: str, said: Sequence[str]) -> str:
        """The wording that the conversation has gone longest without; the message decides between unused ones."""
        texts = self.reader.language.replies[kind]
        first = zlib.crc32(message.encode(errors="replace")) % len(texts)
        last_used = {reply: i for i, reply in enumerate(said)}
        return min(texts[first:] + texts[:first], key=lambda text: last_used.get(text, -1))

    def _describe(self, ranked: Ranked) -> Candidate:
        proposal, evidence, score = ranked
        scores = round(evidence.forward, 2), round(evidence.backward, 2), round(score, 4)
        exemplar = proposal.match.exchange.message if proposal.match else None
        return Candidate(self.wording.lemmas(proposal), *scores, proposal.origin, exemplar)
