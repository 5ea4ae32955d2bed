"""A bot with an FAQ: when the owner's answer is given, when small talk will do, and when neither."""

from collections.abc import Sequence

from concorde.pipeline.candidates import Proposal
from concorde.pipeline.choice import Decision, Ranked
from concorde.pipeline.exemplars.exchanges import Exchange
from concorde.pipeline.exemplars.store import Exemplars, Match
from concorde.pipeline.faq.store import Entry, Faq, Finding
from concorde.pipeline.generator.writer import Generator
from concorde.pipeline.ranking import Evidence, mutual_information
from concorde.pipeline.reading import Passage, Reader

CHATTY, FAMILIAR = 1.0, 0.9
"""A chatty `Да, конечно!` to a customer is a false promise, so small talk needs these log-odds or this nearness."""
NOT_FOR_THE_FAQ = ("empty", "wordless", "danger", "your_name")


class Desk:
    """Looks at each message before small talk does. A bot that has no small talk says so instead."""

    def __init__(self, faq: Faq, reader: Reader, small_talk: tuple[Exemplars, Generator] | None) -> None:
        self.faq, self.reader = faq, reader
        self.exemplars = small_talk[0] if small_talk else None
        self.generator = small_talk[1] if small_talk else None

    def decide(self, messages: Sequence[Passage], screened: Sequence[str | None]) -> list[Decision | None]:
        """An answer, `unsure`, or None for a message that is left to the rest of the bot."""
        nearest = small_talk_nearness(self.exemplars, messages)
        return [
            None if stock in NOT_FOR_THE_FAQ else self._decide(message, stock, self.faq.find(message.text, near), near)
            for message, stock, near in zip(messages, screened, nearest, strict=True)
        ]

    def _decide(self, message: Passage, stock: str | None, finding: Finding, near: float) -> Decision | None:
        sure = bool(finding.entries) and finding.entries[0][1] >= self.faq.settings.threshold
        if not sure and (stock or finding.chattiness >= CHATTY or near >= FAMILIAR):
            return None if stock or self.exemplars else Decision([], "no_small_talk")
        proposals = [self._proposal(entry, message) for entry, _ in finding.entries]
        pairs = [(message.terms, one.lemmas) for one in proposals]
        evidence = mutual_information(self.generator, pairs) if self.generator else [Evidence(0, 0, {})] * len(pairs)
        ranked = list(map(Ranked, proposals, evidence, (chance for _, chance in finding.entries)))
        return Decision(ranked, ranked[0] if sure else "unsure", from_faq=True)

    def _proposal(self, entry: Entry, message: Passage) -> Proposal:
        match = Match(Exchange(*entry, terms="", opens=True), 0, 0)
        return Proposal("copied", self.reader.read_stored(entry.answer).folded, message, match, entry.answer)


def small_talk_nearness(exemplars: Exemplars | None, messages: Sequence[Passage]) -> list[float]:
    """How near each message is to the nearest that the bot has a chatty reply for."""
    if exemplars is None:
        return [0.0] * len(messages)
    return [round(found[0].nearness, 4) for found in exemplars.nearest([message.terms for message in messages], 1)]
