"""What grammar says about the open words of a template, so that the network is held to it where it slips."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from concorde.normalizer import fold, is_word
from concorde.pipeline.agreement.template import Template
from concorde.pipeline.morphology import Morphology, Tagged

FIRM, STRONG, LIKELY, SLIGHT = 1000.0, 4.0, 1.7, 0.7
"""How much log-probability a rule may cost the network. The more exceptions it has, the less."""

Way = dict[int, frozenset[str]]
"""For some places, the grammemes that the word there has."""


class Rule(NamedTuple):
    """Some words must be in one of these ways."""

    ways: list[Way]
    margin: float


class Phrases:
    """One template's open words: their lemmas, the forms that they may take, and the rules that bind them.

    A language's subclass has the rules.
    """

    OPTIONAL: ClassVar[Sequence[frozenset[str]]] = ()
    """Groups of grammemes that count only in a form that shows one of the group."""
    SAME: ClassVar[dict[str, str]] = {}
    """Grammemes that also count as another."""
    FEW_FORMS: ClassVar[int] = 1
    """A word with no more forms than this tells nothing of its neighbours."""

    def __init__(self, template: Template, lexicon: Morphology) -> None:
        self.lexicon, self.groups, tokens = lexicon, template.groups, template.tokens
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
                if is_word(tokens[i]) and not dependent and not self.never_changes(tokens[group.start : i + 1]):
                    self.lemmas[i] = lexicon.lemma(tokens[i], self.lemmas[i])
                    self.forms[i] = self.open_forms(
                        tokens[i], self.lemmas[i], any(t[0].isdecimal() for t in tokens[:i])
                    )
                    headed |= tokens[i].islower() and "NOUN" in lexicon.normalizer.grammemes(tokens[i])
        self.words = [
            Tagged(token, lemma, lexicon.tags(token, lemma)) for token, lemma in zip(tokens, self.lemmas, strict=True)
        ]
        self.rules = [rule for rule in self.find_rules() if rule.ways]

    @classmethod
    def label_forms(cls, lemmas: Sequence[str], lexicon: Morphology) -> tuple[str, ...]:
        """The forms that the first word may take, if a line of lemmas is only a label and grammar has a say in it."""
        return ()

    def find_rules(self) -> Iterable[Rule]:
        """The rules that bind this template's words."""
        return ()

    def never_changes(self, name: Sequence[str]) -> bool:
        """Whether the last of the tokens so far in a pair of braces stays as it is."""
        return False

    def open_forms(self, token: str, lemma: str, counted: bool) -> tuple[str, ...]:
        """The forms that a braced word may take. It is `counted` if a number comes before it."""
        return tuple(form.text for form in self.lexicon.paradigm(lemma).forms)

    @property
    def has_witness(self) -> bool:
        """Whether a fixed word that inflects comes after an open one, and so can speak against a form."""
        later = range(min(self.forms, default=len(self.words)), len(self.words))
        return any(
            i not in self.forms and len(self.lexicon.paradigm(self.lemmas[i]).forms) > self.FEW_FORMS for i in later
        )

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
        return any(
            wanted.difference(*(group for group in self.OPTIONAL if tag.isdisjoint(group)))
            <= tag | {self.SAME.get(name, name) for name in tag}
            for tag in self.lexicon.tags(form, self.lemmas[i])
        )
