"""An ingest worker of the stack: `python -m muniment.ingest.celery_worker`. It runs one job at a time."""

import logging
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from celery import signals

from muniment.features.worker_jobs import load_tasks
from muniment.graph.home_store import require_fitting_keys
from muniment.ingest.runners.broker import RUN_JOB, make_app, queue_length
from muniment.ingest.worker import Worker
from muniment.shared.errors import MunimentError
from muniment.shared.logs import start_logging
from muniment.shared.paths import HomePaths
from muniment.shared.settings import load_settings

READY_FILE = Path(tempfile.gettempdir(), "muniment-worker-ready")
"""The container's health check looks for this."""
_RETRY_SECONDS = 2
log = logging.getLogger("muniment.ingest.celery_worker")


def main() -> None:
    paths = HomePaths.find()
    settings = load_settings(paths.settings)
    worker = Worker(settings.database_url, paths.keys, settings, load_tasks)
    app = make_app(settings.broker_url)

    def check_database() -> None:
        require_fitting_keys(settings.database_url, paths.keys)

    def run_job(vault: str, job: int) -> None:
        if worker.run(vault, job):
            _wait_until_passing(check_database)

    start_logging(settings.debug)
    _wait_until_passing(lambda: queue_length(app))
    _wait_until_passing(check_database)
    app.task(name=RUN_JOB)(run_job)
    signals.setup_logging.connect(lambda **_: start_logging(settings.debug), weak=False)
    signals.worker_ready.connect(lambda **_: READY_FILE.touch(), weak=False)
    # Jobs run in a child even so, because a parser can take its process down with it.
    options = ["--pool=prefork", "--concurrency=1", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *options])


def _wait_until_passing(check: Callable[[], object]) -> None:
    """A worker that cannot do jobs says why, and takes none away from the others meanwhile."""
    told = ""
    while True:
        try:
            check()
            return
        except MunimentError as error:
            if str(error) != told:
                log.error(told := str(error))  # These checks read nothing of a vault.
            time.sleep(_RETRY_SECONDS)


if __name__ == "__main__":
    main()
