"""Read what one version of a file, old or present, says about how its functions and types are called."""

import re
from functools import cache

from muniment.graph.contents import Contents
from muniment.ingest.jobs import OldVersion
from muniment.ingest.passages import numbered_lines
from muniment.ingest.review.fields import ClassBody, read_class
from muniment.ingest.review.lists import Signature, Source
from muniment.shared.history import State
from muniment.shared.outline import Symbol

_CONSTRUCTORS = ("init", "constructor", "this", "<init>")


class VersionReader:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._lines = cache(self._read_lines)
        self.source = cache(self._parse)
        self.class_body = cache(self._read_class)
        self.symbols = cache(lambda outline: contents.outline(outline).symbols)

    def signatures(self, function: State, version: OldVersion) -> list[Signature]:
        """Of the function and its overloads. None at all if any of them cannot be read."""
        overloads = [each for each in self.symbols(version.outline) if each.qualified_name == function.qualified_name]
        return self._read_lists(overloads, version)

    def constructors(self, type: State, version: OldVersion) -> list[Signature]:
        """Of a type that lists parameters after its name, as a record does: that list and the other constructors."""
        symbols = self.symbols(version.outline)
        has_list = re.compile(rf"\b(?:{re.escape(type.name)}|constructor) ?(?:<[^()]*>|\[[^()]*\])?\(").search
        primary = [each for each in symbols if each.key == type.key and has_list(each.signature)]
        names = [f"{type.qualified_name}.{name}" for name in (type.name, *_CONSTRUCTORS)]
        others = [each for each in symbols if each.qualified_name in names and "(" in each.signature]
        return self._read_lists(primary + others, version) if primary else []

    def _read_lists(self, symbols: list[Symbol], version: OldVersion) -> list[Signature]:
        found = []
        for each in symbols:
            owner = each.qualified_name.rpartition(".")[0].rpartition(".")[2]
            is_as_written = each.kind == "fn" and each.name.isidentifier()
            spellings = (each.name,) if is_as_written else (each.name, owner or each.name, *_CONSTRUCTORS)
            lists = (self.source(version).signature(name, each.start, each.end) for name in spellings)
            found.append(next(filter(None, lists), None))
        return [signature for signature in found if signature] if all(found) else []

    def _read_class(self, key: str, version: OldVersion) -> ClassBody | None:
        symbols = self.symbols(version.outline)
        owner = next((each for each in symbols if each.key == key), None)
        return read_class(owner, symbols, self._lines(version)) if owner else None

    def _read_lines(self, version: OldVersion) -> dict[int, str]:
        """From the index's own text, which the edges' line numbers are sure to fit."""
        contents = self._contents
        reading = contents.reading_id(version.content_hash, version.reader)
        return numbered_lines(contents.passages([reading]).get(reading, []))

    def _parse(self, version: OldVersion) -> Source:
        lines = self._lines(version)
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
        return Source(text, version.reader)
