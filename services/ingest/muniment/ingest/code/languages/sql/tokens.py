"""Cut SQL into names and punctuation, and those into statements.

No grammar covers the procedural parts of the dialects, but what a statement defines and uses shows in its words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PART = rb'(?:[A-Za-z_\x80-\xff][\w\x80-\xff]*|"[^"\n]+"|`[^`\n]+`|\[[A-Za-z_][^\]\n]{0,128}\]|@\w+@)'
_TOKEN = re.compile(
    rb"(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))"
    rb"|(?P<batch>^[ \t]*(?:GO|/|DELIMITER[ \t]+\S+)[ \t]*$)"
    rb"|(?P<text>\bE'(?:[^'\\]|\\.)*+'|'[^']*'|^COPY\b[^\n]*\bFROM stdin;.*?(?:^\\\.|\Z))"
    rb"|(?P<dollars>\$(?:[A-Za-z_]\w*)?\$)"
    rb"|(?P<name>" + _PART + rb"(?:\." + _PART + rb")*)"
    # The rows of a data dump, which name nothing, are passed over in one step.
    rb"|(?:,\s*+\((?:'[^'\\]*+'|[-\d.,\s]++|NULL)*+\))++"
    rb"|(?P<mark>[(),;])|[@:#]+\w+|\d\w*",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_BACKSLASH_TEXT = re.compile(_TOKEN.pattern.replace(rb"\bE'", b"'"), _TOKEN.flags)
_MYSQL = re.compile(rb"^DELIMITER\b|\bENGINE ?=|^INSERT INTO `", re.MULTILINE)
_HAS_BATCHES = re.compile(rb"^[ \t]*(GO|/)[ \t]*$", re.MULTILINE | re.IGNORECASE)
_ROUTINES = frozenset({"function", "procedure", "proc", "trigger", "package"})
_CLOSED_BY_NAME = frozenset({"if", "loop", "while", "repeat"})


class Token(NamedTuple):
    kind: str
    text: str
    word: str
    """The text in lower case."""
    start_byte: int
    end_byte: int
    start_point: tuple[int, int]
    end_point: tuple[int, int]


def tokens_of(source: bytes) -> Iterator[Token]:
    line = position = 0
    for match in (_BACKSLASH_TEXT if _MYSQL.search(source) else _TOKEN).finditer(source):
        if kind := match.lastgroup:
            start, end = match.span()
            line += source.count(b"\n", position, start)
            position = start
            text = match[0].decode(errors="replace")
            yield Token(kind, text, text.lower(), start, end, (line, 1), (line + text.count("\n"), 1))


class Statements:
    """A semicolon ends a statement, unless it lies in the body of a routine."""

    def __init__(self, source: bytes) -> None:
        self._has_batches = bool(_HAS_BATCHES.search(source))
        self._has_dollar_quotes = not _MYSQL.search(source)
        self.unfinished: list[int] = []
        """The first lines of the statements that were cut off by the next one, or by the end of the file."""

    def split(self, tokens: list[Token]) -> Iterator[list[Token]]:
        start = 0
        while start < len(tokens):
            end = self._end(tokens, start)
            if tokens[start].kind != "batch":
                yield tokens[start:end]
            start = end + (end == start)

    def _end(self, tokens: list[Token], start: int) -> int:
        head = [token.word for token in tokens[start : start + 8]]
        is_routine = head[0] in ("create", "alter") and not _ROUTINES.isdisjoint(head) and "table" not in head[:3]
        quote, blocks, parentheses = "", 0, 0
        for index in range(start, len(tokens)):
            token = tokens[index]
            word = token.word
            if token.kind == "dollars" and self._has_dollar_quotes:
                quote = "" if word == quote else quote or word
            elif quote:
                continue
            elif token.kind in ("batch", "dollars"):
                return index + (token.kind == "dollars")
            elif word == "create" and index > start and (not blocks or _starts_routine(tokens, index)):
                if not (is_routine and self._has_batches) and head[0] not in ("grant", "revoke"):
                    return self._checked(tokens, start, index, parentheses + blocks)
            elif word in ("(", ")"):
                parentheses += 1 if word == "(" else -1
            elif is_routine and word in ("begin", "case", "end"):
                blocks += _block_change(tokens, index)
            elif word == ";" and blocks <= 0 and not (is_routine and self._has_batches):
                return self._checked(tokens, start, index + 1, parentheses)
        return self._checked(tokens, start, len(tokens), parentheses + bool(quote))

    def _checked(self, tokens: list[Token], start: int, end: int, left_open: int) -> int:
        if left_open > 0:
            self.unfinished.append(tokens[start].start_point[0] + 1)
        return end


def _starts_routine(tokens: list[Token], index: int) -> bool:
    return any(token.word in _ROUTINES for token in tokens[index + 1 : index + 4])


def _block_change(tokens: list[Token], index: int) -> int:
    following = tokens[index + 1].word if index + 1 < len(tokens) else ""
    if tokens[index].word == "end":
        return 0 if following in _CLOSED_BY_NAME else -1
    return 0 if tokens[index - 1].word == "end" or following in ("tran", "transaction") else 1
