"""Read a text file that the index does not, from the disk. Its credentials are masked before anything is looked for."""

import os
import re
import stat
from array import array
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from muniment.graph.keywords.unread import Words
from muniment.ingest.files.patterns import comparable
from muniment.ingest.files.text import decode
from muniment.ingest.jobs import Question
from muniment.ingest.readers import READER_VERSION
from muniment.shared.credentials import mask
from muniment.shared.settings import MIB

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace

MAX_BYTES = 16 * MIB
_HEAD_BYTES = 4096
_SEPARATORS = re.sub(rb"[^\w-]", b" ", bytes(range(256)))


class OnDisk(NamedTuple):
    location: bytes
    version: tuple[int, ...]
    """It starts with the size."""


class ReadWords(Question[list[Words]]):
    files: list[OnDisk]

    def answer(self, workspace: "Workspace") -> list[Words]:
        return list(map(read_words, self.files))


def location_of(folder: str, path: str) -> bytes:
    """A place's path is normalized, so the disk may spell any name in it otherwise."""
    for name in path.split("/"):
        spelled = name
        if not name.isascii():
            with suppress(OSError):
                spelled = next((each for each in os.listdir(folder) if comparable(each) == name), name)
        folder = os.path.join(folder, spelled)
    return os.fsencode(folder)


def on_disk(location: bytes) -> OnDisk | None:
    try:
        status = os.lstat(location)
    except OSError:
        return None
    return OnDisk(location, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, READER_VERSION))


def read_words(file: OnDisk) -> Words:
    if (text := _read_text(file.location)) is None:
        return Words(file.version, None)
    masked = mask(text, is_config=True)
    return Words(file.version, checksums(masked).tobytes(), masked != text)


def masked_text(file: OnDisk, has_credentials: bool) -> str:
    """Masking takes far longer than reading, so a file that was found to have none, and has not changed, is spared."""
    text = _read_text(file.location) or ""
    return mask(text, is_config=True) if has_credentials or on_disk(file.location) != file else text


def checksums(text: str) -> "array[int]":
    """Of its words, and of each two that a hyphen joins: far fewer files have `send-mail` than both its parts."""
    runs = set(text.encode(errors="replace").translate(_SEPARATORS).split())
    joined = [run for run in runs if b"-" in run]
    runs.difference_update(joined)
    for words in (run.split(b"-") for run in joined):
        runs.update(words, map(b"-".join, pairwise(words)))
    return array("I", map(crc32, runs))


def _read_text(location: bytes) -> str | None:
    """Empty for a binary file. None for a text that is too large, cannot be read, or is not on this worker's host."""
    try:
        # A link or a pipe may have taken the place of the file, or of one of its folders, since the scan.
        with open(os.open(location, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode) or decode(head := stream.read(_HEAD_BYTES)) is None:
                return ""
            if os.path.realpath(location) != location or status.st_size > MAX_BYTES:
                return None
            return decode(head + stream.read(status.st_size)) or ""
    except OSError:
        return None
