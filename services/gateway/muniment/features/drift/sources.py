"""Read the text of notes and of code, today's or an earlier version's, in a worker."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from msgspec.structs import replace

from muniment.features.code.shapes import FileShapes
from muniment.features.drift.references import Version
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_code_reader, is_manifest, is_test_path
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.notes.symbol_names import Target
from muniment.ingest.passages import numbered_lines
from muniment.ingest.readers import reader_for
from muniment.ingest.reading import cpu_limit, text_of
from muniment.ingest.skips import Skip
from muniment.ingest.worker import Workspace
from muniment.shared.batches import batched
from muniment.shared.git.repository import MissingObject, file_in, open_repository
from muniment.shared.links import EntryPoint, Place
from muniment.shared.notes import Note
from muniment.shared.outline import Interface

CODE_SPAN = re.compile(r"`++([^`]++)`++")
_QUOTED = re.compile(r"""(?:["'](?=\w++["'])|(?<=[ (\[]):)(\w++)""")
_PARSED_KEPT = 64
_FILES_AT_ONCE = 200
log = logging.getLogger(__name__)


class Sources:
    def __init__(self, workspace: Workspace) -> None:
        self.catalog, self.linker = workspace.linked()
        self.contents, self.settings = workspace.store.contents, workspace.settings
        self._repository = cache(open_repository)
        self._text = lru_cache(_PARSED_KEPT)(self._read_text)
        self._parse = lru_cache(_PARSED_KEPT)(lambda version: self.parse(*self._text(version)))

    def notes(self, ids: Iterable[int]) -> Iterator[tuple[File, Note, dict[int, str]]]:
        """Each with its outline and its lines. One that was removed a moment ago is left out."""
        for batch in batched(list(filter(None, map(self.catalog.get, ids))), _FILES_AT_ONCE):
            outlines, passages = (
                self.contents.outlines({e.version.outline for e in batch}),
                self.contents.passages_of(batch),
            )
            for file in batch:
                yield file, outlines[file.version.outline].note or Note(), numbered_lines(passages[file.id])

    def parsed(self, version: Version) -> FileShapes | None:
        """None if that version is no longer to be had."""
        return self._parse(replace(version, target=Target(version.target.place, "")))

    def has_word(self, place: Place, word: str) -> bool:
        """Outside comments. A file that cannot be parsed may have any word."""
        file = self.catalog.at(place)
        version = Version(Target(place, ""), content_hash=file.version.content_hash if file else b"")
        text, _ = self._text(version)
        return not text or (word in text and ((parsed := self._parse(version)) is None or parsed.table.has_word(word)))

    def quoted(self, words: set[str]) -> set[str]:
        """Those that are a whole string, or a symbol of Ruby's, somewhere outside the tests."""
        files = [each for each in self.catalog.all() if not (each.version.is_note or is_test_path(each.place.path))]
        batches = (
            self.contents.passages_of(batch).values() for batch in batched(files if words else [], _FILES_AT_ONCE)
        )
        texts = (passage.text for batch in batches for passages in batch for passage in passages)
        return {word for text in texts for word in words.intersection(_QUOTED.findall(text))}

    def lines(self, version: Version) -> set[str]:
        return set(self._text(version)[0].split("\n")) - {""}

    def entry_points_with(self, versions: list[Version], declaring: set[Place]) -> list[EntryPoint]:
        """Of these files and of the declaring ones, if the versions were today's."""
        texts = {each.target.place: self._text(each) for each in versions}
        with cpu_limit(self.settings.max_parse_seconds * (len(texts) + 1)):
            old = {place: outline_code(*text) for place, text in texts.items() if text[0]}
        files = [file for file in map(self.catalog.at, declaring - old.keys()) if file]
        outlines = self.contents.outlines({file.version.outline for file in files})
        linked = {file.place: outlines[file.version.outline] for file in files} | {at: old[at][1] for at in old}
        with self.standing_in({place: interface for place, (interface, _) in old.items()}):
            return [each for place in linked for each in self.linker.code.link(place, linked[place]).entry_points]

    @contextmanager
    def standing_in(self, interfaces: dict[Place, Interface]) -> Iterator[None]:
        """The linker is left as it was found."""
        outlines = {file.place: file.version.outline for file in map(self.catalog.at, interfaces) if file}
        present = self.contents.interfaces(set(outlines.values()))
        for place, interface in interfaces.items():
            self.linker.code.put(place, interface)
        yield  # After a failure, the worker drops its linker.
        for place in interfaces:
            self.linker.code.put(place, present[outlines[place]] if place in outlines else None)

    def parse(self, text: str, reader: str) -> FileShapes | None:
        """One sample or old version that a reader fails on must not stop the whole report."""
        try:
            with cpu_limit(self.settings.max_parse_seconds):
                return FileShapes(text, reader) if text else None
        except Exception:
            log.exception("A reader failed")
            return None

    def _read_text(self, version: Version) -> tuple[str, str]:
        """With its reader. It is empty if it is no code, or no longer to be had."""
        file = self.catalog.at(version.target.place)
        reader = file.version.reader if file else reader_for(version.target.place.path) or ""
        if not is_code_reader(reader) or is_manifest(reader):
            return "", reader
        if not version.commit:
            reading = self.contents.reading_id(version.content_hash, reader)
            lines = numbered_lines(self.contents.passages([reading]).get(reading, []))
            return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1)), reader
        try:
            content = file_in(self._repository(version.top), version.commit, version.path, self.settings.max_code_bytes)
            return text_of(content or b"", reader), reader
        except (Skip, MissingObject):
            return "", reader
