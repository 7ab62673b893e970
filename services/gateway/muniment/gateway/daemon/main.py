"""The engine's process: bring up the database and the workers, serve clients, and take everything down after the last.

It is started by `EngineClient`, with two descriptors: the connection to that first client, and the home's lock.
"""

import gc
import logging
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import msgspec

from muniment.gateway.daemon.protocol import Failed
from muniment.graph.cluster import Cluster, forget_postgres_variables
from muniment.ingest.jobs import Runner
from muniment.ingest.runners.pool import ProcessPool
from muniment.shared.errors import MunimentError, unexpected
from muniment.shared.logs import start_logging
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings, load_settings

log = logging.getLogger("muniment.gateway.daemon")


def main(first_client: socket.socket) -> None:
    for stop in signal.SIGINT, signal.SIGTERM:  # Were the first left ignored, Postgres would inherit that.
        signal.signal(stop, signal.default_int_handler)
    sys.setswitchinterval(0.001)  # A short answer should not wait long behind a busy thread.
    gc.set_threshold(20_000)  # The heap is large and has few cycles, and every collection holds up all answers.
    try:
        with ExitStack() as running:
            _run(running, first_client)
    except MunimentError as error:
        _refuse(first_client, error)
    except KeyboardInterrupt:
        pass
    except Exception as error:
        log.exception("The engine failed")
        _refuse(first_client, unexpected("The engine", error))


def _refuse(client: socket.socket, error: MunimentError) -> None:
    with suppress(OSError):
        client.sendall(msgspec.json.encode(Failed.of(error)) + b"\n")


def _run(running: ExitStack, first_client: socket.socket) -> None:
    paths = HomePaths.find()
    settings = load_settings(paths.settings)
    start_logging(settings.debug)
    cluster = None if settings.database_url else Cluster(paths)
    if cluster:
        forget_postgres_variables()
    database_url = cluster.url if cluster else settings.database_url
    runner = _make_runner(settings, database_url, is_new_home=bool(cluster and not cluster.exists))
    if cluster:
        running.callback(cluster.stop)
        launched = running.enter_context(ThreadPoolExecutor(1)).submit(cluster.start)
    running.callback(runner.close)

    # These take as long to import as Postgres takes to start, so the two overlap.
    from muniment.engine.home import Home
    from muniment.features.background import STAGES
    from muniment.gateway.daemon.server import Server

    if cluster:
        launched.result()
        cluster.wait_until_ready()
        cluster.keep_running()
    home = Home(paths, settings, database_url, runner, STAGES)
    running.callback(home.close)
    Server(home, cluster).serve(first_client)


def _make_runner(settings: Settings, database_url: str, is_new_home: bool) -> Runner:
    if settings.broker_url:
        from muniment.ingest.runners.celery_runner import CeleryRunner

        return CeleryRunner(settings.broker_url, settings.workers)
    pool = ProcessPool(database_url, settings.workers)
    if is_new_home:
        pool.warm()
    return pool


if __name__ == "__main__":
    client = socket.socket(fileno=int(sys.argv[1]))
    main(client)
    os._exit(0)  # The last client waits for this process's end, and tearing down the interpreter takes a while.
