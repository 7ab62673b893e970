"""Import commits in the background, newest first, and on all workers but one while the vault is served."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from muniment.engine.background import Report
from muniment.engine.vault import Vault
from muniment.features.history.checkouts import Checkout, find_checkouts, row_of
from muniment.features.history.jobs import HistoryJob
from muniment.ingest.jobs import Priority
from muniment.shared.batches import batched

# While files are watched, jobs are short and few. Otherwise long runs of commits let a worker parse each blob once.
_COMMITS_A_JOB_WHEN_SERVED = 10
_COMMITS_A_JOB = 60


class Importer:
    def __init__(self, vault: Vault) -> None:
        self.version = 0
        """Grows whenever more of the past may be stored."""
        self.next_look = 0.0
        """When quick answers next check whether HEAD has moved."""
        self._vault = vault
        self._finished = vault.store.history.finished_states()
        self._running = threading.Lock()

    def is_finished(self, checkout: Checkout) -> bool:
        return checkout.state in self._finished

    def is_current(self) -> bool:
        return all(map(self.is_finished, find_checkouts(self._vault)))

    def run(self, report: Report = lambda *_: None) -> None:
        with self._running:
            for checkout in find_checkouts(self._vault):
                if not self.is_finished(checkout):
                    self._import(checkout, report)

    @contextmanager
    def starting_over(self) -> Iterator[None]:
        """Hold importing back while the stored commits are deleted. The next pass imports them again."""
        with self._running:
            try:
                yield
            finally:
                self._finished = self._vault.store.history.finished_states()
                self.version += 1

    def _import(self, checkout: Checkout, report: Report) -> None:
        from muniment.features.history.window import find_window  # An unchanged HEAD needs no git library.

        vault, history = self._vault, self._vault.store.history
        window = find_window(Path(checkout.top), checkout.head, vault.settings.history_depth, vault.snapshot.roots)
        history.begin_window(checkout.id, window)
        self._finished = history.finished_states()
        rows = {row_of(vault, checkout, commit): commit for commit in reversed(window.commits) if not commit.is_base}
        stored = history.stored_commits(rows)
        missing = [(row, commit) for row, commit in rows.items() if row not in stored]
        size = _COMMITS_A_JOB_WHEN_SERVED if vault.is_served else _COMMITS_A_JOB
        jobs = [
            HistoryJob(batch, checkout.top, checkout.folder, vault.snapshot.roots) for batch in batched(missing, size)
        ]
        done = len(rows) - len(missing)
        self.version += 1
        report(done, len(rows))
        at_once = max(vault.jobs.width - 1, 1) if vault.is_served else None
        with closing(vault.jobs.run_each(jobs, Priority.BACKGROUND, at_once)) as finished:
            for job in finished:
                self.version += 1
                vault.anchor.advance()
                report(done := done + len(job.commits), len(rows))
        history.finish_window(checkout.id, checkout.state)
        self._finished = history.finished_states()
        self.version += 1
