"""The register of models, and large files."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "model_versions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False, unique=True),
        sa.Column("slot", sa.Text, nullable=False),
        sa.Column("details", JSONB, nullable=False),
        sa.Column("contest", JSONB),
        sa.Column("serving", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("replaced", sa.Text, sa.ForeignKey("common.model_versions.id", ondelete="SET NULL")),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        schema="common",
    )
    op.create_index(
        "one_serving_version",
        "model_versions",
        ["slot"],
        unique=True,
        postgresql_where=sa.text("serving"),
        schema="common",
    )
    op.create_table(
        "file_parts",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        schema="common",
    )
    # Weights do not compress, and trying is slow.
    op.execute("ALTER TABLE common.file_parts ALTER content SET STORAGE EXTERNAL")
