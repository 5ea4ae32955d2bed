"""Inference for servers: off the event loop, with the messages that arrive together answered as one batch."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import NamedTuple

import torch

from concorde.pipeline.answers import Answer, System, Turn
from concorde.pipeline.chatbot import Chatbot
from concorde.pipeline.kernels import share_heap
from concorde.pipeline.style.base import FREE, Style

MOST_IN_BATCH = 16


class _Request(NamedTuple):
    message: str
    history: Sequence[Turn]
    system: System | None
    style: Style
    result: Future[Answer]


class Batcher:
    """Never waits to fill a batch: what arrives while one batch is being answered makes up the next."""

    def __init__(self, chatbot: Chatbot) -> None:
        self.chatbot = chatbot
        share_heap()
        self._waiting: SimpleQueue[_Request] = SimpleQueue()
        # One core is left to the event loop. Torch's threads wait for each other, so one without a core stalls all.
        threads = max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1))
        self._thread = ThreadPoolExecutor(1, "inference", torch.set_num_threads, (threads,))

    async def answer(
        self, message: str, history: Sequence[Turn] = (), system: System | None = None, style: Style = FREE
    ) -> Answer:
        """The chatbot's answer to one message."""
        request = _Request(message, history, system, style, Future())
        self._waiting.put(request)
        self._thread.submit(self._drain)
        return await asyncio.wrap_future(request.result)

    def _drain(self) -> None:
        batch: list[_Request] = []
        try:
            while len(batch) < MOST_IN_BATCH:
                if (request := self._waiting.get_nowait()).result.set_running_or_notify_cancel():
                    batch.append(request)
        except Empty:
            pass
        for kind in dict.fromkeys((request.system, request.style) for request in batch):
            self._answer([request for request in batch if (request.system, request.style) == kind])

    def _answer(self, batch: Sequence[_Request]) -> None:
        try:
            answers = self.chatbot.answer(
                [one.message for one in batch],
                [one.history for one in batch],
                system=batch[0].system,
                style=batch[0].style,
            )
        except Exception as error:
            if len(batch) == 1:
                batch[0].result.set_exception(error)
            else:  # one bad message must not fail those that happened to arrive with it
                for request in batch:
                    self._answer([request])
        else:
            for request, answer in zip(batch, answers, strict=True):
                request.result.set_result(answer)
