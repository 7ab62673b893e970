"""Keep a vault's library in step with its files. Nothing is loaded until the vault is served or searched."""

import math
import threading
import time
from collections.abc import Iterator, Sequence

from muniment.engine.afterwards import Report
from muniment.engine.backlog import Backlog
from muniment.engine.vault import Vault
from muniment.features.library.documents import Document, file_document, shelf_of
from muniment.features.library.library import Library
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.notes.genres import genres_of
from muniment.shared.batches import batched
from muniment.shared.clock import timestamp

FILES_AT_ONCE = 200
FILES_A_STEP = 4000
# A question waits this long for a load that is under way, and is then answered from what there is.
PATIENCE_SECONDS = 5
_PAUSE_SECONDS = 0.01


class VaultLibrary:
    def __init__(self, vault: Vault) -> None:
        self.library = Library()
        self._vault = vault
        self._backlog = Backlog(vault)
        self._loading = threading.Lock()

    def catch_up(self, patience: float = PATIENCE_SECONDS) -> bool:
        """Whether the library now holds every file. A negative patience has no end."""
        deadline = time.monotonic() + patience if patience >= 0 and self._vault.is_served else math.inf
        if not self._loading.acquire(timeout=patience):
            return False
        try:
            while self._backlog and time.monotonic() < deadline:
                self._take_a_step()
            return not self._backlog
        finally:
            self._loading.release()

    def _take_a_step(self) -> None:
        """A large vault can be searched between the steps. What is least asked for comes last."""
        with self._backlog.taking() as changes:
            files = sorted(filter(None, changes.values()), key=lambda file: is_test_path(file.place.path))
            removed = [id for id, file in changes.items() if file is None]
            self.library.update(self._documents(files[:FILES_A_STEP]), removed)
            self._backlog.put_back({file.id: file for file in files[FILES_A_STEP:]})

    def _documents(self, files: Sequence[File]) -> Iterator[Document]:
        contents, genres = self._vault.store.contents, genres_of(self._vault.folder)
        for batch in batched(files, FILES_AT_ONCE):
            if self._vault.closing.is_set():
                return
            if len(files) > FILES_AT_ONCE:
                self._let_a_scan_finish()
            passages = contents.passages_of(batch)
            outlines = contents.outlines({file.version.outline for file in batch})
            for file in batch:
                shelf = shelf_of(file.version.is_note, file.version.symbol_count)
                outline = outlines[file.version.outline]
                genre = genres.of(file.place.path) if file.version.is_note else None
                document = file_document(file.id, file.place, shelf, outline, passages[file.id], genre)
                document.anchor, document.recorded_at = file.action.hex(), timestamp(file.clock)
                yield document

    def _let_a_scan_finish(self) -> None:
        """A scan makes a system call for each file, and beside a busy thread each costs it a wait for its turn."""
        indexer, closing = self._vault.indexer, self._vault.closing
        while not indexer.is_idle and indexer.progress.step == "scanning" and not closing.wait(_PAUSE_SECONDS):
            pass


def load_keywords(vault: Vault, _: Report) -> None:
    vault.part(VaultLibrary).catch_up(patience=-1)
