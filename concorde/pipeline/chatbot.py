"""`Chatbot`: the way of a message, from text to lemmas to candidates to a ranked and inflected reply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from concorde.normalizer import LANGUAGES, ConcordeError
from concorde.pipeline import character, ranking, safety
from concorde.pipeline.agreement.inflector import Inflector, Line
from concorde.pipeline.answers import SYSTEMS, Answer, Candidate, System, Turn
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.choice import Chooser, Decision, Ranked
from concorde.pipeline.devices import batch_scale, choose_device
from concorde.pipeline.exemplars.spelling import Speller
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.faq import store as faq
from concorde.pipeline.faq.desk import Desk
from concorde.pipeline.folder import SHIPPED, ModelFolder
from concorde.pipeline.generator import writer
from concorde.pipeline.kernels import release_memory
from concorde.pipeline.memory import REREAD_LETTERS, Memory
from concorde.pipeline.opening import opening, untouched_news
from concorde.pipeline.ranking import Evidence, RankingSettings
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.situations import recogniser as situations
from concorde.pipeline.style.base import FREE, PERSONA_PART, Persona, Style
from concorde.pipeline.style.listener import listener_style
from concorde.pipeline.systems import LemmaSystems
from concorde.pipeline.wording import Wording

MESSAGES_AT_ONCE = 64
REMEMBERED_TURNS = 20
"""A reply given within this many turns isn't given again while another will do."""
STYLED = ("pipeline", "paper")
"""The baselines that know nothing of lemmas say what they have, as it is."""
SPELLING_FROM = 100_000
"""Typos are mended against the words of this many stored messages."""


class Request(NamedTuple):
    """A message, the replies already given in its conversation, the style for the next, and the user's words."""

    message: Passage
    said: Sequence[str]
    style: Style
    heard: Sequence[str]


