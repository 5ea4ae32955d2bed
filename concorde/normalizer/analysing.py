"""A normalizer over any lexicon that can list a word's readings. It weighs them, and minds the capitals."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from concorde.normalizer.base import Form, Normalizer, Paradigm
from concorde.normalizer.homonyms import EDGE, Homonyms, Reading, Word
from concorde.normalizer.tokens import is_word, match_case

CACHE_SIZE = 200_000
UNSEEN, RARE_TAG = 1.0, -14.0
"""The logarithms of the weight of a lemma, and of the share of a tag, that the corpus lacked."""
NAMES = frozenset({"Name", "Surn", "Geox", "Orgn"})
_KINDS = frozenset({"nomn", "gent", "datv", "accs", "ablt", "loct", "voct", "impr", "1per", "2per", "3per", *NAMES})
_NUMBER = regex.compile(r"[-+−]?(?P<whole>[0-9]{1,18})(?P<fraction>[.,][0-9]+)?")
_OPENINGS = ("", '"', "«", "„", ":", "—")


class Analysis(NamedTuple):
    """One reading of a word. A name's lemma has its capital."""

    lemma: str
    tag: str
    """Grammemes between commas, the part of speech first, under the names that the Russian lexicon has for them."""
    penalty: float = 0.0
    """How much less likely it is for being archaic or rare, as a logarithm."""

    @property
    def lexeme(self) -> str:
        """The lemma with its part of speech."""
        part = self.tag.partition(",")[0]
        return f"{self.lemma}/{'VERB' if part in ('INFN', 'PRTF', 'GRND') else part}"

    @property
    def kind(self) -> str:
        """As much of the tag as the neighbouring words can tell."""
        part, *rest = self.tag.split(",")
        return ",".join([part, *(name for name in rest if name in _KINDS)])


