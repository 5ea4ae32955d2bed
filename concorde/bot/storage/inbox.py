"""The queue of updates. A job is stored before Telegram is told that it arrived, and removed once it is answered.

A process answers a chat only while it holds that chat's lease. That keeps each chat in order when processes share
a database, and hands a dead process's chats on within seconds.
"""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from concorde.bot.storage.database import insert
from concorde.bot.storage.tables import inbox, leases, now, seen_updates

LEASE = timedelta(seconds=6)
REMEMBERED = timedelta(days=2)
"""Telegram gives up on an update after a day, and uses its id again after a week at the soonest."""


@dataclass(frozen=True)
class Job:
    """An update that needs an answer."""

    bot_id: int
    update_id: int
    chat_id: int
    topic_id: int
    user_id: int
    kind: str
    text: str = ""
    reference: str = ""
    """Telegram's id of the message or the button press."""
    received_at: datetime = field(default_factory=now)
    outgoing: dict[str, Any] | None = None
    """The answer, once it is decided. After a crash it is sent as it is, and nothing is decided twice."""


class Inbox:
    """One process's view of one bot's queue. Every method is a step for `Database.run`."""

    def __init__(self, bot_id: int) -> None:
        self.bot_id, self.holder = bot_id, secrets.token_hex(8)
        self._held = (leases.c.bot_id == bot_id) & (leases.c.holder == self.holder)

    def add(self, connection: sa.Connection, jobs: Sequence[tuple[str, Job]]) -> None:
        """Queue each job whose key hasn't been seen before."""
        for key, job in jobs:
            seen = insert(connection, seen_updates).on_conflict_do_nothing().returning(seen_updates.c.key)
            if connection.execute(seen, {"bot_id": self.bot_id, "key": key, "received_at": job.received_at}).first():
                connection.execute(insert(connection, inbox).on_conflict_do_nothing(), asdict(job))

    def next_job(self, connection: sa.Connection, chat_id: int) -> Job | None:
        """A chat's first job, with its lease. None if another process has the chat, or if it has no job left."""
        mine = (inbox.c.bot_id == self.bot_id) & (inbox.c.chat_id == chat_id)
        lease = {"holder": self.holder, "expires_at": now() + LEASE}
        claim = insert(connection, leases).values(bot_id=self.bot_id, chat_id=chat_id, **lease)
        free = (leases.c.holder == self.holder) | (leases.c.expires_at < now())
        claim = claim.on_conflict_do_update(index_elements=list(leases.primary_key), set_=lease, where=free)
        if not connection.execute(claim.returning(leases.c.chat_id)).first():
            return None
        row = connection.execute(inbox.select().where(mine).order_by(inbox.c.update_id).limit(1)).first()
        if row is None:
            connection.execute(leases.delete().where(self._held, leases.c.chat_id == chat_id))
        return None if row is None else Job(**row._mapping)

    def is_undecided(self, connection: sa.Connection, job: Job) -> bool:
        """Whether a job is still queued and without an answer; it stays so until the transaction ends."""
        query = sa.select(inbox.c.update_id).where(_is(job), inbox.c.outgoing.is_(None)).with_for_update()
        return connection.execute(query).first() is not None

    def decide(self, connection: sa.Connection, job: Job, outgoing: dict[str, Any]) -> None:
        """Store a job's answer."""
        connection.execute(inbox.update().where(_is(job)).values(outgoing=outgoing))

    def remove(self, connection: sa.Connection, job: Job) -> None:
        """Take an answered job off the queue."""
        connection.execute(inbox.delete().where(_is(job)))

    def forget(self, connection: sa.Connection, job: Job) -> None:
        """Drop what a user sent before this job and is still waiting, in any chat."""
        theirs = (inbox.c.bot_id == self.bot_id) & (inbox.c.user_id == job.user_id)
        connection.execute(inbox.delete().where(theirs, inbox.c.update_id < job.update_id))

    def tend(self, connection: sa.Connection, working: Collection[int]) -> list[int]:
        """Renew the leases of the chats in hand, and return the chats that have jobs and nobody working on them."""
        if working:
            connection.execute(leases.update().where(self._held).values(expires_at=now() + LEASE))
        others = (leases.c.bot_id == self.bot_id) & (leases.c.holder != self.holder) & (leases.c.expires_at >= now())
        taken = sa.select(leases.c.chat_id).where(others)
        waiting = sa.select(inbox.c.chat_id).where(inbox.c.bot_id == self.bot_id, inbox.c.chat_id.not_in(taken))
        return [chat_id for chat_id in connection.scalars(waiting.distinct()) if chat_id not in working]

    def tidy(self, connection: sa.Connection) -> None:
        """Drop the keys of updates that can no longer repeat, and the leases of processes long gone."""
        connection.execute(seen_updates.delete().where(seen_updates.c.received_at < now() - REMEMBERED))
        connection.execute(leases.delete().where(leases.c.expires_at < now() - LEASE))

    def release(self, connection: sa.Connection) -> None:
        """Give up every chat, so that another process needn't wait for them."""
        connection.execute(leases.delete().where(self._held))


def _is(job: Job) -> sa.ColumnElement[bool]:
    return (inbox.c.bot_id == job.bot_id) & (inbox.c.update_id == job.update_id)
