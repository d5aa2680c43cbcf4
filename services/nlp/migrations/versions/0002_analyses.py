"""What the models make of each review."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0002"
down_revision = "0001"


def _review() -> sa.Column[int]:
    link = sa.ForeignKey("nlp.reviews.number", ondelete="CASCADE")
    return sa.Column("review", sa.BigInteger, link, primary_key=True)


def upgrade() -> None:
    op.add_column("reviews", sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False), schema="nlp")
    op.create_unique_constraint("reviews_number_key", "reviews", ["number"], schema="nlp")
    op.add_column("reviews", sa.Column("detected_language", sa.Text), schema="nlp")
    op.add_column("reviews", sa.Column("label", sa.SmallInteger), schema="nlp")
    op.add_column("reviews", sa.Column("scores", ARRAY(sa.REAL)), schema="nlp")
    op.add_column("reviews", sa.Column("sentiment_model", sa.Text), schema="nlp")
    op.add_column("reviews", sa.Column("aspect_model", sa.Text), schema="nlp")
    op.create_table(
        "vectors",
        _review(),
        sa.Column("encoder", sa.Text, primary_key=True),
        sa.Column("vector", HALFVEC(), nullable=False),
        schema="nlp",
    )
    op.create_table(
        "opinions",
        _review(),
        sa.Column("aspect", sa.Text, primary_key=True),
        sa.Column("label", sa.SmallInteger, nullable=False),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("length", sa.Integer, nullable=False),
        sa.Column("aptness", sa.REAL, nullable=False),
        schema="nlp",
    )
