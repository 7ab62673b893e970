"""Have a home's database with no engine on it, for the work that an engine could not survive or start for."""

from collections.abc import Iterator
from contextlib import contextmanager

from muniment.graph.cluster import Cluster, forget_postgres_variables
from muniment.shared.errors import Unavailable
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import try_to_lock


@contextmanager
def without_engine(paths: HomePaths, database_url: str) -> Iterator[str]:
    """Keep any engine from starting, and give the database's address. With no address, it is the embedded one."""
    paths.make_socket_folder()
    with paths.engine_lock.open("ab") as lock:
        if not try_to_lock(lock):
            raise Unavailable(
                "This home is in use. Stop `muniment up` and your agents, or `docker compose stop gateway ingest`."
            )
        if database_url:
            yield database_url
            return
        forget_postgres_variables()
        cluster = Cluster(paths)
        try:
            cluster.start()
            cluster.wait_until_ready()
            yield cluster.url
        finally:
            cluster.stop()
