"""The tables of a home, as the database itself lists them, and what custody must do with each."""

from typing import NamedTuple

from muniment.graph.schema import Schema

# In the order that foreign keys need. Every other table is replayed from these, or rebuilt from the files.
IRREPLACEABLE = ("home", "vaults", "tokens", "outlines", "owner_keys", "actions", "bodies", "checkpoints")
# Any column that is named `sealed` is sealed too.
_OTHER_SEALED_COLUMNS = {
    *("outlines.interface", "outlines.outline"),
    *("readings.interface", "readings.sites", "readings.passages"),
    "jobs.problem",
    "keyword_shards.files",
}
# Each has a key of its own, which the keyring wraps.
_MEMORY_BODIES = ("memory", "bodies")

_TABLES = """
    SELECT nspname::text, relname::text, array_agg(attname::text ORDER BY attnum)
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relkind = 'r' AND attnum > 0 AND NOT attisdropped AND relname <> 'migrations'
      AND nspname ~ '^(public|memory|memory_audit|vault_[0-9a-f]{16})$'
    GROUP BY 1, 2 ORDER BY 1, 2"""


class Table(NamedTuple):
    schema: str
    name: str
    columns: list[str]

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def sealed_columns(self) -> list[str]:
        """Those under the sealing key. Each value's label is `table.column` and its row's `id`."""
        if (self.schema, self.name) == _MEMORY_BODIES:
            return []
        return [name for name in self.columns if name == "sealed" or f"{self.name}.{name}" in _OTHER_SEALED_COLUMNS]


def all_tables(schema: Schema) -> list[Table]:
    """Of every schema of the home, with the irreplaceable ones first."""
    tables = map(Table._make, schema.rows(_TABLES))
    return sorted(tables, key=lambda t: IRREPLACEABLE.index(t.name) if t.name in IRREPLACEABLE else len(IRREPLACEABLE))


def database_bytes(schema: Schema) -> int:
    return int(schema.value("SELECT pg_database_size(current_database())"))


def connection_counts(schema: Schema) -> tuple[int, int]:
    """How many connections the server has, and how many it allows."""
    query = "SELECT sum(numbackends)::int, current_setting('max_connections')::int FROM pg_stat_database"
    [(used, allowed)] = schema.rows(query)
    return used, allowed
