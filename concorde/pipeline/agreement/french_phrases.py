"""French rules for templates: a noun phrase has one number, which a count decides, and its noun's gender."""

from collections.abc import Iterator
from typing import ClassVar

from concorde.pipeline.agreement.phrases import FIRM, LIKELY, STRONG, Phrases, Rule

_GENDERS, _NUMBERS = frozenset({"masc", "femn"}), ("sing", "plur")


class FrenchPhrases(Phrases):
    """A phrase is a determiner or a count, adjectives, a noun, and more adjectives."""

    OPTIONAL: ClassVar = (_GENDERS, frozenset(_NUMBERS))

    def find_rules(self) -> Iterator[Rule]:
        words = self.words
        for i, noun in enumerate(words):
            if not noun.is_a("NOUN") or not noun.lemma.islower():
                continue
            start, end = i, i + 1
            while start and words[start - 1].is_a("ADJF"):
                start -= 1
            while end < len(words) and words[end].is_a("ADJF") and not words[end].lemma[0].isupper():
                end += 1
            before = self.lexicon.paradigm(words[start - 1].lemma).traits if start else frozenset()
            start -= "DET" in before
            if self.forms.keys().isdisjoint(range(start, end)):
                continue
            gender, counted = noun.tags[0] & _GENDERS, "NUMR" in before and "fraction" not in before
            numbers = ["sing" if "one" in before else "plur"] if counted and i in self.forms else _NUMBERS
            if len(numbers) == 1:
                yield Rule([dict.fromkeys(range(start, i + 1), frozenset(numbers))], FIRM)
            for stop, margin in ((i + 1, STRONG), (end, LIKELY)):
                yield Rule([dict.fromkeys(range(start, stop), gender | {number}) for number in numbers], margin)
