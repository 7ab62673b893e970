"""Evict the passages of a much saved file's older versions, so that a day of editing does not swell the cache."""

from collections import defaultdict

from muniment.engine.vault import Vault
from muniment.graph.custody.upkeep import drop_old_readings

VERSIONS_KEPT = 20
"""An undo or a branch switch that goes back no further than this parses nothing."""
DROPPED_AT_ONCE = 50


class OldReadings:
    """A service that only the tidying stage uses."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._snapshot = vault.snapshot
        self._recent: dict[int, list[bytes]] = defaultdict(list)
        self._old: set[bytes] = set()

    def evict(self) -> None:
        vault = self._vault
        earlier, self._snapshot = self._snapshot, vault.snapshot
        for file in filter(None, self._snapshot.changes_since(earlier).files.values()):
            reading = vault.store.contents.reading_of(file.version)
            versions = [each for each in self._recent[file.id] if each != reading] + [reading]
            self._recent[file.id] = versions[-VERSIONS_KEPT:]
            self._old.update(versions[:-VERSIONS_KEPT])
            self._old.discard(reading)
        # Dropping holds every job back until the running ones have ended, so it is put off while there are any.
        if len(self._old) >= DROPPED_AT_ONCE and vault.shared.scheduler.is_idle:
            drop_old_readings(vault.shared.store.schema, vault.store.schema, self._old)
            self._old = set()
