"""Read which lines each test ran: from coverage.py's data file or JSON report, or from LCOV."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec

from muniment.ingest.files.text import decode
from muniment.shared.errors import BadInput, NotFound

Lines = dict[str, dict[str, set[int]]]
"""For each measured file, the lines that each test ran. The empty name stands for no known test."""
_Run = tuple[str, str, int]

_SQLITE = b"SQLite format 3\0"
_NAMED = "JOIN file ON file.id = file_id JOIN context ON context.id = context_id"


class _JsonFile(msgspec.Struct):
    executed_lines: list[int] = []
    contexts: dict[int, list[str]] = {}


class _JsonReport(msgspec.Struct):
    files: dict[str, _JsonFile]


def read_report(file: Path) -> Lines:
    if not file.is_file():
        raise NotFound(f"{file} is not a file. Name a .coverage file, its JSON report, or an LCOV file.")
    lines: Lines = defaultdict(lambda: defaultdict(set))
    try:
        for path, test, line in _runs(file):
            lines[path][test].add(line)
    except (sqlite3.Error, ValueError, TypeError, OSError):
        raise BadInput(f"{file} cannot be read as coverage.py data or as LCOV. Make the report again.") from None
    if not lines:
        raise BadInput(f"{file} holds no line that was run. Run the tests under coverage, and import their report.")
    return lines


def _runs(file: Path) -> Iterator[_Run]:
    content = file.read_bytes()
    if content.startswith(_SQLITE):
        return _from_database(file)
    text = decode(content) or ""
    return _from_json(text) if text.lstrip().startswith("{") else _from_lcov(text)


def _from_database(file: Path) -> Iterator[_Run]:
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
        for path, test, bits in database.execute(f"SELECT path, context, numbits FROM line_bits {_NAMED}"):
            flags = f"{int.from_bytes(bits, 'little'):b}"[::-1]
            yield from ((path, test, line) for line, flag in enumerate(flags) if flag == "1")
        # With branch coverage there are jumps instead of lines. A negative end is an entry or an exit.
        for path, test, *ends in database.execute(f"SELECT path, context, fromno, tono FROM arc {_NAMED}"):
            yield from ((path, test, line) for line in ends if line > 0)


def _from_json(text: str) -> Iterator[_Run]:
    for path, file in msgspec.json.decode(text, type=_JsonReport).files.items():
        yield from ((path, "", line) for line in file.executed_lines)
        yield from ((path, test, line) for line, tests in file.contexts.items() for test in tests)


def _from_lcov(text: str) -> Iterator[_Run]:
    test = path = ""
    for record in text.split("\n"):
        kind, _, value = record.strip().partition(":")
        if kind == "TN":
            test = value
        elif kind == "SF":
            path = value
        elif kind == "DA":
            line, count, *_ = value.split(",")
            if float(count) > 0:
                yield path, test, int(line)
    if not path:
        raise ValueError("no source file is named")