class AnalysingNormalizer(Normalizer):
    """Subclasses say what a word can be and how a lemma inflects."""

    spelling = regex.compile(r"[‿-]?\p{Latin}[\p{Latin}'-]{0,40}")
    """A word that may be the language's own."""

    def __init__(self, homonyms: Homonyms) -> None:
        self.homonyms = homonyms
        self.analyses = lru_cache(CACHE_SIZE)(self._ranked)
        self.word = lru_cache(CACHE_SIZE // 2)(self._find_word)

    @abstractmethod
    def analyse(self, word: str) -> Iterable[Analysis]:
        """The readings of a word as it is typed; none if the lexicon lacks it."""

    @abstractmethod
    def inflect(self, lemma: str) -> Iterable[tuple[str, str]]:
        """The forms and tags of a lemma; none if the word is not a lemma of the lexicon."""

    def guess(self, lemma: str) -> Iterable[tuple[str, str]]:
        """The same for a word that the lexicon lacks."""
        return ()

    def count_class(self, number: int) -> str:
        """Which form a whole number asks of what it counts: `one`, `few` or `many`."""
        return "one" if number == 1 else "many"

    def traits(self, lemma: str) -> set[str]:
        """The grammemes of a lemma's likely readings as a lemma."""
        own = [one for one in self.analyses(lemma) if one.lemma.lower() == lemma.lower()] or self.analyses(lemma)
        likely = (one for one in own if self.score(one) > self.score(own[0]) - 2)
        return {name for one in likely for name in one.tag.split(",")}

    def score(self, analysis: Analysis) -> float:
        """The logarithm of a reading's chance out of context, up to a constant."""
        counted = self.homonyms.lemmas
        return counted.get(analysis.lexeme, UNSEEN) + counted.get(analysis.tag, RARE_TAG) - analysis.penalty

    def paradigm(self, lemma: str) -> Paradigm:
        if not self.spelling.fullmatch(lemma):
            return self._unchanging(lemma)
        if not (known := self.analyses(lemma)):
            return self.guess_paradigm(lemma)
        forms = list(self.inflect(lemma)) or [(lemma, one.tag) for one in known]
        return Paradigm(_collect(lemma, forms), frozenset(self.traits(lemma)))

    def guess_paradigm(self, lemma: str) -> Paradigm:
        """A new common word inflects like any other; a foreign name mostly doesn't, and is marked to say so."""
        forms = [] if lemma.isupper() else list(self.guess(lemma))
        traits = (
            {name for text, tag in forms if text == lemma for name in tag.split(",")}
            if lemma.islower()
            else {"unknown"}
        )
        return Paradigm(_collect(lemma, forms), frozenset(traits), guessed=True)

    def lookup(self, token: str) -> str:
        found = self.analyses(token)
        return (found[0].lemma if found else token).lower() if self.spelling.fullmatch(token) else token

    def grammemes(self, token: str) -> frozenset[str]:
        if found := self.analyses(token):
            return frozenset(found[0].tag.split(","))
        return frozenset({"unknown"} if self.spelling.fullmatch(token) else ())

    def can_capitalize(self, token: str) -> bool:
        return self.spelling.fullmatch(token) is not None and token.islower()

    def lemmatize_sentence(self, tokens: Sequence[str]) -> list[str]:
        if sum(map(is_word, tokens)) > 2 and "".join(tokens).isupper():  # shouting says nothing about names
            tokens = [token.lower() if self.spelling.fullmatch(token) else token for token in tokens]
        words, lemmas, previous = list(map(self.word, tokens)), [], ""
        for i, (token, word) in enumerate(zip(tokens, words, strict=True)):
            found, place = self.analyses(token), 0
            if word.ambiguous:
                clues = [next(filter(self.homonyms.weights.__contains__, side), "") for side in neighbours(words, i)]
                place = self.homonyms.best(word.readings, clues).place
            if not found:
                lemmas.append(token)
            elif token[0].isupper() and previous not in _OPENINGS:
                lemmas.append(self.name(token, found, found[place]))
            else:
                lemmas.append(found[place].lemma)
            previous = token if previous or is_word(token) else previous
        return lemmas

    def name(self, token: str, found: Sequence[Analysis], best: Analysis) -> str:
        """The lemma of a word that has a capital inside a sentence."""
        names = (one for one in (best, *found) if one.lemma[0].isupper())
        return match_case(next(names, best).lemma.lower(), token)

    def _ranked(self, token: str) -> tuple[Analysis, ...]:
        found = dict.fromkeys(self.analyse(token)) if self.spelling.fullmatch(token) else {}
        return tuple(sorted(found, key=self.score, reverse=True))

    def _find_word(self, token: str) -> Word:
        if not (found := self.analyses(token)):
            kind = "NUMB" if token[0].isdecimal() else "UNKN" if is_word(token) else token[0]
            return Word(kind, kind, "")
        readings = tuple(Reading(i, one.kind, "", self.score(one)) for i, one in enumerate(found))
        kinds = " ".join(sorted({one.kind for one in readings if one.prior > readings[0].prior - 2}))
        return Word(token.lower(), kinds, "", readings, any(one.lemma != found[0].lemma for one in found))

    def _unchanging(self, token: str) -> Paradigm:
        """A number, a mark or a foreign word. Digits carry the same count class as the numeral they stand for."""
        if number := _NUMBER.fullmatch(token):
            traits = ["NUMR", "fraction" if number["fraction"] else self.count_class(int(number["whole"]))]
        else:
            traits = ["UNKN" if is_word(token) else "PNCT"]
        return Paradigm((Form(token, (",".join(traits),)),), frozenset(traits))


def neighbours(words: Sequence[Word], i: int) -> tuple[list[str], list[str]]:
    """What stands on each side of a word, from the most telling description to the most general."""
    far, before, after = (words[j] if 0 <= j < len(words) else EDGE for j in (i - 2, i - 1, i + 1))
    return [f"<<{far.key} {before.key}", f"<{before.key}", f"<:{before.kinds}"], [f">{after.key}", f">:{after.kinds}"]


def _collect(lemma: str, forms: Iterable[tuple[str, str]]) -> tuple[Form, ...]:
    tags: dict[str, dict[str, None]] = {lemma.lower(): {}}
    for text, tag in forms:
        tags.setdefault(text.lower(), {})[tag] = None
    return tuple(Form(match_case(text, lemma), tuple(own) or ("UNKN",)) for text, own in tags.items())
