"""Open a repository and read its commits, trees and blobs. libgit2's errors stop at this edge."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode, Option, RepositoryOpenFlag

from muniment.shared.errors import BadInput, NotFound, Unavailable
from muniment.shared.git.heads import why_unreadable
from muniment.shared.git.whole_index import stand_in_if_split

# Git distrusts another user's repository because its config can name commands. libgit2 runs none, and in a container
# the mounted folder nearly always belongs to someone else.
pygit2.option(Option.SET_OWNER_VALIDATION, False)
# Earlier versions of git marked a partial clone so. It means only that objects may be missing, which readers allow for.
pygit2.option(Option.SET_EXTENSIONS, ["partialclone"], 1)

_FILE_MODES = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)
GIT_FAULTS = (pygit2.GitError, KeyError, ValueError, OSError)


class MissingObject(Unavailable):
    """The repository is a partial clone, or is damaged."""


class ChangedFile(NamedTuple):
    path: str
    """From the top of the work tree."""
    old: str | None
    new: str | None
    """The ids of its blobs. None on the side where it is absent, or is a link."""


def open_repository(top: Path | str) -> pygit2.Repository:
    """`top` comes from `heads.find_top`. The result is for one thread at a time."""
    if reason := why_unreadable(Path(top)):
        raise Unavailable(reason)
    try:
        repository = pygit2.Repository(os.fspath(top), RepositoryOpenFlag.NO_SEARCH)
        repository.workdir = os.fspath(top)  # Its config may name any folder as the work tree.
        return repository
    except GIT_FAULTS as error:
        raise Unavailable(
            f"The git repository in {top} cannot be read ({error}). Check it with `git status`."
        ) from None


@contextmanager
def reading_objects() -> Iterator[None]:
    try:
        yield
    except GIT_FAULTS:
        raise MissingObject("A git object is missing or damaged. Fetch it, or run `git fsck`.") from None


def resolve_commit(repository: pygit2.Repository, revision: str) -> pygit2.Commit:
    """Anything that names a commit to git. As in `git diff`, `main...` is where HEAD branched off `main`."""
    if repository.head_is_unborn:
        raise BadInput("This repository has no commit yet, so there is nothing to compare with. Commit first.")
    name = revision.removesuffix("...HEAD").removesuffix("...")
    try:
        commit = repository.revparse_single(name).peel(pygit2.Commit)
        if name != revision:
            commit = repository[repository.merge_base(commit.id, repository.head.target)].peel(pygit2.Commit)
    except (*GIT_FAULTS, TypeError):
        advice = "This clone is shallow: fetch more of it" if repository.is_shallow else "See `git log`, or fetch it"
        raise NotFound(f"Git knows no commit {name[:80]!r} here. {advice}.") from None
    return commit


def read_blob(repository: pygit2.Repository, blob: str) -> bytes:
    with reading_objects():
        return repository[blob].read_raw()


def read_small_blob(repository: pygit2.Repository, blob: str, size_limit: int) -> bytes | None:
    """None if it is larger than that."""
    with reading_objects():
        _, size = repository.odb.read_header(pygit2.Oid(hex=blob))
    return read_blob(repository, blob) if size <= size_limit else None


def folder_in(repository: pygit2.Repository, commit: str, folder: str = "") -> pygit2.Tree | None:
    """A folder as it is in a commit, if it is there. The empty path is the top."""
    with reading_objects():
        found: pygit2.Object | None = repository[commit].peel(pygit2.Tree)
        for name in filter(None, folder.split("/")):
            found = found[name] if isinstance(found, pygit2.Tree) and name in found else None
        return found if isinstance(found, pygit2.Tree) else None


def file_in(repository: pygit2.Repository, commit: str, path: str, size_limit: int) -> bytes | None:
    """None if the commit has no such file, or only a larger one."""
    folder, _, name = path.rpartition("/")
    tree = folder_in(repository, commit, folder)
    blob = _blob(tree[name]) if tree is not None and name in tree else None
    return read_small_blob(repository, blob, size_limit) if blob else None


def filter_check(repository: pygit2.Repository) -> Callable[[str], bool]:
    """Tells whether git stores a file through a program that changes it."""
    top = Path(repository.workdir)
    try:
        repository = stand_in_if_split(top) or repository
        index = repository.index
    except GIT_FAULTS:
        return lambda _: False  # libgit2 reads no attributes beside a sparse index.

    def is_filtered(path: str) -> bool:
        if not (repository.get_attr(path, "filter") and path in index and (top / path).is_file()):
            return False
        return bool(pygit2.hashfile(str(top / path)) != index[path].id)

    return is_filtered


def leads_to(repository: pygit2.Repository, commit: str, later: str) -> bool:
    """Whether a commit is the other, or one of its ancestors."""
    with reading_objects():
        return commit == later or repository.descendant_of(later, commit)


def changed_files(old: pygit2.Tree | None, new: pygit2.Tree | None, folder: str = "") -> list[ChangedFile]:
    """The regular files that differ between two versions of a folder. With None on one side, that is all of them."""
    with reading_objects():
        return list(_differences(old, new, folder and f"{folder}/"))


def _differences(old: pygit2.Tree | None, new: pygit2.Tree | None, prefix: str) -> Iterator[ChangedFile]:
    # libgit2's own diff visits every file. Skipping equal folders makes the cost follow the size of the change.
    pending = [(prefix, old, new)]
    while pending:
        prefix, old, new = pending.pop()
        before, after = _entries(old), _entries(new)
        for name in before | after:
            was, now = before.get(name), after.get(name)
            if was is not None and now is not None and was.id == now.id:
                continue
            path = prefix + name.decode(errors="replace")
            if _tree(was) is not None or _tree(now) is not None:
                pending.append((f"{path}/", _tree(was), _tree(now)))
            if _blob(was) or _blob(now):
                yield ChangedFile(path, _blob(was), _blob(now))


def _entries(tree: pygit2.Tree | None) -> dict[bytes, pygit2.Object]:
    return {} if tree is None else {entry.raw_name or b"": entry for entry in tree}


def _tree(entry: pygit2.Object | None) -> pygit2.Tree | None:
    return entry if isinstance(entry, pygit2.Tree) else None


def _blob(entry: pygit2.Object | None) -> str | None:
    return str(entry.id) if entry is not None and entry.filemode in _FILE_MODES else None
