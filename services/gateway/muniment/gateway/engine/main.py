"""The engine's process: bring up the database and the workers, serve clients, and take everything down after the last.

It is started by `EngineClient`, with two descriptors: the home's lock, and the connection to that first client.
"""

import logging
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import msgspec

from muniment.gateway.engine.protocol import Failed
from muniment.graph.cluster import Cluster
from muniment.ingest.jobs import Runner
from muniment.ingest.pool import ProcessPool
from muniment.shared.errors import MunimentError
from muniment.shared.logs import start_logging
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings, load_settings

log = logging.getLogger("muniment.gateway.engine")


def main(lock: int, first_client: socket.socket) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(0.001)  # A short answer should not wait long behind a busy thread.
    try:
        with ExitStack() as running:
            _run(running, lock, first_client)
    except MunimentError as error:
        first_client.sendall(msgspec.json.encode(Failed(type(error).__name__, str(error))) + b"\n")
    except KeyboardInterrupt:
        pass
    except Exception:
        log.exception("The engine failed")


def _run(running: ExitStack, lock: int, first_client: socket.socket) -> None:
    paths = HomePaths.find()
    settings = load_settings(paths.settings)
    start_logging(settings.debug)
    cluster = None if settings.database_url else Cluster(paths, inherited=(lock,))
    database_url = cluster.url if cluster else settings.database_url
    runner = _make_runner(settings, database_url, is_new_home=bool(cluster and not cluster.exists))
    if cluster:
        running.callback(cluster.stop)
        launched = running.enter_context(ThreadPoolExecutor(1)).submit(cluster.start)
    running.callback(runner.close)

    # These take as long to import as Postgres takes to start, so the two overlap.
    from muniment.core.home import Home
    from muniment.gateway.engine.server import Server

    if cluster:
        launched.result()
        cluster.wait_until_ready()
        cluster.keep_running()
    home = Home(paths, settings, database_url, runner)
    running.callback(home.close)
    Server(home).serve(first_client)


def _make_runner(settings: Settings, database_url: str, is_new_home: bool) -> Runner:
    if settings.broker_url:
        from muniment.ingest.celery_runner import CeleryRunner

        return CeleryRunner(settings.broker_url, settings.workers)
    pool = ProcessPool(database_url, settings.workers)
    if is_new_home:
        pool.warm()
    return pool


if __name__ == "__main__":
    client = socket.socket(fileno=int(sys.argv[2]))
    main(int(sys.argv[1]), client)
    os._exit(0)  # The last client waits for this process's end, and tearing down the interpreter takes a while.
