"""The log of exchanges, and the queue of Telegram updates."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "exchanges",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("bot_id", "chat_id", "topic_id", "user_id")),
        sa.Column("received_at", moment, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("message", "lemmas")),
        sa.Column("candidates", sa.JSON, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("reply", "origin", "model_version", "delivery")),
        *(sa.Column(name, sa.Integer) for name in ("latency_ms", "feedback")),
        sa.Column("style", sa.JSON),
        sa.Column("in_context", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("exchanges_by_conversation", "exchanges", ["chat_id", "user_id", "id"])
    op.create_index("exchanges_by_user", "exchanges", ["user_id"])
    op.create_index("exchanges_by_time", "exchanges", ["received_at"])
    op.create_table(
        "inbox",
        *(sa.Column(name, sa.BigInteger, primary_key=True, autoincrement=False) for name in ("bot_id", "update_id")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("chat_id", "topic_id", "user_id")),
        sa.Column("received_at", moment, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "text", "reference")),
        sa.Column("outgoing", sa.JSON),
    )
    op.create_index("inbox_by_chat", "inbox", ["bot_id", "chat_id", "update_id"])
    op.create_table(
        "seen_updates",
        sa.Column("bot_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("received_at", moment, nullable=False),
    )
    op.create_index("seen_updates_by_time", "seen_updates", ["received_at"])
    op.create_table(
        "leases",
        *(sa.Column(name, sa.BigInteger, primary_key=True, autoincrement=False) for name in ("bot_id", "chat_id")),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("expires_at", moment, nullable=False),
    )
