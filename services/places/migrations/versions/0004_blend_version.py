"""A refitted blend moves to the register of models."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute(
        """
        WITH moved AS (DELETE FROM places.fits WHERE name = 'blend' RETURNING numbers)
        INSERT INTO common.model_versions (id, slot, details, serving)
        SELECT 'blend-' || left(md5(numbers::text), 8), 'blend', jsonb_build_object('weights', numbers), true
        FROM moved
        """
    )
