"""Put a vault's roots together: its `sources.json`, the owner's consent, its main checkout and `notes_folder`.

`sources.json` may say `../notes`, which leads nowhere from a linked worktree, and the owner's consent is kept with the
main vault. So a worktree takes those roots from there, and not from its own copy of the file.
"""

import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from muniment.graph.home_store import HomeStore, VaultRecord
from muniment.ingest.files.sources import declared_roots, unused_name
from muniment.shared.git.heads import find_top, main_checkout
from muniment.shared.sources import Root


class Roots(NamedTuple):
    readable: list[Root]
    """The vault's own comes first."""
    awaiting: list[Root]
    """They lie outside the vault, and the owner has not allowed them."""

    @property
    def all(self) -> list[Root]:
        return self.readable + self.awaiting


def find_roots(record: VaultRecord, store: HomeStore, notes_folder: str) -> Roots:
    """As the disk has them now. Raises BadInput while `sources.json` is faulty."""
    folder = Path(record.folder)
    inherited = _inherited_roots(folder, store)
    roots = declared_roots(folder, inherited)
    given = {root.folder for root in inherited}
    if notes_folder:
        notes = os.path.realpath(os.path.expanduser(notes_folder))
        given.add(notes)
        if all(root.folder != notes for root in roots):
            roots.append(Root(unused_name("notes", roots), notes, "docs"))
    awaiting = [root for root in roots if root.folder not in given and not _is_allowed(root, record)]
    return Roots([_without_forgotten(root, record) for root in roots if root not in awaiting], awaiting)


def why_awaiting(root: Root) -> str:
    return f"the root `{root.source}` lies outside the vault; allow it with `muniment source add` and its path"


def _is_allowed(root: Root, record: VaultRecord) -> bool:
    return root.folder in record.allowed_roots or Path(root.folder).is_relative_to(Path(record.folder).resolve())


def _without_forgotten(root: Root, record: VaultRecord) -> Root:
    return replace(root, forgotten=tuple(record.forgotten.get(root.source, ())))


def _inherited_roots(folder: Path, store: HomeStore) -> list[Root]:
    top = find_top(folder)
    main_top = main_checkout(top) if top else None
    if top is None or main_top is None:
        return []
    main = main_top / folder.relative_to(top)
    record = next((record for record in store.vaults() if Path(record.folder) == main), None)
    if record is None:
        return []
    return [root for root in declared_roots(main) if _is_allowed(root, record) and _is_shared(root, main, folder)]


def _is_shared(root: Root, main: Path, worktree: Path) -> bool:
    """Git brings a worktree its own copy of what is inside, except for notes that are kept out of git."""
    folder = Path(root.folder)
    if not folder.is_relative_to(main):
        return True
    return root.role == "docs" and not os.path.lexists(worktree / folder.relative_to(main))
