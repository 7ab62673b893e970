"""Keep one vault's graph current, in passes: scan, have workers read and link, and publish each commit."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from muniment.engine.background import BackgroundStages
from muniment.engine.progress import Progress, seconds_left
from muniment.engine.publisher import Publisher
from muniment.engine.requests import PassRequests, Paths
from muniment.engine.roots import Roots, why_awaiting
from muniment.engine.snapshot import Snapshot
from muniment.graph.signed.anchor import Anchor
from muniment.graph.vault.roots import ScannedRoots, load_scanned_roots, save_scanned_roots
from muniment.graph.vault.store import VaultStore
from muniment.ingest.files.scan import Scan, Scanner
from muniment.ingest.job_queue import JobQueue
from muniment.ingest.jobs import InvalidateJob, Job, LinkJob, PrepareJob, Priority
from muniment.ingest.planner import Planner
from muniment.shared.errors import MunimentError, Unavailable, unexpected
from muniment.shared.links import Place
from muniment.shared.settings import Settings
from muniment.shared.sources import Root

if TYPE_CHECKING:
    from muniment.ingest.files.watch import Watcher

_RETRY_SECONDS = 3
_FILES_IN_A_SAVE = 20
"""A change to more files than this is bulk work."""
_FILES_IN_A_LONG_PASS = 4000
"""Each time that so many more are done, stages that need not wait for the end are started."""
_BURSTS_MERGED = 5
_WORK_THAT_FOLLOWS = {"reading": 0.7, "linking": 0}
"""For an estimate, as a share of the step's own. That of linking is a rough guess."""
_FILES_THAT_SHIFT_STATISTICS = 500
log = logging.getLogger(__name__)


