"""A child of the process pool: reads the database's address, then answers each job with null or a problem."""

import json
import os
import sys
import threading
from queue import SimpleQueue
from typing import Any

from muniment.features.worker_jobs import load_tasks
from muniment.ingest.worker import Worker
from muniment.shared.logs import start_logging
from muniment.shared.paths import HomePaths
from muniment.shared.settings import load_settings


def main() -> None:
    paths = HomePaths.find()
    settings = load_settings(paths.settings)
    start_logging(settings.debug)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    worker = Worker(requests.get(), paths.keys, settings, load_tasks)
    while True:
        print(json.dumps(worker.run(*requests.get())), file=replies, flush=True)


def _listen(requests: SimpleQueue[Any]) -> None:
    for line in sys.stdin:
        requests.put(json.loads(line))
    os._exit(0)  # The engine is gone, so stop even in the middle of a job.


if __name__ == "__main__":
    main()
