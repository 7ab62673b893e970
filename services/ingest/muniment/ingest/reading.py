"""From a file on disk to its reading. This runs only in workers, because a parser can crash or stall."""

import logging
import os
import signal
import stat as file_modes
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from muniment.graph.contents import Reading
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.files.text import decode, is_bulk_data, is_minified
from muniment.ingest.jobs import FileToRead
from muniment.ingest.masking import mask_file
from muniment.ingest.notes.catalog import NOTE_READERS
from muniment.ingest.notes.outliner import outline_note
from muniment.ingest.notes.pointers import find_pointers
from muniment.ingest.passages import cut_passages
from muniment.shared.sources import Stat

_SECOND_NS = 10**9
_LONGEST_KEY = 2000
log = logging.getLogger(__name__)


class Skip(Exception):
    """The file is left out of the index, for the reason that this holds."""


class Unreadable(Skip):
    """The reason lies outside the file's content, and may pass without the file changing."""


class Loaded(NamedTuple):
    content: bytes
    stat: Stat | None


def load(file: FileToRead) -> Loaded:
    """Raises FileNotFoundError for a file that went away after the scan."""
    try:
        # The scan saw a plain file, but a link or a pipe may have taken its place since.
        with open(os.open(file.location, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            status = os.fstat(stream.fileno())
            if not file_modes.S_ISREG(status.st_mode):
                raise Skip("not a regular file")
            if status.st_ino != file.stat.inode and os.path.realpath(file.location) != file.location:
                raise FileNotFoundError  # The same has happened to one of its folders.
            if status.st_size > file.size_limit:
                raise Skip(f"larger than {file.size_limit:,} bytes")
            stat = _stat_that_vouches(status)
            return Loaded(stream.read(file.size_limit), stat)
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError from None
    except OSError as error:
        raise Unreadable(f"unreadable: {error.strerror}") from None


def read(content: bytes, reader: str, seconds: int, with_passages: bool = True) -> Reading:
    with cpu_limit(seconds):
        text = text_of(content, reader)
        try:
            interface, outline = (outline_code if is_code_reader(reader) else outline_note)(text, reader)
            if is_code_reader(reader):
                outline.pointers = find_pointers(text, outline.symbols)
            passages = cut_passages(text, outline) if with_passages else []
        except Exception as error:
            log.exception("A reader failed")
            raise Skip(f"its reader failed with {type(error).__name__}") from None
    if any(len(symbol.key) > _LONGEST_KEY for symbol in outline.symbols):
        raise Skip(f"it defines a name of over {_LONGEST_KEY:,} characters, which no answer has room for")
    return Reading(interface, outline, passages)


def text_of(content: bytes, reader: str) -> str:
    """What a reader is given: decoded, and with credentials masked."""
    text = decode(content)
    if text is None:
        raise Skip("binary, or UTF-16 without a byte order mark")
    if reader not in NOTE_READERS and is_minified(text):
        raise Skip("minified")
    if reader in ("plain", "text") and is_bulk_data(text):
        raise Skip("bulk data")
    return mask_file(text, reader)


@contextmanager
def cpu_limit(seconds: int) -> Iterator[None]:
    """End this process if the block takes longer. A parser stuck in C answers to nothing gentler.

    Processor time is counted, so that a busy machine does not make a good file look bad.
    """
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _stat_that_vouches(status: os.stat_result) -> Stat | None:
    """A file changed within the last tick of its file system's clock could change again and keep its stat."""
    tick_ns = _SECOND_NS // 50 if status.st_ctime_ns % _SECOND_NS else 2 * _SECOND_NS
    if abs(time.time_ns() - status.st_ctime_ns) < tick_ns:
        return None
    return Stat(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
