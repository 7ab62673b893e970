"""Check the folders that a token is to hide. A mistyped one would hide nothing, and nobody would notice."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from muniment.engine.vault import Vault
from muniment.shared.errors import BadInput


def require_folders(vault: Vault, folders: Iterable[str]) -> None:
    """Each must lie in some root, and may start with that root's name."""
    roots = vault.find_roots().all
    for folder in folders:
        names = [_folded(name) for name in PurePosixPath(folder).parts]
        if not any(
            _holds(Path(root.folder), names)
            or (names[:1] == [_folded(root.source)] and _holds(Path(root.folder), names[1:]))
            for root in roots
        ):
            raise BadInput(
                f"The vault has no folder {folder!r} to hide. Check its path from the top, or make it first."
            )


def _holds(top: Path, names: Sequence[str]) -> bool:
    if not names or not top.is_dir():
        return top.is_dir()
    return any(_holds(top / entry, names[1:]) for entry in os.listdir(top) if _folded(entry) == names[0])


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
