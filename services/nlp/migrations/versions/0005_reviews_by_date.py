"""The newest reviews, without sorting them all."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_index(
        "reviews_by_date", "reviews", [sa.text("COALESCE(date, '0001-01-01'::date)"), "id"], schema="nlp"
    )