class Chatbot:
    """Answers messages. It keeps no conversation itself, so one instance serves any number of them."""

    def __init__(self, folder: ModelFolder, device: str = "auto") -> None:
        self.folder, self._device = folder, choose_device(device)
        self.lang, self.version = folder.lang, folder.version
        self.systems = _systems(folder)
        """What this model can answer with, the default first."""
        self.ranking = folder.settings(ranking.PART, RankingSettings)
        self.mmi_ranking = folder.settings(ranking.MMI_PART, RankingSettings)
        self.persona = folder.settings_or_defaults(PERSONA_PART, Persona)
        self.batch_size, self._unreleased = MESSAGES_AT_ONCE * batch_scale(self._device), 0
        """How many messages it answers together."""
        self._style = self.persona.style
        self.inflector = Inflector.load(folder.path, device=device)
        normalizer, on_lemmas = self.inflector.normalizer, writer.PART in folder.parts
        self.reader = Reader(normalizer, self._speller().respell if on_lemmas else None)
        self.wording = Wording(
            self.reader, self.inflector, self.exemplars.spellings if on_lemmas else {}, self.persona.name
        )
        self._memory, guard = Memory(self.reader), safety.Safety.load(folder) if safety.PART in folder.parts else None
        self._chooser = Chooser(self.reader, self.exemplars.index if on_lemmas else (), guard)
        has_situations = situations.PART in folder.parts
        self.recogniser = situations.Recogniser.load(folder, self._device, self.reader) if has_situations else None
        small_talk = (self.exemplars, self.generator) if on_lemmas else None
        if small_talk:
            self._on_lemmas = LemmaSystems(self.reader, *small_talk, self.recogniser)
        self.faq = faq.Faq.load(folder, normalizer) if faq.PART in folder.parts else None
        self._desk = self.faq and Desk(self.faq, self.reader, small_talk)
        release_memory()

    @classmethod
    def load(cls, model: str | Path | None = None, *, lang: str = "ru", device: str = "auto") -> Self:
        """The chatbot of a trained folder, or the shipped one of `lang`."""
        return cls(ModelFolder.open(model, lang), device)

    @cached_property
    def generator(self) -> writer.Generator:
        """The seq2seq on lemmas."""
        return writer.Generator.load(self.folder, self._device)

    @cached_property
    def exemplars(self) -> Exemplars:
        """The stored exchanges."""
        return Exemplars.load(self.folder, self._device)

    @cached_property
    def character(self) -> character.CharacterModel:
        """The character-level baseline, which is loaded only if it is asked for."""
        return character.CharacterModel.load(self.folder, self._device, self.reader)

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
        style: Style = FREE,
    ) -> list[Answer]:
        """Answer independent messages in batches. `histories` gives the earlier turns of each one's conversation.

        What `style` sets overrules the persona, and what the conversation shows about the user.
        """
        if isinstance(messages, str):
            raise TypeError("answer() takes a list of messages; use reply() for a single one.")
        if (system := system or self.systems[0]) not in self.systems:
            raise ConcordeError(f"This model has no system {system!r}; use one of: {', '.join(self.systems)}.")
        style.check(self.lang)
        pending = zip(messages, histories or [()] * len(messages), strict=True)
        answers = []
        while chunk := list(islice(pending, self.batch_size)):
            requests = [self._request(text, history, style) for text, history in chunk]
            answers += self._word(requests, self._decide(requests, system, mmi), system, n_best)
            self._unreleased += len(chunk)
            if self._unreleased >= 2 * MESSAGES_AT_ONCE:
                self._unreleased = 0
                release_memory()
        return answers

    def read(self, message: str, history: Sequence[Turn] = ()) -> Passage:
        """A message as `rank` takes it."""
        return self._memory.recall(self.reader.read_typed(message), history[-REMEMBERED_TURNS:])

    def rank(
        self, messages: Sequence[Passage], system: System = "pipeline", mmi: bool = True, *, exhaustive: bool = False
    ) -> list[list[Ranked]]:
        """Each message's proposals, best first. With `exhaustive`, the pipeline makes no shortlist."""
        if not messages:
            return []
        match system:
            case "pipeline":
                examined = self._on_lemmas.pipeline(self._recognised(messages), self.ranking, exhaustive=exhaustive)
            case "paper":
                examined = self._on_lemmas.paper(messages)
            case "retrieval":
                examined = self._on_lemmas.retrieval(messages)
            case "character":
                examined = self.character.examine(messages)
        return [sorted(self._score(own, system, mmi), key=lambda one: -round(one.score, 4)) for own in examined]

    def _recognised(self, messages: Sequence[Passage]) -> Sequence[Passage]:
        if self.recogniser is None or all(message.recognition for message in messages):
            return messages
        found = self.recogniser.recognise(messages)
        return [replace(message, recognition=one) for message, one in zip(messages, found, strict=True)]

    def _speller(self) -> Speller:
        texts = (f"{one.terms} {one.message}" for one in islice(self.exemplars.exchanges, SPELLING_FROM))
        return Speller(texts, self.exemplars.index, self.inflector.normalizer)

    def _score(self, found: Sequence[tuple[Proposal, Evidence]], system: System, mmi: bool) -> Iterator[Ranked]:
        if system == "retrieval":
            scores = [max(0, one.match.nearness) if one.match else 0 for one, _ in found]
        else:
            rows = [{name: x for name, x in one.features.items() if mmi or name != "backward"} for _, one in found]
            scores = list(map((self.ranking if system == "pipeline" else self.mmi_ranking).confidence, rows))
        return (Ranked(*one, score) for one, score in zip(found, scores, strict=True))

    def _request(self, text: str, history: Sequence[Turn], style: Style) -> Request:
        message = self.read(text, history)
        stylist = self.inflector.stylist
        learned = listener_style(message, history, self.reader, stylist) if stylist else FREE
        recent = history[-REMEMBERED_TURNS:]
        heard = [*(turn.message[-REREAD_LETTERS:] for turn in recent), text[-REREAD_LETTERS:]]
        return Request(message, [turn.reply for turn in recent], self._style | learned | style, heard)

    def _decide(self, requests: Sequence[Request], system: System, mmi: bool) -> list[Decision]:
        """The FAQ comes first if there is one, then the stock replies for what no model can read, then the models."""
        messages = self._recognised([request.message for request in requests])
        screened = list(map(self._chooser.screen, messages))
        found = self._desk.decide(messages, screened) if self._desk and system == "pipeline" else []
        decisions = {i: Decision([], stock) for i, stock in enumerate(screened) if stock}
        decisions |= {i: decision for i, decision in enumerate(found) if decision}
        left = [i for i in range(len(messages)) if i not in decisions]
        floor = self.ranking.threshold if system == "pipeline" else 0
        for i, ranked in zip(left, self.rank([messages[i] for i in left], system, mmi), strict=True):
            message, style = messages[i], requests[i].style
            guesses = partial(self.wording.guesses_gender, style=style) if system in STYLED else lambda _: False
            decisions[i] = Decision(ranked, self._chooser.choose(ranked, message, floor, guesses))
        if system == "pipeline":
            decisions |= self._with_openings({i: decisions[i] for i in left}, requests, mmi)
        return [decisions[i] for i in range(len(messages))]

    def _with_openings(
        self, decisions: dict[int, Decision], requests: Sequence[Request], mmi: bool
    ) -> dict[int, Decision]:
        """Those of the decisions that gain a word on their message's news."""
        answers = {i: one.choice.proposal for i, one in decisions.items() if isinstance(one.choice, Ranked)}
        news = {
            i: part for i, one in answers.items() if (part := untouched_news(requests[i].message, one, self.reader))
        }
        changed = {}
        for i, ranked in zip(news, self.rank(list(news.values()), mmi=mmi), strict=True):
            first = opening(ranked, [*requests[i].said, answers[i].text or ""], self.reader)
            if first and not self.wording.guesses_gender(first, requests[i].style):
                changed[i] = decisions[i]._replace(opening=first)
        return changed

    def _word(
        self, requests: Sequence[Request], decisions: Sequence[Decision], system: System, n_best: int
    ) -> list[Answer]:
        drafts = [self._drafts(*pair, system, n_best) for pair in zip(requests, decisions, strict=True)]
        written, answers = iter(self.inflector.texts([one for own in drafts for one in own])), []
        for (message, _, style, _), decision, own in zip(requests, decisions, drafts, strict=True):
            reply, *others = islice(written, len(own))
            reply = f"{others.pop()} {reply}" if decision.opening else reply
            candidates = tuple(map(self._describe, decision.ranked))
            answers.append(
                Answer(
                    message.text,
                    message.lemmas,
                    candidates,
                    reply,
                    decision.origin,
                    decision.confidence,
                    tuple(dict.fromkeys([reply, *others]))[1:n_best],
                    style,
                )
            )
        return answers

    def _drafts(self, request: Request, decision: Decision, system: System, n_best: int) -> list[Line | str]:
        """The reply, the next best and any opening: as text if given word for word, or else as lines to inflect."""
        (message, said, style, heard), (ranked, choice, from_faq, first) = request, decision

        def draft(one: Ranked) -> Line | str:
            if from_faq or system not in STYLED:
                return str(one.proposal.text)
            return self.wording.line(one.proposal, style, heard)

        # Twice as many as are wanted, since two proposals may come out in the same words.
        others = map(draft, islice((one for one in ranked if one is not choice), 2 * (n_best - 1)))
        if isinstance(choice, Ranked):
            return [draft(choice), *others, *([self.wording.line(first, style)] if first else [])]
        return [
            self.wording.written(self._chooser.stock_reply(choice, message, said), Style(style.speaker_gender)),
            *others,
        ]

    def _describe(self, ranked: Ranked) -> Candidate:
        proposal, evidence, score = ranked
        scores = round(evidence.forward, 2), round(evidence.backward, 2), round(score, 4)
        exemplar = proposal.match.exchange.message if proposal.match else None
        situation = proposal.fit.situation.name if proposal.fit else None
        return Candidate(self.wording.lemmas(proposal), *scores, proposal.origin, exemplar, situation)


def _systems(folder: ModelFolder) -> list[System]:
    parts = {"pipeline": [writer.PART, faq.PART], "character": [character.PART]}
    if systems := [name for name in SYSTEMS if folder.parts.keys() & parts.get(name, [writer.PART])]:
        return systems
    if folder.path.parent != SHIPPED:
        raise ConcordeError(f"{folder.path} holds no chatbot; run `concorde train chatbot` with it as --out.")
    raise ConcordeError(
        f"No chatbot ships for {LANGUAGES[folder.lang]} yet; make one with `concorde train chatbot DIALOGUES --lang "
        f"{folder.lang} --out DIR`, or with `--faq FILE` for DIALOGUES, and then give `--model DIR`."
    )
