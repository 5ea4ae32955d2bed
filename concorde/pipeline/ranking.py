"""Ranking proposals: a logistic regression over the two MMI scores and over how well the exemplar matches."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from concorde.normalizer import is_word
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.generator.pieces import BACKWARD, FORWARD
from concorde.pipeline.generator.writer import Generator
from concorde.pipeline.reading import QUESTION, Passage, Reader

PART = "ranking"
MMI_PART = "mmi"
"""The weights of the two MMI scores alone, for the systems that have no exemplars."""
COMMON = 0.45
"""A lemma with a lower rarity is a function word, and matching or missing it says little."""
TAUGHT = 0.85
"""The reply stored for this very message is trusted this far, however odd it looks: an owner's often does."""

Features = dict[str, float]


@dataclass(frozen=True)
class RankingSettings:
    """The fitted regression. A feature enters as `weight * (value - mean)`, so one can be left out."""

    threshold: float = 0.35
    """Below this confidence the bot says that it didn't understand."""
    bias: float = 0.0
    weights: dict[str, float] = field(default_factory=dict)
    means: dict[str, float] = field(default_factory=dict)

    def confidence(self, features: Features) -> float:
        """The chance that a reply with these features is a good one."""
        total = self.bias + sum(
            self.weights.get(name, 0) * (x - self.means.get(name, 0)) for name, x in features.items()
        )
        chance = (1 + math.tanh(total / 2)) / 2
        return chance + (1 - chance) * TAUGHT * features.get("same_message", 0)


class Evidence(NamedTuple):
    """What is known for and against a proposal."""

    forward: float
    """log p(reply | message)"""
    backward: float
    """log p(message | reply)"""
    features: Features


def mutual_information(
    generator: Generator, pairs: Sequence[tuple[tuple[str, ...], tuple[str, ...]]]
) -> list[Evidence]:
    """The forward and backward scores of each message and reply. As features they are taken per word."""
    distinct = list(dict.fromkeys(message for message, _ in pairs))
    forward = generator.score(FORWARD, pairs)
    backward = generator.score(
        BACKWARD, [(reply, message) for message, reply in pairs] + [((), one) for one in distinct]
    )
    unprompted = dict(zip(distinct, backward[len(pairs) :], strict=True))
    evidence = []
    for (message, reply), ahead, back in zip(pairs, forward, backward, strict=False):
        # How much likelier the reply makes the message: a reply that fits anything gains nothing.
        gain = back.total - unprompted[message].total
        features = {"forward": ahead.total / (len(reply) + 1), "backward": gain / (len(message) + 1)}
        evidence.append(Evidence(ahead.total, back.total, features))
    return evidence


class Examiner:
    """Measures the features of proposals that need no generator, and so cost little."""

    def __init__(self, reader: Reader, exemplars: Exemplars) -> None:
        self.reader, self.exemplars, self.language = reader, exemplars, reader.language

    @torch.inference_mode()
    def examine(self, proposals: Sequence[Sequence[Proposal]], messages: Sequence[Passage]) -> list[list[Features]]:
        """The features of each message's proposals."""
        flat, meaning = [one for own in proposals for one in own], self.exemplars.meaning
        cosines = (
            (meaning([one.part.terms for one in flat]) * meaning([one.lemmas for one in flat])).sum(1) if flat else None
        )
        topical = iter([] if cosines is None else cosines.tolist())
        return [
            [
                {"on_topic": next(topical)} | self._reply_features(one, message) | self._match_features(one, message)
                for one in own
            ]
            for own, message in zip(proposals, messages, strict=True)
        ]

    def _reply_features(self, proposal: Proposal, message: Passage) -> Features:
        words, said = set(filter(is_word, proposal.lemmas)), set(message.terms)
        return {
            "edited": proposal.origin == "edited",
            "composed": proposal.origin == "composed",
            "picks_up_word": self._rarest(words & said),
            "brings_in_word": self._rarest(words - said),
            "disclaims": self.language.disclaims(proposal.lemmas) and message.asks,
            "share_of_message": self._mass(proposal.part.terms) / max(self._mass(message.terms), 1e-6),
            # `Я бегаю, а ты?` is not to be asked `А ты бегаешь?`
            "asks_what_was_told": message.asks and self.language.speaker in said and QUESTION in proposal.lemmas[-1],
            "message_asks": message.asks,
        }

    def _match_features(self, proposal: Proposal, message: Passage) -> Features:
        if (match := proposal.match) is None:
            return {}
        language, exchange = self.language, match.exchange
        stored, reply = self.reader.read_stored(exchange.message), self.reader.read_stored(exchange.reply)
        theirs, ours, said = set(exchange.terms.split()), set(proposal.part.terms), set(message.terms)
        words = set(filter(is_word, proposal.lemmas))
        missing = self._rarest(theirs - said)
        states_fact = any(lemma[0].isupper() or lemma[0].isdecimal() for lemma in reply.lemmas)
        guessed_gender = (stored.genders & reply.genders) - message.genders
        return {
            "same_message": (exchange.terms == " ".join(message.terms)) * (1 if exchange.opens else 0.5),
            "word_match": match.words,
            "meaning_match": match.meaning,
            "close_match": max(0, match.nearness - 0.6),
            "support": math.log(match.support),
            "breadth": math.log(self.exemplars.breadth[exchange.reply]),
            "later_turn": not exchange.opens,
            "covered": self._mass(ours & (theirs | words)) / max(self._mass(ours), 1e-6),
            "unanswered_word": self._rarest(ours - theirs - words),
            "missing_word": missing,
            "stray_word": self._rarest(words & theirs - said),
            "borrowed_fact": missing * (states_fact and not language.disclaims(proposal.lemmas)),
            "other_mood": (QUESTION in ours) != (QUESTION in theirs),
            "other_person": (language.listener in ours) != (language.listener in theirs),
            "other_question": ours & language.question_words != theirs & language.question_words,
            "other_tense": bool(stored.genders) != bool(proposal.part.genders),  # the past is what shows gender
            "other_polarity": language.negations.isdisjoint(ours) != language.negations.isdisjoint(theirs),
            "guessed_gender": bool(guessed_gender),
            "wrong_gender": bool(guessed_gender and message.genders),
        }

    def _rarest(self, lemmas: Iterable[str]) -> float:
        return max(0, max(map(self.exemplars.index.rarity, lemmas), default=0) - COMMON) / (1 - COMMON)

    def _mass(self, lemmas: Iterable[str]) -> float:
        return math.fsum(self.exemplars.index.rarity(lemma) ** 2 for lemma in set(lemmas))
