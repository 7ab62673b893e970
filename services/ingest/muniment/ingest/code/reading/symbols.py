"""A file's symbols as people see them: keys, spans, signatures, doc comments and digests."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol
from zlib import crc32

from tree_sitter import Node

from muniment.shared.outline import Symbol

MAX_SIGNATURE = 300
MAX_DOC = 1000
MAX_QUESTIONS = 4000

_COMMENT_START = re.compile(rb"#|//|/\*|--|=begin")
_SLASHED_LINES = re.compile(rb"//.*(?:\n[ \t]*//.*)*")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//+!?|\*+(?!/)|#+'?|--+(?:\[\[)?)[ \t]?|[ \t]*\*+/[ \t]*$", re.MULTILINE)
# A formatter may change quotes, and add or drop any of the layout characters.
_SAME_QUOTES = bytes.maketrans(b"'", b'"')
_LAYOUT = b" \t\r\n,;"
# A word right after the closing quote shows that these were two lifetimes or primes, and no string.
_STRING = re.compile(rb"\"[^\"\n]*+\"|'[^'\n]*+'(?!\w)")
# It also wraps a whole value or condition in parentheses, to break it over lines.
_WRAP_START = re.compile(rb"\((?<= \()(?:(?<=[^=!<>]= \()|(?<==> \()|(?<=: \()|(?<=return \()|(?<=if \()(?=\r?\n))")
_WRAP_END = re.compile(rb"[ \t]*(?:[,;:]|\r?\n\s*[\w})@#]|\s*\Z)")


class Extent(Protocol):
    """A stretch of the source: a node, or something that a reader found without the grammar."""

    @property
    def start_byte(self) -> int: ...
    @property
    def end_byte(self) -> int: ...
    @property
    def start_point(self) -> tuple[int, int]: ...
    @property
    def end_point(self) -> tuple[int, int]: ...


class Stretch(NamedTuple):
    """An extent that has no node."""

    start_byte: int
    end_byte: int
    start_point: tuple[int, int]
    end_point: tuple[int, int]


class SymbolTable:
    def __init__(self, source: bytes, root: Node | None) -> None:
        """Without a tree, the reader has to add the comments."""
        self.symbols: list[Symbol] = []
        self._source = source
        self._code = bytearray(source)
        self._digested = self._code
        """The same without its annotations."""
        self._annotations: list[tuple[int, int]] = []
        self._comment_ending_on: dict[int, Extent] = {}
        self._repeats: dict[str, int] = {}
        if root:
            self._find_comments(root)
            self._ignore_wrapping(root)

    def unique_key(self, kind: str, qualified_name: str) -> str:
        key = f"{kind}:{qualified_name}"
        count = self._repeats[key] = self._repeats.get(key, 0) + 1
        return key if count == 1 else f"{key}@{count}"

    def add(
        self, key: str, name: str, node: Extent, body: Extent | None, header: Extent | None, last: Extent | None
    ) -> Symbol:
        last = last or node
        start, end = node.start_byte, last.end_byte
        header_start = header.start_byte if header else start
        header_end = body.start_byte if body else min(end, header_start + 2 * MAX_SIGNATURE)
        signature = self._code[header_start:header_end]
        first_line = node.start_point[0] + 1
        # The name is left out of the digests, so that a renamed symbol can be recognised.
        own_name = name.encode()
        symbol = Symbol(
            key,
            name,
            first_line,
            max(first_line, _last_line(last)),
            " ".join(signature.decode(errors="ignore").split())[:MAX_SIGNATURE].rstrip(" :={;"),
            self._comment_above(first_line),
            self._digest_of(key, name, start, end),
            _digest(self._digested[header_start:header_end].replace(own_name, b"", 1)),
            annotations_digest=self._annotations_digest(start, end) if self._annotations else 0,
        )
        self.symbols.append(symbol)
        return symbol

    def extend(self, symbol: Symbol, node: Node, body: Node | None) -> None:
        """Let a symbol go on to the end of one more signature, or of its body."""
        self.add(symbol.key, symbol.name, node, body, None, None)
        part = self.symbols.pop()
        symbol.end, symbol.doc = part.end, symbol.doc or part.doc
        symbol.digest = crc32(part.digest.to_bytes(4), symbol.digest)
        symbol.signature_digest = crc32(part.signature_digest.to_bytes(4), symbol.signature_digest)
        if body:
            symbol.signature, symbol.doc = part.signature, part.doc or symbol.doc

    def digest_again(self, symbol: Symbol, node: Extent) -> None:
        """Take into account what has been ignored since the symbol was added."""
        symbol.digest = self._digest_of(symbol.key, symbol.name, node.start_byte, node.end_byte)

    def _digest_of(self, key: str, name: str, start: int, end: int) -> int:
        code = self._digested[start:end].replace(name.encode(), b"", 1)
        # A class's strings lie in its members, whose own digests have read them.
        return _without_layout(code) if key.startswith("class:") else _digest(code)

    def set_annotations_apart(self, spans: Iterable[tuple[int, int]]) -> None:
        """Where types are optional and nothing enforces them, they get a digest of their own. Spans come in order."""
        self._annotations = list(spans)
        if self._annotations:
            self._digested = self._code.copy()
        for start, end in self._annotations:
            self._digested[start:end] = b" " * (end - start)

    def _annotations_digest(self, start: int, end: int) -> int:
        spans = self._annotations[bisect_left(self._annotations, (start,)) : bisect_left(self._annotations, (end,))]
        return _without_layout(bytearray().join(self._code[first:last] for first, last in spans))

    def code(self) -> bytes:
        """The source, with its comments blanked out."""
        return bytes(self._code)

    def key_at(self, line: int) -> str:
        """The key of the innermost symbol on this line, or nothing. Ask only once all symbols are added."""
        return self._keys_by_line.get(line, "")

    @cached_property
    def _keys_by_line(self) -> dict[int, str]:
        keys: dict[int, str] = {}
        for symbol in sorted(self.symbols, key=lambda symbol: symbol.start - symbol.end):
            keys.update(dict.fromkeys(range(symbol.start, symbol.end + 1), symbol.key))
        return keys

    @cached_property
    def code_lines(self) -> list[str]:
        """The file's lines without their comments. Ask only once it has been read."""
        starts = [0, *(match.end() for match in re.finditer(b"\n", self._source)), len(self._source)]
        return [self._code[start:end].decode(errors="replace") for start, end in pairwise(starts)]

    def has_word(self, word: str) -> bool:
        """Whether the word occurs outside comments."""
        return word.encode() in self._words

    @cached_property
    def _words(self) -> frozenset[bytes]:
        return frozenset(re.findall(rb"[\w$]+", bytes(self._code)))

    def ignore(self, node: Extent) -> None:
        """Leave a comment or docstring out of the signatures and digests of symbols that are added later."""
        start, end = node.start_byte, node.end_byte
        self._code[start:end] = self._digested[start:end] = b" " * (end - start)

    def _find_comments(self, root: Node) -> None:
        """Asking the tree about each likely spot is far cheaper than walking all of it.

        But an answer takes a step for each comment of a run above the spot, so the number of questions is limited.
        """
        position = 0
        for _ in range(MAX_QUESTIONS):
            if not (match := _COMMENT_START.search(self._source, position)):
                return
            start, position = match.span()
            node = root.named_descendant_for_byte_range(start, position)
            if node is None or "comment" not in node.type:
                continue
            is_alone = self._starts_its_line(node)
            comment = self._with_lines_below(node) if is_alone else node
            self.add_comment(comment, is_alone=is_alone)
            position = max(position, comment.end_byte)
        for node in _comments_after(root, position):
            self.add_comment(node, is_alone=self._starts_its_line(node))

    def _starts_its_line(self, node: Node) -> bool:
        column = node.start_point[1]
        return column < 200 and not self._source[node.start_byte - column : node.start_byte].strip()

    def _ignore_wrapping(self, root: Node) -> None:
        for match in _WRAP_START.finditer(self._source):
            start = match.start()
            node = root.named_descendant_for_byte_range(start, start + 1)
            if node and node.type == "parenthesized_expression" and _WRAP_END.match(self._code, node.end_byte):
                self._code[start] = self._code[node.end_byte - 1] = ord(" ")

    def _with_lines_below(self, comment: Node) -> Extent:
        """Below a line that starts with `//`, the next such line is a comment too, without asking the tree."""
        lines = _SLASHED_LINES.match(self._source, comment.start_byte)
        if lines is None or lines.end() <= comment.end_byte:
            return comment
        end_point = comment.start_point[0] + lines[0].count(b"\n"), len(lines[0].rpartition(b"\n")[2])
        return Stretch(comment.start_byte, lines.end(), comment.start_point, end_point)

    def add_comment(self, comment: Extent, *, is_alone: bool) -> None:
        """Only a comment with no code before it on its line can document the symbol below."""
        self.ignore(comment)
        if is_alone:
            self._comment_ending_on[_last_line(comment)] = comment

    def _comment_above(self, line: int) -> str:
        parts = []
        while comment := self._comment_ending_on.pop(line - 1, None):
            line = comment.start_point[0] + 1
            parts.append(self._source[comment.start_byte : comment.end_byte].rstrip())
        if not parts:
            return ""
        lines = b"\n".join(reversed(parts)).decode(errors="ignore").split("\n")
        return _COMMENT_MARKS.sub("", "\n".join(map(str.rstrip, lines))).strip()[:MAX_DOC]


def _comments_after(root: Node, position: int) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if "comment" in node.type:
            yield node
        else:
            pending += [child for child in reversed(node.named_children) if child.end_byte > position]


def _last_line(node: Extent) -> int:
    row, column = node.end_point
    return row + 1 if column else row


def _digest(code: bytearray) -> int:
    """Inside a string, layout characters count."""
    strings = b"".join(_STRING.findall(code)).translate(_SAME_QUOTES)
    return crc32(strings, _without_layout(code))


def _without_layout(code: bytearray) -> int:
    return crc32(code.translate(_SAME_QUOTES, _LAYOUT))
