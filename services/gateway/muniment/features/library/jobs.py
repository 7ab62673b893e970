"""What the keyword index asks of workers, and how much work some files are. This loads nothing heavy."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from muniment.engine.snapshot import Snapshot
from muniment.graph.catalog import File
from muniment.ingest.jobs import Task
from muniment.shared.batches import batched_by_size
from muniment.shared.settings import MIB

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace

_SMALL_VAULT_CHARS = 32 * MIB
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


def is_small(snapshot: Snapshot) -> bool:
    return (
        snapshot.file_count * _FILE_CHARS <= _SMALL_VAULT_CHARS and likely_chars(snapshot.files()) <= _SMALL_VAULT_CHARS
    )


def likely_chars(files: Iterable[File]) -> int:
    return sum(map(_likely_chars_of, files))


def in_batches(files: Iterable[File], chars: float) -> Iterator[list[File]]:
    """In the same order, with about so many characters in each."""
    return batched_by_size(files, _likely_chars_of, chars)


def _likely_chars_of(file: File) -> int:
    """The log does not have a file's size."""
    return _FILE_CHARS + _SYMBOL_CHARS * file.version.symbol_count
