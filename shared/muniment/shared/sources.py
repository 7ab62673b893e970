"""The roots of a vault, and what is known of a file before it is read."""

import os
import posixpath
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from blake3 import blake3
from msgspec import Struct, field

Role = Literal["code", "docs", "both"]
EVERY_SOURCE = ""
"""Among a vault's forgotten paths, the key of those that are given by `top_digest`."""
ON_DISK = "/"
"""Among them, the key of those that are given by `disk_digest`."""
WHOLE_ROOT = "."
"""The forgotten path of a root that lies in a forgotten folder."""


class Forgotten(Struct, frozen=True):
    """One vault's forgotten paths, as some root sees them. Each of three digests outlasts other moves."""

    in_root: tuple[bytes, ...]
    """By `path_digest`, if the root is that vault's own."""
    from_top: tuple[bytes, ...]
    start: str
    """The way to the root from that vault's top."""
    on_disk: tuple[bytes, ...]

    @property
    def is_of_this_root(self) -> bool:
        """The root is that vault's own, or lies within it."""
        return bool(self.in_root) or not self.start.startswith("..")

    def holds(self, folder: str, path: str) -> bool:
        if path_digest(path) in self.in_root or top_digest(self.start, path) in self.from_top:
            return True
        location = posixpath.normpath(posixpath.join(folder, path))
        name = path_digest(posixpath.basename(location))
        return any(each.startswith(name) and each == disk_digest(location) for each in self.on_disk)


class Root(Struct, frozen=True):
    source: str
    folder: str
    """Absolute, with links resolved."""
    role: Role = "both"
    """`docs` holds notes only, and `code` everything but notes."""
    include: tuple[str, ...] = ()
    """Patterns, as in `.gitignore`, to index although git or a default would skip them."""
    exclude: tuple[str, ...] = ()
    forgotten: tuple[Forgotten, ...] = field(default=(), name="forgotten_by_vault")
    """What the owner has had forgotten in any vault. A file that one of them may not serve, none may."""
    languages: tuple[tuple[str, str], ...] = ()
    """Pairs of a pattern and the reader that its files get, whatever their names say. The last that matches wins."""

    def has_forgotten(self, path: str) -> bool:
        """Whether this very path was forgotten, in whichever root and vault it then lay."""
        return any(each.holds(self.folder, path) for each in self.forgotten)

    def withholds(self, path: str) -> bool:
        """Whether this path was forgotten, or any folder above it."""
        if not self.forgotten:
            return False
        return self.is_forgotten or any(map(self.has_forgotten, (path, *map(str, PurePosixPath(path).parents))))

    @property
    def is_forgotten(self) -> bool:
        """Whether it lies in a forgotten folder."""
        ways_up = ("/".join([".."] * steps) or WHOLE_ROOT for steps in range(self.folder.count("/")))
        return bool(self.forgotten) and any(map(self.has_forgotten, ways_up))


def path_digest(path: str) -> bytes:
    return blake3(path.encode(errors="surrogateescape")).digest(16)


def top_digest(start: str, path: str) -> bytes:
    """Of a root's path as seen from the vault's top, which outlasts any change to `sources.json`."""
    return path_digest("/" + posixpath.normpath(posixpath.join(start, path)))


def disk_digest(location: str) -> bytes | None:
    """Of a name in its folder, whatever that folder and those above it are called. None if the folder is gone.

    It starts with the digest of the name alone, so that a scan need not ask the disk about other names.
    """
    folder, name = posixpath.split(location)
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return path_digest(name) + path_digest(f"{status.st_dev} {status.st_ino}")


class Stat(NamedTuple):
    """A file whose stat is unchanged is not read again."""

    size: int
    modified_ns: int
    changed_ns: int
    inode: int


class FoundFile(NamedTuple):
    location: bytes
    """The absolute path, as spelled on disk."""
    stat: Stat
    reader: str
