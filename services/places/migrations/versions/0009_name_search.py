"""An index of the parts of names. Twins are now found in the mirror, and need no mark."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.drop_column("places", "has_twin", schema="places")
    op.execute("CREATE INDEX places_by_name_parts ON places.places USING gin (name_key gin_trgm_ops)")
