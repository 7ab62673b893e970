"""Which reader a file gets. The planner asks this of every file, so nothing heavy is imported here."""

from muniment.ingest.code.catalog import code_reader_for, may_be_script
from muniment.ingest.notes.catalog import NOTE_READERS, note_reader_for
from muniment.shared.settings import Settings

READER_VERSION = 2
"""Raise this when the same bytes would give another outline or other passages. Every file is then read again."""


def reader_for(path: str) -> str | None:
    """None for a kind of file that is not indexed, and for a script whose language only its first line tells."""
    return code_reader_for(path) or note_reader_for(path)


def may_have_reader(path: str) -> bool:
    return bool(reader_for(path)) or may_be_script(path)


def size_limit(reader: str, settings: Settings) -> int:
    return settings.max_note_bytes if reader in NOTE_READERS else settings.max_code_bytes
