"""Put a vault's roots together: its `sources.json`, the owner's consent, its main checkout and `notes_folder`.

`sources.json` may say `../notes`, which leads nowhere from a linked worktree, and the owner's consent is kept with the
main vault. So a worktree takes those roots from there, and not from its own copy of the file.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from muniment.graph.home_store import HomeStore, VaultRecord
from muniment.ingest.files.sources import declared_roots, unused_name
from muniment.shared.errors import BadInput
from muniment.shared.git.heads import find_top, main_checkout
from muniment.shared.sources import EVERY_SOURCE, Root


class Roots(NamedTuple):
    readable: list[Root]
    """The vault's own comes first."""
    awaiting: list[Root]
    """They lie outside the vault, and the owner has not allowed them."""
    fault: BadInput | None = None
    """What is wrong with `sources.json`, if these are the last good roots."""

    @property
    def all(self) -> list[Root]:
        return self.readable + self.awaiting


def find_roots(record: VaultRecord, store: HomeStore, notes_folder: str, last_good: Sequence[Root] = ()) -> Roots:
    """As the disk has them now. A faulty `sources.json` raises BadInput, unless there are roots to fall back on."""
    folder = Path(record.folder)
    main = _main_vault(folder, store)
    notes = os.path.realpath(os.path.expanduser(notes_folder)) if notes_folder else None
    try:
        inherited = _shared_roots(main, folder) if main else []
        roots, fault = declared_roots(folder, inherited), None
    except BadInput as error:
        if not last_good:
            raise
        inherited = [root for root in last_good if main and _is_allowed(root, main)]
        roots, fault = list(last_good), error
    if notes and all(root.folder != notes for root in roots):
        roots.append(Root(unused_name("notes", roots), notes, "docs"))
    awaiting = [root for root in roots if not (root in inherited or root.folder == notes or _is_allowed(root, record))]
    return Roots([_with_forgotten(root, record, main) for root in roots if root not in awaiting], awaiting, fault)


def why_awaiting(root: Root) -> str:
    return f"the root `{root.source}` lies outside the vault; allow it with `muniment source add` and its path"


def _is_allowed(root: Root, record: VaultRecord) -> bool:
    return root.folder in record.allowed_roots or Path(root.folder).is_relative_to(Path(record.folder).resolve())


def _with_forgotten(root: Root, record: VaultRecord, main: VaultRecord | None) -> Root:
    """A worktree is a vault without being asked, so it must not serve what its main checkout has forgotten."""
    lists = [each.forgotten for each in (record, main) if each]
    forgotten = tuple(path for each in lists for source in (root.source, EVERY_SOURCE) for path in each.get(source, ()))
    return replace(root, forgotten=forgotten, start=os.path.relpath(root.folder, record.folder) if forgotten else "")


def _main_vault(folder: Path, store: HomeStore) -> VaultRecord | None:
    """For a folder in a linked worktree, the vault of the same folder in the main checkout."""
    top = find_top(folder)
    main_top = main_checkout(top) if top else None
    if top is None or main_top is None:
        return None
    main = main_top / folder.relative_to(top)
    return next((record for record in store.vaults() if Path(record.folder) == main), None)


def _shared_roots(main: VaultRecord, worktree: Path) -> list[Root]:
    folder = Path(main.folder)
    return [root for root in declared_roots(folder) if _is_allowed(root, main) and _is_shared(root, folder, worktree)]


def _is_shared(root: Root, main: Path, worktree: Path) -> bool:
    """Git brings a worktree its own copy of what is inside, except for notes that are kept out of git."""
    folder = Path(root.folder)
    if not folder.is_relative_to(main):
        return True
    return root.role == "docs" and not os.path.lexists(worktree / folder.relative_to(main))
