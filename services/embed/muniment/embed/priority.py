"""Questions go first: bulk work starts nothing new while one is being answered."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A steady stream of questions slows bulk work, but must not stop it.
LONGEST_WAIT_SECONDS = 1.0


class Priority:
    def __init__(self) -> None:
        self._questions = 0
        self._changed = threading.Condition()

    @contextmanager
    def answering(self) -> Iterator[None]:
        with self._changed:
            self._questions += 1
        try:
            yield
        finally:
            with self._changed:
                self._questions -= 1
                self._changed.notify_all()

    def wait_for_turn(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._questions, LONGEST_WAIT_SECONDS)


PRIORITY = Priority()
"""One for the process, as its cores are."""
