"""Agreement on words that are hidden from the lexicon: with forms guessed from the ending, and with a guesser."""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pymorphy3
import torch

from benchmarks.common import report
from concorde.normalizer import Normalizer, Paradigm, fold, get_normalizer
from concorde.normalizer.analysing import AnalysingNormalizer
from concorde.normalizer.russian.dictionary import Dictionary
from concorde.normalizer.russian.paradigms import Paradigms
from concorde.normalizer.word_list import ExtendedNormalizer
from concorde.pipeline.agreement.chooser import Chooser
from concorde.pipeline.agreement.inflector import Inflector
from concorde.pipeline.agreement.vocabulary import Vocabulary, word_key
from concorde.pipeline.files.lines import read_lines
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.reinflection import guesser
from concorde.pipeline.reinflection.reinflector import Reinflector
from concorde.training.guesser import OPEN_CLASSES, is_held_out

COMMONEST, SHORTEST, HEARD = 1000, 5, 2


def forgetful(hidden: set[str]) -> Dictionary:
    """pymorphy, with only its guessers for some words."""
    dictionary = Dictionary()
    guessers = pymorphy3.MorphAnalyzer(units=pymorphy3.lang.ru.DEFAULT_UNITS[1:], probability_estimator_cls=None)
    parse = dictionary.parse
    dictionary.parse = lru_cache(None)(lambda word: guessers.parse(word) if word in hidden else parse(word))
    return dictionary


class Hiding(ExtendedNormalizer):
    """A lexicon that lacks some lemmas, and their forms."""

    def __init__(self, base: Normalizer, lemmas: set[str]) -> None:
        super().__init__(base, [], "")
        self.hidden = lemmas
        self.forms = {fold(form.text) for lemma in lemmas for form in base.paradigm(lemma).forms}
        if isinstance(base, AnalysingNormalizer):
            self._guess = lru_cache(None)(base.guess_paradigm)
        else:
            self._guess = lru_cache(None)(Paradigms(forgetful(set(map(fold, lemmas)))).paradigm)

    def paradigm(self, lemma: str) -> Paradigm:
        return self._guess(lemma) if lemma in self.hidden else self.base.paradigm(lemma)

    def grammemes(self, token: str) -> frozenset[str]:
        return frozenset({"unknown"}) if fold(token) in self.forms else self.base.grammemes(token)


def measure(path: Path, lang: str, model: Path | None) -> dict[str, Any]:
    """The percentage of the hidden words that come out right. The agreement network has no vector for them either."""
    known, cpu = get_normalizer(lang), torch.device("cpu")
    chooser = Chooser.load(ModelFolder.open(lang=lang), cpu, known)
    lines = [known.tokenize(line) for line in read_lines(path, lang)]
    lemmas = [list(map(known.lookup, tokens)) for tokens in lines]
    inventory = chooser.vocabulary.inventory
    common = set(inventory.lemmas[:COMMONEST])
    hidden = {
        lemma
        for own, tokens in zip(lemmas, lines, strict=True)
        for lemma, token in zip(own, tokens, strict=True)
        if token.islower() and len(lemma) >= SHORTEST and is_held_out(lemma) and word_key(lemma) not in common
        if not (paradigm := known.paradigm(lemma)).guessed and paradigm.traits & OPEN_CLASSES
    }
    lexicon = Hiding(known, hidden)
    blanked = {
        name: ["" if word in lexicon.forms else word for word in getattr(inventory, name)]
        for name in ("lemmas", "forms")
    }
    blind = Chooser(Vocabulary(replace(inventory, **blanked), lexicon), chooser.network)
    places = [
        (i, j)
        for i, own in enumerate(lemmas)
        for j, lemma in enumerate(own)
        if lemma in hidden and lines[i][j].islower()
    ]
    chance, heard = random.Random(1), dict[int, list[str]]()
    for i, j in places:
        others = [form.text for form in known.paradigm(lemmas[i][j]).forms[1:] if fold(form.text) != fold(lines[i][j])]
        heard.setdefault(i, []).extend(chance.sample(others, min(len(others), HEARD)))

    def accuracy(inflector: Inflector, hears: bool = False) -> float:
        asked = [replace(inflector.lemma_line(lemmas[i]), heard=words * hears) for i, words in heard.items()]
        words: dict[int, Sequence[str]] = dict(zip(heard, inflector.words(asked), strict=True))
        return round(100 * sum(fold(words[i][j]) == fold(lines[i][j]) for i, j in places) / len(places), 1)

    guessing = Inflector(blind, Reinflector.of(ModelFolder.open(model, lang), cpu, guesser.PART))
    return {
        "words": len(places),
        "by the ending": accuracy(Inflector(blind)),
        "guesser": accuracy(guessing),
        "guesser, two other forms heard": accuracy(guessing, hears=True),
        "not hidden": accuracy(Inflector(chooser)),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="sentences")
    parser.add_argument("--lang", default="ru")
    parser.add_argument("--model", type=Path, help="a folder with a guesser, if not the shipped one")
    options = parser.parse_args()
    report(measure(options.file, options.lang, options.model))
