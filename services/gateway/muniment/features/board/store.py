"""A vault's board on disk. Every read looks at the files again, so a hand edit or a checkout shows at once."""

import os
import threading
from contextlib import suppress

from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.features.board.board import Board
from muniment.features.board.code import Code, code_of
from muniment.features.board.files import (
    MANIFEST,
    RECORD_FOLDERS,
    Unreadable,
    WorkFiles,
    item_type,
    parse,
    record_file,
    render,
)
from muniment.features.board.items import Item

Stamp = tuple[int, int, int]


class BoardStore:
    def __init__(self, vault: Vault) -> None:
        self.files = WorkFiles(vault.folder)
        self.lock = threading.RLock()
        """Held from reading the board to writing it, so that no edit is lost and no reader sees half of one."""
        self.version = 0
        """Grows whenever `load` finds a change."""
        self._vault = vault
        self._code: Code | None = None
        self._manifests: set[str] = set()
        self._stamps: dict[str, Stamp] = {}
        self._board = Board({})

    def code(self, snapshot: Snapshot) -> Code:
        with self.lock:
            if (code := code_of(snapshot, self.files.folder)) is not self._code:
                self._code = code
                # Manifests are looked for beside indexed files, which spares a walk and finds ignored ones too.
                candidates = (f"{folder}/{MANIFEST}" for folder in code.folders)
                self._manifests.update(filter(self._stamp, candidates))
            return code

    def load(self) -> Board:
        with self.lock:
            self.code(self._vault.snapshot)
            stamps = {file: stamp for file in (*self._manifests, *self._records()) if (stamp := self._stamp(file))}
            if stamps != self._stamps:
                kept = {file: self._board.files[file] for file in stamps if stamps[file] == self._stamps.get(file)}
                self._board = Board(kept | {file: self._read(file) for file in stamps.keys() - kept.keys()})
                self._stamps = stamps
                self.version += 1
            return self._board

    def save(self, item: Item, folder: str | None = None) -> None:
        """Write an item where it already lies. `folder` moves a scope to its manifest, or if empty to a record."""
        earlier = self._board.file_of(item)
        if folder:
            file = f"{folder}/{MANIFEST}"
            self._manifests.add(file)
        else:
            file = earlier if earlier and folder is None else record_file(item)
        # The new file comes first: a crash between the two leaves a duplicate to report, and loses nothing.
        self.files.write(file, render(item, self.files.read(earlier) if earlier else b""))
        if earlier and earlier != file:
            self.files.remove(earlier)

    def delete(self, item: Item) -> None:
        if file := self._board.file_of(item):
            self.files.remove(file)

    def _records(self) -> list[str]:
        records = []
        for folder in filter(self.files.is_direct, RECORD_FOLDERS.values()):
            with suppress(FileNotFoundError, NotADirectoryError):
                records += [f"{folder}/{name}" for name in os.listdir(self.files.folder / folder)]
        return list(filter(item_type, records))

    def _stamp(self, file: str) -> Stamp | None:
        try:
            status = os.lstat(f"{self.files.folder}/{file}")
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _read(self, file: str) -> Item | Unreadable:
        try:
            return parse(file, self.files.read(file))
        except OSError as error:
            return Unreadable(f"{error.strerror}.")
