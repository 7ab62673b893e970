"""Quote a piece of syntax: keep its strings, lists and labels, and let the reader say what its names mean.

One quoter serves every language. A reader's `syntax` says which part each type of node plays.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping
from enum import Enum, auto
from operator import attrgetter
from typing import TYPE_CHECKING

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import text_of
from muniment.ingest.code.reading.scopes import UNBOUND

if TYPE_CHECKING:
    from muniment.ingest.code.reading.reader import Reader

MAX_TEXT = 200
MAX_ITEMS = 100
MAX_DEPTH = 7
MAX_CHAIN = 24

ASSIGNS = re.compile(rb"[ \t]*(?::[^=\n,()]{1,60})?[:+]?(=)(?![=>~])")
_QUOTES = re.compile(r"""^[A-Za-z@$#]{0,3}["'`]+|["'`]+#*$""")
_NAME = re.compile(r"[\w$]+[?!]?")
_PLAIN_PATH = re.compile(rb"[\w$@.:\\>?!-]+")
_OWN_MEMBER = (b"self.", b"cls.", b"this.", b"$this->", b"@")
_start = attrgetter("start_byte")
_WORD_BYTE = re.compile(rb"[\w$.@]")


class Part(Enum):
    STRING = auto()
    WORD = auto()
    """A string without quotes, such as a symbol or a number."""
    HOLE = auto()
    """What is interpolated into a string."""
    OPERATION = auto()
    LIST = auto()
    """Also a dictionary or an object, if all its items have labels."""
    ITEM = auto()
    """An argument or an item that has its value last, and before it perhaps a label."""
    WRAPPER = auto()
    """It stands for its first child."""
    TYPED = auto()
    """It stands for its last child, as a literal does that has its type in front."""
    NAME = auto()
    ATTRIBUTE = auto()
    INDEX = auto()
    CALL = auto()
    """Its children are the callee, or a receiver and a name, and then arguments."""
    ARGUMENTS = auto()
    FUNCTION = auto()
    DECORATOR = auto()
    IGNORED = auto()


Syntax = Mapping[str, Part]


def syntax_of(**types: str) -> Syntax:
    """`syntax_of(string="string template_string")` gives those two types of node the part `STRING`."""
    return {kind: Part[part.upper()] for part, kinds in types.items() for kind in kinds.split()}


class Quoter:
    def __init__(self, reader: Reader, makers: frozenset[str]) -> None:
        """`makers` are the calls whose arguments matter even where they only make a receiver."""
        self.quoted_strings: set[int] = set()
        self.named_functions: dict[int, Expression] = {}
        """The functions without a name that became symbols. Both go by the first byte."""
        self._reader = reader
        self._syntax = reader.syntax
        self._makers = makers
        self._ignored = {kind for kind, part in self._syntax.items() if part is Part.IGNORED}
        self._assignments: dict[bytes, list[Node]] = {}
        self._receivers: dict[int, Expression] = {}
        self._quoters: dict[Part | None, Callable[[Node, int], Expression]] = {
            Part.STRING: self._string,
            Part.WORD: lambda node, _: ex.Text((text_of(node).strip(":"),)),
            Part.HOLE: self._wrapper,
            Part.OPERATION: self._operation,
            Part.LIST: self._list,
            Part.ARGUMENTS: self._wrapper,
            Part.ITEM: self._item,
            Part.WRAPPER: self._wrapper,
            Part.TYPED: lambda node, depth: self.quote(node.named_children[-1], depth - 1),
            Part.NAME: self._name,
            Part.ATTRIBUTE: self._attribute,
            Part.INDEX: self._index,
            Part.CALL: self.call,
            Part.FUNCTION: lambda node, _: self.named_functions.get(node.start_byte) or ex.Lambda(),
        }

    def part(self, node: Node | None) -> Part | None:
        return self._syntax.get(node.type) if node else None

    def quote(self, node: Node | None, depth: int = 0) -> Expression:
        """What cannot be quoted is `UNQUOTED`, so that it still holds its place among the arguments."""
        quoter = self._quoters.get(self._syntax.get(node.type)) if node and depth < MAX_DEPTH else None
        value = quoter(node, depth + 1) if node and quoter else None
        return ex.UNQUOTED if value is None else value

    def call(self, node: Node, depth: int = 0, chain: int = 0) -> ex.Call:
        """`chain` counts the calls that are made on this one's result. Of such a call, little is kept."""
        receiver, name, arguments = self.call_parts(node)
        if receiver:
            callee: Expression = ex.Attribute(self.receiver(receiver, depth, chain), _name_in(name))
        else:
            callee = self._callee(name, depth)
        if chain and ex.last_name(callee) not in self._makers:
            arguments = [first for first in arguments[:1] if self.part(first) not in (Part.LIST, Part.CALL)]
        return ex.Call(callee, tuple([self.quote(argument, depth) for argument in arguments[:MAX_ITEMS]]))

    def arguments(self, nodes: list[Node], positions: int | None, labels: Collection[str]) -> tuple[Expression, ...]:
        """With `positions`, only that many are quoted, and the keywords or options that have one of the labels."""
        if positions is None:
            return tuple([self.quote(node) for node in nodes[:MAX_ITEMS]])
        quoted = [self.quote(node) for node in nodes[:positions] if not self._label(node)]
        options = (item for node in nodes[positions:] if self.part(node) is Part.LIST for item in self._children(node))
        return (*quoted, *(self.quote(item) for item in (*nodes, *options) if self._label(item) in labels))

    def _label(self, node: Node) -> str | None:
        if self._syntax.get(node.type) is not Part.ITEM or node.named_child_count == 1:
            return None
        return text_of(node.named_child(0) if node.named_child_count else node).strip("\"':")

    def call_parts(self, node: Node) -> tuple[Node | None, Node | None, list[Node]]:
        """A call's receiver, its name and its arguments."""
        heads: list[Node] = []
        arguments: list[Node] = []
        for child in self._children(node):
            if self.part(child) is Part.ARGUMENTS or (heads and self.part(child) is Part.FUNCTION):
                arguments += self._arguments(child)
            else:
                heads.append(child)
        while len(heads) == 1 and self.part(heads[0]) in (Part.WRAPPER, Part.ATTRIBUTE):
            inner = self._children(heads[0])
            heads = inner[:1] if self.part(heads[0]) is Part.WRAPPER else inner
        return heads[0] if len(heads) > 1 else None, heads[-1] if heads else None, arguments

    def _arguments(self, node: Node) -> list[Node]:
        if self.part(node) is not Part.ARGUMENTS:
            return [node]
        return [argument for child in self._children(node) for argument in self._arguments(child)]

    def _children(self, node: Node) -> list[Node]:
        return [child for child in node.named_children if not (child.is_extra or child.type in self._ignored)]

    def _callee(self, name: Node | None, depth: int) -> Expression:
        return self.quote(name, depth) if self.part(name) is Part.CALL else self._reader.lookup(_name_in(name))

    def receiver(self, node: Node, depth: int = 0, chain: int = 0) -> Expression:
        if self.part(node) is not Part.CALL:
            return self.quote(node, depth)
        if node.id not in self._receivers:
            self._receivers[node.id] = self.call(node, depth, chain + 1) if chain < MAX_CHAIN else None
        return ex.bounded(self._receivers[node.id])

    def _string(self, node: Node, depth: int) -> Expression:
        if node.end_byte - node.start_byte > MAX_TEXT:
            return None
        self.quoted_strings.add(node.start_byte)
        written = text_of(node)
        children = self._children(node) if "{" in written or "$" in written else []
        if not any(self.part(child) in (Part.HOLE, Part.NAME, Part.ATTRIBUTE) for child in children):
            return ex.Text((_QUOTES.sub("", written),))
        return ex.Text(tuple(self.quote(child, depth) if self.part(child) else text_of(child) for child in children))

    def _operation(self, node: Node, depth: int) -> Expression:
        operands = self._children(node)
        between = self._reader.source[operands[0].end_byte : operands[-1].start_byte] if len(operands) == 2 else b""
        operator = between.strip()
        if operator in (b"+", b".", b""):
            # A sum leans to the left, and its length is no sign of nesting.
            depth -= node.end_byte - node.start_byte < MAX_TEXT
            return ex.Text(tuple(self.quote(operand, depth) for operand in operands))
        if operator in (b"||", b"??", b"or", b"?:"):
            return self.quote(operands[-1], depth)
        return self.quote(operands[0], depth) if operator == b"%" else None

    def _list(self, node: Node, depth: int) -> Expression:
        items = [self.quote(child, depth) for child in self._children(node)[:MAX_ITEMS]]
        fields = tuple(item for item in items if isinstance(item, ex.Keyword))
        return ex.Record(fields) if fields else ex.Tuple(tuple(items))

    def _item(self, node: Node, depth: int) -> Expression:
        match self._children(node):
            case [label, *_, value]:
                self.quoted_strings.add(label.start_byte)
                return ex.Keyword(_QUOTES.sub("", text_of(label)).strip(":")[:MAX_TEXT], self.quote(value, depth - 1))
            case [value]:
                return self.quote(value, depth - 1)
        # An item without children is a name that is its own label.
        return ex.Keyword(text_of(node), self._name(node, depth))

    def _wrapper(self, node: Node, depth: int) -> Expression:
        return self.quote(next(iter(self._children(node)), None), depth - 1)

    def _index(self, node: Node, depth: int) -> Expression:
        children = self._children(node)
        return ex.Call(self.quote(children[0], depth), (self.quote(children[-1], depth),)) if children else None

    def _attribute(self, node: Node, depth: int) -> Expression:
        written, children = node.text or b"", self._children(node)
        if _PLAIN_PATH.fullmatch(written) or len(children) < 2:
            return self._name(node, depth)
        return ex.Attribute(self.quote(children[0], depth), _name_in(children[-1]))

    def _name(self, node: Node, depth: int) -> Expression:
        written, value = node.text or b"", self._reader.meaning_of(node)
        if written.startswith(_OWN_MEMBER):
            assignment = self._assignment_of_member(written, node)
            return ex.Local(_name_in(node, -1), self._assigned(assignment, depth), value) if assignment else value
        name = text_of(node)
        is_bound = any(self._reader.scope.get(each) is not UNBOUND for each in (name, name.removeprefix("$")))
        if not is_bound or isinstance(value, ex.Defined | ex.Import | ex.Self):
            return value
        sign, is_of_closure = self._binding_of_local(written, node)
        # A closure's parameter is often named like the router around it, and is another one.
        number = self._number_of(written, sign) if sign else -is_of_closure
        return ex.Local(name, sign and self._assigned(sign, depth), value, number)

    def assigned_by(self, sign: Node) -> ex.Local | None:
        """The local on the left of this sign."""
        name = sign.prev_named_sibling
        return ex.Local(text_of(name), assignment=self._number_of(name.text, sign)) if name and name.text else None

    def _number_of(self, name: bytes, sign: Node) -> int:
        return 1 + bisect_left(self._assignments_of(name), sign.start_byte, key=_start)

    def _assigned(self, sign: Node, depth: int) -> Expression:
        value = self.quote(sign.next_named_sibling, depth)
        return ex.Text((self.quote(sign.prev_named_sibling, depth), value)) if sign.type == "+=" else value

    def _binding_of_local(self, name: bytes, use: Node) -> tuple[Node | None, bool]:
        """The sign of the last assignment above the use, or else whether the name is a parameter of a closure."""
        last = _last_before(self._assignments_of(name), use)
        for function in self._functions_around(use):
            if last and last.start_byte >= function.start_byte:
                return last, False
            parameters = function.child_by_field_name("parameters")
            if name.decode(errors="replace") in _NAME.findall(text_of(parameters)):
                return None, function.child_by_field_name("name") is None and any(self._functions_around(function))
        return last if last and not any(self._functions_around(last)) else None, False

    def _assignment_of_member(self, name: bytes, use: Node) -> Node | None:
        """One in the use's own function, or else the first in its class, which is where a class sets itself up."""
        signs = self._assignments_of(name)
        if not signs:
            return None
        holder: Node = self._reader.root
        for function in self._functions_around(use):
            if (last := _last_before(signs, use)) and last.start_byte >= function.start_byte:
                return last
            holder = function
        while holder.parent and "class" not in holder.type:
            holder = holder.parent
        first = bisect_left(signs, holder.start_byte, key=_start)
        inside = (sign for sign in signs[first : first + 2] if sign.start_byte < holder.end_byte)
        return next((sign for sign in inside if not _holds(sign.parent, use)), None)

    def _assignments_of(self, name: bytes) -> list[Node]:
        """Searching the text for a name is far cheaper than walking the tree for assignments."""
        if name not in self._assignments:
            source, signs = self._reader.source, []
            for start in occurrences(name, source):
                match = ASSIGNS.match(source, start + len(name))
                if match and not (start and _WORD_BYTE.match(source, start - 1)):
                    signs.append(self.sign_at(match.start(1)))
            self._assignments[name] = [sign for sign in signs if sign]
        return self._assignments[name]

    def sign_at(self, position: int) -> Node | None:
        sign = self._reader.root.descendant_for_byte_range(position, position + 1)
        is_assignment = sign and sign.type in ("=", ":=", "+=") and self.part(sign.parent) is not Part.ITEM
        return sign if is_assignment else None

    def _functions_around(self, node: Node) -> Iterator[Node]:
        around = node.parent
        while around:
            if self._syntax.get(around.type) is Part.FUNCTION:
                yield around
            around = around.parent


def occurrences(word: bytes, source: bytes) -> Iterator[int]:
    start = source.find(word)
    while start >= 0:
        yield start
        start = source.find(word, start + len(word))


def _last_before(signs: list[Node], use: Node) -> Node | None:
    """The use may lie in the value of the very last one."""
    end = bisect_left(signs, use.start_byte, key=_start)
    return next((sign for sign in reversed(signs[max(end - 2, 0) : end]) if not _holds(sign.parent, use)), None)


def _holds(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte < outer.end_byte


def _name_in(node: Node | None, position: int = 0) -> str:
    """A name without the dot, the sigil or the type arguments that its node may include."""
    names = _NAME.findall(text_of(node)[:MAX_TEXT])
    return names[position] if names else ""
