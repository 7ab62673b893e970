"""Find the ignore files that git would obey, without running git."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from muniment.ingest.files.patterns import Patterns, parse_patterns

IGNORE_FILE = ".gitignore"
_MAX_BYTES = 1 << 20
_EXCLUDES_SETTING = r'(?im)^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"#;\n]*[^"#;\s])'


class IgnoreFile(NamedTuple):
    location: str
    patterns: Patterns
    folder: str
    """Where it applies: a path in the root that ends with `/`, or empty for the root and above."""
    way_to_root: str = ""
    """For a file above the root, the path from its folder down to the root, ending with `/`."""


IgnoreFiles = tuple[IgnoreFile, ...]
"""The most specific first."""


def why_ignored(files: IgnoreFiles, path: str, name: str, is_folder: bool) -> str | None:
    for location, patterns, folder, way_to_root in files:
        if rule := patterns.last_match(way_to_root + path[len(folder) :], name, is_folder):
            return None if rule.negated else f"git ignores it by `{rule.text}` ({location}, line {rule.line})"
    return None


def read_ignore_file(location: str, folder: str, way_to_root: str = "") -> IgnoreFiles:
    patterns = parse_patterns(unicodedata.normalize("NFC", _read(location)))
    return (IgnoreFile(location, patterns, folder, way_to_root),) if patterns else ()


def repository_excludes(top: str) -> list[str]:
    """The ignore files that apply to a whole work tree and lie outside it."""
    git_folder = _git_folder(top)
    common = os.path.join(git_folder, _read(f"{git_folder}/commondir").strip())
    return [os.path.normpath(f"{common}/info/exclude"), _user_excludes()]


def is_linked_worktree(folder: str) -> bool:
    """A submodule has a `.git` file too, but a worktree's points into the `worktrees` of its repository."""
    return os.path.basename(os.path.dirname(_git_folder(folder))) == "worktrees" and os.path.isfile(f"{folder}/.git")


def inherited_ignore_files(root: str, on_file: Callable[[str], None]) -> IgnoreFiles:
    """What the repository around a root says about it. `on_file` hears of each file before it is read."""
    above = _folders_from_repository_top(root)
    if not above:
        return ()
    files: IgnoreFiles = ()
    for folder in above:
        way_to_root = unicodedata.normalize("NFC", os.path.relpath(root, folder)) + "/"
        excludes = repository_excludes(folder) if folder == above[0] else []
        for location in reversed([os.path.join(folder, IGNORE_FILE), *excludes]):
            on_file(location)
            files = read_ignore_file(location, "", way_to_root) + files
    # Whoever points at an ignored folder wants it indexed, so it stands on its own.
    return () if _ignores_root(files) else files


def _ignores_root(files: IgnoreFiles) -> bool:
    levels = max((file.way_to_root.count("/") for file in files), default=0)
    for levels_up in range(levels):
        for file in files:
            parts = file.way_to_root.split("/")[: -1 - levels_up]
            if parts and (rule := file.patterns.last_match("/".join(parts), parts[-1], True)):
                if not rule.negated:
                    return True
                break
    return False


def _folders_from_repository_top(root: str) -> list[str]:
    """From the top of the enclosing work tree down to the root's parent. Empty if the root is a top or in none."""
    above: list[str] = []
    folder = root
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (parent := os.path.dirname(folder)):
            return []
        above.insert(0, folder := parent)
    return above


def _git_folder(top: str) -> str:
    pointer = _read(f"{top}/.git")
    target = pointer.removeprefix("gitdir:").strip() if pointer.startswith("gitdir:") else ".git"
    return os.path.normpath(os.path.join(top, target))


def _user_excludes() -> str:
    """Only the user's own configuration counts: a repository's could name any file."""
    folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    configs = (f"{folder}/config", os.path.expanduser("~/.gitconfig"))
    named = [path for config in configs for path in re.findall(_EXCLUDES_SETTING, _read(os.path.realpath(config)))]
    return os.path.realpath(os.path.expanduser(named[-1]) if named else f"{folder}/ignore")


def _read(location: str) -> str:
    """Empty unless it is a readable, regular file. Like git, this reads bytes as names are read and follows no link."""
    try:
        if not stat.S_ISREG(os.lstat(location).st_mode):
            return ""
        with open(location, "rb") as file:
            return os.fsdecode(file.read(_MAX_BYTES)).removeprefix("\ufeff").replace("\r\n", "\n")
    except (OSError, ValueError):
        return ""
