"""Reviews."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "reviews",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("user", sa.Text),
        sa.Column("title", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("stars", sa.Double),
        sa.Column("date", sa.Date),
        sa.Column("language", sa.Text),
        schema="nlp",
    )
    for column in ("source", "place", "user"):
        op.create_index(f"reviews_by_{column}", "reviews", [column], schema="nlp")
