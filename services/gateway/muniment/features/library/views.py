"""What one question sees of a library. Files are chosen by masks, and a document is made only when it is touched."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress
from typing import Any, NamedTuple

import numpy as np
from immutables import Map
from numpy.typing import NDArray

from muniment.engine.snapshot import HiddenFolders
from muniment.features.library.documents import Corpus, Document, SideRole
from muniment.features.library.parts import LANGUAGES, SECTIONS, Part
from muniment.graph.keywords.index import Address, Forms, KeywordIndex, KeywordView, Mask, Shards
from muniment.graph.keywords.languages import DEFAULT_LANGUAGE
from muniment.shared.links import Place

Admits = Callable[[Document], bool]
Open = Callable[[Sequence[Document]], None]
"""Fetches the passages of many documents at once."""
SideRoles = Collection[SideRole | None]
"""None stands for the documents that have no side role."""

_ALL_ROLES = (None, *SideRole)


class PassageRef(NamedTuple):
    """One passage of one document."""

    document: Document
    position: int


class Narrowing(NamedTuple):
    folders: Sequence[Place] | None = None
    """If given, only what lies within one of them."""
    admits_note: Admits | None = None
    """Only notes have tags, properties and dates, so no other file is looked at."""
    has_only_notes: bool = False


class Layout:
    """A library at one moment. Its files are numbered through all its parts, outdated ones included."""

    def __init__(self, live: dict[Part, Mask] | None = None, slots: Map[int, tuple[Part, int]] | None = None) -> None:
        self.live = live or {}
        """For each part, which of its files are current."""
        self.slots = slots or Map()
        """By each current file's id."""
        self.parts = list(self.live)
        self.firsts = list(accumulate((len(part.ids) for part in self.parts), initial=0))[:-1]
        self.first_of = dict(zip(self.parts, self.firsts, strict=True))

    def column(self, of_part: Callable[[Part], NDArray[Any]], kind: type) -> NDArray[Any]:
        return np.concatenate([np.zeros(0, kind), *map(of_part, self.parts)])

    def part_and_slot(self, number: int) -> tuple[Part, int]:
        at = bisect_right(self.firsts, number) - 1
        return self.parts[at], number - self.firsts[at]

    @cached_property
    def is_live(self) -> Mask:
        return self.column(self.live.__getitem__, bool)

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return self.column(lambda part: part.ids, np.int64)

    @cached_property
    def sections(self) -> NDArray[np.uint8]:
        return self.column(lambda part: part.sections, np.uint8)

    @cached_property
    def languages(self) -> NDArray[np.uint8]:
        return self.column(lambda part: part.languages, np.uint8)

    @cached_property
    def places(self) -> list[Place]:
        return list(chain.from_iterable(part.places for part in self.parts))

    @cached_property
    def shards(self) -> Shards:
        passage_counts = self.column(lambda part: part.shard.passage_counts, np.int64)
        term_counts = self.column(lambda part: part.shard.term_counts, np.int64)
        return Shards([part.shard for part in self.parts], self.firsts, passage_counts, term_counts)


class Contents:
    """All that one caller may see. Hidden files have no bearing on anything that it gives, not even on a score."""

    def __init__(self, layout: Layout, open: Open, hidden: HiddenFolders, sees: Admits | None) -> None:
        self.layout = layout
        self.open = open
        self._documents: dict[int, Document] = {}
        self.numbers: dict[Document, int] = {}
        seen = layout.is_live & layout.column(lambda part: part.unhidden(hidden), bool) if hidden else layout.is_live
        self._seen = self._admitted(seen, sees) if sees else seen

    @property
    def is_empty(self) -> bool:
        return not self._seen.any()

    @cached_property
    def languages(self) -> list[str]:
        """The commonest first."""
        counts = np.bincount(self.layout.languages[self._seen])
        return [LANGUAGES[at] for at in np.argsort(-counts, kind="stable") if counts[at]] or [DEFAULT_LANGUAGE]

    @cached_property
    def index(self) -> KeywordIndex:
        return KeywordIndex(self.layout.shards, self._seen, self.layout.places.__getitem__)

    def numbered(self, number: int) -> Document:
        """It is the same object each time."""
        if number not in self._documents:
            part, slot = self.layout.part_and_slot(number)
            document = self._documents[number] = part.document_at(slot)
            self.numbers[document] = number
        return self._documents[number]

    def document(self, id: int, among: Mask | None = None) -> Document | None:
        if found := self.layout.slots.get(id):
            number = self.layout.first_of[found[0]] + found[1]
            if (self._seen if among is None else among)[number]:
                return self.numbered(number)
        return None

    def view(self, corpora: Collection[Corpus], narrowings: Sequence[Narrowing] = ()) -> "View":
        files = self._seen & self.in_sections(corpora, _ALL_ROLES)
        for each in narrowings:
            if (folders := each.folders) is not None:
                files &= self._within(folders)
            if each.has_only_notes:
                files &= self._is_note
        for admits in filter(None, (each.admits_note for each in narrowings)):
            files = files & ~self._is_note | self._admitted(files & self._is_note, admits)
        return View(self, corpora, files)

    def in_sections(self, corpora: Collection[Corpus], side_roles: SideRoles) -> Mask:
        is_chosen = np.zeros(len(SECTIONS), bool)
        is_chosen[[SECTIONS[corpus, side_role] for corpus in corpora for side_role in side_roles]] = True
        return is_chosen[self.layout.sections]

    @cached_property
    def _is_note(self) -> Mask:
        return self.in_sections([Corpus.NOTES], _ALL_ROLES)

    def _within(self, folders: Sequence[Place]) -> Mask:
        return self.layout.column(lambda part: part.within(folders), bool)

    def _admitted(self, files: Mask, admits: Admits) -> Mask:
        admitted = files.copy()
        admitted[files] = [admits(self.numbered(number)) for number in np.flatnonzero(files).tolist()]
        return admitted


