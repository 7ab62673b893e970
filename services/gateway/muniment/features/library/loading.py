"""Keep a vault's library in step with its files. Nothing is loaded until the vault is served or searched."""

import math
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import incremental_view, kept, shared
from muniment.features.library.documents import Corpus, Document, corpus_of, file_document
from muniment.features.library.library import Admits, Library, View
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.notes.genres import genres_of
from muniment.shared.batches import batched
from muniment.shared.clock import timestamp

FILES_AT_ONCE = 200
FILES_A_STEP = 4000
WAIT_SECONDS = 5
"""A question waits this long for a load that is under way, and is then answered from what there is."""


class OpenLibrary(NamedTuple):
    """The library as one caller may see it."""

    whole: Library
    snapshot: Snapshot
    is_complete: bool

    def document(self, id: int) -> Document | None:
        return self.whole.documents.get(id) if self.snapshot.file(id) else None

    def view(self, corpora: Collection[Corpus], admits: Admits | None = None) -> View:
        if not self.snapshot.hidden:
            return self.whole.view(corpora, admits)
        return self.whole.view(corpora, lambda each: self.snapshot.sees(each.place) and (not admits or admits(each)))


def open_library(vault: Vault, snapshot: Snapshot) -> OpenLibrary:
    loader = _loader(snapshot, vault)
    return OpenLibrary(loader.library, snapshot, loader.load(WAIT_SECONDS if vault.is_served else None))


def load_keywords(vault: Vault) -> None:
    _loader(vault.snapshot, vault).load(None)


@kept
@shared
@incremental_view
def _loader(_: Snapshot, changes: Changes, previous: "Loader | None", vault: Vault) -> "Loader":
    loader = previous or Loader(vault)
    loader.arrived.append(changes.files)
    return loader


class Loader:
    """Fills the library in steps, between which a large vault can be searched already."""

    def __init__(self, vault: Vault) -> None:
        self.library = Library()
        self.arrived: deque[dict[int, File | None]] = deque()
        self._vault = vault
        self._pending: dict[int, File | None] = {}
        self._loading = threading.Lock()

    def load(self, seconds: float | None) -> bool:
        """Whether the library now holds every file."""
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        if not self._loading.acquire(timeout=-1 if seconds is None else seconds):
            return False
        try:
            while self._has_pending() and time.monotonic() < deadline:
                step = dict(islice(self._pending.items(), FILES_A_STEP))
                files = list(filter(None, step.values()))
                self.library.update(self._documents(files), [id for id, file in step.items() if file is None])
                for id in step:
                    del self._pending[id]
            return not self._pending
        finally:
            self._loading.release()

    def _has_pending(self) -> bool:
        while self.arrived:
            merged = self._pending | self.arrived.popleft()
            self._pending = dict(sorted(merged.items(), key=lambda pair: _loading_order(pair[1])))
        return bool(self._pending)

    def _documents(self, files: Sequence[File]) -> Iterator[Document]:
        contents, genres = self._vault.store.contents, genres_of(self._vault.folder)
        for batch in batched(files, FILES_AT_ONCE):
            if self._vault.closing.is_set():
                return
            passages = contents.passages_of(batch)
            outlines = contents.outlines({file.version.outline for file in batch})
            for file in batch:
                corpus = corpus_of(file.version.is_note, file.version.symbol_count)
                outline = outlines[file.version.outline]
                genre = genres.of(file.place.path) if file.version.is_note else None
                document = file_document(file.id, file.place, corpus, outline, passages[file.id], genre)
                document.anchor, document.recorded_at = file.action.hex(), timestamp(file.clock)
                yield document


def _loading_order(file: File | None) -> tuple[bool, bool]:
    """Removals come first, and tests, which are least asked for, last."""
    return file is not None, file is not None and is_test_path(file.place.path)
