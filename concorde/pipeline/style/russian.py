"""Russian gender, ты and вы, and tense: what a text shows, and which forms it must take instead."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from concorde.normalizer import Normalizer, fold, is_word
from concorde.pipeline.style.base import Address, Gender, Style
from concorde.pipeline.style.russian_clauses import (
    AGREEMENTS,
    CASES,
    FORMAL,
    GENDERS,
    INFORMAL,
    VARIANTS,
    ClauseReader,
    Parse,
    Setting,
    Word,
)

_GRAMMEME = {
    "masculine": "masc",
    "feminine": "femn",
    "informal": "sing",
    "formal": "plur",
    "past": "past",
    "present": "pres",
    "future": "futr",
}
_GENDER: dict[str | None, Gender] = {"masc": "masculine", "femn": "feminine"}
_ADDRESS: dict[str | None, Address] = {"sing": "informal", "plur": "formal"}
_OTHER_PRONOUN = {"ты": "вы", "твой": "ваш", "вы": "ты", "ваш": "твой"}
_OTHER_PRONOUN |= {"по-твоему": "по-вашему", "по-вашему": "по-твоему", "ты-то": "вы-то", "вы-то": "ты-то"}
_SELF_NAMING = {
    "masc": "мужчина парень мальчик мужик папа отец дедушка муж студент школьник пенсионер женат",
    "femn": "женщина девушка девочка мама мать бабушка жена студентка школьница пенсионерка домохозяйка замужем",
}


class Option(NamedTuple):
    """A word of the restyled text: a lemma, and those of its forms that the style allows."""

    lemma: str
    forms: tuple[str, ...]


class RussianStylist:
    """Narrows words to the forms that a style allows. Where several are left, the agreement network chooses."""

    def __init__(self, normalizer: Normalizer) -> None:
        self.clauses = ClauseReader(normalizer)

    def shown(self, tokens: Sequence[str], lemmas: Sequence[str]) -> tuple[Style, bool, Setting]:
        """Of a message: its speaker's gender and address, whether the gender is certain, and a reply's setting."""
        parse = self.clauses.parse(tokens, lemmas, Setting())
        own = [word for word in parse.words if word.owner == "speaker" and word.shown in GENDERS]
        certain = next((word.shown for word in own if word.named), None) or _self_named(parse.words)
        gender, number = certain or next((word.shown for word in own), None), _address(parse.words)
        things = {word.shown for word in parse.words if word.has("NOUN", "anim") and word.shown}
        setting = Setting(frozenset(filter(None, [gender, number])), frozenset(parse.others | things))
        return Style(_GENDER.get(gender), address=_ADDRESS.get(number)), bool(certain), setting

    def address(self, lemmas: Iterable[str]) -> Address | None:
        """The address that a line's pronouns agree on."""
        folded = set(map(fold, lemmas))
        informal, formal = not folded.isdisjoint(INFORMAL), not folded.isdisjoint(FORMAL)
        return None if informal == formal else "informal" if informal else "formal"

    def parse(self, tokens: Sequence[str], lemmas: Sequence[str], setting: Setting | None = None) -> Parse:
        """A text, ready to be restyled."""
        return self.clauses.parse(tokens, lemmas, setting or Setting())

    def needs_gender(self, parse: Parse, address: Address | None) -> bool:
        """Whether a text, put into that address, shows the listener's gender."""
        return any(
            word.owner == "listener" and _agreement(word, Style(address=address)) in GENDERS for word in parse.words
        )

    def changes(self, parse: Parse, style: Style, names: tuple[str, str] | None) -> dict[int, list[Option]]:
        """For each word that can't stay, those that take its place. `names` are one name, and another to put for it."""
        found = {
            i: options
            for i, word in enumerate(parse.words)
            if not word.quoted and (options := self._retense(parse.words, i, style) or self._readdress(word, style))
        }
        for i, word in enumerate(parse.words):
            if names and fold(word.lemma) == fold(names[0]):
                found[i] = self._rename(word, names[1])
        return found

    def requests(self, parse: Parse, address: Address) -> dict[int, list[Option]]:
        """A statement to the listener whose only verb is its opening infinitive is a request: an imperative."""
        found, tokens = dict[int, list[Option]](), [word.token for word in parse.words]
        for start, end in self.clauses.normalizer.spans(tokens):
            first, *rest = parse.words[start:end]
            plain = all(is_word(word.token) and not word.is_predicate and not word.has("VERB") for word in rest[:-1])
            if first.has("INFN") and plain and "?" not in tokens[end - 1] and any(word.address for word in rest):
                forms = self._forms(first.lemma, [{"impr", "excl", _GRAMMEME[address]}])
                found |= {start: [Option(first.lemma, forms)]} if forms and not rest[-1].has("VERB") else {}
        return found

    def _rename(self, word: Word, name: str) -> list[Option]:
        """Another name, in the same case."""
        wanted = [(tag & CASES) | {"sing"} for tag in word.tags if "sing" in tag]
        return [Option(part, self._forms(part, wanted) or (part,)) for part in name.split()]

    def _readdress(self, word: Word, style: Style) -> list[Option] | None:
        lemma, number = word.lemma, _GRAMMEME.get(style.address or "")
        if number and word.address and word.address != number:
            if fold(lemma) in _OTHER_PRONOUN:
                kept = CASES | (AGREEMENTS if word.has("ADJF") else frozenset())
                lemma, wanted = _OTHER_PRONOUN[fold(lemma)], [tag & kept for tag in word.tags]
            else:
                wanted = [
                    (tag & {"2per", "excl", "pres", "futr"}) | {"VERB", number}
                    for tag in word.tags
                    if tag & {"2per", "excl"}
                ]
        elif word.owner and (agreement := _agreement(word, style)) != word.shown:
            kept = frozenset({"VERB", "past", "ADJS", "PRTS", "ADJF", "PRTF", "actv", "pssv", "nomn"})
            kept |= set() if word.has("nomn") else {"datv"} if fold(lemma) in ("сам", "самый", "один") else {"ablt"}
            tags = [tag for tag in word.tags if word.is_predicate or tag & kept & CASES]
            wanted = [(tag & kept) | {str(agreement)} for tag in tags[:1]]
        else:
            return None
        return [Option(lemma, forms)] if (forms := self._forms(lemma, wanted)) else None

    def _retense(self, words: Sequence[Word], i: int, style: Style) -> list[Option] | None:
        """A perfective verb has no present, and an imperfective one makes its future with `быть`."""
        word, tense = words[i], _GRAMMEME.get(style.tense or "")
        if not tense or word.unreal:
            return None
        if word.has("INFN") and tense != "futr" and (helper := _helper_of(words, i)):
            return self._conjugate(word.lemma, helper, tense, style)
        if not word.has("VERB", "indc") or (word.has("impr") and not word.has("past") and not word.named):
            return None
        if word.lemma.lower() == "быть" and tense != "futr":
            has = any(other.token.lower() == "у" for other in words[max(0, i - 4) : i + 2])
            if any(_helper_of(words, j) is word for j in range(i + 1, min(i + 4, len(words)))) or (
                tense == "pres" and not has
            ):
                return [Option("", ())]
        tense = "futr" if tense == "pres" and word.has("perf") and not word.has("impf") else tense
        if word.has(tense):
            return None
        if tense == "futr" and not self._forms(word.lemma, [{"VERB", "futr"}]):
            return [*(self._conjugate("быть", word, tense, style) or []), Option(word.lemma, (word.lemma,))]
        return self._conjugate(word.lemma, word, tense, style)

    def _conjugate(self, lemma: str, like: Word, tense: str, style: Style) -> list[Option] | None:
        """A verb in a tense, for the subject that `like` has."""
        owner = like.owner or ("listener" if like.address else "speaker" if like.has("1per", "sing") else None)
        number = "plur" if like.has("VERB", "plur") else "sing"
        number = _GRAMMEME.get(style.address or "", number) if owner == "listener" else number
        gender = style.speaker_gender if owner == "speaker" else style.listener_gender if owner else None
        if tense == "past":
            detail = {_GRAMMEME[gender]} if gender and number == "sing" else set()
        else:
            detail = {"1per" if owner == "speaker" else "2per"} if owner else {"3per"} if number == "sing" else set()
        forms = self._forms(lemma, [{"VERB", tense, number} | detail])
        return [Option(lemma, forms)] if forms else None

    def _forms(self, lemma: str, wanted: Sequence[Iterable[str]]) -> tuple[str, ...]:
        return self.clauses.forms(lemma, tuple(map(frozenset, wanted)), VARIANTS)


