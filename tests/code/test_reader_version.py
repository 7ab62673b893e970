"""Readings are cached by content and `READER_VERSION`, so a reader that changes without it leaves stale outlines."""

from muniment.ingest.code.catalog import code_formats
from muniment.ingest.notes.catalog import NOTE_READERS
from muniment.ingest.readers import READER_VERSION, reader_for
from tests.support.reader_digests import COMMAND, changed_since, digests, recorded, samples


def test_no_reader_changes_without_the_version():
    record, current = recorded(), digests()
    if record["version"] == READER_VERSION:
        assert changed_since(record, current) == [], f"Raise READER_VERSION, and run `{COMMAND}`."
    assert record == {"version": READER_VERSION, "digests": current}, f"Run `{COMMAND}`."


def test_every_reader_of_text_has_a_sample():
    readers = {*(format.name for format in code_formats()), *NOTE_READERS, "text"} - {"pdf", "word"}
    assert readers == set(map(reader_for, samples()))
