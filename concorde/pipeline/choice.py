"""Choosing what to say: a ranked proposal, or one of the bot's own texts."""

import zlib
from collections.abc import Callable, Container, Sequence
from typing import Literal, NamedTuple

from concorde.normalizer import fold, is_word
from concorde.pipeline.alarms import Alarms
from concorde.pipeline.answers import Origin
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.memory import REREAD_LETTERS, Memory
from concorde.pipeline.ranking import Evidence
from concorde.pipeline.reading import PASSAGE_TOKENS, QUESTION, Passage, Reader, repeats
from concorde.pipeline.safety import Safety
from concorde.pipeline.situations.kinds import ASKING, TALK, TELLING

GOOD_NEWS, BAD_NEWS = 0.35, -0.3
CLEAR_KIND = 0.7
"""From this chance on, a kind of situation gets its own stock reply."""
ASKS, ASKS_AS_READ = 0.55, 0.3
"""From this chance on, a message without a question mark asks; or from that one, if it reads like a question."""
CONVINCING = 0.65
"""An exemplar's reply that is this likely to be good shows that a somewhat alarming message is ordinary."""
NAMING_BONUS = 0.1
"""Between replies that are about as likely to be good, one that names the user's own thing is the livelier."""
NEUTRAL_MARGIN = 0.4
"""How much confidence the bot gives up so as not to guess the user's gender."""
_FLOOR_SHIFTS = {"unknown": 0.1, "about_me": -0.12, "in_doubt": -0.2, "advice": -0.15, "request": -0.25}
"""Not knowing is a good answer to a question about the world, and a poor one to any other."""
_WHEN_USED_UP = dict.fromkeys(["good_news", "bad_news", "plans"], "go_on")
_WHEN_USED_UP |= dict.fromkeys(["about_me", "advice", "request"], "in_doubt") | {"in_doubt": "unknown"}
_WHEN_USED_UP |= dict.fromkeys(["go_on", "unknown", "unclear"], "repeated")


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
    opening: Proposal | None = None
    """A word on the message's news, to come before the answer to its question."""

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

    def __init__(self, reader: Reader, stored_words: Container[str], safety: Safety | None) -> None:
        self.reader, self.stored_words = reader, stored_words
        self.alarms, self.memory = Alarms(reader, safety), Memory(reader)

    def screen(self, message: Passage) -> str | None:
        """The stock reply for a message that is not for the models at all."""
        words = list(filter(is_word, message.tokens))
        if not words:
            return "wordless" if message.tokens else "empty"
        if alarm := self.alarms.plain(message):
            return alarm
        if message.context.name and self.memory.asks_for_name(message):
            return "your_name"
        readable = any(map(self.reader.normalizer.grammemes, words)) or all(word[0].isdecimal() for word in words)
        if readable and not message.terms:  # its words lie too far back, behind a wall of marks
            return "unclear"
        return None if readable or (len(words) == 1 and words[0].lower() in self.stored_words) else "foreign"

    def choose(
        self,
        ranked: Sequence[Ranked],
        message: Passage,
        floor: float,
        guesses: Callable[[Proposal], bool],
    ) -> Ranked | str:
        """The best proposal above `floor` that hasn't been said and `guesses` no gender; else a stock reply."""
        convinced = any(one.match and score >= CONVINCING for one, _, score in ranked)
        is_taught = any(evidence.features.get("same_message") for _, evidence, _ in ranked)
        if floor and not is_taught and (alarm := self.alarms.likely(message, has_good_reply=convinced)):
            return alarm
        if floor and self._misses_farewell(ranked, message):
            return "farewell"
        fallback = self._fallback(ranked, message)
        floor += _FLOOR_SHIFTS.get(fallback, 0) if floor else 0
        if not ranked or ranked[0].score < floor:
            return fallback
        earlier = list(map(self._gist, message.context.replies))
        fresh = [one for one in ranked if one.score >= floor and not repeats(self._gist(one.proposal.lemmas), earlier)]
        if not fresh:
            return "repeated"
        fresh.sort(key=_appeal, reverse=True)
        close = (one for one in fresh if one.score >= fresh[0].score - NEUTRAL_MARGIN)
        return next((one for one in close if not guesses(one.proposal)), fresh[0])

    def stock_reply(self, kind: str, message: Passage, said: Sequence[str]) -> str:
        """The wording that the conversation has gone longest without; the message decides between unused ones."""
        replies, read = self.reader.language.replies, self.reader.read_stored
        first = zlib.crc32(" ".join(message.folded).encode()) % len(replies[kind])
        texts = [text.format(name=message.context.name) for text in replies[kind][first:] + replies[kind][:first]]
        texts += replies[_WHEN_USED_UP[kind]] if kind in _WHEN_USED_UP else []
        # By lemmas, since the persona may have changed the forms.
        last_used = {read(reply[-REREAD_LETTERS:]).folded: i for i, reply in enumerate(said)}
        return min(texts, key=lambda text: last_used.get(read(text).folded, -1))

    def _misses_farewell(self, ranked: Sequence[Ranked], message: Passage) -> bool:
        """Whether a message says goodbye among other things, and the best reply is to one that doesn't."""
        search, best = self.reader.language.farewell.search, ranked[0].proposal if ranked else None
        if _has_question_mark(message) or not search(fold(message.text[-REREAD_LETTERS:])):
            return False
        if best and best.fit:
            return best.fit.situation.kind != TALK
        return not (best and best.match and search(fold(best.match.exchange.message)))

    def _fallback(self, ranked: Sequence[Ranked], message: Passage) -> str:
        """With no good reply: that it doesn't know the answer, a word that fits any such news, or that it is lost."""
        if self._introduces(message):
            return "introduced"
        if message.recognition:
            if kind := _likely_kind(message.recognition.kinds, message):
                return kind
        elif message.asks:
            return "about_me" if self.memory.asks_about_bot(message) else "unknown"
        tone = ranked[0].evidence.features.get("tone", 0) if ranked and not message.recognition else 0
        denies = not self.reader.language.negations.isdisjoint(message.terms)  # the vectors hardly see a negation
        kind = "good_news" if tone > GOOD_NEWS and not denies else "bad_news" if tone < BAD_NEWS else "go_on"
        understood = any(term in self.stored_words for term in message.content) or message.context.replies
        words = [
            self.reader.normalizer.grammemes(token) for token in message.tokens[-PASSAGE_TOKENS:] if is_word(token)
        ]
        return kind if understood and not all("unknown" in one for one in words) else "unclear"

    def _introduces(self, message: Passage) -> bool:
        """Whether a message gives the user's name, which the bot hasn't used yet, and asks nothing."""
        name, said = fold(message.context.name), message.context.replies
        return name in map(fold, message.tokens) and not message.asks and all(name not in reply for reply in said)

    def _gist(self, lemmas: Sequence[str]) -> tuple[str, ...]:
        """A reply is the same one with ты as with вы."""
        return tuple(self.reader.language.synonyms.get(lemma, lemma) for lemma in lemmas)


def _likely_kind(chances: dict[str, float], message: Passage) -> str | None:
    """The stock reply that the kinds of situation call for; None for news that is neither good nor bad."""
    asking = sum(chances.get(kind, 0) for kind in ASKING)
    asks = _has_question_mark(message) or asking >= (ASKS_AS_READ if message.asks else ASKS)
    kind = max(ASKING if asks else TELLING, key=lambda one: chances.get(one, 0))
    if chances.get(kind, 0) >= CLEAR_KIND:
        return kind
    return None if not asks else "in_doubt" if message.context.replies or message.address else "unknown"


def _has_question_mark(message: Passage) -> bool:
    return any(QUESTION in token for token in message.tokens[-3:])


def _appeal(one: Ranked) -> float:
    names_it = one.evidence.features.get("picks_up_word", 0) > 0.25
    return one.score + NAMING_BONUS * names_it
