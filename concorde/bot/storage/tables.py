"""The schema. Any change to it needs a migration; a test compares the two."""

from datetime import UTC, datetime

from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Dialect, Index, Integer, MetaData, Table, Text
from sqlalchemy.types import TypeDecorator

metadata = MetaData()
RowId = BigInteger().with_variant(Integer, "sqlite")


class Moment(TypeDecorator[datetime]):
    """A time that is in UTC going in and coming out. SQLite itself keeps no time zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def now() -> datetime:
    """The present moment."""
    return datetime.now(UTC)


exchanges = Table(
    "exchanges",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("bot_id", BigInteger, nullable=False),
    Column("chat_id", BigInteger, nullable=False),
    Column("topic_id", BigInteger, nullable=False),  # 0 outside forum topics
    Column("user_id", BigInteger, nullable=False),
    Column("received_at", Moment, nullable=False),
    Column("message", Text, nullable=False),
    Column("lemmas", Text, nullable=False),
    Column("candidates", JSON, nullable=False),
    Column("reply", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("model_version", Text, nullable=False),
    Column("delivery", Text, nullable=False),
    Column("latency_ms", Integer),
    Column("feedback", Integer),  # 1 or -1
    Column("in_context", Boolean, nullable=False),  # false after /reset
    Index("exchanges_by_conversation", "chat_id", "user_id", "id"),
    Index("exchanges_by_user", "user_id"),
    Index("exchanges_by_time", "received_at"),
    sqlite_autoincrement=True,  # buttons carry the id, so an erased row's must never come back
)

inbox = Table(
    "inbox",
    metadata,
    Column("bot_id", BigInteger, primary_key=True, autoincrement=False),
    Column("update_id", BigInteger, primary_key=True, autoincrement=False),
    Column("chat_id", BigInteger, nullable=False),
    Column("topic_id", BigInteger, nullable=False),
    Column("user_id", BigInteger, nullable=False),
    Column("received_at", Moment, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("reference", Text, nullable=False),
    Column("outgoing", JSON(none_as_null=True)),
    Index("inbox_by_chat", "bot_id", "chat_id", "update_id"),
)

seen_updates = Table(
    "seen_updates",
    metadata,
    Column("bot_id", BigInteger, primary_key=True, autoincrement=False),
    Column("key", Text, primary_key=True),
    Column("received_at", Moment, nullable=False),
    Index("seen_updates_by_time", "received_at"),
)

leases = Table(
    "leases",
    metadata,
    Column("bot_id", BigInteger, primary_key=True, autoincrement=False),
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False),
    Column("holder", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
)
