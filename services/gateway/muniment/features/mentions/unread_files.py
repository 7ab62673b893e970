"""Tell which of the text files that the index does not read may hold a name. Only checksums of their words are kept."""

import os
import threading
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from muniment.engine.background import Report
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import kept, memo, shared
from muniment.features.library.loading import WAIT_SECONDS
from muniment.features.mentions.reading import MAX_BYTES, OnDisk, ReadWords, checksums, location_of, on_disk, read_words
from muniment.graph.keywords.unread import StoredWords, Words
from muniment.graph.numbering import Numbers
from muniment.ingest.files.omissions import Omissions, Rule
from muniment.ingest.jobs import Priority
from muniment.shared.batches import batched_by_size
from muniment.shared.links import Place
from muniment.shared.settings import MIB

_FEW_BYTES = 2 * MIB
"""The engine reads this much by itself."""
_BYTES_A_JOB = 8 * MIB
_LAST_POSITION = (1 << 31) - 1


class UnreadFile(NamedTuple):
    place: Place
    on_disk: OnDisk
    has_credentials: bool


class Searchable(NamedTuple):
    """It never changes."""

    files: list[UnreadFile] = []
    pairs: Numbers = np.zeros(0, np.int64)
    """Sorted. Each is a word's checksum, shifted by 31 bits, plus the position of a file that has it."""
    unsearched: frozenset[Place] = frozenset()
    """Those that are too large or cannot be read."""
    waiting: frozenset[Place] = frozenset()

    def holding(self, texts: Iterable[str]) -> list[UnreadFile]:
        """The files that have every word of one of these texts."""
        found = set[int]()
        for text in texts:
            words = np.array(checksums(text), np.int64)
            starts, ends = np.searchsorted(self.pairs, [words << 31, (words << 31) + _LAST_POSITION])
            if (starts < ends).all():
                having = (self.pairs[start:end] & _LAST_POSITION for start, end in zip(starts, ends, strict=True))
                found.update(reduce(np.intersect1d, having).tolist() if len(words) else range(len(self.files)))
        return [self.files[position] for position in sorted(found)]

    def changed(self, removed: set[Place], added: dict[Place, tuple[OnDisk, Words]]) -> "Searchable":
        is_kept = np.array([file.place not in removed for file in self.files], bool)
        files, pairs = [file for file in self.files if file.place not in removed], [self.pairs]
        if not is_kept.all():
            positions = self.pairs & _LAST_POSITION
            pairs = [(self.pairs - (~is_kept).cumsum()[positions])[is_kept[positions]]]
        for place, (file, words) in added.items():
            if words.checksums:
                pairs.append(np.frombuffer(words.checksums, np.uint32).astype(np.int64) << 31 | len(files))
                files.append(UnreadFile(place, file, words.has_credentials))
        merged = np.concatenate(pairs)
        merged[len(pairs[0]) :].sort()
        merged.sort(kind="stable")  # This kind merges what is already in order.
        unsearched = {place for place, (_, words) in added.items() if words.checksums is None}
        return Searchable(files, merged, self.unsearched - removed | unsearched)


def searchable_files(vault: Vault) -> Searchable:
    unread = _unread_files(vault.snapshot, vault)
    if unread.refresh().waiting:
        if vault.is_served:
            vault.background.run_briefly("mentions", WAIT_SECONDS)
        else:
            unread.read_many(lambda *_: None)
    return unread.searchable


def read_unread_files(vault: Vault, report: Report) -> None:
    unread = _unread_files(vault.snapshot, vault)
    if unread.refresh().waiting:
        unread.read_many(report)


@kept
@shared
@memo
def _unread_files(_: Snapshot, vault: Vault) -> "UnreadFiles":
    return UnreadFiles(vault)


