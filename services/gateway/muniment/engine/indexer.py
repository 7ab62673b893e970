"""Keep one vault's graph current: a thread that scans when asked or when the watcher hints, and plans the changes."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence

from msgspec import Struct

from muniment.engine.live_graph import LiveGraph
from muniment.engine.roots import Roots, why_awaiting
from muniment.graph.vault.roots import ScannedRoots, load_scanned_roots, save_scanned_roots
from muniment.ingest.files.scan import Scan, Scanner
from muniment.ingest.planner import Interrupted
from muniment.shared.errors import MunimentError, Unavailable, unexpected
from muniment.shared.links import Place
from muniment.shared.sources import Root

_RETRY_SECONDS = 3
_BURST_FILES = 20
_BURSTS_MERGED = 5
log = logging.getLogger(__name__)


class Progress(Struct, frozen=True):
    step: str
    done: int = 0
    total: int = 0


class Indexer:
    def __init__(
        self,
        graph: LiveGraph,
        find_roots: Callable[[Sequence[Root]], Roots],
        should_watch: Callable[[], bool],
        on_settled: Callable[[], None],
        polls: bool,
    ) -> None:
        self.roots: list[Root] = []
        self.scanner: Scanner | None = None
        self.unscanned: dict[Place, str] = {}
        """What the scan itself had to leave out, and why."""
        self.warnings: set[str] = set()
        """What the watcher has to say to the owner."""
        self.progress = Progress("scanning")
        self.problem: MunimentError | None = None
        """Why the last pass failed. It is tried again."""

        self._graph = graph
        self._find_roots = find_roots
        self._should_watch = should_watch
        self._on_settled = on_settled
        self._polls = polls
        self._planner = graph.planner(self._show)
        self._scanned = load_scanned_roots(graph.store.schema, graph.store.keys)
        self._changed = threading.Condition()
        self._hints: set[str] | None = None
        self._requested = self._served = 0
        self._behind_since: float | None = None
        self._watching: threading.Event | None = None
        self._thread = threading.Thread(target=self._work, name="indexer", daemon=True)
        self._thread.start()

    @property
    def roots_in_graph(self) -> list[Root]:
        """While the roots change, files of the old ones and of the new ones lie side by side."""
        return self._scanned.roots + self.roots

    @property
    def is_ready(self) -> bool:
        """Whether the graph holds every change that is known of."""
        return 0 < self._served == self._requested and self.problem is None

    @property
    def is_idle(self) -> bool:
        return self._served == self._requested

    @property
    def lag_seconds(self) -> float:
        since = self._behind_since
        return 0 if since is None or self.is_ready else time.monotonic() - since

    @property
    def is_watching(self) -> bool:
        return self._watching is not None

    def request(self, paths: set[str] | None = None) -> int:
        """Ask for a pass over these absolute paths, or over everything. Returns a ticket for `wait`."""
        with self._changed:
            self._hints = None if paths is None or self._hints is None else self._hints | paths
            if self.is_ready or self._behind_since is None:
                self._behind_since = time.monotonic()
            self._requested += 1
            self._changed.notify_all()
            return self._requested

    def wait(self, ticket: int, seconds: float | None = None) -> bool:
        """Whether that pass has ended. Raises the problem of a pass that failed."""
        with self._changed:
            has_ended = self._changed.wait_for(lambda: self._served >= ticket, seconds)
        if has_ended and self.problem:
            raise self.problem
        return has_ended

    def close(self) -> None:
        """The graph's `closing` is already set."""
        self.request()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                retry = _RETRY_SECONDS if self.problem and self._should_watch() else None
                self._changed.wait_for(lambda: self._served < self._requested, retry)
                ticket, hints, self._hints = self._requested, self._hints, set()
            if self._graph.closing.is_set():
                break
            self.problem = self._attempt(None if self.problem else hints)
            if self.problem is None:
                self._on_settled()
            with self._changed:
                self._served = ticket
                self._changed.notify_all()
        self._stop_watching()
        with self._changed:
            self.problem, self._served = Unavailable("The vault was closed."), sys.maxsize
            self._changed.notify_all()

    def _attempt(self, hints: set[str] | None) -> MunimentError | None:
        try:
            self._pass(hints)
        except MunimentError as error:
            return error
        except Interrupted:
            return Unavailable("Indexing was interrupted.")
        except Exception as error:
            log.exception("Indexing failed", extra={"vault": self._graph.store.vault})
            return unexpected("Indexing", error)
        return None

    def _pass(self, hints: set[str] | None) -> None:
        self.progress = Progress("scanning")
        roots = self._find_roots(self._scanned.roots)
        has_new_roots = roots.readable != self.roots
        if self.scanner is None or has_new_roots:
            self._stop_watching()
            self.roots, hints = roots.readable, None
            self.scanner = Scanner(roots.readable, self._scanned.devices)
        if not self._should_watch():
            self._stop_watching()
        elif not self.is_watching:
            self._start_watching(self.scanner)
        self._graph.follow_log(may_have_changed=has_new_roots)
        self._update(self.scanner, roots, hints)
        if roots.fault:
            raise roots.fault

    def _update(self, scanner: Scanner, roots: Roots, hints: set[str] | None) -> None:
        try:
            scan = scanner.scan_all() if hints is None else scanner.scan_paths(hints)
        except Unavailable:
            # A drive that is away must not keep a deleted or newly ignored file of another root in the answers.
            self._read(scanner.scan_readable_roots(), roots)
            self._finish(scanner)
            raise
        self._read(scan, roots)
        # A branch switch comes in several bursts. Linking after each would link many files again and again.
        for _ in range(_BURSTS_MERGED):
            if len(scan.files) < _BURST_FILES or not (later := self._take_paths()):
                break
            self._read(scan := scanner.scan_paths(later), roots)
        self._finish(scanner)

    def _take_paths(self) -> set[str]:
        """Their tickets stay open until the next pass, which then has little to do."""
        with self._changed:
            if self._hints is None:
                return set()
            paths, self._hints = self._hints, set()
            return paths

    def _read(self, scan: Scan, roots: Roots) -> None:
        if roots.fault:  # The faulty edit may have been meant to keep something out, so nothing new is let in.
            scan = scan._replace(files={at: file for at, file in scan.files.items() if self._graph.catalog.at(at)})
        sources = {root.source for root in self.roots}
        kept = {at: why for at, why in self.unscanned.items() if at.source in sources and not scan.covers(at)}
        self.unscanned = kept | scan.skipped | _why_awaiting(roots)
        self._planner.read(scan)

    def _finish(self, scanner: Scanner) -> None:
        if (scanned := ScannedRoots(self.roots, dict(scanner.devices))) != self._scanned:
            save_scanned_roots(self._graph.store.schema, self._graph.store.keys, scanned)
            self._scanned = scanned
        self._planner.link()
        self._graph.anchor.advance()

    def _show(self, step: str, done: int, total: int) -> None:
        follows_whole_pass = self._served > 0 and self.problem is None
        self._graph.follow_log(may_have_changed=step != "scanning" or not follows_whole_pass)
        self.progress = Progress(step, done, total)

    def _start_watching(self, scanner: Scanner) -> None:
        from muniment.ingest.files.watch import watch  # Commands that only index need no watcher.

        self._watching = threading.Event()
        # Nothing tells whether a mount delivers events, so polling comes on top of them.
        for polls in {False, self._polls}:
            arguments = scanner, self.request, self._watching, polls, self.warnings.add
            threading.Thread(target=watch, args=arguments, name="watcher", daemon=True).start()

    def _stop_watching(self) -> None:
        if self._watching:
            self._watching.set()
            self._watching = None


def _why_awaiting(roots: Roots) -> dict[Place, str]:
    return {
        Place(root.source, os.path.relpath(root.folder, roots.readable[0].folder)): why_awaiting(root)
        for root in roots.awaiting
    }
