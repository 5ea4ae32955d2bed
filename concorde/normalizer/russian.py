"""Russian, on pymorphy3 and the OpenCorpora dictionary."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import pymorphy3
import regex

from concorde.normalizer.base import Form, Normalizer, Paradigm
from concorde.normalizer.homonyms import Homonyms, Reading, Word, features
from concorde.normalizer.tokens import fold, is_word

# pymorphy3 has no type information.
Parse = Any
Tag = Any

HOMONYMS = Path(__file__).with_name("russian_homonyms.json.gz")
CACHE_SIZE = 200_000
LONGEST_WORD = 40
SHORT_UNKNOWN = 4
"""An unknown word of up to this many letters is chat shorthand, and guessing its lemma does harm."""

_RUSSIAN = regex.compile(r"[а-яё]+(?:-[а-яё]+)*", regex.IGNORECASE)
_STRESS = regex.compile(r"(?<=[а-яёА-ЯЁ])[\u0300\u0301]")
_MIXED = regex.compile(r"(?<!\w)(?=\w{0,40}[а-яёА-ЯЁ])(?=\w{0,40}[a-zA-Zë])[а-яёА-ЯЁaceopxykëABCEHKMOPTXY]{3,}(?!\w)")
_LOOKALIKES = str.maketrans("aceopxykëABCEHKMOPTXY", "асеорхукёАВСЕНКМОРТХУ")
_NUMBER = regex.compile(r"[-+−]?[0-9]+(?P<fraction>[.,][0-9]+)?")

_PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn"})
_FAMILY_NAME = frozenset({"Surn", "Patr"})
_UNWANTED = frozenset({"Erro", "Dist", "Abbr", "Init"})
_NOT_INFLECTION = _PROPER | {"Trad", "Qual", "Apro", "Anum", "Poss", "Subx", "Ques", "Dmns", "Prnt", "Anph", "Impe"}
_NOT_INFLECTION |= {"perf", "impf", "tran", "intr", "Sgtm", "Pltm", "Inmx", "Adjx", "Coll", "Slng", "Mult", "Prdx"}

_MODERN_LEMMAS = {"деньга": "деньги", "далее": "дальше", "ранее": "раньше"}
_LONGER_PREPOSITIONS = {
    "о": ("об", regex.compile("[аиоуэ]")),
    "в": ("во", regex.compile("[вф][бвгджзклмнпрстфхцчшщ]")),
    "с": ("со", regex.compile("[сзшж][бвгджзклмнпрстфхцчшщ]|щ")),
}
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


class RussianNormalizer(Normalizer):
    """Lemmas and paradigms from pymorphy3, corrected where its first parse is known to mislead."""

    lang = "ru"
    abbreviations = frozenset({"г", "гг", "д", "др", "кв", "стр", "см", "т", "тыс", "ул", "проф"})

    def __init__(self) -> None:
        self._morph = pymorphy3.MorphAnalyzer()
        self._parse = lru_cache(CACHE_SIZE // 10)(self._morph.parse)
        self._lemmas = lru_cache(CACHE_SIZE)(self._find_lemmas)
        self._lookup = lru_cache(CACHE_SIZE)(self._first_parse)
        self._grammemes = lru_cache(CACHE_SIZE)(self._find_grammemes)
        self._word = lru_cache(CACHE_SIZE // 4)(self._find_word)
        self._homonyms = Homonyms.load(HOMONYMS)

    def tokenize(self, text: str) -> list[str]:
        """Text to tokens, without stress marks, and with Latin lookalikes inside Russian words replaced."""
        return [token if token.isascii() else _respell(token) for token in super().tokenize(text)]

    def can_capitalize(self, token: str) -> bool:
        return _RUSSIAN.match(token) is not None and "@" not in token and "." not in token

    def read_lemmas(self, line: str) -> list[str]:
        """pymorphy makes every surname and patronymic masculine; after a woman's name, it is hers."""
        lemmas = self.tokenize(line)
        for i in range(1, len(lemmas)):
            before = self.grammemes(lemmas[i - 1])
            if "femn" in before and before & {"Name", "Patr"} and _is_russian(lemmas[i]):
                families = [
                    parse for parse in self._parse(fold(lemmas[i])) if _family(parse) == "masc" and "nomn" in parse.tag
                ]
                hers = (form.word for parse in families for form in parse.lexeme if _family(form) == "femn")
                if families and (lemmas[i][0].isupper() or self._is_name(fold(lemmas[i]))):
                    lemmas[i] = _recase(next(hers, lemmas[i].lower()), lemmas[i], name=True)
        return lemmas

    def smooth(self, word: str, following: str) -> str:
        variant, onset = _LONGER_PREPOSITIONS.get(word, (word, None))
        return variant if onset and onset.match(following.lower()) else word

    def lookup(self, token: str) -> str:
        return self._lookup(token)

    def _first_parse(self, token: str) -> str:
        return str(self._parse(token.lower())[0].normal_form) if _is_russian(token) else token

    def grammemes(self, token: str) -> frozenset[str]:
        return self._grammemes(token)

    def _find_grammemes(self, token: str) -> frozenset[str]:
        if not _is_russian(token):
            return frozenset()
        found: frozenset[str] = self._parse(word := fold(token))[0].tag.grammemes
        return found if self._morph.word_is_known(word) else found | {"unknown"}

    def lemmatize_sentence(self, tokens: Sequence[str]) -> list[str]:
        lemmas: list[str] = []
        previous = ""
        if sum(map(is_word, tokens)) > 2 and "".join(tokens).isupper():  # shouting says nothing about names
            tokens = [token.lower() if _is_russian(token) else token for token in tokens]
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
        if not _is_russian(token):
            kind = "NUMB" if token[0].isdecimal() else "LATN" if is_word(token) else token[0]
            return Word(kind, kind, "")
        parses = self._parse(word := fold(token))
        first, known = parses[0], self._morph.word_is_known(word)
        # A capital settles whether a word is a name, and guesses at an unknown word are not worth weighing.
        settled = not known or "INTJ" in first.tag or not _UNWANTED.isdisjoint(first.tag.grammemes)
        settled |= _is_proper(first) and not token.islower()
        by_kind: dict[str, Reading] = {}
        for place, one in enumerate(parses[:1] if settled else parses):
            if not place or ((_UNWANTED | _PROPER).isdisjoint(one.tag.grammemes) and not _are_twins(first, one)):
                kind, rival = _kind(one.tag), first.normal_form
                lemma = fold(one.normal_form if one.normal_form == rival else f"{one.normal_form} {rival}")
                by_kind.setdefault(kind, Reading(place, kind, lemma, math.log(one.score + 1e-3)))
        readings = tuple(by_kind.values())
        seen = _likely([one for one in parses if not (token.islower() and _is_proper(one))] or parses)
        kinds = " ".join(list(dict.fromkeys(_kind(one.tag) for one in seen))[:3])
        shape = f"{seen[0].tag.gender or ''}{seen[0].tag.number or ''}"
        return Word(word, kinds, shape, readings, any(one.lemma != readings[0].lemma for one in readings))

    def _find_lemmas(self, token: str, opens: bool, place: int) -> tuple[str, str | None]:
        """A token's lemma under the parse at `place` and, if it can also be a form of a woman's name, that name.

        A token that `opens` a sentence or a quotation has a capital whether or not it is a name.
        """
        if not _is_russian(token):
            return token, None
        word = fold(token)
        parses = self._parse(word)
        known = self._morph.word_is_known(word)
        if self._is_place_in_capitals(word):
            return token.upper(), None
        if token.isupper() and ("Abbr" in parses[0].tag or not known) and 1 < len(token) <= SHORT_UNKNOWN + 1:
            return token, None
        capital = token[0].isupper() and not opens and (not token.isupper() or len(token) == 1) and word != "я"
        names = [parse for parse in parses if _is_proper(parse)]
        best = parses[place]
        if names and (_is_proper(best) or (capital and best.tag.POS in ("NOUN", "ADJF", "ADJS"))):
            best = max(names, key=lambda parse: (parse.score, "Fixd" not in parse.tag))
        if best.tag.grammemes & _UNWANTED or not (known or self._trusts_guess(word, best, capital)):
            return (token if capital else token.lower()), None
        if not (capital or (_is_proper(best) and (token[0].isupper() or self._is_name(word)))):
            return _lemma_of(best), None
        women = [_lemma_of(parse) for parse in names if "femn" in parse.tag and "anim" in parse.tag]
        woman = women[0] if women and "masc" in best.tag and "anim" in best.tag else None
        return _recase(_lemma_of(best), token, name=True), woman and _recase(woman, token, name=True)

    def _trusts_guess(self, word: str, guess: Parse, capital: bool) -> bool:
        """Whether to take pymorphy's lemma for an unknown word. It must lead back to the word, and a name is a noun."""
        if len(word) <= SHORT_UNKNOWN or (capital and guess.tag.POS != "NOUN"):
            return False
        return any(fold(form.text) == word for form in self.paradigm(_lemma_of(guess)).forms)

    def _reads_as_woman(self, token: str, previous: str) -> bool:
        """Tell `где Кузнецова` and `Анну Кузнецову` from `у Кузнецова` and `книга Кузнецова` by the word before."""
        women = [parse for parse in self._parse(fold(token)) if _is_proper(parse) and "femn" in parse.tag]
        before = self._parse(fold(previous))[0].tag if _is_russian(previous) else None
        if before is not None and before.grammemes & {"Name", "Patr"} and previous[0].isupper():
            return "femn" in before
        governs = before is not None and (before.POS in ("PREP", "NOUN", "PRED") or "tran" in before)
        return not governs and any("nomn" in parse.tag and parse.score >= 0.1 for parse in women)

    def _is_name(self, word: str) -> bool:
        """Whether the dictionary knows a word as nothing but a name, so that it needs a capital however it is typed."""
        return self._morph.word_is_known(word) and all(map(_is_proper, self._parse(word)))

    def _is_place_in_capitals(self, word: str) -> bool:
        """True of сша. Other abbreviations are too often chat shorthand: спс is rarely a political party."""
        return len(word) > 2 and {"Abbr", "Geox"} in self._parse(word)[0].tag and self._is_name(word)

    def paradigm(self, lemma: str) -> Paradigm:
        if not _is_russian(lemma):
            return _unchanging(lemma)
        word = fold(lemma)
        parses = self._parse(word)
        known = self._morph.word_is_known(word)
        name = self._is_name(word) and "Abbr" not in parses[0].tag
        if (lemma.isupper() and ("Abbr" in parses[0].tag or not known)) or self._is_place_in_capitals(word):
            return _collect([(lemma.upper(), parse.tag) for parse in parses], [p.tag for p in _likely(parses)], [])
        heads = _heads(lemma, parses)
        if not known:
            return self._guess_paradigm(lemma, heads, parses)
        count = [_COUNTS.get(word, "many")] if word in _COUNTS or any(p.tag.POS == "NUMR" for p in heads) else []
        own = list(heads or parses)
        if word == "все":  # the dictionary files всё as a particle, apart from все
            own += [parse for parse in parses if parse.normal_form == "весь"]
        forms = [(_recase(form.word, lemma, name=name), form.tag) for form in (*own, *_inflections(lemma, heads))]
        return _collect(forms, [parse.tag for parse in _likely(heads or parses)], count)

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
            readings = [parse.tag for parse in _likely(heads)] if heads else [analogy[0][1]]
        else:
            readings = [parse.tag for parse in _likely(heads or parses)]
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
        return _collect([(_recase(text, lemma, name=False), tag) for text, tag in spelled], readings, ["unknown"])

    def _decline_by_analogy(self, word: str) -> list[tuple[str, Tag]]:
        for ending, model, cut in _MODEL_NOUNS:
            if regex.search(ending + "$", word) and len(word) > 2:
                stem = len(model) - cut
                lexeme = next(parse for parse in self._parse(model) if parse.normal_form == model).lexeme
                return [(word[: len(word) - cut] + form.word[stem:], form.tag) for form in lexeme]
        return []


