"""A few of the kills that `python -m benchmarks.kills` makes by the hundred."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil
import pytest

from muniment.features.custody.absence import without_engine
from muniment.graph import cluster
from muniment.shared.errors import Unavailable
from muniment.shared.private_files import DRAFT_ENDING, try_to_lock, write_private
from tests.support.boards import SHOP, agreed_shop, with_git
from tests.support.crashes import Trial
from tests.support.processes import kill, processes_of
from tests.support.vaults import eventually

MOMENTS = [
    ("indexing", "worker"),
    ("indexing", "everything"),
    ("erasing", "postgres"),
    ("agreeing", "engine and guard"),
    ("syncing", "engine"),
    ("embedding", "backend"),
    ("restoring", "everything"),
    ("upgrading", "everything"),
]


@pytest.mark.slow
def test_the_next_start_recovers_unaided_and_loses_nothing(home, tmp_path):
    with closing(Trial(tmp_path, home)) as trial:
        for seed, (activity, victim) in enumerate(MOMENTS):
            trial.survive(seed, activity, victim)


def test_an_engine_that_is_killed_while_postgres_starts_leaves_nothing(own_home, tmp_path):
    with own_home.start("index", tmp_path, "--skip-vectors") as command:
        [engine] = eventually(lambda: processes_of(own_home, "engine"))
        eventually(lambda: processes_of(own_home, "guard"))
        kill([engine])
        assert "stopped unexpectedly" in command.communicate()[1]
    eventually(lambda: not processes_of(own_home))


def test_postgres_holds_its_lock_whichever_descriptors_the_engine_was_given(own_home):
    with ExitStack() as held:
        for _ in range(8):  # The engine's own then start from 3.
            held.enter_context(open(os.devnull))
        held.enter_context(own_home.connect())
        server = psutil.Process(int((own_home.paths.cluster / "postmaster.pid").read_text().split()[0]))
        assert any(file.path.endswith("postgres.lock") for file in server.open_files())


def test_a_postgres_that_is_stuck_in_stopping_is_made_to_quit(own_home, monkeypatch):
    monkeypatch.setattr(cluster, "_STOP_SECONDS", 0.1)
    with without_engine(own_home.paths, ""):
        server = psutil.Process(int((own_home.paths.cluster / "postmaster.pid").read_text().split()[0]))
        [checkpointer] = [child for child in server.children() if "checkpointer" in " ".join(child.cmdline())]
        checkpointer.suspend()
    assert not server.is_running()


def test_what_a_kill_leaves_in_a_repository_is_cleared_but_another_s_lock_is_not(make_vault):
    vault = agreed_shop(with_git(make_vault(SHOP)))
    left = [".git/muniment-is-locking", ".git/index.lock", ".git/refs/heads/main.lock", f"web/.1{DRAFT_ENDING}"]
    vault.write(dict.fromkeys(left, "") | {"mail/more.py": ""})
    os.utime(vault.folder / left[2], (time.time() + 5,) * 2)
    with pytest.raises(Unavailable, match="lock"):
        vault.call("commit_agreement", message="Another git is at work")
    vault.write({left[2]: None})
    vault.write(dict.fromkeys(left, ""))
    assert vault.call("commit_agreement", message="Again")["files"] == ["mail/more.py"]


def test_an_agreement_that_cannot_be_signed_is_on_no_branch(make_vault):
    vault = agreed_shop(with_git(make_vault(SHOP)))
    vault.write({"mail/more.py": ""})
    vault.catch_up()
    before = vault.git("rev-parse", "HEAD")
    with vault.store() as store, ThreadPoolExecutor(1) as thread, store.schema.transaction():
        store.schema.lock("log")
        agreeing = thread.submit(vault.call, "commit_agreement", message="Cut short")
        signer = eventually(lambda: store.schema.value("SELECT pid FROM pg_locks WHERE NOT granted"))
        store.schema.run("SELECT pg_terminate_backend(%s)", [signer])
        assert isinstance(agreeing.exception(), Unavailable)
    assert vault.git("rev-parse", "HEAD") == before
    assert vault.call("commit_agreement", message="Again")["provenance_anchor"]


def test_a_killed_writer_s_draft_goes_with_the_next_write(tmp_path):
    abandoned, in_use = tmp_path / f".1{DRAFT_ENDING}", tmp_path / f".2{DRAFT_ENDING}"
    abandoned.write_text("an old key")
    with in_use.open("wb", buffering=0) as stream:
        assert try_to_lock(stream) and stream.write(b"half")
        write_private(tmp_path / "keys", b"a new key")
    assert set(tmp_path.iterdir()) == {in_use, tmp_path / "keys"}


def test_a_retry_waits_for_the_dead_worker_s_lock_instead_of_passing_the_job_by(make_vault):
    def retry():
        with store.jobs.attempt(job) as description:
            return description

    with make_vault({}).store() as store, ThreadPoolExecutor(1) as thread:
        [job] = store.jobs.add([b"work"])
        with store.jobs.attempt(job):
            retried = thread.submit(retry)
            eventually(lambda: retried.done() or store.schema.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        assert retried.result() == b"work"
