"""Vaults whose folder is gone, and whether some folder is one of them under a new name.

A moved file keeps its size and the nanosecond of its last change, even from one disk to another, and a new checkout of
the same project does not. A folder's inode would be no proof: a disk gives a deleted folder's to the next one.

An exact copy keeps the same two. So while a vault's drive is away and its folder may still be on it, only the very same
files count, as when that drive is mounted at another place.
"""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from muniment.graph.home_store import HomeStore, VaultRecord
from muniment.graph.vault.roots import ScannedRoots, load_scanned_roots
from muniment.graph.vault.store import VaultStore
from muniment.shared.sources import Stat

_FILES_COMPARED = 20


def vaults_without_folder(store: HomeStore) -> list[VaultRecord]:
    """Those whose folder was deleted or moved. One whose drive is away is not among them."""
    gone = []
    for record in _vaults_out_of_sight(store):
        with closing(store.open_vault(record.id)) as vault:
            if not _is_drive_away(load_scanned_roots(vault.schema, vault.keys)):
                gone.append(record)
    return gone


def find_moved_vault(store: HomeStore, folders: Sequence[Path]) -> VaultRecord | None:
    """The vault that now lies in one of these folders, with that as its folder. The caller saves it."""
    for record in _vaults_out_of_sight(store):
        with closing(store.open_vault(record.id)) as vault:
            scanned = load_scanned_roots(vault.schema, vault.keys)
            sample = _sample_of_files(vault, scanned)
        may_be_copy = not _is_drive_away(scanned)
        for folder in folders:
            if 2 * sum(_is_same(folder / path, stat, may_be_copy) for path, stat in sample.items()) > len(sample):
                return replace(record, folder=str(folder))
    return None


def _vaults_out_of_sight(store: HomeStore) -> list[VaultRecord]:
    return [record for record in store.vaults() if not (record.is_temporary or os.path.isdir(record.folder))]


def _is_drive_away(scanned: ScannedRoots) -> bool:
    """Whether what is left of the way to the vault's folder ends on another device than its files were on."""
    if not scanned.roots or (device := scanned.devices.get(top := scanned.roots[0].folder)) is None:
        return False
    return next(filter(os.path.exists, Path(top).parents)).stat().st_dev != device


def _sample_of_files(vault: VaultStore, scanned: ScannedRoots) -> dict[Path, Stat]:
    """By their paths from the vault's top."""
    roots = {root.source: Path(root.folder) for root in scanned.roots}
    top = next(iter(roots.values()), Path())  # The vault's own root comes first.
    inside = {source: folder.relative_to(top) for source, folder in roots.items() if folder.is_relative_to(top)}
    seen = [each for each in vault.stat_cache.sample(10 * _FILES_COMPARED) if each.place.source in inside]
    return {inside[each.place.source] / each.place.path: each.stat for each in seen[:_FILES_COMPARED] if each.stat}


def _is_same(file: Path, stat: Stat, may_be_copy: bool) -> bool:
    try:
        status = file.lstat()
    except OSError:
        return False
    is_alike = (status.st_size, status.st_mtime_ns) == (stat.size, stat.modified_ns)
    return is_alike and (may_be_copy or status.st_ctime_ns == stat.changed_ns)  # No copy can keep that time.
