"""A vault's files in the order of their places, kept from one page of a listing to the next."""

import threading

from muniment.engine.backlog import Backlog
from muniment.engine.vault import Vault
from muniment.graph.catalog import File


class Listing:
    """A part of the vault."""

    def __init__(self, vault: Vault) -> None:
        self._lock = threading.Lock()
        self._backlog = Backlog(vault)
        self._files: list[File] = []

    def files(self) -> list[File]:
        with self._lock, self._backlog.taking() as changes:
            if changes:
                # Sorting what is nearly in order takes one pass.
                files = [*(file for file in self._files if file.id not in changes), *filter(None, changes.values())]
                self._files = sorted(files, key=lambda file: file.version.place)
            return self._files
