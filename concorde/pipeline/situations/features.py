"""What the situations say for and against a proposal."""

import math
from collections.abc import Sequence

import numpy as np

from concorde.pipeline.candidates import Proposal
from concorde.pipeline.ranking import Features
from concorde.pipeline.reading import QUESTION, Passage
from concorde.pipeline.situations.kinds import ASKING, REACTION, TELLING
from concorde.pipeline.situations.recognition import Recognition

VOTE_SHARPNESS, _TINY = 12, 1e-3
OF_COPIES = ("same_situation", "same_kind", "log_situation_chance", "situation_doubt")


class Witness:
    """Compares a message's situation with a reply's, and with those of the exemplars that are nearest to it."""

    def __init__(self, message: Passage, copies: Sequence[Proposal], stored: dict[str, Recognition]) -> None:
        """`stored` has what is recognised in the message of each copy's exemplar."""
        assert message.recognition is not None
        self.message, self.found, self.stored = message, message.recognition, stored
        matches = [one.match for one in copies if one.match]
        votes = np.exp([VOTE_SHARPNESS * match.nearness for match in matches])
        votes /= votes.sum()
        chances = (vote * stored[match.exchange.message].chances for vote, match in zip(votes, matches, strict=True))
        self._votes = sum(chances, np.zeros_like(self.found.chances))
        self._doubt = -float(self.found.chances @ np.log(self.found.chances + 1e-30))

    def features(self, proposal: Proposal) -> Features:
        """None for the generator's own replies."""
        if proposal.match:
            return self._of_copy(self.stored[proposal.match.exchange.message])
        if (fit := proposal.fit) is None:
            return {}
        message, kind, asks = self.message, fit.situation.kind, QUESTION in proposal.lemmas[-1]
        chance, votes = float(self.found.chances[fit.number]), float(self._votes[fit.number])
        return {
            **{name: name == kind for name in (*TELLING, *ASKING, REACTION)},
            "chance": chance,
            "log_chance": math.log(chance),
            "kind_chance": self.found.kinds[kind],
            "votes": math.sqrt(votes),
            "likeliest": not fit.rank,
            "doubt": self._doubt,
            "first_wording": not fit.wording,
            "reply_asks": asks,
            "has_gap": fit.has_gap,
            "topic_doubt": fit.has_gap * (1 - self.found.topic_chance),
            "skips_question": message.asks and kind not in ASKING,
            "answers_nothing": kind in ASKING and not message.asks,
        }

    def _of_copy(self, theirs: Recognition) -> Features:
        ours = self.found
        same = float(np.sqrt(ours.chances * theirs.chances).sum())
        kind = math.fsum(math.sqrt(ours.kinds[kind] * other) for kind, other in theirs.kinds.items())
        chance = math.log(ours.chances[theirs.chances.argmax()] + _TINY)
        return dict(zip(OF_COPIES, (same, kind, chance, self._doubt), strict=True))
