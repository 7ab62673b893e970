"""Put a set of tables in place of a home's whole database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from muniment.graph.custody.tables import Table, all_tables
from muniment.graph.memory import store as memory_store
from muniment.graph.memory import trail
from muniment.graph.migrate import migrate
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


def replace_database(home: Schema, tables: Sequence[tuple[Table, Iterable[bytes]]], format: int) -> None:
    """Each table comes with its rows in the binary form of COPY, and the home's tables come first.

    Each schema is a transaction of its own, since Postgres has room for the locks of only some dozens of vaults.
    So a run that is cut short leaves a part of a home, and must be repeated.
    """
    by_schema: dict[str, list[tuple[Table, Iterable[bytes]]]] = defaultdict(list)
    for table, rows in tables:
        by_schema[table.schema].append((table, rows))
    families = {name: _families_of(name) for name in by_schema}
    _drop_everything(home)
    for name, its_tables in by_schema.items():
        with home.transaction(), home.within(name):
            migrate(home, families[name], format)
            for table, rows in its_tables:
                home.copy_in(str(table), table.columns, rows)


def _drop_everything(home: Schema) -> None:
    tables = all_tables(home)
    for name in {table.schema for table in tables} - {"public"}:
        home.run(f"DROP SCHEMA {name} CASCADE")
    # The schema `public` stays: it also holds pgvector, which only a superuser could put back.
    shared = ", ".join(["public.migrations", *(str(table) for table in tables if table.schema == "public")])
    home.run(f"DROP TABLE IF EXISTS {shared} CASCADE; DROP FUNCTION IF EXISTS public.refuse_change CASCADE")


def _families_of(schema: str) -> Sequence[str]:
    if schema in _FAMILIES:
        return _FAMILIES[schema]
    if not schema.removeprefix("vault_").isalnum():
        raise VerificationError("The backup names a table that Muniment does not have. Use another backup.")
    return vault_store.MIGRATION_FAMILIES
