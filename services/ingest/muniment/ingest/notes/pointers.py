"""Find the comments in code that point at a note: by its path, by a wikilink, or as `ADR-12`."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from muniment.shared.notes import Link, LinkForm, Pointer
from muniment.shared.outline import Symbol

_CLUES = (".md", ".rst", "[[", "ADR")
_MAX_LINE = 1000
_COMMENT_MARKS = ("#", "//", "/*", "*", "--")
_PREAMBLE_MARKS = (*_COMMENT_MARKS, "@", "[")
_MAX_PREAMBLE = 60
# A docstring's lines bear no mark, so there a word must show that this is prose.
_PROSE_START = re.compile(r"(?:^|\s)(?:#|//|/\*|--|\*\s|\"\"\")|\b(?:[Ss]ee|[Pp]er|described in|documented in)\b")
_POINTER = re.compile(
    r"""(?<![\w./:"'-])(?P<path>[\w./-]+\.(?:mdx?|rst))(?![\w(])
    | \[\[(?P<name>\w[^\[\]|#]*+)[^\[\]]*+\]\]
    | \bADR[ _-]?\#?(?P<number>\d{1,5})\b""",
    re.VERBOSE,
)


def find_pointers(text: str, symbols: list[Symbol]) -> list[Pointer]:
    clues = [clue for clue in _CLUES if clue in text]
    if not clues:
        return []
    lines = text.split("\n")
    numbers = sorted({number for clue in clues for number, line in enumerate(lines, 1) if clue in line})
    links = [link for number in numbers for link in _links_in(lines[number - 1], number)]
    in_order = sorted(symbols, key=lambda symbol: (symbol.start, -symbol.end)) if links else []
    return [Pointer(_commented_symbol(link.line, lines, in_order), link) for link in links]


def _links_in(line: str, number: int) -> Iterator[Link]:
    if len(line) > _MAX_LINE or not (prose := _PROSE_START.search(line)):
        return
    for match in _POINTER.finditer(line[prose.end() :]):
        if match["path"]:
            yield Link(match["path"], number, LinkForm.PATH)
        elif match["name"]:
            yield Link(match["name"].strip(), number, LinkForm.WIKI)
        else:
            yield Link(str(int(match["number"])), number, LinkForm.RECORD)


def _commented_symbol(line: int, lines: list[str], symbols: list[Symbol]) -> str:
    """The key of the definition right below a comment, or else of the innermost one around it."""
    following = bisect_right(symbols, line, key=lambda symbol: symbol.start)
    if following < len(symbols) and symbols[following].start - line <= _MAX_PREAMBLE:
        between = lines[line - 1 : symbols[following].start - 1]
        if all(text.lstrip().startswith(_PREAMBLE_MARKS) for text in between):
            return symbols[following].key
    return next((symbols[n].key for n in reversed(range(following)) if symbols[n].end >= line), "")
