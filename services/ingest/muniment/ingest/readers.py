"""Which reader a file gets. The planner asks this of every file, so nothing heavy is imported here."""

from muniment.ingest.code.catalog import code_reader_for
from muniment.ingest.notes.catalog import note_reader_for
from muniment.shared.settings import Settings
from muniment.shared.sources import Role

READER_VERSION = 1
"""Raise this when the same bytes would give another outline or other passages. Every file is then read again."""

TEXT = "text"


def reader_for(path: str, role: Role) -> str | None:
    """None for a file that is not indexed in a root with this role."""
    if reader := code_reader_for(path):
        return None if role == "docs" else reader
    reader = note_reader_for(path)
    return None if role == "code" and reader != TEXT else reader


def is_note_reader(path: str, reader: str) -> bool:
    return reader != TEXT and code_reader_for(path) is None


def size_limit(path: str, reader: str, settings: Settings) -> int:
    return settings.max_note_bytes if is_note_reader(path, reader) else settings.max_code_bytes
