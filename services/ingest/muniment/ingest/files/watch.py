"""Tell when a vault's files may have changed. What is reported is a hint: the indexer looks at the disk.

The system's events are quick but leave things out, so the watcher also looks for itself: at a few landmarks before each
answer, and at everything now and then. Where there are no events, it looks at everything before each answer.
"""

import logging
import os
import select
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from muniment.ingest.files.events import POLL_SECONDS, Events, Hints, differences, next_poll
from muniment.ingest.files.scan import Scan, Scanner
from muniment.shared.errors import Unavailable

RECHECK_SECONDS = 30.0
_RECHECK_REST_PER_SCAN = 100
log = logging.getLogger(__name__)


class Watcher:
    def __init__(self, scanner: Scanner, report: Callable[[Hints], None], polls: bool) -> None:
        """Nothing tells whether a mount delivers events, so `polls` comes on top of them."""
        self._failure: OSError | None = None
        self._scanner = scanner
        self._report = report
        self._polls = polls
        self._events = Events(scanner)
        self._last_scan: Scan | None = None
        self._landmarks: dict[str, object] = {}
        self._next_look = 0.0
        self._changed = threading.Condition()
        self._asked = self._answered = 0
        self._is_busy = True
        self._is_closed = False
        self._woken, self._waker = os.pipe()
        os.set_blocking(self._waker, False)

    @property
    def warning(self) -> str | None:
        if (error := self._failure or self._events.shortage) is None:
            return None
        return (
            f"{'Folders' if self._failure else 'Some folders'} cannot be watched ({error.strerror}), so they are "
            "polled and answers take longer. "
            "On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances."
        )

    def start(self) -> Scan | None:
        """Return the scan from which on changes are reported, if the roots could be read."""
        self._guarded(self._subscribe)
        scan, self._is_busy = self._last_scan, False
        threading.Thread(target=self._work, name="watcher", daemon=True).start()
        return scan

    def flush(self, seconds: float | None) -> bool:
        """Report every change that was made before this call. False if time ran out."""
        with self._changed:
            if self._is_closed or not (self._polls or self._is_busy or self._has_news()):
                return True
            self._asked = number = self._asked + 1
            self._wake()
            return self._changed.wait_for(lambda: self._answered >= number or self._is_closed, seconds)

    def close(self) -> None:
        with self._changed:
            self._wake()
            self._is_closed = True
            self._changed.notify_all()

    def _has_news(self) -> bool:
        return not self._events.is_quiet() or self._has_landmark_moved()

    def _wake(self) -> None:
        with self._changed, suppress(BlockingIOError):
            if not self._is_closed:
                os.write(self._waker, b".")

    def _work(self) -> None:
        while not self._is_closed:
            woken = self._sleep()
            with self._changed:
                self._is_busy, asked = True, self._asked
            if not self._is_closed:
                self._guarded(lambda: self._catch_up(woken, asked > self._answered))  # noqa: B023
            with self._changed:
                self._is_busy, self._answered = False, asked
                self._changed.notify_all()
        self._events.close()
        os.close(self._woken)
        os.close(self._waker)

    def _sleep(self) -> set[int]:
        """Return the descriptors that ended it."""
        waiting = select.poll()
        for descriptor, mask in [(self._woken, select.POLLIN), *self._events.descriptors]:
            waiting.register(descriptor, mask)
        seconds = max(min(self._next_look, self._events.next_poll) - time.monotonic(), 0)
        if self._last_scan and self._last_scan.lost_sources:  # Only its landmark tells that a root is back.
            seconds = min(seconds, POLL_SECONDS)
        woken = {descriptor for descriptor, _ in waiting.poll(seconds * 1000)}
        if self._woken in woken:
            os.read(self._woken, 4096)
        return woken

    def _guarded(self, step: Callable[[], None]) -> None:
        """Were watching to end, the index would go stale and still claim to be ready. So it falls back on polling."""
        try:
            step()
            return
        except OSError as error:
            self._failure = error
        except Exception:
            log.exception("Watching failed")
        self._events.close()
        self._events, self._polls, self._last_scan = Events(self._scanner), True, None
        self._next_look = time.monotonic() + POLL_SECONDS
        self._report(None)

    def _catch_up(self, woken: set[int], is_asked: bool) -> None:
        earlier = self._last_scan
        if self._has_landmark_moved():
            self._subscribe()
        else:
            try:
                hints = self._events.take(woken, is_asked)
            except Unavailable:
                hints = None
            if hints:
                self._report(hints)
            if hints is None or (self._polls and is_asked) or time.monotonic() >= self._next_look:
                self._look()
        if (hints := differences(earlier, self._last_scan)) != set():
            self._report(hints)

    def _subscribe(self) -> None:
        """Begin anew, as the folders that were watched may no longer be the ones at these paths."""
        self._events.close()
        self._events = Events(self._scanner)
        if self._failure is None:
            self._events = _system_events(self._scanner, self._wake)
        self._landmarks = {}
        self._look()

    def _look(self) -> None:
        landmarks, started = self._read_landmarks(), time.monotonic()
        try:
            self._last_scan = self._events.scan()
        except Unavailable:
            self._last_scan = None
        ended = time.monotonic()
        self._landmarks = self._read_landmarks() | landmarks | self._landmarks  # The scan may have met new ones.
        if self._polls or self._last_scan is None:
            self._next_look = next_poll(started)
        else:
            self._next_look = ended + max(RECHECK_SECONDS, _RECHECK_REST_PER_SCAN * (ended - started))

    def _has_landmark_moved(self) -> bool:
        now = self._read_landmarks()
        return any(now.get(path) != was for path, was in self._landmarks.items())

    def _read_landmarks(self) -> dict[str, object]:
        """Which folder is at each root's path, and which folders hold the ignore files that lie outside.

        No event tells that a folder above a root was renamed, and a folder that is not there yet cannot be watched.
        """
        folders = {os.path.dirname(file) for file in self._scanner.outer_rule_files()}
        return {folder: _identity(folder) for folder in folders.union(root.folder for root in self._scanner.roots)}


def _system_events(scanner: Scanner, wake: Callable[[], None]) -> Events:
    if sys.platform == "linux":
        from muniment.ingest.files.inotify import FolderEvents

        return FolderEvents(scanner)
    from muniment.ingest.files.tree_events import TreeEvents

    return TreeEvents(scanner, wake)


def _identity(folder: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_mode
