"""What Russian grammar says about the open words of a template, so that the network is held to it where it slips."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from concorde.normalizer import fold, is_word
from concorde.pipeline.agreement.template import Template
from concorde.pipeline.style.russian_clauses import CASES, VARIANTS, ClauseReader, Word

FIRM, STRONG, LIKELY, SLIGHT = 1000.0, 4.0, 1.7, 0.7
"""How much log-probability a rule may cost the network. The more exceptions it has, the less."""
_GOVERNED = {
    "gent": "без для до из из-за из-под от у около после против кроме среди вместо возле вокруг внизу ради нет с со",
    "datv": "к ко по благодаря согласно вопреки",
    "accs": "в во на за под про через по сквозь спустя",
    "ablt": "с со за под над перед между",
    "loct": "в во на о об при",
}
_MONTHS = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"
_KEPT_AS_TYPED = frozenset({"ADJS", "PRTS", "PRTF", "GRND", "COMP", "VERB", "actv", "pssv", "past", "impr"})
_GENDERS = frozenset({"masc", "femn", "neut"})
_SHAPES = [frozenset({case, number}) for case in sorted(CASES) for number in ("sing", "plur")]
# Adjectives that take a noun of their own, as in `полный воды`, and those that are mostly used in the short form.
_GOVERNING = "полный похожий равный подобный достойный довольный верный чуждый свойственный знакомый благодарный"
_PREDICATES = (
    "нужный должный готовый согласный правый занятый уверенный виноватый важный необходимый доступный свободный"
)
_SAME = {"loc2": "loct", "gen2": "gent", "acc2": "accs"}

Way = dict[int, frozenset[str]]
"""For some places, the grammemes that the word there has."""


class Rule(NamedTuple):
    """Some words must be in one of these ways."""

    ways: list[Way]
    margin: float


class Phrases:
    """One template's open words: their lemmas, the forms that they may take, and the rules that bind them."""

    def __init__(self, template: Template, lexicon: ClauseReader) -> None:
        self.lexicon, tokens = lexicon, template.tokens
        self.lemmas, self.forms = lexicon.normalizer.lemmatize(tokens), dict[int, tuple[str, ...]]()
        # A braced adjective is not in its form yet, and would mislead the reading of the noun after it.
        unformed = {i for group in template.groups for i in group if "ADJF" in lexicon.normalizer.grammemes(tokens[i])}
        others = [i for i in range(len(tokens)) if i not in unformed]
        for i, lemma in zip(others, lexicon.normalizer.lemmatize([tokens[i] for i in others]), strict=True):
            self.lemmas[i] = lemma if fold(lemma) != fold(self.lemmas[i]) else self.lemmas[i]
        for group in template.groups:
            headed = False  # in `{список покупок}`, what follows the noun is already in its form
            for i in group:
                dependent = headed and fold(self.lemmas[i]) != fold(tokens[i])
                if is_word(tokens[i]) and not dependent and not self._is_her_surname(tokens[group.start : i + 1]):
                    self.lemmas[i] = lexicon.lemma(tokens[i], self.lemmas[i])
                    self.forms[i] = self._open_forms(
                        tokens[i], self.lemmas[i], any(t[0].isdecimal() for t in tokens[:i])
                    )
                    headed |= tokens[i].islower() and "NOUN" in lexicon.normalizer.grammemes(tokens[i])
        self.words = [
            Word(token, lemma, lexicon.tags(token, lemma)) for token, lemma in zip(tokens, self.lemmas, strict=True)
        ]
        self.rules = [
            rule
            for rule in (*self._names(template.groups), *self._noun_phrases(), *self._loose_adjectives())
            if rule.ways
        ]

    @property
    def has_witness(self) -> bool:
        """Whether a fixed word that inflects comes after an open one, and so can speak against a form."""
        later = range(min(self.forms, default=len(self.words)), len(self.words))
        return any(i not in self.forms and len(self.lexicon.paradigm(self.lemmas[i]).forms) > 3 for i in later)

    def cost(self, words: Sequence[str]) -> float:
        """The sum of the margins of the rules that a filling breaks."""
        return sum(rule.margin for rule in self.rules if not any(self._fits(words, way) for way in rule.ways))

    def narrowed(self) -> dict[int, tuple[str, ...]]:
        """The forms of each open word that the firm rules leave."""
        forms = self.forms.copy()
        for ways, margin in self.rules:
            for i in ways[0].keys() & forms.keys() if margin == FIRM else ():
                forms[i] = tuple(f for f in forms[i] if any(self._has(f, i, way[i]) for way in ways)) or forms[i]
        return forms

    def _fits(self, words: Sequence[str], way: Way) -> bool:
        return all(self._has(words[i], i, wanted) for i, wanted in way.items())

    def _has(self, form: str, i: int, wanted: frozenset[str]) -> bool:
        """Animacy and gender count only in a form that shows them. A second locative or genitive is the first."""
        return any(
            wanted - _unshown(tag) <= tag | {_SAME.get(name, name) for name in tag}
            for tag in self.lexicon.tags(form, self.lemmas[i])
        )

    def _is_her_surname(self, name: Sequence[str]) -> bool:
        """A woman's surname that ends in a consonant never changes: `Дарье Жук`, but `Олегу Жуку`."""
        women = [{"Name", "femn"} <= self.lexicon.normalizer.grammemes(part) for part in name]
        return any(women[:-1]) and not women[-1] and name[-1].istitle() and name[-1][-1] not in "ая"

    def _open_forms(self, token: str, lemma: str, counted: bool) -> tuple[str, ...]:
        """No archaic spelling or superlative that wasn't typed; `{найден}` stays short and `{покупки}` plural."""
        typed = self.lexicon.tags(token, lemma)
        first = next((tag for tag in typed if "nomn" in tag), typed[0] if typed else frozenset[str]())
        kept = frozenset() if fold(token) == fold(lemma) else first & (_KEPT_AS_TYPED | {"Supr"})
        if first >= {"NOUN", "nomn", "plur"} and fold(token) != fold(lemma) and not counted:
            kept |= {"plur"}
        return self.lexicon.forms(lemma, (kept,), VARIANTS - first) or (token,)

    def _names(self, groups: Sequence[range]) -> Iterator[Rule]:
        """The parts of a name share a case, and keep the number and the gender that they were typed in."""
        for group in groups:
            for is_name, run in groupby(group, lambda i: i in self.forms and self.words[i].token[0].isupper()):
                typed = {i: next((tag for tag in self.words[i].tags if "nomn" in tag), None) for i in run}
                marks = {
                    i: tag & {"sing", "plur", *_GENDERS}
                    for i, tag in typed.items()
                    if tag and len(self.forms.get(i, ())) > 1
                }
                named = any(self.words[i].has(kind) for i in typed for kind in ("Name", "Surn", "Geox"))
                if is_name and marks and (named or len(marks) > 1):
                    cases = _cases_after(fold(self.words[min(typed) - 1].token) if min(typed) else "")
                    yield Rule([{i: own | {case} for i, own in marks.items()} for case in cases], FIRM)

    def _noun_phrases(self) -> Iterator[Rule]:
        """Adjectives agree with the noun that follows them, and all of them with a number that comes before."""
        words = self.words
        for end, noun in enumerate(words):
            if not _is(noun, "NOUN"):
                continue
            start = end
            while start and _is(words[start - 1], "ADJF", "PRTF"):
                start -= 1
            adjectives = [i for i in range(start, end) if fold(words[i].lemma) not in ("который", "сам")]
            if self.forms.keys().isdisjoint([*adjectives, end]):
                continue
            while (
                end not in self.forms and adjectives[0] not in self.forms
            ):  # in `данные {частный} лиц`, only the open one
                adjectives.pop(0)
            kind, digits = _kind(noun), _digits(words[start - 1]) if start else ""
            before = "".join(fold(word.token) for word in words[: start - bool(digits)][-1:])
            if digits and noun.token.islower() and noun.lemma not in _MONTHS.split():
                ways = [dict.fromkeys(adjectives, a) | {end: n} for a, n in _counted(digits, before, kind)]
                yield Rule(ways, FIRM if adjectives and end in self.forms else LIKELY)
                yield from self._predicate(start - 2, digits, kind)
            elif not digits and not (start and words[start - 1].has("NUMR")):
                shapes = [shape for shape in _SHAPES if not shape.isdisjoint(_cases_after(before))]
                ways = [dict.fromkeys(adjectives, shape | kind) | {end: shape} for shape in shapes]
                if adjectives and fold(words[adjectives[0]].lemma) in _PREDICATES.split():
                    ways += [{adjectives[0]: kind | {"ADJS", n}, end: frozenset({"nomn", n})} for n in ("sing", "plur")]
                governs = any(
                    _is(words[i], "PRTF") or fold(words[i].lemma) in _GOVERNING.split() for i in adjectives[-1:]
                )
                yield Rule(ways, SLIGHT if governs else LIKELY if self._follows_noun(start) else STRONG)

    def _loose_adjectives(self) -> Iterator[Rule]:
        """An adjective with no noun after it agrees with one before its comma, or with one that it is joined to."""
        words = self.words
        for i in self.forms:
            if not _is(words[i], "ADJF", "PRTF"):
                continue
            nouns = [
                j for j in range(max(0, i - 7), i) if _is(words[j], "NOUN") or (_is(words[j], "NPRO") and j == i - 2)
            ]
            if fold(words[i].lemma) == "который":
                yield Rule(
                    [{i: _kind(words[j]) | {n}, j: frozenset({n})} for j in nouns for n in ("sing", "plur")], LIKELY
                )
                continue
            if fold(words[i].lemma) not in _PREDICATES.split():
                yield Rule([{i: frozenset({part})} for part in ("ADJF", "PRTF")], SLIGHT)
            ahead = words[i + 1 : i + 3]
            if len(ahead) == 2 and fold(ahead[0].token) in ("и", "или", ",") and _is(ahead[1], "ADJF"):
                shapes = [shape | {gender} for shape in _SHAPES for gender in sorted(_GENDERS)]
                yield Rule([{i: shape, i + 2: shape} for shape in shapes], LIKELY)
            if self._follows_noun(i) and not (ahead and _is(ahead[0], "NOUN", "ADJF")):
                yield Rule([{i: shape | _kind(words[j]), j: shape} for j in nouns for shape in _SHAPES], LIKELY)

    def _follows_noun(self, i: int) -> bool:
        return i > 1 and self.words[i - 1].token == "," and _is(self.words[i - 2], "NOUN", "NPRO")

    def _predicate(self, i: int, digits: str, kind: frozenset[str]) -> Iterator[Rule]:
        """`Найдена 21 книга`, but `найдено 22 книги`."""
        if i in self.forms and self.words[i].has("PRTS"):
            shapes = [kind | {"sing"}] if _units(digits) == "1" else [frozenset({"neut", "sing"}), frozenset({"plur"})]
            yield Rule(
                [{i: shape, i + 2: frozenset({"nomn"} if _units(digits) == "1" else ())} for shape in shapes],
                FIRM,
            )


