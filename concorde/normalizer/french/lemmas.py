"""The French normalizer."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import regex

from concorde.normalizer.analysing import AnalysingNormalizer, Analysis
from concorde.normalizer.french import joints
from concorde.normalizer.french.lexicon import LISTS, FrenchLexicon, adjective, plural
from concorde.normalizer.french.verbs import conjugate
from concorde.normalizer.homonyms import Homonyms

HOMONYMS = Path(__file__).with_name("homonyms.json.gz")
_SPACED_MARK = regex.compile(r"[?!;:»]+")
_NEW_ADJECTIVES = {"é": "ée", "if": "ive", "eux": "euse", "ien": "ienne", "el": "elle", "ant": "ante", "al": "ale"}


class FrenchNormalizer(AnalysingNormalizer):
    """Articles, possessives and adjectives have one lemma each. Personal pronouns keep their gender and number."""

    lang = "fr"
    abbreviations = frozenset({"mme", "mlle", "mr", "dr", "st", "ste", "cf", "av", "bd", "ex", "tél"})

    def __init__(self, homonyms: Homonyms | None = None, lexicon: FrenchLexicon | None = None) -> None:
        super().__init__(homonyms or Homonyms.load(HOMONYMS))
        self.lexicon = lexicon or FrenchLexicon()

    def analyse(self, word: str) -> Iterable[Analysis]:
        found = list(self.lexicon.analyse("à" if word == "A" else word.lower()))  # capitals often go without accents
        name = word[0].isupper() and word.lower() not in self.lexicon.tables and self.lexicon.listed.get(word) == word
        return [*found, Analysis(word, "NOUN,Name")] if name else found

    def inflect(self, lemma: str) -> Iterable[tuple[str, str]]:
        found, word = self.analyses(lemma), lemma.lower()
        if found[0].lemma[0].isupper():
            return []
        forms = self.lexicon.forms(word)
        if len(forms) < 4 and any(one.tag == "PRTF,masc,sing" for one in found) and word not in self.lexicon.tables:
            return forms + adjective(word, word + "e", plural(word, takes_s=True))
        return forms

    def guess(self, lemma: str) -> Iterable[tuple[str, str]]:
        if not lemma.islower() or len(lemma) < 4 or "-" in lemma or "'" in lemma:
            return []
        if ending := next(filter(lemma.endswith, _NEW_ADJECTIVES), None):
            return adjective(lemma, lemma.removesuffix(ending) + _NEW_ADJECTIVES[ending], plural(lemma))
        verb = conjugate(lemma) if lemma.endswith(("er", "ir")) else []
        return [*verb, (lemma, "NOUN,sing"), (plural(lemma), "NOUN,plur")]

    def lemmatize_sentence(self, tokens: Sequence[str]) -> list[str]:
        lemmas = super().lemmatize_sentence(tokens)
        for i, (token, following) in enumerate(pairwise(map(str.lower, tokens))):
            if token == "s'" and following in ("il", "ils"):
                lemmas[i] = "si"
            elif token == "a" and following.startswith("-"):
                lemmas[i] = "avoir"
        return lemmas

    def name(self, token: str, found: Sequence[Analysis], best: Analysis) -> str:
        """French names don't inflect. An article or a pronoun is no name, whatever its case."""
        is_small = best.lemma in self.lexicon.tables and len(token) > 1
        return best.lemma if is_small and not best.tag.startswith(("ADJF", "NOUN")) else token

    def count_class(self, number: int) -> str:
        return "one" if number < 2 else "many"

    def traits(self, lemma: str) -> set[str]:
        traits = super().traits(lemma)
        return traits | {self.count_class(2 * (lemma.lower() != "zéro"))} if "NUMR" in traits else traits

    def take_apart(self, words: Sequence[str]) -> list[list[str]]:
        parts, previous = [], ""
        for word in words:
            owned = word.lower() == "des" and (previous.lower() in LISTS["before_de"] or self._is_nominal(previous))
            parts.append(
                joints.take_apart(word, splits_des=owned) if self.spelling.fullmatch(word.replace("’", "'")) else [word]
            )
            previous = parts[-1][-1]
        return parts

    def smooth(self, word: str, following: str) -> str:
        return joints.before(word, following)

    def put_together(self, left: str, right: str) -> tuple[str, str]:
        return joints.put_together(left, right)

    def is_spaced(self, previous: str, token: str) -> bool:
        return previous == "«" or _SPACED_MARK.fullmatch(token) is not None

    def _is_nominal(self, word: str) -> bool:
        return bool(word) and not self.grammemes(word).isdisjoint(("NOUN", "ADJF"))
