"""One Postgres schema: the home's, a vault's or the memory's. All SQL runs through here.

Statements name no schema, since each connection's search path does. Inside `transaction()` or `snapshot()`, all of
a thread's statements share one connection; elsewhere each commits by itself. Driver errors stop at this edge.
"""

import struct
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import psycopg
from psycopg import sql
from psycopg.adapt import Dumper

from muniment.graph.connections import Pool
from muniment.shared.errors import Unavailable

Row = tuple[Any, ...]
Parameters = Sequence[Any] | Mapping[str, Any]
_WORK_LOCK = -1  # Job ids, which are locks too, are never negative.


class Ids(tuple[int, ...]):
    """A parameter of the type `int8[]`, for `%b`. The driver takes ten times as long over a list, to learn its type."""


class _IdsDumper(Dumper):
    format = psycopg.pq.Format.BINARY
    oid = psycopg.postgres.types["int8"].array_oid

    def dump(self, ids: Ids) -> bytes:
        sized = [8] * (2 * len(ids))
        sized[1::2] = ids
        dimensions, has_nulls, first_index = 1, False, 1
        header = dimensions, has_nulls, psycopg.postgres.types["int8"].oid, len(ids), first_index
        return struct.pack(f"!5i{'iq' * len(ids)}", *header, *sized)


psycopg.adapters.register_dumper(Ids, _IdsDumper)


class Schema:
    def __init__(self, url: str, name: str) -> None:
        self.name = name
        self._local = threading.local()
        self._pool = Pool.join(url, name)
        self._is_closed = False

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._pool.leave()

    def run(self, statement: str, parameters: Parameters | None = None) -> int:
        """Return how many rows the statement touched."""
        with self._connection() as connection:
            return connection.execute(statement, parameters).rowcount

    def rows(self, query: str, parameters: Parameters | None = None) -> list[Row]:
        with self._connection() as connection:
            return connection.execute(query, parameters, binary=True).fetchall()

    def value(self, query: str, parameters: Parameters | None = None) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(query, parameters)), None)

    def copy(self, table: str, columns: Mapping[str, str], rows: Iterable[Row]) -> None:
        """Add rows by binary COPY. `columns` maps each name to its type."""
        if not (rows := list(rows)):
            return
        statement = _copy(table, columns, "FROM STDIN")
        with self._connection() as connection, connection.cursor().copy(statement) as stream:
            stream.set_types(list(columns.values()))
            for row in rows:
                stream.write_row(row)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connection() as connection, connection.transaction():
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read as of one moment, whatever is committed meanwhile."""
        with self._connection() as connection, connection.transaction() as transaction:
            if not transaction.savepoint_name:
                self.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield

    @contextmanager
    def holding(self, lock: int) -> Iterator[None]:
        """Hold a lock across transactions. Postgres lets go of it if this process dies."""
        with self._connection() as connection:
            self.run("SELECT pg_advisory_lock(%s::int8)", [lock])
            try:
                yield
            finally:
                if not connection.closed:
                    self.run("SELECT pg_advisory_unlock(%s::int8)", [lock])

    def lock(self, name: str) -> None:
        """Take this schema's lock of that name until the transaction ends."""
        self.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"{self.name}.{name}"])

    @contextmanager
    def working(self) -> Iterator[None]:
        """Workers hold this around each job, in whichever vault."""
        with self._connection() as connection:
            self.run(f"SELECT pg_advisory_lock_shared({_WORK_LOCK})")
            try:
                yield
            finally:
                if not connection.closed:
                    self.run(f"SELECT pg_advisory_unlock_shared({_WORK_LOCK})")

    @contextmanager
    def between_jobs(self) -> Iterator[None]:
        """A transaction that starts when the running jobs have ended, and keeps others from starting."""
        with self.transaction():
            self.run(f"SELECT pg_advisory_xact_lock({_WORK_LOCK})")
            yield

    @contextmanager
    def within(self, name: str) -> Iterator[None]:
        """Stand for another schema for a part of a transaction. No other thread may be using this object."""
        own, self.name = self.name, name
        self.run(f"SET LOCAL search_path = {name}, public")
        try:
            yield
        finally:
            self.name = own
        self.run(f"SET LOCAL search_path = {own}, public")

    def copy_out(self, table: str, columns: Sequence[str]) -> Generator[bytes, None, None]:
        """A table's rows in the binary form of COPY.

        Rolling back frees the table's lock. One snapshot of thousands of tables would have no room for them all.
        """
        with (
            self._connection() as connection,
            connection.transaction(force_rollback=True),
            connection.cursor().copy(_copy(table, columns, "TO STDOUT")) as stream,
        ):
            yield from map(bytes, stream)

    def copy_in(self, table: str, columns: Sequence[str], chunks: Iterable[bytes]) -> None:
        with self._connection() as connection, connection.cursor().copy(_copy(table, columns, "FROM STDIN")) as stream:
            for chunk in chunks:
                stream.write(chunk)

    @contextmanager
    def _connection(self) -> Iterator[psycopg.Connection[Row]]:
        if current := getattr(self._local, "connection", None):
            yield current
            return
        if self._is_closed:
            raise Unavailable("This was closed while it was in use. Try again.")
        try:
            connection = self._local.connection = self._pool.take(self.name)
            try:
                yield connection
            finally:
                self._local.connection = None
                self._pool.give_back(connection)
        except psycopg.errors.DiskFull as error:
            raise Unavailable("The disk that holds the database is full. Free some space and try again.") from error
        except psycopg.errors.CheckViolation as error:
            raise Unavailable("The sealing key was rotated while this was being written. Try again.") from error
        except psycopg.errors.InsufficientPrivilege as error:
            raise Unavailable(f"Postgres says: {error.diag.message_primary}. Grant Muniment's role that.") from error
        except psycopg.OperationalError as error:
            raise self._pool.explain(error) from error


def _copy(table: str, columns: Iterable[str], direction: Literal["FROM STDIN", "TO STDOUT"]) -> sql.Composed:
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    return sql.SQL("COPY {} ({}) {} (FORMAT BINARY)").format(
        sql.Identifier(*table.split(".")), names, sql.SQL(direction)
    )
