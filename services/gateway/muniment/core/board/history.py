"""The newest agreement in git, the board as it was then, and the files that have changed since."""

import threading
from typing import TYPE_CHECKING, NamedTuple

from muniment.core.board.board import Board
from muniment.core.board.files import BOARD_FOLDER, is_board_file, item_type, parse
from muniment.core.vault import Vault

if TYPE_CHECKING:
    from muniment.shared.git.worktree import Change, WorkTree

TRAILER = "Muniment-Agreement"
"""Its value is the vault's folder in the repository, since one repository can hold several boards."""


class Agreement(NamedTuple):
    commit: str
    summary: str
    time: int
    board: Board


class History:
    def __init__(self, vault: Vault) -> None:
        self._folder = vault.folder
        self._lock = threading.Lock()
        self._head: str | None = None
        self._agreement: Agreement | None = None

    def work_tree(self) -> "WorkTree | None":
        from muniment.shared.git.worktree import WorkTree  # libgit2 is slow to load.

        return WorkTree.around(self._folder)

    def agreement(self) -> Agreement | None:
        tree = self.work_tree()
        if tree is None:
            return None
        with self._lock:
            if (head := tree.head) != self._head:
                self._head, self._agreement = head, self._find(tree)
            return self._agreement

    def code_changes(self, agreement: Agreement) -> "dict[str, Change]":
        """Committed or not."""
        tree = self.work_tree()
        changes = tree.changes_since(agreement.commit) if tree else {}
        return {path: change for path, change in changes.items() if not is_board_file(path)}

    def _find(self, tree: "WorkTree") -> Agreement | None:
        for commit in tree.commits_holding(BOARD_FOLDER):
            lines = commit.raw_message.decode(errors="replace").splitlines()
            if f"{TRAILER}: {tree.folder_name}" not in map(str.strip, lines):
                continue
            if self._agreement and self._agreement.commit == str(commit.id):
                return self._agreement
            return Agreement(str(commit.id), lines[0][:200], commit.commit_time, self._board_at(tree, str(commit.id)))
        return None

    def _board_at(self, tree: "WorkTree", commit: str) -> Board:
        """Manifests lie anywhere, so starting from the last agreement spares a walk of the whole tree."""
        last = self._agreement if self._agreement and self._agreement.commit in tree.repository else None
        changed = tree.files_between(last.commit if last else None, commit, lambda path: item_type(path) is not None)
        kept = {path: item for path, item in last.board.files.items() if path not in changed} if last else {}
        return Board(kept | {path: parse(path, data) for path, data in changed.items() if data is not None})
