"""What search can find: a file, an approved fact or a commit message, as a list of passages."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, StrEnum, auto
from functools import cached_property
from pathlib import PurePosixPath

from muniment.features.library.stated_dates import stated_date
from muniment.graph.keywords.languages import DEFAULT_LANGUAGE
from muniment.graph.keywords.terms import analyzer, language_of
from muniment.ingest.code.catalog import code_reader_for, is_manifest, is_test_path
from muniment.ingest.notes.genres import Genre
from muniment.ingest.passages import cut_passages
from muniment.shared.folder_roles import is_vendored_path
from muniment.shared.links import Place
from muniment.shared.outline import Outline, Passage, Symbol

LANGUAGE_SAMPLE_PASSAGES = 4
LABEL_CHARS = 200
SIDE_ROLE_CHARS = 240
WHOLE_DEFINITION_CHARS = 2500
_FRONTMATTER = re.compile(r"\A---\n.*?\n---\n+", re.DOTALL)


class Corpus(StrEnum):
    NOTES = "notes"
    CODE = "code"
    TEXT = "text"
    """Configuration, and code that yields no symbols."""
    MEMORY = "memory"
    COMMITS = "commits"


UNFILED = (Corpus.MEMORY, Corpus.COMMITS)
"""What lies there is no file: it has an address in place of a path, and no vectors."""


class SideRole(Enum):
    """What a question about code is seldom after."""

    TEST = auto()
    HISTORY = auto()
    VENDORED = auto()
    DATA = auto()
    """Configuration, translations and other text that is in no programming language."""


@dataclass(eq=False)
class Document:
    id: int
    place: Place
    corpus: Corpus
    passages: list[Passage]
    title: str = ""
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    properties: dict[str, list[str]] = field(default_factory=dict)
    definitions: dict[int, list[Symbol]] = field(default_factory=dict)
    """The symbols that start in each passage, by its position."""
    side_role: SideRole | None = None
    anchor: str | None = None
    recorded_at: str | None = None
    language: str = field(init=False)
    passage_count: int = field(init=False)
    """Asking for this opens nothing."""

    def __post_init__(self) -> None:
        self.passage_count = len(self.passages)
        sample = self.passages[:LANGUAGE_SAMPLE_PASSAGES] if self.corpus in (Corpus.NOTES, Corpus.MEMORY) else []
        self.language = language_of(" ".join(passage.text for passage in sample)) if sample else DEFAULT_LANGUAGE

    @property
    def name(self) -> str:
        """The file's name, or its folder's where that is what people call it."""
        path = PurePosixPath(self.place.path)
        return path.parent.name if path.stem in ("index", "__init__", "mod") and path.parent.name else path.stem

    @cached_property
    def stated_date(self) -> date | None:
        return stated_date(self.properties, self.place.path)

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """By key."""
        return {symbol.key: symbol for symbols in self.definitions.values() for symbol in symbols}

    def position_of(self, line: int) -> int:
        """Of the passage that holds a line, or else of the nearest after it."""
        return min(bisect_left(self.passages, line, key=lambda passage: passage.end), len(self.passages) - 1)

    def whole_definition(self, position: int) -> range:
        """The positions of all the passages of a definition that was cut, unless it is too long to quote whole."""
        whole = self.run_around(position, 0, len(self.passages) - 1)
        is_short = sum(len(self.passages[each].text) for each in whole) <= WHOLE_DEFINITION_CHARS
        return whole if is_short else range(position, position + 1)

    def run_around(self, position: int, lowest: int, highest: int) -> range:
        """A passage and its neighbours within these bounds that belong to the same definition."""
        passages, first, last = self.passages, position, position
        if key := passages[position].symbol_key:
            while first > max(lowest, 0) and passages[first - 1].symbol_key == key:
                first -= 1
            while last < min(highest, len(passages) - 1) and passages[last + 1].symbol_key == key:
                last += 1
        return range(first, last + 1)

    def heading(self, passage: Passage) -> str:
        """Where the passage stands, as a reader would be told."""
        title = self.title or self.name
        return (passage.context if passage.context.startswith(title) else f"{title} {passage.context}")[:LABEL_CHARS]

    def terms(self, passage: Passage) -> str:
        """What a passage is found by."""
        return analyzer(self.language).terms(f"{self.labels(passage)} {passage.text}")

    def labels(self, passage: Passage) -> str:
        """Its headings, and its document's path and names."""
        path, aliases = self._labels_of_all
        title = "" if passage.context.startswith(self.title) else self.title
        return f"{path} {title[:LABEL_CHARS]} {aliases} {passage.context[:LABEL_CHARS]}"

    @cached_property
    def _labels_of_all(self) -> tuple[str, str]:
        path = "" if self.corpus in UNFILED else self.place.path.rpartition(".")[0] or self.place.path
        return path, " ".join(self.aliases)[:LABEL_CHARS]


def corpus_of(is_note: bool, symbol_count: int) -> Corpus:
    return Corpus.NOTES if is_note else Corpus.CODE if symbol_count else Corpus.TEXT


def file_document(
    id: int, place: Place, corpus: Corpus, outline: Outline, passages: list[Passage], genre: Genre | None = None
) -> Document:
    document = Document(id, place, corpus, passages, side_role=side_role_of(place.path, corpus, genre))
    if note := outline.note:
        document.title, document.aliases = note.title, note.aliases
        document.tags, document.properties = note.tags, note.properties
    document.definitions = definitions_by_position(passages, outline.symbols)
    return document


def definitions_by_position(passages: list[Passage], symbols: list[Symbol]) -> dict[int, list[Symbol]]:
    ends, definitions = [passage.end for passage in passages], dict[int, list[Symbol]]()
    for symbol in symbols:
        definitions.setdefault(bisect_left(ends, symbol.start), []).append(symbol)
    return definitions


def side_role_of(path: str, corpus: Corpus, genre: Genre | None = None) -> SideRole | None:
    if is_vendored_path(path):
        return SideRole.VENDORED
    if corpus is Corpus.NOTES:
        return SideRole.HISTORY if genre is Genre.HISTORY else None
    if is_test_path(path):
        return SideRole.TEST
    reader = code_reader_for(path)
    return SideRole.DATA if corpus is Corpus.TEXT and (reader is None or is_manifest(reader)) else None


def fact_document(uri: str, title: str, text: str, anchor: str, approved_at: str) -> Document:
    """An approved fact. It is made anew for each question and has no vector, so erasing it leaves nothing here."""
    passages = cut_passages(text, Outline())
    return Document(0, Place("", uri), Corpus.MEMORY, passages, title, anchor=anchor, recorded_at=approved_at)


def commit_document(id: int, commit: str, message: str, anchor: str | None, authored_at: str) -> Document:
    passages, place = cut_passages(message, Outline()), Place("", f"commit:{commit}")
    return Document(
        id, place, Corpus.COMMITS, passages, side_role=SideRole.HISTORY, anchor=anchor, recorded_at=authored_at
    )


def meaning_text(passage: Passage, path: str, corpus: Corpus) -> str:
    """What is embedded. It leaves out the path, so that a renamed file keeps its vectors."""
    # Frontmatter is alike in all notes, and would make them all seem related.
    body = _FRONTMATTER.sub("", passage.text) if passage.start == 1 else passage.text
    text = f"{passage.context[:LABEL_CHARS]}\n{body}".strip()
    # Tests and vendored code are often half of all text. Their names and first lines say most of what they are about.
    return " ".join(text.split())[:SIDE_ROLE_CHARS] if corpus is Corpus.CODE and side_role_of(path, corpus) else text
