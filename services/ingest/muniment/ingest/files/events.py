"""What the watcher needs of a system's file events."""

from muniment.ingest.files.scan import Scan, Scanner

Hints = set[str] | None
"""Absolute paths that may have changed. None is everything."""


class Events:
    """This base class is a system that sends none."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.descriptors: list[tuple[int, int]] = []
        """What to poll, and for what, to hear that there are events."""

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
