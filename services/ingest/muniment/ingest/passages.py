"""Cut a file into the passages that search returns.

A passage never crosses a heading or the edge of a function, page, cell or card. Its text is a verbatim run of the lines
that it cites.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from muniment.ingest.notes.embedded_data import OMITTED
from muniment.shared.notes import Note
from muniment.shared.outline import Outline, Passage, Symbol

NOTE_CHARS = 1000
CODE_CHARS = 1400
# Definitions and frontmatter this short say little alone, so they share a passage with their neighbours.
SMALL_CHARS = 160
CALLABLE_KINDS = frozenset({"fn", "macro"})
PREAMBLE_MARKS = ("#", "//", "/*", "*", "--", "@", "[")
# Where an overlong line is best broken, best first.
BREAKS = (". ", "。", "; ", ", ", " ")


class Region(NamedTuple):
    """Lines that belong together, and are cut further only to fit."""

    start: int
    end: int
    context: str = ""
    symbol_key: str = ""
    part: str = ""


class Part(NamedTuple):
    """The lines of a page, a cell or a card."""

    start: int
    end: int
    label: str


class Lines:
    """A text addressed by line, from 1, with both ends of a span included."""

    def __init__(self, text: str) -> None:
        self.lines = ["", *text.split("\n")]
        self.count = len(self.lines) - 1
        self._ends = list(accumulate(map(len, self.lines)))

    def size(self, start: int, end: int) -> int:
        return self._ends[end] - self._ends[start - 1] + end - start

    def text(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start : end + 1])

    def is_blank(self, number: int) -> bool:
        line = self.lines[number]
        return not line or line.isspace()

    def trim(self, start: int, end: int) -> tuple[int, int]:
        """Drop blank lines at both ends. Start passes end when nothing is left."""
        end = min(end, self.count)
        while start <= end and self.is_blank(start):
            start += 1
        while start <= end and self.is_blank(end):
            end -= 1
        return start, end


def numbered_lines(passages: list[Passage]) -> dict[int, str]:
    """A file's lines again, but for blank ones between passages."""
    lines: dict[int, str] = {}
    for passage in passages:
        for number, line in enumerate(passage.text.split("\n"), passage.start):
            lines[number] = lines.get(number, "") + line
    return lines


def cut_passages(text: str, outline: Outline, parts: Sequence[Part] = ()) -> list[Passage]:
    lines = Lines(text)
    if outline.note and outline.note.sections:
        regions, limit = _section_regions(lines, outline.note), NOTE_CHARS
    elif outline.symbols:
        regions, limit = _symbol_regions(lines, outline.symbols), CODE_CHARS
    else:
        regions, limit = [Region(1, lines.count)], NOTE_CHARS
    if parts:
        regions = [piece for region in regions for piece in _within_parts(region, parts)]
    if OMITTED in text:
        regions = [piece for region in regions for piece in _around_omitted(lines, region)]
    return [passage for region in regions for passage in _fit(lines, region, limit)]


def _within_parts(region: Region, parts: Sequence[Part]) -> Iterator[Region]:
    position = bisect_left(parts, region.start, key=lambda part: part.end)
    while position < len(parts) and (part := parts[position]).start <= region.end:
        yield region._replace(start=max(region.start, part.start), end=min(region.end, part.end), part=part.label)
        position += 1


def _around_omitted(lines: Lines, region: Region) -> Iterator[Region]:
    """A line from which something was taken out stands alone, and `_fit` cuts it at the gap."""
    start = region.start
    for number in range(region.start, min(region.end, lines.count) + 1):
        if OMITTED in lines.lines[number]:
            yield from (region._replace(start=start, end=number - 1), region._replace(start=number, end=number))
            start = number + 1
    yield region._replace(start=start)


