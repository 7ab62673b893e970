"""What the watcher needs of a system's file events."""

import math
import os
import time

from muniment.ingest.files.scan import Scan, Scanner

Hints = set[str] | None
"""Absolute paths that may have changed. None is everything."""
POLL_SECONDS = 1.0
_POLL_REST_PER_SCAN = 20


class Events:
    """This base class is a system that sends none."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.descriptors: list[tuple[int, int]] = []
        """What to poll, and for what, to hear that there are events."""
        self.next_poll = math.inf
        """When `take` is to be called even if there are none."""
        self.shortage: OSError | None = None
        """Why some folders are polled."""

    def scan(self) -> Scan:
        """Scan everything, and have events sent for each folder that is found."""
        return self.scanner.scan_readable_roots()

    def is_quiet(self) -> bool:
        """True only if no event is on its way."""
        return True

    def take(self, woken: set[int], is_asked: bool) -> Hints:
        """`woken` are the descriptors that are ready. If a question waits, no event so far may be left behind."""
        return set()

    def close(self) -> None:
        pass


def next_poll(started: float) -> float:
    """For a scan that has just ended. Polling takes only a small share of the time."""
    now = time.monotonic()
    return now + max(POLL_SECONDS, _POLL_REST_PER_SCAN * (now - started))


def differences(earlier: Scan | None, later: Scan | None) -> Hints:
    if earlier is later:
        return set()
    if earlier is None or later is None or earlier._replace(files={}) != later._replace(files={}):
        return None
    differing = earlier.files.items() ^ later.files.items()
    return {os.fsdecode(file.location) for _, file in differing}
