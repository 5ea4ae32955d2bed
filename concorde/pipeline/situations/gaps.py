"""A situation's reply may have a gap, such as `{ablt}`, for the message's topic in that case."""

import re

from concorde.normalizer import fold
from concorde.pipeline.morphology import Morphology, Tagged
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.style.russian_clauses import VARIANTS

GAP = re.compile(r"(?P<before>\w+) \{(?P<case>nomn|gent|datv|accs|ablt|loct)\}")
_OF_THE_NOUN = frozenset({"masc", "femn", "neut"})


class Filler:
    """Inflects a message's noun, which keeps its number and the adjective before it."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.morphology = reader, Morphology(reader.normalizer)

    def sort(self, message: Passage, place: int) -> str:
        """What a word names: a person by name, a place, something alive, or a thing; or nothing, if it is no noun."""
        word = self._word(message, place)
        return next((sort for sort in ("Name", "Surn", "Geox", "anim", "inan") if word.has("NOUN", sort)), "")

    def fill(self, reply: str, message: Passage, place: int) -> str | None:
        """The reply around the word at `place`, if that is a decent noun with just one such form."""
        gap, topic, normalizer = GAP.search(reply), self._word(message, place), self.reader.normalizer
        assert gap is not None
        if not topic.has("NOUN") or self.morphology.paradigm(topic.lemma).guessed:
            return None
        before = [self._word(message, i) for i in range(max(0, place - 2), place)]
        counted = topic.has("gent") and any(word.is_a("NUMR", "NUMB") for word in before)
        is_plural = counted or all("plur" in tag for tag in topic.tags) or "plur" in normalizer.grammemes(topic.token)
        shape = frozenset({gap["case"], "plur" if is_plural else "sing"})
        nouns = self.morphology.forms(topic.lemma, (shape | {"NOUN"},), VARIANTS)
        if len(set(map(fold, nouns))) != 1 or self.reader.language.is_indecent(message.tokens):
            return None
        words = [*(self._adjective(before[-1], topic, shape) if before else ()), nouns[0]]
        return (
            f"{reply[: gap.start()]}{normalizer.smooth(gap['before'], words[0])} {' '.join(words)}{reply[gap.end() :]}"
        )

    def _adjective(self, word: Tagged, noun: Tagged, shape: frozenset[str]) -> tuple[str, ...]:
        if not word.is_a("ADJF") or word.is_a("Apro"):
            return ()
        own = noun.tags[0]
        shape |= own & _OF_THE_NOUN if "sing" in shape else frozenset()
        other = {"inan" if "anim" in own else "anim", "Supr"}  # the accusative tells the living from things
        return self.morphology.forms(word.lemma, (shape,), VARIANTS | other)[:1]

    def _word(self, message: Passage, i: int) -> Tagged:
        return Tagged(message.tokens[i], message.lemmas[i], self.morphology.tags(message.tokens[i], message.lemmas[i]))
