"""Working through the inbox: one task for each chat that has jobs, so chats are in order and never wait for another."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import asdict
from itertools import count
from typing import Any

import sqlalchemy as sa
from telegram.error import InvalidToken

from concorde.bot.batcher import MOST_IN_BATCH, Batcher
from concorde.bot.storage import log as exchanges
from concorde.bot.storage.database import Database
from concorde.bot.storage.inbox import Inbox, Job
from concorde.bot.telegram.intake import Intake
from concorde.bot.telegram.responder import Responder
from concorde.bot.telegram.sender import Outgoing, Receipt, Sender
from concorde.pipeline.answers import Answer, Turn
from concorde.pipeline.chatbot import REMEMBERED_TURNS

log = logging.getLogger(__name__)

TEND_SECONDS, TIDY_EVERY = 1.0, 3600
GRACE_SECONDS = 5.0
"""How long a stop waits for the replies in hand. The rest stay in the inbox for the next start."""

Work = tuple[Job, list[Turn]]
"""A job, with its conversation so far."""


class Dispatcher:
    """Stores updates as jobs, and answers the jobs."""

    def __init__(
        self, database: Database, intake: Intake, responder: Responder, batcher: Batcher, sender: Sender
    ) -> None:
        self.database, self.intake, self.responder, self.batcher, self.sender = (
            database,
            intake,
            responder,
            batcher,
            sender,
        )
        self.inbox: Inbox = responder.inbox
        self._workers: dict[int, asyncio.Task[None]] = {}
        self._woken: set[int] = set()
        self._thinking = asyncio.Semaphore(2 * MOST_IN_BATCH)
        self._stopping, self._rejection = False, list[InvalidToken]()

    async def accept(self, updates: Iterable[Any]) -> None:
        """Store the updates that need an answer. Only when this returns may they be confirmed to Telegram."""
        if jobs := list(filter(None, map(self.intake.read, updates))):
            await self.database.run(self.inbox.add, jobs)
            self._wake(job.chat_id for _, job in jobs)

    async def run(self) -> None:
        """Keep this process's leases, and take up the chats that an earlier run or another process left."""
        try:
            for tick in count():
                if self._rejection:
                    raise self._rejection[0]
                try:
                    self._wake(await self.database.run(self.inbox.tend, set(self._workers)))
                    if tick % TIDY_EVERY == 0:
                        await self.database.run(self.inbox.tidy)
                except sa.exc.DBAPIError as error:
                    log.error("The database failed (%s); trying again.", error.orig)
                await asyncio.sleep(TEND_SECONDS)
        finally:
            await self._stop()

    async def _stop(self) -> None:
        self._stopping = True
        if workers := list(self._workers.values()):
            for worker in (await asyncio.wait(workers, timeout=GRACE_SECONDS))[1]:
                worker.cancel()
            await asyncio.wait(workers)
        await self.database.run(self.inbox.release)

    def _wake(self, chat_ids: Iterable[int]) -> None:
        for chat_id in chat_ids:
            self._woken.add(chat_id)
            if chat_id not in self._workers and not self._stopping:
                self._workers[chat_id] = asyncio.create_task(self._work(chat_id))

    async def _work(self, chat_id: int) -> None:
        try:
            while chat_id in self._woken:  # a job may arrive just as the last one is finished
                self._woken.discard(chat_id)
                work = await self.database.run(self._take, chat_id)
                while work and not self._stopping:
                    work = await self._handle(*work)
        except InvalidToken as error:
            self._rejection.append(error)
        except Exception:
            log.exception("A chat's job failed; it stays in the inbox and will be tried again.")
            await asyncio.sleep(TEND_SECONDS)
        finally:
            del self._workers[chat_id]

    async def _handle(self, job: Job, history: list[Turn]) -> Work | None:
        """Answer a job, and return its chat's next one."""
        if job.outgoing is not None:
            outgoing: Outgoing | None = Outgoing(**job.outgoing)
        else:
            answer = await self._think(job, history) if job.kind == "text" else None
            outgoing = await self.database.run(self._decide, job, answer)
        if outgoing is None:
            return await self.database.run(self._take, job.chat_id)
        if job.kind == "forget":
            await asyncio.to_thread(self.database.purge)
        return await self.database.run(self._finish, job, outgoing, await self.sender.send(job, outgoing))

    async def _think(self, job: Job, history: list[Turn]) -> Answer | None:
        async with self._thinking:
            typing = asyncio.create_task(self.sender.show_typing(job))
            try:
                answer = await self.batcher.answer(job.text, history)
            except Exception:
                log.exception("The chatbot failed on a message.")
                answer = None
        await typing  # after the reply, the indicator would linger for five seconds
        return answer

    def _take(self, connection: sa.Connection, chat_id: int) -> Work | None:
        if (job := self.inbox.next_job(connection, chat_id)) is None:
            return None
        return job, exchanges.history(connection, job, REMEMBERED_TURNS) if job.kind == "text" else []

    def _decide(self, connection: sa.Connection, job: Job, answer: Answer | None) -> Outgoing | None:
        """A job's response, unless the job was erased or another process got to it meanwhile."""
        if not self.inbox.is_undecided(connection, job):
            return None
        outgoing = self.responder.respond(connection, job, answer)
        self.inbox.decide(connection, job, asdict(outgoing))
        return outgoing

    def _finish(self, connection: sa.Connection, job: Job, outgoing: Outgoing, receipt: Receipt) -> Work | None:
        self.inbox.remove(connection, job)
        if outgoing.exchange_id is not None:
            exchanges.record_delivery(connection, job, outgoing.exchange_id, receipt.delivery)
        if receipt.chat_id != job.chat_id:
            exchanges.move_chat(connection, job, receipt.chat_id)
        return self._take(connection, job.chat_id)
