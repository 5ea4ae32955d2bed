"""The three systems that work on lemmas: which candidates each gathers, and the evidence on them."""

from collections.abc import Sequence

from concorde.pipeline.candidates import Proposal, Proposer
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.features import Examiner
from concorde.pipeline.generator.writer import Generator
from concorde.pipeline.ranking import Evidence, Features, RankingSettings, mutual_information
from concorde.pipeline.reading import Passage, Reader, repeats
from concorde.pipeline.situations.features import Witness
from concorde.pipeline.situations.recogniser import Recogniser

SCORED, WITHIN_REACH = 3, 0.1
"""The MMI scores cost most, so only the two likeliest proposals get them, and a third if it is close."""
SURE, POOR = 0.85, 0.15
"""With a sure copy in hand the generator edits nothing, and it composes only if the best is poor."""

Examined = list[list[tuple[Proposal, Evidence]]]
"""For each message, its proposals with their evidence."""


class LemmaSystems:
    """`pipeline`, `paper` and `retrieval`."""

    def __init__(
        self, reader: Reader, exemplars: Exemplars, generator: Generator, recogniser: Recogniser | None
    ) -> None:
        self.reader, self.generator, self.recogniser = reader, generator, recogniser
        self.proposer, self.examiner = Proposer(reader, exemplars, generator), Examiner(reader, exemplars)

    def pipeline(self, messages: Sequence[Passage], ranking: RankingSettings, *, exhaustive: bool) -> Examined:
        """Every kind of proposal. Unless `exhaustive`, those that are unlikely to win aren't scored."""
        parts = [[*self.reader.parts(message), *self.proposer.memory.completions(message)] for message in messages]
        copies, found, best = self.proposer.copies(parts), [], []
        witnesses = self._witnesses(messages, copies)
        for message, own, witness in zip(messages, copies, witnesses, strict=True):
            # Weights that were fitted without situations can't tell a fitting reply from another.
            is_weighed = exhaustive or "fit_chance" in ranking.weights
            fitting = self.proposer.fitting(message, self.recogniser) if self.recogniser and is_weighed else []
            examined = self._with_features([*own, *fitting], message, own, witness)
            scores = [ranking.confidence(features) for _, features in examined]
            likeliest = sorted(
                range(len(scores)), key=lambda i: (repeats(examined[i][0].lemmas, message.context.replies), -scores[i])
            )
            found.append(examined if exhaustive else [examined[i] for i in _shortlist(likeliest, scores)])
            best.append(max(scores, default=0))
        unsure = [i for i, score in enumerate(best) if score < SURE or exhaustive]
        asked = [messages[i] for i in unsure]
        inventions = self.proposer.inventions(asked, [copies[i] for i in unsure], [best[i] < POOR for i in unsure])
        for i, more in zip(unsure, inventions, strict=True):
            found[i] += self._with_features(more, messages[i], copies[i], witnesses[i])
        return self._with_scores(found)

    def paper(self, messages: Sequence[Passage]) -> Examined:
        """What the generator writes with no exemplars."""
        return self._with_scores([[(one, {}) for one in own] for own in self.proposer.without_exemplars(messages)])

    def retrieval(self, messages: Sequence[Passage]) -> Examined:
        """The replies of the exemplars nearest to the whole message."""
        copies = self.proposer.copies([[message] for message in messages], adapts=False)
        return self._with_scores([[(one, {}) for one in own[:SCORED]] for own in copies])

    def _witnesses(self, messages: Sequence[Passage], copies: Sequence[Sequence[Proposal]]) -> Sequence[Witness | None]:
        if self.recogniser is None:
            return [None] * len(messages)
        texts = list({one.match.exchange.message: None for own in copies for one in own if one.match})
        stored = dict(zip(texts, self.recogniser.recognise(list(map(self.reader.read_stored, texts))), strict=True))
        return [Witness(*pair, stored) for pair in zip(messages, copies, strict=True)]

    def _with_features(
        self, proposals: Sequence[Proposal], message: Passage, copies: Sequence[Proposal], witness: Witness | None
    ) -> list[tuple[Proposal, Features]]:
        return list(zip(proposals, self.examiner.examine(proposals, message, copies, witness), strict=True))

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


def _shortlist(likeliest: Sequence[int], scores: Sequence[float]) -> Sequence[int]:
    is_close = len(likeliest) >= SCORED and scores[likeliest[SCORED - 1]] >= scores[likeliest[0]] - WITHIN_REACH
    return likeliest[: SCORED if is_close else SCORED - 1]
