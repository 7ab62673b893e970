"""The jobs that workers do, and what is needed of whatever runs them.

A feature declares a job of its own as a subclass of `Task` or `Question`, and lists it in `features/worker_jobs.py`.
Any job may be run twice.
"""

from concurrent.futures import Future
from enum import IntEnum
from typing import TYPE_CHECKING, Generic, Protocol, Self, TypeVar, get_type_hints

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from muniment.shared.links import Place
from muniment.shared.sources import Stat

if TYPE_CHECKING:  # The engine starts its pool before it loads the database driver.
    from muniment.graph.vault.jobs import Jobs
    from muniment.ingest.worker import Workspace

Answer = TypeVar("Answer")

_FILE_OVERHEAD_BYTES = 2000


class Priority(IntEnum):
    QUESTION = 0
    SAVE = 1
    BULK = 2
    BACKGROUND = 3
    """Bulk work that needs no linker, and so leaves the worker that holds one for saves alone."""

    @property
    def rank(self) -> int:
        """The lowest goes first."""
        return min(self, Priority.BULK)

    @property
    def is_urgent(self) -> bool:
        return self < Priority.BULK


class Job(Struct, tag=True):
    @property
    def file_count(self) -> int:
        """What it adds to a progress bar."""
        return 0

    @property
    def cost(self) -> int:
        """About how long it takes, beside others of its kind."""
        return self.file_count

    def split(self) -> list[Self]:
        """After a worker's death, the smallest jobs that together do the same."""
        return [self]

    def set_aside(self) -> Self | None:
        """For a job that keeps killing workers, one that only records that. None makes it a failure."""
        return None


class Task(Job):
    """A feature's job that stores something."""

    def run(self, workspace: "Workspace", job_id: int) -> None:
        """Call `workspace.store.jobs.finish(job_id)` first in the transaction that commits the work."""
        raise NotImplementedError


class Question(Task, Generic[Answer]):
    """A feature's job that changes nothing. `vault.jobs.ask(question)` returns what `answer` does in a worker."""

    def answer(self, workspace: "Workspace") -> Answer:
        """Its annotation says how the answer is decoded."""
        raise NotImplementedError

    def run(self, workspace: "Workspace", job_id: int) -> None:
        workspace.store.jobs.answer(job_id, msgspec.msgpack.encode(self.answer(workspace)))

    def decode_answer(self, encoded: bytes) -> Answer:
        answer: Answer = msgspec.msgpack.decode(encoded, type=get_type_hints(self.answer, None, _NAMES)["return"])
        return answer


_NAMES = {"Workspace": object}
"""The engine does not load a worker's code only to read an annotation."""


class FileToRead(Struct, array_like=True, gc=False):
    place: Place
    location: bytes
    stat: Stat
    reader: str
    size_limit: int
    rules: str
    set_aside: bool = False
    """It has crashed or stalled workers, and is only to be listed as skipped."""

    @property
    def cost(self) -> int:
        return _FILE_OVERHEAD_BYTES + (self.stat.size if self.stat.size <= self.size_limit else 0)


class ReadJob(Job):
    """Outline files and commit their versions, and retract files that are gone."""

    files: list[FileToRead] = []
    removed: list[Place] = []

    @property
    def file_count(self) -> int:
        return len(self.files) + len(self.removed)

    @property
    def cost(self) -> int:
        return sum(file.cost for file in self.files) + len(self.removed)

    def split(self) -> list[Self]:
        singles = [replace(self, files=[file], removed=[]) for file in self.files]
        return [replace(self, files=[]), *singles] if self.removed else singles

    def set_aside(self) -> Self | None:
        if not self.files or self.files[0].set_aside:
            return None
        return replace(self, files=[replace(self.files[0], set_aside=True)])


class PrepareJob(Job):
    """Get the worker ready for a save in a large vault."""


class ListJob(Job):
    """Store which lookups each of these files of a large vault answers."""

    files: list[int]


class InvalidateJob(Job):
    """Make stale the files that looked up something which has changed."""

    is_set_aside: bool = False
    """Finding those has crashed or stalled workers, so all files are made stale."""

    def set_aside(self) -> Self | None:
        return None if self.is_set_aside else replace(self, is_set_aside=True)


class LinkJob(Job):
    files: list[int]
    is_set_aside: bool = False

    @property
    def file_count(self) -> int:
        return len(self.files)

    def split(self) -> list[Self]:
        return [replace(self, files=[id]) for id in self.files]

    def set_aside(self) -> Self | None:
        return None if self.is_set_aside else replace(self, is_set_aside=True)


class OldVersion(Struct, array_like=True, frozen=True, gc=False):
    content_hash: bytes
    outline: bytes
    reader: str


class WorkerLost(Exception):
    """The worker died, perhaps because of the job."""


class Runner(Protocol):
    @property
    def width(self) -> int:
        """About how many jobs run at once."""

    @property
    def capacity(self) -> int:
        """How many bulk jobs it is given at a time. It has room for one urgent job more."""

    def submit(self, jobs: "Jobs", job: int, priority: Priority) -> Future[None]:
        """Have a worker call `Worker.run`. The future fails with `WorkerLost` or with a `MunimentError`."""

    def close(self) -> None: ...
