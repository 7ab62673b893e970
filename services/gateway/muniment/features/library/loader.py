"""Keep a vault's library in step with its files.

A start takes up the stored shards, and indexes only the files that have changed since those were built. Many files are
given to workers, which store their shards. A few are indexed here, and that part lives only in memory.
"""

import threading
from contextlib import closing

import numpy as np

from muniment.engine.background import Report
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.features.library.documents import Corpus, corpus_of, side_role_of
from muniment.features.library.indexing import SHARD_CHARS, BuiltShard, build_shards, stored_shards
from muniment.features.library.jobs import KeywordJob, in_batches, is_small, likely_chars
from muniment.features.library.library import Library
from muniment.features.library.opening import Opener, StoredDocument
from muniment.features.library.parts import Part
from muniment.features.library.storing import FEW_CHARS, index_in_workers
from muniment.graph.catalog import File
from muniment.ingest.jobs import Priority
from muniment.ingest.notes.genres import genres_of
from muniment.ingest.readers import READER_VERSION
from muniment.shared.links import Place

_JOINED_CHARS = 4 * SHARD_CHARS
"""Sizes are guessed. Joining in larger jobs keeps the results from being so small that they are joined again."""


class Loader:
    """Fills the library shard by shard, between which a large vault can be searched already."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self.opener = Opener(vault.store.contents)
        self.library = Library(self.opener.open)
        self._stored = stored_shards(vault.store)
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._complete_at = -1
        """The number of the last revision whose files were all indexed."""
        self._pending: dict[int, File] = {}
        self._without_passages: set[int] = set()
        """A worker may read them again without making a new revision, so they are looked at after each pass."""
        self._looked_after: int | None = None
        """How many passes there had been when they were last looked at."""
        self._stored_parts: dict[int, Part | None] = {}
        """By the id of each stored shard that was looked at. None if it did not open."""
        self._has_started = False
        self._is_warm = False

    def holds(self, snapshot: Snapshot) -> bool:
        may_lack = self._without_passages and self._looked_after != self._vault.indexer.requests.count
        return not may_lack and self._complete_at >= snapshot.revision.number

    def load(self, report: Report) -> None:
        with self._lock:
            passes = self._vault.indexer.requests.count if self._vault.is_ready else None
            self._follow()
            self._look_for_passages()
            if not self._has_started:
                self._take_up_stored()
                self._has_started = True
            given = self._have_many_indexed(report)
            if likely_chars(self._pending_but(given)) > FEW_CHARS:
                return  # A pass is under way. Were this to keep up with it, all shards would be small.
            self._index_here(list(self._pending.values()))
            self._drop_unused()
            if self._snapshot and not self._vault.closing.is_set():
                self._complete_at, self._looked_after = self._snapshot.revision.number, passes

    def join_scattered(self) -> None:
        """Saves leave many small parts, and each costs every question a little."""
        with self._lock:
            files = list(filter(None, map(self._snapshot.file, self.library.scattered()))) if self._snapshot else []
            if likely_chars(files) <= FEW_CHARS:
                self._index_here(files)
                self._drop_unused()
                return
        batches = in_batches(sorted(files, key=lambda file: file.place), _JOINED_CHARS)
        self._vault.jobs.run(list(map(KeywordJob, batches)), Priority.BACKGROUND)  # No save waits for this.
        with self._lock:
            self._take_up_stored()
            self._drop_unused()

    def warm(self) -> None:
        """Open the whole of a small vault, so that no question about it waits for the store."""
        if not self._is_warm and is_small(snapshot := self._vault.snapshot):
            for batch in in_batches(snapshot.files(), FEW_CHARS):
                if not self._vault.closing.is_set():
                    self.opener.passages(batch)
                    self.opener.definitions(batch)
            # Notes are ranked by their sentences, which are split far more quickly when their words are known.
            for note in self.library.view([Corpus.NOTES]).documents():
                for passage in () if self._vault.closing.is_set() else note.passages:
                    note.terms(passage)
        self._is_warm = True

    def _follow(self) -> None:
        """Removals take effect at once. A changed file is found as it was until it is indexed again."""
        earlier, self._snapshot = self._snapshot, self._vault.snapshot
        changes = self._snapshot.changes_since(earlier).files
        self._without_passages.difference_update(changes)
        self._pending |= {id: file for id, file in changes.items() if file}
        if removed := [id for id, file in changes.items() if file is None]:
            for id in removed:
                self._pending.pop(id, None)
            self.library.change(removed=removed)

    def _look_for_passages(self) -> None:
        contents = self._vault.store.contents
        if self._snapshot and (files := list(filter(None, map(self._snapshot.file, self._without_passages)))):
            readings = [contents.reading_of(file.version) for file in files]
            read = contents.outline_ids(readings, READER_VERSION)
            if found := {file.id: file for file, reading in zip(files, readings, strict=True) if reading in read}:
                self._complete_at = -1
                self._pending |= found
                self._without_passages.difference_update(found)

    def _have_many_indexed(self, report: Report) -> set[bytes]:
        """Return the versions that were given to workers. What is saved meanwhile does not wait for all of those."""
        if likely_chars(many := self._pending.values()) <= FEW_CHARS:
            return set()
        given = {file.action for file in many}
        with closing(index_in_workers(self._vault, many, report)) as done:
            for _ in done:
                self._take_up_stored()
                self._follow()
                if likely_chars(few := self._pending_but(given)) <= FEW_CHARS:
                    self._index_here(few)
        return given

    def _pending_but(self, versions: set[bytes]) -> list[File]:
        return [file for file in self._pending.values() if file.action not in versions]

    def _index_here(self, files: list[File]) -> None:
        for built in build_shards(self._vault.store.contents, files):
            self._take_up(built)
            if self._vault.closing.is_set():
                return
        if left_out := {file.id for file in files if self._pending.pop(file.id, None)}:
            self._without_passages |= left_out
            self.library.change(removed=left_out)

    def _take_up_stored(self) -> None:
        for id in self._stored.ids():
            if id not in self._stored_parts and not self._vault.closing.is_set():
                files = self._stored.files(id)
                shard = self._stored.shard(id) if files else None
                self._stored_parts[id] = self._take_up(BuiltShard(files, shard)) if files and shard else None

    def _take_up(self, built: BuiltShard) -> Part:
        """The shard now serves for each of its files that has not changed since."""
        assert self._snapshot
        genres, opener = genres_of(self._vault.folder), self.opener
        files, places, corpora = dict[int, File](), list[Place](), list[Corpus]()
        # An outdated file's place is not known. It repeats the one before it, so that the places stay in order.
        place, corpus = Place("", ""), Corpus.TEXT
        for slot, each in enumerate(built.files):
            if (file := self._snapshot.file(each.id)) and file.action == each.action:
                files[slot], place = file, file.place
                corpus = corpus_of(file.version.is_note, file.version.symbol_count)
                self._pending.pop(each.id, None)
                if each.note:  # The vault's own settings tell a note's genre, and a shard outlasts them.
                    each.side_role = side_role_of(place.path, corpus, genres.of(place.path))
            places.append(place)
            corpora.append(corpus)
        part = Part(
            built.shard,
            [each.id for each in built.files],
            places,
            zip(corpora, (each.side_role for each in built.files), strict=True),
            (each.language for each in built.files),
            lambda slot: StoredDocument(files[slot], built.files[slot], opener),
        )
        is_live = np.zeros(len(places), bool)
        is_live[list(files)] = True
        self.library.change([(part, is_live)])
        return part

    def _drop_unused(self) -> None:
        unused = [id for id, part in self._stored_parts.items() if part not in self.library.parts]
        self._stored.drop(unused)
        for id in unused:
            del self._stored_parts[id]
