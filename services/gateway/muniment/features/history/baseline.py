"""How the indexed files differ from a commit.

Content is compared with what was indexed, not with the disk or with git's index, so the result always fits the graph.
"""

import os
import threading
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from muniment.engine.vault import Vault
from muniment.features.history.checkouts import Checkout
from muniment.features.history.moments import Baseline, Stored
from muniment.graph.catalog import File
from muniment.ingest.jobs import BlobJob, ListingJob
from muniment.ingest.readers import READER_VERSION
from muniment.shared.batches import batched
from muniment.shared.git.heads import may_be_sparse
from muniment.shared.history import Blob
from muniment.shared.links import Place

_LISTINGS_KEPT = 4
_BLOBS_A_JOB = 100
_TRIES = 2
_decode_listing = msgspec.msgpack.Decoder(list[tuple[Place, Blob]]).decode


class _Tracked(NamedTuple):
    blob: Blob
    top: str


class Baselines:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._listing = lru_cache(_LISTINGS_KEPT)(self._list)
        self._unreadable: set[_Tracked] = set()

    def at(self, commits: Mapping[Checkout, str]) -> Baseline:
        """Compare the files of each work tree with its commit. Files outside these work trees are left out."""
        with self._lock:
            tracked: dict[Place, _Tracked] = {}
            for checkout, commit in commits.items():
                tracked |= self._listing(checkout.id, checkout.top, checkout.folder, commit)
            files = {file.place: file for file in self._vault.catalog.all()}
            differing = {place: each for place, each in tracked.items() if _differs(each.blob, files.get(place))}
            for place in self._left_out({place: each for place, each in differing.items() if place not in files}):
                del differing[place]
            old: dict[Place, Stored | None] = dict(self._stored(differing))
        unreadable = sorted(differing.keys() - old.keys())
        tops = tuple(os.path.join(checkout.top, "") for checkout in commits)
        old |= {place: None for place in files.keys() - tracked.keys() if self._location(place).startswith(tops)}
        return Baseline(old, {place: each.blob.reader for place, each in tracked.items()}, unreadable)

    def _list(self, _rules: bytes, top: str, folder: str, commit: str) -> dict[Place, _Tracked]:
        answer = self._vault.planner().ask(ListingJob(top, folder, commit, self._vault.indexer.roots))
        return {place: _Tracked(blob, top) for place, blob in _decode_listing(answer)}

    def _left_out(self, absent: dict[Place, _Tracked]) -> list[Place]:
        """A file that is not indexed was deleted, unless a rule, a limit or a sparse checkout keeps it out."""
        indexer = self._vault.indexer
        if not absent or indexer.scanner is None:
            return []
        admits, skipped = indexer.scanner.admission(), self._vault.store.sightings.skipped() | indexer.unscanned
        admits_tracked = indexer.scanner.admission(all_tracked=True)  # `git rm` takes it out of git's index too.
        sparse = {top for top in {each.top for each in absent.values()} if may_be_sparse(Path(top))}
        return [
            place
            for place, (_, top) in absent.items()
            if place in skipped
            or not (admits if os.path.lexists(self._location(place)) else admits_tracked)(place)
            or (top in sparse and not Path(self._location(place)).parent.exists())
        ]

    def _stored(self, differing: dict[Place, _Tracked]) -> dict[Place, Stored]:
        """Workers read the blobs that the content cache lacks."""
        contents = self._vault.store.contents
        readable = {each for each in differing.values() if each.blob.content_hash} - self._unreadable
        readings = {each: contents.reading_id(each.blob.content_hash, each.blob.reader) for each in readable}
        outlines = contents.outline_ids(readings.values(), READER_VERSION) if readings else {}
        for _ in range(_TRIES):
            if unread := [each for each, id in readings.items() if id not in outlines]:
                self._vault.planner().run("history", list(_jobs(unread)))
                outlines = contents.outline_ids(readings.values(), READER_VERSION)
        self._unreadable.update(each for each, id in readings.items() if id not in outlines)
        return {
            place: Stored(each.blob.content_hash, outlines[readings[each]])
            for place, each in differing.items()
            if readings.get(each) in outlines
        }

    def _location(self, place: Place) -> str:
        folder = next((root.folder for root in self._vault.indexer.roots if root.source == place.source), "")
        return os.path.join(folder, place.path)


def _differs(blob: Blob, file: File | None) -> bool:
    return file is None or file.version.content_hash not in (blob.content_hash, blob.crlf_hash)


def _jobs(unread: list[_Tracked]) -> Iterator[BlobJob]:
    for top in {each.top for each in unread}:
        wanted = [(each.blob.id, each.blob.reader) for each in unread if each.top == top]
        yield from (BlobJob(batch, top) for batch in batched(wanted, _BLOBS_A_JOB))
