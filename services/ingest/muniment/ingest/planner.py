"""Turn a scan into jobs, and see them through: read what changed, announce it, link what is stale.

Workers do all the reading and writing. What remains to be done is always in the database, so a pass that is cut
short is finished by the next.
"""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from muniment.graph.catalog import Catalog
from muniment.graph.vault.store import VaultStore
from muniment.ingest.files.scan import Scan
from muniment.ingest.jobs import (
    AnnounceJob,
    BlobJob,
    BreakageJob,
    FileToRead,
    HistoryJob,
    Job,
    LinkJob,
    ListingJob,
    MentionsJob,
    ReadJob,
    Runner,
    WorkerLost,
)
from muniment.ingest.readers import READER_VERSION, size_limit
from muniment.shared.errors import Unavailable
from muniment.shared.file_versions import FileVersion
from muniment.shared.links import Place
from muniment.shared.settings import Settings

Item = TypeVar("Item")

_ATTEMPTS = 2
_FALSE_STARTS = 3
_ASKINGS = 4
_BATCHES_FOR_EACH_WORKER = 3
_READ_BATCH_BYTES = range(50_000, 1_500_000)
_LINK_BATCH_FILES = range(20, 300)
_FILE_OVERHEAD_BYTES = 2000
_MANY_FILES = 500


class Interrupted(Exception):
    """The vault is closing."""


