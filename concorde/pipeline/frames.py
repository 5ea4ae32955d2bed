"""Replies built around a thing that the message names. They claim nothing, so they serve where no exemplar is near."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from concorde.normalizer import fold
from concorde.pipeline.exemplars.tfidf import TfIdf
from concorde.pipeline.morphology import Morphology, Tagged
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.style.russian_clauses import VARIANTS

TOPICS, LEAST_RARITY = 2, 0.4
_GAP = re.compile(r"(?P<before>\w+) \{(?P<case>\w+)\}")
_OF_THE_NOUN = frozenset({"masc", "femn", "neut"})


class Frame(NamedTuple):
    """Which of the language's frames a reply is, and the noun in it."""

    kind: str
    topic: Tagged
    clause: Passage
    place: int
    """The noun's, in its clause."""


class Framer:
    """Fills the frames of a language's file with a message's rarest nouns."""

    def __init__(self, reader: Reader, index: TfIdf) -> None:
        self.reader, self.language, self.index = reader, reader.language, index
        self.morphology = Morphology(reader.normalizer)

    def frames(self, message: Passage) -> Iterator[tuple[Frame, str]]:
        """Each reply with its text. A question is only ever told that the bot doesn't know, or has no life."""
        if not self.language.frames or self.language.is_indecent(message.tokens):
            return
        clauses = self.reader.clauses(message)
        asking = [clause for clause in clauses if clause.asks]
        personal = any(self.language.listener in clause.terms for clause in asking)
        kinds = ["about_me" if personal else "unknown"] if asking else ["good_news", "bad_news", "go_on"]
        nouns = [one for clause in asking for one in self._nouns(clause)] or [
            one for clause in clauses for one in self._nouns(clause)
        ]
        for rank, (topic, clause, place) in enumerate(
            sorted(nouns, key=lambda one: -self.index.rarity(fold(one[0].lemma)))[:TOPICS]
        ):
            for kind in kinds:
                wordings = self.language.frames[kind]
                wording = wordings[(zlib.crc32(" ".join(message.folded).encode()) + rank) % len(wordings)]
                if text := self._fill(wording, frame := Frame(kind, topic, clause, place)):
                    yield frame, text

    def _nouns(self, clause: Passage) -> Iterator[tuple[Tagged, Passage, int]]:
        for i in range(len(clause.tokens)):
            word, lemma = self._word(clause, i), clause.folded[i]
            telling = (
                self.index.rarity(lemma) >= LEAST_RARITY and len(lemma) > 2 and lemma not in self.language.vague_nouns
            )
            # In `фотка трёхлетней давности`, the last noun means nothing alone.
            before = (self._word(clause, j) for j in reversed(range(i)))
            depends = word.has("gent") and next((one.is_a("NOUN") for one in before if not one.is_a("ADJF")), False)
            if (
                telling
                and not depends
                and word.is_a("NOUN")
                and not word.is_a("Name", "Surn")
                and not self.morphology.paradigm(word.lemma).guessed
            ):
                yield word, clause, i

    def _fill(self, wording: str, frame: Frame) -> str | None:
        """The noun keeps its number and the adjective before it."""
        gap, (_, topic, clause, place) = _GAP.search(wording), frame
        assert gap is not None
        counted = any(self._word(clause, i).is_a("NUMR", "NUMB") for i in range(max(0, place - 2), place))
        is_plural = (
            counted
            or all("plur" in tag for tag in topic.tags)
            or "plur" in self.reader.normalizer.grammemes(topic.token)
        )
        shape = frozenset({gap["case"], "plur" if is_plural else "sing"})
        if not (nouns := self.morphology.forms(topic.lemma, (shape | {"NOUN"},), VARIANTS)):
            return None
        words = [*self._adjective(frame, shape), nouns[0]]
        before = self.reader.normalizer.smooth(gap["before"], words[0])
        return f"{wording[: gap.start()]}{before} {' '.join(words)}{wording[gap.end() :]}"

    def _adjective(self, frame: Frame, shape: frozenset[str]) -> tuple[str, ...]:
        if not frame.place or not (word := self._word(frame.clause, frame.place - 1)).is_a("ADJF") or word.is_a("Apro"):
            return ()
        own = frame.topic.tags[0]
        shape |= own & _OF_THE_NOUN if "sing" in shape else frozenset()
        other = {"inan" if "anim" in own else "anim", "Supr"}  # the accusative tells the living from things
        return self.morphology.forms(word.lemma, (shape,), VARIANTS | other)[:1]

    def _word(self, clause: Passage, i: int) -> Tagged:
        return Tagged(clause.tokens[i], clause.lemmas[i], self.morphology.tags(clause.tokens[i], clause.lemmas[i]))