def _is(word: Word, *parts: str) -> bool:
    """Whether a word's likeliest reading is of one of these parts of speech."""
    return bool(word.tags) and not word.tags[0].isdisjoint(parts)


def _kind(noun: Word) -> frozenset[str]:
    """A noun's animacy, and its gender unless it has both."""
    return noun.tags[0] & {"anim", "inan", *(() if "ms-f" in noun.tags[0] else _GENDERS)}


def _digits(word: Word) -> str:
    """The number that governs what follows: `3–10` counts as 10, and `три` as 3."""
    last = word.token.rpartition("–")[2]
    return last if last.isdecimal() else {"два": "2", "две": "2", "три": "3", "четыре": "4"}.get(fold(last), "")


def _cases_after(word: str) -> list[str]:
    """The cases that a preposition governs; all of them after any other word."""
    return [case for case, words in _GOVERNED.items() if word in words.split()] or sorted(CASES)


def _units(digits: str) -> str:
    """The digit that governs: 11 to 19 count like 10."""
    return "0" if digits[-2:-1] == "1" else digits[-1]


def _unshown(tag: frozenset[str]) -> frozenset[str]:
    groups = _GENDERS, frozenset({"anim", "inan"})
    return frozenset().union(*(group for group in groups if tag.isdisjoint(group)))


def _counted(digits: str, before: str, kind: frozenset[str]) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """The grammemes of the adjectives and of the noun after a number, in each case that the word before it allows."""
    units = _units(digits)
    many, few = frozenset({"gent", "plur"}), frozenset({"gent", "sing"})
    for case in _cases_after(before):
        if units == "1":
            yield kind | {case, "sing"}, frozenset({case, "sing"})
        elif case not in ("nomn", "accs"):
            yield frozenset({case, "plur"}), frozenset({case, "plur"})
        elif units not in "234" or (case == "accs" and "anim" in kind and len(digits) == 1):
            yield many, many
        else:
            yield from ((frozenset({one, "plur"}), few) for one in ("gent", "nomn" if "femn" in kind else "gent"))
