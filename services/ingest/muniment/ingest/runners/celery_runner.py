"""Run jobs on Celery workers, for the stack.

Redis only carries ids to workers. What became of a job is read from Postgres: a finished job has no row, and a
running one has a lock that dies with its worker. So Redis can be flushed or lost, and no timeout guesses at a death.
"""

import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field

from muniment.graph.vault.jobs import Jobs, JobState
from muniment.ingest.jobs import Priority, WorkerLost
from muniment.ingest.runners.broker import RUN_JOB, make_app, queue_length, redis_errors
from muniment.shared.errors import MunimentError, Unavailable

_LOOK_SECONDS = 0.01
_RESEND_SECONDS = 3
_UNATTENDED_SECONDS = 20
_MESSAGE_SECONDS = 3600
_PRIORITY_STEP = 3
"""Celery keeps a Redis list for the priorities 0, 3, 6 and 9, and serves the lowest first."""
_NO_WORKERS = "No worker is taking jobs, so changed files are not being indexed. Start `ingest`, or see its log."


@dataclass
class _Sent:
    attempts_before: int
    priority: Priority
    at: float
    future: Future[None] = field(default_factory=Future)


class CeleryRunner:
    capacity = 128
    """Nothing tells how many workers there are, so jobs wait in Redis too, in a list for each priority."""

    def __init__(self, broker_url: str, width: int) -> None:
        self.width = width
        self._app = make_app(broker_url)
        self._sent: dict[Jobs, dict[int, _Sent]] = {}
        self._last_activity = 0.0
        self._changed = threading.Condition()
        self._is_closed = False
        threading.Thread(target=self._follow, name="celery", daemon=True).start()

    def submit(self, jobs: Jobs, job: int, priority: Priority) -> Future[None]:
        sent = _Sent(jobs.attempts(job) or 0, priority, time.monotonic())
        self._send(jobs, job, priority)
        with self._changed:
            if not self._sent:
                self._last_activity = sent.at
            self._sent.setdefault(jobs, {})[job] = sent
            self._changed.notify()
        return sent.future

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()

    def _send(self, jobs: Jobs, job: int, priority: Priority) -> None:
        with redis_errors():
            self._app.send_task(
                RUN_JOB, [jobs.vault, job], expires=_MESSAGE_SECONDS, priority=priority.rank * _PRIORITY_STEP
            )

    def _follow(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._sent or self._is_closed)
                if self._is_closed:
                    return
                outstanding = {jobs: dict(sent) for jobs, sent in self._sent.items()}
            for jobs, sent in outstanding.items():
                try:
                    self._look_at(jobs, sent)
                except MunimentError as error:
                    for job in sent:
                        self._settle(jobs, job, error)
            time.sleep(_LOOK_SECONDS)

    def _look_at(self, jobs: Jobs, outstanding: dict[int, _Sent]) -> None:
        states, now = jobs.states(), time.monotonic()
        waiting = {}
        for job, sent in outstanding.items():
            state = states.get(job)
            if state is None or sent.future.cancelled():
                self._settle(jobs, job, None)
            elif state.is_running:
                self._last_activity = now
            elif state.attempts == sent.attempts_before:
                waiting[job] = sent
            else:
                self._settle(jobs, job, _failure(jobs.states().get(job)))
        if overdue := {job: sent for job, sent in waiting.items() if now - sent.at > _RESEND_SECONDS}:
            self._resend_if_lost(jobs, overdue, now)

    def _resend_if_lost(self, jobs: Jobs, overdue: dict[int, _Sent], now: float) -> None:
        is_queue_empty = not queue_length(self._app)
        if now - self._last_activity > _UNATTENDED_SECONDS:
            raise Unavailable(_NO_WORKERS)
        if is_queue_empty:
            for job, sent in overdue.items():
                sent.at = now
                self._send(jobs, job, sent.priority)

    def _settle(self, jobs: Jobs, job: int, failure: Exception | None) -> None:
        with self._changed:
            sent = self._sent.get(jobs, {}).pop(job, None)
            if not self._sent.get(jobs):
                self._sent.pop(jobs, None)
        if sent and sent.future.set_running_or_notify_cancel():
            if failure:
                sent.future.set_exception(failure)
            else:
                self._last_activity = time.monotonic()
                sent.future.set_result(None)


def _failure(state: JobState | None) -> Exception | None:
    """Judged from a second look, as rows and locks are not read at one instant and the job may just have ended."""
    if state is None:
        return None
    return Unavailable(state.problem) if state.problem else WorkerLost()
