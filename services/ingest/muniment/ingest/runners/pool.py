"""Run jobs in child processes, for the embedded form.

The standard library's pool is broken for good by one dead child. Here a death fails only the job in hand, and the
child is replaced. Children are started when there is work for them, and they end when their input closes.
"""

import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from muniment.ingest.jobs import Priority, WorkerLost
from muniment.shared.errors import Unavailable

if TYPE_CHECKING:
    from muniment.graph.vault.jobs import Jobs

_NICENESS = 10
"""Saves, answers and whatever else the owner runs come before bulk work. A child cannot take this back afterwards."""
_IDLE_SECONDS = 60


class ProcessPool:
    def __init__(self, database_url: str, width: int, idle_seconds: float = _IDLE_SECONDS) -> None:
        self.width = self.capacity = width
        self._children = [_Child(database_url) for _ in range(width + 1)]
        self._idle = self._children.copy()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._threads = ThreadPoolExecutor(len(self._children), "pool")
        threading.Thread(target=self._end_spare_children, args=[idle_seconds], name="pool", daemon=True).start()

    def warm(self) -> None:
        """Start the children now, as work is about to come."""
        for child in self._children[: self.width]:
            child.start()

    def submit(self, jobs: "Jobs", job: int, priority: Priority) -> Future[None]:
        return self._threads.submit(self._run, jobs.vault, job, priority)

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        ending = [child.close() for child in self._children]
        for process in filter(None, ending):
            process.wait()

    def _run(self, vault: str, job: int, priority: Priority) -> None:
        with self._lock:
            child = max(self._idle, key=lambda child: child.fitness(vault, priority))
            self._idle.remove(child)
        try:
            child.run(vault, job, priority)
        finally:
            with self._lock:
                self._idle.append(child)

    def _end_spare_children(self, idle_seconds: float) -> None:
        """Each holds the vault's definitions, and saves need only one."""
        while not self._closing.wait(idle_seconds / 2):
            with self._lock:
                needed = max(self._children, key=lambda child: (child.is_started, child.last_save, child.last_urgent))
                for child in self._idle:
                    if child is not needed:
                        child.end_if_idle_for(idle_seconds)


class _Child:
    def __init__(self, database_url: str) -> None:
        self.last_save = self.last_urgent = 0.0
        self._last_vault: str | None = None
        self._database_url = database_url
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self._last_used = 0.0
        self._lock = threading.Lock()

    @property
    def is_started(self) -> bool:
        return self._process is not None

    def fitness(self, vault: str, priority: Priority) -> tuple[float, ...]:
        """Saves stay with one child, whose linker is warm. Another vault's bulk work leaves that one alone."""
        if priority.is_urgent:
            return vault == self._last_vault, self.is_started, self.last_save, self.last_urgent
        if priority is Priority.BACKGROUND:
            return -self.last_save, -self.last_urgent, self.is_started, vault == self._last_vault
        return vault == self._last_vault, -self.last_save, -self.last_urgent, self._last_vault is None, self.is_started

    def start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise Unavailable("The engine is stopping.")
            if self._process is None or self._process.poll() is not None:
                command = [sys.executable, "-P", "-m", "muniment.ingest.runners.pool_child"]
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                _send(self._process, self._database_url)
            self._last_used = time.monotonic()
            return self._process

    def run(self, vault: str, job: int, priority: Priority) -> None:
        process, self._last_vault = self.start(), vault
        if priority.is_urgent:
            self.last_urgent = time.monotonic()
            self.last_save = self.last_urgent if priority is Priority.SAVE else self.last_save
        else:
            with suppress(OSError):  # It may be nicer already.
                os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
        _send(process, [vault, job])
        assert process.stdout
        reply = process.stdout.readline()
        if not reply:
            process.wait()
            raise WorkerLost
        if problem := json.loads(reply):
            raise Unavailable(problem)

    def end_if_idle_for(self, seconds: float) -> None:
        with self._lock:
            if self._process and time.monotonic() - self._last_used > seconds:
                self._process.communicate()
                self._process, self._last_vault, self.last_save, self.last_urgent = None, None, 0, 0

    def close(self) -> subprocess.Popen[bytes] | None:
        """Kill the process, and return it to be waited for."""
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()
            return self._process


def _send(process: subprocess.Popen[bytes], message: object) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):  # The missing reply will tell.
        process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.flush()
