"""The log of changes that mirrors follow, and indexes for a large catalogue."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

NOTE_CHANGE = """
CREATE FUNCTION places.note_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changed bigint[];
BEGIN
    IF TG_TABLE_NAME IN ('places', 'users') THEN
        changed := ARRAY(SELECT number FROM touched);
    ELSE
        changed := ARRAY(
            SELECT (SELECT number FROM places.users WHERE id = user_id) FROM touched GROUP BY user_id
        );
        changed := array_remove(changed, NULL);
    END IF;
    IF cardinality(changed) > 0 THEN
        INSERT INTO places.changes (kind, numbers) VALUES (TG_TABLE_NAME, changed);
    END IF;
    RETURN NULL;
END $$
"""


def upgrade() -> None:
    op.add_column("users", sa.Column("number", sa.BigInteger, sa.Identity(), nullable=False), schema="places")
    op.create_unique_constraint("users_number_key", "users", ["number"], schema="places")
    op.create_table(
        "changes",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
        sa.Column(
            "xid", sa.BigInteger, nullable=False, server_default=sa.text("pg_current_xact_id()::text::bigint")
        ),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("numbers", sa.ARRAY(sa.BigInteger), nullable=False),
        sa.Column("noted_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        schema="places",
    )
    op.create_index("changes_by_xid", "changes", ["xid"], schema="places")
    op.execute(NOTE_CHANGE)
    for table in ("places", "users", "ratings", "pairs", "marks"):
        for event, rows in (("insert", "NEW"), ("update", "NEW"), ("delete", "OLD")):
            op.execute(
                f"CREATE TRIGGER note_{event} AFTER {event} ON places.{table} "
                f"REFERENCING {rows} TABLE AS touched EXECUTE FUNCTION places.note_change()"
            )

    op.create_index("users_by_age", "users", ["created_at", "id"], schema="places")
    op.drop_index("places_by_name_key", schema="places")
    op.create_index("places_by_name", "places", ["name_key", "id"], schema="places")
    op.drop_index("places_by_source", schema="places")
    op.create_index(
        "places_by_peers", "places", ["source", "type", "country", sa.text("hashtext(id)")], schema="places"
    )