@lru_cache(CACHE_SIZE)
def _respell(token: str) -> str:
    token = _STRESS.sub("", token.replace("ѐ", "е").replace("ѝ", "и"))
    if "/" in token or "@" in token:
        return token
    return _MIXED.sub(lambda match: match[0].translate(_LOOKALIKES) if _mostly_cyrillic(match[0]) else match[0], token)


def _mostly_cyrillic(word: str) -> bool:
    """True of `пpивет` with a Latin p; false of `XPшка`, where the Latin letters are meant."""
    return not regex.match(r"[A-Z]{2,}[а-я]", word)


def _is_russian(token: str) -> bool:
    return len(token) <= LONGEST_WORD and _RUSSIAN.fullmatch(token) is not None


def _is_proper(parse: Parse) -> bool:
    return not _PROPER.isdisjoint(parse.tag.grammemes)


@cache
def _kind(tag: Tag) -> str:
    part = "NAME" if _PROPER & tag.grammemes else "APRO" if "Apro" in tag else tag.POS or "UNKN"
    case = {"gen2": "gent", "acc2": "accs", "loc2": "loct"}.get(str(tag.case), tag.case)
    detail = case or ("impr" if "impr" in tag else tag.gender or tag.number if part == "VERB" else None)
    shape = "plur" if "plur" in tag else tag.gender
    return " ".join(filter(None, [part, detail, shape if part == "NOUN" else None]))


