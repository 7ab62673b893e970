"""What history asks of workers. Their code is imported late, since the engine has no need of libgit2 for it."""

from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from muniment.ingest.jobs import Question, Task
from muniment.ingest.memory_limit import memory_limit
from muniment.shared.history import Blob, Commit
from muniment.shared.links import Place
from muniment.shared.sources import Root

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace


class HistoryJob(Task):
    """Work out what these commits changed, and store that under the row id given with each."""

    commits: list[tuple[bytes, Commit]]
    top: str
    folder: str
    """The part of the work tree that holds the vault's roots."""
    roots: list[Root]
    is_set_aside: bool = False

    def run(self, workspace: "Workspace", job_id: int) -> None:
        from muniment.features.history.git_reading import read_commits

        with memory_limit(workspace.settings.max_parse_bytes):
            read_commits(workspace.store, workspace.settings, job_id, self)

    def split(self) -> list[Self]:
        return [replace(self, commits=[commit]) for commit in self.commits]

    def set_aside(self) -> Self | None:
        return None if self.is_set_aside else replace(self, is_set_aside=True)


class BlobJob(Task):
    """Read git blobs, each given with its reader, into the content cache."""

    blobs: list[tuple[str, str]]
    top: str

    def run(self, workspace: "Workspace", job_id: int) -> None:
        from muniment.features.history.git_reading import read_blobs

        with memory_limit(workspace.settings.max_parse_bytes):
            read_blobs(workspace.store, workspace.settings, job_id, self)

    def split(self) -> list[Self]:
        return [replace(self, blobs=[blob]) for blob in self.blobs]

    def set_aside(self) -> Self | None:
        return replace(self, blobs=[]) if self.blobs else None


class ListingJob(Question[list[tuple[Place, Blob]]]):
    """List and hash the files of a commit."""

    top: str
    folder: str
    commit: str
    roots: list[Root]

    def answer(self, workspace: "Workspace") -> list[tuple[Place, Blob]]:
        from muniment.features.history.listing import list_commit

        with memory_limit(workspace.settings.max_parse_bytes):
            return list_commit(self, workspace.settings)
