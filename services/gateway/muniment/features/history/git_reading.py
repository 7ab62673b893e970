"""Read old versions of files out of git. Like all parsing, this runs only in workers."""

import os
from collections import OrderedDict

import msgspec
import pygit2
from blake3 import blake3

from muniment.features.history.compare import Version, compare
from muniment.features.history.jobs import BlobJob, HistoryJob
from muniment.features.history.listing import reader_of_blob
from muniment.features.history.message_text import message_of
from muniment.graph.contents import Reading
from muniment.graph.vault.store import VaultStore
from muniment.ingest.files.scan import Scanner
from muniment.ingest.readers import READER_VERSION, size_limit
from muniment.ingest.reading import read
from muniment.ingest.skips import Skip
from muniment.shared.git.repository import MissingObject, changed_files, folder_in, open_repository, read_small_blob
from muniment.shared.history import Commit, Difference
from muniment.shared.links import Place
from muniment.shared.outline import Outline
from muniment.shared.settings import Settings

_VERSIONS_KEPT = 400
# Commits are read newest first, so the version that one of them replaced is soon needed again.
_recent_versions: OrderedDict[tuple[str, str], Version] = OrderedDict()


def read_blobs(store: VaultStore, settings: Settings, job_id: int, job: BlobJob) -> None:
    """A blob that cannot be read stays out of the cache."""
    repository = open_repository(job.top)
    readings: dict[bytes, Reading] = {}
    for blob, reader in job.blobs:
        try:
            if (content := read_small_blob(repository, blob, size_limit(reader, settings))) is not None:
                id = store.contents.reading_id(blake3(content).digest(), reader)
                readings[id] = read(content, reader, settings.max_parse_seconds)
        except (Skip, MissingObject):
            continue
    store.contents.put(readings, READER_VERSION)
    store.jobs.finish(job_id)


def read_commits(store: VaultStore, settings: Settings, job_id: int, job: HistoryJob) -> None:
    reader = _CommitReader(store, settings, job)
    differences = {row: Difference(is_partial=True) if job.is_set_aside else reader.read(c) for row, c in job.commits}
    with store.schema.transaction():
        if store.jobs.finish(job_id):
            store.history.add_commits(differences)


class _CommitReader:
    def __init__(self, store: VaultStore, settings: Settings, job: HistoryJob) -> None:
        self._store = store
        self._settings = settings
        self._job = job
        self._repository = open_repository(job.top)
        self._scanner = Scanner(job.roots)
        self._admits = self._scanner.admission()
        # A file that stalls the parser today would probably do so in each of its versions.
        self._skipped = store.stat_cache.skipped()

    def read(self, commit: Commit) -> Difference:
        try:
            sides = [self._changed_blobs(parent, commit.id) for parent in commit.parents or [""]]
        except MissingObject:
            return Difference(is_partial=True)
        # What a merge takes over from one parent is told by that parent's own commits.
        places = set(filter(self._is_read, set(sides[0]).intersection(*sides[1:])))
        first, *others = (self._compare({place: side[place] for place in sorted(places)}) for side in sides)
        for other in others:
            states, sections = {change.state.identity for change in other.changes}, set(other.sections)
            first.changes = [change for change in first.changes if change.state.identity in states]
            first.sections = [section for section in first.sections if section in sections]
        touched = set().union(*sides)
        if any(map(self._admits, touched)) and not any(map(self._is_forgotten, touched)):
            first.message = message_of(self._repository[commit.id].peel(pygit2.Commit))
            first.folders = sorted({Place(source, path[: path.rfind("/") + 1]) for source, path in touched})
        return first

    def _changed_blobs(self, parent: str, commit: str) -> dict[Place, tuple[str | None, str | None]]:
        folder = self._job.folder
        old = folder_in(self._repository, parent, folder) if parent else None
        changed = changed_files(old, folder_in(self._repository, commit, folder), folder)
        placed = ((self._scanner.place_of(os.path.join(self._job.top, file.path)), file) for file in changed)
        return {place: (file.old, file.new) for place, file in placed if place}

    def _is_read(self, place: Place) -> bool:
        return place not in self._skipped and self._scanner.may_have_reader(place) and self._admits(place)

    def _is_forgotten(self, place: Place) -> bool:
        return any(root.withholds(place.path) for root in self._job.roots if root.source == place.source)

    def _compare(self, blobs: dict[Place, tuple[str | None, str | None]]) -> Difference:
        sides: tuple[dict[Place, Version], dict[Place, Version]] = {}, {}
        is_partial = False
        for place, pair in blobs.items():
            try:
                versions = [self._version(place, blob) if blob else None for blob in pair]
            except MissingObject:
                is_partial = True
            except Skip:
                pass
            else:
                for side, version in zip(sides, versions, strict=True):
                    if version:
                        side[place] = version
        return msgspec.structs.replace(compare(*sides), is_partial=is_partial)

    def _version(self, place: Place, blob: str) -> Version:
        reader = reader_of_blob(self._repository, self._scanner, place, blob, self._settings)
        if reader is None:
            raise Skip("not a script")
        version = _recent_versions.pop((blob, reader), None) or self._read_version(blob, reader)
        _recent_versions[blob, reader] = version
        if len(_recent_versions) > _VERSIONS_KEPT:
            _recent_versions.popitem(last=False)
        return version

    def _read_version(self, blob: str, reader: str) -> Version:
        """Old versions are not added to the cache: they would outweigh the vault, and keep text that was deleted."""
        content = read_small_blob(self._repository, blob, size_limit(reader, self._settings))
        if content is None:
            raise Skip("too large")
        contents, content_hash = self._store.contents, blake3(content).digest()
        cached = contents.outline_ids([contents.reading_id(content_hash, reader)], READER_VERSION)
        outline = next(iter(contents.outlines(cached.values()).values()), None)
        outline = outline or read(content, reader, self._settings.max_parse_seconds, with_passages=False).outline
        return Version(content_hash, Outline(outline.symbols, note=outline.note))
