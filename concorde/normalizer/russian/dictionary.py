"""pymorphy3's parses, and what lemmas and paradigms both ask of them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pymorphy3
import regex

from concorde.normalizer.tokens import match_case

# pymorphy3 has no type information.
Parse = Any
Tag = Any

LONGEST_WORD = 40
RUSSIAN = regex.compile(r"[а-яё]+(?:-[а-яё]+)*", regex.IGNORECASE)
PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn"})
_FAMILY_NAME = frozenset({"Surn", "Patr"})
UNWANTED = frozenset({"Erro", "Dist", "Abbr", "Init"})
_MODERN_LEMMAS = {"деньга": "деньги", "далее": "дальше", "ранее": "раньше"}


class Dictionary:
    """Takes folded words."""

    def __init__(self) -> None:
        morph = pymorphy3.MorphAnalyzer()
        self.parse, self.knows = lru_cache(20_000)(morph.parse), morph.word_is_known

    def is_name(self, word: str) -> bool:
        """Whether the dictionary knows a word as nothing but a name, so that it needs a capital however it is typed."""
        return self.knows(word) and all(map(is_proper, self.parse(word)))

    def is_place_in_capitals(self, word: str) -> bool:
        """True of сша. Other abbreviations are too often chat shorthand: спс is rarely a political party."""
        return len(word) > 2 and {"Abbr", "Geox"} in self.parse(word)[0].tag and self.is_name(word)


def is_russian(token: str) -> bool:
    return len(token) <= LONGEST_WORD and RUSSIAN.fullmatch(token) is not None


def is_proper(parse: Parse) -> bool:
    return not PROPER.isdisjoint(parse.tag.grammemes)


def likely(parses: Sequence[Parse]) -> list[Parse]:
    return [parse for parse in parses if parse.score >= parses[0].score / 10]


def family(parse: Parse) -> str | None:
    """Which branch of a surname or patronymic a form belongs to: a man's, a woman's or the plural."""
    if _FAMILY_NAME.isdisjoint(parse.tag.grammemes):
        return None
    return "plur" if "plur" in parse.tag else "femn" if "femn" in parse.tag else "masc"


def lemma_of(parse: Parse) -> str:
    """pymorphy's normal form, but in modern spelling, and keeping a surname's gender."""
    lemma: str = parse.normal_form
    if branch := family(parse):
        return next((form.word for form in parse.lexeme if family(form) == branch and "nomn" in form.tag), lemma)
    if lemma.endswith("ие") and parse.tag.POS == "NOUN":
        spellings = {form.word: form.tag for form in parse.lexeme if {"sing", "nomn"} in form.tag}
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
