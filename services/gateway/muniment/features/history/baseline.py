"""How the indexed files differ from a commit.

Content is compared with what was indexed, not with the disk or with git's index, so the result always fits the graph.
"""

import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import kept, memo, shared
from muniment.features.history.checkouts import Checkout
from muniment.features.history.jobs import BlobJob, ListingJob
from muniment.features.history.moments import Baseline, Stored
from muniment.graph.catalog import File
from muniment.ingest.files.sparse import sparse_filter
from muniment.ingest.jobs import Priority
from muniment.ingest.readers import READER_VERSION
from muniment.shared.batches import batched
from muniment.shared.history import Blob
from muniment.shared.links import Place

_COMPARISONS_KEPT = 4
_BLOBS_A_JOB = 100


class _Tracked(NamedTuple):
    blob: Blob
    top: str


@dataclass
class _Comparison:
    """Kept for some commits, so that after a save only the files that differed or have changed are compared again."""

    tracked: dict[Place, _Tracked]
    readers: dict[Place, str]
    snapshot: Snapshot | None = None
    unequal: set[Place] = field(default_factory=set)

    def update(self, snapshot: Snapshot) -> None:
        if earlier := self.snapshot:
            changed = snapshot.changes_since(earlier).files
            places = self.unequal.union(file.place for id, new in changed.items() if (file := new or earlier.file(id)))
            files = {place: snapshot.at(place) for place in places}
        else:
            files = dict.fromkeys(self.tracked) | {file.place: file for file in snapshot.files()}
        self.unequal = {place for place, file in files.items() if _differs(self.tracked.get(place), file)}
        self.snapshot = snapshot


def baseline_at(vault: Vault, commits: Mapping[Checkout, str]) -> Baseline:
    """Compare the files of each work tree with its commit. Files outside these work trees are left out."""
    return _baselines(vault.snapshot, vault).at(commits) if commits else Baseline({}, {}, [])


@kept
@shared
@memo
def _baselines(_: Snapshot, vault: Vault) -> "_Baselines":
    return _Baselines(vault)


class _Baselines:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._comparison = lru_cache(_COMPARISONS_KEPT)(self._list)
        self._unreadable: set[_Tracked] = set()

    def at(self, commits: Mapping[Checkout, str]) -> Baseline:
        with self._lock:
            comparison = self._comparison(*((at.id, at.top, at.folder, commit) for at, commit in commits.items()))
            comparison.update(snapshot := self._vault.snapshot)
            tracked, unequal = comparison.tracked, sorted(comparison.unequal)
            differing = {place: tracked[place] for place in unequal if place in tracked}
            for place in self._left_out({place: each for place, each in differing.items() if not snapshot.at(place)}):
                del differing[place]
            old: dict[Place, Stored | None] = dict(self._stored(differing))
        unreadable = sorted(differing.keys() - old.keys())
        tops = tuple(os.path.join(checkout.top, "") for checkout in commits)
        old |= {place: None for place in unequal if place not in tracked and self._location(place).startswith(tops)}
        return Baseline(old, comparison.readers, unreadable)

    def _list(self, *commits: tuple[bytes, str, str, str]) -> _Comparison:
        """Each commit comes with its checkout's id, top and folder."""
        tracked = {
            place: _Tracked(blob, top)
            for _, top, folder, commit in commits
            for place, blob in self._vault.jobs.ask(ListingJob(top, folder, commit, self._vault.snapshot.roots))
        }
        return _Comparison(tracked, {place: each.blob.reader for place, each in tracked.items()})

    def _left_out(self, absent: dict[Place, _Tracked]) -> list[Place]:
        """A file that is not indexed was deleted, unless a rule, a limit or a sparse checkout keeps it out."""
        indexer = self._vault.indexer
        if not absent or indexer.scanner is None:
            return []
        admits, skipped = indexer.scanner.admission(), self._vault.store.stat_cache.skipped() | indexer.unscanned
        admits_tracked = indexer.scanner.admission(all_tracked=True)  # `git rm` takes it out of git's index too.
        sparse = {top: sparse_filter(Path(top)) for top in {each.top for each in absent.values()}}
        return [
            place
            for place, (_, top) in absent.items()
            if place in skipped
            or not (admits if os.path.lexists(self._location(place)) else admits_tracked)(place)
            or ((is_left_out := sparse[top]) and is_left_out(os.path.relpath(self._location(place), top)))
        ]

    def _stored(self, differing: dict[Place, _Tracked]) -> dict[Place, Stored]:
        """Workers read the blobs that the content cache lacks."""
        contents = self._vault.store.contents
        readable = {each for each in differing.values() if each.blob.content_hash} - self._unreadable
        readings = {each: contents.reading_id(each.blob.content_hash, each.blob.reader) for each in readable}
        outlines = contents.outline_ids(readings.values(), READER_VERSION) if readings else {}
        if unread := [each for each, id in readings.items() if id not in outlines]:
            self._vault.jobs.run(list(_jobs(unread)), Priority.QUESTION)
            outlines = contents.outline_ids(readings.values(), READER_VERSION)
        self._unreadable.update(each for each, id in readings.items() if id not in outlines)
        return {
            place: Stored(each.blob.content_hash, outlines[readings[each]])
            for place, each in differing.items()
            if readings.get(each) in outlines
        }

    def _location(self, place: Place) -> str:
        folder = next((root.folder for root in self._vault.snapshot.roots if root.source == place.source), "")
        return os.path.join(folder, place.path)


def _differs(tracked: _Tracked | None, file: File | None) -> bool:
    if tracked and file:
        return file.version.content_hash not in (tracked.blob.content_hash, tracked.blob.crlf_hash)
    return bool(tracked or file)


def _jobs(unread: list[_Tracked]) -> Iterator[BlobJob]:
    for top in {each.top for each in unread}:
        wanted = [(each.blob.id, each.blob.reader) for each in unread if each.top == top]
        yield from (BlobJob(batch, top) for batch in batched(wanted, _BLOBS_A_JOB))
