"""Note what a framework may read from a definition: its decorators, and the text or the router that it stands for."""

import re
from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.expressions import Call, Name
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.reading.nodes import parts, text_of
from muniment.ingest.code.reading.noting.notes import Notes
from muniment.ingest.code.reading.quoting import ASSIGNS, Part, Quoter
from muniment.ingest.code.reading.symbols import Extent

_TEXT_VALUE = re.compile(rb"""\s*(?:[\w.]+ ?\+ ?)?\w?["'`][^\s"'`]*["'`]|\s*\{[^}]{0,200}["'`]/""")
_GIVES_URL = ("url", "uri", "endpoint", "route", "url_for", "urlfor")
_DECORATOR_MARKS = (b"@", b"[", b"#")
_REACH_OF_MAKER = 80
_VARIABLE, _FUNCTION = Form.VARIABLE, Form.FUNCTION


def note_definition(notes: Notes, definition: Definition, node: Node, body: Extent | None) -> None:
    if notes.reader.source.startswith(_DECORATOR_MARKS, node.start_byte):
        for decorator in _decorators(notes, node, body.start_byte if body else node.end_byte):
            _note_decorator(notes, definition, decorator)
    if definition.form is _VARIABLE and not definition.is_local:
        _note_value(notes, definition, _initial_value(notes, definition, node))
    elif body and definition.form is _FUNCTION and definition.name.lower().endswith(_GIVES_URL):
        _note_value(notes, definition, _last_result(notes, body))


def _note_value(notes: Notes, holder: Definition, value: Node | None) -> None:
    if value:
        call = Call(Name(holder.name), (notes.quoter.quote(value),))
        notes.add(Invocation(Shape.VARIABLE, holder.name, call, holder.key), value, is_declared=True)


def _initial_value(notes: Notes, variable: Definition, node: Node) -> Node | None:
    """Other files may build a path from a string that it holds, or add routes to a router that it holds."""
    source, name, (start, end) = notes.reader.source, variable.name.encode(), node.byte_range
    assigns = ASSIGNS.match(source, source.find(name, start, end) + len(name), end)
    if assigns is None:
        return None
    start = assigns.end()
    is_wanted = (
        variable.name in notes.needs.by_shape[Shape.VARIABLE]
        or _TEXT_VALUE.match(source, start)
        or notes.needs.makes_router.search(source, start, min(start + _REACH_OF_MAKER, end))
    )
    sign = notes.quoter.sign_at(assigns.start(1)) if is_wanted else None
    return sign and sign.next_named_sibling


def _last_result(notes: Notes, body: Extent) -> Node | None:
    """The function's locals are not known yet, so they will be holes."""
    start = notes.reader.source.rfind(b"return ", body.start_byte, body.end_byte)
    keyword = notes.reader.root.descendant_for_byte_range(start, start + 1) if start >= 0 else None
    return keyword.next_named_sibling if keyword and keyword.type == "return" else None


def _note_decorator(notes: Notes, definition: Definition, decorator: Node) -> None:
    applied = parts(decorator)
    node = applied[0] if len(applied) == 1 and notes.quoter.part(applied[0]) is Part.CALL else decorator
    name = text_of(notes.quoter.call_parts(node)[1]).removesuffix("Attribute")
    if name in notes.needs.inert:
        return
    definition.is_decorated = definition.form is _VARIABLE
    is_described = name in notes.needs.by_shape[Shape.DECORATOR]
    # One that no built-in description names is quoted as briefly as a receiver is.
    invocation = Invocation(Shape.DECORATOR, name, notes.quoter.call(node, chain=not is_described), definition.key)
    notes.add(invocation, node, is_declared=not is_described or notes.must_declare(invocation))


def _decorators(notes: Notes, first: Node, end: int) -> Iterator[Node]:
    """Those from this node on. They are its own children, or the siblings in front of what they decorate."""
    node: Node | None = first
    while node and node.start_byte < end:
        yield from _decorators_in(notes, node, end)
        node = node.next_named_sibling if node.is_extra or _is_decoration(notes.quoter, node) else None


def _decorators_in(notes: Notes, node: Node, end: int) -> Iterator[Node]:
    if notes.quoter.part(node) is Part.DECORATOR:
        yield node
    elif notes.reader.source.startswith(_DECORATOR_MARKS, node.start_byte):
        for child in takewhile(lambda child: child.start_byte < end, node.named_children):
            yield from _decorators_in(notes, child, end)


def _is_decoration(quoter: Quoter, node: Node) -> bool:
    """Whether the node holds nothing but decorators, so that what they decorate comes after it."""
    last = node.child(node.child_count - 1) if node.child_count else None
    return quoter.part(node) is Part.DECORATOR or (last is not None and last.type == "]")
