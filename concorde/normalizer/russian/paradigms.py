"""A lemma to its forms: from the dictionary, or else guessed from its ending."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import pymorphy3

from concorde.normalizer.base import Form, Paradigm
from concorde.normalizer.russian.dictionary import (
    PROPER,
    UNWANTED,
    Dictionary,
    Grammemes,
    Parse,
    Spelled,
    family,
    is_proper,
    is_russian,
    lemma_of,
    lexeme,
    likely,
    recase,
)
from concorde.normalizer.tokens import fold, is_word

_NUMBER = re.compile(r"[-+−]?[0-9]+(?P<fraction>[.,][0-9]+)?")
_NOT_INFLECTION = PROPER | {"Trad", "Qual", "Apro", "Anum", "Poss", "Subx", "Ques", "Dmns", "Prnt", "Anph", "Impe"}
_NOT_INFLECTION |= {"perf", "impf", "tran", "intr", "Sgtm", "Pltm", "Inmx", "Adjx", "Coll", "Slng", "Mult", "Prdx"}
_GENDERS = frozenset({"masc", "femn", "neut"})
_OF_THE_LEXEME = PROPER | _GENDERS | {"anim", "inan", "perf", "impf", "tran", "intr"}
_COUNTS = {"один": "one", "два": "few", "три": "few", "четыре": "few", "оба": "few", "полтора": "few"}
# An unknown noun declines like the model word with the longest matching ending: (ending, model, letters to cut).
_MODEL_NOUNS = (
    (re.compile("[гкх]а$"), "книга", 1),
    (re.compile("[жшчщ]а$"), "крыша", 1),
    (re.compile("ия$"), "линия", 1),
    (re.compile("а$"), "лампа", 1),
    (re.compile("я$"), "неделя", 1),
    (re.compile("й$"), "музей", 1),
    (re.compile("ь$"), "отель", 1),
    (re.compile("[гкх]$"), "урок", 0),
    (re.compile("[жшчщ]$"), "марш", 0),
    (re.compile("[бвдзлмнпрстфц]$"), "завод", 0),
)


class Paradigms:
    """Builds paradigms."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary = dictionary

    def paradigm(self, lemma: str) -> Paradigm:
        """Every form of a lemma, with the lemma's capitals."""
        if not is_russian(lemma):
            return _unchanging(lemma)
        word = fold(lemma)
        parses = self._dictionary.parse(word)
        known = self._dictionary.knows(word)
        name = self._dictionary.is_name(word) and "Abbr" not in parses[0].tag
        if (lemma.isupper() and ("Abbr" in parses[0].tag or not known)) or self._dictionary.is_place_in_capitals(word):
            return _collect([(lemma.upper(), tag) for tag in _tags(parses)], _tags(likely(parses)), [])
        heads = _heads(lemma, parses)
        if not known:
            forms, readings = self._guess_forms(lemma, heads, parses)
            return _collect(_recased(_with_own_yo(forms, lemma), lemma, name=False), readings, ["unknown"])
        count = [_COUNTS.get(word, "many")] if word in _COUNTS or any(p.tag.POS == "NUMR" for p in heads) else []
        own = list(heads or parses)
        if word == "все":  # the dictionary files всё as a particle, apart from все
            own += [parse for parse in parses if parse.normal_form == "весь"]
        forms = chain(((parse.word, parse.tag.grammemes) for parse in own), _inflections(lemma, heads))
        return _collect(_recased(forms, lemma, name=name), _tags(likely(heads or parses)), count)

    def has_form(self, lemma: str, word: str) -> bool:
        """Whether a folded word is in a lemma's paradigm. A guessed one is spelled out only as far as that word."""
        if self._dictionary.knows(key := fold(lemma)):
            return any(fold(form.text) == word for form in self.paradigm(lemma).forms)
        if word == key:
            return True
        parses = self._dictionary.parse(key)
        return any(fold(text) == word for text, _ in self._guess_forms(lemma, _heads(lemma, parses), parses)[0])

    def _guess_forms(
        self, lemma: str, heads: list[Parse], parses: Sequence[Parse]
    ) -> tuple[Iterable[Spelled], list[Grammemes]]:
        """The forms and readings of a word that the dictionary lacks. A name may not decline; a new noun does."""
        word = fold(lemma)
        # загуглить goes by its ending; it is not a prefix on лить.
        heads = [parse for parse in heads if parse.tag.POS != "INFN" or not _has_unknown_prefix(parse)] or heads
        if "-" in word and word.endswith(("ий", "ый", "ая", "ое")):  # both halves of Переславль-Залесский decline
            heads = heads[:1]
        analogy = [] if any(parse.tag.POS in ("INFN", "ADJF") for parse in heads) else self._decline_by_analogy(word)
        if analogy and lemma.islower():
            heads = list(filter(_declines_regularly, heads))
            readings = _tags(likely(heads)) if heads else [analogy[0][1]]
        else:
            readings = _tags(likely(heads or parses))
        inflected = (
            (text, tag)
            for head in heads
            for text, tag in _inflections(lemma, [head])
            if "-" not in word or "NOUN" not in tag or tag & _GENDERS == head.tag.grammemes & _GENDERS
        )
        declines = any(parse.tag.POS == "NOUN" and "Fixd" not in parse.tag for parse in heads)
        return chain([(word, tag) for tag in readings], inflected, [] if declines else analogy), readings

    def _decline_by_analogy(self, word: str) -> list[Spelled]:
        for ending, model, cut in _MODEL_NOUNS:
            if len(word) > 2 and ending.search(word):
                forms = lexeme(next(parse for parse in self._dictionary.parse(model) if parse.normal_form == model))
                return [(word[: len(word) - cut] + text[len(model) - cut :], tag) for text, tag in forms]
        return []