class View:
    """The part of a library that one search is about."""

    def __init__(self, contents: Contents, corpora: Collection[Corpus], files: Mask) -> None:
        self.contents = contents
        self.corpora = corpora
        self.keywords = KeywordView(contents.index, files)
        self._files = files

    def narrowed(self, corpora: Collection[Corpus], side_roles: SideRoles = _ALL_ROLES) -> "View":
        """The part of this view that lies in some of its corpora."""
        return View(self.contents, corpora, self._files & self.contents.in_sections(corpora, side_roles))

    def ids(self) -> Collection[int] | None:
        """Of its documents. None if those are all that the library has in its corpora."""
        layout = self.contents.layout
        is_whole = np.array_equal(self._files, layout.is_live & self.contents.in_sections(self.corpora, _ALL_ROLES))
        return None if is_whole else layout.ids[self._files].tolist()

    def ids_with_all(self, words: Sequence[Forms]) -> list[int]:
        """Of the documents that have each word in some passage."""
        ids: list[int] = self.contents.layout.ids[self.keywords.files_with_all(words)].tolist()
        return ids

    def holding(self, refs: Sequence[PassageRef], words: Sequence[Forms]) -> Mask:
        """A row for each word, which tells for each of these passages of the view whether it has that."""
        numbers = self.contents.numbers
        return self.keywords.holding([Address(numbers[document], position) for document, position in refs], words)

    def document(self, id: int) -> Document | None:
        return self.contents.document(id, self._files)

    def places(self) -> list[Place]:
        """Of the documents that have any text."""
        return list(compress(self.contents.layout.places, self._with_text.tolist()))

    def documents(self) -> list[Document]:
        """Those that have any text. This costs an object for each, so narrow a large view first."""
        return list(map(self.contents.numbered, np.flatnonzero(self._with_text).tolist()))

    def count_of(self, ids: Collection[int]) -> int:
        """How many of these files it has that have any text."""
        return int(np.isin(self.contents.layout.ids[self._with_text], np.fromiter(ids, np.int64, len(ids))).sum())

    def named(self, names: Collection[str]) -> list[Document]:
        """The documents with any of these file names."""
        endings, places = tuple(names), self.contents.layout.places if names else []
        numbers = (number for number, (_, path) in enumerate(places) if path.endswith(endings))
        return [
            self.contents.numbered(number)
            for number in numbers
            if self._files[number] and places[number].path.rpartition("/")[2] in names
        ]

    def open(self, documents: Iterable[Document]) -> list[Document]:
        """Fetch their passages at once. A document is left out if the cache has lost them since it was indexed."""
        self.contents.open(distinct := list(dict.fromkeys(documents)))
        return [each for each in distinct if len(each.passages) == each.passage_count]

    def refs(self, scores: dict[Address, float]) -> dict[PassageRef, float]:
        """Their documents are opened."""
        refs = {PassageRef(self.contents.numbered(file), position): score for (file, position), score in scores.items()}
        opened = set(self.open(ref.document for ref in refs))
        return {ref: score for ref, score in refs.items() if ref.document in opened}

    @property
    def _with_text(self) -> Mask:
        return self._files & (self.contents.layout.shards.passage_counts > 0)
