from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from muniment.ingest.job_queue import JobQueue
from muniment.ingest.jobs import InvalidateJob, Priority
from muniment.ingest.scheduler import Outcome, Scheduler, Withdrawn
from muniment.shared.errors import Unavailable
from tests.support.vaults import eventually


class HeldRunner:
    """Two workers, whose jobs end when the test says so."""

    width = capacity = 2

    def __init__(self):
        self.started = {}

    def submit(self, _table, job, _priority):
        self.started[job] = Future()
        self.started[job].set_running_or_notify_cancel()
        return self.started[job]

    def finish(self, job):
        self.started[job].set_result(None)


@pytest.fixture
def runner():
    return HeldRunner()


@pytest.fixture
def scheduler(runner):
    return Scheduler(runner)


@pytest.fixture
def submit(scheduler):
    with ExitStack() as held:

        def submit(vault, priority, *jobs):
            owner = held.enter_context(scheduler.owner(SimpleNamespace(vault=vault), priority))
            scheduler.submit(owner, jobs)
            return owner

        yield submit


def outcomes(owner):
    return dict(owner.ended.get()[:2] for _ in range(owner.ended.qsize()))


def test_a_save_starts_at_once_beside_another_vaults_first_index(runner, submit):
    submit("cold", Priority.BULK, *range(100))
    submit("warm", Priority.SAVE, "save")
    assert list(runner.started) == [0, 1, "save"]


def test_questions_go_before_saves_and_saves_before_bulk_work(runner, submit):
    submit("a", Priority.BULK, 0, 1, 2)
    submit("b", Priority.SAVE, "first save", "second save")
    submit("c", Priority.QUESTION, "question")
    for job in 0, 1, "first save", "question":
        runner.finish(job)
    assert list(runner.started) == [0, 1, "first save", "question", "second save", 2]


def test_vaults_take_turns_at_bulk_work(runner, submit):
    submit("a", Priority.BULK, "a1", "a2", "a3", "a4")
    submit("b", Priority.BULK, "b1", "b2")
    for job in "a1", "a2", "b1", "a3":
        runner.finish(job)
    assert list(runner.started) == ["a1", "a2", "b1", "a3", "b2", "a4"]


def test_each_job_ends_once_and_withdrawing_spares_other_owners(runner, scheduler, submit):
    indexer, history = submit("a", Priority.BULK, 0, 1, 2, 3), submit("a", Priority.QUESTION, "blob")
    runner.finish(0)
    runner.started[1].set_exception(Unavailable())
    scheduler.withdraw(indexer)
    runner.finish(2)
    runner.finish("blob")
    assert indexer.ended.qsize() == 4
    assert outcomes(indexer) == {0: Outcome.DONE, 1: Outcome.FAILED, 2: Outcome.WITHDRAWN, 3: Outcome.WITHDRAWN}
    assert outcomes(history) == {"blob": Outcome.DONE} and scheduler.is_idle


def test_a_closing_vault_tells_whoever_waits_and_leaves_no_job_behind(make_vault, runner, scheduler):
    with make_vault({}).store() as store, ThreadPoolExecutor(1) as thread:
        with closing(JobQueue(store.jobs, scheduler)) as jobs:
            waiting = thread.submit(jobs.run, [InvalidateJob()] * 3, Priority.BULK)
            eventually(lambda: runner.started)
        with pytest.raises(Withdrawn):
            waiting.result()
        assert store.jobs.states() == {}


def test_a_full_scan_leaves_a_features_job_alone(make_vault):
    vault = make_vault({"a.py": "def a(): ..."})
    with vault.store() as store:
        [job] = store.jobs.add([b"waiting for a worker"])
        vault.write({"b.py": "def b(): ..."})
        vault.catch_up()
        assert list(store.jobs.states()) == [job]
