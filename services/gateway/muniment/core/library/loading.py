"""Keep a vault's library in step with its files. Nothing is loaded until the vault is served or searched."""

import threading
from collections.abc import Iterator, Sequence

from muniment.core.afterwards import Report
from muniment.core.library.documents import Document, file_document, shelf_of
from muniment.core.library.library import Library
from muniment.core.vault import Vault
from muniment.graph.catalog import File
from muniment.shared.batches import batched
from muniment.shared.clock import timestamp
from muniment.shared.links import Place

FILES_AT_ONCE = 200
# A question waits this long for a load that is under way, and is then answered from what there is.
PATIENCE_SECONDS = 5


class VaultLibrary:
    def __init__(self, vault: Vault) -> None:
        self.library = Library()
        self._vault = vault
        self._owed: dict[Place, File | None] = {}
        self._noting, self._loading = threading.Lock(), threading.Lock()
        files = vault.follow(self._note)
        with self._noting:
            self._owed = {file.place: file for file in files} | self._owed

    def catch_up(self, patience: float = PATIENCE_SECONDS) -> bool:
        """Whether the library now holds every file. A negative patience has no end."""
        if not self._loading.acquire(timeout=patience):
            return False
        try:
            with self._noting:
                owed, self._owed = self._owed, {}
            if owed:
                self._take_in(owed)
            return True
        finally:
            self._loading.release()

    def _note(self, changes: dict[Place, File | None]) -> None:
        with self._noting:
            self._owed |= changes

    def _take_in(self, owed: dict[Place, File | None]) -> None:
        removed = [self._vault.store.keys.node(place) for place, file in owed.items() if file is None]
        try:
            self.library.update(self._documents([file for file in owed.values() if file]), removed)
        except BaseException:
            with self._noting:
                self._owed = owed | self._owed
            raise

    def _documents(self, files: Sequence[File]) -> Iterator[Document]:
        contents = self._vault.store.contents
        for batch in batched(files, FILES_AT_ONCE):
            if self._vault.closing.is_set():
                return
            passages = contents.passages_of(batch)
            outlines = contents.outlines({file.version.outline for file in batch})
            for file in batch:
                shelf = shelf_of(file.version.is_note, file.version.symbol_count)
                outline = outlines[file.version.outline]
                document = file_document(file.id, file.place, shelf, outline, passages[file.id])
                document.anchor, document.recorded_at = file.action.hex(), timestamp(file.clock)
                yield document


def load_keywords(vault: Vault, _: Report) -> None:
    vault.part(VaultLibrary).catch_up(patience=-1)
