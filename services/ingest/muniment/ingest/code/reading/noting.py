"""Note a file's invocations while it is read.

An outline depends only on its file, so this cannot ask a project's own descriptions what they need. It quotes in full
whatever a built-in description names, and every decorator. Of any other call that starts with a one-word string, it
keeps that word and the names that follow it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack
from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Sites, Use
from muniment.ingest.code.expressions import Call
from muniment.ingest.code.invocations import Invocation, Shape, by_ending
from muniment.ingest.code.reading.nodes import line_of, parts, text_of
from muniment.ingest.code.reading.quoting import ASSIGNS, MAX_CHAIN, MAX_TEXT, Part, Quoter, occurrences
from muniment.ingest.code.reading.symbols import Extent
from muniment.ingest.code.wiring.descriptions import built_in_rules
from muniment.ingest.code.wiring.needs import Wanted, needs_of
from muniment.shared.outline import TestMark

if TYPE_CHECKING:
    from muniment.ingest.code.reading.reader import Reader

_WORD = re.compile(rb"""["']([^\s"'\\{}$]{2,100})["']|:(\w{2,100})""")
_ROUTE = re.compile(rb"""["'`](?:[A-Z]+ )?([^"'`\n]{0,100})""")
_TEXT_VALUE = re.compile(rb"""\s*(?:[\w.]+ ?\+ ?)?\w?["'`][^\s"'`]*["'`]|\s*\{[^}]{0,200}["'`]/""")
_CALLS = re.compile(rb"(\w+)\(")
_SPACELESS = re.compile(rb"""["'`][^\s"'`./]*+[./][^\s"'`]++["'`]""")
_STRINGS = {
    "path": re.compile(rb"""["'`](?:\$?\{[\w.]+\})?/[\w{$][^\s"'`]*["'`]"""),
    "file": re.compile(rb"""["'`][\w/.-]+\.(?:html?|txt|json|xml|j2|jinja2?|tmpl|gohtml|twig|njk)["'`]"""),
    "dotted": re.compile(rb"""["'][A-Za-z_]\w*(?:\.\w+)+(?::[\w.]+)?["']"""),
}
_RETURNED = re.compile(rb"""return\s+(["'][^\s"']+["']|[A-Z][A-Z_]+;)""")
_COMPARING = re.compile(
    rb"(?i)assert|expect|should|redirect|equal|match|(starts?|ends?)_?with|prefix|contain|includes"
    rb"|\b(describe|feature|context|it|test)\b"
)
_GIVES_URL = re.compile(r"(?i)(url|uri|endpoint|route)(_?for)?$")
_DECORATOR_MARKS = (b"@", b"[", b"#")
_NAMES = (ex.Name, ex.Attribute, ex.Defined)


class Noted(NamedTuple):
    invocation: Invocation
    line: int
    start: int
    end: int = 0
    """With `start`, the bytes of the arguments, if other invocations may lie in them."""
    is_declared: bool = False
    """Whether other files may need it, so that it belongs to the interface."""


class Noter:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._rules = built_in_rules()
        self._needs = needs_of(reader.family)
        self.routing = self._needs.routing
        """The calls that may add a route."""
        self._routers = self._needs.by_shape[Shape.HANDOVER]
        self._endings = tuple(name[1:] for name in self._needs.calls if name.startswith("*_"))
        self._take_fields = self._rules.take_fields[reader.family]
        self._quoter = Quoter(reader, self._needs.prefixing)
        self._noted: list[Noted] = []
        self._brief: list[tuple[Invocation, int]] = []

    def handler_name(self, name: str, arguments: Sequence[Node]) -> str:
        """A name for the last argument, if it is a route's handler that has none."""
        if self._quoter.part(self._inner(arguments[-1])) is not Part.FUNCTION:
            return ""
        route, source = _ROUTE.match(self._reader.source, arguments[0].start_byte), self._reader.source_symbol()
        is_in_test = source and source.test_mark is not TestMark.NONE
        # A word in lower case, such as `get`, takes many keys that are no paths.
        is_route = route and not is_in_test and (route[1].startswith(b"/") or not name.islower())
        return f"{name} {route[1].decode(errors='replace') or '/'}" if route and is_route else ""

    def name_function(self, argument: Node, function: Definition) -> None:
        self._quoter.named_functions[self._inner(argument).start_byte] = ex.Defined(function.key)

    def _inner(self, argument: Node) -> Node:
        return parts(argument)[-1] if self._quoter.part(argument) is Part.ITEM and parts(argument) else argument

    def note_call(self, name: str, call: Call, at: Node, arguments: Sequence[Node]) -> None:
        """`at` is the node of the callee's last name."""
        if self._reader.is_muted:
            return
        if self._routers:
            self._note_handovers(call, at, arguments)
        if name.endswith(self._endings):
            name = by_ending(name)
        if arguments and (name[:1].isupper() or name in self._take_fields):
            self._note_keywords(call, arguments)
        wanted, source = self._needs.calls.get(name), self._reader.source
        if wanted and (wanted.hint is None or wanted.hint.search(self._line_around(at))):
            self._note_in_full(name, call, at, wanted)
        elif arguments and name and (word := _WORD.fullmatch(source, *arguments[0].byte_range)):
            self._note_briefly(name, call, (word[1] or word[2]).decode(errors="replace"), at)

    def _line_around(self, node: Node) -> bytes:
        start, source = node.start_byte, self._reader.source
        end = source.find(b"\n", start, start + MAX_TEXT)
        return source[start - min(node.start_point[1], MAX_TEXT) : end if end >= 0 else start + MAX_TEXT]

    def _note_keywords(self, call: Call, arguments: Sequence[Node]) -> None:
        for argument, value in zip(arguments, call.arguments, strict=False):
            if isinstance(value, ex.Keyword) and (label := self._reader.label_of(argument, value)):
                self._reader.use(Use.FIELD, ex.Attribute(call.callee, label), argument)

    def _note_handovers(self, call: Call, at: Node, arguments: Sequence[Node]) -> None:
        for position, (argument, value) in enumerate(zip(arguments, call.arguments, strict=False)):
            name = ex.last_name(value.callee if isinstance(value, Call) else value)
            if name in self._routers and isinstance(value, Call | ex.Typed):
                handed = Call(ex.bounded(call.callee), (self._quoter.quote(argument), ex.Text((str(position),))))
                invocation = Invocation(Shape.HANDOVER, name, handed, self._source())
                self._noted.append(Noted(invocation, line_of(at), at.start_byte, is_declared=True))

    def _note_briefly(self, name: str, call: Call, word: str, at: Node) -> None:
        if name.startswith(("assert", "expect")):
            return
        names = [value if isinstance(value, _NAMES) else ex.UNQUOTED for value in call.arguments[1:3]]
        is_chained = isinstance(call.callee, ex.Attribute) and not isinstance(call.callee.receiver, _NAMES)
        brief = Call(ex.Attribute(None, name) if is_chained else call.callee, (ex.Text((word,)), *names))
        invocation = Invocation(Shape.CALL, name, brief, self._source())
        if any(names):
            self._noted.append(Noted(invocation, line_of(at), at.start_byte, is_declared=True))
        else:
            self._brief.append((invocation, line_of(at)))

    def _note_in_full(self, name: str, read: Call, at: Node, wanted: Wanted) -> None:
        # In some languages a bare word is a call, and has no node around it.
        node = self._call_around(at) or (None if read.arguments or not self._endings else at)
        if node is None or self._quoter.part(node.parent) is Part.DECORATOR:
            return
        receiver, _, arguments = self._quoter.call_parts(node) if node is not at else (None, None, [])
        call = Call(ex.bounded(read.callee), self._quoter.arguments(arguments, wanted.positions, wanted.labels))
        invocation = Invocation(Shape.CALL, name, call, self._source())
        is_declared = self._rules.must_declare(self._reader.family, invocation)
        if receiver and is_declared and wanted.may_declare:
            invocation = self._with_router(invocation, receiver)
        if is_declared and wanted.may_declare:
            invocation = self._with_what_follows(invocation, node)
        self._noted.append(Noted(invocation, line_of(at), at.start_byte, node.end_byte, is_declared))

    def _with_router(self, invocation: Invocation, receiver: Node) -> Invocation:
        """The reader's value of a receiver has its type, but not the prefixes that it was made with."""
        router = self._quoter.receiver(receiver)
        call = Call(ex.Attribute(router, ex.last_name(invocation.call.callee)), invocation.call.arguments)
        return replace(invocation, call=call) if isinstance(router, ex.Local | Call) else invocation

    def _call_around(self, node: Node) -> Node | None:
        around: Node | None = node
        for _ in range(4):
            part = self._quoter.part(around)
            if around is None or part in (Part.CALL, Part.ARGUMENTS):
                return around if part is Part.CALL else None
            around = around.parent
        return None

    def _with_what_follows(self, invocation: Invocation, node: Node) -> Invocation:
        then: list[ex.Keyword] = []
        while len(then) < MAX_CHAIN and node.parent and (outer := self._call_around(node.parent)):
            receiver, name, arguments = self._quoter.call_parts(outer)
            if receiver != node:
                break
            # What follows in a chain of routes is another route, and is noted as one.
            if text_of(name) not in self._needs.routing:
                then.append(ex.Keyword(text_of(name), Call(None, tuple(map(self._quoter.quote, arguments)))))
            node = outer
        sign = node.prev_sibling
        assigned_to = text_of(sign.prev_named_sibling) if sign and sign.type == "=" else ""
        return replace(
            invocation,
            then=tuple(then),
            assigned_to=assigned_to,
        )

    def note_definition(self, definition: Definition, node: Extent, body: Extent | None) -> None:
        if not isinstance(node, Node):
            return
        source = self._reader.source
        if source.startswith(_DECORATOR_MARKS, node.start_byte):
            self._note_decorators(definition, node, body.start_byte if body else node.end_byte)
        if definition.form is Form.VARIABLE and not definition.is_local:
            self._note_variable(definition, node)
        elif body and definition.form is Form.FUNCTION and _GIVES_URL.search(definition.name):
            self._note_result(definition, body)

    def _note_result(self, function: Definition, body: Extent) -> None:
        """What a function returns last is quoted like a variable's value. Its locals are not known yet."""
        start = self._reader.source.rfind(b"return ", body.start_byte, body.end_byte)
        keyword = self._reader.root.descendant_for_byte_range(start, start + 1) if start >= 0 else None
        if keyword and keyword.type == "return" and (result := keyword.next_named_sibling):
            self._note_value(function, result)

    def _note_value(self, holder: Definition, value: Node | None) -> None:
        if value:
            call = Call(ex.Name(holder.name), (self._quoter.quote(value),))
            invocation = Invocation(Shape.VARIABLE, holder.name, call, holder.key)
            self._noted.append(Noted(invocation, line_of(value), value.start_byte, is_declared=True))

    def _note_decorators(self, definition: Definition, first: Node, end: int) -> None:
        inert = self._rules.inert[self._reader.family]
        for decorator in self._decorators(first, end):
            applied = parts(decorator)
            is_wrapped = len(applied) == 1 and self._quoter.part(applied[0]) is Part.CALL
            node = applied[0] if is_wrapped else decorator
            name = text_of(self._quoter.call_parts(node)[1]).removesuffix("Attribute")
            if name not in inert:
                definition.is_decorated = definition.form is Form.VARIABLE
                invocation = Invocation(Shape.DECORATOR, name, self._decorator(name, node), definition.key)
                is_declared = (
                    self._rules.must_declare(self._reader.family, invocation)
                    or name not in self._needs.by_shape[Shape.DECORATOR]
                )
                self._noted.append(Noted(invocation, line_of(node), node.start_byte, is_declared=is_declared))

    def _decorator(self, name: str, node: Node) -> Call:
        """One that no built-in description names is quoted as briefly as a receiver is."""
        return self._quoter.call(node, chain=name not in self._needs.by_shape[Shape.DECORATOR])

    def _decorators(self, first: Node, end: int) -> Iterator[Node]:
        """Those from this node on. They are its own children, or the siblings in front of what they decorate."""
        node: Node | None = first
        while node and node.start_byte < end:
            yield from self._decorators_in(node, end)
            node = node.next_named_sibling if self._is_decoration(node) or node.is_extra else None

    def _decorators_in(self, node: Node, end: int) -> Iterator[Node]:
        if self._quoter.part(node) is Part.DECORATOR:
            yield node
        elif self._reader.source.startswith(_DECORATOR_MARKS, node.start_byte):
            for child in takewhile(lambda child: child.start_byte < end, node.named_children):
                yield from self._decorators_in(child, end)

    def _is_decoration(self, node: Node) -> bool:
        """Whether the node holds nothing but decorators, so that what they decorate comes after it."""
        last = node.children[-1] if node.child_count else None
        return self._quoter.part(node) is Part.DECORATOR or (last is not None and last.type == "]")

    def _note_variable(self, variable: Definition, node: Node) -> None:
        """Other files may build a path from a string that it holds, or add routes to a router that it holds."""
        source, name = self._reader.source, variable.name.encode()
        assigns = ASSIGNS.match(source, source.find(name, node.start_byte, node.end_byte) + len(name), node.end_byte)
        if assigns is None:
            return
        start = assigns.end()
        is_wanted = variable.name in self._needs.by_shape[Shape.VARIABLE] or _TEXT_VALUE.match(source, start)
        called = _CALLS.findall(source, start, min(start + 80, node.end_byte))
        is_router = any(each.decode() in self._needs.prefixing for each in called)
        if (is_wanted or is_router) and (sign := self._quoter.sign_at(assigns.start(1))):
            self._note_value(variable, sign.next_named_sibling)

    def _source(self) -> str:
        symbol = self._reader.source_symbol()
        return symbol.key if symbol else ""

    def finish(self, sites: Sites) -> list[Invocation]:
        """Return the declared invocations, and add the rest to the sites."""
        self._note_by_spots()
        noted = sorted(self._noted, key=lambda each: each.start)
        declared: list[Noted] = []
        others: list[Noted] = []
        enclosing: list[tuple[int, int]] = []
        for each in noted:
            while enclosing and enclosing[-1][0] <= each.start:
                enclosing.pop()
            if enclosing:
                each = each._replace(invocation=replace(each.invocation, around=enclosing[-1][1]))
            if each.is_declared and each.end:
                enclosing.append((each.end, len(declared)))
            (declared if each.is_declared else others).append(each)
        sites.invocations = [each.invocation for each in others]
        sites.lines = [each.line for each in (*declared, *others)]
        sites.brief = msgpack.encode(self._brief) if self._brief else b""
        return [each.invocation for each in declared]

    def _note_by_spots(self) -> None:
        """Find what the walk has no step for by its text. Only the names of the file are in scope by now."""
        code, wanted = self._reader.table.code(), self._needs.by_shape
        for name in wanted[Shape.INDEX]:
            for start in occurrences(f"{name}[".encode(), code):
                self._note_spot(Shape.INDEX, name, start + len(name), Part.INDEX)
        for name in wanted[Shape.RECORD]:
            for ending in (":", '":', "':"):
                for start in occurrences(f"{name}{ending}".encode(), code):
                    self._note_spot(Shape.RECORD, name, start, Part.LIST)
        for match in _RETURNED.finditer(code) if wanted[Shape.RETURN] else ():
            self._note_spot(Shape.RETURN, "string", match.start(1), Part.STRING, Part.NAME)
        for string in _SPACELESS.finditer(code) if wanted[Shape.STRING] else ():
            name = next((name for name, looks in _STRINGS.items() if looks.fullmatch(string[0])), "")
            if name in wanted[Shape.STRING]:
                self._note_spot(Shape.STRING, name, string.start(), Part.STRING)

    def _note_spot(self, shape: Shape, name: str, position: int, *wanted: Part) -> None:
        node = self._reader.root.named_descendant_for_byte_range(position, position + 1)
        for _ in range(3):
            node = node if node is None or self._quoter.part(node) in wanted else node.parent
        if node is None or self._quoter.part(node) not in wanted:
            return
        if name in ("path", "file") and not self._is_passed_on(node):
            return
        value = self._quoter.quote(node)
        line = line_of(node) + self._reader.source.count(b"\n", node.start_byte, position)
        if isinstance(value, ex.Record):
            if all(field.name != name for field in value.fields):
                return
            value = Call(ex.Name(name), value.fields)
        call = value if isinstance(value, Call) else Call(None, (value,))
        invocation = Invocation(shape, name, call, self._reader.table.key_at(line))
        self._noted.append(
            Noted(
                invocation, line, node.start_byte, is_declared=self._rules.must_declare(self._reader.family, invocation)
            )
        )

    def _is_passed_on(self, path: Node) -> bool:
        """Whether no invocation has this string yet, and it is listed or handed over, and not only compared with."""
        if path.start_byte in self._quoter.quoted_strings:
            return False
        is_passed = self._quoter.part(path.parent) in (Part.LIST, Part.ITEM, Part.ARGUMENTS)
        return is_passed and not _COMPARING.search(self._line_around(path), 0, min(path.start_point[1], MAX_TEXT))
