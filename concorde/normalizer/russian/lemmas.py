"""Words to lemmas."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import regex

from concorde.normalizer.base import Normalizer, Paradigm
from concorde.normalizer.homonyms import Homonyms, Reading, Word, features
from concorde.normalizer.russian.cases import SECOND_CASES
from concorde.normalizer.russian.dictionary import (
    PROPER,
    RUSSIAN,
    UNWANTED,
    Dictionary,
    Parse,
    Tag,
    family,
    is_proper,
    is_russian,
    lemma_of,
    lexeme,
    likely,
    recase,
)
from concorde.normalizer.russian.paradigms import Paradigms
from concorde.normalizer.tokens import fold, is_word

HOMONYMS = Path(__file__).with_name("homonyms.json.gz")
CACHE_SIZE = 200_000
SHORT_UNKNOWN = 4
"""An unknown word of up to this many letters is chat shorthand, and guessing its lemma does harm."""

_STRESS = regex.compile(r"(?<=[а-яёА-ЯЁ])[\u0300\u0301]")
_MIXED = regex.compile(r"(?<!\w)(?=\w{0,40}[а-яёА-ЯЁ])(?=\w{0,40}[a-zA-Zë])[а-яёА-ЯЁaceopxykëABCEHKMOPTXY]{3,}(?!\w)")
_LOOKALIKES = str.maketrans("aceopxykëABCEHKMOPTXY", "асеорхукёАВСЕНКМОРТХУ")


_LONGER_PREPOSITIONS = {
    "о": ("об", regex.compile("[аиоуэ]")),
    "в": ("во", regex.compile("[вф][бвгджзклмнпрстфхцчшщ]")),
    "с": ("со", regex.compile("[сзшж][бвгджзклмнпрстфхцчшщ]|щ")),
}


class RussianNormalizer(Normalizer):
    """Lemmas and paradigms from pymorphy3, corrected where its first parse is known to mislead."""

    lang = "ru"
    abbreviations = frozenset({"г", "гг", "д", "др", "кв", "стр", "см", "т", "тыс", "ул", "проф"})

    def __init__(self) -> None:
        self._dictionary = Dictionary()
        self._paradigms = Paradigms(self._dictionary)
        self._lemmas = lru_cache(CACHE_SIZE)(self._find_lemmas)
        self._lookup = lru_cache(CACHE_SIZE)(self._first_parse)
        self._grammemes = lru_cache(CACHE_SIZE)(self._find_grammemes)
        self._word = lru_cache(CACHE_SIZE // 4)(self._find_word)
        self._homonyms = Homonyms.load(HOMONYMS)

    def take_apart(self, words: Sequence[str]) -> list[list[str]]:
        """Without stress marks, and with Latin lookalikes inside Russian words replaced."""
        return [[word if word.isascii() else _respell(word)] for word in words]

    def can_capitalize(self, token: str) -> bool:
        return RUSSIAN.match(token) is not None and "@" not in token and "." not in token

    def read_lemmas(self, line: str) -> list[str]:
        """pymorphy makes every surname and patronymic masculine; after a woman's name, it is hers."""
        lemmas = self.tokenize(line)
        for i in range(1, len(lemmas)):
            before = self.grammemes(lemmas[i - 1])
            if "femn" in before and before & {"Name", "Patr"} and is_russian(lemmas[i]):
                families = [
                    parse
                    for parse in self._dictionary.parse(fold(lemmas[i]))
                    if family(parse.tag.grammemes) == "masc" and "nomn" in parse.tag
                ]
                hers = (text for parse in families for text, tag in lexeme(parse) if family(tag) == "femn")
                if families and (lemmas[i][0].isupper() or self._dictionary.is_name(fold(lemmas[i]))):
                    lemmas[i] = recase(next(hers, lemmas[i].lower()), lemmas[i], name=True)
        return lemmas

    def paradigm(self, lemma: str) -> Paradigm:
        return self._paradigms.paradigm(lemma)

    def smooth(self, word: str, following: str) -> str:
        variant, onset = _LONGER_PREPOSITIONS.get(word, (word, None))
        return variant if onset and onset.match(following.lower()) else word

    def lookup(self, token: str) -> str:
        return self._lookup(token)

    def _first_parse(self, token: str) -> str:
        return str(self._dictionary.parse(token.lower())[0].normal_form) if is_russian(token) else token

    def grammemes(self, token: str) -> frozenset[str]:
        return self._grammemes(token)

    def _find_grammemes(self, token: str) -> frozenset[str]:
        if not is_russian(token):
            return frozenset()
        found: frozenset[str] = self._dictionary.parse(word := fold(token))[0].tag.grammemes
        return found if self._dictionary.knows(word) else found | {"unknown"}

    def lemmatize_sentence(self, tokens: Sequence[str]) -> list[str]:
        lemmas: list[str] = []
        previous = ""
        if sum(map(is_word, tokens)) > 2 and "".join(tokens).isupper():  # shouting says nothing about names
            tokens = [token.lower() if is_russian(token) else token for token in tokens]
        words = self.words(tokens)
        for i, (token, word) in enumerate(zip(tokens, words, strict=True)):
            is_initial = len(token) == 1 and i + 2 < len(tokens) and tokens[i + 1] == "."
            place = self._homonyms.best(word.readings, features(words, i)).place if word.ambiguous else 0
            lemma, feminine = self._lemmas(token, not is_initial and previous in ("", '"', "«", ":", "—"), place)
            lemmas.append(feminine if feminine and self._reads_as_woman(token, previous) else lemma)
            if previous or is_word(token):
                previous = token
        return lemmas

    def words(self, tokens: Sequence[str]) -> list[Word]:
        """A sentence as the choice between homonyms sees it."""
        return list(map(self._word, tokens))

    def _find_word(self, token: str) -> Word:
        if not is_russian(token):
            kind = "NUMB" if token[0].isdecimal() else "LATN" if is_word(token) else token[0]
            return Word(kind, kind, "")
        parses = self._dictionary.parse(word := fold(token))
        first, known = parses[0], self._dictionary.knows(word)
        # A capital settles whether a word is a name, and guesses at an unknown word are not worth weighing.
        settled = not known or "INTJ" in first.tag or not UNWANTED.isdisjoint(first.tag.grammemes)
        settled |= is_proper(first) and not token.islower()
        by_kind: dict[str, Reading] = {}
        for place, one in enumerate(parses[:1] if settled else parses):
            if not place or ((UNWANTED | PROPER).isdisjoint(one.tag.grammemes) and not _are_twins(first, one)):
                kind, rival = _kind(one.tag), first.normal_form
                lemma = fold(one.normal_form if one.normal_form == rival else f"{one.normal_form} {rival}")
                by_kind.setdefault(kind, Reading(place, kind, lemma, math.log(one.score + 1e-3)))
        readings = tuple(by_kind.values())
        seen = likely([one for one in parses if not (token.islower() and is_proper(one))] or parses)
        kinds = " ".join(list(dict.fromkeys(_kind(one.tag) for one in seen))[:3])
        shape = f"{seen[0].tag.gender or ''}{seen[0].tag.number or ''}"
        return Word(word, kinds, shape, readings, any(one.lemma != readings[0].lemma for one in readings))

    def _find_lemmas(self, token: str, opens: bool, place: int) -> tuple[str, str | None]:
        """A token's lemma under the parse at `place` and, if it can also be a form of a woman's name, that name.

        A token that `opens` a sentence or a quotation has a capital whether or not it is a name.
        """
        if not is_russian(token):
            return token, None
        word = fold(token)
        parses = self._dictionary.parse(word)
        known = self._dictionary.knows(word)
        if self._dictionary.is_place_in_capitals(word):
            return token.upper(), None
        if token.isupper() and ("Abbr" in parses[0].tag or not known) and 1 < len(token) <= SHORT_UNKNOWN + 1:
            return token, None
        capital = token[0].isupper() and not opens and (not token.isupper() or len(token) == 1) and word != "я"
        names = [parse for parse in parses if is_proper(parse)]
        best = parses[place]
        if names and (is_proper(best) or (capital and best.tag.POS in ("NOUN", "ADJF", "ADJS"))):
            best = max(names, key=lambda parse: (parse.score, "Fixd" not in parse.tag))
        if best.tag.grammemes & UNWANTED or not (known or self._trusts_guess(word, best, capital)):
            return (token if capital else token.lower()), None
        if not (capital or (is_proper(best) and (token[0].isupper() or self._dictionary.is_name(word)))):
            return lemma_of(best), None
        women = [lemma_of(parse) for parse in names if "femn" in parse.tag and "anim" in parse.tag]
        woman = women[0] if women and "masc" in best.tag and "anim" in best.tag else None
        return recase(lemma_of(best), token, name=True), woman and recase(woman, token, name=True)

    def _trusts_guess(self, word: str, guess: Parse, capital: bool) -> bool:
        """Whether to take pymorphy's lemma for an unknown word. It must lead back to the word, and a name is a noun."""
        if len(word) <= SHORT_UNKNOWN or (capital and guess.tag.POS != "NOUN"):
            return False
        return self._paradigms.has_form(lemma_of(guess), word)

    def _reads_as_woman(self, token: str, previous: str) -> bool:
        """Tell `где Кузнецова` and `Анну Кузнецову` from `у Кузнецова` and `книга Кузнецова` by the word before."""
        women = [parse for parse in self._dictionary.parse(fold(token)) if is_proper(parse) and "femn" in parse.tag]
        before = self._dictionary.parse(fold(previous))[0].tag if is_russian(previous) else None
        if before is not None and before.grammemes & {"Name", "Patr"} and previous[0].isupper():
            return "femn" in before
        governs = before is not None and (before.POS in ("PREP", "NOUN", "PRED") or "tran" in before)
        return not governs and any("nomn" in parse.tag and parse.score >= 0.1 for parse in women)


