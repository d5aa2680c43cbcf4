"""The model that gave a review its scores."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("reviews", sa.Column("scored_by", sa.Text), schema="nlp")
