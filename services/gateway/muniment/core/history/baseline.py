"""How the indexed files differ from a commit.

Content is compared with what was indexed, not with the disk or with git's index, so the result always fits the graph.
"""

import os
import threading
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pygit2
from blake3 import blake3

from muniment.core.history.checkouts import Checkout
from muniment.core.history.importing import planner_for
from muniment.core.history.moments import Baseline, OldFile, Stored
from muniment.core.vault import Vault
from muniment.graph.catalog import File
from muniment.ingest.files.scan import Scanner
from muniment.ingest.jobs import BlobJob
from muniment.ingest.readers import READER_VERSION, reader_for, size_limit
from muniment.shared.git.heads import may_be_sparse
from muniment.shared.git.repository import MissingObject, changed_files, folder_in, open_repository, read_small_blob
from muniment.shared.links import Place

_LISTINGS_KEPT = 8
_BLOBS_A_JOB = 100
_TRIES = 2


class _Blob(NamedTuple):
    id: str
    reader: str
    top: str


class Baselines:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._listing = lru_cache(_LISTINGS_KEPT)(_list_blobs)
        self._hashes: dict[tuple[str, bytes | None], bytes] = {}
        self._unreadable: set[_Blob] = set()

    def at(self, commits: Mapping[Checkout, str]) -> Baseline:
        """Compare the files of each work tree with its commit. Files outside these work trees are left out."""
        scanner = self._vault.indexer.scanner
        assert scanner
        with self._lock:
            files = {file.place: file for file in self._vault.catalog.all()}
            blobs: dict[Place, _Blob] = {}
            for checkout, commit in commits.items():
                blobs |= self._listing(scanner, checkout.top, checkout.folder, commit)
            differing = self._differing(self._wanted(scanner, blobs, files), files)
            outlines = self._outlines(differing)
        old: dict[Place, OldFile | None] = {
            place: OldFile(Stored(content_hash, outlines[place]), blob.top, blob.id)
            for place, (blob, content_hash) in differing.items()
            if place in outlines
        }
        tops = tuple(os.path.join(checkout.top, "") for checkout in commits)
        folders = {root.source: root.folder for root in scanner.roots}
        added = (place for place in files.keys() - blobs.keys() if place.source in folders)
        old |= {place: None for place in added if os.path.join(folders[place.source], place.path).startswith(tops)}
        unreadable = sorted(place for place in differing if place not in outlines)
        return Baseline(old, blobs, unreadable)

    def _wanted(self, scanner: Scanner, blobs: dict[Place, _Blob], files: dict[Place, File]) -> dict[Place, _Blob]:
        """A file that is not indexed was deleted, unless a rule, a limit or a sparse checkout keeps it out."""
        absent = blobs.keys() - files.keys()
        if not absent:
            return blobs
        admits, skipped = scanner.admission(), self._vault.store.sightings.skipped() | self._vault.indexer.unscanned
        sparse = {top for top in {blobs[place].top for place in absent} if may_be_sparse(Path(top))}
        folders = {root.source: root.folder for root in scanner.roots}
        left_out = {place for place in absent if place in skipped or not admits(place)}
        left_out |= {
            place
            for place in absent
            if blobs[place].top in sparse and not Path(folders[place.source], place.path).parent.exists()
        }
        return {place: blob for place, blob in blobs.items() if place not in left_out}

    def _differing(self, blobs: dict[Place, _Blob], files: dict[Place, File]) -> dict[Place, tuple[_Blob, bytes]]:
        """The blobs that are not what is indexed at their place, each with its hash. That is empty if unreadable."""
        repositories: dict[str, pygit2.Repository] = {}
        differing = {}
        for place, blob in blobs.items():
            indexed = file.version.content_hash if (file := files.get(place)) else None
            content_hash = self._hashes.get((blob.id, indexed))
            if content_hash is None:
                if blob.top not in repositories:
                    repositories[blob.top] = open_repository(blob.top)
                content_hash = self._hashes[blob.id, indexed] = self._hash(repositories[blob.top], blob, indexed)
            if content_hash != indexed:
                differing[place] = blob, content_hash
        return differing

    def _hash(self, repository: pygit2.Repository, blob: _Blob, indexed: bytes | None) -> bytes:
        try:
            content = read_small_blob(repository, blob.id, size_limit(blob.reader, self._vault.home.settings))
        except MissingObject:
            content = None
        if content is None:
            return b""
        content_hash = blake3(content).digest()
        if indexed and content_hash != indexed and blake3(content.replace(b"\n", b"\r\n")).digest() == indexed:
            return indexed  # Git changed the line ends when it checked the file out.
        return content_hash

    def _outlines(self, differing: dict[Place, tuple[_Blob, bytes]]) -> dict[Place, bytes]:
        """The id of each blob's outline. Workers read those that the content cache lacks."""
        contents = self._vault.store.contents
        readings = {blob: contents.reading_id(hashed, blob.reader) for blob, hashed in differing.values() if hashed}
        cached = contents.outline_ids(readings.values(), READER_VERSION) if readings else {}
        for _ in range(_TRIES):
            if unread := [blob for blob, id in readings.items() if id not in cached and blob not in self._unreadable]:
                planner_for(self._vault).run("history", list(_jobs(unread)))
                cached = contents.outline_ids(readings.values(), READER_VERSION)
        self._unreadable.update(blob for blob, id in readings.items() if id not in cached)
        return {place: cached[readings[blob]] for place, (blob, _) in differing.items() if readings.get(blob) in cached}


def _list_blobs(scanner: Scanner, top: str, folder: str, commit: str) -> dict[Place, _Blob]:
    blobs = {}
    for path, _, blob in changed_files(None, folder_in(open_repository(top), commit, folder), folder):
        if blob and (reader := reader_for(path)) and (place := scanner.place_of(os.path.join(top, path))):
            blobs[place] = _Blob(blob, reader, top)
    return blobs


def _jobs(blobs: list[_Blob]) -> Iterator[BlobJob]:
    for top in {blob.top for blob in blobs}:
        wanted = [(blob.id, blob.reader) for blob in blobs if blob.top == top]
        for start in range(0, len(wanted), _BLOBS_A_JOB):
            yield BlobJob(wanted[start : start + _BLOBS_A_JOB], top)
