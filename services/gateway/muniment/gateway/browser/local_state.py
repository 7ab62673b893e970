"""What the person's browser did that must outlive the engine. It stays in this work tree, out of git."""

from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from muniment.engine.vault import Vault
from muniment.features.board.files import LOCAL_FOLDER, WorkFiles
from muniment.shared.errors import MunimentError

Value = TypeVar("Value")


class LocalState(Generic[Value]):
    def __init__(self, vault: Vault, name: str, kind: type[Value], empty: Value) -> None:
        self._files, self._file = WorkFiles(vault.folder), f"{LOCAL_FOLDER}/{name}.json"
        self.value = empty
        with suppress(OSError, ValueError):
            self.value = msgspec.json.decode(self._files.read(self._file), type=kind)

    def set(self, value: Value) -> None:
        if value != self.value:
            self.value = value
            with suppress(MunimentError):  # A read-only vault keeps it for as long as the engine runs.
                self._files.write(self._file, msgspec.json.encode(value))
