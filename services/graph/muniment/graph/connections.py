"""A process's connections to one database. All vaults share a pool, so their number does not grow with the vaults'."""

import select
import threading
from typing import Any, ClassVar, Self

import psycopg
from psycopg_pool import ConnectionPool, PoolTimeout

from muniment.shared.errors import Unavailable

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 60
# A cut link tells neither end. Left to the system, the server would keep a lost worker's locks for two hours.
PROBE_SECONDS = 5
SILENT_PROBES = 5
SILENCE_MILLISECONDS = 1000 * PROBE_SECONDS * (1 + SILENT_PROBES)
_KEEPALIVES = {
    "keepalives_idle": PROBE_SECONDS,
    "keepalives_interval": PROBE_SECONDS,
    "keepalives_count": SILENT_PROBES,
}
_CLIENT_OPTIONS = {**_KEEPALIVES, "tcp_user_timeout": SILENCE_MILLISECONDS, "connect_timeout": _CONNECT_SECONDS}
_SERVER_OPTIONS = {f"tcp_{name}": value for name, value in _KEEPALIVES.items()} | {
    "tcp_user_timeout": SILENCE_MILLISECONDS
}
# A thread often holds one connection to a vault and one to the home. With a pool for each kind, waiting for the second
# cannot starve the first. Together they leave the workers room among Postgres's usual 100.
_POOL_SIZES = {"public": 12, "memory": 6, "vault": 32}

_pools: dict[tuple[str, str], "Pool"] = {}
_pools_lock = threading.Lock()


class Connection(psycopg.Connection[tuple[Any, ...]]):
    schema = ""
    """The one that its search path starts with."""
    failures: ClassVar[dict[str, psycopg.Error]] = {}
    """By address, why the last attempt to connect failed. A pool tries in the background, and only logs that."""

    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Self:
        try:
            connection = super().connect(conninfo, **options)
            if connection.pgconn.hostaddr:  # A local socket has none.
                connection.execute("; ".join(f"SET {name} = {value}" for name, value in _SERVER_OPTIONS.items()))
        except psycopg.Error as error:
            cls.failures[conninfo] = error
            raise
        cls.failures.pop(conninfo, None)
        return connection


class Pool:
    def __init__(self, url: str, kind: str) -> None:
        self._url, self._kind = url, kind
        self._users = 0
        self._pool = ConnectionPool(
            url,
            connection_class=Connection,
            kwargs={"autocommit": True, **_CLIENT_OPTIONS},
            min_size=0,
            max_size=_POOL_SIZES[kind],
            max_idle=_IDLE_SECONDS,
            timeout=_CONNECT_SECONDS,
            # The pool's pauses double until it gives up, and meanwhile it makes no other attempt.
            reconnect_timeout=_CONNECT_SECONDS,
            num_workers=1,
            open=True,
        )

    @classmethod
    def join(cls, url: str, schema: str) -> "Pool":
        """The pool for that schema. It closes when all who joined have left."""
        kind = next((kind for kind in _POOL_SIZES if schema.startswith(kind)), "vault")
        with _pools_lock:
            pool = _pools[url, kind] = _pools.get((url, kind)) or cls(url, kind)
            pool._users += 1
            return pool

    def leave(self) -> None:
        with _pools_lock:
            self._users -= 1
            if self._users:
                return
            del _pools[self._url, self._kind]
        self._pool.close()

    def take(self, schema: str) -> Connection:
        connection = self._take_live()
        try:
            if connection.schema != schema:
                connection.execute(f"SET search_path = {schema}, public", prepare=False)
                connection.schema = schema
        except BaseException:
            self.give_back(connection)
            raise
        return connection

    def give_back(self, connection: Connection) -> None:
        self._pool.putconn(connection)

    def explain(self, error: psycopg.OperationalError) -> Unavailable:
        if isinstance(error, PoolTimeout):
            return Unavailable(self._why_no_connection())
        if error.sqlstate:
            return Unavailable(f"Postgres says: {error.diag.message_primary}. Try again, or see its log.")
        if not self._pool.closed:
            self._pool.drain()  # After a restart of Postgres, the idle connections are dead too.
        return Unavailable("The database broke off, as it does when it stops or crashes. Try again, or see its log.")

    def _why_no_connection(self) -> str:
        failure = Connection.failures.get(self._url)
        if failure is None:
            return f"The database was too busy to give a connection within {_CONNECT_SECONDS} seconds. Try again."
        if not isinstance(failure, psycopg.OperationalError):  # Its text could quote the password.
            return "The database's address cannot be read. Fix `database_url`."
        reason = str(failure).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        if "too many" in reason or "connection slots" in reason:
            return "The database has no connection left. Raise its `max_connections`, or lower `workers`."
        return f"The database cannot be reached: {reason}. Check that it runs, and `database_url` if you set one."

    def _take_live(self) -> Connection:
        """A server speaks on an idle connection only to end it. Looking for that costs no round trip."""
        while True:
            connection, waiting = self._pool.getconn(), select.poll()
            waiting.register(connection.fileno(), select.POLLIN)
            if not waiting.poll(0):
                return connection
            connection.close()
            self._pool.putconn(connection)
