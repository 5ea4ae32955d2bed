"""Words as the situation network sees them."""

from collections.abc import Sequence
from functools import lru_cache

from concorde.normalizer import fold, is_word
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.situations.network import Utterance, Word

LONGEST, LONGEST_BEFORE = 40, 20
"""How many last tokens are read of a message, and of each side of the turn before it."""


def spell_out(token: str, lemma: str, reader: Reader) -> tuple[str, list[str]]:
    """The lemma that a token means, and its units: what the lemma's vector lacks, and what a rare word has instead."""
    if not is_word(token):
        return token[0], [f"={token[0]}", f"={token[:2]}+"]
    form, grammemes = fold(token), reader.normalizer.grammemes(token)
    if form[0].isdecimal():
        return "", ["=0", f"={len(form)}"]
    lemma = reader.meant(lemma, grammemes)
    letters = [f"<{lemma[:3]}", f"<{lemma[:5]}", f"{form[-2:]}>", f"{form[-3:]}>"]
    return lemma, [lemma, f"={form}", *letters, *sorted(f":{name}" for name in grammemes)]


class Vocabulary:
    """The lemmas and the units that have vectors."""

    def __init__(self, lemmas: list[str], units: list[str], reader: Reader) -> None:
        self.lemmas, self.units, self.reader = lemmas, units, reader
        self._lemmas = {lemma: i for i, lemma in enumerate(lemmas, 1)}
        self._units = {unit: i for i, unit in enumerate(units)}
        self.word = lru_cache(20_000)(self._word)

    def utterance(self, message: Passage) -> Utterance:
        """A message, after the turn before it."""
        context = message.context.last_words, message.context.last_message
        return Utterance(self.words(message, LONGEST), *(self.words(one) if one else () for one in context))

    def words(self, passage: Passage, longest: int = LONGEST_BEFORE) -> Sequence[Word]:
        """A passage's last words."""
        return list(map(self.word, passage.tokens[-longest:], passage.folded[-longest:]))

    def _word(self, token: str, lemma: str) -> Word:
        lemma, units = spell_out(token, lemma, self.reader)
        return Word(self._lemmas.get(lemma, 0), tuple(self._units[unit] for unit in units if unit in self._units))
