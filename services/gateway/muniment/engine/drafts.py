"""Evict the passages of a much saved file's older versions, so that a day of editing does not swell the cache."""

import threading
from collections import defaultdict

from muniment.engine.afterwards import Report
from muniment.engine.vault import Vault
from muniment.graph.catalog import File
from muniment.graph.custody.upkeep import drop_drafts
from muniment.shared.links import Place

VERSIONS_KEPT = 20
"""An undo or a branch switch that goes back no further than this parses nothing."""
DROPPED_AT_ONCE = 50


class _Drafts:
    def __init__(self, vault: Vault) -> None:
        self._contents = vault.store.contents
        self._lock = threading.Lock()
        self._recent: dict[Place, list[bytes]] = defaultdict(list)
        self._old: set[bytes] = set()
        vault.follow(self._note)

    def take_old(self) -> set[bytes]:
        """Nothing until enough have gathered."""
        with self._lock:
            if len(self._old) < DROPPED_AT_ONCE:
                return set()
            old, self._old = self._old, set()
            return old

    def _note(self, changes: dict[Place, File | None]) -> None:
        with self._lock:
            for file in filter(None, changes.values()):
                reading = self._contents.reading_of(file.version)
                versions = [each for each in self._recent[file.place] if each != reading] + [reading]
                self._recent[file.place] = versions[-VERSIONS_KEPT:]
                self._old.update(versions[:-VERSIONS_KEPT])
                self._old.discard(reading)


def evict(vault: Vault, _: Report) -> None:
    if old := vault.part(_Drafts).take_old():
        drop_drafts(vault.shared.store.schema, vault.store.schema, old)
