"""The three systems that work on lemmas: which candidates each gathers, and the evidence on them."""

from collections.abc import Sequence

from concorde.pipeline.candidates import Proposal, Proposer
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.generator.writer import Generator
from concorde.pipeline.ranking import Evidence, Examiner, Features, RankingSettings, mutual_information
from concorde.pipeline.reading import Passage, Reader

FEWEST_SCORED, MOST_SCORED, WITHIN_REACH = 3, 4, 0.1
"""The MMI scores cost more than everything else together, so only the copies within reach of the best get them."""
SURE, FAIR = 0.65, 0.4
"""With a sure copy in hand the generator edits nothing, and with a fair one it composes nothing."""

Examined = list[list[tuple[Proposal, Evidence]]]
"""For each message, its proposals with their evidence."""


class LemmaSystems:
    """`pipeline`, `paper` and `retrieval`."""

    def __init__(self, reader: Reader, exemplars: Exemplars, generator: Generator) -> None:
        self.reader, self.generator = reader, generator
        self.proposer, self.examiner = Proposer(reader, exemplars, generator), Examiner(reader, exemplars)

    def pipeline(self, messages: Sequence[Passage], ranking: RankingSettings | None) -> Examined:
        """Copies, edits and compositions. Given a `ranking`, work that is unlikely to change its choice is skipped."""
        copies = self.proposer.copies([self.reader.parts(message) for message in messages])
        found = self._with_features(copies, messages)
        best = [0.0] * len(messages)
        if ranking:
            found = [_shortlist(own, ranking) for own in found]
            best = [round(ranking.confidence(own[0][1]), 4) if own else 0.0 for own in found]
        unsure = [i for i, score in enumerate(best) if score < SURE]
        asked = [messages[i] for i in unsure]
        inventions = self.proposer.inventions(asked, [copies[i] for i in unsure], [best[i] < FAIR for i in unsure])
        for i, more in zip(unsure, self._with_features(inventions, asked), strict=True):
            found[i] += more
        return self._with_scores(found)

    def paper(self, messages: Sequence[Passage]) -> Examined:
        """What the generator writes with no exemplars."""
        return self._with_scores([[(one, {}) for one in own] for own in self.proposer.without_exemplars(messages)])

    def retrieval(self, messages: Sequence[Passage]) -> Examined:
        """The replies of the exemplars nearest to the whole message."""
        copies = self.proposer.copies([[message] for message in messages])
        return self._with_scores([[(one, {}) for one in own[:FEWEST_SCORED]] for own in copies])

    def _with_features(
        self, proposals: list[list[Proposal]], messages: Sequence[Passage]
    ) -> list[list[tuple[Proposal, Features]]]:
        features = self.examiner.examine(proposals, messages)
        return [list(zip(*both, strict=True)) for both in zip(proposals, features, strict=True)]

    def _with_scores(self, found: Sequence[Sequence[tuple[Proposal, Features]]]) -> Examined:
        scores = iter(
            mutual_information(self.generator, [(one.part.terms, one.lemmas) for own in found for one, _ in own])
        )
        return [
            [
                (one, mmi._replace(features=mmi.features | features))
                for (one, features), mmi in zip(own, scores, strict=False)
            ]
            for own in found
        ]


def _shortlist(found: Sequence[tuple[Proposal, Features]], ranking: RankingSettings) -> list[tuple[Proposal, Features]]:
    scores = [round(ranking.confidence(features), 4) for _, features in found]
    order = sorted(range(len(found)), key=lambda i: -scores[i])
    close = sum(score >= max(scores) - WITHIN_REACH for score in scores)
    return [found[i] for i in order[: min(max(close, FEWEST_SCORED), MOST_SCORED)]]
