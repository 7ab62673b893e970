"""What a worker reads for drift: notes, the linker, and the text of code, today's or an earlier version's."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from msgspec.structs import replace

from muniment.features.code.shapes import FileShapes
from muniment.features.drift.references import Version, packed, text_lookup
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_code_reader, is_manifest
from muniment.ingest.code.linking import files
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.notes.code_names import Meaning
from muniment.ingest.notes.symbol_names import Target
from muniment.ingest.passages import numbered_lines
from muniment.ingest.readers import reader_for
from muniment.ingest.reading import cpu_limit, text_of
from muniment.ingest.skips import Skip
from muniment.ingest.worker import Workspace
from muniment.shared.git.repository import MissingObject, file_in, open_repository
from muniment.shared.links import EntryPoint, Place
from muniment.shared.notes import Mention, Note

CODE_SPAN = re.compile(r"`++([^`]++)`++")
_PARSED_KEPT = 64
log = logging.getLogger(__name__)


class Sources:
    def __init__(self, workspace: Workspace) -> None:
        self.catalog, self.linker = workspace.linked()
        self.contents, self.settings = workspace.store.contents, workspace.settings
        self.asked: set[str] = set()
        self._memo = Memo()
        self._repository = cache(open_repository)
        self._text = lru_cache(_PARSED_KEPT)(self._read_text)
        self._parse = lru_cache(_PARSED_KEPT)(lambda version: self.parse(*self._text(version)))

    def notes(self, ids: Iterable[int]) -> Iterator[tuple[File, Note, dict[int, str]]]:
        """Each with its outline and its lines. One that was removed a moment ago is left out."""
        found = list(filter(None, map(self.catalog.get, ids)))
        outlines = self.contents.outlines({file.version.outline for file in found})
        self.linker.notes.expect(outline.note for outline in outlines.values() if outline.note)
        for file in found:
            yield (
                file,
                outlines[file.version.outline].note or Note(),
                numbered_lines(self.contents.passages_of([file])[file.id]),
            )

    def view(self, place: Place) -> tuple[Evaluator, files.File]:
        self._collect_lookups()
        evaluator, file = self.linker.code.view(place)
        self._memo = evaluator.facts.memo
        return evaluator, file

    def meaning(self, mention: Mention) -> Meaning:
        self._collect_lookups()
        return self.linker.notes.meaning_of_name(mention, self.asked)

    def take_lookups(self) -> bytes:
        """Those that were made since the last call."""
        self._collect_lookups()
        asked, self.asked = self.asked, set()
        return packed(asked)

    def _collect_lookups(self) -> None:
        """The code linker starts a new record with each view, also one that the notes' linker takes."""
        self.asked |= self._memo.recorded()
        self._memo.start()

    def parsed(self, version: Version) -> FileShapes | None:
        """None if that version is no longer to be had."""
        return self._parse(replace(version, target=Target(version.target.place, "")))

    def has_word(self, place: Place, word: str) -> bool:
        """Outside comments. A file that cannot be parsed may have any word."""
        self.asked.add(text_lookup(place))
        file = self.catalog.at(place)
        version = Version(Target(place, ""), content_hash=file.version.content_hash if file else b"")
        text, _ = self._text(version)
        return not text or (word in text and ((parsed := self._parse(version)) is None or parsed.table.has_word(word)))

    def lines(self, version: Version) -> set[str]:
        return set(self._text(version)[0].split("\n")) - {""}

    def entry_points_with(self, versions: list[Version], declaring: set[Place]) -> list[EntryPoint]:
        """Of these files and of the declaring ones, if the versions were today's."""
        texts = {each.target.place: self._text(each) for each in versions}
        with cpu_limit(self.settings.max_parse_seconds * (len(texts) + 1)):
            old = {place: outline_code(*text) for place, text in texts.items() if text[0]}
        others = [file for file in map(self.catalog.at, declaring - old.keys()) if file]
        outlines = self.contents.outlines({file.version.outline for file in others})
        linked = {file.place: outlines[file.version.outline] for file in others} | {at: old[at][1] for at in old}
        with self.linker.code.as_it_was({place: interface for place, (interface, _) in old.items()}):
            return [each for place in linked for each in self.linker.code.link(place, linked[place]).entry_points]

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
