"""What no generated reply may be: blank, an echo, a stutter, obscene, or made of words that don't exist."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from concorde.normalizer import fold, is_word
from concorde.pipeline.reading import Passage, Reader


def echoes(lemmas: Sequence[str], message: Passage) -> bool:
    """Whether a reply's folded lemmas only repeat the message."""
    words = list(filter(is_word, lemmas))
    return len(words) <= len(message.folded) and words == list(filter(is_word, message.folded))


def is_fit_to_say(tokens: Sequence[str], message: Passage, reader: Reader, is_learned: Callable[[str], bool]) -> bool:
    """Check folded tokens or lemmas. A word must be in the lexicon, learned in training, or a name from the message."""
    words = list(filter(is_word, tokens))
    names = {fold(lemma) for lemma in message.lemmas if lemma[0].isupper()}

    def exists(word: str) -> bool:
        grammemes = reader.normalizer.grammemes(word)
        return is_learned(word) or word in names or word.isdecimal() or bool(grammemes and "unknown" not in grammemes)

    return (
        bool(words)
        and not echoes(tokens, message)
        and all(first != second for first, second in pairwise(words))
        and not reader.language.is_indecent(words)
        and "\ufffd" not in "".join(tokens)
        and all(map(exists, words))
    )
