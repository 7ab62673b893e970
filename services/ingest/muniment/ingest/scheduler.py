"""Decide which job of a home's vaults runs next.

Jobs wait here and not in the runner, so that a question or a save can pass any amount of bulk work. Within a priority,
vaults take turns. Bulk work never takes the last place, so what is urgent need not wait for a long job to end.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from itertools import count
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from muniment.ingest.jobs import Priority, Runner
from muniment.shared.errors import Unavailable

if TYPE_CHECKING:
    from muniment.graph.vault.jobs import Jobs


class Withdrawn(Unavailable):
    """The work was given up unfinished, because its vault is closing."""


class Outcome(Enum):
    DONE = auto()
    WITHDRAWN = auto()
    FAILED = auto()


class Ended(NamedTuple):
    job: int
    outcome: Outcome
    error: BaseException | None = None


@dataclass(eq=False)
class Owner:
    """One caller's jobs. Only it and its vault can withdraw them."""

    table: "Jobs"
    priority: Priority
    at_once: int
    ended: SimpleQueue[Ended] = field(default_factory=SimpleQueue)
    waiting: deque[int] = field(default_factory=deque)
    running: dict[int, Future[None] | None] = field(default_factory=dict)
    is_withdrawn: bool = False


class Scheduler:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._lock = threading.Lock()
        self._owners: list[Owner] = []
        self._running = 0
        self._clock = count(1)
        self._last_started: dict[str, int] = {}

    @property
    def is_idle(self) -> bool:
        return not self._running

    @contextmanager
    def owner(self, table: "Jobs", priority: Priority, at_once: int | None = None) -> Iterator[Owner]:
        owner = Owner(table, priority, at_once or self.runner.capacity)
        with self._lock:
            self._owners.append(owner)
        try:
            yield owner
        finally:
            self.withdraw(owner)
            with self._lock:
                self._owners.remove(owner)

    def submit(self, owner: Owner, jobs: Iterable[int]) -> None:
        """Each job ends exactly once, in `owner.ended`."""
        with self._lock:
            owner.waiting.extend(jobs)
        if owner.is_withdrawn:
            self.withdraw(owner)
        self._dispatch()

    def withdraw(self, owner: Owner) -> None:
        """A job that a worker has begun keeps its place until the worker is done with it."""
        with self._lock:
            owner.is_withdrawn = True
            jobs, futures = [*owner.waiting, *owner.running], list(owner.running.values())
            owner.waiting.clear()
            owner.running.clear()
        for job in jobs:
            owner.ended.put(Ended(job, Outcome.WITHDRAWN))
        for future in filter(None, futures):
            future.cancel()

    def _dispatch(self) -> None:
        while chosen := self._choose():
            owner, job = chosen
            try:
                future = self.runner.submit(owner.table, job, owner.priority)
            except Exception as error:
                self._end(owner, job, error)
                self.withdraw(owner)  # Each of its other jobs would wait to be refused in the same way.
                continue
            with self._lock:
                if job in owner.running:
                    owner.running[job] = future
            future.add_done_callback(partial(self._on_done, owner, job))

    def _choose(self) -> tuple[Owner, int] | None:
        with self._lock:
            if not (owners := list(filter(self._may_start, self._owners))):
                return None
            owner = min(owners, key=lambda each: (each.priority.rank, self._last_started.get(each.table.vault, 0)))
            job = owner.waiting.popleft()
            owner.running[job] = None
            self._running += 1
            self._last_started[owner.table.vault] = next(self._clock)
            self._owners.append(self._owners.pop(self._owners.index(owner)))  # A vault's owners take turns too.
            return owner, job

    def _may_start(self, owner: Owner) -> bool:
        places = self.runner.capacity + owner.priority.is_urgent
        return bool(owner.waiting) and len(owner.running) < owner.at_once and self._running < places

    def _on_done(self, owner: Owner, job: int, future: Future[None]) -> None:
        self._end(owner, job, Withdrawn("The engine is stopping.") if future.cancelled() else future.exception())
        self._dispatch()

    def _end(self, owner: Owner, job: int, error: BaseException | None) -> None:
        with self._lock:
            self._running -= 1
            if job in owner.running:
                del owner.running[job]
                owner.ended.put(Ended(job, Outcome.FAILED if error else Outcome.DONE, error))
