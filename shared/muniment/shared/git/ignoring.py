"""What git's configuration and index say about ignoring files. The patterns themselves are matched elsewhere."""

import os
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

import pygit2

from muniment.shared.errors import Unavailable
from muniment.shared.git.repository import GIT_FAULTS, open_repository
from muniment.shared.git.whole_index import read_index

_SETTING = "core.excludesFile"


def excludes_file(top: Path) -> str:
    """The ignore file that git's configuration names for a work tree. It need not exist."""
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
    named = next((config[_SETTING] for config in _configs(top) if _SETTING in config), None)
    return os.path.realpath(top / os.path.expanduser(named or default))


def _configs(top: Path) -> list[pygit2.Config]:
    """The most specific first. A repository's holds all levels, and only there can `includeIf` be decided."""
    with suppress(Unavailable, *GIT_FAULTS):
        return [open_repository(top).config]
    configs = []
    for level in pygit2.Config.get_global_config, pygit2.Config.get_xdg_config, pygit2.Config.get_system_config:
        with suppress(*GIT_FAULTS):
            configs.append(level())
    return configs


class TrackedPaths:
    """The paths in an index file. It is sorted, so the few questions of a scan need not go through all of it."""

    def __init__(self, location: str) -> None:
        try:
            self._index = read_index(Path(location))
        except GIT_FAULTS as error:
            raise Unavailable(f"git's index cannot be read ({error})") from None
        self._lock = Lock()

    def has(self, path: str, is_folder: bool) -> bool:
        """Whether this file, or anything in this folder, is tracked. The path is from the top of the work tree."""
        wanted = os.fsencode(path)
        if self._first_from(wanted) == wanted:  # A submodule is a folder with an entry of its own.
            return True
        return is_folder and self._first_from(wanted + b"/").startswith(wanted + b"/")

    def _first_from(self, path: bytes) -> bytes:
        with self._lock:
            count = len(self._index)
            position = bisect_left(range(count), path, key=self._path_at)
            return self._path_at(position) if position < count else b""

    def _path_at(self, position: int) -> bytes:
        return os.fsencode(self._index[position].path)


def tracked_paths(index_file: str) -> TrackedPaths | None:
    """None before anything was added. Raises `Unavailable` for a sparse or damaged index."""
    if not os.path.isfile(index_file):
        return None
    with suppress(FileNotFoundError):
        status = os.stat(index_file)
        return _tracked_paths(index_file, status.st_ino, status.st_ctime_ns, status.st_size)
    return None


@lru_cache(maxsize=8)
def _tracked_paths(index_file: str, *_version: int) -> TrackedPaths:
    return TrackedPaths(index_file)
