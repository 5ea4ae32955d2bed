"""Spelling the forms of words that the lexicon lacks. Agreement chooses the tag, from a paradigm guessed by rule."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from concorde.normalizer import fold
from concorde.normalizer.tokens import match_case
from concorde.pipeline.morphology import Morphology
from concorde.pipeline.reinflection.inputs import LEMMA, Query, subtags
from concorde.pipeline.reinflection.reinflector import Reinflector

PART = "guesser"
HEARD = "HEARD"
"""The tag of a form from the conversation, whose own tag isn't known."""
MOST_HEARD, SHORTEST_STEM, LONGEST_WORD = 8, 4, 40
_OF_A_NOUN = frozenset({"masc", "femn", "neut", "ms-f"})


class Need(NamedTuple):
    """A lemma, the guessed form that agreement chose for it, and the conversation so far."""

    lemma: str
    chosen: str
    heard: str


class Guesser:
    """A reinflection model that takes the lexicon's tags. Its sources are a lemma and its forms that were heard."""

    def __init__(self, reinflector: Reinflector, morphology: Morphology) -> None:
        self.reinflector, self.morphology = reinflector, morphology

    def is_for(self, lemma: str) -> bool:
        """Whether a lemma is a common word that the lexicon lacks, in letters that the model knows."""
        known = self.reinflector.letters
        fits = (
            SHORTEST_STEM <= len(lemma) <= LONGEST_WORD and lemma.islower() and all(letter in known for letter in lemma)
        )
        return fits and self.morphology.paradigm(lemma).guessed

    def spell(self, needs: Sequence[Need]) -> list[str]:
        """Each chosen form as the model spells it."""
        queries = list(map(self._query, needs))
        distinct = list(dict.fromkeys(filter(None, queries)))
        forms = dict(zip(distinct, self.reinflector.reinflect_batch(distinct), strict=True))
        return [
            match_case(forms[query], need.chosen) if query and _is_form_of(forms[query], need.lemma) else need.chosen
            for need, query in zip(needs, queries, strict=True)
        ]

    def _query(self, need: Need) -> Query | None:
        """None where the lemma itself was chosen, or a form with a tag that the model doesn't know."""
        lemma, chosen, heard = need
        forms = self.morphology.paradigm(lemma).forms[1:]
        tag = next((cell(form.tags[0]) for form in forms if fold(form.text) == fold(chosen)), None)
        if tag is None or not self.reinflector.knows(tag):
            return None
        return Query(tag, ((LEMMA, lemma), *((HEARD, form) for form in self._forms_heard(lemma, heard))))

    def _forms_heard(self, lemma: str, text: str) -> Iterable[str]:
        """The latest words that look like forms of a lemma and are not in the lexicon under another."""
        normalizer, known = self.morphology.normalizer, self.reinflector.letters
        words = dict.fromkeys(reversed(normalizer.tokenize(text.lower())))
        alike = (
            word for word in words if word != lemma and _is_form_of(word, lemma) and all(map(known.__contains__, word))
        )
        return [word for word in alike if "unknown" in normalizer.grammemes(word)][:MOST_HEARD]


def cell(tag: str) -> str:
    """A tag without a noun's gender, which was only guessed, and which the forms heard may show better."""
    names = subtags(tag)
    return ",".join(name for name in names if "NOUN" not in names or name not in _OF_A_NOUN)


def _is_form_of(word: str, lemma: str) -> bool:
    """Whether it keeps the lemma's stem. An ending such as `овать` is five letters, and adds at most nine."""
    shared = Prefix.similarity(fold(word), fold(lemma))
    return shared >= max(SHORTEST_STEM - 1, len(lemma) - 5, len(lemma) // 2) and len(word) - shared <= 10
