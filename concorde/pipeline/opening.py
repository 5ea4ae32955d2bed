"""A message with news and a question gets a word on the news before the answer."""

from collections.abc import Sequence
from dataclasses import replace

from concorde.pipeline.candidates import Proposal
from concorde.pipeline.choice import Ranked
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.situations.kinds import TELLING

SURE = 0.8
"""The answer alone would do, so a reply to the news must be this sure to be worth the risk."""


def untouched_news(message: Passage, answer: Proposal, reader: Reader) -> Passage | None:
    """The message's longest statement, if a reply takes up its question and nothing of that."""
    stated = [clause for clause in reader.clauses(message) if not clause.asks and clause.content]
    if not (answer.part.asks and stated):
        return None
    news = max(stated, key=lambda clause: len(clause.content))
    taken_up = {*answer.lemmas, *(answer.match.exchange.terms.split() if answer.match else ())}
    return replace(news, context=message.context) if taken_up.isdisjoint(news.content - answer.part.borrowed) else None


def opening(ranked: Sequence[Ranked], said: Sequence[str], reader: Reader) -> Proposal | None:
    """The first sentence of the best reply to some news, unless it asks, is about the bot or has been `said`."""
    if not ranked or ranked[0].score < SURE or not (best := ranked[0].proposal).text:
        return None
    if best.fit and best.fit.situation.kind not in TELLING:
        return None
    first = reader.clauses(reader.read_stored(best.text))[0]
    if first.asks or not first.text.endswith((".", "!")) or reader.language.speaker in first.folded:
        return None
    return (
        None
        if any(first.text in reply for reply in said)
        else replace(best, lemmas=first.folded, match=best.match and best.match.with_reply(first.text), text=first.text)
    )
