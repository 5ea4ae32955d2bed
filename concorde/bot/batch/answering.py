"""Answering rows in batches, in one process or in all of those that `torchrun` started."""

from collections import Counter, deque
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from concorde.pipeline import cluster
from concorde.pipeline.answers import System, Turn
from concorde.pipeline.chatbot import REMEMBERED_TURNS, Chatbot
from concorde.pipeline.style.base import Style


class Question(NamedTuple):
    """A row's message, and its conversation if it is part of one."""

    message: str
    conversation: str = ""


class Result(NamedTuple):
    """What a row's new columns are made from."""

    reply: str
    confidence: float
    origin: str
    alternatives: Sequence[str]
    style: dict[str, Any]


class Answerer:
    """The first process hands out the messages; the others only answer, and never see a file."""

    def __init__(self, chatbot: Chatbot, system: System | None, mmi: bool, n_best: int, style: Style) -> None:
        self._answer = partial(chatbot.answer, system=system, mmi=mmi, n_best=n_best, style=style)
        self.processes = cluster.join().size
        self.rows_at_once = 2 * chatbot.batch_size * self.processes

    def answer(self, requests: Sequence[tuple[str, Sequence[Turn]]]) -> list[Result]:
        """Share out messages, each with its earlier turns, and collect their results."""
        shares = cluster.gather(
            self._answer_share(cluster.scatter([requests[i :: self.processes] for i in range(self.processes)]))
        )
        return [shares[i % self.processes][i // self.processes] for i in range(len(requests))]

    def assist(self) -> None:
        """Answer what the first process sends, until it has no more."""
        while (requests := cluster.scatter(None)) is not None:
            cluster.gather(self._answer_share(requests))

    def dismiss(self) -> None:
        """Let the other processes end."""
        cluster.scatter([None] * self.processes)

    def _answer_share(self, requests: Sequence[tuple[str, Sequence[Turn]]]) -> list[Result]:
        messages, histories = [message for message, _ in requests], [history for _, history in requests]
        answers = self._answer(messages, histories)
        return [
            Result(one.reply, round(one.confidence, 2), one.origin, one.alternatives, vars(one.style))
            for one in answers
        ]


class Conversations:
    """The turns so far of each conversation that has rows still to come."""

    def __init__(self, lengths: Counter[str]) -> None:
        self._left, self._turns = lengths, dict[str, deque[Turn]]()

    def record(self, question: Question, result: Result) -> None:
        """Note a row's exchange."""
        if key := question.conversation:
            self._turns.setdefault(key, deque(maxlen=REMEMBERED_TURNS)).append(
                Turn(question.message, result.reply, Style(**result.style))
            )
            self._left[key] -= 1
            if not self._left[key]:
                del self._turns[key], self._left[key]

    def answer(self, questions: Sequence[Question], answerer: Answerer) -> list[Result]:
        """Answer rows in waves: every conversation's first message together, then every second one."""
        waves, seen, results = dict[int, list[int]](), Counter[str](), dict[int, Result]()
        for i, question in enumerate(questions):
            waves.setdefault(seen[question.conversation], []).append(i)
            seen[question.conversation] += bool(question.conversation)
        for wave in waves.values():
            requests = [(questions[i].message, list(self._turns.get(questions[i].conversation, ()))) for i in wave]
            for i, result in zip(wave, answerer.answer(requests), strict=True):
                results[i] = result
                self.record(questions[i], result)
        return [results[i] for i in range(len(questions))]
