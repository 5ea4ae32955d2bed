"""pymorphy3's parses, and what lemmas and paradigms both ask of them."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import pymorphy3
from pymorphy3 import units

from concorde.normalizer.tokens import match_case

# pymorphy3 has no type information.
Parse = Any
Grammemes = frozenset[str]
Spelled = tuple[str, Grammemes]

LONGEST_WORD = 40
LIKELY = 10
"""A parse is likely unless the first is more than this many times likelier."""
RUSSIAN = re.compile(r"[а-яёА-ЯЁ]+(?:-[а-яёА-ЯЁ]+)*")
PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn"})
_FAMILY_NAME = frozenset({"Surn", "Patr"})
UNWANTED = frozenset({"Erro", "Dist", "Abbr", "Init"})
_BY_PREFIX = units.KnownPrefixAnalyzer, units.UnknownPrefixAnalyzer
_MODERN_LEMMAS = {"деньга": "деньги", "далее": "дальше", "ранее": "раньше"}


class Dictionary:
    """Takes folded words."""

    def __init__(self) -> None:
        morph = pymorphy3.MorphAnalyzer()
        self.parse = lru_cache(2000)(morph.parse)

    def knows(self, word: str) -> bool:
        """Whether a word is listed, and not guessed."""
        (unit, *_), *guesses = self.parse(word)[0].methods_stack
        return not guesses and type(unit) is units.DictionaryAnalyzer

    def is_name(self, word: str) -> bool:
        """Whether the dictionary knows a word as nothing but a name, so that it needs a capital however it is typed."""
        return self.knows(word) and all(map(is_proper, self.parse(word)))

    def is_place_in_capitals(self, word: str) -> bool:
        """True of сша. Other abbreviations are too often chat shorthand: спс is rarely a political party."""
        return len(word) > 2 and {"Abbr", "Geox"} <= self.parse(word)[0].tag.grammemes and self.is_name(word)


def is_russian(token: str) -> bool:
    return len(token) <= LONGEST_WORD and RUSSIAN.fullmatch(token) is not None


def is_proper(parse: Parse) -> bool:
    return not PROPER.isdisjoint(parse.tag.grammemes)


def likely(parses: Sequence[Parse]) -> list[Parse]:
    return [parse for parse in parses if parse.score >= parses[0].score / LIKELY]


def lexeme(parse: Parse) -> list[Spelled]:
    """What `parse.lexeme` holds, several times quicker: the endings are looked up once for all that share them."""
    (unit, *entry), *guesses = parse.methods_stack
    prefixes = [step[1] for step in guesses if isinstance(step[0], _BY_PREFIX)]
    by_ending = sum(isinstance(step[0], units.KnownSuffixAnalyzer) for step in guesses)
    if not isinstance(unit, units.DictionaryAnalyzer) or len(prefixes) + by_ending < len(guesses):
        return [(form.word, form.tag.grammemes) for form in parse.lexeme]
    (word, number, place), start = entry, "".join(reversed(prefixes))
    stem = unit.dict.build_stem(unit.dict.paradigms[number], place, word)
    return [(f"{start}{prefix}{stem}{suffix}", tag) for prefix, suffix, tag in _affixes(unit.dict, number)]


@cache
def _affixes(dictionary: Any, number: int) -> list[tuple[str, str, Grammemes]]:
    return [(prefix, suffix, tag.grammemes) for prefix, tag, suffix in dictionary.build_paradigm_info(number)]


@cache
def family(grammemes: Grammemes) -> str | None:
    """Which branch of a surname or patronymic a form belongs to: a man's, a woman's or the plural."""
    if _FAMILY_NAME.isdisjoint(grammemes):
        return None
    return "plur" if "plur" in grammemes else "femn" if "femn" in grammemes else "masc"


def lemma_of(parse: Parse) -> str:
    """pymorphy's normal form, but in modern spelling, and keeping a surname's gender."""
    lemma: str = parse.normal_form
    if branch := family(parse.tag.grammemes):
        return next((text for text, tag in lexeme(parse) if family(tag) == branch and "nomn" in tag), lemma)
    if lemma.endswith("ие") and parse.tag.POS == "NOUN":
        spellings = {text: tag for text, tag in lexeme(parse) if {"sing", "nomn"} <= tag}
        modern = lemma[:-2] + "ье"
        if modern in spellings and ("V-ie" in spellings[lemma] or parse.word.startswith(modern[:-1])):
            return modern
    return lemma if parse.word == lemma else _MODERN_LEMMAS.get(lemma, lemma)


def recase(word: str, like: str, *, name: bool) -> str:
    """Give a word the capitals of another form of it. A name typed in lower case gets its own."""
    if like.islower() or (like.isupper() and name and len(like) > 1):
        if not name:
            return word
        return "-".join(part if part in ("на", "де", "эль") else part.capitalize() for part in word.split("-"))
    return word.upper() if like.isupper() else match_case(word, like)
