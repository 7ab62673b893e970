"""Sealed vectors, which all vaults of a home share, and one vault's sketches of them in pgvector."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.cluster import PGVECTOR_CRASHES
from muniment.graph.schema import Row, Schema
from muniment.graph.sealed import SealedColumn
from muniment.graph.sketching import BITS, Space
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys

_VECTOR = SealedColumn("vectors.sealed", bytes)
_SPACE = SealedColumn("sketch_spaces.sealed", Space)


class Sketch(NamedTuple):
    file: int
    position: int
    vector: bytes
    bits: str


class PassageVectors(NamedTuple):
    passages: list[tuple[int, int]]
    """The file and position for each row."""
    matrix: NDArray[np.float32]


class VectorCache:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def id_of(self, model: str, text: str) -> bytes:
        return self._keys.digest(f"vector {model} {text}".encode())

    def get(self, ids: Collection[bytes]) -> dict[bytes, NDArray[np.float32]]:
        """A damaged vector counts as missing, so that it is made again."""
        found = {}
        for row in self._schema.rows("SELECT id, sealed FROM vectors WHERE id = ANY(%b)", [list(ids)]):
            with suppress(VerificationError):
                found[row[0]] = _open_vectors(self._keys, [row])[0]
        return found

    def put(self, vectors: Mapping[bytes, NDArray[np.float32]]) -> None:
        sealed = [_VECTOR.seal_bytes(self._keys, id, vector.astype("<f2").tobytes()) for id, vector in vectors.items()]
        self._schema.run(
            """INSERT INTO vectors SELECT * FROM unnest(%b::bytea[], %b::bytea[]) ORDER BY 1
               ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed""",
            [list(vectors), sealed],
        )


class Sketches:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    @cached_property
    def can_use_pgvector(self) -> bool:
        """Without it, search is exact at any size."""
        return not self._schema.value("SELECT current_setting(%s, true)", [PGVECTOR_CRASHES])

    def spaces(self) -> dict[int, Space]:
        rows = self._schema.rows("SELECT id, sealed FROM sketch_spaces")
        return {corpus: _SPACE.open(self._keys, corpus, sealed) for corpus, sealed in rows}

    def add_space(self, corpus: int, space: Space) -> None:
        self._schema.run("INSERT INTO sketch_spaces VALUES (%s, %s)", [corpus, _SPACE.seal(self._keys, corpus, space)])

    def stamps(self) -> dict[int, int]:
        return dict(self._schema.rows("SELECT id, stamp FROM sketched_files"))

    def count(self, corpus: int) -> int:
        return int(self._schema.value("SELECT count(*) FROM sketches WHERE shelf = %s", [corpus]))

    def replace(self, corpus: int, stamps: Mapping[int, int], sketches: Sequence[Sketch]) -> None:
        """Give these files, and no others, the new sketches."""
        with self._schema.transaction():
            self.remove(stamps)
            self._schema.copy("sketched_files", {"id": "int8", "stamp": "int8"}, stamps.items())
            if sketches:
                self._schema.run(
                    f"""INSERT INTO sketches SELECT file, position, %s, vector, bits::bit({BITS})
                        FROM unnest(%b::int8[], %b::int4[], %b::bytea[], %b::text[])
                            AS new (file, position, vector, bits)""",
                    [corpus, *map(list, zip(*sketches, strict=True))],
                )

    def remove(self, files: Iterable[int]) -> None:
        ids = list(files)
        with self._schema.transaction():
            self._schema.run("DELETE FROM sketches WHERE file = ANY(%b::int8[])", [ids])
            self._schema.run("DELETE FROM sketched_files WHERE id = ANY(%b::int8[])", [ids])

    def clear(self, corpus: int) -> None:
        with self._schema.transaction():
            self._schema.run(f"DROP INDEX IF EXISTS {_hnsw_name(corpus)}")
            self.remove(
                file for (file,) in self._schema.rows(f"SELECT DISTINCT file FROM sketches WHERE {_on(corpus)}")
            )
            self._schema.run("DELETE FROM sketch_spaces WHERE id = %s", [corpus])

    def drop_vectors(self) -> None:
        """Take the vectors that these sketches name out of the shared cache."""
        self._schema.run("DELETE FROM vectors WHERE id IN (SELECT vector FROM sketches)")

    def nearest(self, corpus: int, bits: str, limit: int, files: Collection[int] | None = None) -> PassageVectors:
        """The passages whose sketches differ least from this one, among all files or the given ones."""
        among = "" if files is None else "AND file IN (SELECT unnest(%(files)b::int8[]))"
        wanted = f"%(bits)s::bit({BITS})"
        distance = f"sketch OPERATOR({self._pgvector_schema}.<~>) {wanted}"
        order = distance if self.can_use_pgvector else f"bit_count(sketch # {wanted})"
        with self._schema.transaction():
            # These matter only where there is an HNSW index, which otherwise stops after 40 rows.
            self._schema.run(f"SET LOCAL hnsw.ef_search = {int(limit)}; SET LOCAL hnsw.iterative_scan = relaxed_order")
            return self._with_vectors(
                f"{_on(corpus)} {among} ORDER BY {order} LIMIT {int(limit)}",
                {"bits": bits, "files": None if files is None else list(files)},
            )

    def of_files(self, files: Collection[int]) -> PassageVectors:
        return self._with_vectors("file IN (SELECT unnest(%(files)b::int8[]))", {"files": list(files)})

    def analyze(self) -> None:
        self._schema.run("ANALYZE sketches (file, shelf)")

    def has_hnsw(self, corpus: int) -> bool:
        return self._schema.value("SELECT to_regclass(%s)::oid", [_hnsw_name(corpus)]) is not None

    def build_hnsw(self, corpus: int) -> None:
        """Searches go on meanwhile. `stop_building` ends it from another thread."""
        if self.can_use_pgvector:
            self._schema.run(self._hnsw_statement(corpus))

    def stop_building(self, corpus: int) -> None:
        query = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE state = 'active' AND query = %s"
        self._schema.run(query, [self._hnsw_statement(corpus)])

    @cached_property
    def _pgvector_schema(self) -> str:
        """Some hosts install extensions in a schema of their own, which is not on our search path."""
        query = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
        return str(self._schema.value(query))

    def _hnsw_statement(self, corpus: int) -> str:
        table, operators = f"{self._schema.name}.sketches", f"{self._pgvector_schema}.bit_hamming_ops"
        return f"CREATE INDEX {_hnsw_name(corpus)} ON {table} USING hnsw (sketch {operators}) WHERE {_on(corpus)}"

    def _with_vectors(self, condition: str, parameters: Mapping[str, object]) -> PassageVectors:
        rows = self._schema.rows(
            f"""SELECT vector, (SELECT sealed FROM vectors WHERE id = vector), file, position
                FROM (SELECT file, position, vector FROM sketches WHERE {condition}) AS found""",
            parameters,
        )
        rows = [row for row in rows if row[1] is not None]
        return PassageVectors([row[2:] for row in rows], _open_vectors(self._keys, rows))


def _open_vectors(keys: Keys, rows: Sequence[Row]) -> NDArray[np.float32]:
    """Each row starts with a vector's id and its sealed value."""
    plain = b"".join([_VECTOR.open_bytes(keys, row[0], row[1]) for row in rows])
    return np.frombuffer(plain, "<f2").astype(np.float32).reshape(len(rows), -1 if rows else 0)


def _on(corpus: int) -> str:
    """A literal, so that the planner can match the query with a partial index."""
    """The column keeps the name that it was released with."""
    return f"shelf = {int(corpus)}"


def _hnsw_name(corpus: int) -> str:
    return f"sketches_hnsw_{int(corpus)}"
