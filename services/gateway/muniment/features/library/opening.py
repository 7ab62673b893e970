"""The documents of a vault's files, whose passages and symbols stay sealed in the store until they are asked for."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

from msgspec import Struct

from muniment.features.library.documents import Document, SideRole, corpus_of, definitions_by_position
from muniment.graph.catalog import File
from muniment.graph.contents import Contents
from muniment.shared.clock import timestamp
from muniment.shared.outline import Passage, Symbol
from muniment.shared.recent import Recent
from muniment.shared.settings import MIB

_KEPT_PASSAGE_BYTES = 96 * MIB
_KEPT_SYMBOL_BYTES = 64 * MIB
_PASSAGE_BYTES = 300
"""What one takes in memory beside its text."""
_SYMBOL_BYTES = 450


class IndexedNote(Struct, array_like=True, gc=False):
    title: str
    aliases: list[str]
    tags: list[str]
    properties: dict[str, list[str]]
    stated_date: date | None


class IndexedFile(Struct, array_like=True, gc=False):
    """What is stored with a shard of each of its files: all that a filter or a ranking asks of one that is not open."""

    id: int
    action: bytes
    """Which version of it this is."""
    passage_count: int
    language: str
    side_role: SideRole | None
    note: IndexedNote | None


class Opener:
    """Keeps what was opened last, up to a limit."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._passages: Recent[bytes, list[Passage]] = Recent(_KEPT_PASSAGE_BYTES)
        self._definitions: Recent[bytes, dict[int, list[Symbol]]] = Recent(_KEPT_SYMBOL_BYTES)

    def open(self, documents: Sequence[Document]) -> None:
        closed = [each for each in documents if isinstance(each, StoredDocument) and "passages" not in vars(each)]
        for document, passages in zip(closed, self.passages([each.file for each in closed]), strict=True):
            document.passages = passages

    def passages(self, files: Sequence[File]) -> list[list[Passage]]:
        found = {file.id: passages for file in files if (passages := self._passages.get(file.action))}
        missing = [file for file in files if file.id not in found]
        found |= self._contents.passages_of(missing)
        for file in missing:
            if passages := found[file.id]:
                size = sum([len(each.text) for each in passages]) + len(passages) * _PASSAGE_BYTES
                self._passages.put(file.action, passages, size)
        return [found[file.id] for file in files]

    def definitions(self, files: Sequence[File]) -> list[dict[int, list[Symbol]]]:
        found = {file.id: definitions for file in files if (definitions := self._definitions.get(file.action))}
        if missing := [file for file in files if file.version.symbol_count and file.id not in found]:
            outlines = self._contents.logged.get({file.version.outline for file in missing})
            for file, passages in zip(missing, self.passages(missing), strict=True):
                found[file.id] = definitions_by_position(passages, outlines[file.version.outline].symbols)
                if passages:
                    self._definitions.put(file.action, found[file.id], file.version.symbol_count * _SYMBOL_BYTES)
        return [found.get(file.id, {}) for file in files]


class StoredDocument(Document):
    """It is made for one question, and keeps what it has opened for that long."""

    def __init__(self, file: File, indexed: IndexedFile, opener: Opener) -> None:
        self.file, self._opener = file, opener
        self.id, self.place = file.id, file.place
        self.corpus = corpus_of(file.version.is_note, file.version.symbol_count)
        self.passage_count, self.language, self.side_role = indexed.passage_count, indexed.language, indexed.side_role
        note = indexed.note or _NO_NOTE
        self.title, self.aliases, self.tags, self.properties = note.title, note.aliases, note.tags, note.properties
        self.stated_date = note.stated_date

    @cached_property
    def passages(self) -> list[Passage]:  # type: ignore[override]
        return self._opener.passages([self.file])[0]

    @cached_property
    def definitions(self) -> dict[int, list[Symbol]]:  # type: ignore[override]
        return self._opener.definitions([self.file])[0]

    @cached_property
    def anchor(self) -> str:  # type: ignore[override]
        return self.file.action.hex()

    @cached_property
    def recorded_at(self) -> str:  # type: ignore[override]
        return timestamp(self.file.clock)


_NO_NOTE = IndexedNote("", [], [], {}, None)
