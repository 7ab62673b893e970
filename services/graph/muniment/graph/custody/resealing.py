"""Seal every stored value anew, with the newest generation of the sealing key."""

from muniment.graph.custody.tables import Table, all_tables
from muniment.graph.schema import Row, Schema
from muniment.graph.sealed import label_of
from muniment.shared.batches import batched
from muniment.shared.keys import Keys

_PAGE = 1000
_PAGES = {"keyword_shards": 4}
"""For tables whose rows take megabytes."""


def reseal(schema: Schema, keys: Keys) -> int:
    """Return how many rows were rewritten. Answers go on meanwhile, and writers wait for one table at a time."""
    count = 0
    for table in all_tables(schema):
        if table.sealed_columns:
            with schema.between_jobs():
                schema.run(f"LOCK TABLE {table} IN EXCLUSIVE MODE")
                count += _reseal_table(schema, keys, table)
                _refuse_older(schema, keys, table)
    return count


def _reseal_table(schema: Schema, keys: Keys, table: Table) -> int:
    ids = [id for (id,) in schema.rows(f"SELECT id FROM {table} WHERE NOT ({_is_current(keys, table)})")]
    id_list = "%b::bytea[]" if ids and isinstance(ids[0], bytes) else "%b::int8[]"
    names = ", ".join(table.sealed_columns)
    assignments = ", ".join(f"{name} = new.{name}" for name in table.sealed_columns)
    lists = ", ".join([id_list] + ["%b::bytea[]"] * len(table.sealed_columns))
    for batch in batched(ids, _PAGES.get(table.name, _PAGE)):
        rows = schema.rows(f"SELECT id, {names} FROM {table} WHERE id = ANY({id_list})", [batch])
        columns = zip(*(_resealed(keys, table, row) for row in rows), strict=True)
        schema.run(
            f"UPDATE {table} SET {assignments} FROM unnest({lists}) AS new (id, {names}) WHERE {table}.id = new.id",
            list(map(list, columns)),
        )
    return len(ids)


def _resealed(keys: Keys, table: Table, row: Row) -> Row:
    id, *values = row
    labels = [label_of(f"{table.name}.{name}".encode(), id) for name in table.sealed_columns]
    return id, *(value and keys.seal(at, keys.open(at, value)) for at, value in zip(labels, values, strict=True))


def _refuse_older(schema: Schema, keys: Keys, table: Table) -> None:
    """A writer that sealed its value just before the rotation must fail, not store what nobody could open."""
    schema.run(
        f"""ALTER TABLE {table} DROP CONSTRAINT IF EXISTS sealing_generation,
            ADD CONSTRAINT sealing_generation CHECK ({_is_current(keys, table)})"""
    )


def _is_current(keys: Keys, table: Table) -> str:
    return " AND ".join(f"substring({name} FOR 2) >= '\\x{keys.generation.hex()}'" for name in table.sealed_columns)
