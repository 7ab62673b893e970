"""Cut the work of a pass into jobs.

What remains to be done is always in the database, so a pass that is cut short is finished by the next.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from muniment.graph.catalog import Catalog
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.files.scan import Scan
from muniment.ingest.jobs import FileToRead, LinkJob, ListJob, ReadJob
from muniment.ingest.readers import READER_VERSION, size_limit
from muniment.ingest.stored_files import is_too_large
from muniment.shared.file_versions import FileVersion
from muniment.shared.links import Place
from muniment.shared.settings import Settings

Item = TypeVar("Item")

_BATCHES_FOR_EACH_WORKER = 3
_READ_BATCH_BYTES = range(50_000, 1_500_000)
_LINK_BATCH_FILES = range(20, 300)
_SYMBOLS_IN_A_FILE = 200
_LONG_READ_BYTES = 100_000_000
_LARGE_FILE_BYTES = 250_000


class Planner:
    def __init__(self, store: VaultStore, catalog: Catalog, settings: Settings, workers: int) -> None:
        self._store = store
        self._catalog = catalog
        self._settings = settings
        self._workers = workers

    def linking_jobs(self, stale: list[int]) -> list[LinkJob]:
        ordered = sorted(stale, key=lambda file: _linking_order(self._catalog[file].version))
        return [LinkJob(batch) for batch in self._batches(ordered, self._cost_of_linking, _LINK_BATCH_FILES)]

    def is_vault_large(self) -> bool:
        return is_too_large((file.version for file in self._catalog.all()), self._settings)

    def listing_jobs(self, changed: list[int]) -> list[ListJob]:
        """A worker makes the listings that it lacks itself, so these only spread the work of a large change."""
        if len(changed) < _LINK_BATCH_FILES.stop or not self.is_vault_large():
            return []
        return [ListJob(batch) for batch in self._batches(changed, self._cost_of_linking, _LINK_BATCH_FILES)]

    def reading_jobs(self, scan: Scan) -> list[ReadJob]:
        stat_cache = self._store.stat_cache.all() if scan.subtrees is None else self._store.stat_cache.of(scan.files)
        budget = f"{self._settings.max_parse_seconds} {self._settings.max_parse_bytes}"
        limits = {
            reader: size_limit(reader, self._settings) for reader in {file.reader for file in scan.files.values()}
        }
        rules = {reader: f"{reader} {READER_VERSION} {limit} {budget}" for reader, limit in limits.items()}
        to_read = [
            FileToRead(place, location, stat, reader, limits[reader], rules[reader])
            for place, (location, stat, reader) in scan.files.items()
            if (last := stat_cache.get(place)) is None or last.stat != stat or last.rules != rules[reader]
        ]
        absent = {place for place in (*stat_cache, *self._indexed_places(scan)) if place not in scan.files}
        removed = list(filter(scan.covers, absent))

        jobs = list(map(ReadJob, self._batches(_reading_order(to_read), lambda file: file.cost, _READ_BATCH_BYTES)))
        if removed:  # With the first files, so that both halves of a move are one commit, and history sees it as one.
            jobs[:1] = [ReadJob(jobs[0].files if jobs else [], removed)]
        return jobs

    def _indexed_places(self, scan: Scan) -> list[Place]:
        """At least those that the scan covers. Saving a file that is indexed already takes no look at the others."""
        if scan.subtrees is None:
            return [file.place for file in self._catalog.all()]
        files = {place for place in scan.subtrees if self._catalog.at(place)}
        folders = tuple(place.path for place in scan.subtrees if place not in files)
        inside = (file.place for file in self._catalog.all() if file.place.path.startswith(folders)) if folders else ()
        return [*files, *inside]

    def _cost_of_linking(self, id: int) -> int:
        """A generated header may have thousands of symbols, and a job holds those of all its files."""
        return 1 + (file.version.symbol_count // _SYMBOLS_IN_A_FILE if (file := self._catalog.get(id)) else 0)

    def _batches(self, items: Sequence[Item], cost: Callable[[Item], int], bounds: range) -> Iterator[list[Item]]:
        """Batches shrink towards the end, so that the workers finish together."""
        remaining = sum(map(cost, items))
        batch: list[Item] = []
        filled = 0
        for item in items:
            batch.append(item)
            filled += cost(item)
            if filled >= min(max(remaining // (self._workers * _BATCHES_FOR_EACH_WORKER), bounds.start), bounds.stop):
                yield batch
                batch, filled, remaining = [], 0, remaining - filled
        if batch:
            yield batch


def _linking_order(version: FileVersion) -> tuple[bool, str, Place]:
    """Neighbours look up the same names, and a worker that gets one language at a time need hold no other."""
    return version.is_note, version.reader, version.place


def _reading_order(files: list[FileToRead]) -> list[FileToRead]:
    """The largest go first, so that no worker is left alone with one at the end.

    When that takes so long that people ask meanwhile, tests and very large files, which are mostly generated, wait.
    """
    if sum(file.cost for file in files) < _LONG_READ_BYTES:
        return sorted(files, key=lambda file: -file.cost)
    return sorted(files, key=lambda file: (file.cost > _LARGE_FILE_BYTES, is_test_path(file.place.path), -file.cost))
