"""Asking the lexicon about grammar: which tags a word has, and which forms have some grammemes."""

from dataclasses import dataclass
from functools import cache, lru_cache

from concorde.normalizer import Normalizer, fold

Tags = tuple[frozenset[str], ...]
_OF_THE_WORD = frozenset({"tran", "perf", "impf", "Apro", "Name", "Surn", "Geox"})


@dataclass
class Tagged:
    """A token with every reading that it has under its lemma."""

    token: str
    lemma: str
    tags: Tags

    def has(self, *grammemes: str) -> bool:
        """Whether any reading has them all."""
        return any(tag.issuperset(grammemes) for tag in self.tags)

    def is_a(self, *parts: str) -> bool:
        """Whether its first reading is of one of these parts of speech."""
        return bool(self.tags) and not self.tags[0].isdisjoint(parts)


class Morphology:
    """A normalizer's paradigms, searched once for each distinct word."""

    def __init__(self, normalizer: Normalizer) -> None:
        self.normalizer, self.paradigm = normalizer, lru_cache(1000)(normalizer.paradigm)
        self.tags = lru_cache(50_000)(self._find_tags)
        self.forms = lru_cache(5000)(self._find_forms)

    def lemma(self, word: str, in_context: str) -> str:
        """People write `{новая}` as readily as `{новый}`. A word that is a lemma itself is taken for one."""
        paradigm = self.paradigm(word)
        return word if len(paradigm.forms) > 1 or fold(in_context) == fold(word) else in_context

    def _find_forms(self, lemma: str, wanted: tuple[frozenset[str], ...], unwanted: frozenset[str]) -> tuple[str, ...]:
        """The forms that have all of any one set of grammemes, and none that is unwanted."""
        return tuple(
            form.text
            for form in self.paradigm(lemma).forms
            if any(
                unwanted.isdisjoint(own := set(tag.split(","))) and any(map(own.issuperset, wanted))
                for tag in form.tags
            )
        )

    def _find_tags(self, token: str, lemma: str) -> Tags:
        paradigm, key = self.paradigm(lemma), fold(token)
        traits = paradigm.traits & _OF_THE_WORD
        return tuple(_joined(traits, tag) for form in paradigm.forms if fold(form.text) == key for tag in form.tags)


@cache
def _joined(traits: frozenset[str], tag: str) -> frozenset[str]:
    """All the words that have a tag share one set for it."""
    return traits.union(tag.split(","))
