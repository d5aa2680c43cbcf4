"""Corrections on their way to the profiler."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "unsent_corrections",
        sa.Column("user_id", sa.Text, sa.ForeignKey("places.users.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("correction", JSONB, nullable=False),
        schema="places",
    )
