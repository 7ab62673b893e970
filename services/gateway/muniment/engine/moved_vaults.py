"""Vaults whose folder is gone, and whether some folder is one of them under a new name.

A moved file keeps its size and the nanosecond of its last change, even from one disk to another, and a new checkout of
the same project does not. A folder's inode would be no proof: a disk gives a deleted folder's to the next one.
"""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from muniment.graph.home_store import HomeStore, VaultRecord
from muniment.graph.vault.roots import load_scanned_roots
from muniment.shared.sources import Stat

_FILES_COMPARED = 20


def vaults_without_folder(store: HomeStore) -> list[VaultRecord]:
    return [record for record in store.vaults() if not (record.is_temporary or os.path.isdir(record.folder))]


def find_moved_vault(store: HomeStore, folders: Sequence[Path]) -> VaultRecord | None:
    """The vault that now lies in one of these folders, with that as its folder. The caller saves it."""
    for record in vaults_without_folder(store):
        sample = _sample_of_files(store, record)
        for folder in folders:
            if 2 * sum(_is_same(folder / path, stat) for path, stat in sample.items()) > len(sample):
                return replace(record, folder=str(folder))
    return None


def _sample_of_files(store: HomeStore, record: VaultRecord) -> dict[Path, Stat]:
    """By their paths from the vault's top."""
    with closing(store.open_vault(record.id)) as vault:
        roots = {root.source: Path(root.folder) for root in load_scanned_roots(vault.schema, vault.keys).roots}
        top = next(iter(roots.values()), Path())  # The vault's own root comes first.
        inside = {source: folder.relative_to(top) for source, folder in roots.items() if folder.is_relative_to(top)}
        seen = [each for each in vault.stat_cache.sample(10 * _FILES_COMPARED) if each.place.source in inside]
    return {inside[each.place.source] / each.place.path: each.stat for each in seen[:_FILES_COMPARED] if each.stat}


def _is_same(file: Path, stat: Stat) -> bool:
    try:
        status = file.lstat()
    except OSError:
        return False
    return (status.st_size, status.st_mtime_ns) == (stat.size, stat.modified_ns)
