"""Find a work tree and its checked-out commit by reading a few small files.

Loading libgit2 takes longer than indexing an unchanged vault, so whoever only asks "has HEAD moved?" asks here.
"""

import os
import re
from pathlib import Path

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REFERENCE = re.compile(r"ref:\s*(refs/(?!.*\.\.).+)")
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
    """The work tree that a linked one was made from."""
    common = _real(common_folder(top))
    return common.parent if _is_known_worktree(top) and common.name == ".git" else None


def has_own_repository(top: Path) -> bool:
    """Anyone can write a `.git` file or link, so a repository outside the work tree must point back at it."""
    real_top, own, common = _real(top), _real(_own_folder(top)), _real(common_folder(top))
    if (own.is_relative_to(real_top) and common.is_relative_to(real_top)) or _is_known_worktree(top):
        return True
    named = _setting(own / "config.worktree", "worktree") or _setting(own / "config", "worktree")
    return bool(named) and own == common and _real(own / named) == real_top


def why_unreadable(top: Path) -> str | None:
    """What keeps a work tree's repository from being read, if anything. It names no path, as one may be hidden."""
    if not has_own_repository(top):
        return (
            "A `.git` here points at a repository elsewhere that does not point back, so it is not read. "
            'If it is yours, run `git worktree repair` in a moved worktree, or else `git config core.worktree "$PWD"`.'
        )
    config = common_folder(top) / "config"
    if _setting(config, "objectformat") == "sha256":
        return "A git repository here is in the SHA-256 format, which cannot be read."
    if _setting(config, "refstorage") == "reftable":
        return (
            "A git repository here keeps its branches as a reftable, which cannot be read. "
            "`git refs migrate --ref-format=files` converts it."
        )
    return None


def read_head(top: Path) -> str | None:
    """The id of the checked-out commit. None before the first commit."""
    own, common = _own_folder(top), common_folder(top)
    value = _read(own / "HEAD")
    for _ in range(_MAX_INDIRECTIONS):
        if reference := _REFERENCE.fullmatch(value):
            value = _read(common / reference[1]) or _packed_reference(common, reference[1])
    return value if _OBJECT_ID.fullmatch(value) else None


def read_shallow(top: Path) -> list[str]:
    """The commits at which a shallow clone ends."""
    return _read(common_folder(top) / "shallow").split()


def index_file(top: Path) -> str:
    """Where git lists the files that it tracks."""
    return os.path.normpath(_own_folder(top) / "index")


def read_sparse_patterns(top: Path) -> str | None:
    """What a sparse checkout holds. None for a full one: turning it off leaves the patterns behind."""
    own = _own_folder(top)
    settings = (_setting(file, "sparseCheckout") for file in (own / "config.worktree", common_folder(top) / "config"))
    is_on = next(filter(None, settings), "").lower() in ("true", "yes", "on", "1")
    return _read(own / "info/sparse-checkout") if is_on and os.path.isfile(own / "info/sparse-checkout") else None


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


def _is_known_worktree(top: Path) -> bool:
    own = _real(_own_folder(top))
    is_listed = own.parent == _real(common_folder(top)) / "worktrees"
    return is_listed and _real(own / _read(own / "gitdir")) == _real(top) / ".git"


def _setting(config: Path, key: str) -> str:
    """The few keys that are asked for each belong to one section, and git writes them plainly."""
    values = re.findall(rf"^[ \t]*{key}[ \t]*=(.*)", _read(config), re.IGNORECASE | re.MULTILINE)
    return str(values[-1]).strip().strip('"') if values else ""


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this takes a loop of links."""
    return Path(os.path.realpath(path))


def _packed_reference(common: Path, name: str) -> str:
    before, found, _ = f"{_read(common / 'packed-refs')}\n".partition(f" {name}\n")
    return before.rpartition("\n")[2] if found else ""


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).replace("\0", "").strip() if file.is_file() else ""
    except (OSError, ValueError):
        return ""
