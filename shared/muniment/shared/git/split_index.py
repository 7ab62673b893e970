"""Join a split index into a whole one, since libgit2 reads no other. `man gitformat-index` has the format.

With `core.splitIndex`, most entries lie in a file `sharedindex.ID`. The index names that file in its `link` extension,
with one bitmap of the entries to delete from it and one of those to replace. The index's own entries are those
replacements, without their paths, and then the additions.
"""

import hashlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_ID_BYTES = 20
_STAT_AND_ID_BYTES = 60
_IS_EXTENDED, _STAGE, _PATH_LENGTH = 0x4000, 0x3000, 0x0FFF


class _Entry(NamedTuple):
    path: bytes
    stat_and_id: bytes
    flags: int
    more_flags: bytes


def joined_index(file: Path) -> bytes | None:
    """None if the index is not split. Raises `ValueError` if it is damaged."""
    if not any(file.parent.glob("sharedindex.*")) or not file.is_file():
        return None
    try:
        own, link = _read(file)
        return _write(_merge(own, link, file.parent)) if link else None
    except (struct.error, IndexError):
        raise ValueError("its split index is damaged") from None


def _merge(own: list[_Entry], link: bytes, folder: Path) -> list[_Entry]:
    shared_id, bitmaps = link[:_ID_BYTES], link[_ID_BYTES:]
    shared = _read(folder / f"sharedindex.{shared_id.hex()}")[0] if any(shared_id) else []
    deleted, rest = _read_bitmap(bitmaps, len(shared))
    replaced, _ = _read_bitmap(rest, len(shared))
    for number, position in enumerate(sorted(replaced)):
        shared[position] = own[number]._replace(path=shared[position].path)
    entries = [*(entry for position, entry in enumerate(shared) if position not in deleted), *own[len(replaced) :]]
    by_key = {(entry.path, entry.flags & _STAGE): entry for entry in entries}
    return [by_key[key] for key in sorted(by_key)]


def _read(file: Path) -> tuple[list[_Entry], bytes]:
    """The entries, and the `link` extension if there is one."""
    if not file.is_file():
        raise ValueError(f"{file.name} is missing")
    data = file.read_bytes()
    version, count = struct.unpack_from(">4xII", data)
    entries, at, path = [], 12, b""
    for _ in range(count):
        start, at = at, at + _STAT_AND_ID_BYTES + 2
        stat_and_id, flags = struct.unpack_from(f">{_STAT_AND_ID_BYTES}sH", data, start)
        more_flags = data[at : at + 2] if flags & _IS_EXTENDED else b""
        at += len(more_flags)
        # Version 4 writes a path as what to drop from the end of the one before, and what to add. It has no padding.
        dropped, at = _read_number(data, at) if version == 4 else (len(path), at)
        end = data.index(0, at)
        path = path[: len(path) - dropped] + data[at:end]
        at = end + 1 if version == 4 else end + 8 - (end - start) % 8
        entries.append(_Entry(path, stat_and_id, flags, more_flags))
    while at < len(data) - _ID_BYTES:
        name, size = struct.unpack_from(">4sI", data, at)
        if name == b"link":
            return entries, data[at + 8 : at + 8 + size]
        at += 8 + size
    return entries, b""


def _read_number(data: bytes, at: int) -> tuple[int, int]:
    number = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        number = (number + 1) << 7 | data[at] & 0x7F
    return number, at + 1


def _read_bitmap(data: bytes, length: int) -> tuple[set[int], bytes]:
    """The positions that an EWAH bitmap sets, and the bytes after it."""
    if not data:
        return set(), b""
    [count] = struct.unpack_from(">4xI", data)
    words = _expanded(iter(struct.unpack_from(f">{count}Q", data, 8)))
    starts = zip(range(0, length, 64), words, strict=False)
    return {start + bit for start, word in starts for bit in range(64) if word >> bit & 1}, data[8 * count + 12 :]


def _expanded(words: Iterator[int]) -> Iterator[int]:
    """Each marker stands for a run of words with all bits alike, and says how many plain words follow it."""
    for marker in words:
        yield from (-(marker & 1) for _ in range(marker >> 1 & 0xFFFFFFFF))
        yield from (next(words, 0) for _ in range(marker >> 33))


def _write(entries: list[_Entry]) -> bytes:
    """The other extensions are left out. They are caches, or serve only to undo a resolved conflict."""
    parts = [struct.pack(">4sII", b"DIRC", 3, len(entries))]
    for path, stat_and_id, flags, more_flags in entries:
        flags = flags & ~_PATH_LENGTH | min(len(path), _PATH_LENGTH)
        entry = stat_and_id + flags.to_bytes(2) + more_flags + path
        parts.append(entry + bytes(8 - len(entry) % 8))
    content = b"".join(parts)
    return content + hashlib.sha1(content, usedforsecurity=False).digest()
