"""Import commits in the background, newest first, leaving a worker free for the next save."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from muniment.engine.afterwards import Report
from muniment.engine.vault import Vault
from muniment.features.history.checkouts import Checkout, find_checkouts, row_of
from muniment.ingest.jobs import HistoryJob
from muniment.ingest.planner import Interrupted
from muniment.shared.batches import batched
from muniment.shared.history import Commit

# While files are watched, jobs are short and few. Otherwise long runs of commits let a worker parse each blob once.
_COMMITS_A_JOB_WHEN_SERVED = 10
_COMMITS_A_JOB = 60
_JOBS_FOR_EACH_WORKER = 20


class Importer:
    def __init__(self, vault: Vault) -> None:
        self.revision = 0
        """Grows whenever more of the past may be stored."""
        self._vault = vault
        self._finished = vault.store.history.finished_states()
        self._running = threading.Lock()
        self._ended = threading.Condition()

    def is_finished(self, checkout: Checkout) -> bool:
        return checkout.state in self._finished

    def is_current(self) -> bool:
        return all(map(self.is_finished, find_checkouts(self._vault)))

    def wait(self, seconds: float) -> None:
        with self._ended:
            self._ended.wait_for(self.is_current, seconds)

    def run(self, report: Report = lambda *_: None) -> None:
        with self._running:
            for checkout in find_checkouts(self._vault):
                if not self.is_finished(checkout):
                    self._import(checkout, report)
        with self._ended:
            self._ended.notify_all()

    @contextmanager
    def starting_over(self) -> Iterator[None]:
        """Hold importing back while the stored commits are deleted. The next pass imports them again."""
        with self._running:
            try:
                yield
            finally:
                self._finished = self._vault.store.history.finished_states()
                self.revision += 1

    def _import(self, checkout: Checkout, report: Report) -> None:
        from muniment.ingest.history.window import find_window  # An unchanged HEAD needs no git library.

        vault, history = self._vault, self._vault.store.history
        # What a base changed is not known, so its subject may speak of a forgotten file.
        has_forgotten = any(root.forgotten for root in vault.indexer.roots)
        window = find_window(Path(checkout.top), checkout.head, vault.settings.history_depth, not has_forgotten)
        history.begin_window(checkout.id, window)
        self._finished = history.finished_states()
        rows = {row_of(vault, checkout, commit): commit for commit in reversed(window.commits) if not commit.is_base}

        def show_progress() -> None:
            self.revision += 1
            report(len(history.stored_commits(rows)), len(rows))

        # A scan of the whole vault withdraws every job, so what is owed is always read from the store.
        while owed := rows.keys() - history.stored_commits(rows):
            self._give_way()
            jobs = self._next_jobs(checkout, [(row, commit) for row, commit in rows.items() if row in owed])
            vault.planner(show_progress).run("history", jobs)
            vault.anchor.advance()
        history.finish_window(checkout.id, checkout.state)
        self._finished = history.finished_states()
        self.revision += 1

    def _give_way(self) -> None:
        self._vault.give_way_to_indexing()
        if self._vault.closing.is_set():
            raise Interrupted

    def _next_jobs(self, checkout: Checkout, owed: list[tuple[bytes, Commit]]) -> list[HistoryJob]:
        shared = self._vault.shared
        if shared.served:
            size, count = _COMMITS_A_JOB_WHEN_SERVED, max(shared.runner.width - 1, 1)
        else:
            size, count = _COMMITS_A_JOB, shared.runner.width * _JOBS_FOR_EACH_WORKER
        batches = batched(owed[: size * count], size)
        return [HistoryJob(batch, checkout.top, checkout.folder, self._vault.indexer.roots) for batch in batches]
