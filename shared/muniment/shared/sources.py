"""The roots of a vault, and what is known of a file before it is read."""

from typing import Literal, NamedTuple

from blake3 import blake3
from msgspec import Struct

Role = Literal["code", "docs", "both"]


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
    """The `path_digest` of each file or folder that the owner has had forgotten."""


def path_digest(path: str) -> bytes:
    return blake3(path.encode(errors="surrogateescape")).digest(16)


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
