"""The newest agreement in git, and the board as it was then."""

import threading
from typing import TYPE_CHECKING, NamedTuple

from muniment.engine.vault import Vault
from muniment.features.board.board import Board
from muniment.features.board.files import BOARD_FOLDER, item_type, parse

if TYPE_CHECKING:
    from muniment.shared.git.worktree import WorkTree

TRAILER = "Muniment-Agreement"
"""Its value is the vault's folder in the repository, since one repository can hold several boards."""


class Agreement(NamedTuple):
    commit: str
    summary: str
    time: int
    board: Board


class History:
    def __init__(self, _: Vault) -> None:
        self._lock = threading.Lock()
        self._head: str | None = None
        self._agreement: Agreement | None = None

    def agreement(self, tree: "WorkTree") -> Agreement | None:
        with self._lock:
            if (head := tree.head) != self._head:
                self._head, self._agreement = head, self._find(tree)
            return self._agreement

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