def _are_twins(first: Parse, second: Parse) -> bool:
    """`Хорошо` as an adverb and as a short adjective mean the same, and one lemma for both serves best."""
    shorts = [{"ADJS", "neut"} in parse.tag for parse in (first, second)]
    return any(shorts) and any(parse.tag.POS in ("ADVB", "PRED", "PRCL", "CONJ") for parse in (first, second))


def _likely(parses: Sequence[Parse]) -> list[Parse]:
    return [parse for parse in parses if parse.score >= parses[0].score / 10]


def _declines_regularly(parse: Parse) -> bool:
    """Whether a guess is a singular noun none of whose plural forms is spelled like it."""
    plurals = {form.word for form in parse.lexeme if "plur" in form.tag}
    return {"NOUN", "sing"} in parse.tag and bool(plurals) and parse.word not in plurals


def _has_unknown_prefix(parse: Parse) -> bool:
    return isinstance(parse.methods_stack[-1][0], pymorphy3.units.UnknownPrefixAnalyzer)


def _family(parse: Parse) -> str | None:
    """Which branch of a surname or patronymic a form belongs to: a man's, a woman's or the plural."""
    if _FAMILY_NAME.isdisjoint(parse.tag.grammemes):
        return None
    return "plur" if "plur" in parse.tag else "femn" if "femn" in parse.tag else "masc"


