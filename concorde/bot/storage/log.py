"""The log of exchanges. A conversation is one user's messages in one chat and topic."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from concorde.bot.storage.database import Database
from concorde.bot.storage.inbox import Job
from concorde.bot.storage.tables import exchanges, now
from concorde.pipeline.answers import Answer, Turn
from concorde.pipeline.style.base import Style

KEPT_CANDIDATES = 5
_PRUNED_AT_ONCE = 5000
_FEEDBACK = {1: "up", -1: "down", None: None}


def record(connection: sa.Connection, job: Job, answer: Answer, model_version: str) -> int:
    """Log an exchange whose reply is about to be sent, and return its id."""
    row = {name: getattr(job, name) for name in ("bot_id", "chat_id", "topic_id", "user_id", "received_at")} | {
        "message": answer.message,
        "lemmas": " ".join(answer.lemmas),
        "candidates": [asdict(candidate) for candidate in answer.candidates[:KEPT_CANDIDATES]],
        "reply": answer.reply,
        "origin": answer.origin,
        "style": asdict(answer.style),
        "model_version": model_version,
        "delivery": "pending",
        "in_context": True,
    }
    return int(connection.execute(exchanges.insert().returning(exchanges.c.id), row).scalar_one())


def record_delivery(connection: sa.Connection, job: Job, exchange_id: int, delivery: str) -> None:
    """Note what became of a reply, and how long after its message arrived."""
    latency = min(round((now() - job.received_at) / timedelta(milliseconds=1)), 2**31 - 1)
    connection.execute(
        exchanges.update().where(exchanges.c.id == exchange_id), {"delivery": delivery, "latency_ms": latency}
    )


def record_feedback(connection: sa.Connection, job: Job, exchange_id: int, feedback: int) -> bool:
    """Store a rating, replacing any earlier one. False unless the reply was this bot's, to this user."""
    theirs = exchanges.c.id == exchange_id, exchanges.c.bot_id == job.bot_id, exchanges.c.user_id == job.user_id
    return connection.execute(exchanges.update().where(*theirs).values(feedback=feedback)).rowcount > 0


def history(connection: sa.Connection, job: Job, turns: int) -> list[Turn]:
    """The last turns of a job's conversation, oldest first."""
    query = sa.select(exchanges.c.message, exchanges.c.reply, exchanges.c.style).where(*_conversation(job))
    rows = connection.execute(query.order_by(exchanges.c.id.desc()).limit(turns))
    return [Turn(message, reply, style and Style(**style)) for message, reply, style in rows][::-1]


def last_exchange(connection: sa.Connection, job: Job) -> sa.Row[Any] | None:
    """The latest row of a job's conversation."""
    return connection.execute(
        exchanges.select().where(*_conversation(job)).order_by(exchanges.c.id.desc()).limit(1)
    ).first()


def reset(connection: sa.Connection, job: Job) -> None:
    """Start a job's conversation afresh. Its rows stay in the log."""
    connection.execute(exchanges.update().where(*_conversation(job)).values(in_context=False))


def forget(connection: sa.Connection, job: Job) -> None:
    """Erase a user's exchanges and ratings, in every chat."""
    connection.execute(exchanges.delete().where(exchanges.c.bot_id == job.bot_id, exchanges.c.user_id == job.user_id))


def move_chat(connection: sa.Connection, job: Job, new_chat_id: int) -> None:
    """Follow a group that has become a supergroup."""
    old = exchanges.c.bot_id == job.bot_id, exchanges.c.chat_id == job.chat_id
    connection.execute(exchanges.update().where(*old).values(chat_id=new_chat_id))


def export(database: Database, *, liked_only: bool = False) -> Iterator[dict[str, Any]]:
    """Each exchange, oldest first, as a dialogue that `train` reads. It names no user and no chat."""
    query = exchanges.select().order_by(exchanges.c.id).execution_options(yield_per=1000)
    with database.reading() as connection:
        for row in connection.execute(query.where(exchanges.c.feedback == 1) if liked_only else query):
            yield {
                "turns": [row.message, row.reply],
                "time": row.received_at.isoformat(timespec="seconds"),
                **{
                    name: getattr(row, name) for name in ("lemmas", "origin", "model_version", "delivery", "latency_ms")
                },
                "feedback": _FEEDBACK[row.feedback],
            }


def prune(database: Database, age: timedelta) -> int:
    """Erase the exchanges older than `age`, and count them. Small steps keep a running bot from waiting."""
    old = sa.select(exchanges.c.id).where(exchanges.c.received_at < now() - age).limit(_PRUNED_AT_ONCE)
    step, total = exchanges.delete().where(exchanges.c.id.in_(old)), 0
    while erased := database.transact(lambda connection: connection.execute(step).rowcount):
        total += erased
    database.purge()
    return total


def _conversation(job: Job) -> list[sa.ColumnElement[bool]]:
    same = [exchanges.c[name] == getattr(job, name) for name in ("chat_id", "user_id", "topic_id", "bot_id")]
    return [*same, exchanges.c.in_context]
