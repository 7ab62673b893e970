"""The jobs that the planner gives to workers, and what it needs of whatever runs them."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from muniment.shared.links import Place
from muniment.shared.sources import Stat

if TYPE_CHECKING:  # The engine starts its pool before it loads the database driver.
    from muniment.graph.jobs import Jobs


class FileToRead(Struct, array_like=True, gc=False):
    place: Place
    location: bytes
    stat: Stat
    reader: str
    size_limit: int
    rules: str
    set_aside: bool = False
    """It has crashed or stalled workers, and is only to be listed as skipped."""


class ReadJob(Struct, tag=True):
    """Outline files and commit their versions, and retract files that are gone."""

    files: list[FileToRead] = []
    removed: list[Place] = []


class AnnounceJob(Struct, tag=True):
    """Make stale the files that looked up something which has changed."""


class LinkJob(Struct, tag=True):
    files: list[int]
    set_aside: bool = False


Job = ReadJob | AnnounceJob | LinkJob


class WorkerLost(Exception):
    """The worker died, perhaps because of the job."""


class Runner(Protocol):
    @property
    def width(self) -> int:
        """About how many jobs run at once."""

    def submit(self, jobs: "Jobs", job: int) -> Future[None]:
        """Have a worker call `Worker.run`. The future fails with `WorkerLost` or with a `MunimentError`."""

    def close(self) -> None: ...
