"""Just enough Russian syntax to tell which words agree with the speaker, and which with the listener."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from concorde.normalizer import fold, is_word
from concorde.pipeline.morphology import Morphology, Tagged

Person = Literal["speaker", "listener"]

AGREEMENTS = frozenset({"masc", "femn", "neut", "plur"})
GENDERS = frozenset({"masc", "femn"})
CASES = frozenset({"nomn", "gent", "datv", "accs", "ablt", "loct"})
VARIANTS = frozenset({"Infr", "Arch", "Litr", "Supr", "Cmp2", "V-oy", "V-ey", "V-be", "V-bi", "V-ie", "V-en", "V-ej"})
"""Marks of the forms that nobody expects unasked: `книгою`, `зданье`, `новейший`."""
INFORMAL, FORMAL = frozenset({"ты", "ты-то", "твой", "по-твоему"}), frozenset({"вы", "вы-то", "ваш", "по-вашему"})
_SUBJECTS: dict[str, Person] = {"я": "speaker", "ты": "listener", "вы": "listener"}
_DATIVES: dict[str, Person] = {"мне": "speaker", "тебе": "listener", "вам": "listener"}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONJUNCTIONS = _words("и а но или если когда пока чтобы хотя зато потому поэтому что")
_LINKS = _words("и а но что как где когда куда откуда почему зачем сколько какой кто чем если пока")
_ASKING = _words("бы ли когда-нибудь какой что где куда почему сколько зачем")
_NOT_IMPERATIVES = _words("нашли пришли суши")
_NOT_SUBJECTS = _words("молодец умница привет")
_TIMES = _words("день вечер час год месяц ночь раз")
_OTHERS = {
    "кто": "masc",
    "никто": "masc",
    "кто-то": "masc",
    "кто-нибудь": "masc",
    "он": "masc",
    "она": "femn",
    "они": "plur",
    "мы": "plur",
}
_COPULAS = _words("быть стать казаться оказаться остаться оставаться чувствовать выглядеть бывать")
# Verbs and short adjectives whose unspoken subject is a thing or someone else: `Понравился?`
_OF_THINGS = _words(
    """понравиться обойтись получиться пройти оказаться попасться удаться стоить запомниться найтись сломаться подойти
    пригодиться закончиться кончиться начаться случиться зайти выдаться сгореть пропасть открыться включиться прижиться
    нужный важный нравиться длиться появиться достаться"""
)
# Their object is the person, so a thing beside them is the subject: `Фильм удивил?`
_MOVING = _words(
    "удивить порадовать впечатлить зацепить расстроить огорчить обрадовать подвести вымотать утомить напугать"
)
# What a speaker says of themselves without a pronoun.
_OF_SELF = _words(
    """рад готовый понять согласный уверенный запомнить благодарный признательный польстить тронуть виноватый ошибиться
    забыть довольный счастливый учесть принять услышать перепутать"""
)
_ASIDES = _words("думать надеяться видеть понимать знать верить бояться слышать рад уверенный")
# Second persons that address nobody.
_SAYINGS = _words("поделаешь попишешь поспоришь прикажешь вернешь угодишь подумаешь пожалуй поди")
# Words that the lexicon takes for something else, though in talk they nearly always agree with someone.
_IN_TALK = {"здравствуй": "здравствовать", "здравствуйте": "здравствовать", "давай": "давать", "давайте": "давать"}
_IN_TALK |= {
    "рада": "рад",
    "рад": "рад",
    "извини": "извинить",
    "извините": "извинить",
    "прости": "простить",
    "простите": "простить",
}
_AFTER_PRONOUN = {"прав": "правый", "права": "правый", "знаком": "знакомый", "дорог": "дорогой"}
_BETWEEN = _words("не тоже совершенно абсолютно был была очень же ведь")
_QUOTES = {"«": "»", "„": "“", '"': '"'}


@dataclass
class Word(Tagged):
    """A word of a clause."""

    quoted: bool = False
    owner: Person | None = None
    """Whose gender or number it shows."""
    named: bool = False
    """Whether that person is named in its sentence, and not just implied."""
    unreal: bool = False
    """Whether its clause is a wish or a condition, whose past tense is no tense."""

    @property
    def shown(self) -> str | None:
        """Its gender, or `plur`."""
        return next((name for tag in self.tags for name in ("plur", "masc", "femn", "neut") if name in tag), None)

    @property
    def is_predicate(self) -> bool:
        """Whether it is a past or a short form, which agrees with its subject in gender."""
        return self.has("VERB", "past") or self.has("ADJS") or self.has("PRTS")

    @property
    def address(self) -> str | None:
        """`sing` or `plur`, if it is a pronoun or a verb of the second person."""
        if self.quoted or fold(self.token) in _SAYINGS:
            return None
        if (lemma := fold(self.lemma)) in INFORMAL | FORMAL:
            return "sing" if lemma in INFORMAL else "plur"
        second = [tag for tag in self.tags if "VERB" in tag and not tag.isdisjoint({"2per", "excl"})]
        return ("sing" if "sing" in second[0] else "plur") if second else None


class Setting(NamedTuple):
    """What the message before a text shows, which decides whom a verb without a subject is about."""

    listener: frozenset[str] = frozenset()
    """The gender in which the listener spoke of themselves, and `plur` if they said вы."""
    others: frozenset[str] = frozenset()
    """The genders of the other people and things that were subjects."""


@dataclass
class Parse:
    """A text's words, and the genders of its third-person subjects."""

    words: list[Word]
    others: set[str] = field(default_factory=set)


