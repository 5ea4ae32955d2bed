"""Words to lemmas."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import regex

from concorde.normalizer.base import Normalizer, Paradigm
from concorde.normalizer.homonyms import Homonyms, Reading, Word, features
from concorde.normalizer.russian.dictionary import (
    LIKELY,
    RUSSIAN,
    UNWANTED,
    Dictionary,
    Parse,
    family,
    is_proper,
    is_russian,
    lemma_of,
    lexeme,
    recase,
)
from concorde.normalizer.russian.paradigms import Paradigms
from concorde.normalizer.russian.traits import Traits, traits_of
from concorde.normalizer.tokens import fold, is_word, split_tokens

HOMONYMS = Path(__file__).with_name("homonyms.json.gz")
CACHE_SIZE = 200_000
SHORT_UNKNOWN = 4
"""An unknown word of up to this many letters is chat shorthand, and guessing its lemma does harm."""

_FOREIGN = re.compile(r"[^а-яёА-ЯЁ -@«»—–…]")
"""A text without these has nothing to clean or respell."""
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
        self._plain_lemma = lru_cache(CACHE_SIZE)(self._find_plain_lemma)
        self._word = lru_cache(CACHE_SIZE // 2)(self._find_word)
        self._homonyms = Homonyms.load(HOMONYMS)

    def take_apart(self, words: Sequence[str]) -> list[list[str]]:
        """Without stress marks, and with Latin lookalikes inside Russian words replaced."""
        return [[_respell(word)] for word in words]

    def tokenize(self, text: str) -> list[str]:
        return super().tokenize(text) if _FOREIGN.search(text) else split_tokens(text)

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
        if "".join(tokens).isupper() and sum(map(is_word, tokens)) > 2:  # shouting says nothing about names
            tokens = [token.lower() if is_russian(token) else token for token in tokens]
        lemmas, words = list(map(self._plain_lemma, tokens)), None
        for i in [i for i, lemma in enumerate(lemmas) if not lemma]:
            token, place = tokens[i], 0
            if (word := self._word(token)).ambiguous:
                words = words or self.words(tokens)
                place = self._homonyms.best(word.readings, features(words, i)).place
            previous = tokens[i - 1] if i and (is_word(tokens[i - 1]) or any(map(is_word, tokens[:i]))) else ""
            is_initial = len(token) == 1 and i + 2 < len(tokens) and tokens[i + 1] == "."
            lemma, feminine = self._lemmas(token, not is_initial and previous in ("", '"', "«", ":", "—"), place)
            lemmas[i] = feminine if feminine and self._reads_as_woman(token, previous) else lemma
        return lemmas

    def _find_plain_lemma(self, token: str) -> str:
        """A token's lemma if it is the same wherever it stands, or else nothing."""
        if not is_russian(token):
            return token
        if not token.islower() or self._word(token).ambiguous:
            return ""
        lemma, feminine = self._find_lemmas(token, False, 0)
        return "" if feminine else lemma

    def words(self, tokens: Sequence[str]) -> list[Word]:
        """A sentence as the choice between homonyms sees it."""
        return list(map(self._word, tokens))

    def _find_word(self, token: str) -> Word:
        if not is_russian(token):
            kind = "NUMB" if token[0].isdecimal() else "LATN" if is_word(token) else token[0]
            return Word(kind, kind, "")
        parses, is_lower = self._dictionary.parse(word := fold(token)), token.islower()
        first, traits = parses[0], [traits_of(one.tag.grammemes) for one in parses]
        # A capital settles whether a word is a name, and guesses at an unknown word are not worth weighing.
        settled = traits[0].settles or (traits[0].is_proper and not is_lower) or not self._dictionary.knows(word)
        by_kind: dict[str, Reading] = {}
        for place, own in enumerate(traits[:1] if settled else traits):
            if own.kind not in by_kind and not (place and (own.is_odd or _are_twins(traits[0], own))):
                (_, _, normal, score, _), rival = parses[place], first.normal_form
                lemma = fold(normal if normal == rival else f"{normal} {rival}")
                by_kind[own.kind] = Reading(place, own.kind, lemma, math.log(score + 1e-3))
        readings = tuple(by_kind.values())
        seen = [(one.score, own) for one, own in zip(parses, traits, strict=True)]
        seen = [pair for pair in seen if not (is_lower and pair[1].is_proper)] or seen
        kinds = " ".join([*{own.kind: None for score, own in seen if score >= seen[0][0] / LIKELY}][:3])
        return Word(word, kinds, seen[0][1].shape, readings, len({one.lemma for one in readings}) > 1)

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


def _are_twins(first: Traits, second: Traits) -> bool:
    """`Хорошо` as an adverb and as a short adjective mean the same, and one lemma for both serves best."""
    return (first.is_short_neuter and second.is_adverbial) or (second.is_short_neuter and first.is_adverbial)
