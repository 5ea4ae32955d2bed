"""Choosing what to say: a ranked proposal, or one of the bot's own texts."""

import zlib
from collections.abc import Container, Sequence
from typing import NamedTuple

from concorde.normalizer import is_word
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.ranking import Evidence
from concorde.pipeline.reading import Passage, Reader

LONGEST_COMPARED = 500
"""Earlier replies are cached, and through the API they can be any text at all."""
SECOND_BEST_MARGIN = 0.2
"""How much confidence the bot gives up so as not to repeat itself."""


class Ranked(NamedTuple):
    """A proposal with its evidence and its score."""

    proposal: Proposal
    evidence: Evidence
    score: float


class Decision(NamedTuple):
    """What to say to a message: one of its ranked proposals, or the key of a stock reply."""

    ranked: Sequence[Ranked]
    choice: Ranked | str
    from_faq: bool = False


class Chooser:
    """Decides between proposals and stock replies. A stock reply is named by its key in the language's file."""

    def __init__(self, reader: Reader, stored_words: Container[str]) -> None:
        self.reader, self.stored_words = reader, stored_words

    def screen(self, message: Passage) -> str | None:
        """The stock reply for a message that is not for the models at all."""
        words = list(filter(is_word, message.tokens))
        if not words:
            return "wordless" if message.tokens else "empty"
        if self.reader.language.speaks_of_danger(message.text):
            return "danger"
        readable = any(map(self.reader.normalizer.grammemes, words)) or all(word[0].isdecimal() for word in words)
        if readable and not message.terms:  # its words lie too far back, behind a wall of marks
            return "unclear"
        return None if readable or (len(words) == 1 and words[0].lower() in self.stored_words) else "foreign"

    def choose(self, ranked: Sequence[Ranked], message: Passage, said: Sequence[str], floor: float) -> Ranked | str:
        """The best proposal that scores at least `floor` and hasn't been `said` already, or else a stock reply."""
        if not ranked or ranked[0].score < floor:
            return "unknown" if message.asks else "unclear"
        earlier, best = [self.reader.read_stored(reply[:LONGEST_COMPARED]).folded for reply in said], ranked[0]
        for one in ranked:
            if one.proposal.lemmas not in earlier and one.score >= max(floor, best.score - SECOND_BEST_MARGIN):
                return one
        # A question asked again gets its answer again, once.
        return best if message.asks and earlier.count(best.proposal.lemmas) < 2 else "repeated"

    def stock_reply(self, kind: str, message: Passage, said: Sequence[str]) -> str:
        """The wording that the conversation has gone longest without; the message decides between unused ones."""
        texts = self.reader.language.replies[kind]
        first = zlib.crc32(" ".join(message.folded).encode()) % len(texts)
        last_used = {reply: i for i, reply in enumerate(said)}
        return min(texts[first:] + texts[:first], key=lambda text: last_used.get(text, -1))