class ClauseReader(Morphology):
    """Gives each predicate its owner."""

    def parse(self, tokens: Sequence[str], lemmas: Sequence[str], setting: Setting) -> Parse:
        """Read a text, given its lemmas."""
        keys, words = list(map(fold, tokens)), []
        for i, (token, lemma) in enumerate(zip(tokens, lemmas, strict=True)):
            personal = keys[i] in _AFTER_PRONOUN and any(key in _SUBJECTS for key in keys[max(0, i - 2) : i])
            personal = personal and all(key in _SUBJECTS or key in _BETWEEN for key in keys[i - 1 : i])
            lemma = _AFTER_PRONOUN[keys[i]] if personal else _IN_TALK.get(keys[i], lemma)
            if "impr" in self.normalizer.grammemes(token) and keys[i] not in _NOT_IMPERATIVES:
                lemma = self.normalizer.lookup(token)  # the choice between homonyms learned from news, which has few
            words.append(Word(token, lemma, self.tags(token, lemma)))
        closing = None
        for word in words:
            word.quoted = closing is not None
            closing = None if word.token == closing else closing or _QUOTES.get(word.token)
        parse = Parse(words)
        for start, end in self.normalizer.spans(tokens):
            own, subjects = [word for word in words[start:end] if not word.quoted], list[tuple[str, bool]]()
            for clause in _clauses(own):
                _read_clause(clause, subjects, _asks(tokens[start:end], own), setting, parse.others)
        return parse


def _asks(tokens: Sequence[str], words: Sequence[Word]) -> bool:
    """People leave the mark out of `а в риме бывал` and `что выбрал бы`."""
    if not is_word(tokens[-1]) or not words:
        return "?" in "".join(tokens[-3:])
    lemmas = [fold(word.lemma) for word in words]
    return lemmas[0] == "а" or not _ASKING.isdisjoint(
        [lemmas[words[0].has("PREP") and len(words) > 1], *(one for one in lemmas if one not in _LINKS)]
    )


