"""What browsing asks of a worker. Masking, highlighting and rendering all parse, and a parser can stall."""

import os
from typing import TYPE_CHECKING

from blake3 import blake3

from muniment.features.browse.elements import Element, Runs
from muniment.ingest.jobs import FileToRead, Question
from muniment.shared.file_versions import FileVersion
from muniment.shared.outline import Passage
from muniment.shared.sources import Stat

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace

Text = tuple[list[str], bool]
"""Lines, and whether they are all there. The index does not keep lines between passages that hold no word."""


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

        lines, _ = _text(workspace, self.version, self.location)
        with cpu_limit(workspace.settings.max_parse_seconds):
            return coloured_lines("\n".join(lines), self.version.reader, self.version.place.path)


class RenderNote(Question[tuple[list[Element | str], bool]]):
    """A link's target is left as it is written."""

    version: FileVersion
    location: bytes

    def answer(self, workspace: "Workspace") -> tuple[list[Element | str], bool]:
        from muniment.features.browse.rendering import render
        from muniment.ingest.reading import cpu_limit

        lines, is_whole = _text(workspace, self.version, self.location)
        outline = workspace.store.contents.outline(self.version.outline)
        with cpu_limit(workspace.settings.max_parse_seconds):
            return render(lines, self.version.reader, outline, _passages(workspace, self.version)), is_whole


def _text(workspace: "Workspace", version: FileVersion, location: bytes) -> Text:
    """Only the very bytes that were indexed are read, so that nothing is shown which the rules have not let in."""
    from muniment.ingest.notes.catalog import DOCUMENT_READERS
    from muniment.ingest.notes.embedded_data import OMITTED
    from muniment.ingest.passages import numbered_lines
    from muniment.ingest.reading import cpu_limit, text_of

    is_document = version.reader in DOCUMENT_READERS and version.is_note
    if not is_document and (content := _indexed_bytes(workspace, version, location)) is not None:
        with cpu_limit(workspace.settings.max_parse_seconds):
            text = text_of(content, version.reader)
        return text.replace(OMITTED, "…").removesuffix("\n").split("\n"), True
    lines = numbered_lines(_passages(workspace, version))
    return [lines.get(number, "") for number in range(1, max(lines, default=0) + 1)], is_document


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
