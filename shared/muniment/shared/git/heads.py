"""Find a work tree and its checked-out commit by reading a few small files.

Loading libgit2 takes longer than indexing an unchanged vault, so whoever only asks "has HEAD moved?" asks here.
"""

import os
import re
from pathlib import Path

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_MAX_INDIRECTIONS = 5


def find_top(folder: Path) -> Path | None:
    """The top of the work tree that holds a folder."""
    return next((above for above in (folder, *folder.parents) if is_top(above)), None)


def is_top(folder: Path) -> bool:
    return os.path.isfile(_own_folder(folder) / "HEAD")


def is_linked_worktree(folder: Path) -> bool:
    """A submodule has a `.git` file too, but a worktree's points into the `worktrees` of its repository."""
    return os.path.isfile(folder / ".git") and _own_folder(folder).parent.name == "worktrees"


def main_checkout(top: Path) -> Path | None:
    """The work tree that a linked one was made from. Anyone can write a `.git` file, so the repository must agree."""
    own, common = _own_folder(top), common_folder(top).resolve()
    is_known = (own / _read(own / "gitdir")).resolve() == top.resolve() / ".git"
    return (
        common.parent if is_known and own.resolve().parent == common / "worktrees" and common.name == ".git" else None
    )


def read_head(top: Path) -> str | None:
    """The id of the checked-out commit. None before the first commit."""
    own, common = _own_folder(top), common_folder(top)
    value = _read(own / "HEAD")
    for _ in range(_MAX_INDIRECTIONS):
        if not value.startswith("ref:"):
            break
        name = value.removeprefix("ref:").strip()
        value = _read(common / name) or _packed_reference(common, name)
    return value if _OBJECT_ID.fullmatch(value) else None


def read_shallow(top: Path) -> list[str]:
    """The commits at which a shallow clone ends."""
    return _read(common_folder(top) / "shallow").split()


def may_be_sparse(top: Path) -> bool:
    """Whether some folders may have been left out of the work tree on purpose."""
    return os.path.exists(_own_folder(top) / "info/sparse-checkout")


def unfinished_operation(top: Path) -> str | None:
    """The merge, rebase, cherry-pick or revert that has stopped half way, if any."""
    marks = {
        "MERGE_HEAD": "merge",
        "rebase-merge": "rebase",
        "rebase-apply": "rebase",
        "CHERRY_PICK_HEAD": "cherry-pick",
        "REVERT_HEAD": "revert",
    }
    own = _own_folder(top)
    return next((operation for mark, operation in marks.items() if os.path.exists(own / mark)), None)


def _own_folder(top: Path) -> Path:
    """In a linked worktree or a submodule, `.git` is a file that points elsewhere."""
    pointer = _read(top / ".git")
    return top / (pointer.removeprefix("gitdir:").strip() if pointer.startswith("gitdir:") else ".git")


def common_folder(top: Path) -> Path:
    """The part of a repository that all its worktrees share."""
    own = _own_folder(top)
    return own / _read(own / "commondir")


def _packed_reference(common: Path, name: str) -> str:
    before, found, _ = f"{_read(common / 'packed-refs')}\n".partition(f" {name}\n")
    return before.rpartition("\n")[2] if found else ""


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip() if file.is_file() else ""
    except (OSError, ValueError):
        return ""