def _clauses(sentence: Sequence[Word]) -> Iterator[list[Word]]:
    clause: list[Word] = []
    for word in sentence:
        key = fold(word.token)
        turns = key in _SUBJECTS and any(
            _person(other, None) not in (None, _SUBJECTS[key]) for other in clause if other.has("VERB")
        )
        if clause and (turns or not is_word(key) or key in _CONJUNCTIONS):
            yield clause
            clause = []
        if is_word(word.token):
            clause.append(word)
    if clause:
        yield clause


def _read_clause(
    clause: list[Word], subjects: list[tuple[str, bool]], asks: bool, setting: Setting, others: set[str]
) -> None:
    """`subjects` are those of the sentence so far: a person or a gender, and whether it was named."""
    persons = [(i, person) for i, word in enumerate(clause) if (person := _person(word, clause[i - 1] if i else None))]
    linked = fold(clause[0].lemma) in _LINKS or any(fold(word.token) == "ли" for word in clause) or asks
    earlier = [
        ("listener" if who == "addressee" else who, named) for who, named in subjects if linked or who != "addressee"
    ]
    aside = len(clause) <= 2 and fold(clause[-1].lemma) in _ASIDES
    for i, word in enumerate(clause):
        word.unreal = any(fold(other.token) in ("бы", "б", "чтобы", "чтоб") for other in clause)
        if not word.is_predicate or word.shown in (None, "neut"):
            continue
        if persons:
            word.owner, word.named = min(persons, key=lambda found: (found[0] > i, abs(found[0] - i)))[1], True
        elif _has_own_subject(word, clause, asks):
            subjects.append((str(word.shown), True))
            others.add(str(word.shown))
        elif fold(word.lemma) not in _OF_THINGS or earlier[-1:] == [("speaker", True)]:
            personal = word.unreal or any(fold(other.token) == "не" for other in clause)
            word.owner, word.named = _implied(
                word, earlier, asks, personal, Setting(setting.listener, setting.others | others)
            )
        if word.owner == "speaker" and word.shown == "plur":
            word.owner = None
    owners = [(word.owner, word.named) for word in clause if word.owner] or [(person, True) for _, person in persons]
    if not owners and not any(word.is_predicate or word.has("VERB") for word in clause):  # `Свет хотя бы включён?`
        subjects += [
            (str(word.shown), True)
            for word in clause[-1:]
            if word.is_a("NOUN") and word.has("nomn") and word.lemma.lower() not in _NOT_SUBJECTS | _TIMES
        ]
    if not aside:
        # `Извини, уснул`: only a clause that hangs on an imperative shares its subject.
        imperative = bool(persons) and all(clause[i].has("VERB") and clause[i].address for i, _ in persons)
        subjects += [("addressee", True)] if imperative else [(str(owner), named) for owner, named in owners[-1:]]
    _read_adjectives(clause, owners[-1] if owners else None)


def _person(word: Word, before: Word | None) -> Person | None:
    """The person that a pronoun or a conjugated verb makes the subject. `На вы` is no subject."""
    if fold(word.token) in _SUBJECTS:
        return None if before and before.has("PREP") else _SUBJECTS[fold(word.token)]
    if word.has("VERB") and word.address:
        return "listener"
    return "speaker" if word.has("VERB", "1per", "sing") else None


