"""Polish rules for templates: adjectives agree with their noun, and both obey a count and a preposition."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from concorde.normalizer.polish.tags import GENDERS
from concorde.pipeline.agreement.phrases import FIRM, LIKELY, STRONG, Phrases, Rule
from concorde.pipeline.morphology import Morphology

_CASES = frozenset({"nomn", "gent", "datv", "accs", "ablt", "loct", "voct"})
_TAKE_GENITIVE = frozenset(
    {"potrzebować", "szukać", "brakować", "używać", "użyć", "wymagać", "dotyczyć", "oczekiwać", "słuchać"}
)


class PolishPhrases(Phrases):
    """A phrase is a preposition, a count, adjectives and a noun, any of which but the noun may be missing."""

    OPTIONAL: ClassVar = (frozenset(GENDERS),)
    FEW_FORMS = 3

    @classmethod
    def label_forms(cls, lemmas: Sequence[str], lexicon: Morphology) -> tuple[str, ...]:
        """A noun phrase with no verb, preposition or mark names its thing, which takes the nominative."""
        is_phrase = all(not lexicon.paradigm(lemma).traits.isdisjoint(("NOUN", "ADJF")) for lemma in lemmas)
        return lexicon.forms(lemmas[0], (frozenset({"nomn"}),), frozenset()) if lemmas and is_phrase else ()

    def find_rules(self) -> Iterator[Rule]:
        words = self.words
        for end, noun in enumerate(words):
            if not self._mostly(end, "NOUN") or not noun.has("NOUN"):
                continue
            start = end
            while start and self._mostly(start - 1, "ADJF", "PRTF") and not self._mostly(start - 1, "NUMR"):
                start -= 1
            if self.forms.keys().isdisjoint(places := range(start, end + 1)):
                continue
            digits = start > 0 and words[start - 1].token.isdecimal()
            if start and self._mostly(start - 1, "NUMR") and not digits:
                continue  # a numeral shows its own case, which the network reads
            count = self._traits(start - 1) & {"one", "few", "many"} if digits else frozenset()
            genders = self._traits(end).intersection(GENDERS) or GENDERS
            ways = [
                dict.fromkeys(places, _shape(count, case, number, gender))
                for case in self._cases(start - 1 - digits)
                for number in ("sing", "plur")
                for gender in sorted(genders)
            ]
            firm = digits and end in self.forms and noun.token.islower()
            yield Rule(ways, FIRM if firm else LIKELY if digits else STRONG)
            if "few" in count and self._is_subject_or_object(start - 1):
                direct = (_shape(count, "accs", "plur", gender) for gender in sorted(genders))
                yield Rule([dict.fromkeys(places, shape) for shape in direct], STRONG)

    def _is_subject_or_object(self, i: int) -> bool:
        """Whether nothing before a place calls for another case. The network makes little of the digits 2 to 4."""
        before = [word.lemma.lower() for word in self.words[max(0, i - 3) : i]]
        return (
            "nie" not in before
            and _TAKE_GENITIVE.isdisjoint(before)
            and not (i and self._mostly(i - 1, "PREP", "NOUN"))
        )

    def _traits(self, i: int) -> frozenset[str]:
        return self.lexicon.paradigm(self.words[i].lemma).traits

    def _mostly(self, i: int, *parts: str) -> bool:
        return not self._traits(i).isdisjoint(parts)

    def _cases(self, i: int) -> list[str]:
        """The cases that the word at a place governs, if it is a preposition; else all of them."""
        tags = self.words[i].tags if i >= 0 and self._mostly(i, "PREP") else ()
        return sorted({case for tag in tags if "PREP" in tag for case in tag & _CASES} or _CASES)


def _shape(count: frozenset[str], case: str, number: str, gender: str) -> frozenset[str]:
    """After five or more, and after any count of men, a subject or an object is in the genitive."""
    if not count or "one" in count:
        return frozenset({case, "sing" if count else number, gender})
    governed = case in ("nomn", "accs", "voct") and ("many" in count or gender == "virile")
    return frozenset({"gent" if governed else case, "plur", gender})
