"""Alembic's entry point; `migrate` supplies the connection and the schema."""

from alembic import context

given = context.config.attributes
context.configure(connection=given["connection"], version_table_schema=given["schema"])
context.run_migrations()
