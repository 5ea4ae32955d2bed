"""The schema. Any change to it needs a migration; a test compares the two."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)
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
    Column("style", JSON),  # what the reply kept to, which carries the user's gender and address to the next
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

studies = Table(
    "studies",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created_at", Moment, nullable=False),
    Column("lang", Text, nullable=False),
    Column("systems", JSON, nullable=False),  # a label and a source for each, in the lead's order
    Column("choices", JSON, nullable=False),
    Column("votes_per_pair", Integer, nullable=False),
    Column("hold_minutes", Integer, nullable=False),
    Column("instructions", Text, nullable=False),
    Column("note", Text, nullable=False),
)

pairs = Table(
    "pairs",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("study_id", RowId, ForeignKey("studies.id"), nullable=False),
    Column("kind", Text, nullable=False),  # real, identical or check; a check's better answer is its a
    Column("question", Text, nullable=False),
    Column("system_a", Text, nullable=False),
    Column("system_b", Text, nullable=False),
    Column("answer_a", Text, nullable=False),
    Column("answer_b", Text, nullable=False),
    Column("taken", Integer, nullable=False),  # how many ballots it has
    Column("shuffle", Integer, nullable=False),
    Index("pairs_in_turn", "study_id", "kind", "taken", "shuffle"),
)

assessors = Table(
    "assessors",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("study_id", RowId, ForeignKey("studies.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("token_hash", Text, unique=True),  # null once revoked
    Column("telegram_user_id", BigInteger),
    Index("assessors_by_name", "study_id", "name", unique=True),
)

ballots = Table(
    "ballots",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),  # random: all that a page or a button says about the pair
    Column("assessor_id", RowId, ForeignKey("assessors.id"), nullable=False),
    Column("pair_id", RowId, ForeignKey("pairs.id"), nullable=False),
    Column("a_is_left", Boolean, nullable=False),
    Column("shown_at", Moment, nullable=False),
    Column("choice", Text),  # null while it is open
    Column("voted_at", Moment),
    Column("comment", Text, nullable=False),
    Column("undone", Integer, nullable=False),
    Index("ballots_once_each", "assessor_id", "pair_id", unique=True),
    Index("ballots_by_choice", "choice", "shown_at"),
)
