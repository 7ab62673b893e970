"""The roots of a vault, and what is known of a file before it is read."""

import posixpath
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from blake3 import blake3
from msgspec import Struct

Role = Literal["code", "docs", "both"]
EVERY_SOURCE = ""
"""Among a vault's forgotten paths, the key of those that are given by `top_digest`."""
WHOLE_ROOT = "."
"""The forgotten path of a root that lies in a forgotten folder."""


class Root(Struct, frozen=True):
    source: str
    folder: str
    """Absolute, with links resolved."""
    role: Role = "both"
    """`docs` holds notes only, and `code` everything but notes."""
    include: tuple[str, ...] = ()
    """Patterns, as in `.gitignore`, to index although git or a default would skip them."""
    exclude: tuple[str, ...] = ()
    forgotten: tuple[bytes, ...] = ()
    """The `path_digest` of each file or folder that the owner has had forgotten, by either of its paths."""
    start: str = ""
    """The way to it from the vault's top. It is given only with `forgotten`."""

    def has_forgotten(self, path: str) -> bool:
        """Whether this very path was forgotten, in whichever root it then lay."""
        return path_digest(path) in self.forgotten or top_digest(self.start, path) in self.forgotten

    @property
    def is_forgotten(self) -> bool:
        """Whether it lies in a forgotten folder."""
        start = PurePosixPath(self.start)
        digests = path_digest(WHOLE_ROOT), *(top_digest(str(top), "") for top in (start, *start.parents))
        return any(digest in self.forgotten for digest in digests)


def path_digest(path: str) -> bytes:
    return blake3(path.encode(errors="surrogateescape")).digest(16)


def top_digest(start: str, path: str) -> bytes:
    """Of a root's path as seen from the vault's top, which outlasts any change to `sources.json`."""
    return path_digest("/" + posixpath.normpath(posixpath.join(start, path)))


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
