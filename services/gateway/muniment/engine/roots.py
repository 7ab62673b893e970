"""Put a vault's roots together: its `sources.json`, the owner's consent, its main checkout and `notes_folder`.

`sources.json` may say `../notes`, which leads nowhere from a linked worktree, and the owner's consent is kept with the
main vault. So a worktree takes those roots from there, and not from its own copy of the file.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from muniment.graph.access_ledger import WITHDRAWN, consent_id, note_powers
from muniment.graph.home_store import HomeStore, VaultRecord
from muniment.ingest.files.sources import declared_roots, unused_name
from muniment.shared.errors import BadInput
from muniment.shared.git.heads import find_top, main_checkout
from muniment.shared.sources import EVERY_SOURCE, ON_DISK, Forgotten, Root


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
    """As the disk has them now. A faulty `sources.json` raises BadInput, unless there are roots to fall back on.

    The vault's record is brought in line with them: it learns their names, and loses consent to any that has left.
    """
    # The records are read before the file, because `source add` writes its entry before its consent.
    records = store.vaults()
    record = next((each for each in records if each.id == record.id), record)
    folder = Path(record.folder)
    main = _main_vault(folder, records)
    if main and record.id not in main.worktrees:
        store.change_vault(main.id, lambda now: replace(now, worktrees=[*now.worktrees, record.id]))
    notes = os.path.realpath(os.path.expanduser(notes_folder)) if notes_folder else None
    try:
        inherited = _shared_roots(main, folder) if main else []
        roots, fault = declared_roots(folder, inherited), None
    except BadInput as error:
        if not last_good:
            raise
        inherited = [root for root in last_good if main and _is_allowed(root, main)]
        roots, fault = list(last_good), error
    else:
        _withdraw_unused_consent(record, store, roots)
    if notes and all(root.folder != notes for root in roots):
        roots.append(Root(unused_name("notes", roots), notes, "docs"))
    _remember_names(record, store, [*_unless_moved(last_good, folder), *roots])
    awaiting = [root for root in roots if not (root in inherited or root.folder == notes or _is_allowed(root, record))]
    readable = [_with_forgotten(root, record, main, records) for root in roots if root not in awaiting]
    return Roots(readable, awaiting, fault)


def in_main_checkout(folder: Path) -> Path:
    """For a folder in a linked worktree, the same folder in the main checkout. Any other is returned as it is."""
    top = find_top(folder)
    main_top = main_checkout(top) if top else None
    return main_top / folder.relative_to(top) if top and main_top else folder


def why_awaiting(root: Root) -> str:
    return f"the root `{root.source}` lies outside the vault; allow it with `muniment source add` and its path"


def _is_allowed(root: Root, record: VaultRecord) -> bool:
    return root.folder in record.allowed_roots or Path(root.folder).is_relative_to(Path(record.folder).resolve())


def _withdraw_unused_consent(record: VaultRecord, store: HomeStore, roots: list[Root]) -> None:
    """Otherwise any later commit could name the folder again, and have it read."""
    unused = set(record.allowed_roots) - {root.folder for root in roots}
    if unused and any(Path(record.folder).glob("*")):  # A drive that is away leaves nothing, or an empty folder.
        store.change_vault(record.id, lambda now: replace(now, allowed_roots=sorted(set(now.allowed_roots) - unused)))
        note_powers(store.key_folder, {consent_id(store.keys, record.id, folder): WITHDRAWN for folder in unused})


def _unless_moved(last_good: Sequence[Root], folder: Path) -> Sequence[Root]:
    """The vault's own root comes first. If the vault has moved since, those folders mean nothing now."""
    return last_good if last_good and last_good[0].folder == str(folder) else ()


def _remember_names(record: VaultRecord, store: HomeStore, roots: list[Root]) -> None:
    """A token hides folders by the names of roots, which any committer can change."""
    top, named = Path(record.folder), set()
    for root in roots:
        folder = Path(root.folder)
        named.add((root.source, str(folder.relative_to(top) if folder.is_relative_to(top) else folder)))
    if not named.issubset(record.named_roots):
        store.change_vault(record.id, lambda now: replace(now, named_roots=sorted(named.union(now.named_roots))))


def _with_forgotten(root: Root, record: VaultRecord, main: VaultRecord | None, records: list[VaultRecord]) -> Root:
    """A worktree is a vault without being asked, so it takes its main checkout's forgotten paths for its own."""
    lists = []
    for other in sorted((each for each in records if any(each.forgotten.values())), key=lambda each: each.id):
        is_own, paths = other in (record, main), other.forgotten
        in_root = paths.get(root.source, ()) if is_own else ()
        start = os.path.relpath(root.folder, record.folder if is_own else other.folder)
        lists.append(
            Forgotten(tuple(in_root), tuple(paths.get(EVERY_SOURCE, ())), start, tuple(paths.get(ON_DISK, ())))
        )
    return replace(root, forgotten=tuple(lists))


def _main_vault(folder: Path, records: list[VaultRecord]) -> VaultRecord | None:
    """For a folder in a linked worktree, the vault of the same folder in the main checkout."""
    main = in_main_checkout(folder)
    return next((record for record in records if Path(record.folder) == main != folder), None)


def _shared_roots(main: VaultRecord, worktree: Path) -> list[Root]:
    folder = Path(main.folder)
    return [root for root in declared_roots(folder) if _is_allowed(root, main) and _is_shared(root, folder, worktree)]


def _is_shared(root: Root, main: Path, worktree: Path) -> bool:
    """Git brings a worktree its own copy of what is inside, except for notes that are kept out of git."""
    folder = Path(root.folder)
    if not folder.is_relative_to(main):
        return True
    return root.role == "docs" and not os.path.lexists(worktree / folder.relative_to(main))
