"""Delete what is derived, cached or erased. Nothing here can touch a signed header."""

from collections.abc import Collection

from muniment.graph.custody.tables import all_tables
from muniment.graph.schema import Schema

_REWRITTEN_BY_SAVES = (
    *("readings", "files", "symbols", "symbol_lookups", "symbol_summaries", "code_edges", "note_edges"),
    *("entry_points", "unresolved", "linking", "listings", "sightings", "jobs"),
)
_WORTH_COMPACTING_BYTES = 100_000


def drop_unused_readings(home: Schema) -> int:
    """Call this between jobs: a worker stores a reading before any file has it."""
    return home.run(f"DELETE FROM readings WHERE NOT EXISTS ({_named_by(home, 'files', 'reading', 'readings.id')})")


def drop_old_readings(home: Schema, vault: Schema, readings: Collection[bytes]) -> None:
    """Drop these readings unless a file has one again, and let later saves reuse the room that earlier ones left."""
    in_use = _named_by(home, "files", "reading", "readings.id")
    with home.between_jobs():  # A worker may have just found one cached, for a file that it has yet to commit.
        home.run(f"DELETE FROM readings WHERE id = ANY(%b) AND NOT EXISTS ({in_use})", [list(readings)])
    vault.run(f"VACUUM (SKIP_LOCKED, TRUNCATE false) {', '.join(_REWRITTEN_BY_SAVES)}")


def drop_unused_vectors(home: Schema) -> int:
    return home.run(f"DELETE FROM vectors WHERE NOT EXISTS ({_named_by(home, 'sketches', 'vector', 'vectors.id')})")


def reclaim_space(home: Schema) -> None:
    """Give the room of deleted cache back to the disk. Each table is closed to readers while it is rewritten."""
    for table in all_tables(home):
        is_rewritten = table.name in (*_REWRITTEN_BY_SAVES, "vectors", "keyword_shards")
        if is_rewritten and home.value("SELECT pg_total_relation_size(%s)", [str(table)]) > _WORTH_COMPACTING_BYTES:
            home.run(f"VACUUM FULL {table}")
    home.run("VACUUM")


def erase_bodies(vault: Schema, action_hashes: list[bytes]) -> None:
    vault.run("DELETE FROM bodies WHERE id = ANY(%b)", [action_hashes])


def imported_commits(vault: Schema) -> list[bytes]:
    return [id for (id,) in vault.rows("SELECT id FROM commits")]


def drop_git_history(vault: Schema) -> None:
    """It is imported again, by the rules of the day."""
    vault.run("DELETE FROM commits; DELETE FROM commit_windows; DELETE FROM answers")


def drop_keywords(vault: Schema) -> None:
    """All, since a shard keeps the words of files that have changed or gone since it was built."""
    vault.run("DELETE FROM keyword_shards; DELETE FROM unread_words")


def drop_derived(vault: Schema, current_files: list[int]) -> None:
    """Each current file keeps its edges until it is linked again, and is read again from the disk."""
    vault.run("UPDATE readings SET reader_version = -1 WHERE id IN (SELECT reading FROM files)")
    for table in "files", "symbols", "symbol_lookups", "symbol_summaries", "linking", "sightings":
        vault.run(f"DELETE FROM {table}")
    drop_keywords(vault)
    for table in "code_edges", "note_edges", "entry_points", "unresolved":
        vault.run(f"DELETE FROM {table} WHERE file NOT IN (SELECT unnest(%b::int8[]))", [current_files])


def _named_by(home: Schema, table: str, column: str, value: str) -> str:
    """A query for the rows of that table, in any vault, whose column holds the value."""
    selects = [f"SELECT {column} FROM {each}" for each in all_tables(home) if each.name == table]
    return f"SELECT FROM ({' UNION ALL '.join(selects or ['SELECT NULL::bytea'])}) AS used (id) WHERE used.id = {value}"
