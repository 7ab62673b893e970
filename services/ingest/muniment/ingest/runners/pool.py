"""Run jobs in child processes, for the embedded form.

The standard library's pool is broken for good by one dead child. Here a death fails only the job in hand, and the
child is replaced. Children are started when there is work for them, and they end when their input closes.
"""

import json
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import TYPE_CHECKING

from muniment.ingest.jobs import WorkerLost
from muniment.shared.errors import Unavailable

if TYPE_CHECKING:
    from muniment.graph.vault.jobs import Jobs


class ProcessPool:
    def __init__(self, database_url: str, width: int) -> None:
        self.width = width
        self._children = [_Child(database_url) for _ in range(width)]
        # Last in, first out: a run of small edits stays with one child, whose linker is warm.
        self._idle: LifoQueue[_Child] = LifoQueue()
        for child in self._children:
            self._idle.put(child)
        self._threads = ThreadPoolExecutor(width, "pool")

    def warm(self) -> None:
        """Start the children now, as work is about to come."""
        for child in self._children:
            child.start()

    def submit(self, jobs: "Jobs", job: int) -> Future[None]:
        return self._threads.submit(self._run, jobs.vault, job)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.close()

    def _run(self, vault: str, job: int) -> None:
        child = self._idle.get()
        try:
            child.run(vault, job)
        finally:
            self._idle.put(child)


class _Child:
    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise Unavailable("The engine is stopping.")
            if self._process is None or self._process.poll() is not None:
                command = [sys.executable, "-P", "-m", "muniment.ingest.runners.pool_child"]
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                _send(self._process, self._database_url)
            return self._process

    def run(self, vault: str, job: int) -> None:
        process = self.start()
        _send(process, [vault, job])
        assert process.stdout
        reply = process.stdout.readline()
        if not reply:
            process.wait()
            raise WorkerLost
        if problem := json.loads(reply):
            raise Unavailable(problem)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()
                self._process.wait()


def _send(process: subprocess.Popen[bytes], message: object) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):  # The missing reply will tell.
        process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.flush()
