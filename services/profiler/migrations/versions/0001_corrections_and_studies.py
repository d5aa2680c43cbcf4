"""Corrections, studies and their participants."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "corrections",
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("uncalibrated", JSONB, nullable=False),
        sa.Column("shown", JSONB, nullable=False),
        sa.Column("adjusted", JSONB, nullable=False),
        sa.Column("made_at", MOMENT, nullable=False),
        schema="profiler",
    )
    op.create_table(
        "studies",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False, unique=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("information", sa.Text, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("capacity", sa.Integer, nullable=False),
        sa.Column("open", sa.Boolean, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False, server_default=sa.func.now()),
        schema="profiler",
    )
    op.create_table(
        "participants",
        sa.Column(
            "study", sa.Text, sa.ForeignKey("profiler.studies.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False, unique=True),
        sa.Column("user", sa.Text),
        sa.Column("site", sa.Text),
        sa.Column("aggregation", sa.Text, nullable=False),
        sa.Column("mobile", sa.Boolean),
        sa.Column("model", sa.Text),
        sa.Column("pictures", JSONB),
        sa.Column("order", JSONB),
        sa.Column("reranks", sa.Integer),
        sa.Column("predicted", JSONB),
        sa.Column("answers", JSONB),
        sa.Column("consented_at", MOMENT, nullable=False, server_default=sa.func.now()),
        sa.Column("ranked_at", MOMENT),
        sa.Column("finished_at", MOMENT),
        schema="profiler",
    )
    op.create_index("participants_by_user", "participants", ["user", "study"], unique=True, schema="profiler")
