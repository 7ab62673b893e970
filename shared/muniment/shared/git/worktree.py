"""One folder of a git work tree, and how its files differ from a commit. Paths are relative to that folder."""

import heapq
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal

import pygit2
from pygit2.enums import FileMode, FileStatus

from muniment.shared.errors import Unavailable
from muniment.shared.git.heads import find_top, index_file
from muniment.shared.git.repository import (
    GIT_FAULTS,
    changed_files,
    folder_in,
    open_repository,
    read_blob,
    reading_objects,
)
from muniment.shared.git.whole_index import stand_in_if_split

Change = Literal["added", "changed", "deleted"]


@contextmanager
def git_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except GIT_FAULTS as error:
        raise Unavailable(f"Git could not {doing}: {str(error).strip(' .:')}. Check `git status`.") from None


class WorkTree:
    """For one thread and one request: it looks only once for files that were touched, as that is slow."""

    def __init__(self, top: Path, folder: Path) -> None:
        self.top = top
        self.folder = folder
        self.folder_name = folder.relative_to(top).as_posix()
        self.prefix = "" if folder == top else f"{self.folder_name}/"
        self.repository = open_repository(top)

    @classmethod
    def around(cls, folder: Path) -> "WorkTree | None":
        top = find_top(folder)
        return cls(top, folder) if top else None

    @cached_property
    def with_index(self) -> pygit2.Repository:
        """The repository, for whatever makes libgit2 read the index."""
        with git_errors("read its index"):
            return stand_in_if_split(self.top) or self.repository

    @property
    def head(self) -> str | None:
        with git_errors("read HEAD"):
            return None if self.repository.head_is_unborn else str(self.repository.head.target)

    def commits_holding(self, subfolder: str) -> Iterator[pygit2.Commit]:
        """HEAD and its ancestors, newest first, going back only while they have this folder."""
        queue = [(0, head)] if (head := self.head) else []
        seen = set()
        while queue:
            _, id = heapq.heappop(queue)
            if id in seen or folder_in(self.repository, id, self.prefix + subfolder) is None:
                continue
            seen.add(id)
            with reading_objects():
                commit = self.repository[id].peel(pygit2.Commit)
            yield commit
            for parent in commit.parent_ids:
                if (found := self.repository.get(parent)) is not None:  # A shallow clone ends somewhere.
                    heapq.heappush(queue, (-found.peel(pygit2.Commit).commit_time, str(parent)))

    def files_between(self, old: str | None, new: str, is_wanted: Callable[[str], bool]) -> dict[str, bytes | None]:
        """The new content of each file that differs between two commits. None stands for a removed file."""
        files = (file for file in changed_files(self._tree(old), self._tree(new)) if is_wanted(file.path))
        return {file.path: read_blob(self.repository, file.new) if file.new else None for file in files}

    def changes_since(self, commit: str | None) -> dict[str, Change]:
        """By content, whether committed, staged or neither. What git ignores is left out."""
        then = self._tree(commit)
        with git_errors("compare the work tree"):
            suspects = self._dirty | {file.path for file in changed_files(then, self._tree(self.head))}
            return {path: change for path in suspects if (change := self._change(then, path))}

    def committed_paths(self) -> list[str]:
        return [file.path for file in changed_files(None, self._tree(self.head))]

    def committed_content(self, path: str) -> bytes | None:
        entry = _entry(self._tree(self.head), path)
        return entry.data if isinstance(entry, pygit2.Blob) else None

    def is_file(self, path: str) -> bool:
        """As git sees it: a link is a file, and what lies behind a link is not there."""
        file = self.folder / path
        return (file.is_symlink() or file.is_file()) and os.path.realpath(file.parent) == str(file.parent)

    def is_repository(self, path: str) -> bool:
        return os.path.lexists(self.folder / path / ".git") and not (self.folder / path).is_symlink()

    def ignores(self, path: str) -> bool:
        return self._matches_ignore_rule(self.prefix + path) and self.committed_content(path) is None

    def needs_filter(self, path: str) -> bool:
        """Whether git would store it through a program, as Git LFS and git-crypt have it do."""
        return bool(self.with_index.get_attr(self.prefix + path, "filter"))

    def is_set(self, option: str) -> bool:
        with git_errors(f"read {option}"):
            return option in self.repository.config and self.repository.config.get_bool(option)

    @cached_property
    def _dirty(self) -> set[str]:
        status = [
            path
            for path, state in self.with_index.status().items()
            if state != FileStatus.WT_NEW or not self._matches_ignore_rule(path)
        ]
        return {path.removeprefix(self.prefix).rstrip("/") for path in status if path.startswith(self.prefix)}

    def _matches_ignore_rule(self, path: str) -> bool:
        # pygit2 takes only UTF-8 here. Other bytes are replaced, which a rule for a folder or an ending still matches.
        return self.repository.path_is_ignored(os.fsencode(path).decode(errors="replace"))

    def _tree(self, commit: str | None) -> pygit2.Tree | None:
        return folder_in(self.repository, commit, self.prefix) if commit else None

    def _change(self, then: pygit2.Tree | None, path: str) -> Change | None:
        entry, file = _entry(then, path), self.folder / path
        is_there = self.is_file(path) or self.is_repository(path)
        if entry is None:
            return "added" if is_there else None
        if not is_there:
            return "deleted"
        if file.is_symlink() or not file.is_file():
            return "changed"
        was_executable, is_executable = entry.filemode == FileMode.BLOB_EXECUTABLE, bool(file.stat().st_mode & 0o100)
        has_new_mode = was_executable != is_executable and self.is_set("core.fileMode")
        return "changed" if has_new_mode or self._blob_of(path) != entry.id else None

    def _blob_of(self, path: str) -> pygit2.Oid | None:
        """No filter is run here, so a file under one is what git's index says, unless it was saved after that."""
        if not self.needs_filter(path):
            return self.with_index.hashfile(self.prefix + path)
        index, name = self.with_index.index, self.prefix + path
        is_known = (
            name in index and (self.folder / path).stat().st_mtime_ns <= os.stat(index_file(self.top)).st_mtime_ns
        )
        return index[name].id if is_known else None


def _entry(tree: pygit2.Tree | None, path: str) -> pygit2.Object | None:
    """A file, link or submodule."""
    entry = tree[path] if tree is not None and path in tree else None
    return None if isinstance(entry, pygit2.Tree) else entry
