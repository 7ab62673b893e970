"""Have a home's database with no engine on it, for the work that an engine could not survive or start for."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from muniment.graph.cluster import Cluster
from muniment.shared.errors import Unavailable
from muniment.shared.paths import HomePaths


@contextmanager
def without_engine(paths: HomePaths, database_url: str) -> Iterator[str]:
    """Keep any engine from starting, and give the database's address. With no address, it is the embedded one."""
    paths.make_socket_folder()
    with paths.engine_lock.open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unavailable(
                "This home is in use. Stop `muniment up` and your agents, or `docker compose stop gateway ingest`."
            ) from None
        if database_url:
            yield database_url
            return
        cluster = Cluster(paths, inherited=(lock.fileno(),))
        try:
            cluster.start()
            cluster.wait_until_ready()
            yield cluster.url
        finally:
            cluster.stop()
