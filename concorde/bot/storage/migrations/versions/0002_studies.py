"""Blind comparisons: studies, their pairs, assessors and ballots."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    row_id, moment = sa.BigInteger().with_variant(sa.Integer, "sqlite"), sa.DateTime(timezone=True)
    op.create_table(
        "studies",
        sa.Column("id", row_id, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("created_at", moment, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("lang", "instructions", "note")),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("systems", "choices")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("votes_per_pair", "hold_minutes")),
    )
    texts = ("kind", "question", "system_a", "system_b", "answer_a", "answer_b")
    op.create_table(
        "pairs",
        sa.Column("id", row_id, primary_key=True),
        sa.Column("study_id", row_id, sa.ForeignKey("studies.id"), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("taken", "shuffle")),
    )
    op.create_index("pairs_in_turn", "pairs", ["study_id", "kind", "taken", "shuffle"])
    op.create_table(
        "assessors",
        sa.Column("id", row_id, primary_key=True),
        sa.Column("study_id", row_id, sa.ForeignKey("studies.id"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("token_hash", sa.Text, unique=True),
        sa.Column("telegram_user_id", sa.BigInteger),
    )
    op.create_index("assessors_by_name", "assessors", ["study_id", "name"], unique=True)
    op.create_table(
        "ballots",
        sa.Column("id", row_id, primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        sa.Column("assessor_id", row_id, sa.ForeignKey("assessors.id"), nullable=False),
        sa.Column("pair_id", row_id, sa.ForeignKey("pairs.id"), nullable=False),
        sa.Column("a_is_left", sa.Boolean, nullable=False),
        sa.Column("shown_at", moment, nullable=False),
        sa.Column("choice", sa.Text),
        sa.Column("voted_at", moment),
        sa.Column("comment", sa.Text, nullable=False),
        sa.Column("undone", sa.Integer, nullable=False),
    )
    op.create_index("ballots_once_each", "ballots", ["assessor_id", "pair_id"], unique=True)
    op.create_index("ballots_by_choice", "ballots", ["choice", "shown_at"])
