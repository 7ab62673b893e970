"""An ingest worker of the stack: `python -m muniment.ingest.celery_worker`. It runs one job at a time."""

import tempfile
from pathlib import Path

from celery import signals

from muniment.features.worker_jobs import load_tasks
from muniment.ingest.runners.broker import RUN_JOB, make_app
from muniment.ingest.worker import Worker
from muniment.shared.logs import start_logging
from muniment.shared.paths import HomePaths
from muniment.shared.settings import load_settings

READY_FILE = Path(tempfile.gettempdir(), "muniment-worker-ready")
"""The container's health check looks for this."""


def main() -> None:
    paths = HomePaths.find()
    settings = load_settings(paths.settings)
    worker = Worker(settings.database_url, paths.keys, settings, load_tasks)
    app = make_app(settings.broker_url)

    def run_job(vault: str, job: int) -> None:
        worker.run(vault, job)

    app.task(name=RUN_JOB)(run_job)
    signals.setup_logging.connect(lambda **_: start_logging(settings.debug), weak=False)
    signals.worker_ready.connect(lambda **_: READY_FILE.touch(), weak=False)
    # Jobs run in a child even so, because a parser can take its process down with it.
    options = ["--pool=prefork", "--concurrency=1", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *options])


if __name__ == "__main__":
    main()
