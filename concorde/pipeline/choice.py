"""Choosing what to say: a ranked proposal, or one of the bot's own texts."""

import zlib
from collections.abc import Callable, Container, Sequence
from typing import Literal, NamedTuple

from concorde.normalizer import is_word
from concorde.pipeline.answers import Origin
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.ranking import Evidence
from concorde.pipeline.reading import Passage, Reader

LONGEST_COMPARED = 500
"""Earlier replies are cached, and through the API they can be any text at all."""
SECOND_BEST_MARGIN = 0.2
"""How much confidence the bot gives up so as not to repeat itself."""
NEUTRAL_MARGIN = 0.4
"""How much it gives up so as not to guess the user's gender."""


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
    """Whether the proposals are an owner's answers."""

    @property
    def origin(self) -> Origin | Literal["faq", "stock"]:
        """Where the reply comes from."""
        return "stock" if isinstance(self.choice, str) else "faq" if self.from_faq else self.choice.proposal.origin

    @property
    def confidence(self) -> float:
        """The score of the choice, or of the best proposal if none was chosen."""
        scored = self.ranked[:1] if isinstance(self.choice, str) else [self.choice]
        return round(scored[0].score, 4) if scored else 0.0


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

    def choose(
        self,
        ranked: Sequence[Ranked],
        message: Passage,
        said: Sequence[str],
        floor: float,
        guesses: Callable[[Proposal], bool],
    ) -> Ranked | str:
        """The best proposal above `floor` that hasn't been `said` and `guesses` no gender; else a stock reply."""
        if not ranked or ranked[0].score < floor:
            return "unknown" if message.asks else "unclear"
        earlier, best = (
            [self._gist(self.reader.read_stored(reply[:LONGEST_COMPARED]).folded) for reply in said],
            ranked[0],
        )
        fresh = [one for one in ranked if one.score >= floor and self._gist(one.proposal.lemmas) not in earlier]
        if fresh and fresh[0].score >= best.score - SECOND_BEST_MARGIN:
            close = (one for one in fresh if one.score >= fresh[0].score - NEUTRAL_MARGIN)
            return next((one for one in close if not guesses(one.proposal)), fresh[0])
        # A question asked again gets its answer again, once.
        return best if message.asks and earlier.count(self._gist(best.proposal.lemmas)) < 2 else "repeated"

    def stock_reply(self, kind: str, message: Passage, said: Sequence[str]) -> str:
        """The wording that the conversation has gone longest without; the message decides between unused ones."""
        texts = self.reader.language.replies[kind]
        first = zlib.crc32(" ".join(message.folded).encode()) % len(texts)
        read = self.reader.read_stored  # by lemmas, since the persona may have changed the forms
        last_used = {read(reply[:LONGEST_COMPARED]).folded: i for i, reply in enumerate(said)}
        return min(texts[first:] + texts[:first], key=lambda text: last_used.get(read(text).folded, -1))

    def _gist(self, lemmas: Sequence[str]) -> list[str]:
        """A reply is the same one with ты as with вы."""
        return [self.reader.language.synonyms.get(lemma, lemma) for lemma in lemmas]
