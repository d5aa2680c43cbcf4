"""Ratings remember what a file last said, and the mirror takes over their tallies."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

# Of a source that was only ever sent reviews, every imported rating is a review's.
FROM_FILES = """
UPDATE places.ratings SET in_file = rating WHERE source IS NOT NULL AND source NOT IN (
    SELECT options ->> 'source' FROM common.jobs
    WHERE kind IN ('places.import_reviews', 'places.import_ratings') AND options ->> 'source' IS NOT NULL
    AND options ->> 'dry_run' IS DISTINCT FROM 'true' AND (state = 'done' OR progress > 0)
    GROUP BY 1 HAVING bool_and(kind = 'places.import_reviews')
)
"""


def upgrade() -> None:
    op.add_column("ratings", sa.Column("in_file", sa.Double), schema="places")
    op.execute(FROM_FILES)
    op.drop_table("tallies", schema="places")