def _agreement(word: Word, style: Style) -> str | None:
    """The gender that a word must show for its owner, or `plur`. A long adjective stays singular with вы."""
    if word.owner == "speaker":
        return _GRAMMEME.get(style.speaker_gender or "", word.shown)
    formal = style.address == "formal" or (style.address is None and word.shown == "plur")
    if formal and (word.is_predicate or fold(word.lemma) in ("сам", "один")):
        return "plur"
    return _GRAMMEME.get(style.listener_gender or "", word.shown if word.shown in GENDERS else "masc")


def _helper_of(words: Sequence[Word], i: int) -> Word | None:
    """The `буду` that makes a future of an infinitive."""
    for word in reversed(words[max(0, i - 3) : i] if words[i].has("INFN", "impf") else ()):
        if word.lemma.lower() == "быть" and word.has("futr"):
            return word
        if not any(map(word.has, ("ADVB", "NPRO", "PRCL"))):
            break
    return None


def _address(words: Sequence[Word]) -> str | None:
    """`Давайте на ты` asks for ты. Otherwise the last second person counts."""
    asked = [
        word for before, word in pairwise(words) if fold(before.token) == "на" and fold(word.token) in ("ты", "вы")
    ]
    return next((word.address for word in reversed(asked or words) if word.address), None)


def _self_named(words: Sequence[Word]) -> str | None:
    """The gender in `я девушка`, `я замужем` and `меня зовут Анна`."""
    keys = ["" if word.quoted else fold(word.token) for word in words]
    for i, word in enumerate(words):
        before = [
            key
            for key in keys[max(0, i - 3) : i]
            if key not in ("—", "-", "же", "вообще-то", "ведь", "тоже", "еще", "уже")
        ]
        if before[-1:] == ["я"] or (before[-2:] == ["я", "не"] and keys[i] in ("женат", "замужем")):
            for gender, nouns in _SELF_NAMING.items():
                if keys[i] in nouns.split():
                    return gender
        if (before[-1:] == ["я"] or set(before[-2:]) == {"меня", "зовут"}) and word.has("Name", "nomn", "sing"):
            genders = {name for tag in word.tags if "nomn" in tag for name in tag & {*GENDERS, "ms-f"}}
            if len(genders) == 1 and genders < GENDERS:
                return genders.pop()
    return None
