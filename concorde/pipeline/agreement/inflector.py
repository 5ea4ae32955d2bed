"""The face of agreement: lines of lemmas and templates in, text out."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from concorde.normalizer import ConcordeError
from concorde.pipeline.agreement.architectures import load_agreement
from concorde.pipeline.agreement.base import AgreementModel, Filling
from concorde.pipeline.agreement.french_phrases import FrenchPhrases
from concorde.pipeline.agreement.phrases import Phrases
from concorde.pipeline.agreement.polish_phrases import PolishPhrases
from concorde.pipeline.agreement.russian_phrases import RussianPhrases
from concorde.pipeline.agreement.template import Template, is_template
from concorde.pipeline.agreement.vocabulary import Slot
from concorde.pipeline.devices import choose_device
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.lexicon import open_lexicon
from concorde.pipeline.morphology import Morphology
from concorde.pipeline.reinflection.guesser import PART as GUESSER
from concorde.pipeline.reinflection.guesser import Guesser, Need
from concorde.pipeline.reinflection.reinflector import Reinflector
from concorde.pipeline.style.base import FREE, Style
from concorde.pipeline.style.russian import Option, RussianStylist
from concorde.pipeline.style.russian_clauses import Setting

MOST_READINGS = 100
SURE = math.log(0.95)
RECONSIDERED, REREAD, FLUENCY_SHARE = 16, 5, 0.9
"""Where the network is less than sure of a template, grammar sorts this many fillings, and the best are read again."""
UNFINISHED = "..."
"""Tells the network that a sentence goes on, so that it doesn't take the last word typed for the last there is."""
_PHRASES = {"ru": RussianPhrases, "fr": FrenchPhrases, "pl": PolishPhrases}


class Reading(NamedTuple):
    """A text or a form, and the model's probability of it."""

    text: str
    probability: float


@dataclass(frozen=True)
class Line:
    """Slots to fill, and what to do with the words."""

    slots: Sequence[Slot]
    lemmas: Sequence[str]
    render: Callable[[list[str]], str]
    question: str = ""
    style: Style = FREE
    fixed: frozenset[int] = frozenset()
    """The places that not even the style may change."""
    setting: Setting | None = None
    """What the message that is answered shows about its people."""
    names: tuple[str, str] | None = None
    """A name, and another to put in its place."""
    phrases: Phrases | None = None
    """A template's grammar."""
    heard: Sequence[str] = ()
    """The conversation before the question, where forms of a word that the lexicon lacks may be found."""


