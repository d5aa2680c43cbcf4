"""What a place's pictures say of it, kept apart from what its text says."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR
from sqlalchemy.dialects.postgresql import JSONB

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name, kind in (("album", JSONB()), ("text_factors", VECTOR(7)), ("text_model", sa.Text())):
        op.add_column("places", sa.Column(name, kind), schema="places")
