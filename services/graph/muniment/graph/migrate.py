"""Forward-only migrations.

Each folder of `migrations/` is a family of numbered SQL files. A schema takes the families that it needs, and records
the files that it has run. Files from 200 to 299 belong to format 2, and those below to format 1. A released file is
never edited.

A schema's pending files run in one transaction when it is opened, so a crash leaves it in the old format or the new.
"""

from collections.abc import Sequence
from pathlib import Path

from muniment.graph.schema import Schema
from muniment.shared.errors import Unavailable

FORMAT_VERSION = 2
MIGRATIONS_FOLDER = Path(__file__).parent / "migrations"


def open_migrated(url: str, name: str, families: Sequence[str]) -> Schema:
    schema = Schema(url, name)
    try:
        migrate(schema, families)
    except BaseException:
        schema.close()
        raise
    return schema


def migrate(schema: Schema, families: Sequence[str], format: int = FORMAT_VERSION) -> None:
    """An earlier format is asked for only to load a backup that was made in it."""
    files = (file for family in families for file in sorted((MIGRATIONS_FOLDER / family).glob("*.sql")))
    known = [f"{file.parent.name}/{file.name}" for file in files if int(file.name[0]) <= format]
    if _applied(schema) == set(known):
        return
    with schema.transaction():
        schema.lock("migrations")
        schema.run(f"CREATE SCHEMA IF NOT EXISTS {schema.name}")
        schema.run(f"CREATE TABLE IF NOT EXISTS {schema.name}.migrations (name text PRIMARY KEY)")
        applied = _applied(schema)
        if applied.difference(known):
            raise Unavailable("This home was written by a newer Muniment. Upgrade Muniment to open it.")
        for name in known:
            if name not in applied:
                schema.run((MIGRATIONS_FOLDER / name).read_text(encoding="utf-8"))
                schema.run(f"INSERT INTO {schema.name}.migrations VALUES (%s)", [name])


def stored_format(home: Schema) -> int:
    """A home that holds nothing yet counts as current."""
    has_table = home.value("SELECT to_regclass('home')::oid")
    return int((has_table and home.value("SELECT format_version FROM home")) or FORMAT_VERSION)


def _applied(schema: Schema) -> set[str]:
    if not schema.value("SELECT to_regclass(%s) IS NOT NULL", [f"{schema.name}.migrations"]):
        return set()
    return {name for (name,) in schema.rows(f"SELECT name FROM {schema.name}.migrations")}