class Inflector:
    """Puts lemmas into the forms that agree with each other, with fixed words, with a question and with a style."""

    def __init__(self, model: AgreementModel, guesser: Reinflector | None = None) -> None:
        self.model, self.vocabulary, self.normalizer = model, model.vocabulary, model.normalizer
        self.stylist = RussianStylist(self.normalizer) if self.normalizer.lang == "ru" else None
        self.morphology = self.stylist.clauses if self.stylist else Morphology(self.normalizer)
        self._phrases = _PHRASES.get(self.normalizer.lang, Phrases)
        self.guesser = Guesser(guesser, self.morphology) if guesser else None

    @classmethod
    def load(
        cls, model: str | Path | None = None, *, lang: str = "ru", device: str = "auto", words: str | Path | None = None
    ) -> Self:
        """The agreement model of a trained folder, or the shipped one of `lang`. `words` is an owner's word list."""
        where, folder = choose_device(device), ModelFolder.open(model, lang)
        agreement = load_agreement(folder, where, open_lexicon(folder, Path(words) if words else None))
        return cls(agreement, Reinflector.of(folder, where, GUESSER) if GUESSER in folder.parts else None)

    def agree(
        self, line: str, question: str = "", *, style: Style = FREE, values: Mapping[str, object] | None = None
    ) -> str:
        """A line of lemmas or a template as text: `два заяц` gives `Два зайца`, and `с {Анна}` gives `с Анной`."""
        return self.texts([self.read(line, question, style, values)])[0]

    def agree_batch(
        self, lines: Sequence[str], questions: Sequence[str] | None = None, *, style: Style = FREE
    ) -> list[str]:
        """Many lines at once, each with its question or an empty string."""
        return self.texts([self.read(*pair, style) for pair in zip(lines, questions or [""] * len(lines), strict=True)])

    def readings(
        self,
        line: str,
        question: str = "",
        n: int = 5,
        *,
        style: Style = FREE,
        values: Mapping[str, object] | None = None,
    ) -> list[Reading]:
        """The `n` likeliest texts for a line, best first."""
        read = self.read(line, question, style, values)
        found = self._alternatives(read, _checked(n) * (1 if style == FREE else 3))
        chances = defaultdict[str, float](float)
        for words, (_, score) in zip(
            self._finish([read] * len(found), [words for words, _ in found]), found, strict=True
        ):
            chances[read.render(words)] += math.exp(score)
        return _best(chances, n)

    def predict(self, words: str, lemma: str, question: str = "", n: int = 5) -> list[Reading]:
        """The `n` likeliest forms of a lemma as the next word of a text that is being typed."""
        if len(typed := self.normalizer.tokenize(lemma)) != 1:
            raise ConcordeError(f"Can't predict the forms of {lemma[:40]!r}; give one lemma.")
        lemma = self.morphology.lemma(typed[0], self.normalizer.lemmatize(typed)[0])
        before = self.normalizer.sentences([*self.normalizer.tokenize(words)[-48:], typed[0]])[-1][:-1]
        slots = list(map(self.vocabulary.given, before, self.normalizer.lemmatize(before)))
        slots += [self.vocabulary.free(lemma), self.vocabulary.given(UNFINISHED, UNFINISHED)]
        found = self.model.alternatives(slots, question, _checked(n))
        line = Line(slots, [slot.text for slot in slots], self.join, question, heard=[words])
        chances = defaultdict[str, float](float)
        for forms, (_, score) in zip(self._respell([line] * len(found), [own for own, _ in found]), found, strict=True):
            chances[forms[-2]] += math.exp(score)
        return _best(chances, n)

    def texts(self, lines: Sequence[Line | str]) -> list[str]:
        """Each line's text. What is text already stays."""
        words = iter(self.words([line for line in lines if isinstance(line, Line)]))
        return [line.render(next(words)) if isinstance(line, Line) else line for line in lines]

    def words(self, lines: Sequence[Line]) -> list[list[str]]:
        """What stands in each slot. Only a change of tense makes that two words, or none."""
        filled = []
        for line, (words, score) in zip(
            lines, self.model.fill([one.slots for one in lines], [one.question for one in lines]), strict=True
        ):
            doubtful = line.phrases and ((score < SURE and line.phrases.has_witness) or line.phrases.cost(words))
            filled.append(self._alternatives(line, 1)[0][0] if doubtful else words)
        return self._finish(lines, filled)

    def lemma_line(self, lemmas: Sequence[str], question: str = "", style: Style = FREE) -> Line:
        """A line in which every word is open."""
        return Line(list(map(self.vocabulary.free, lemmas)), lemmas, self.join, question, style)

    def join(self, words: list[str]) -> str:
        """Slots' words as sentences."""
        return self.normalizer.detokenize([word for slot in words for word in slot.split()])

    def read(self, text: str, question: str, style: Style, values: Mapping[str, object] | None = None) -> Line:
        """A line of lemmas or a template, ready for `texts`."""
        style.check(self.normalizer.lang)
        if not is_template(text):
            line = self.lemma_line(self.normalizer.read_lemmas(text), question, style)
            forms = () if question else self._phrases.label_forms(line.lemmas, self.morphology)
            return replace(line, slots=self._narrow(line.slots, line.lemmas, {0: forms})) if forms else line
        template = Template.parse(text, self.normalizer, values)
        tokens, phrases = template.tokens, self._phrases(template, self.morphology)
        slots = self._narrow(list(map(self.vocabulary.given, tokens, phrases.lemmas)), phrases.lemmas, phrases.forms)
        openers = self.normalizer.openers(tokens)

        def render(words: list[str]) -> str:
            return template.render(
                [self.normalizer.capitalize(word) if i in openers else word for i, word in enumerate(words)]
            )

        fixed = frozenset(range(len(tokens)) - phrases.forms.keys())
        return Line(slots, phrases.lemmas, render, question, style, fixed, phrases=phrases)

    def _narrow(self, slots: Sequence[Slot], lemmas: Sequence[str], forms: Mapping[int, Sequence[str]]) -> list[Slot]:
        return [self.vocabulary.among(lemmas[i], forms[i]) if i in forms else slot for i, slot in enumerate(slots)]

    def _alternatives(self, line: Line, count: int) -> list[Filling]:
        """The best fillings. A template's are also weighed by its grammar, and by how its fixed words fit them."""
        if line.phrases is None:
            return self.model.alternatives(line.slots, line.question, count)
        slots = self._narrow(line.slots, line.lemmas, line.phrases.narrowed())
        found = self.model.alternatives(slots, line.question, max(count, RECONSIDERED))
        costs = {tuple(words): line.phrases.cost(words) for words, _ in found}
        ruled = sorted(found, key=lambda filling: costs[tuple(filling[0])] - filling[1])[: max(count, REREAD)]
        fluency = self.model.fluency(line.lemmas, [words for words, _ in ruled], line.question)
        scores = [
            (1 - FLUENCY_SHARE) * score + FLUENCY_SHARE * more - costs[tuple(words)]
            for (words, score), more in zip(ruled, fluency, strict=True)
        ]
        total = float(np.logaddexp.reduce(scores))
        return [(ruled[i][0], scores[i] - total) for i in np.argsort(np.negative(scores), kind="stable")[:count]]

    def _finish(self, lines: Sequence[Line], filled: list[list[str]]) -> list[list[str]]:
        return self._respell(lines, self._restyle(lines, filled))

    def _respell(self, lines: Sequence[Line], filled: list[list[str]]) -> list[list[str]]:
        """Let the guesser spell the forms that were chosen for words that the lexicon lacks."""
        if self.guesser is None:
            return filled
        needs = {}
        for i, line in enumerate(lines):
            for j, slot in enumerate(line.slots):
                if slot.guessed and self.guesser.is_for(slot.text):
                    given = (other.text for other in line.slots if not (other.is_open or other.guessed))
                    needs[i, j] = Need(slot.text, filled[i][j], " ".join([*line.heard, line.question, *given]))
        for (i, j), form in zip(needs, self.guesser.spell(list(needs.values())), strict=True):
            filled[i][j] = form
        return filled

    def _restyle(self, lines: Sequence[Line], filled: list[list[str]]) -> list[list[str]]:
        """Change the words that break a line's style, and let the network choose where that leaves a choice."""
        changes = {i: found for i, line in enumerate(lines) if (found := self._changes(line, filled[i]))}
        slots = {
            i: [
                [self.vocabulary.among(*option) for option in found[j] if option.forms]
                if j in found
                else [self.vocabulary.given(word, lemma)]
                for j, (word, lemma) in enumerate(zip(filled[i], lines[i].lemmas, strict=True))
            ]
            for i, found in changes.items()
        }
        chosen = self.model.fill(
            [[slot for some in own for slot in some] for own in slots.values()], [lines[i].question for i in slots]
        )
        for (i, own), forms in zip(slots.items(), (iter(words) for words, _ in chosen), strict=True):
            new = [" ".join(next(forms) for _ in some) for some in own]
            filled[i] = [
                self.normalizer.capitalize(word) if old[:1].isupper() else word
                for word, old in zip(new, filled[i], strict=True)
            ]
        return filled

    def _changes(self, line: Line, words: list[str]) -> dict[int, list[Option]]:
        """Forms that were left open follow the line's own ты or вы, so `позвони вашему оператору` never comes out."""
        if self.stylist is None or not all(words):  # a baseline that spells a whole line may stop short
            return {}
        tags = self.morphology.tags
        chosen = (address := self.stylist.address(line.lemmas)) and any(
            slot.is_open and any(not tag.isdisjoint(("VERB", "INFN", "ADJS", "PRTS")) for tag in tags(word, lemma))
            for slot, word, lemma in zip(line.slots, words, line.lemmas, strict=True)
        )
        style = replace(line.style, address=address) if chosen and not line.style.address else line.style
        if style == FREE and not line.names:
            return {}
        parse = self.stylist.parse(words, line.lemmas, line.setting)
        changes = self.stylist.changes(parse, style, line.names)
        if chosen and style.address:
            changes |= self.stylist.requests(parse, style.address)
        return {i: options for i, options in changes.items() if i not in line.fixed}


def _best(chances: Mapping[str, float], n: int) -> list[Reading]:
    return [Reading(text, round(chance, 6)) for text, chance in sorted(chances.items(), key=lambda pair: -pair[1])[:n]]


def _checked(n: int) -> int:
    if not 1 <= n <= MOST_READINGS:
        raise ConcordeError(f"Can't give {n} readings; ask for 1 to {MOST_READINGS}.")
    return n
