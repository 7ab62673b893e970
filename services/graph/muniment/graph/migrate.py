"""Forward-only migrations.

Each folder of `migrations/` is a family of numbered SQL files. A schema takes the families that it needs, and records
the files that it has run. A released file is never edited.
"""

from collections.abc import Sequence
from pathlib import Path

from muniment.graph.schema import Schema
from muniment.shared.errors import Unavailable

FORMAT_VERSION = 1
MIGRATIONS_FOLDER = Path(__file__).parent / "migrations"


def open_migrated(url: str, name: str, families: Sequence[str]) -> Schema:
    schema = Schema(url, name)
    try:
        migrate(schema, families)
    except BaseException:
        schema.close()
        raise
    return schema


def migrate(schema: Schema, families: Sequence[str]) -> None:
    known = [
        f"{family}/{file.name}" for family in families for file in sorted((MIGRATIONS_FOLDER / family).glob("*.sql"))
    ]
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


def _applied(schema: Schema) -> set[str]:
    if not schema.value("SELECT to_regclass(%s) IS NOT NULL", [f"{schema.name}.migrations"]):
        return set()
    return {name for (name,) in schema.rows(f"SELECT name FROM {schema.name}.migrations")}
