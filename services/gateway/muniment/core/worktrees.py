"""The roots that a linked worktree shares with the vault of its main checkout.

`sources.json` may say `../notes`, which leads nowhere from a worktree, and the owner's consent is kept with the main
vault. So a worktree takes those roots from there, and not from its own copy of the file.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from muniment.ingest.files.sources import load_roots
from muniment.shared.git.heads import find_top, main_checkout
from muniment.shared.sources import Root

if TYPE_CHECKING:
    from muniment.core.vault import Vault


def inherited_roots(vault: "Vault") -> list[Root]:
    top = find_top(vault.folder)
    main_top = main_checkout(top) if top else None
    if top is None or main_top is None:
        return []
    main = main_top / vault.folder.relative_to(top)
    record = next((record for record in vault.home.store.vaults() if Path(record.folder) == main), None)
    if record is None:
        return []
    return [root for root in load_roots(main, record.allowed_roots) if _is_shared(root, main, vault.folder)]


def _is_shared(root: Root, main: Path, worktree: Path) -> bool:
    """Git brings a worktree its own copy of what is inside, except for notes that are kept out of git."""
    folder = Path(root.folder)
    if not folder.is_relative_to(main):
        return True
    return root.role == "docs" and not os.path.lexists(worktree / folder.relative_to(main))
