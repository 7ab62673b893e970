"""What the keyword index asks of workers, and how much work some files are. This loads nothing heavy."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from muniment.graph.catalog import File
from muniment.ingest.jobs import Task
from muniment.shared.settings import MIB

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace

SMALL_VAULT_CHARS = 32 * MIB
"""Up to here a vault's keywords are indexed within a few seconds of a start, and all its text is kept open."""
_FILE_CHARS = 2000
_SYMBOL_CHARS = 200


class KeywordJob(Task):
    """Index these files, and store the shards."""

    files: list[File]

    @property
    def file_count(self) -> int:
        return len(self.files)

    def run(self, workspace: "Workspace", job_id: int) -> None:
        from muniment.features.library.indexing import store_shards

        store_shards(workspace.store, job_id, self.files)


def likely_chars(files: Iterable[File]) -> int:
    """The log does not have a file's size."""
    return sum(_FILE_CHARS + _SYMBOL_CHARS * file.version.symbol_count for file in files)


def in_batches(files: Iterable[File], chars: float) -> Iterator[list[File]]:
    """In the same order, with about so many characters in each."""
    batch: list[File] = []
    size = 0
    for file in files:
        batch.append(file)
        if (size := size + likely_chars([file])) >= chars:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
