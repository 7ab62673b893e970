"""Read old and present versions of files, each at most once."""

from functools import cache

from muniment.features.code.shapes import FileShapes
from muniment.graph.contents import Contents
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.documents.notebook import without_commands
from muniment.ingest.jobs import OldVersion
from muniment.ingest.passages import numbered_lines


class VersionReader:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.shapes = cache(self._read_shapes)
        self.symbols = cache(lambda outline: contents.outline(outline).symbols)

    def _read_shapes(self, version: OldVersion) -> FileShapes:
        """From the index's own text, which the edges' line numbers are sure to fit."""
        reading = self._contents.reading_id(version.content_hash, version.reader)
        passages = self._contents.passages([reading]).get(reading, [])
        lines = numbered_lines([each for each in passages if each.is_code_cell] or passages)
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
        return FileShapes(without_commands(text) if version.reader == "notebook" else text, self.language(version))

    def language(self, version: OldVersion) -> str:
        """A notebook or a template tells its language only by its content."""
        if is_code_reader(version.reader):
            return version.reader
        return self._contents.interfaces([version.outline])[version.outline].reader