def _section_regions(lines: Lines, note: Note) -> list[Region]:
    """One region for each section. A bare heading, or short frontmatter, joins the section under it."""
    regions = []
    start = 1
    for section, following in zip(note.sections, [*note.sections[1:], None], strict=True):
        end = following.start - 1 if following else lines.count
        first, last = lines.trim(section.start, end)
        is_bare = first >= last if section.headings else last < note.body_start and lines.size(1, last) <= SMALL_CHARS
        if not (is_bare and following and len(following.headings) > len(section.headings)):
            regions.append(Region(start, end, " > ".join(section.headings)))
            start = end + 1
    return regions


def _symbol_regions(lines: Lines, symbols: list[Symbol]) -> list[Region]:
    """Give each line to the innermost definition around it, but keep a function whole."""
    regions: list[Region] = []
    around: list[Symbol] = []
    next_line = 1

    def give_until(end: int) -> None:
        nonlocal next_line
        if end >= next_line:
            owner = around[-1].qualified_name if around else ""
            regions.append(Region(next_line, end, owner, around[-1].key if around else ""))
            next_line = end + 1

    def close_before(line: int) -> None:
        while around and around[-1].end < line:
            give_until(around[-1].end)
            around.pop()

    for symbol in sorted(symbols, key=lambda symbol: (symbol.start, -symbol.end)):
        close_before(symbol.start)
        if next_line <= symbol.start and symbol.end <= lines.count and _stands_alone(lines, symbol, around):
            give_until(_preamble_start(lines, symbol.start, next_line) - 1)
            around.append(symbol)
    close_before(lines.count + 1)
    give_until(lines.count)
    return regions


def _stands_alone(lines: Lines, symbol: Symbol, around: list[Symbol]) -> bool:
    if around and around[-1].kind in CALLABLE_KINDS and lines.size(around[-1].start, around[-1].end) <= CODE_CHARS:
        return False
    is_one_statement = symbol.start == symbol.end or symbol.kind in ("const", "var", "field")
    is_small = is_one_statement and lines.size(symbol.start, symbol.end) <= SMALL_CHARS
    return symbol.kind in CALLABLE_KINDS or not is_small


def _preamble_start(lines: Lines, start: int, floor: int) -> int:
    """Comments and annotations directly above a definition belong to it."""
    while start > floor and lines.lines[start - 1].lstrip().startswith(PREAMBLE_MARKS):
        start -= 1
    return start


def _fit(lines: Lines, region: Region, limit: int) -> Iterator[Passage]:
    start, end = lines.trim(region.start, region.end)
    while start <= end:
        last = end if lines.size(start, end) <= limit else _best_end(lines, start, end, limit)
        for piece in (piece for text in lines.text(start, last).split(OMITTED) for piece in _pieces(text, limit)):
            # A closing brace left between two definitions is not worth finding.
            if any(map(str.isalnum, piece)):
                yield Passage(start, last, piece, region.context, region.symbol_key, region.part)
        start, end = lines.trim(last + 1, end)


def _best_end(lines: Lines, start: int, end: int, limit: int) -> int:
    """The last line of a passage that fits: before a blank line, unless that leaves it mostly empty."""
    last = start
    paragraph_end = 0
    while last < end and lines.size(start, last + 1) <= limit:
        last += 1
        if lines.is_blank(last) and not lines.is_blank(last - 1):
            paragraph_end = last - 1
    if last < end and not lines.is_blank(last + 1):
        next_line_is_long = lines.size(last + 1, last + 1) > limit // 4
        if paragraph_end and (next_line_is_long or lines.size(start, paragraph_end) >= limit // 4):
            return paragraph_end
    return lines.trim(start, last)[1]


def _pieces(line: str, limit: int) -> Iterator[str]:
    """Cut an overlong line into pieces of about equal size, between sentences if possible."""
    start = 0
    while (left := len(line) - start) > limit:
        even = left // -(-left // limit)
        low, high = start + even * 2 // 3, start + min(limit, even * 4 // 3)
        cuts = (at + len(mark) for mark in BREAKS if (at := line.rfind(mark, low, high)) >= 0)
        cut = next(cuts, start + even)
        yield line[start:cut]
        start = cut
    yield line[start:]
