"""Russian rules for templates: names, counts, and adjectives with their nouns."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from concorde.normalizer import fold
from concorde.normalizer.russian.cases import SECOND_CASES
from concorde.pipeline.agreement.phrases import FIRM, LIKELY, SLIGHT, STRONG, Phrases, Rule
from concorde.pipeline.morphology import Tagged
from concorde.pipeline.style.russian_clauses import CASES, VARIANTS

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


class RussianPhrases(Phrases):
    """Animacy and gender count only in a form that shows them. A second locative or genitive is the first."""

    OPTIONAL: ClassVar = (_GENDERS, frozenset({"anim", "inan"}))
    SAME: ClassVar = SECOND_CASES
    FEW_FORMS = 3

    def find_rules(self) -> Iterator[Rule]:
        yield from (*self._names(self.groups), *self._noun_phrases(), *self._loose_adjectives())

    def never_changes(self, name: Sequence[str]) -> bool:
        """A woman's surname that ends in a consonant never changes: `Дарье Жук`, but `Олегу Жуку`."""
        women = [{"Name", "femn"} <= self.lexicon.normalizer.grammemes(part) for part in name]
        return any(women[:-1]) and not women[-1] and name[-1].istitle() and name[-1][-1] not in "ая"

    def open_forms(self, token: str, lemma: str, counted: bool) -> tuple[str, ...]:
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
            if not noun.is_a("NOUN"):
                continue
            start = end
            while start and words[start - 1].is_a("ADJF", "PRTF"):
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
                    words[i].is_a("PRTF") or fold(words[i].lemma) in _GOVERNING.split() for i in adjectives[-1:]
                )
                yield Rule(ways, SLIGHT if governs else LIKELY if self._follows_noun(start) else STRONG)

    def _loose_adjectives(self) -> Iterator[Rule]:
        """An adjective with no noun after it agrees with one before its comma, or with one that it is joined to."""
        words = self.words
        for i in self.forms:
            if not words[i].is_a("ADJF", "PRTF"):
                continue
            nouns = [
                j for j in range(max(0, i - 7), i) if words[j].is_a("NOUN") or (words[j].is_a("NPRO") and j == i - 2)
            ]
            if fold(words[i].lemma) == "который":
                yield Rule(
                    [{i: _kind(words[j]) | {n}, j: frozenset({n})} for j in nouns for n in ("sing", "plur")], LIKELY
                )
                continue
            if fold(words[i].lemma) not in _PREDICATES.split():
                yield Rule([{i: frozenset({part})} for part in ("ADJF", "PRTF")], SLIGHT)
            ahead = words[i + 1 : i + 3]
            if len(ahead) == 2 and fold(ahead[0].token) in ("и", "или", ",") and ahead[1].is_a("ADJF"):
                shapes = [shape | {gender} for shape in _SHAPES for gender in sorted(_GENDERS)]
                yield Rule([{i: shape, i + 2: shape} for shape in shapes], LIKELY)
            if self._follows_noun(i) and not (ahead and ahead[0].is_a("NOUN", "ADJF")):
                yield Rule([{i: shape | _kind(words[j]), j: shape} for j in nouns for shape in _SHAPES], LIKELY)

    def _follows_noun(self, i: int) -> bool:
        return i > 1 and self.words[i - 1].token == "," and self.words[i - 2].is_a("NOUN", "NPRO")

    def _predicate(self, i: int, digits: str, kind: frozenset[str]) -> Iterator[Rule]:
        """`Найдена 21 книга`, but `найдено 22 книги`."""
        if i in self.forms and self.words[i].has("PRTS"):
            shapes = [kind | {"sing"}] if _units(digits) == "1" else [frozenset({"neut", "sing"}), frozenset({"plur"})]
            yield Rule(
                [{i: shape, i + 2: frozenset({"nomn"} if _units(digits) == "1" else ())} for shape in shapes],
                FIRM,
            )


def _kind(noun: Tagged) -> frozenset[str]:
    """A noun's animacy, and its gender unless it has both."""
    return noun.tags[0] & {"anim", "inan", *(() if "ms-f" in noun.tags[0] else _GENDERS)}


def _digits(word: Tagged) -> str:
    """The number that governs what follows: `3–10` counts as 10, and `три` as 3."""
    last = word.token.rpartition("–")[2]
    return last if last.isdecimal() else {"два": "2", "две": "2", "три": "3", "четыре": "4"}.get(fold(last), "")


def _cases_after(word: str) -> list[str]:
    """The cases that a preposition governs; all of them after any other word."""
    return [case for case, words in _GOVERNED.items() if word in words.split()] or sorted(CASES)


def _units(digits: str) -> str:
    """The digit that governs: 11 to 19 count like 10."""
    return "0" if digits[-2:-1] == "1" else digits[-1]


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
