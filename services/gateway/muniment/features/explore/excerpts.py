"""The source lines that an answer quotes, kept within its room. It knows nothing of why a line was chosen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from muniment.features.library.documents import Document
from muniment.ingest.passages import numbered_lines
from muniment.shared.outline import Symbol
from muniment.shared.terminal import one_line

GAP = "⋮"
# Its heading, its fence, and its receipt further down.
_FILE_BYTES = 80
_GAP_BYTES = 4
_DECORATOR_LINES = 12


@dataclass(frozen=True)
class Span:
    document: Document
    start: int
    end: int
    symbol: Symbol | None = field(default=None, compare=False)
    """The definition that these lines are, or are part of."""

    def __str__(self) -> str:
        return f"{self.document.place.path}:{self.start}-{self.end}"


def span_of_passages(document: Document, positions: range) -> Span:
    first, last = document.passages[positions[0]], document.passages[positions[-1]]
    return Span(document, first.start, last.end, document.symbols.get(first.symbol_key))


def span_of_symbol(document: Document, symbol: Symbol) -> Span:
    """With the comments above it."""
    own = (passage.start for passage in document.passages if passage.symbol_key == symbol.key)
    return Span(document, min(next(own, symbol.start), symbol.start), symbol.end, symbol)


def span_of_file(document: Document) -> Span:
    return Span(document, 1, document.passages[-1].end if document.passages else 1)


def symbol_at(document: Document, line: int) -> Symbol | None:
    """The innermost function around a line, or else the innermost definition of any kind."""
    around = (symbol for symbol in document.symbols.values() if symbol.start <= line <= symbol.end)
    return min(around, key=lambda symbol: (symbol.kind != "fn", symbol.end - symbol.start), default=None)


class QuotedFile:
    def __init__(self, document: Document, names_source: bool) -> None:
        self.document = document
        self.heading = one_line(f"# {document.place.path}" + f" (in {document.place.source})" * names_source)
        if any(passage.part for passage in document.passages):
            self.heading += " (the document's text, not its bytes)"
        self.shown: set[int] = set()

    @cached_property
    def lines(self) -> dict[int, str]:
        """Lines between passages are not stored. They are blank or, between two definitions, may close a block."""
        lines = numbered_lines(self.document.passages)
        for before, after in pairwise(self.document.passages):
            if before.symbol_key and before.symbol_key == after.symbol_key and after.start - before.end == 2:
                lines[before.end + 1] = ""
        return lines

    def row(self, number: int) -> str:
        return f"{number}\t{one_line(self.lines[number])}"

    def rows(self) -> Iterator[str]:
        is_skipping = False
        for number, text in sorted(self.lines.items()):
            if number in self.shown:
                if is_skipping:
                    yield GAP
                yield self.row(number)
                is_skipping = False
            elif text.strip():
                is_skipping = True
        if is_skipping:
            yield GAP

    def opening_line(self, symbol: Symbol) -> int:
        """The line that names a definition, which decorators may precede."""
        numbers = range(symbol.start, min(symbol.start + _DECORATOR_LINES, symbol.end) + 1)
        return next((number for number in numbers if symbol.name in self.lines.get(number, "")), symbol.start)


class Excerpts:
    """Files stand in the order in which they were first quoted, and their lines in their own order."""

    def __init__(self, room: int, has_several_roots: bool) -> None:
        self.room = room
        self._has_several_roots = has_several_roots
        self.spans: list[Span] = []
        """What is quoted whole or in part, in the order in which it was added."""
        self.left_out: list[Span] = []
        self._files: dict[Document, QuotedFile] = {}
        self._considered: dict[Document, QuotedFile] = {}

    @property
    def files(self) -> list[QuotedFile]:
        return list(self._files.values())

    def add(self, span: Span, at_most: int | None = None) -> bool:
        """Quote all of a span if it fits the room, and `at_most` bytes."""
        return self._add(span, range(span.start, span.end + 1), at_most)

    def add_around(self, span: Span, line: int, at_most: int) -> None:
        """Quote as much of a span as `at_most` bytes hold, nearest to one of its lines first."""
        if self.add(span, at_most):
            return
        file, numbers = self._file(span.document), []
        room = min(at_most, self.room) - self._cost(file, self._with_openings(file, span, [])) - 2 * _GAP_BYTES
        for number in sorted(range(span.start, span.end + 1), key=lambda number: abs(number - line)):
            if number in file.lines and number not in file.shown and (room := room - _size(file, number)) < 0:
                break
            numbers.append(number)
        if numbers:
            self._add(span, numbers, None)
        self.left_out.append(span)

    def put_first(self, documents: list[Document]) -> None:
        self._files = {each: self._files[each] for each in documents if each in self._files} | self._files

    def rest_of(self, span: Span) -> Span | None:
        """From the first to the last of a span's lines that are not shown."""
        file = self._file(span.document)
        rest = [n for n in range(span.start, span.end + 1) if n not in file.shown and file.lines.get(n, "").strip()]
        return replace(span, start=rest[0], end=rest[-1]) if rest else None

    def _add(self, span: Span, numbers: Iterable[int], at_most: int | None) -> bool:
        file = self._file(span.document)
        new = self._with_openings(file, span, numbers)
        cost = self._cost(file, new)
        if cost > self.room or (at_most is not None and cost > at_most):
            return False
        self.room -= cost
        file.shown |= new
        self._files[span.document] = file
        self.spans.append(span)
        return True

    def _file(self, document: Document) -> QuotedFile:
        if document not in self._considered:
            self._considered[document] = QuotedFile(document, self._has_several_roots)
        return self._considered[document]

    def _with_openings(self, file: QuotedFile, span: Span, numbers: Iterable[int]) -> set[int]:
        """The lines that are not shown yet, with the first line of each definition that they lie in."""
        symbols, line = file.document.symbols.values(), span.symbol.start if span.symbol else span.start
        around = (symbol for symbol in symbols if symbol.start <= line and span.end <= symbol.end)
        return ({*numbers, *map(file.opening_line, around)} & file.lines.keys()) - file.shown

    def _cost(self, file: QuotedFile, numbers: set[int]) -> int:
        heading = 0 if file.document in self._files else _FILE_BYTES + len(file.heading.encode())
        runs = sum(number - 1 not in numbers for number in numbers)
        return heading + runs * _GAP_BYTES + sum(_size(file, number) for number in numbers)


def _size(file: QuotedFile, number: int) -> int:
    return len(file.row(number).encode()) + 1