def _tags(parses: Iterable[Parse]) -> list[Grammemes]:
    return [parse.tag.grammemes for parse in parses]


def _with_own_yo(forms: Iterable[Spelled], lemma: str) -> list[Spelled]:
    """A guessed ё is wrong more often than right, so only the lemma's own stays."""
    stem = lemma.lower()[: lemma.lower().rfind("ё") + 1]
    plain, folded = fold(stem), ((fold(text), tag) for text, tag in forms)
    return [(stem + text[len(stem) :] if text.startswith(plain) else text, tag) for text, tag in folded]


def _recased(forms: Iterable[Spelled], like: str, *, name: bool) -> Iterable[Spelled]:
    return forms if like.islower() and not name else [(recase(text, like, name=name), tag) for text, tag in forms]


def _declines_regularly(parse: Parse) -> bool:
    """Whether a guess is a singular noun none of whose plural forms is spelled like it."""
    plurals = {text for text, tag in lexeme(parse) if "plur" in tag} if {"NOUN", "sing"} in parse.tag else ()
    return bool(plurals) and parse.word not in plurals


def _has_unknown_prefix(parse: Parse) -> bool:
    return isinstance(parse.methods_stack[-1][0], pymorphy3.units.UnknownPrefixAnalyzer)


def _heads(lemma: str, parses: Sequence[Parse]) -> list[Parse]:
    """The readings under which a word is a lemma: ours, or pymorphy's own."""
    word = fold(lemma)
    heads = [
        parse
        for parse in parses
        if word in (fold(lemma_of(parse)), fold(parse.normal_form)) and not parse.tag.grammemes & UNWANTED
    ]
    # Homonyms are told apart by what the lemma shows: its ё, and whether it has a capital.
    heads = [parse for parse in heads if parse.word == lemma.lower()] or heads
    if lemma[0].isupper():
        return [parse for parse in heads if is_proper(parse)] or heads
    return [parse for parse in heads if not is_proper(parse) or parse.score >= parses[0].score / 4] or heads


def _inflections(lemma: str, heads: Sequence[Parse]) -> Iterable[Spelled]:
    """The forms of each distinct lexeme. A surname keeps its gender, unless it is given as pymorphy gives it."""
    seen = set()
    for head in heads:
        own, whole_family = head.tag.grammemes, lemma.islower() and fold(head.normal_form) == fold(lemma)
        if (identity := (head.normal_form, head.tag.POS, own & _OF_THE_LEXEME, head.methods_stack[0][2:3])) not in seen:
            seen.add(identity)
            yield from [
                (text, tag)
                for text, tag in lexeme(head)
                if UNWANTED.isdisjoint(tag) and (whole_family or family(tag) == family(own))
            ]


@cache
def _inflection_tag(tag: Grammemes) -> str:
    return ",".join(sorted(tag - _NOT_INFLECTION))


def _collect(forms: Iterable[Spelled], readings: Iterable[Grammemes], extra: Sequence[str]) -> Paradigm:
    tags: dict[str, dict[str, None]] = {}
    for text, tag in forms:
        tags.setdefault(text, {})[_inflection_tag(tag)] = None
    traits = frozenset(extra).union(*readings)
    return Paradigm(tuple(Form(text, tuple(found)) for text, found in tags.items()), traits, "unknown" in extra)


def _unchanging(token: str) -> Paradigm:
    """A number, a mark or a foreign word. Digits carry the same count class as the numeral they stand for."""
    if number := _NUMBER.fullmatch(token):
        tens, units = token[-2:-1], token[-1]
        count = "many" if tens == "1" or units not in "1234" else "one" if units == "1" else "few"
        traits = ["NUMB", "fraction" if number["fraction"] else count]
    else:
        traits = ["LATN" if is_word(token) else "PNCT"]
    return Paradigm((Form(token, (",".join(traits),)),), frozenset(traits))
