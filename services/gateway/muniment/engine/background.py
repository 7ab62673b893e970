"""Work that follows indexing, and that no save waits for: keywords, vectors, git history and the like."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from muniment.engine.progress import Progress, seconds_left
from muniment.ingest.scheduler import Withdrawn
from muniment.shared.errors import MunimentError, unexpected

Subject = TypeVar("Subject")
Report = Callable[[int, int], None]
"""Takes how much of a stage is done, and of how much. It only displays."""
Occasion = Literal["start", "midway"]
"""In a vault that is served: beside its first scan, to load what is stored; and now and then during a long pass."""

log = logging.getLogger(__name__)


class Stage(NamedTuple, Generic[Subject]):
    name: str
    run: Callable[[Subject, Report], None]
    """Catches up with the latest snapshot. It runs after every pass, so it must be quick when little has changed."""
    applies: Callable[[Subject], bool]
    also_at: tuple[Occasion, ...] = ()


class BackgroundStages(Generic[Subject]):
    """Each stage has a thread of its own, so that a long one holds up no other."""

    def __init__(self, stages: Sequence[Stage[Subject]], subject: Subject) -> None:
        self.problems: dict[str, str] = {}
        """Why a stage last failed, by its name."""
        self.have_run: set[str] = set()
        """The names of the stages that have come to their end at least once."""
        self.names = [stage.name for stage in stages]
        self._stages = stages
        self._subject = subject
        self._changed = threading.Condition()
        self._is_closed = False
        self._due: set[str] = set()
        self._running: dict[str, Progress] = {}
        self._started: dict[str, float] = {}

    @property
    def pending(self) -> list[Progress]:
        return list(self._running.values())

    def start(self, names: Collection[str] | None = None) -> None:
        """Have each stage that applies run once more, or only these."""
        with self._changed:
            for stage in self._stages:
                if not self._is_closed and (names is None or stage.name in names) and stage.applies(self._subject):
                    self._due.add(stage.name)
                    if stage.name not in self._running:
                        threading.Thread(target=self._work, args=[stage], name=stage.name, daemon=True).start()
                        self._running[stage.name] = Progress(stage.name)
                        self._started[stage.name] = time.monotonic()

    def start_at(self, occasion: Occasion) -> None:
        self.start([stage.name for stage in self._stages if occasion in stage.also_at])

    def wait(self, names: Collection[str], seconds: float | None = None) -> bool:
        """Whether these stages have caught up."""
        with self._changed:
            return self._changed.wait_for(lambda: self._running.keys().isdisjoint(names), seconds)

    def run_briefly(self, name: str, seconds: float) -> None:
        """Have a stage run, and wait a while for it. One that has run twice as long already is unlikely to end soon."""
        self.start([name])
        self.wait([name], min(seconds, max(self._started.get(name, 0) + 2 * seconds - time.monotonic(), 0)))

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.wait_for(lambda: not self._running)

    def _work(self, stage: Stage[Subject]) -> None:
        began: tuple[float, int] | None = None

        def report(done: int, total: int) -> None:
            nonlocal began
            started, before = began = began or (time.monotonic(), done)
            left = seconds_left(started, done - before, total - done)
            self._running[stage.name] = Progress(stage.name, done, total, left)

        while self._take(stage):
            began = None
            try:
                stage.run(self._subject, report)
                self.problems.pop(stage.name, None)
            except Withdrawn:
                pass
            except MunimentError as error:
                self.problems[stage.name] = str(error)
            except Exception as error:
                log.exception("A stage failed", extra={"operation": stage.name})
                self.problems[stage.name] = str(unexpected("This step", error))
            self.have_run.add(stage.name)

    def _take(self, stage: Stage[Subject]) -> bool:
        with self._changed:
            if stage.name in self._due and not self._is_closed:
                self._due.remove(stage.name)
                return True
            del self._running[stage.name]
            self._changed.notify_all()
            return False