def _has_own_subject(predicate: Word, clause: list[Word], asks: bool) -> bool:
    """A thing's nominative looks like its accusative. After a transitive verb, or in a question, it is the object."""
    transitive = predicate.has("VERB", "tran") and fold(predicate.lemma) not in _MOVING
    transitive &= not any(fold(word.token) in ("меня", "тебя", "вас", "нас") for word in clause)
    wanted = ("plur",) if predicate.shown == "plur" else ("sing", str(predicate.shown))
    governed = after = False
    for word in clause:
        lemma, is_object = (
            fold(word.lemma),
            transitive and (after or asks) and word.has("accs") and not word.has("NOUN", "anim"),
        )
        is_object |= lemma == "друг" and sum(other.lemma == "друг" for other in clause) > 1
        if _OTHERS.get(fold(word.token)) == predicate.shown:
            return True
        if word is not predicate and not governed and not is_object and lemma not in _NOT_SUBJECTS:
            pronoun = lemma in ("который", "этот", "тот", "каждый", "твой", "ваш") and word.has("nomn", *wanted)
            fits = word.has("nomn", *wanted) or word.has("nomn", "ms-f", wanted[0])
            if pronoun or (word.is_a("NOUN") and fits) or word.has("LATN"):
                return True
        # Nor is a noun the subject in `устал как собака` or `весь день работал`.
        spans_time = lemma in ("весь", "целый", "каждый") and any(fold(other.lemma) in _TIMES for other in clause)
        governed = word.has("PREP") or (after and lemma == "как") or spans_time or (governed and word.has("ADJF"))
        after |= word is predicate
        transitive |= after and word.has("INFN")  # `рад продолжить разговор`
    return False


def _implied(
    word: Word, subjects: Sequence[tuple[str, bool]], asks: bool, personal: bool, setting: Setting
) -> tuple[Person | None, bool]:
    """The owner of a predicate with no subject: the sentence's last one that fits, or else whoever is likeliest.

    A `personal` statement, with `не` or `бы`, is nearly always the speaker's own: `Не пробовал`.
    """
    for subject, named in reversed(subjects):
        if subject == word.shown:
            return None, False
        if subject == "listener" or (subject == "speaker" and word.shown != "plur" and not (asks and not named)):
            return "listener" if subject == "listener" else "speaker", named
    of_self = fold(word.lemma) == "угадать" if asks else personal or fold(word.lemma) in _OF_SELF
    if of_self and word.shown not in {"plur", *(setting.listener | setting.others) - {"masc"}}:
        return "speaker", False
    if word.shown in setting.listener and (asks or word.shown != "plur"):
        return "listener", False
    if word.shown in setting.others or word.shown == "plur" or (asks and setting.listener & GENDERS):
        return None, False
    # The lexicon finds short adjectives in many a noun, so a masculine one needs more to go on.
    return "listener" if asks else "speaker" if word.has("VERB") or word.shown == "femn" else None, False


def _read_adjectives(clause: list[Word], owner: tuple[Person, bool] | None) -> None:
    """`Я добрый`, `был усталым`, `попробуй сам` and `мне самому`: with no noun, an adjective is the subject's."""
    verbs = [word for word in clause if word.has("VERB") or word.has("INFN")]
    datives = [_DATIVES[key] for word in clause if (key := fold(word.token)) in _DATIVES]
    copular = all(fold(verb.lemma) in _COPULAS for verb in verbs)
    for i, word in enumerate(clause):
        if word.is_predicate or not (word.has("ADJF") or word.has("PRTF")) or (i and clause[i - 1].has("PREP")):
            continue
        lemma, rest = fold(word.lemma), clause[i + 1 :]
        alone = lemma in ("сам", "самый", "один") and not (rest and (rest[0].has("NOUN") or rest[0].has("ADJF")))
        if alone and word.has("datv") and datives:
            word.owner, word.named = datives[0], True
            continue
        if lemma == "сам":
            free = word.has("nomn") and not (rest and rest[0].has("NOUN", "nomn", str(word.shown)))
        elif any(other.has("NOUN") for other in rest[:3]) and not rest[0].has("PREP"):
            free = False
        elif lemma == "один":
            free = word.has("nomn") and not any(verb.has("tran") for verb in verbs)
        else:
            plain = not word.has("Apro") or (lemma in ("такой", "какой") and any(o.has("ADJF") for o in rest))
            free = plain and copular and (word.has("nomn") or (bool(verbs) and word.has("ablt")))
            free &= not any(other.has("NOUN", "nomn") for other in clause[:i])
        if free and owner and word.shown != "neut" and (word.shown != "plur" or lemma in ("сам", "один")):
            word.owner, word.named = owner
