"""The passes that have been asked of an indexer. Requests that come during one pass are served together by the next."""

import threading
import time

from muniment.shared.errors import MunimentError

Paths = set[str] | None
"""Absolute paths that may have changed. None is everything."""


class PassRequests:
    def __init__(self) -> None:
        self.problem: MunimentError | None = None
        """Why the last pass failed, or left something out."""
        self._changed = threading.Condition()
        self._paths: Paths = None
        self._requested = self._taken = self._served = 0
        self._behind_since: float | None = None
        self._next_since: float | None = None
        self._is_closed = False

    @property
    def is_ready(self) -> bool:
        """Whether the graph holds every change that has been reported."""
        return 0 < self._served == self._requested and self.problem is None

    @property
    def count(self) -> int:
        return self._requested

    @property
    def lag_seconds(self) -> float:
        """The age of the oldest change that is not in the graph."""
        since = self._behind_since
        return 0 if since is None else time.monotonic() - since

    def add(self, paths: Paths = None) -> None:
        with self._changed:
            self._paths = None if paths is None or self._paths is None else self._paths | paths
            self._next_since = self._next_since or time.monotonic()
            self._behind_since = self._behind_since or self._next_since
            self._requested += 1
            self._changed.notify_all()

    def wait(self, seconds: float | None, count: int | None = None) -> bool:
        """Whether the requests made so far, or the first so many, have been served, well or not."""
        with self._changed:
            number = self._requested if count is None else count
            return self._changed.wait_for(lambda: self._served >= number or self._is_closed, seconds)

    def take(self, seconds: float | None) -> Paths:
        """Begin a pass: when there is a request, or else after this time."""
        with self._changed:
            self._changed.wait_for(lambda: self._served < self._requested, seconds)
            paths, self._paths, self._taken, self._next_since = self._paths, set(), self._requested, None
            return paths

    def take_more(self, more_than: int) -> set[str]:
        """The paths that were reported since, if they are so many. Their requests stay open for the next pass."""
        with self._changed:
            if self._paths is None or len(self._paths) <= more_than:
                return set()
            paths, self._paths = self._paths, set()
            return paths

    def end_pass(self, problem: MunimentError | None) -> None:
        with self._changed:
            self.problem, self._served = problem, self._taken
            if problem is None:
                self._behind_since = self._next_since
            self._changed.notify_all()

    def close(self, problem: MunimentError) -> None:
        with self._changed:
            self.problem, self._is_closed = problem, True
            self._changed.notify_all()