def _lemma_of(parse: Parse) -> str:
    """pymorphy's normal form, but in modern spelling, and keeping a surname's gender."""
    lemma: str = parse.normal_form
    if family := _family(parse):
        return next((form.word for form in parse.lexeme if _family(form) == family and "nomn" in form.tag), lemma)
    if lemma.endswith("ие") and parse.tag.POS == "NOUN":
        spellings = {form.word: form.tag for form in parse.lexeme if {"sing", "nomn"} in form.tag}
        modern = lemma[:-2] + "ье"
        if modern in spellings and ("V-ie" in spellings[lemma] or parse.word.startswith(modern[:-1])):
            return modern
    return lemma if parse.word == lemma else _MODERN_LEMMAS.get(lemma, lemma)


def _heads(lemma: str, parses: Sequence[Parse]) -> list[Parse]:
    """The readings under which a word is a lemma: ours, or pymorphy's own."""
    word = fold(lemma)
    heads = [
        parse
        for parse in parses
        if word in (fold(_lemma_of(parse)), fold(parse.normal_form)) and not parse.tag.grammemes & _UNWANTED
    ]
    # Homonyms are told apart by what the lemma shows: its ё, and whether it has a capital.
    heads = [parse for parse in heads if parse.word == lemma.lower()] or heads
    if lemma[0].isupper():
        return [parse for parse in heads if _is_proper(parse)] or heads
    return [parse for parse in heads if not _is_proper(parse) or parse.score >= parses[0].score / 4] or heads


def _inflections(lemma: str, heads: Sequence[Parse]) -> Iterable[Parse]:
    """The forms of each distinct lexeme. A surname keeps its gender, unless it is given as pymorphy gives it."""
    seen = set()
    for head in heads:
        whole_family = lemma.islower() and fold(head.normal_form) == fold(lemma)
        key = (head.normal_form, head.tag.POS, head.tag.grammemes & _PROPER, head.tag.animacy, head.tag.aspect)
        if (identity := (*key, head.tag.gender, head.tag.transitivity, head.methods_stack[0][2:3])) in seen:
            continue
        seen.add(identity)
        for form in head.lexeme:
            if _UNWANTED.isdisjoint(form.tag.grammemes) and (whole_family or _family(form) == _family(head)):
                yield form


@cache
def _inflection_tag(tag: Tag) -> str:
    return ",".join(sorted(tag.grammemes - _NOT_INFLECTION))


def _collect(forms: Iterable[tuple[str, Tag]], readings: Iterable[Tag], extra: Sequence[str]) -> Paradigm:
    tags: dict[str, dict[str, None]] = {}
    for text, tag in forms:
        tags.setdefault(text, {})[_inflection_tag(tag)] = None
    traits = frozenset(str(grammeme) for tag in readings for grammeme in tag.grammemes).union(extra)
    return Paradigm(tuple(Form(text, tuple(found)) for text, found in tags.items()), traits)


def _unchanging(token: str) -> Paradigm:
    """A number, a mark or a foreign word. Digits carry the same count class as the numeral they stand for."""
    if number := _NUMBER.fullmatch(token):
        tens, units = token[-2:-1], token[-1]
        count = "many" if tens == "1" or units not in "1234" else "one" if units == "1" else "few"
        traits = ["NUMB", "fraction" if number["fraction"] else count]
    else:
        traits = ["LATN" if is_word(token) else "PNCT"]
    return Paradigm((Form(token, (",".join(traits),)),), frozenset(traits))


def _recase(word: str, like: str, *, name: bool) -> str:
    """Give a word the capitals of another form of it. A name typed in lower case gets its own."""
    if like.islower() or (like.isupper() and name and len(like) > 1):
        if not name:
            return word
        return "-".join(part if part in ("на", "де", "эль") else part.capitalize() for part in word.split("-"))
    if like.isupper():
        return word.upper()
    parts, models = word.split("-"), like.split("-")
    if len(parts) != len(models):
        return word.capitalize()
    return "-".join(
        "".join(letter.upper() if model[i : i + 1].isupper() else letter for i, letter in enumerate(part))
        for part, model in zip(parts, models, strict=True)
    )
