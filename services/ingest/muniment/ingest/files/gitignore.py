"""Find the ignore files that git would obey, without running git."""

import codecs
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from muniment.ingest.files.patterns import Patterns, comparable, parse_patterns
from muniment.shared.git.heads import common_folder, find_top, has_own_repository, index_file

IGNORE_FILE = ".gitignore"
_MAX_BYTES = 1 << 20


class IgnoreFile(NamedTuple):
    location: str
    patterns: Patterns
    folder: str
    """Where it applies: a path in the root that ends with `/`, or empty for the root and above."""
    way_to_root: str = ""
    """For a file above the root, the path from its folder down to the root, ending with `/`."""


IgnoreFiles = tuple[IgnoreFile, ...]
"""The most specific first."""


class GitIndex(NamedTuple):
    """The list of the files that a repository tracks. No ignore pattern applies to those."""

    top: str
    location: str

    def tracks(self, location: str, is_folder: bool) -> bool:
        """Raises `Unavailable` if the index cannot be read."""
        from muniment.shared.git.ignoring import tracked_paths

        tracked, path = tracked_paths(self.location), os.path.relpath(location, self.top)
        # On a Mac, git records a name in the form NFC however the disk spells it.
        return tracked is not None and any(tracked.has(each, is_folder) for each in {path, comparable(path)})


def git_index(top: Path | None) -> GitIndex | None:
    return GitIndex(str(top), index_file(top)) if top and has_own_repository(top) else None


def why_ignored(files: IgnoreFiles, path: str, name: str, is_folder: bool) -> str | None:
    for location, patterns, folder, way_to_root in files:
        if rule := patterns.last_match(way_to_root + path[len(folder) :], name, is_folder):
            return None if rule.negated else f"git ignores it by `{rule.text}` ({location}, line {rule.line})"
    return None


def read_ignore_file(location: str, folder: str, way_to_root: str = "") -> IgnoreFiles:
    """Raises `OSError` if it is there and cannot be read. Going on without it would index what it keeps out."""
    try:
        patterns = parse_patterns(comparable(_read(location)))
    except OSError as error:
        raise OSError(error.errno, f"{error.strerror} for the ignore file {location}") from None
    return (IgnoreFile(location, patterns, folder, way_to_root),) if patterns else ()


def repository_excludes(top: str) -> list[str]:
    """The ignore files that apply to a whole work tree and lie outside it."""
    from muniment.shared.git.ignoring import excludes_file  # libgit2 is slow to load, and only a repository needs it.

    own = [os.path.normpath(common_folder(Path(top)) / "info" / "exclude")] if has_own_repository(Path(top)) else []
    return [*own, excludes_file(Path(top))]


def inherited_ignore_files(root: str, on_file: Callable[[str], None]) -> IgnoreFiles:
    """What the repository around a root says about it. `on_file` hears of each file before it is read."""
    top = find_top(Path(root))
    above = [str(folder) for folder in reversed(Path(root).parents) if top and folder.is_relative_to(top)]
    files: IgnoreFiles = ()
    for folder in above:
        way_to_root = comparable(os.path.relpath(root, folder)) + "/"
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


def _read(location: str) -> str:
    """Empty unless it is a regular file. Like git, this reads bytes as names are read and follows no link."""
    if not os.path.isfile(location) or os.path.islink(location):
        return ""
    with suppress(FileNotFoundError), open(location, "rb") as file:
        return os.fsdecode(file.read(_MAX_BYTES).removeprefix(codecs.BOM_UTF8)).replace("\r\n", "\n")
    return ""
