"""What browsing asks of a worker. Masking, highlighting and rendering all parse, and a parser can stall."""

import os
from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING

from blake3 import blake3

from muniment.features.browse.elements import Element, Runs
from muniment.ingest.jobs import FileToRead, Question
from muniment.shared.file_versions import FileVersion
from muniment.shared.outline import Passage
from muniment.shared.sources import Stat

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace

Text = tuple[list[str], list[str]]
"""Lines, and what a reader should know if they are not the whole file."""
_MOST_CHARS = 2_000_000
_MOST_COLOURED_CHARS = 500_000
_FROM_THE_INDEX = "The file on disk is not the one that was indexed. This is the index's copy, less some punctuation."


class ReadLines(Question[Text]):
    version: FileVersion
    location: bytes

    def answer(self, workspace: "Workspace") -> Text:
        return _text(workspace, self.version, self.location)


class ColourLines(Question[list[Runs]]):
    version: FileVersion
    location: bytes

    def answer(self, workspace: "Workspace") -> list[Runs]:
        from muniment.features.browse.colours import coloured_lines
        from muniment.ingest.reading import cpu_limit

        text = "\n".join(_text(workspace, self.version, self.location)[0])
        if len(text) > _MOST_COLOURED_CHARS:
            return []
        with cpu_limit(workspace.settings.max_parse_seconds):
            return coloured_lines(text, self.version.reader, self.version.place.path)


class RenderNote(Question[tuple[list[Element | str], list[str]]]):
    """A link's target is left as it is written."""

    version: FileVersion
    location: bytes

    def answer(self, workspace: "Workspace") -> tuple[list[Element | str], list[str]]:
        from muniment.features.browse.rendering import render
        from muniment.ingest.reading import cpu_limit

        lines, limits = _text(workspace, self.version, self.location)
        outline = workspace.store.contents.outline(self.version.outline)
        with cpu_limit(workspace.settings.max_parse_seconds):
            return render(lines, self.version.reader, outline, _passages(workspace, self.version)), limits


def _text(workspace: "Workspace", version: FileVersion, location: bytes) -> Text:
    lines, limits = _whole_text(workspace, version, location)
    count = bisect_right(list(accumulate(len(line) + 1 for line in lines)), _MOST_CHARS)
    if count < len(lines):
        limits.append(f"Only the first {count:,} of its {len(lines):,} lines are shown. Open it in your editor.")
    return lines[:count], limits


def _whole_text(workspace: "Workspace", version: FileVersion, location: bytes) -> Text:
    """Only the very bytes that were indexed are read, so that nothing is shown which the rules have not let in."""
    from muniment.ingest.notes.catalog import DOCUMENT_READERS
    from muniment.ingest.notes.embedded_data import OMITTED
    from muniment.ingest.passages import numbered_lines
    from muniment.ingest.reading import cpu_limit, text_of

    is_document = version.reader in DOCUMENT_READERS and version.is_note
    if not is_document and (content := _indexed_bytes(workspace, version, location)) is not None:
        with cpu_limit(workspace.settings.max_parse_seconds):
            text = text_of(content, version.reader)
        return text.replace(OMITTED, "…").removesuffix("\n").split("\n"), []
    lines = numbered_lines(_passages(workspace, version))
    return [lines.get(number, "") for number in range(1, max(lines, default=0) + 1)], [] if is_document else [
        _FROM_THE_INDEX
    ]


def _indexed_bytes(workspace: "Workspace", version: FileVersion, location: bytes) -> bytes | None:
    from muniment.ingest.readers import size_limit
    from muniment.ingest.reading import load
    from muniment.ingest.skips import Skip

    limit = size_limit(version.reader, workspace.settings)
    try:
        content, _ = load(FileToRead(version.place, location, Stat(0, 0, 0, os.lstat(location).st_ino), "", limit, ""))
    except (OSError, Skip):
        return None
    return content if blake3(content).digest() == version.content_hash else None


def _passages(workspace: "Workspace", version: FileVersion) -> list[Passage]:
    contents = workspace.store.contents
    reading = contents.reading_id(version.content_hash, version.reader)
    return contents.passages([reading]).get(reading, [])