class Planner:
    def __init__(
        self,
        store: VaultStore,
        catalog: Catalog,
        runner: Runner,
        settings: Settings,
        stopping: threading.Event,
        on_progress: Callable[[str, int, int], None],
    ) -> None:
        """`on_progress` gets the step, and its files done and in all, at the step's start and after each commit."""
        self._store = store
        self._catalog = catalog
        self._runner = runner
        self._settings = settings
        self._stopping = stopping
        self._on_progress = on_progress
        self._false_starts = 0
        """How many workers in a row have died before they came to their job."""

    def read(self, scan: Scan) -> None:
        if scan.subtrees is None:
            self._store.jobs.withdraw_all()
            self._on_progress("scanning", 0, 0)  # A job of an interrupted pass may have committed just before.
        self.run("reading", self._plan_reading(scan))

    def link(self) -> None:
        """Announce all that has been read, and link what is stale."""
        linking = self._store.linking
        if not linking.stale():
            return
        if linking.has_linked_files():
            self.run("linking", [AnnounceJob()])
        else:
            linking.announce(())
        stale = sorted(linking.stale(), key=lambda file: _linking_order(self._catalog[file].version))
        self.run("linking", [LinkJob(batch) for batch in self._batches(stale, lambda _: 1, _LINK_BATCH_FILES)])
        if len(stale) >= _MANY_FILES:
            self._store.analyze()

    def _plan_reading(self, scan: Scan) -> list[Job]:
        sightings = self._store.sightings.all() if scan.subtrees is None else self._store.sightings.of(scan.files)
        budget = f"{self._settings.max_parse_seconds} {self._settings.max_parse_bytes}"
        to_read = []
        for place, (location, stat, reader) in scan.files.items():
            limit = size_limit(reader, self._settings)
            rules = f"{reader} {READER_VERSION} {limit} {budget}"
            last = sightings.get(place)
            if last is None or (last.stat, last.rules) != (stat, rules):
                to_read.append(FileToRead(place, location, stat, reader, limit, rules))
        known = sightings.keys() | self._indexed_places(scan)
        removed = [place for place in known.difference(scan.files) if scan.covers(place)]

        # The largest go first, so that no worker is left alone with one at the end.
        to_read.sort(key=_cost_of_reading, reverse=True)
        jobs: list[Job] = [ReadJob(batch) for batch in self._batches(to_read, _cost_of_reading, _READ_BATCH_BYTES)]
        return [ReadJob(removed=removed), *jobs] if removed else jobs

    def _indexed_places(self, scan: Scan) -> list[Place]:
        """At least those that the scan covers. Saving a file that is indexed already takes no look at the others."""
        if scan.subtrees is None:
            return [file.place for file in self._catalog.all()]
        files = {place for place in scan.subtrees if self._catalog.at(place)}
        folders = tuple(place.path for place in scan.subtrees if place not in files)
        inside = (file.place for file in self._catalog.all() if file.place.path.startswith(folders)) if folders else ()
        return [*files, *inside]

    def _batches(self, items: Sequence[Item], cost: Callable[[Item], int], bounds: range) -> Iterator[list[Item]]:
        """Batches shrink towards the end, so that the workers finish together."""
        remaining = sum(map(cost, items))
        batch: list[Item] = []
        filled = 0
        for item in items:
            batch.append(item)
            filled += cost(item)
            if filled >= min(
                max(remaining // (self._runner.width * _BATCHES_FOR_EACH_WORKER), bounds.start), bounds.stop
            ):
                yield batch
                batch, filled, remaining = [], 0, remaining - filled
        if batch:
            yield batch

    def ask(self, question: ListingJob | MentionsJob | BreakageJob) -> bytes:
        for _ in range(_ASKINGS):  # A pass over the whole vault withdraws every job that it finds.
            ticket = secrets.randbits(63)
            self.run("asking", [replace(question, ticket=ticket)])
            if (answer := self._store.jobs.take_answer(ticket)) is not None:
                return answer
        raise Unavailable("The vault is being indexed over and over. Try again when its files have settled.")

    def run(self, step: str, jobs: Sequence[Job]) -> None:
        if not jobs:
            return
        done, total = 0, sum(map(_file_count, jobs))
        self._on_progress(step, done, total)
        running = self._submit(jobs)
        try:
            while running:
                finished, _ = wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
                if self._stopping.is_set():
                    raise Interrupted
                for future in finished:
                    job_id, job = running.pop(future)
                    try:
                        future.result()
                    except WorkerLost:
                        running |= self._retry(job_id, job)
                    else:
                        self._false_starts = 0
                        done += _file_count(job)
                        self._on_progress(step, done, total)
        finally:
            for future in running:
                future.cancel()

    def _submit(self, jobs: Sequence[Job]) -> dict[Future[None], tuple[int, Job]]:
        ids = self._store.jobs.add([msgspec.msgpack.encode(job) for job in jobs])
        return {self._runner.submit(self._store.jobs, id): (id, job) for id, job in zip(ids, jobs, strict=True)}

    def _retry(self, job_id: int, job: Job) -> dict[Future[None], tuple[int, Job]]:
        """After a worker's death, try the job's files singly, and set aside one that keeps killing workers."""
        attempts = self._store.jobs.attempts(job_id)
        self._false_starts += attempts == 0
        if self._false_starts > _FALSE_STARTS * self._runner.width:
            self._false_starts = 0
            raise Unavailable("Workers end before they can start a job. See the engine's log.")
        if not attempts or (attempts < _ATTEMPTS and len(_singly(job)) == 1):
            return {self._runner.submit(self._store.jobs, job_id): (job_id, job)}
        self._store.jobs.finish(job_id)
        singles = _singly(job)
        return self._submit(singles if len(singles) > 1 else [_set_aside(job)])


def _linking_order(version: FileVersion) -> tuple[bool, str, Place]:
    """Neighbours look up the same names, and a worker that gets one language at a time need hold no other."""
    return version.is_note, version.reader, version.place


def _cost_of_reading(file: FileToRead) -> int:
    return _FILE_OVERHEAD_BYTES + (file.stat.size if file.stat.size <= file.size_limit else 0)


def _file_count(job: Job) -> int:
    return len(job.files) if isinstance(job, ReadJob | LinkJob) else 0


def _singly(job: Job) -> list[Job]:
    match job:
        case ReadJob(files=[_, _, *_] as files):
            return [ReadJob([file]) for file in files]
        case LinkJob(files=[_, _, *_] as ids):
            return [LinkJob([id]) for id in ids]
        case HistoryJob(commits=[_, _, *_] as commits):
            return [replace(job, commits=[commit]) for commit in commits]
        case BlobJob(blobs=[_, _, *_] as blobs):
            return [replace(job, blobs=[blob]) for blob in blobs]
    return [job]


def _set_aside(job: Job) -> Job:
    match job:
        case ReadJob(files=[file]) if not file.set_aside:
            return ReadJob([replace(file, set_aside=True)])
        case LinkJob(set_aside=False) | HistoryJob(set_aside=False) | BlobJob(set_aside=False):
            return replace(job, set_aside=True)
    raise Unavailable("Workers keep dying. Check the machine's memory, and see the engine's log.")
