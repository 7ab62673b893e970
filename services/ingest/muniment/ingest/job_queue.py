"""See one vault's jobs through: store them, have them scheduled, and try again after a worker's death."""

import threading
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import TypeVar

import msgspec

from muniment.graph.vault.jobs import Jobs
from muniment.ingest.jobs import Job, Priority, Question, WorkerLost
from muniment.ingest.scheduler import Outcome, Owner, Scheduler, Withdrawn
from muniment.shared.errors import Unavailable

Answer = TypeVar("Answer")
Kind = TypeVar("Kind", bound=Job)

_ATTEMPTS = 2
_FALSE_STARTS = 3
_CLOSED = "The vault was closed."


class JobQueue:
    def __init__(self, table: Jobs, scheduler: Scheduler) -> None:
        self._table = table
        self._scheduler = scheduler
        self._lock = threading.Lock()
        self._owners: set[Owner] = set()
        self._abandoned: set[int] = set()
        self._is_closed = False
        self._false_starts = 0
        """How many workers in a row have died before they came to their job."""
        table.withdraw_all()  # An earlier engine may have left some.

    @property
    def width(self) -> int:
        return self._scheduler.runner.width

    def ask(self, question: Question[Answer], priority: Priority = Priority.QUESTION) -> Answer:
        [id] = (id for id, _ in self._run([question], priority, None))
        return question.decode_answer(self._table.take_answer(id))

    def run(self, jobs: Sequence[Job], priority: Priority) -> None:
        for _ in self._run(jobs, priority, None):
            pass

    def run_each(
        self, jobs: Sequence[Kind], priority: Priority, at_once: int | None = None
    ) -> Generator[Kind, None, None]:
        """Yield each job when it has committed. If one fails, or the caller stops, the others are withdrawn."""
        with closing(self._run(jobs, priority, at_once)) as done:
            yield from (job for _, job in done)

    def withdraw_abandoned(self) -> None:
        """After this, no worker can commit a job whose owner has gone."""
        if abandoned := self._abandoned.copy():
            self._table.withdraw(abandoned)
            self._abandoned -= abandoned

    def close(self) -> None:
        """Whoever is waiting for a job gets `Withdrawn`."""
        with self._lock:
            self._is_closed = True
            owners = list(self._owners)
        for owner in owners:
            self._scheduler.withdraw(owner)

    def _run(
        self, jobs: Sequence[Kind], priority: Priority, at_once: int | None
    ) -> Generator[tuple[int, Kind], None, None]:
        unfinished: dict[int, Kind] = {}
        with self._scheduler.owner(self._table, priority, at_once) as owner:
            with self._lock:
                if self._is_closed:
                    raise Withdrawn(_CLOSED)
                self._owners.add(owner)
            try:
                self._submit(owner, unfinished, jobs)
                while unfinished:
                    id, outcome, error = owner.ended.get()
                    if outcome is Outcome.DONE:
                        self._false_starts = 0
                        yield id, unfinished.pop(id)
                    elif isinstance(error, WorkerLost):
                        self._retry(owner, unfinished, id)
                    else:
                        raise error or Withdrawn(_CLOSED)
            finally:
                with self._lock:
                    self._owners.remove(owner)
                    self._abandoned.update(unfinished)
                with suppress(Unavailable):  # The database may be why. The next pass tries again.
                    self.withdraw_abandoned()

    def _submit(self, owner: Owner, unfinished: dict[int, Kind], jobs: Sequence[Kind]) -> None:
        ids = self._table.add([msgspec.msgpack.encode(job) for job in jobs])
        unfinished.update(zip(ids, jobs, strict=True))
        self._scheduler.submit(owner, ids)

    def _retry(self, owner: Owner, unfinished: dict[int, Kind], id: int) -> None:
        """Try the job's files singly, and set aside one that keeps killing workers."""
        job, attempts = unfinished[id], self._table.attempts(id)
        self._false_starts += attempts == 0
        if self._false_starts > _FALSE_STARTS * self.width:
            self._false_starts = 0
            raise Unavailable("Workers end before they can start a job. See the engine's log.")
        parts = job.split()
        if not attempts or (attempts < _ATTEMPTS and len(parts) <= 1):
            self._scheduler.submit(owner, [id])
            return
        if len(parts) <= 1:
            if (last_resort := job.set_aside()) is None:
                raise Unavailable("Workers keep dying. Check the machine's memory, and see the engine's log.")
            parts = [last_resort]
        self._table.withdraw([id])
        del unfinished[id]
        self._submit(owner, unfinished, parts)
