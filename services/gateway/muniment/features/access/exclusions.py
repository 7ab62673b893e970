"""The folders that a token hides."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from muniment.engine.vault import Vault
from muniment.graph.home_store import HomeStore, TokenRecord, VaultRecord
from muniment.shared.errors import BadInput


def require_folders(vault: Vault, folders: Iterable[str]) -> None:
    """Each must lie in some root, and may start with that root's name. A mistyped one would hide nothing, unnoticed."""
    roots = vault.find_roots().all
    for folder in folders:
        names = [_folded(name) for name in PurePosixPath(folder).parts]
        if not any(
            _holds(Path(root.folder), names)
            or (names[:1] == [_folded(root.source)] and _holds(Path(root.folder), names[1:]))
            for root in roots
        ):
            raise BadInput(
                f"The vault has no folder {folder!r} to hide. Check its path from the top, or make it first. "
                "For a symbolic link, name the folder that it leads to."
            )


def hidden_folders(store: HomeStore, token: TokenRecord, vault: VaultRecord) -> tuple[str, ...]:
    """Those that the token names and, from this vault's top, all that they have ever stood for.

    Anyone who can commit can rename a root, or make a new one of a hidden folder. Neither must show anything.
    """
    if not token.excluded_folders:
        return ()
    records = filter(None, map(store.vault, {token.vault, vault.id}))  # Over stdio, a token works in any vault.
    roots = {
        (_folded(name), os.path.relpath(os.path.join(vault.folder, folder), vault.folder))
        for record in records
        for name, folder in record.named_roots
    }
    hidden = set(token.excluded_folders)
    for excluded in token.excluded_folders:
        first, _, rest = excluded.partition("/")
        for name, start in roots:
            paths = [excluded, rest] if name == _folded(first) else [excluded]
            hidden.update(f"{os.path.normpath(os.path.join(start, path))}/" for path in paths)
    return tuple(sorted(hidden))


def _holds(top: Path, names: Sequence[str]) -> bool:
    if not names or not top.is_dir():
        return top.is_dir()
    # Files go by their real paths, so hiding a link would hide none of them.
    entries = (entry for entry in top.iterdir() if _folded(entry.name) == names[0] and not entry.is_symlink())
    return any(_holds(entry, names[1:]) for entry in entries)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