class Indexer:
    def __init__(
        self,
        store: VaultStore,
        anchor: Anchor,
        jobs: JobQueue,
        settings: Settings,
        find_roots: Callable[[Sequence[Root]], Roots],
        should_watch: Callable[[], bool],
        background: BackgroundStages[Any],
    ) -> None:
        self.requests = PassRequests()
        self.scanner: Scanner | None = None
        self.watcher: Watcher | None = None
        self.unscanned: dict[Place, str] = {}
        """What the scan itself had to leave out, and why."""
        self.progress = Progress("scanning")

        self._store, self._anchor, self._jobs, self._settings = store, anchor, jobs, settings
        self._find_roots, self._should_watch, self._background = find_roots, should_watch, background
        self._scanned = load_scanned_roots(store.schema, store.keys)
        self._publisher = Publisher(store, self._scanned.roots)
        if len(unlinked := self.snapshot.unlinked()) > self.snapshot.file_count / 2:
            store.linking.mark_stale([file.id for file in unlinked])  # So many fail by no fault of their own.
        self._planner = Planner(store, self._publisher.catalog, settings, jobs.width)
        self._has_fault = False
        """Whether `sources.json` was faulty at the last pass."""
        self._lost: tuple[Collection[str], Unavailable] | None = None
        """The roots that were away at the last pass, and what to say of that."""
        self._maybe_relinked: list[int] = []
        self._preparing: threading.Thread | None = None
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, name="indexer", daemon=True)
        self._thread.start()

    @property
    def snapshot(self) -> Snapshot:
        return self._publisher.latest

    def request(self, paths: Paths = None) -> None:
        """Ask for a pass over these absolute paths, or over everything."""
        self.requests.add(paths)

    def gather_changes(self, seconds: float | None, rescan: bool) -> bool:
        """Have a pass requested for each save so far. Without a watcher, that takes a `rescan`."""
        if watcher := self.watcher:
            return watcher.flush(seconds)
        if rescan or not self.requests.count:
            self.request(set() if self._should_watch() else None)  # A watcher that is yet to start scans everything.
        return True

    def close(self) -> None:
        self._is_closed = True
        self.request()
        self._thread.join()

    def _work(self) -> None:
        has_failed = False
        while True:
            paths = self.requests.take(_RETRY_SECONDS if self.requests.problem and self._should_watch() else None)
            if self._is_closed:
                break
            try:
                problem, has_failed = self._make_pass(None if has_failed else paths), False
                if paths != set() or not problem:  # Or else this was only a look at whether the problem has passed.
                    self._background.start()
            except MunimentError as error:
                problem, has_failed = error, True
            except Exception as error:
                log.exception("Indexing failed", extra={"vault": self._store.vault})
                problem, has_failed = unexpected("Indexing", error), True
            self.requests.end_pass(problem)
        self._stop_watching()
        self.requests.close(Unavailable("The vault was closed."))

    def _make_pass(self, paths: Paths) -> MunimentError | None:
        """Return what kept a part of the vault out. The rest is then current."""
        self.progress = Progress("scanning")
        # After a pass that failed, one of its jobs may have committed unseen.
        self._jobs.withdraw_abandoned()
        self._publisher.publish_commits(self._maybe_relinked)
        self._maybe_relinked = []

        roots = self._find_roots(self._scanned.roots)
        if (scanner := self.scanner) is None or roots.readable != scanner.roots:
            self._stop_watching()
            scanner = self.scanner = Scanner(roots.readable, self._scanned.devices)
            paths = None
            self._publisher.publish_roots(roots.readable)
        if (self._has_fault and not roots.fault) or (self._lost and scanner.lost_sources() != self._lost[0]):
            paths = None
        self._has_fault = bool(roots.fault)

        scan = self._keep_watching(scanner) or self._scan(scanner, paths)
        self._read(scan, roots)
        # A branch switch comes in several bursts. Linking after each would link many files again and again.
        for _ in range(_BURSTS_MERGED):
            if not (later := self.requests.take_more(_FILES_IN_A_SAVE - len(scan.files))):
                break
            self._read(scan := self._scan(scanner, later), roots)
        self._record(ScannedRoots(roots.readable, dict(scanner.devices), scanner.symlinks()))
        self._link()
        self._anchor.advance()
        self._publisher.publish_end()
        return self._lost[1] if self._lost else roots.fault

    def _record(self, scanned: ScannedRoots) -> None:
        if scanned != self._scanned:
            with self._store.schema.transaction():
                save_scanned_roots(self._store.schema, self._store.keys, scanned)
                if scanned.symlinks != self._scanned.symlinks:  # That is rare, and any name may now lead elsewhere.
                    self._store.linking.mark_all_stale()
            self._scanned = scanned

    def _scan(self, scanner: Scanner, paths: Paths) -> Scan:
        try:
            if paths is not None:
                return scanner.scan_paths(paths)
            scan, self._lost = scanner.scan_all(), None
        except Unavailable as error:
            # A drive that is away must not keep a deleted or newly ignored file of another root in the answers.
            scan = scanner.scan_readable_roots()
            self._lost = scan.lost_sources, error
        return scan

    def _read(self, scan: Scan, roots: Roots) -> None:
        if roots.fault:  # The faulty edit may have been meant to keep something out, so nothing new is let in.
            scan = scan._replace(files={at: file for at, file in scan.files.items() if self.snapshot.at(at)})
        sources = {root.source for root in roots.readable}
        kept = {at: why for at, why in self.unscanned.items() if at.source in sources and not scan.covers(at)}
        self.unscanned = kept | scan.skipped | _why_awaiting(roots)
        jobs = self._planner.reading_jobs(scan)
        self._run("reading", jobs, _priority_of(sum(job.file_count for job in jobs)))

    def _link(self) -> None:
        """Make stale the files that depend on what was read, and link all that are stale."""
        linking = self._store.linking
        if not (changed := linking.stale()):
            return
        priority = _priority_of(len(changed))
        self._run("listing", self._planner.listing_jobs(changed), priority)
        if linking.has_linked_files():
            self._run("linking", [InvalidateJob()], priority)
        else:
            linking.invalidate_dependents(())
        self._maybe_relinked = stale = linking.stale()
        self._run("linking", self._planner.linking_jobs(stale), priority)
        self._maybe_relinked = []
        if len(stale) >= _FILES_THAT_SHIFT_STATISTICS:
            self._store.analyze()

    def _run(self, step: str, jobs: Sequence[Job], priority: Priority) -> None:
        if not jobs:
            return
        self._publisher.publish_start()
        if self._preparing:
            self._preparing.join()  # Or else a second worker would load all the same.
        self.progress = Progress(step, 0, total := sum(job.file_count for job in jobs))
        started, worked, work = time.monotonic(), 0, sum(job.cost for job in jobs)
        with closing(self._jobs.run_each(jobs, priority)) as done:
            for job in done:
                self._publisher.publish_commits(job.files if isinstance(job, LinkJob) else ())
                worked, later = worked + job.cost, _WORK_THAT_FOLLOWS.get(step)
                left = None if later is None else seconds_left(started, worked, work * (1 + later) - worked)
                self.progress = Progress(step, self.progress.done + job.file_count, total, left)
                if self.progress.done % _FILES_IN_A_LONG_PASS < job.file_count and self._should_watch():
                    self._background.start_at("midway")

    def _keep_watching(self, scanner: Scanner) -> Scan | None:
        """A new watcher has to scan everything, and that scan then serves the pass too."""
        if not self._should_watch():
            self._stop_watching()
        elif self.watcher is None:
            from muniment.ingest.files.watch import Watcher  # Commands that only index need none.

            if self.snapshot.file_count:
                self._background.start_at("start")
            if self._planner.is_vault_large():
                self._preparing = threading.Thread(target=self._prepare_worker, name="preparing", daemon=True)
                self._preparing.start()
            self.watcher = Watcher(scanner, self.request, self._settings.poll)
            if (scan := self.watcher.start()) and not (scan.lost_sources or self._lost):
                return scan
            return self._scan(scanner, None)
        return None

    def _prepare_worker(self) -> None:
        with suppress(MunimentError):  # The first save then only takes longer.
            self._jobs.run([PrepareJob()], Priority.SAVE)

    def _stop_watching(self) -> None:
        if watcher := self.watcher:
            self.watcher = None
            watcher.close()


def _priority_of(files: int) -> Priority:
    return Priority.SAVE if files <= _FILES_IN_A_SAVE else Priority.BULK


def _why_awaiting(roots: Roots) -> dict[Place, str]:
    return {
        Place(root.source, os.path.relpath(root.folder, roots.readable[0].folder)): why_awaiting(root)
        for root in roots.awaiting
    }
