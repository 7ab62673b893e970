"""Put a set of tables in place of a home's whole database."""

from collections.abc import Iterable, Sequence

from muniment.graph.custody.tables import Table, all_tables
from muniment.graph.memory import store as memory_store
from muniment.graph.memory import trail
from muniment.graph.migrate import FORMAT_VERSION, migrate
from muniment.graph.schema import Schema
from muniment.graph.vault import store as vault_store
from muniment.shared.errors import VerificationError

_FAMILIES: dict[str, Sequence[str]] = {
    "public": ["home"],
    memory_store.SCHEMA: memory_store.MIGRATION_FAMILIES,
    trail.SCHEMA: ["log"],
}


def holds_a_log(home: Schema) -> bool:
    logs = [table for table in all_tables(home) if table.name == "actions"]
    return any(home.value(f"SELECT EXISTS (SELECT FROM {table})") for table in logs)


def replace_database(
    home: Schema, tables: Sequence[tuple[Table, Iterable[bytes]]], format: int = FORMAT_VERSION
) -> None:
    """All or nothing. Each table comes with its rows in the binary form of COPY, and the home's tables come first."""
    with home.transaction():
        _drop_everything(home)
        for name in dict.fromkeys(table.schema for table, _ in tables):
            families = _families_of(name)
            with home.within(name):
                migrate(home, families, format)
        for table, rows in tables:
            home.copy_in(str(table), table.columns, rows)


def _drop_everything(home: Schema) -> None:
    for table in all_tables(home):
        is_shared = table.schema == "public"  # It also holds pgvector, which only a superuser could put back.
        home.run(f"DROP TABLE {table} CASCADE" if is_shared else f"DROP SCHEMA IF EXISTS {table.schema} CASCADE")
    home.run("DROP TABLE IF EXISTS public.migrations; DROP FUNCTION IF EXISTS public.refuse_change CASCADE")


def _families_of(schema: str) -> Sequence[str]:
    if schema in _FAMILIES:
        return _FAMILIES[schema]
    if not schema.removeprefix("vault_").isalnum():
        raise VerificationError("The backup names a table that Muniment does not have. Use another backup.")
    return vault_store.MIGRATION_FAMILIES