@lru_cache(CACHE_SIZE)
def _respell(token: str) -> str:
    token = _STRESS.sub("", token.replace("ѐ", "е").replace("ѝ", "и"))
    if "/" in token or "@" in token:
        return token
    return _MIXED.sub(lambda match: match[0].translate(_LOOKALIKES) if _mostly_cyrillic(match[0]) else match[0], token)


def _mostly_cyrillic(word: str) -> bool:
    """True of `пpивет` with a Latin p; false of `XPшка`, where the Latin letters are meant."""
    return not regex.match(r"[A-Z]{2,}[а-я]", word)


@cache
def _kind(tag: Tag) -> str:
    part = "NAME" if PROPER & tag.grammemes else "APRO" if "Apro" in tag else tag.POS or "UNKN"
    case = SECOND_CASES.get(str(tag.case), tag.case)
    detail = case or ("impr" if "impr" in tag else tag.gender or tag.number if part == "VERB" else None)
    shape = "plur" if "plur" in tag else tag.gender
    return " ".join(filter(None, [part, detail, shape if part == "NOUN" else None]))


def _are_twins(first: Parse, second: Parse) -> bool:
    """`Хорошо` as an adverb and as a short adjective mean the same, and one lemma for both serves best."""
    shorts = [{"ADJS", "neut"} in parse.tag for parse in (first, second)]
    return any(shorts) and any(parse.tag.POS in ("ADVB", "PRED", "PRCL", "CONJ") for parse in (first, second))
