"""Commit chosen files, as `git commit --only` would, without running a hook, a filter or a signing program."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pygit2
from pygit2.enums import Option

from muniment.shared.errors import BadInput
from muniment.shared.git.heads import common_folder, unfinished_operation
from muniment.shared.git.whole_index import join_index
from muniment.shared.git.worktree import WorkTree, git_errors

# By default libgit2 leaves new objects and branches in the system's cache, where a power cut would lose them.
pygit2.option(Option.ENABLE_FSYNC_GITDIR, True)

_MARK = "muniment-is-locking"
_OUR_LOCK_SECONDS = 1


def require_committable(tree: WorkTree) -> None:
    if operation := unfinished_operation(tree.top):
        raise BadInput(f"A {operation} is under way, so nothing was committed. Finish or abort it first.")
    if tree.is_set("core.sparseCheckout"):
        raise BadInput("In a sparse checkout the absent files would look deleted. Commit from a full one.")
    with git_errors("read its index"):
        has_conflicts = tree.with_index.index.conflicts is not None
    if has_conflicts:
        raise BadInput("Some files have unresolved conflicts, so nothing was committed. Resolve them first.")
    _author(tree)


def skipped_steps(tree: WorkTree) -> list[str]:
    """What git itself would have done on a commit here."""
    steps = []
    if tree.is_set("commit.gpgSign"):
        steps.append("commit.gpgSign is set, but this commit gets no git signature.")
    if tree.repository.head_is_detached:
        steps.append("HEAD is detached, so the commit is on no branch.")
    return steps


def commit_files(tree: WorkTree, paths: Collection[str], message: str, before_landing: Callable[[str], object]) -> str:
    """Whatever else is staged stays staged, and out of the commit.

    `before_landing` is given the commit's id while no branch leads to it yet.
    """
    with git_errors("commit"), _about_to_lock(tree):
        join_index(tree.top)
    repository, author, head = tree.repository, _author(tree), tree.head
    tree.with_index = repository
    with git_errors("commit"):
        staged, committed = repository.index, pygit2.Index()
        staged.read()
        if head:
            committed.read_tree(repository[head].peel(pygit2.Tree))
        present = {path for path in paths if tree.is_file(path)}
        # Removals come first, so that a file can take the place of a folder.
        for name in (tree.prefix + path for path in paths if path not in present):
            for index in staged, committed:
                if name in index:
                    index.remove(name)
        for name in (tree.prefix + path for path in present):
            staged.add(name)
            committed.add(staged[name])
        # A crash after this leaves the files staged. In the other order it would leave the commit staged as undone.
        with _about_to_lock(tree):
            staged.write()
        commit = author, author, message, committed.write_tree(repository), [head] if head else []
        id = str(repository.create_commit(None, *commit))
    before_landing(id)
    with git_errors("commit"), _about_to_lock(tree):
        repository.create_commit("HEAD", *commit)  # The same commit again. This fails if HEAD has moved meanwhile.
    return id


@contextmanager
def _about_to_lock(tree: WorkTree) -> Iterator[None]:
    """A kill leaves git's lock file in everyone's way. A mark made just before shows later that the lock was ours."""
    own = Path(tree.repository.path)
    mark, branch = own / _MARK, tree.repository.references["HEAD"].target
    with suppress(FileNotFoundError):
        marked = mark.lstat().st_mtime
        for lock in own / "index.lock", own / "HEAD.lock", common_folder(tree.top) / f"{branch}.lock":
            if lock.exists() and 0 <= lock.stat().st_mtime - marked < _OUR_LOCK_SECONDS:
                lock.unlink()
        mark.unlink()
    mark.touch(exist_ok=False)
    try:
        yield
    finally:
        mark.unlink(missing_ok=True)


def _author(tree: WorkTree) -> pygit2.Signature:
    config = tree.repository.config
    name, email = (
        config[f"user.{key}"] if f"user.{key}" in config else os.environ.get(f"GIT_AUTHOR_{key.upper()}", "")
        for key in ("name", "email")
    )
    try:
        return pygit2.Signature(name or "", email or "")
    except (ValueError, pygit2.GitError):
        raise BadInput("Git does not know who you are. Run `git config user.name NAME`, and user.email too.") from None
