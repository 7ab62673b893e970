"""Note the shapes that the walk has no step for, by searching the text. Only the names of the file are in scope."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from muniment.ingest.code.expressions import Call, Name, Record
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.reading.nodes import parts
from muniment.ingest.code.reading.noting.notes import Notes
from muniment.ingest.code.reading.quoting import MAX_TEXT, Part, occurrences

_SPACELESS = re.compile(rb"""["'`][^\s"'`./]*+[./][^\s"'`]++["'`]""")
_STRING = re.compile(
    rb"""(?P<path>(?:\$?\{[\w.]+\})?/[\w{$].*)"""
    rb"""|(?P<file>[\w/.-]+\.(?:html?|txt|json|xml|j2|jinja2?|tmpl|gohtml|twig|njk))"""
    rb"""|(?P<dotted>[A-Za-z_]\w*(?:\.\w+)+(?::[\w.]+)?)"""
)
_RETURNED = re.compile(rb"""return\s+(["'][^\s"']+["']|[A-Z][A-Z_]+;)""")
_ADDITION = re.compile(rb"\b(\w+)(?:[ \t]*\+=|\.(?:append|extend|insert)\()")
_COMPARING = re.compile(
    rb"(?i)assert|expect|should|redirect|equal|match|(starts?|ends?)_?with|prefix|contain|includes"
    rb"|\b(describe|feature|context|it|test)\b"
)
_PARTS = {
    Shape.INDEX: (Part.INDEX,),
    Shape.RECORD: (Part.LIST,),
    Shape.RETURN: (Part.STRING, Part.NAME),
    Shape.STRING: (Part.STRING,),
}
_STEPS_UP = 4


def note_spots(notes: Notes) -> None:
    for name in filter(str.isupper, notes.needs.by_shape[Shape.VARIABLE]):
        _note_additions(notes, name)
    for shape, name, position in _spots(notes):
        node = _node_at(notes, position, _PARTS[shape])
        is_guess = shape is Shape.STRING and name != "dotted"
        if node and (not is_guess or _is_passed_on(notes, node)):
            _note(notes, shape, name, node, notes.reader.source.count(b"\n", node.start_byte, position))


def _note_additions(notes: Notes, constant: str) -> None:
    """A list of settings is often built in steps. What each adds is noted like the constant's first value."""
    code = notes.reader.table.code()
    for start in occurrences(constant.encode(), code):
        if (addition := _ADDITION.match(code, start)) and addition[1].decode() == constant:
            mark = notes.reader.root.descendant_for_byte_range(addition.end() - 1, addition.end())
            if mark and mark.parent and (added := parts(mark.parent)):
                call = Call(Name(constant), (notes.quoter.quote(added[-1]),))
                source = notes.reader.table.key_at(mark.start_point[0] + 1)
                notes.add(Invocation(Shape.VARIABLE, constant, call, source), mark, is_declared=True)


def _spots(notes: Notes) -> Iterator[tuple[Shape, str, int]]:
    code, wanted = notes.reader.table.code(), notes.needs.by_shape
    for name in wanted[Shape.INDEX]:
        yield from ((Shape.INDEX, name, start + len(name)) for start in occurrences(f"{name}[".encode(), code))
    for name in wanted[Shape.RECORD]:
        starts = occurrences(name.encode(), code)
        is_label = (start for start in starts if code.startswith((b":", b'":', b"':"), start + len(name)))
        yield from ((Shape.RECORD, name, start) for start in is_label)
    for returned in _RETURNED.finditer(code) if wanted[Shape.RETURN] else ():
        yield Shape.RETURN, "string", returned.start(1)
    for string in _SPACELESS.finditer(code):
        looks = _STRING.fullmatch(code, string.start() + 1, string.end() - 1)
        if looks and looks.lastgroup and looks.lastgroup in wanted[Shape.STRING]:
            yield Shape.STRING, looks.lastgroup, string.start()


def _node_at(notes: Notes, position: int, wanted: tuple[Part, ...]) -> Node | None:
    node = notes.reader.root.named_descendant_for_byte_range(position, position + 1)
    for _ in range(_STEPS_UP):
        if node is None or notes.quoter.part(node) in wanted:
            return node
        node = node.parent
    return None


def _is_passed_on(notes: Notes, string: Node) -> bool:
    """Whether no invocation has this string yet, and it is listed or handed over, and not only compared with."""
    if string.start_byte in notes.quoter.quoted_strings:
        return False
    is_passed = notes.quoter.part(string.parent) in (Part.LIST, Part.ITEM, Part.ARGUMENTS)
    return is_passed and not _COMPARING.search(notes.line_around(string), 0, min(string.start_point[1], MAX_TEXT))


def _note(notes: Notes, shape: Shape, name: str, node: Node, lines_down: int) -> None:
    value = notes.quoter.quote(node)
    if shape is Shape.RECORD:
        if not isinstance(value, Record) or all(field.name != name for field in value.fields):
            return
        value = Call(Name(name), value.fields)
    if shape is Shape.INDEX and isinstance(value, Call) and (sign := node.next_sibling) and sign.type == "=":
        value = Call(value.callee, (*value.arguments, notes.quoter.quote(sign.next_named_sibling)))
    source = notes.reader.table.key_at(node.start_point[0] + 1 + lines_down)
    invocation = Invocation(shape, name, value if isinstance(value, Call) else Call(None, (value,)), source)
    notes.add(invocation, node, is_declared=notes.must_declare(invocation), lines_down=lines_down)
