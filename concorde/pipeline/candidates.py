"""Proposing replies: stored ones as they are or with a word swapped, those of situations, and the generator's."""

from collections.abc import Sequence
from dataclasses import dataclass

from concorde.pipeline.answers import Origin
from concorde.pipeline.exemplars.store import Exemplars, Match
from concorde.pipeline.generator.writer import Generator, Prompt
from concorde.pipeline.guards import echoes, is_fit_to_say
from concorde.pipeline.memory import Memory
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.situations.recogniser import Recogniser
from concorde.pipeline.situations.recognition import Fit

SEARCHED, COPIED_FOR_WHOLE, COPIED_FOR_PART = 10, 5, 3
"""A longer search than is copied tells better how many near messages share a reply."""
EDITED = 2
"""How many exemplars of a message the generator may try to edit."""
BEAMS = 3


@dataclass(frozen=True)
class Proposal:
    """A possible reply to one part of a message."""

    origin: Origin
    lemmas: tuple[str, ...]
    """Folded."""
    part: Passage
    match: Match | None = None
    text: str | None = None
    """Its wording, if it needs no agreement."""
    fit: Fit | None = None


class Proposer:
    """Gathers the replies that are worth scoring."""

    def __init__(self, reader: Reader, exemplars: Exemplars, generator: Generator) -> None:
        self.reader, self.exemplars, self.generator, self.language = reader, exemplars, generator, reader.language
        self.memory = Memory(reader)

    def copies(self, messages: Sequence[Sequence[Passage]], *, adapts: bool = True) -> list[list[Proposal]]:
        """The nearest exemplars' replies, each credited to the part that it matches best; the whole comes first.

        With `adapts`, a reply takes the user's name for its exemplar's, and loses a question that is already answered.
        """
        matches = iter(self.exemplars.nearest([part.terms for parts in messages for part in parts], SEARCHED))
        results = []
        for parts in messages:
            found = [
                (match, part)
                for i, part in enumerate(parts)
                for match in self._asking_alike(next(matches), part)[: COPIED_FOR_PART if i else COPIED_FOR_WHOLE]
            ]
            if len(parts) > 1:  # a part is easier to match than the whole, so it must match better to get the credit
                found.sort(key=lambda pair: -pair[0].nearness - 0.15 * (pair[1] is parts[0] or bool(pair[1].borrowed)))
            proposals: dict[str, Proposal] = {}
            for match, part in found:
                match = match.with_reply(self._adapted(match, parts[0])) if adapts else match
                reply = self.reader.read_stored(match.exchange.reply)
                if not echoes(reply.folded, parts[0]):
                    proposals.setdefault(
                        match.exchange.reply, Proposal("copied", reply.folded, part, match, reply.text)
                    )
            results.append(list(proposals.values()))
        return results

    def fitting(self, message: Passage, recogniser: Recogniser) -> list[Proposal]:
        """The replies of the message's likeliest situations. One that takes in its topic counts as edited."""
        return [
            Proposal(
                "edited" if fit.has_gap else "copied", self.reader.read_stored(text).folded, message, None, text, fit
            )
            for fit, text in recogniser.replies(message)
        ]

    def inventions(
        self, messages: Sequence[Passage], copies: Sequence[Sequence[Proposal]], composes: Sequence[bool]
    ) -> list[list[Proposal]]:
        """The generator's edits of the copies that name the wrong thing, and where it `composes`, its own replies."""
        results: list[list[Proposal]] = [[] for _ in messages]
        jobs: list[tuple[int, Proposal | None]] = []
        for i, message in enumerate(messages):
            editable = [copy for copy in copies[i] if self._stray_nouns(copy, message)]
            # It knows no facts, so it doesn't answer a question about the world.
            unaided = [None] if composes[i] and (message.address or not message.asks) else []
            jobs += [(i, copy) for copy in (*unaided, *editable[:EDITED])]
        prompts = [_prompt(copy) if copy else Prompt(messages[i].terms) for i, copy in jobs]
        for (i, copy), replies in zip(jobs, self.generator.write(prompts, BEAMS), strict=True):
            whole, seen = messages[i], {proposal.lemmas for proposal in (*copies[i], *results[i])}
            for lemmas in replies:
                if lemmas in seen or not self._is_fit_to_say(lemmas, whole):
                    continue
                if copy and self._is_clean_swap(lemmas, copy, whole):
                    results[i].append(Proposal("edited", lemmas, copy.part, copy.match))
                elif not copy and self._claims_no_fact(lemmas, whole):
                    results[i].append(Proposal("composed", lemmas, whole))
        return results

    def without_exemplars(self, messages: Sequence[Passage]) -> list[list[Proposal]]:
        """The paper's candidates: a beam and some samples."""
        written = self.generator.brainstorm([Prompt(message.terms) for message in messages])
        return [
            [Proposal("composed", lemmas, message) for lemmas in replies if self._is_fit_to_say(lemmas, message)]
            for message, replies in zip(messages, written, strict=True)
        ]

    def _asking_alike(self, matches: list[Match], part: Passage) -> list[Match]:
        """A completed `почему?` is nearest to the question that it follows up, which has just been answered."""
        asked = self.language.question_words.intersection(part.folded) if part.borrowed and part.asks else ()
        return [match for match in matches if set(match.exchange.terms.split()).issuperset(asked)]

    def _adapted(self, match: Match, message: Passage) -> str:
        text, read = match.exchange.reply, self.reader.read_stored
        if (name := message.context.name) and (
            theirs := self.memory.recall(read(match.exchange.message), ()).context.name
        ):
            text = text.replace(theirs, name) if theirs in read(text).tokens else text
        *before, last = self.reader.clauses(read(text)) or [message]
        if before and last.asks and text.endswith(last.text) and self.memory.already_knows(last, message):
            shorter = text.removesuffix(last.text).rstrip()
            return shorter if shorter.endswith((".", "!")) else text
        return text

    def _is_fit_to_say(self, lemmas: Sequence[str], message: Passage) -> bool:
        index, spellings = self.exemplars.index, self.exemplars.spellings
        return is_fit_to_say(lemmas, message, self.reader, lambda word: word in index or word in spellings)

    def _claims_no_fact(self, lemmas: Sequence[str], message: Passage) -> bool:
        """The generator knows no facts: it may not add a name or a number."""
        new = set(lemmas) - set(message.folded)
        return not any(lemma[0].isdecimal() or lemma in self.exemplars.spellings for lemma in new)

    def _stray_nouns(self, copy: Proposal, message: Passage) -> set[int]:
        """Where a stored reply repeats a noun of its own message that this message lacks, and may be edited.

        Only a question, or a sentence about the speakers, may be. Any other that names a thing may state a fact, or be
        about the old one: `Столица Франции — Париж` must not become `Столица Перу — Париж`.
        """
        assert copy.match is not None
        reply, normalizer = self.reader.read_stored(copy.match.exchange.reply), self.reader.normalizer
        stray = set(copy.match.exchange.terms.split()) - {*message.terms, *message.folded}
        nouns = {i for i, token in enumerate(reply.tokens) if self.language.noun in normalizer.grammemes(token)}
        places, people = {i for i in nouns if reply.folded[i] in stray}, {self.language.speaker, self.language.listener}
        for start, end in normalizer.spans(reply.tokens):
            may_change = "?" in reply.tokens[end - 1] or not people.isdisjoint(reply.folded[start:end])
            if not may_change and any(start <= i < end and reply.folded[i] not in message.folded for i in nouns):
                return set()
        return places if len({reply.folded[i] for i in places}) == 1 else set()

    def _is_clean_swap(self, lemmas: Sequence[str], copy: Proposal, message: Passage) -> bool:
        """Whether an edit only replaces the stray nouns, each with a noun of the message."""
        if len(lemmas) != len(copy.lemmas):
            return False
        changed = {i for i, (new, old) in enumerate(zip(lemmas, copy.lemmas, strict=True)) if new != old}
        grammemes = self.reader.normalizer.grammemes
        nouns = {
            lemma
            for token, lemma in zip(message.tokens, message.folded, strict=True)
            if self.language.noun in grammemes(token)
        }
        return changed == self._stray_nouns(copy, message) and {lemmas[i] for i in changed} <= nouns - set(copy.lemmas)


def _prompt(copy: Proposal) -> Prompt:
    assert copy.match is not None
    return Prompt(copy.part.terms, (copy.match.exchange.terms.split(), copy.lemmas))
