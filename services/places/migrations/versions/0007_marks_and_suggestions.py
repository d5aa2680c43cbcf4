"""The places that users save, dismiss or suggest."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "marks",
        sa.Column("user_id", sa.Text, sa.ForeignKey("places.users.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "place_id", sa.Text, sa.ForeignKey("places.places.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False),
        sa.Column("mark", sa.Text, nullable=False),
        schema="places",
    )
    op.create_index("marks_by_place", "marks", ["place_id"], schema="places")
    op.create_table(
        "suggestions",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
        sa.Column("user_id", sa.Text, sa.ForeignKey("places.users.id", ondelete="CASCADE"), nullable=False),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("name", "type", "country", "source", "state")
        ),
        *(sa.Column(name, sa.Text) for name in ("city", "description")),
        sa.Column("place_id", sa.Text, sa.ForeignKey("places.places.id", ondelete="CASCADE")),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        schema="places",
    )
    for column in ("user_id", "place_id"):
        op.create_index(f"suggestions_by_{column}", "suggestions", [column], schema="places")
