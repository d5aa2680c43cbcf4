"""The pictures of places."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "pictures",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("place", "source", "name", "encoder")),
        sa.Column("thumbnail", sa.LargeBinary, nullable=False),
        sa.Column("vector", VECTOR(), nullable=False),
        schema="profiler",
    )
    for column in ("place", "source"):
        op.create_index(f"pictures_by_{column}", "pictures", [column], schema="profiler")