class UnreadFiles:
    def __init__(self, vault: Vault) -> None:
        self.searchable = Searchable()
        self._vault = vault
        self._stored = StoredWords(vault.store.schema, vault.store.keys)
        self._lock = threading.Lock()
        self._reading = threading.Lock()
        self._omissions: Omissions | None = None
        self._omissions_as_of = 0
        self._skipped: dict[Place, bytes] = {}
        """The location of each file that a reader gave up on."""
        self._skipped_as_of: int | None = None
        """The count of passes."""
        self._files: dict[Place, OnDisk] = {}
        """Those that no reader takes, and those that a reader gave up on."""
        self._waiting: dict[Place, OnDisk] = {}

    def refresh(self) -> Searchable:
        """Take in what has changed, and read it if it is little."""
        with self._lock:
            if scanner := self._vault.indexer.scanner:
                # The store is asked before `_touched`, which tells of each change only once.
                stored = self._stored.all() if self._omissions is None else {}
                touched = self._touched(scanner.omissions)
                found = {place: on_disk(location) if location else None for place, location in touched.items()}
                changes = {place: file for place, file in found.items() if file != self._files.get(place)}
                if changes or stored:
                    self._take_in(changes, stored)
            return self.searchable

    def read_many(self, report: Report) -> None:
        with self._reading:
            done, waiting = 0, self._waiting.copy()
            for batch in _batches(waiting):
                report(done, len(waiting))
                words = self._vault.jobs.ask(ReadWords(list(batch.values())), Priority.BACKGROUND)
                with self._lock:
                    read = zip(batch.items(), words, strict=True)
                    current = {at: (file, each) for (at, file), each in read if self._waiting.get(at) == file}
                    self._publish(set(), current)
                    self._store(current)
                done += len(batch)

    def _touched(self, omissions: Omissions) -> dict[Place, bytes | None]:
        """The location of each file that may have changed. None if it is no longer one of these."""
        touched: dict[Place, bytes | None] = {}
        has_new_roots = omissions is not self._omissions
        # A skipped file has a reader, so it cannot change without a pass of the indexer.
        passes = self._vault.indexer.requests.count if self._vault.is_ready else None
        if has_new_roots or passes is None or passes != self._skipped_as_of:
            earlier, self._skipped, self._skipped_as_of = self._skipped, self._skipped_locations(), passes
            if gone := earlier.keys() - self._skipped.keys():
                touched |= dict.fromkeys(gone - omissions.of(Rule.UNKNOWN_KIND).keys())
            touched |= self._skipped
        if has_new_roots:
            self._omissions, self._omissions_as_of = omissions, 0
            touched = dict.fromkeys(self._files) | touched
        self._omissions_as_of, unknown = omissions.unknown_since(self._omissions_as_of)
        return touched | {
            at: os.fsencode(each.location) if each else self._skipped.get(at) for at, each in unknown.items()
        }

    def _skipped_locations(self) -> dict[Place, bytes]:
        folders = {root.source: root.folder for root in self._vault.snapshot.roots}
        skipped = (place for place in self._vault.store.stat_cache.skipped() if place.source in folders)
        return {place: location_of(folders[place.source], place.path) for place in skipped}

    def _take_in(self, changes: dict[Place, OnDisk | None], stored: dict[int, Words]) -> None:
        node, found = self._vault.store.keys.node, {}
        for place, file in changes.items():
            if file:
                self._files[place] = self._waiting[place] = file
                if (words := stored.pop(node(place), None)) and words.version == file.version:
                    found[place] = file, words
            else:
                del self._files[place]
                self._waiting.pop(place, None)
        unread = {place: file for place, file in changes.items() if file and place not in found}
        are_few = sum(map(_size, unread.values())) <= _FEW_BYTES
        read = {place: (file, read_words(file)) for place, file in unread.items()} if are_few else {}
        self._publish(set(changes), found | read)  # First, so that answers are right even if the store fails.
        self._stored.drop([*stored, *(node(place) for place, file in changes.items() if not file)])
        self._store(read)

    def _store(self, read: dict[Place, tuple[OnDisk, Words]]) -> None:
        """What could not be read is not stored, so that the next start tries it again."""
        store, scanner = self._vault.store, self._vault.indexer.scanner
        read = {place: each for place, each in read.items() if each[1].checksums is not None}
        if read and scanner:
            # One of them may have been forgotten since it was read. Erasure waits for this block, as for a job.
            with store.schema.working():
                admitted = scanner.omissions.of(Rule.UNKNOWN_KIND).keys() | self._skipped_locations().keys()
                self._stored.put({store.keys.node(at): words for at, (_, words) in read.items() if at in admitted})

    def _publish(self, removed: set[Place], added: dict[Place, tuple[OnDisk, Words]]) -> None:
        for place in added:
            del self._waiting[place]
        self.searchable = self.searchable.changed(removed, added)._replace(waiting=frozenset(self._waiting))


def _size(file: OnDisk) -> int:
    """Of what would be read."""
    return file.version[0] if file.version[0] <= MAX_BYTES else 0


def _batches(files: dict[Place, OnDisk]) -> Iterator[dict[Place, OnDisk]]:
    """Small files come first, as the large ones are mostly generated."""
    ordered = sorted(files.items(), key=lambda each: _size(each[1]))
    return map(dict, batched_by_size(ordered, lambda each: _size(each[1]), _BYTES_A_JOB))
