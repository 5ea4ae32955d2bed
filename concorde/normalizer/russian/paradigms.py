"""A lemma to its forms: from the dictionary, or else guessed from its ending."""

from collections.abc import Iterable, Sequence
from functools import cache

import pymorphy3
import regex

from concorde.normalizer.base import Form, Paradigm
from concorde.normalizer.russian.dictionary import (
    PROPER,
    UNWANTED,
    Dictionary,
    Parse,
    Tag,
    family,
    is_proper,
    is_russian,
    lemma_of,
    likely,
    recase,
)
from concorde.normalizer.tokens import fold, is_word

_NUMBER = regex.compile(r"[-+−]?[0-9]+(?P<fraction>[.,][0-9]+)?")
_NOT_INFLECTION = PROPER | {"Trad", "Qual", "Apro", "Anum", "Poss", "Subx", "Ques", "Dmns", "Prnt", "Anph", "Impe"}
_NOT_INFLECTION |= {"perf", "impf", "tran", "intr", "Sgtm", "Pltm", "Inmx", "Adjx", "Coll", "Slng", "Mult", "Prdx"}
_COUNTS = {"один": "one", "два": "few", "три": "few", "четыре": "few", "оба": "few", "полтора": "few"}
# An unknown noun declines like the model word with the longest matching ending: (ending, model, letters to cut).
_MODEL_NOUNS = (
    (r"[гкх]а", "книга", 1),
    (r"[жшчщ]а", "крыша", 1),
    (r"ия", "линия", 1),
    (r"а", "лампа", 1),
    (r"я", "неделя", 1),
    (r"й", "музей", 1),
    (r"ь", "отель", 1),
    (r"[гкх]", "урок", 0),
    (r"[жшчщ]", "марш", 0),
    (r"[бвдзлмнпрстфц]", "завод", 0),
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
            return _collect([(lemma.upper(), parse.tag) for parse in parses], [p.tag for p in likely(parses)], [])
        heads = _heads(lemma, parses)
        if not known:
            return self._guess_paradigm(lemma, heads, parses)
        count = [_COUNTS.get(word, "many")] if word in _COUNTS or any(p.tag.POS == "NUMR" for p in heads) else []
        own = list(heads or parses)
        if word == "все":  # the dictionary files всё as a particle, apart from все
            own += [parse for parse in parses if parse.normal_form == "весь"]
        forms = [(recase(form.word, lemma, name=name), form.tag) for form in (*own, *_inflections(lemma, heads))]
        return _collect(forms, [parse.tag for parse in likely(heads or parses)], count)

    def _guess_paradigm(self, lemma: str, heads: list[Parse], parses: Sequence[Parse]) -> Paradigm:
        """The forms of a word that the dictionary lacks. A name may not decline; a new common noun does."""
        word = fold(lemma)
        # загуглить goes by its ending; it is not a prefix on лить.
        heads = [parse for parse in heads if parse.tag.POS != "INFN" or not _has_unknown_prefix(parse)] or heads
        if "-" in word and word.endswith(("ий", "ый", "ая", "ое")):  # both halves of Переславль-Залесский decline
            heads = heads[:1]
        analogy = [] if any(parse.tag.POS in ("INFN", "ADJF") for parse in heads) else self._decline_by_analogy(word)
        if analogy and lemma.islower():
            heads = list(filter(_declines_regularly, heads))
            readings = [parse.tag for parse in likely(heads)] if heads else [analogy[0][1]]
        else:
            readings = [parse.tag for parse in likely(heads or parses)]
        forms = [(word, tag) for tag in readings] + [
            (form.word, form.tag)
            for head in heads
            for form in _inflections(lemma, [head])
            if "-" not in word or form.tag.POS != "NOUN" or form.tag.gender == head.tag.gender
        ]
        if not any(parse.tag.POS == "NOUN" and "Fixd" not in parse.tag for parse in heads):
            forms += analogy
        # A guessed ё is wrong more often than right, so only the lemma's own stays.
        stem = lemma.lower()[: lemma.lower().rfind("ё") + 1]
        spelled = [(regex.sub(f"^{fold(stem)}", stem, fold(text)) if stem else fold(text), tag) for text, tag in forms]
        return _collect([(recase(text, lemma, name=False), tag) for text, tag in spelled], readings, ["unknown"])

    def _decline_by_analogy(self, word: str) -> list[tuple[str, Tag]]:
        for ending, model, cut in _MODEL_NOUNS:
            if regex.search(ending + "$", word) and len(word) > 2:
                stem = len(model) - cut
                lexeme = next(parse for parse in self._dictionary.parse(model) if parse.normal_form == model).lexeme
                return [(word[: len(word) - cut] + form.word[stem:], form.tag) for form in lexeme]
        return []


def _declines_regularly(parse: Parse) -> bool:
    """Whether a guess is a singular noun none of whose plural forms is spelled like it."""
    plurals = {form.word for form in parse.lexeme if "plur" in form.tag}
    return {"NOUN", "sing"} in parse.tag and bool(plurals) and parse.word not in plurals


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


def _inflections(lemma: str, heads: Sequence[Parse]) -> Iterable[Parse]:
    """The forms of each distinct lexeme. A surname keeps its gender, unless it is given as pymorphy gives it."""
    seen = set()
    for head in heads:
        whole_family = lemma.islower() and fold(head.normal_form) == fold(lemma)
        key = (head.normal_form, head.tag.POS, head.tag.grammemes & PROPER, head.tag.animacy, head.tag.aspect)
        if (identity := (*key, head.tag.gender, head.tag.transitivity, head.methods_stack[0][2:3])) in seen:
            continue
        seen.add(identity)
        for form in head.lexeme:
            if UNWANTED.isdisjoint(form.tag.grammemes) and (whole_family or family(form) == family(head)):
                yield form


@cache
def _inflection_tag(tag: Tag) -> str:
    return ",".join(sorted(tag.grammemes - _NOT_INFLECTION))


def _collect(forms: Iterable[tuple[str, Tag]], readings: Iterable[Tag], extra: Sequence[str]) -> Paradigm:
    tags: dict[str, dict[str, None]] = {}
    for text, tag in forms:
        tags.setdefault(text, {})[_inflection_tag(tag)] = None
    traits = frozenset(str(grammeme) for tag in readings for grammeme in tag.grammemes).union(extra)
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
