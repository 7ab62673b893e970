"""One Postgres schema: the home's, a vault's or the memory's. All SQL runs through here.

Statements name no schema, since each connection's search path does. Inside `transaction()` or `snapshot()`, all of
a thread's statements share one connection; elsewhere each commits by itself. Driver errors stop at this edge.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql
from psycopg_pool import ConnectionPool

from muniment.shared.errors import Unavailable

Row = tuple[Any, ...]
Parameters = Sequence[Any] | Mapping[str, Any]
_CONNECT_SECONDS = 10


class Schema:
    def __init__(self, url: str, name: str) -> None:
        self.name = name
        self._local = threading.local()
        options = {"autocommit": True, "options": f"-c search_path={name},public", "connect_timeout": _CONNECT_SECONDS}
        self._pool = ConnectionPool(
            url, kwargs=options, min_size=0, max_size=8, timeout=_CONNECT_SECONDS, num_workers=1, open=True
        )

    def close(self) -> None:
        self._pool.close()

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
        names = sql.SQL(", ").join(map(sql.Identifier, columns))
        statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT BINARY)").format(sql.Identifier(table), names)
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
    def holding(self, lock: int) -> Iterator[bool]:
        """Try to hold a lock across transactions. Postgres lets go of it if this process dies."""
        with self._connection() as connection:
            is_held = self.value("SELECT pg_try_advisory_lock(%s::int8)", [lock])
            try:
                yield is_held
            finally:
                if is_held and not connection.closed:
                    self.run("SELECT pg_advisory_unlock(%s::int8)", [lock])

    def lock(self, name: str) -> None:
        """Take this schema's lock of that name until the transaction ends."""
        self.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"{self.name}.{name}"])

    @contextmanager
    def _connection(self) -> Iterator[psycopg.Connection[Row]]:
        if current := getattr(self._local, "connection", None):
            yield current
            return
        try:
            connection = self._local.connection = self._pool.getconn()
            try:
                yield connection
            finally:
                self._local.connection = None
                self._pool.putconn(connection)
        except psycopg.errors.DiskFull as error:
            raise Unavailable("The disk that holds the database is full. Free some space and try again.") from error
        except psycopg.OperationalError as error:
            if not self._pool.closed:
                self._pool.drain()  # After a restart of Postgres, the idle connections are dead too.
            raise Unavailable("The database is not answering. Try again, or run `muniment doctor`.") from error
