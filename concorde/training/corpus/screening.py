"""Lemmatising exchanges and weeding them out. Worker processes import this, so it keeps clear of torch."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from concorde.normalizer import get_normalizer, is_word
from concorde.normalizer.tokens import clean
from concorde.pipeline.answers import Turn
from concorde.pipeline.memory import Memory
from concorde.pipeline.reading import Reader
from concorde.training.corpus.masking import mask

BACKGROUND_WORDS = 16
"""Longer background turns cost much and teach a chatbot little."""
LONGEST_TURN = 4096

RawExchange = tuple[str, str, Sequence[str]]
"""A message, its reply, and up to two turns before them."""


@dataclass
class Screened:
    """What is left of some exchanges."""

    lines: list[bytes] = field(default_factory=list)
    """For each one kept: its message, reply, terms, reply's lemmas and whether it opens, between TABs."""
    keys: list[tuple[int, int]] = field(default_factory=list)
    """For each line: the hash of its texts and terms, and that of its reply's lemmas."""
    dropped: Counter[str] = field(default_factory=Counter)
    masked: Counter[str] = field(default_factory=Counter)


def screen(
    exchanges: Sequence[RawExchange], lang: str, lexicon: bytes | None, background: bool, masks: bool
) -> Screened:
    """Keep the exchanges that are fit to learn from."""
    reader, result = _reader(lang, lexicon), Screened()
    memory = Memory(reader)
    # By lemmas, since a persona may have changed their forms.
    stock = {reader.read_stored(text).folded for texts in reader.language.replies.values() for text in texts}

    @cache  # a turn is often the reply of one exchange and the message of the next
    def tidy(text: str) -> str:
        text = " ".join(clean(text).split())
        return mask(text, lang, result.masked) if masks and len(text) <= LONGEST_TURN else text

    for *turns, before in exchanges:
        texts = [tidy(str(turn)) for turn in turns]
        if any(len(text) > LONGEST_TURN or (background and text.count(" ") >= BACKGROUND_WORDS) for text in texts):
            result.dropped["too long"] += 1
            continue
        message, reply = map(reader.read_stored, texts)
        if not message.terms or not any(map(is_word, reply.tokens)):
            result.dropped["without words"] += 1
        elif reader.language.is_indecent(message.tokens + reply.tokens):
            result.dropped["obscene"] += 1
        elif reply.folded in stock:
            result.dropped["with one of the bot's stock replies"] += 1
        else:
            lemmas = " ".join(reply.folded)
            # A fragment is stored with the words that it leaves out, and then needs nothing before it.
            history = [Turn(tidy(["", *before][-2]), tidy(before[-1]))] if before and not background else []
            whole = memory.recall(message, history) if history and len(reader.clauses(message)) == 1 else None
            completed = next(memory.completions(whole), None) if whole else None
            terms, opens = " ".join((completed or message).terms), not before or completed is not None
            result.lines.append("\t".join([*texts, terms, lemmas, f"{opens:d}\n"]).encode())
            result.keys.append((_hash("\t".join([*texts, terms])), _hash(lemmas)))
    return result


@cache
def _reader(lang: str, lexicon: bytes | None) -> Reader:
    return Reader(get_normalizer(lang, lexicon))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
