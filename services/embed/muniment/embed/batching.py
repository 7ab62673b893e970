"""Merge concurrent requests into batches. It knows nothing of models or of HTTP."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future
from typing import Generic, NamedTuple, TypeVar

from muniment.shared.errors import Unavailable

Item = TypeVar("Item", bound=Hashable)
Result = TypeVar("Result")


class Full(Unavailable):
    """The queue has no room. The caller should wait and try again."""

    http_status = 429


class Limits(NamedTuple):
    batch: int
    """A batch leaves as soon as it has this many items,"""
    wait_seconds: float
    """or when its first has waited this long."""
    queue: int


class Batcher(Generic[Item, Result]):
    """Runs one batch at a time on a thread of its own. Equal items in a batch are computed once."""

    def __init__(self, run: Callable[[list[Item]], Iterable[Result]], limits: Limits) -> None:
        self.batches = self.items = self.refusals = 0
        self._run, self._limits = run, limits
        self._waiting: deque[tuple[float, Item, Future[Result]]] = deque()
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="batcher", daemon=True).start()

    def submit(self, items: Sequence[Item]) -> list[Future[Result]]:
        """Queue all of the items, or raise `Full` and queue none."""
        futures: list[Future[Result]] = [Future() for _ in items]
        with self._changed:
            if len(self._waiting) + len(items) > self._limits.queue:
                self.refusals += 1
                raise Full("The embedding service is full. Try again shortly.")
            due = time.monotonic() + self._limits.wait_seconds
            self._waiting.extend((due, item, future) for item, future in zip(items, futures, strict=True))
            self._changed.notify()
        return futures

    def _work(self) -> None:
        while True:
            batch = self._next_batch()
            distinct = list(dict.fromkeys(item for item, _ in batch))
            try:
                results = dict(zip(distinct, self._run(distinct) if distinct else (), strict=True))
            except Exception as error:
                for _, future in batch:
                    future.set_exception(error)
            else:
                for item, future in batch:
                    future.set_result(results[item])

    def _next_batch(self) -> list[tuple[Item, Future[Result]]]:
        waiting, size = self._waiting, self._limits.batch
        with self._changed:
            self._changed.wait_for(lambda: waiting)
            self._changed.wait_for(lambda: len(waiting) >= size, waiting[0][0] - time.monotonic())
            taken = [waiting.popleft() for _ in range(min(size, len(waiting)))]
            self.batches, self.items = self.batches + 1, self.items + len(taken)
        return [(item, future) for _, item, future in taken if future.set_running_or_notify_cancel()]
