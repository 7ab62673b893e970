"""Work that is planned but not yet committed. A worker is told only a job's id, so a broker learns nothing."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.errors import Unavailable
from muniment.shared.keys import Keys

_SEALED = SealedColumn("jobs.sealed", bytes, compressed=True)
_ANSWER = SealedColumn("answers.sealed", bytes, compressed=True)
_PROBLEM = SealedColumn("jobs.problem", str)


class JobState(NamedTuple):
    attempts: int
    is_running: bool
    problem: str | None


class Jobs:
    def __init__(self, schema: Schema, keys: Keys, vault: str) -> None:
        self.vault = vault
        self._schema = schema
        self._keys = keys

    def add(self, descriptions: Sequence[bytes]) -> list[int]:
        jobs = {secrets.randbits(63): description for description in descriptions}
        rows = ((id, _SEALED.seal(self._keys, id, description)) for id, description in jobs.items())
        self._schema.copy("jobs", {"id": "int8", "sealed": "bytea"}, rows)
        return list(jobs)

    @contextmanager
    def attempt(self, job: int) -> Iterator[bytes | None]:
        """Count an attempt and describe the job, unless it is finished or withdrawn.

        This waits for any other attempt. A dead worker's lock can outlast it for a moment, and its job is not done.
        """
        with self._schema.working(), self._schema.holding(job), self._flushing_late():
            self._keys.refresh()
            query = "UPDATE jobs SET attempts = attempts + 1, problem = NULL WHERE id = %s RETURNING sealed"
            with self._schema.transaction():  # A worker whose keys are out of date must not count against the job.
                sealed = self._schema.value(query, [job])
                description = None if sealed is None else _SEALED.open(self._keys, job, sealed)
            yield description

    @contextmanager
    def _flushing_late(self) -> Iterator[None]:
        """Only the commit that finishes a job waits for the disk, and that flushes the earlier ones with it."""
        self._schema.run("SET synchronous_commit = off")
        try:
            yield
        finally:
            self._schema.run("RESET synchronous_commit")

    def attempts(self, job: int) -> int | None:
        """None once the job is finished or withdrawn."""
        attempts: int | None = self._schema.value("SELECT attempts FROM jobs WHERE id = %s", [job])
        return attempts

    def states(self) -> dict[int, JobState]:
        """Of every unfinished job. One is running while a worker's connection holds the lock of its id."""
        rows = self._schema.rows(
            """SELECT id, attempts, problem, id IN (
                   SELECT classid::int8 << 32 | objid::int8 FROM pg_locks WHERE locktype = 'advisory' AND granted
               ) FROM jobs"""
        )
        return {
            id: JobState(attempts, is_running, problem and _PROBLEM.open(self._keys, id, problem))
            for id, attempts, problem, is_running in rows
        }

    def fail(self, job: int, problem: str) -> None:
        self._schema.run("UPDATE jobs SET problem = %s WHERE id = %s", [_PROBLEM.seal(self._keys, job, problem), job])

    def finish(self, job: int) -> bool:
        """Call this first in the transaction that commits the work. Of several deliveries, only one gets True."""
        query = "DELETE FROM jobs WHERE id = %s RETURNING set_config('synchronous_commit', NULL, true)"
        return self._schema.run(query, [job]) == 1

    def answer(self, job: int, answer: bytes) -> None:
        """Finish a job whose result is for the engine."""
        with self._schema.transaction():
            if self.finish(job):
                self._schema.run("INSERT INTO answers VALUES (%s, %b)", [job, _ANSWER.seal(self._keys, job, answer)])

    def take_answer(self, job: int) -> bytes:
        sealed = self._schema.value("DELETE FROM answers WHERE id = %s RETURNING sealed", [job])
        if sealed is None:
            raise Unavailable("The database lost a worker's answer when it restarted. Try again.")
        return _ANSWER.open(self._keys, job, sealed)

    def withdraw(self, jobs: Collection[int]) -> None:
        """Waits for commits under way. After it, no worker can commit one of these jobs."""
        self._schema.run("DELETE FROM jobs WHERE id = ANY(%b::int8[])", [list(jobs)])
        self._schema.run("DELETE FROM answers WHERE id = ANY(%b::int8[])", [list(jobs)])

    def withdraw_all(self) -> None:
        self.withdraw([id for (id,) in self._schema.rows("SELECT id FROM jobs UNION SELECT id FROM answers")])
