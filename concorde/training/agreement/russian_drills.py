"""Extra agreement examples, cut from real Russian sentences, for what the corpora hold too little of.

Written text spells out few counts, and its dialogues rarely answer with a bare phrase; chat does both all the time.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from concorde.normalizer import Normalizer, fold, is_word

Tokens = tuple[str, ...]
Drill = tuple[Tokens, Tokens]
"""A question, which may be empty, and a sentence."""

_CASES = {
    "nomn": "nomn",
    "gent": "gent",
    "datv": "datv",
    "accs": "accs",
    "ablt": "ablt",
    "loct": "loct",
    "loc2": "loct",
}
_PRONOUNS = {
    "nomn": ("кто", "что"),
    "gent": ("кого", "чего"),
    "datv": ("кому", "чему"),
    "accs": ("кого", "что"),
    "ablt": ("кем", "чем"),
    "loct": ("ком", "чём"),
}
_PREPOSITIONS = {
    "gent": "без для до из из-за от у около после против с со",
    "datv": "к ко по",
    "accs": "в во на за под про через",
    "ablt": "с со за под над перед",
    "loct": "в во на о об при",
}
_ADVERBS = {
    ("в", "loct"): "где",
    ("на", "loct"): "где",
    ("под", "ablt"): "где",
    ("в", "accs"): "куда",
    ("на", "accs"): "куда",
    ("к", "datv"): "куда",
    ("из", "gent"): "откуда",
    ("с", "gent"): "откуда",
}
_ENDINGS = {"one": [1], "few": [2, 3, 4], "many": [0, 5, 6, 7, 8, 9]}
_COUNTED_IRREGULARLY = ("год", "человек", "раз", "ребёнок", "время")
_GENDERS = {"masc", "femn", "neut"}
_CONSONANTS = "бвгджзклмнпрстфхцчшщ"
_NONSENSE = ("б", "жм", "хл", "зв", "фр", "шн")


class Phrase(NamedTuple):
    """A noun phrase taken out of a sentence."""

    preposition: Tokens
    words: Tokens
    case: str
    before: Tokens
    after: Tokens


class RussianDrills:
    """Makes drills from tokenised sentences."""

    def __init__(self, normalizer: Normalizer, chance: random.Random) -> None:
        self.normalizer, self.chance = normalizer, chance
        self._paradigm = cache(normalizer.paradigm)
        self._readings = cache(self._find_readings)

    def make(self, sentences: Sequence[Tokens], most: int) -> list[Drill]:
        """Up to `most` drills of each kind."""
        short = [sentence for sentence in sentences if 3 <= len(sentence) <= 12]
        phrases = [phrase for sentence in short for phrase in self._phrases(sentence)]
        kinds = [
            [drill for sentence in sentences if len(sentence) <= 16 for drill in self._counts(sentence)],
            list(self._bare_answers(phrases)),
            list(self._adjective_answers(phrases)),
            [drill for sentence in self.chance.sample(short, len(short) // 20) for drill in self._new_word(sentence)],
            list(self._echoes(short)),
            list(self._counted_phrases(self.chance.sample(phrases, len(phrases) // 4))),
            list(self._people(phrases, sentences)),
        ]
        return [drill for kind in kinds for drill in self.chance.sample(kind, min(most, len(kind)))]

    def _find_readings(self, token: str) -> list[frozenset[str]]:
        """A token's tags under its likeliest lemma, each with what holds for the whole word."""
        paradigm = self._paradigm(self.normalizer.lookup(token))
        traits = paradigm.traits & {"tran", "one", "few", "many", "Apro", "PREP"}
        tags = [tag for form in paradigm.forms if fold(form.text) == fold(token) for tag in form.tags]
        return [traits.union(tag.split(",")) for tag in tags]

    def _is(self, token: str, *grammemes: str) -> bool:
        readings = self._readings(token)
        return bool(readings) and readings[0].issuperset(grammemes)

    def _count_class(self, token: str) -> str | None:
        if token.isdigit() or self.normalizer.lookup(token) in ("оба", "полтора", "несколько", "много", "сколько"):
            return None
        counts = self._is(token, "NUMR") or (self._is(token, "one") and self._is(token, "sing"))
        return next((name for name in _ENDINGS if counts and self._is(token, name)), None)

    def _counts(self, sentence: Tokens) -> Iterator[Drill]:
        """`Купил две новые книги` gives `Купил 42 новые книги`, and `две новые книги` alone."""
        for i, token in enumerate(sentence[:-1]):
            if not (count := self._count_class(token)):
                continue
            start, end = i, i + 1
            while start and self._count_class(sentence[start - 1]):
                start -= 1
            while end < len(sentence) - 1 and self._is(sentence[end], "ADJF"):
                end += 1
            if not self._is(sentence[end], "NOUN"):
                continue
            yield (), (*sentence[:start], self._digits(count), *sentence[i + 1 :])
            if start and self._is(sentence[start - 1], "PREP"):
                yield (), (sentence[start - 1], self._digits(count), *sentence[i + 1 : end + 1])
            if all("nomn" in self._cases(word) for word in (sentence[i : end + 1] if count == "one" else [token])):
                yield (), (self.chance.choice([token, self._digits(count)]), *sentence[i + 1 : end + 1])

    def _digits(self, count: str) -> str:
        if count == "many" and self.chance.random() < 0.3:
            return str(self.chance.choice([0, 0, 0, 100, 200, 1000]) + self.chance.randint(11, 19))
        tens = self.chance.choice(
            [0, self.chance.randint(2, 9), self.chance.randint(2, 9), self.chance.randint(10, 99)]
        )
        return str(10 * (tens + (tens % 10 == 1)) + self.chance.choice(_ENDINGS[count]))

    def _counted_phrases(self, phrases: Sequence[Phrase]) -> Iterator[Drill]:
        """`Он пишет синей ручкой.` gives `Он пишет 3 синими ручками.`, and `15 синих ручек` alone."""
        usable = [phrase for phrase in phrases if len(phrase.words) <= 2 and phrase.words[-1].islower()]
        adjectives = [p.words[0].lower() for p in usable if len(p.words) == 2 and not self._is(p.words[0], "Apro")]
        for preposition, words, case, before, after in usable if adjectives else ():
            adjective, noun = self.chance.choice(adjectives), words[-1]
            preposition = tuple(map(self.normalizer.lookup, preposition))
            frames = [(case, (*before, *preposition), (*after, "."))] if case != "nomn" else []
            frames.append((case, preposition, ()) if preposition else ("nomn", (), ()))
            if self.chance.random() < 0.3:
                owner = self.chance.choice(["меня", "тебя", "него", "неё", "нас", "вас", "них"])
                frames.append(("nomn", self.chance.choice([("у", owner), ("здесь",), ("у", owner, "есть")]), after))
            for frame_case, left, right in frames:
                if counted := self._count(adjective, noun, frame_case):
                    yield (), (*left, *(counted if self.chance.random() < 0.8 else counted[::2]), *right)

    def _count(self, adjective: str, noun: str, case: str) -> Tokens | None:
        """A number, with an adjective and a noun in the forms that it calls for in a case."""
        count = self.chance.choice(list(_ENDINGS))
        digits, kind = self._digits(count), self._readings(noun)[0] & {*_GENDERS, "anim", "inan"}
        if self.normalizer.lookup(noun) in _COUNTED_IRREGULARLY or len(kind) != 2:
            return None
        if count == "one":
            wanted = [{case, "sing"} | kind, {case, "sing"}]
        elif case not in ("nomn", "accs"):
            wanted = [{case, "plur"}] * 2
        elif count == "many" or (case == "accs" and "anim" in kind and len(digits) == 1):
            wanted = [{"gent", "plur"}] * 2
        else:
            wanted = [{"nomn" if "femn" in kind else "gent", "plur"}, {"gent", "sing"}]
        first, second = self._inflect(adjective, "ADJF", wanted[0]), self._inflect(noun, "NOUN", wanted[1])
        return (digits, first, second) if first and second else None

    def _inflect(self, token: str, part_of_speech: str, wanted: set[str]) -> str | None:
        """The plain form of a word with these grammemes. Animacy counts only where the form shows it."""
        lemma = self.normalizer.lookup(token) if token.islower() else token
        for form in self._paradigm(lemma).forms:
            for tag in (set(tag.split(",")) for tag in form.tags):
                needed = wanted if tag & {"anim", "inan"} else wanted - {"anim", "inan"}
                if part_of_speech in tag and needed <= tag and tag.isdisjoint({"Supr", "Infr", "Arch"}):
                    return form.text
        return None

    def _people(self, phrases: Sequence[Phrase], sentences: Sequence[Tokens]) -> Iterator[Drill]:
        """`Я позвонил врачу.` gives `Я позвонил Анне Петровой.`: a name's parts share one case."""
        names: dict[tuple[str, str], list[str]] = {}
        for token in sorted({token for sentence in sentences for token in sentence[1:] if token.istitle()}):
            lemma = self.normalizer.lemmatize_sentence(["и", token])[1]
            traits = self._paradigm(lemma).traits
            parts, genders = traits & {"Name", "Surn", "Patr"}, traits & _GENDERS
            if len(parts) == len(genders) == 1 and "Geox" not in traits:
                names.setdefault((min(parts), min(genders)), []).append(lemma)
        for preposition, words, case, before, after in phrases:
            if case == "nomn" or not self._is(words[-1], "anim"):  # a subject would need its verb changed too
                continue
            gender = self.chance.choice(["masc", "femn"])
            shape = self.chance.choice([["Name"], ["Name", "Surn"], ["Name", "Patr"], ["Surn", "Name", "Patr"]])
            lemmas = [self.chance.choice(names.get((part, gender), [""])) for part in shape]
            forms = [self._inflect(lemma, "NOUN", {case, "sing", gender}) or "" for lemma in lemmas if lemma]
            if len(forms) == len(shape) and all(forms):
                fitted = (self.normalizer.smooth(self.normalizer.lookup(word), forms[0]) for word in preposition)
                yield (), (*before, *fitted, *forms, *after, ".")

    def _cases(self, token: str) -> set[str]:
        return {_CASES[name] for reading in self._readings(token) for name in reading & _CASES.keys()}

    def _phrases(self, sentence: Tokens) -> Iterator[Phrase]:
        """The noun phrases of a plain statement whose case is certain, and that a question could ask for."""
        if sentence[-1] != "." or not all(map(is_word, sentence[:-1])):
            return
        for end in range(2, len(sentence)):
            if not self._is(sentence[end - 1], "NOUN") or not (sentence[end] == "." or self._is(sentence[end], "PREP")):
                continue
            start = end - 1
            while start and self._is(sentence[start - 1], "ADJF"):
                start -= 1
            words, before = sentence[start:end], [word.lower() for word in sentence[:start]]
            preposition = (before.pop(),) if before and self._is(before[-1], "PREP") else ()
            cases = self._governed(set.intersection(*map(self._cases, words)), preposition, before)
            if len(cases) == 1:
                yield Phrase(preposition, words, cases.pop(), tuple(before), sentence[end:-1])

    def _governed(self, cases: set[str], preposition: Tokens, before: list[str]) -> set[str]:
        """Which of a phrase's possible cases the words before it allow."""
        verbs = [word for word in before if self._is(word, "VERB") or self._is(word, "INFN")]
        if not verbs:  # `Он добрый человек`
            return (
                cases & {"nomn"}
                if len(before) == 1 and self._is(before[0], "NPRO", "nomn") and not preposition
                else set()
            )
        if preposition:
            return {case for case in cases if preposition[0] in _PREPOSITIONS.get(case, "").split()}
        if before[-1] != verbs[-1]:
            return cases if cases == {"ablt"} else set()
        return {"accs"} if "accs" in cases and self._is(verbs[-1], "tran") else cases - {"accs", "loct"}

    def _bare_answers(self, phrases: Sequence[Phrase]) -> Iterator[Drill]:
        """`Он пишет синей ручкой.` gives the question `чем он пишет?` and the answer `синей ручкой`."""
        alike: dict[str, list[Tokens]] = {}
        for preposition, words, case, before, after in phrases:
            rest = before + after
            asking = (*preposition, _PRONOUNS[case][not self._is(words[-1], "anim")])
            if preposition and (adverb := _ADVERBS.get((preposition[0], case))) and self.chance.random() < 0.6:
                asking = (adverb,)
            elif self.chance.random() < 0.2:
                preposition = ()
            if len(rest) > 1 and self._is(rest[0], "NPRO") and self.chance.random() < 0.4:
                rest = rest[1:]
            yield (*asking, *rest, "?"), (*preposition, *self._maybe_two(words, alike.setdefault(case, [])), ".")

    def _adjective_answers(self, phrases: Sequence[Phrase]) -> Iterator[Drill]:
        """The same sentence gives `какой ручкой он пишет?` and `синей`."""
        alike: dict[str, list[Tokens]] = {}
        for preposition, words, case, before, after in phrases:
            rest = before + after
            if len(words) != 2 or self._is(words[0], "Apro"):
                continue
            tags = {tag for tag in self._readings(words[0]) if case in tag}
            forms = [
                form.text
                for form in self._paradigm("какой").forms
                if tags & {t - {"Apro"} for t in self._readings(form.text)}
            ]
            if len(forms) == 1:
                middle = (*rest, words[1]) if len(rest) == 1 else (words[1], *rest)
                answer = self._maybe_two(words[:1], alike.setdefault(forms[0], []))
                yield (*preposition, forms[0], *middle, "?"), (*preposition, *answer, ".")

    def _maybe_two(self, words: Tokens, alike: list[Tokens]) -> Tokens:
        """A phrase, now and then joined with an earlier one of the same form."""
        alike.append(words)
        return (*words, "и", *self.chance.choice(alike)) if self.chance.random() < 0.2 else words

    def _new_word(self, sentence: Tokens) -> Iterator[Drill]:
        """`с опытным тренером` gives `с опытным хленером`: a word that no lexicon has still inflects."""
        nouns = [i for i, word in enumerate(sentence) if len(word) > 4 and word.islower() and self._is(word, "NOUN")]
        if nouns:
            i = self.chance.choice(nouns)
            yield (
                (),
                (*sentence[:i], self.chance.choice(_NONSENSE) + sentence[i].lstrip(_CONSONANTS), *sentence[i + 1 :]),
            )

    def _echoes(self, sentences: Sequence[Tokens]) -> Iterator[Drill]:
        """Pair `Что ты читала?` with `Я смотрела кино.`: an answer keeps the question's tense and gender."""
        questions: dict[frozenset[str], list[Tokens]] = {}
        for sentence in sentences:
            if sentence[-1] == "?" and len(sentence) <= 8 and (key := self._verb_after("ты", sentence)):
                questions.setdefault(key, []).append(sentence)
        for sentence in sentences:
            if sentence[0] == "Я" and sentence[-1] == "." and (key := self._verb_after("я", sentence)) in questions:
                for _ in range(3 if "femn" in key else 1):
                    yield self.chance.choice(questions[key]), sentence[self.chance.random() < 0.25 :]

    def _verb_after(self, pronoun: str, sentence: Tokens) -> frozenset[str]:
        """The tense and gender of a sentence's only finite verb, if the pronoun comes before it."""
        verbs = [i for i, token in enumerate(sentence) if self._is(token, "VERB")]
        if len(verbs) != 1 or pronoun not in map(fold, sentence[: verbs[0]]):
            return frozenset()
        return self._readings(sentence[verbs[0]])[0] & {"past", "pres", "futr", "masc", "femn"}
