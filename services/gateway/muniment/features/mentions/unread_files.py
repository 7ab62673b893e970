"""Search the text files that the index does not read. Only the hashes of their words are kept, and only in memory."""

import os
import re
import stat
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from muniment.graph.numbering import NO_NUMBERS, Numbers
from muniment.ingest.files.text import decode
from muniment.shared.links import Place
from muniment.shared.settings import MIB

MAX_BYTES = 16 * MIB
_HEAD_BYTES = 4096
_REST_PER_CHECK = 20
_SEPARATORS = re.sub(rb"[^\w-]", b" ", bytes(range(256)))


class _Words(NamedTuple):
    location: bytes
    version: tuple[int, ...]
    hashes: Numbers | None
    """None for a text that is too large or cannot be read."""


class UnreadFiles:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._resting_until = 0.0
        self._files: dict[Place, _Words] = {}
        self._hashes = self._ends = NO_NUMBERS

    def refresh(self, locations: Callable[[], Mapping[Place, bytes]]) -> None:
        """Nothing reports a save of these files. In a large vault they are not all checked for each of many calls."""
        with self._lock:
            if (start := time.monotonic()) < self._resting_until:
                return
            versions = {place: (at, version) for place, at in locations().items() if (version := _version_of(at))}
            self._resting_until = start + min((time.monotonic() - start) * _REST_PER_CHECK, 1)
            known = {at: words for at, words in self._files.items() if versions.get(at) == words[:2]}
            if not len(known) == len(versions) == len(self._files):
                self._files = {
                    at: known.get(at) or _Words(*each, _read_words(each[0])) for at, each in versions.items()
                }
                hashes = [NO_NUMBERS if each.hashes is None else each.hashes for each in self._files.values()]
                self._hashes = np.concatenate([NO_NUMBERS, *hashes]).astype(np.int32)
                self._ends = np.cumsum(list(map(len, hashes)), dtype=np.int64)

    def holding(self, texts: Iterable[str]) -> dict[Place, bytes]:
        """The locations of the files that have every word of one of these texts."""
        with self._lock:
            files, numbers = list(self._files.items()), set[int]()
            for text in texts:
                held = set(range(len(files)))
                for word in _hashes(text.encode()):
                    held &= set(np.searchsorted(self._ends, np.flatnonzero(self._hashes == word), "right").tolist())
                    if not held:
                        break
                numbers |= held
        return {files[number][0]: files[number][1].location for number in numbers}

    def unsearched(self) -> list[Place]:
        return [place for place, words in self._files.items() if words.hashes is None]


def read_text(location: bytes) -> str | None:
    """Empty for a binary file. None for a text that is too large or cannot be read."""
    try:
        # A link or a pipe may have taken the place of the file, or of one of its folders, since the scan.
        with open(os.open(location, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode) or os.path.realpath(location) != location:
                return ""
            if decode(head := stream.read(_HEAD_BYTES)) is None:
                return ""
            return None if status.st_size > MAX_BYTES else decode(head + stream.read(MAX_BYTES)) or ""
    except FileNotFoundError:
        return ""
    except OSError:
        return None


def _version_of(location: bytes) -> tuple[int, ...] | None:
    try:
        status = os.lstat(location)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _read_words(location: bytes) -> Numbers | None:
    text = read_text(location)
    return None if text is None else _hashes(text.encode(errors="replace"))


def _hashes(text: bytes) -> Numbers:
    """Of its words, and of each two that a hyphen joins: far fewer files have `send-mail` than both its parts."""
    runs = set(text.translate(_SEPARATORS).split())
    joined = [run.split(b"-") for run in runs if b"-" in run]
    words = {run for run in runs if b"-" not in run}
    words.update(word for run in joined for word in (*run, *map(b"-".join, pairwise(run))))
    return np.fromiter(map(hash, words), np.int64, len(words)).astype(np.int32)
