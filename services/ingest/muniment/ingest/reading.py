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
from muniment.ingest.code.languages.templates import TEMPLATE_READER
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.documents.formats import BINARY_READERS, read_binary_document, read_text_document
from muniment.ingest.documents.html import is_template
from muniment.ingest.files.text import decode, is_bulk_data, is_minified, is_unicode
from muniment.ingest.jobs import FileToRead
from muniment.ingest.masking import mask_file
from muniment.ingest.notes.catalog import DOCUMENT_READERS, NOTE_READERS
from muniment.ingest.notes.embedded_data import without_data_addresses, without_embedded_data
from muniment.ingest.notes.outliner import outline_note
from muniment.ingest.notes.pointers import find_pointers
from muniment.ingest.passages import cut_passages
from muniment.ingest.skips import Skip, Unreadable
from muniment.shared.errors import Unavailable
from muniment.shared.sources import Stat

_SECOND_NS = 10**9
_LONGEST_KEY = 2000
log = logging.getLogger(__name__)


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
        try:
            reading = _read(content, reader, with_passages)
        except Skip:
            raise
        except (ImportError, OSError):  # The file is not to blame, so it must not be skipped for good.
            raise Unavailable(
                "A part of Muniment could not be loaded, as during a reinstall. Try again, or reinstall it."
            ) from None
        except Exception as error:
            log.exception("A reader failed")
            raise Skip(f"its reader failed with {type(error).__name__}") from None
    if any(len(symbol.key) > _LONGEST_KEY for symbol in reading.outline.symbols):
        raise Skip(f"it defines a name of over {_LONGEST_KEY:,} characters, which no answer has room for")
    return reading


def _read(content: bytes, reader: str, with_passages: bool) -> Reading:
    if reader in BINARY_READERS:
        return read_binary_document(content, reader)
    text = _decoded(content)
    reader = _reader_by_content(text, reader)
    reading = (
        read_text_document(text, reader) if reader in DOCUMENT_READERS else _read_text(text, reader, with_passages)
    )
    if not (text.isascii() or is_unicode(content)):
        reading.outline.problems.append("it was read as Windows-1252, so letters may be wrong; save it as UTF-8")
    return reading


def _reader_by_content(text: str, reader: str) -> str:
    """HTML is a document unless it is a template, which is code."""
    return TEMPLATE_READER if reader == "html" and is_template(text) else reader


def _read_text(text: str, reader: str, with_passages: bool) -> Reading:
    text = _prepared(text, reader)
    if is_code_reader(reader):
        interface, outline = outline_code(text, reader)
        outline.pointers = find_pointers(text, outline.symbols)
    else:
        interface, outline = outline_note(text, reader)
    return Reading(interface, outline, cut_passages(text, outline) if with_passages else [])


def text_of(content: bytes, reader: str) -> str:
    """What the reader of a text file is given."""
    text = _decoded(content)
    return _prepared(text, _reader_by_content(text, reader))


def _decoded(content: bytes) -> str:
    if (text := decode(content)) is None:
        raise Skip("binary")
    return text


def _prepared(text: str, reader: str) -> str:
    """Without credentials and embedded pictures."""
    if reader not in NOTE_READERS and is_minified(text):
        raise Skip("minified")
    if reader in ("plain", "text") and is_bulk_data(text):
        raise Skip("bulk data")
    masked = mask_file(text, reader)
    return without_embedded_data(masked) if reader in NOTE_READERS else without_data_addresses(masked)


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
