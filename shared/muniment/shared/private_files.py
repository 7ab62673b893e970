"""Owner-only files and folders, written so that a crash leaves the old content or the new."""

import fcntl
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from muniment.shared.errors import Forbidden

DRAFT_ENDING = ".muniment-draft"


def make_private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def require_private(path: Path) -> None:
    """Refuse what another user owns or can open."""
    status = path.lstat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise Forbidden(f"{path} must belong to you alone and not be a link. Fix it with `chmod go= {path}`.")


def try_to_lock(file: BinaryIO) -> bool:
    """The lock lasts until every process that has or inherits this open file has closed it, or has died."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def write_private(file: Path, content: bytes) -> None:
    make_private_folder(file.parent)
    replace_file(file, content, mode=0o600)


def replace_file(file: Path, content: bytes, mode: int | None = None) -> None:
    """Readers see the old content or the new, never a mix.

    The umask narrows `mode` as usual. Without one, a file that is there keeps its own mode and, if it can, its owners.
    """
    remove_abandoned_drafts(file.parent)
    draft = file.with_name(f".{os.urandom(8).hex()}{DRAFT_ENDING}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666), "wb") as stream:
            if mode is None:
                _copy_permissions(file, stream.fileno())
            with suppress(OSError):  # Where nothing can be locked, no draft is taken for abandoned either.
                fcntl.flock(stream, fcntl.LOCK_EX)
            stream.write(content)
            stream.flush()
            flush_to_disk(stream.fileno())
            draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(file.parent)


def _copy_permissions(file: Path, descriptor: int) -> None:
    with suppress(OSError):  # The file may be new, and some disks have no permissions.
        status = file.lstat()
        if stat.S_ISREG(status.st_mode):
            os.fchmod(descriptor, status.st_mode & 0o777)
            os.fchown(descriptor, status.st_uid, status.st_gid)


def remove_abandoned_drafts(folder: Path) -> None:
    """A writer that was killed leaves its draft, which may hold a key that is about to be destroyed."""
    for draft in folder.glob(f".*{DRAFT_ENDING}"):
        with suppress(OSError), open(os.open(draft, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            if os.fstat(stream.fileno()).st_size and try_to_lock(stream):  # An empty one may not be locked yet.
                draft.unlink()


def sync_folder(folder: Path) -> None:
    """Make a creation or a rename in the folder durable."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        flush_to_disk(descriptor)
    finally:
        os.close(descriptor)


def flush_to_disk(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's own cache, which a power cut empties."""
    if full_flush := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):  # Network file systems lack it.
            fcntl.fcntl(descriptor, full_flush)
            return
    os.fsync(descriptor)
