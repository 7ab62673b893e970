"""The changes of a vault's files that a part has yet to take in."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from muniment.engine.vault import Vault
from muniment.graph.catalog import File
from muniment.shared.links import Place

Changes = dict[int, File | None]
"""The newest version of each file, by its id. None stands for a removed file."""


class Backlog:
    """At first it holds every file."""

    def __init__(self, vault: Vault) -> None:
        self._keys = vault.store.keys
        self._lock = threading.Lock()
        self._owed: Changes = {}
        self.put_back({file.id: file for file in vault.follow(self._note)})

    def __len__(self) -> int:
        return len(self._owed)

    @contextmanager
    def taking(self) -> Iterator[Changes]:
        """If the block fails, they are owed again. One thread at a time may take them."""
        with self._lock:
            changes, self._owed = self._owed, {}
        try:
            yield changes
        except BaseException:
            self.put_back(changes)
            raise

    def put_back(self, earlier: Changes) -> None:
        with self._lock:
            self._owed = earlier | self._owed

    def _note(self, changes: dict[Place, File | None]) -> None:
        with self._lock:
            self._owed |= {file.id if file else self._keys.node(place): file for place, file in changes.items()}


def notes_among(changes: Changes) -> list[File]:
    return [file for file in changes.values() if file and file.version.is_note]
