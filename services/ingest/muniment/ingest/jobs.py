"""The jobs that the planner gives to workers, and what it needs of whatever runs them."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from muniment.shared.history import Commit, State
from muniment.shared.links import Place
from muniment.shared.sources import Root, Stat

if TYPE_CHECKING:  # The engine starts its pool before it loads the database driver.
    from muniment.graph.vault.jobs import Jobs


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


class HistoryJob(Struct, tag=True):
    """Work out what these commits changed, and store that under the row id given with each."""

    commits: list[tuple[bytes, Commit]]
    top: str
    folder: str
    """The part of the work tree that holds the vault's roots."""
    roots: list[Root]
    set_aside: bool = False


class BlobJob(Struct, tag=True):
    """Read git blobs, each given with its reader, into the content cache."""

    blobs: list[tuple[str, str]]
    top: str
    set_aside: bool = False


class Question(Struct, tag=True, kw_only=True):
    """A job that changes nothing, and leaves an answer under its ticket."""

    ticket: int = 0


class ListingJob(Question):
    """List and hash the files of a commit."""

    top: str
    folder: str
    commit: str
    roots: list[Root]


class MentionsJob(Question):
    """Find out what each mention in these notes means, or that it names nothing."""

    notes: list[int]
    departed: list[str]
    """The bare names of the symbols and files that are known to have gone."""
    changed: list[str]
    """Mentions of symbols that exist are reported only for these bare names."""
    roots: list[Root]
    only_departed: bool = False


class OldVersion(Struct, array_like=True, frozen=True, gc=False):
    content_hash: bytes
    outline: bytes
    reader: str


class BreakageJob(Question):
    """Find the uses that worked with these old versions of files, and no longer do."""

    old: list[tuple[Place, OldVersion | None]]
    callees: list[tuple[State, State]]
    """The functions and types that may have to be called in another way, before and after."""


Job = ReadJob | AnnounceJob | LinkJob | HistoryJob | BlobJob | ListingJob | MentionsJob | BreakageJob


class WorkerLost(Exception):
    """The worker died, perhaps because of the job."""


class Runner(Protocol):
    @property
    def width(self) -> int:
        """About how many jobs run at once."""

    def submit(self, jobs: "Jobs", job: int) -> Future[None]:
        """Have a worker call `Worker.run`. The future fails with `WorkerLost` or with a `MunimentError`."""

    def close(self) -> None: ...
