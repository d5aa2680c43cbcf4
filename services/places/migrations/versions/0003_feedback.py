"""Ratings, pairs and what is learnt from them."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR
from sqlalchemy.dialects.postgresql import JSONB

revision = "0003"
down_revision = "0002"


def _link(name: str, table: str, primary_key: bool = False) -> sa.Column[str]:
    target = sa.ForeignKey(f"places.{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Text, target, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.add_column(
        "places",
        sa.Column("has_twin", sa.Boolean, nullable=False, server_default=sa.false()),
        schema="places",
    )
    for column in (
        sa.Column("alpha", JSONB),
        sa.Column("pattern", JSONB),
        sa.Column("leaning", VECTOR(5)),
        sa.Column("paper_pattern", VECTOR(3)),
    ):
        op.add_column("users", column, schema="places")
    op.create_table(
        "ratings",
        _link("user_id", "users", primary_key=True),
        _link("place_id", "places", primary_key=True),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False),
        sa.Column("rating", sa.Double, nullable=False),
        sa.Column("source", sa.Text),
        schema="places",
    )
    op.create_index("ratings_by_place", "ratings", ["place_id", "number"], schema="places")
    op.create_table(
        "tallies",
        _link("place_id", "places", primary_key=True),
        sa.Column("raters", sa.Integer, nullable=False),
        sa.Column("total", sa.Double, nullable=False),
        schema="places",
    )
    op.create_table(
        "pairs",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
        _link("user_id", "users"),
        _link("place_id", "places"),
        _link("similar_place_id", "places"),
        sa.Column("features", JSONB, nullable=False),
        sa.Column("changes", sa.Integer, nullable=False),
        sa.Column("shown", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("rivals", JSONB, nullable=False),
        sa.Column("source", sa.Text),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.UniqueConstraint("user_id", "place_id", "similar_place_id", name="one_pair"),
        schema="places",
    )
    for name in ("place_id", "similar_place_id"):
        op.create_index(f"pairs_by_{name}", "pairs", [name], schema="places")
    op.create_table(
        "fits",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("numbers", JSONB, nullable=False),
        schema="places",
    )
