"""Read old and present versions of files, each at most once."""

from functools import cache

from muniment.graph.contents import Contents
from muniment.ingest.jobs import OldVersion
from muniment.ingest.passages import numbered_lines
from muniment.ingest.review.shapes import FileShapes


class VersionReader:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.shapes = cache(self._read_shapes)
        self.symbols = cache(lambda outline: contents.outline(outline).symbols)

    def _read_shapes(self, version: OldVersion) -> FileShapes:
        """From the index's own text, which the edges' line numbers are sure to fit."""
        reading = self._contents.reading_id(version.content_hash, version.reader)
        lines = numbered_lines(self._contents.passages([reading]).get(reading, []))
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
        return FileShapes(text, version.reader)
