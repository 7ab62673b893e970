"""Read a definition's parameters and a call's arguments, in any language, and say whether they fit.

Every grammar makes the items of a parenthesised list siblings of its opening parenthesis, so no language needs a
reader of its own for this. What the syntax leaves open counts as fitting.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from muniment.ingest.code.catalog import language_module
from muniment.ingest.code.reading.nodes import field_text

_GENERICS = rb"\s*(?:::)?(?:<[^();]{0,200}>|\[[^();]{0,200}\])?\s*"
_ASSIGNED = rb"(?:(?::[^=\n]{0,200})?[=:]\s*(?:async\s*)?(?:function\s*\*?\s*\w*)?" + _GENERICS + rb")?"
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}")
_RECEIVER = re.compile(r"(?:&\s*(?:'\w+\s+)?)?(?:mut\s+)?(?:self|cls|this)\b")
_VARIADIC = re.compile(r"^\*\w|\.\.\.|^(?:vararg|params)\s|\w\*$")
_OPTIONAL = re.compile(r"=(?!>)|\w\?\s*(?::|$)")
_KEYWORD = re.compile(r"(\w+)\s*(?:=(?![=>])|:(?!:))")
_SPREAD_TYPES = re.compile("splat|spread|unpack|variadic")
_TRAILING_BLOCK = re.compile(rb"[ \t]*(?:\{|do\b)")


class _Item(NamedTuple):
    node: Node
    text: str


class Parameter(NamedTuple):
    name: str
    words: frozenset[str]
    """Whichever of them is its name or label, by which a call may pass it."""
    is_optional: bool
    is_positional: bool


class Signature(NamedTuple):
    parameters: list[Parameter]
    has_receiver: bool = False
    takes_more_positions: bool = False
    takes_more_keywords: bool = False


class Arguments(NamedTuple):
    positions: int
    keywords: list[str]
    has_spread: bool
    may_pass_receiver: bool
    """It is called on a type, so its first argument may be the instance."""
    has_trailing_block: bool


class Source:
    def __init__(self, text: str, reader: str) -> None:
        # A reader may blank out what its grammar cannot take, so the bytes are taken from its tree.
        root: Node = language_module(reader, "reader").READERS[reader](text).root
        self._root = root
        self._bytes = (b"\n" * root.start_point.row).ljust(root.start_byte) + (root.text or b"")
        self._line_starts = [0, 0, *accumulate(len(line) + 1 for line in self._bytes.split(b"\n"))]

    def signature(self, name: str, start: int, end: int) -> Signature | None:
        lists = self._lists(name, _ASSIGNED, start, end)
        return next((_signature(items) for _, items, holder in lists if "argument" not in holder.type), None)

    def calls(self, name: str, line: int) -> list[Arguments]:
        calls = []
        for start, items, holder in self._lists(name, b"", line, line):
            keywords = [found[1] for item in items if (found := _KEYWORD.match(item.text))]
            spreads = sum(map(_is_spread, items))
            before = self._bytes[max(start - 100, 0) : start]
            on_type = bool(re.search(rb"\b[A-Z]\w*(?:\.|::)$", before))
            block = bool(_TRAILING_BLOCK.match(self._bytes, holder.end_byte))
            calls.append(Arguments(len(items) - len(keywords) - spreads, keywords, bool(spreads), on_type, block))
        return calls

    def _lists(self, name: str, between: bytes, first: int, last: int) -> Iterator[tuple[int, list[_Item], Node]]:
        """Each list that follows the name on these lines, with where the name starts and the node that holds it."""
        starts = self._line_starts
        start, end = starts[min(first, len(starts) - 1)], starts[min(last + 1, len(starts) - 1)]
        pattern = re.compile(rb"(?<![\w$])" + re.escape(name.encode()) + _GENERICS + between + rb"\(")
        for found in pattern.finditer(self._bytes, start, end):
            opening = self._root.descendant_for_byte_range(found.end() - 1, found.end())
            if opening and opening.type == "(" and (holder := opening.parent) and not holder.has_error:
                yield found.start(), self._items(holder, opening), holder

    def _items(self, holder: Node, opening: Node) -> list[_Item]:
        groups: list[list[Node]] = [[]]
        for child in holder.children:
            if child.start_byte <= opening.start_byte or child.is_extra:
                continue
            if child.type == ")":
                break
            if child.type == ",":
                groups.append([])
            else:
                groups[-1].append(child)
        spans = [(group[0], self._bytes[group[0].start_byte : group[-1].end_byte]) for group in groups if group]
        return [_Item(node, text.decode(errors="replace")) for node, text in spans]


def _is_spread(item: _Item) -> bool:
    return bool(_SPREAD_TYPES.search(item.node.type)) or item.text.startswith("...") or item.text.endswith("...")


def _signature(items: list[_Item]) -> Signature:
    has_receiver = bool(items and _RECEIVER.match(items[0].text))
    parameters = []
    more_positions = more_keywords = False
    is_positional = True
    for node, written in items[has_receiver:]:
        text = _without_brackets(written)
        head = re.split("=(?!>)", text)[0]
        if text in ("/", "void") or node.type == "block_parameter":
            continue
        if text.startswith("**"):
            more_keywords = True
        elif node.type.endswith("parameters"):  # A group of optional ones.
            more_positions = more_keywords = True
        elif text == "*" or _VARIADIC.search(head):
            more_positions, is_positional = text != "*", False
        else:
            is_keyword = node.type == "keyword_parameter"
            is_optional = bool(_OPTIONAL.search(text) or (is_keyword and not text.endswith(":")))
            words = re.findall(r"\w+", head)
            name = field_text(node, "name") or (words[0] if words else written)
            parameter = Parameter(name, frozenset(words), is_optional, is_positional and not is_keyword)
            # Several names may share one type.
            parameters += [parameter] * (len(node.children_by_field_name("name")) if "," in head else 1)
    return Signature(parameters, has_receiver, more_positions, more_keywords)


def _without_brackets(text: str) -> str:
    while (shorter := _BRACKETED.sub("", text)) != text:
        text = shorter
    return text.strip()


def misfit(signature: Signature, call: Arguments) -> str:
    """Why the call cannot be made, or nothing if it can."""
    problem = _misfit(signature, call, call.positions)
    if problem and signature.has_receiver and call.may_pass_receiver and call.positions:
        return _misfit(signature, call, call.positions - 1)
    return problem


def _misfit(signature: Signature, call: Arguments, positions: int) -> str:
    room = sum(parameter.is_positional for parameter in signature.parameters)
    if positions > room and not signature.takes_more_positions:
        return f"it takes at most {room} by position, and the call passes {positions}"
    filled, unfilled = signature.parameters[: min(positions, room)], signature.parameters[min(positions, room) :]
    for keyword in call.keywords:
        if parameter := next((each for each in unfilled if keyword in each.words), None):
            unfilled.remove(parameter)
        elif any(keyword in each.words for each in filled):
            return f"the call passes `{keyword}` twice"
        elif not signature.takes_more_keywords:
            return f"it has no parameter `{keyword}`"
    lacking = [parameter.name for parameter in unfilled if not parameter.is_optional]
    return f"`{lacking[0]}` gets no argument" if lacking and not call.has_spread else ""
