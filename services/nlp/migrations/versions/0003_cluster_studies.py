"""Studies in which people rate clusters of photos."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0003"
down_revision = "0002"


def _study() -> sa.Column[str]:
    return sa.Column("study", sa.Text, sa.ForeignKey("nlp.studies.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False, unique=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("encoders", ARRAY(sa.Text), nullable=False),
        sa.Column("clusters", sa.Integer),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("capacity", sa.Integer, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("job", sa.Text),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        schema="nlp",
    )
    op.create_table(
        "study_photos",
        _study(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("tags", sa.Text, nullable=False),
        sa.Column("thumbnail", sa.LargeBinary, nullable=False),
        schema="nlp",
    )
    op.create_table(
        "study_clusters",
        _study(),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("side", sa.SmallInteger, nullable=False),
        sa.Column("words", ARRAY(sa.Text), nullable=False),
        sa.Column("photos", ARRAY(sa.Text), nullable=False),
        schema="nlp",
    )
    op.create_table(
        "study_ratings",
        _study(),
        sa.Column("participant", sa.Text, primary_key=True),
        sa.Column("cluster", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("rating", sa.SmallInteger, nullable=False),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        schema="nlp",
    )
    op.create_index("study_ratings_by_participant", "study_ratings", ["participant"], schema="nlp")
