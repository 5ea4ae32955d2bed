"""Inference for servers: off the event loop, with the requests that arrive together done as one batch."""

import asyncio
import os
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import torch

from concorde.pipeline.answers import Answer, System, Turn
from concorde.pipeline.chatbot import Chatbot
from concorde.pipeline.kernels import share_heap
from concorde.pipeline.style.base import FREE, Style

MOST_IN_BATCH = 16

R = TypeVar("R")
Work = Callable[..., Sequence[Any]]
_Request = tuple[Any, Future[Any]]


class Gatherer:
    """Never waits to fill a batch: what arrives while one batch is being done makes up the next."""

    def __init__(self) -> None:
        share_heap()
        self._waiting: SimpleQueue[tuple[tuple[Work, tuple[Hashable, ...]], _Request]] = SimpleQueue()
        # One core is left to the event loop. Torch's threads wait for each other, so one without a core stalls all.
        threads = max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1))
        self._thread = ThreadPoolExecutor(1, "inference", torch.set_num_threads, (threads,))

    async def do(self, work: Callable[..., Sequence[R]], item: Any, *settings: Hashable) -> R:
        """An item's result from `work(items, *settings)`. Those with the same work and settings share a call."""
        result = Future[R]()
        self._waiting.put(((work, settings), (item, result)))
        self._thread.submit(self._drain)
        return await asyncio.wrap_future(result)

    def _drain(self) -> None:
        batches: dict[tuple[Work, tuple[Hashable, ...]], list[_Request]] = {}
        for _ in range(MOST_IN_BATCH):
            try:
                kind, request = self._waiting.get_nowait()
            except Empty:
                break
            if request[1].set_running_or_notify_cancel():
                batches.setdefault(kind, []).append(request)
        for kind, batch in batches.items():
            self._do(*kind, batch)

    def _do(self, work: Work, settings: tuple[Hashable, ...], batch: Sequence[_Request]) -> None:
        try:
            results = work([item for item, _ in batch], *settings)
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # one bad request must not fail those that happened to arrive with it
                for request in batch:
                    self._do(work, settings, [request])
        else:
            for (_, future), result in zip(batch, results, strict=True):
                future.set_result(result)


class Batcher:
    """A chatbot for an event loop."""

    def __init__(self, chatbot: Chatbot) -> None:
        self.chatbot, self._gatherer = chatbot, Gatherer()

    async def answer(
        self, message: str, history: Sequence[Turn] = (), system: System | None = None, style: Style = FREE
    ) -> Answer:
        """The chatbot's answer to one message."""
        return await self._gatherer.do(self._answer, (message, history), system, style)

    def _answer(self, asked: list[tuple[str, Sequence[Turn]]], system: System | None, style: Style) -> list[Answer]:
        return self.chatbot.answer([one for one, _ in asked], [turns for _, turns in asked], system=system, style=style)
