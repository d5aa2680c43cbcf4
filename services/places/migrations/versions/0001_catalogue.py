"""Places and users."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC, VECTOR
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "places",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False, unique=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("city", sa.Text),
        sa.Column("country", sa.Text),
        sa.Column("description", sa.Text),
        sa.Column("rating", sa.Double),
        sa.Column("ranking", sa.Integer),
        sa.Column("ranking_out_of", sa.Integer),
        sa.Column("review_count", sa.Integer),
        sa.Column("latitude", sa.Double),
        sa.Column("longitude", sa.Double),
        sa.Column("attributes", JSONB, nullable=False),
        sa.Column("name_key", sa.Text, nullable=False),
        sa.Column("city_key", sa.Text),
        sa.Column("factors", VECTOR(7), nullable=False),
        sa.Column("concepts", JSONB, nullable=False),
        sa.Column("factors_model", sa.Text, nullable=False),
        sa.Column("meaning", HALFVEC(), nullable=False),
        sa.Column("meaning_model", sa.Text, nullable=False),
        schema="places",
    )
    for column in ("source", "country", "city_key", "name_key"):
        op.create_index(f"places_by_{column}", "places", [column], schema="places")
    op.create_table(
        "users",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("predicted", JSONB),
        sa.Column("adjusted", JSONB),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        schema="places",
    )
