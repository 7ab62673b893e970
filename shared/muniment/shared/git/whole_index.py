"""Let libgit2 work in a repository whose index is split: on a joined copy to read, and joined in place to commit."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

import pygit2

from muniment.shared.git.heads import common_folder, index_file
from muniment.shared.git.split_index import joined_index


def read_index(file: Path) -> pygit2.Index:
    """For reading only."""
    if (joined := joined_index(file)) is None:
        return pygit2.Index(file)
    with tempfile.NamedTemporaryFile(buffering=0) as copy:
        copy.write(joined)
        return pygit2.Index(copy.name)


def stand_in_if_split(top: Path) -> pygit2.Repository | None:
    """For reading only. It lies elsewhere, so it lacks any config that git includes by a repository's place."""
    index = Path(index_file(top))
    if (joined := joined_index(index)) is None:
        return None
    # libgit2 cannot be given another index, but a linked worktree has one of its own. So this poses as one.
    folder = Path(tempfile.mkdtemp(prefix="muniment-"))
    _write_index(folder / "index", joined, index)
    shutil.copyfile(index.with_name("HEAD"), folder / "HEAD")
    (folder / "commondir").write_bytes(os.fsencode(common_folder(top).resolve()))
    (folder / "gitdir").write_bytes(os.fsencode(top / ".git"))
    stand_in = pygit2.Repository(folder)
    weakref.finalize(stand_in, shutil.rmtree, folder, ignore_errors=True)
    stand_in.workdir = os.fspath(top)
    return stand_in


def join_index(top: Path) -> None:
    """As `git update-index --no-split-index` does. If git is set to, it splits the index again at its next write."""
    index = Path(index_file(top))
    if joined_index(index) is None:
        return
    lock = index.with_name("index.lock")
    lock.touch(exist_ok=False)
    try:
        _write_index(lock, joined_index(index) or index.read_bytes(), index)  # It is read again, under the lock.
        lock.replace(index)
    except BaseException:
        lock.unlink()
        raise


def _write_index(file: Path, content: bytes, original: Path) -> None:
    """It keeps the original's time, by which git tells which files may have changed since without a sign."""
    with file.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    shutil.copystat(original, file)
