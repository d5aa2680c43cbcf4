"""Places know that they were suggested, even once their user is erased."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    suggested = sa.Column("suggested", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("places", suggested, schema="places")
    op.execute(
        "UPDATE places.places SET suggested = true WHERE id IN (SELECT place_id FROM places.suggestions)"
    )
