"""The Polish normalizer."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

from concorde.normalizer.analysing import AnalysingNormalizer, Analysis
from concorde.normalizer.errors import ConcordeError
from concorde.normalizer.homonyms import Homonyms
from concorde.normalizer.polish.guesses import model_word
from concorde.normalizer.polish.tags import name_kind, translate

HOMONYMS = Path(__file__).with_name("homonyms.json.gz")
DATED, MARKED = 4.0, 2.5
"""The penalties of an archaic reading, and of one that is slang, a term of some trade or an interjection."""
_MARKED = regex.compile(r"pot\.|pogard\.|środ\.|żart\.|lekcew\.|reg\.|książk\.|poet\.|muz\.|gry")
_DATED = regex.compile(r"daw\.|przest\.|arch\.|gwar\.|niepopr\.|rzad\.")
_UNUSED = regex.compile(r"(?:praet|cond|winien):sg:n:(?:pri|sec)")
# Morfeusz files the third person under `on`, but a reply's lemmas must keep who is meant.
_THIRD_PERSON = {
    "on": {"sing", "masc"},
    "ona": {"sing", "femn"},
    "oni": {"plur", "virile"},
    "one": {"plur", "femn"},
    "ono": {"sing", "neut"},
}
# These take the person's ending instead of the verb: `żebyś wiedział`.
_HOSTS = ("by", "aby", "żeby", "ażeby", "gdyby", "jakby", "oby", "choćby", "chociażby", "jeśliby", "byleby", "czyżby")
_ENDINGS = {"": "3per", "m": "1per,sing", "ś": "2per,sing", "śmy": "1per,plur", "ście": "2per,plur"}
_HOSTED = {host + ending: Analysis(host, f"CONJ,cond,{tag}") for host in _HOSTS for ending, tag in _ENDINGS.items()}
_NOUNS_OF_THEIR_OWN = {"to", "wszystko", "wszyscy", "droga", "dobro"}
_FEW = {"dwa", "trzy", "cztery", "oba", "obydwa"}
_LONGER_PREPOSITIONS = {
    "w": regex.compile("[wf][^aąeęioóuy]|mnie$"),
    "z": regex.compile("(?:sz|rz|[sśzźż])[^aąeęioóuyz]|szcz|mną$|mnie$|sobą$|wsz"),
}


class Entry(NamedTuple):
    """A form as Morfeusz has it."""

    text: str
    lexeme: str
    tag: str
    penalty: float

    @property
    def dated(self) -> bool:
        """Whether nobody writes it today."""
        return self.penalty >= DATED

    @property
    def family(self) -> frozenset[str]:
        """What changes the meaning, and so makes another lemma: degree, negation, being a verbal noun or an adverb."""
        return frozenset(self.tag.split(",")) & {"Cmp", "Supr", "negated", "verbal", "adverbial"}


class PolishNormalizer(AnalysingNormalizer):
    """Past and conditional forms are one word, as they are written. Participles are forms of their verb."""

    lang = "pl"
    abbreviations = frozenset({"np", "ul", "dr", "prof", "godz", "tel", "nr", "tzw", "tys", "św", "p", "ok", "al"})

    def __init__(self, homonyms: Homonyms | None = None) -> None:
        try:
            import morfeusz2
        except ImportError as error:
            raise ConcordeError(
                "Polish needs morfeusz2, which has no wheel for this platform; build it, or train with --lexicon."
            ) from error
        super().__init__(homonyms or Homonyms.load(HOMONYMS))
        self._morfeusz, self._lock = morfeusz2.Morfeusz(praet="composite"), threading.Lock()
        self._lexeme = lru_cache(5000)(self._generate)

    def analyse(self, word: str) -> Iterable[Analysis]:
        if word.lower() in _HOSTED:
            return [_HOSTED[word.lower()]]
        if word.lower() == "ok":  # and never a form of `oko`
            return [Analysis("ok", "PRCL")]
        found = [Analysis(lemma, one.tag, one.penalty) for one in self._read(word) for lemma in self._lemmas(one)]
        # Counting alone can't tell that `jej` is hardly ever the interjection, `im` the conjunction or `nie` a pronoun.
        if pronouns := [one for one in found if one.tag.startswith("NPRO") and not one.penalty]:
            return [one for one in found if one not in pronouns] if word.lower() == "nie" else pronouns
        adjectives = {one.lemma for one in found if one.tag.startswith("ADJF")}
        found = [one for one in found if not self._is_substantivised(one, adjectives)]
        head, _, last = word.rpartition("-")
        if head and not found:  # of `biało-czerwony`, the last part inflects
            return [one._replace(lemma=f"{head.lower()}-{one.lemma}") for one in self.analyse(last)] if last else []
        return found

    def inflect(self, lemma: str) -> Iterable[tuple[str, str]]:
        word = lemma.lower()
        if word in _HOSTS:
            return [(text, one.tag) for text, one in _HOSTED.items() if one.lemma == word]
        if word in _THIRD_PERSON:
            forms = (one for one in self._lexeme("on:S") if _THIRD_PERSON[word] <= set(one.tag.split(",")))
            return [(one.text, one.tag) for one in forms if not one.dated]
        head, _, last = word.rpartition("-")
        if head and not self._read(lemma):
            return [(f"{head}-{text}", tag) for text, tag in self.inflect(last)]
        return [(one.text, one.tag) for own in self._heads(lemma) for one in self._forms(own)]

    def guess(self, lemma: str) -> Iterable[tuple[str, str]]:
        if not (model := model_word(lemma.lower())):
            return []
        word, cut = model
        stem, root = word[: len(word) - cut], lemma.lower()[: len(lemma) - cut]
        # A model word may have homonyms: the one that is meant is of a thing, and an adjective if it can be.
        head = min(self._heads(word), key=lambda one: ("ADJF" not in one.tag, "inan" not in one.tag))
        forms = self._forms(head)
        return [(root + one.text[len(stem) :], one.tag) for one in forms if one.text.startswith(stem)]

    def name(self, token: str, found: Sequence[Analysis], best: Analysis) -> str:
        """A pronoun takes a capital out of courtesy."""
        polite = best.lemma in ("ty", "wy", "twój", "wasz", "pan", "pani", "państwo")
        return best.lemma if polite else super().name(token, found, best)

    def count_class(self, number: int) -> str:
        return "one" if number == 1 else "few" if number % 10 in (2, 3, 4) and number % 100 // 10 != 1 else "many"

    def traits(self, lemma: str) -> set[str]:
        traits, word = super().traits(lemma), lemma.lower()
        if word == "jeden":
            return traits | {"NUMR", "one"}
        return traits | {"few" if word in _FEW else "many"} if "NUMR" in traits else traits

    def smooth(self, word: str, following: str) -> str:
        onset = _LONGER_PREPOSITIONS.get(word)
        return word + "e" if onset and onset.match(following.lower()) else word

    def _is_substantivised(self, reading: Analysis, adjectives: set[str]) -> bool:
        """Whether a noun is just a form of one of these adjectives, as `moje` is. The adjective then stands for it."""
        if not (adjectives and reading.tag.startswith("NOUN")) or reading.lemma in _NOUNS_OF_THEIR_OWN:
            return False
        own = (lemma for one in self._read(reading.lemma) if one.tag.startswith("ADJF") for lemma in self._lemmas(one))
        return reading.lemma.islower() and not adjectives.isdisjoint(own)

    def _heads(self, lemma: str) -> list[Entry]:
        """The readings under which a word is a lemma, or else a participle. A capital says whether it is a name."""
        entries = self._read(lemma) + (self._read(lemma.title()) if lemma.islower() else [])
        heads = [one for one in entries if lemma.lower() in map(str.lower, self._lemmas(one))]
        heads += [one for one in entries if {"PRTF", "nomn", "masc", "sing"} <= set(one.tag.split(","))]
        best = self.analyses(lemma.title())[:1]
        named = lemma[0].isupper() or any(one.lemma == lemma.title() for one in best)
        heads = [one for one in heads if named or one.lexeme[0].islower()] or heads
        current = [one for one in heads if not one.dated] or heads
        return list({(one.lexeme, one.family, one.tag.startswith("PRTF")): one for one in current}.values())

    def _forms(self, head: Entry) -> Iterator[Entry]:
        part = head.tag[:9] if head.tag.startswith("PRTF") else ""
        for one in self._lexeme(head.lexeme):
            if (
                one.family == head.family
                and one.tag.startswith(part)
                and one.dated <= head.dated
                and "depr" not in one.tag
            ):
                yield one

    def _lemmas(self, entry: Entry) -> list[str]:
        if entry.lexeme.partition(":")[0] == "on" and entry.tag.startswith("NPRO"):
            lemmas = [lemma for lemma, marks in _THIRD_PERSON.items() if marks <= set(entry.tag.split(","))][:1]
            return [] if lemmas == ["ono"] and entry.text.lower() != "ono" else lemmas  # `go` is nearly always his
        if "adverbial" in entry.family:
            return [entry.text.lower()]
        if not entry.family:
            return [entry.lexeme.partition(":")[0]]
        wanted = {"nomn", "sing", "neut" if "verbal" in entry.family else "masc"}
        heads = [
            one.text
            for one in self._lexeme(entry.lexeme)
            if one.family == entry.family and wanted <= set(one.tag.split(","))
        ]
        return [max(heads, key=lambda text: Prefix.similarity(text, entry.text.lower()), default=entry.text.lower())]

    def _read(self, word: str) -> list[Entry]:
        """The readings that take the word whole."""
        with self._lock:
            segments = self._morfeusz.analyse(word)
        end = max((stop for _, stop, _ in segments), default=0)
        return list(_entries(found for start, stop, found in segments if (start, stop) == (0, end)))

    def _generate(self, lexeme: str) -> list[Entry]:
        with self._lock:
            forms = self._morfeusz.generate(lexeme)
        return [one for one in _entries(forms) if one.lexeme == lexeme]


def _entries(found: Iterable[tuple[str, str, str, list[str], list[str]]]) -> Iterator[Entry]:
    for text, lexeme, original, classes, labels in found:
        if tag := translate(original):
            label = " ".join(labels)
            dated = _DATED.search(label) or _UNUSED.match(original) or text == "ń"
            penalty = DATED if dated else MARKED if _MARKED.search(label) or original == "interj" else 0.0
            yield Entry(text, lexeme, tag + name_kind(classes) if lexeme[0].isupper() else tag, penalty)
