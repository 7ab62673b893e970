"""Work that follows indexing at low priority, and that no save waits for: vectors, git history and the like."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from muniment.engine.indexer import Progress
from muniment.shared.errors import MunimentError, unexpected

Report = Callable[[int, int], None]
"""Takes how much of a stage is done, and of how much."""

log = logging.getLogger(__name__)


class Stage(NamedTuple):
    name: str
    run: Callable[[Report], None]
    """Catches up with the catalog, and returns early once the vault is closing.

    It runs after every pass, so it must be quick when little has changed.
    """
    applies: Callable[[], bool]


class Afterwards:
    """Each stage has a thread of its own, so that a long one holds up no other."""

    def __init__(self, stages: Sequence[Stage], closing: threading.Event) -> None:
        self.problems: dict[str, str] = {}
        """Why a stage last failed, by its name."""
        self.have_run: set[str] = set()
        """The names of the stages that have come to their end at least once."""
        self._stages = stages
        self._closing = closing
        self._lock = threading.Lock()
        self._owed: set[str] = set()
        self._running: dict[str, threading.Thread] = {}
        self._progress: dict[str, Progress] = {}

    @property
    def pending(self) -> list[Progress]:
        return list(self._progress.values())

    def start(self) -> None:
        with self._lock:
            for stage in self._stages:
                if stage.applies():
                    self._owed.add(stage.name)
                    if stage.name not in self._running:
                        self._progress[stage.name] = Progress(stage.name)
                        self._running[stage.name] = threading.Thread(target=self._work, args=[stage], daemon=True)
                        self._running[stage.name].start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether every stage has caught up."""
        for thread in list(self._running.values()):
            thread.join(seconds)
        return not self._running

    def _work(self, stage: Stage) -> None:
        def report(done: int, total: int) -> None:
            self._progress[stage.name] = Progress(stage.name, done, total)

        while self._take(stage):
            try:
                stage.run(report)
                self.problems.pop(stage.name, None)
            except MunimentError as error:
                self.problems[stage.name] = str(error)
            except Exception as error:
                log.exception("A stage failed", extra={"operation": stage.name})
                self.problems[stage.name] = str(unexpected("This step", error))
            self.have_run.add(stage.name)

    def _take(self, stage: Stage) -> bool:
        with self._lock:
            if stage.name in self._owed and not self._closing.is_set():
                self._owed.remove(stage.name)
                return True
            del self._running[stage.name], self._progress[stage.name]
            return False
