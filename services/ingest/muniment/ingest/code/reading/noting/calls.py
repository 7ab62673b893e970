"""Note the calls that may speak to a framework. Every call of a file comes by here, so most must leave at once."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Use
from muniment.ingest.code.expressions import Call
from muniment.ingest.code.invocations import Invocation, Shape, by_ending
from muniment.ingest.code.reading.nodes import parts, text_of
from muniment.ingest.code.reading.noting.notes import Notes
from muniment.ingest.code.reading.quoting import MAX_CHAIN, Part
from muniment.ingest.code.wiring.needs import Wanted
from muniment.shared.outline import TestMark

_WORD = re.compile(rb"""["']([^\s"'\\{}$]{2,100})["']|:(\w{2,100})""")
_ROUTE = re.compile(rb"""["'`](?:[A-Z]+ )?([^"'`\n]{0,100})""")
_NAMES = (ex.Name, ex.Attribute, ex.Defined)
_STEPS_TO_CALL = 4


class CallNoter:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._reader = notes.reader
        self._needs = notes.needs
        self._quoter = notes.quoter

    def handler_name(self, name: str, arguments: Sequence[Node]) -> str:
        """A name for the last argument, if it is a route's handler that has none."""
        if self._quoter.part(self._inner(arguments[-1])) is not Part.FUNCTION:
            return ""
        route, source = _ROUTE.match(self._reader.source, arguments[0].start_byte), self._reader.source_symbol()
        if route is None or (source and source.test_mark is not TestMark.NONE):
            return ""
        # A word in lower case, such as `get`, takes many keys that are no paths.
        is_route = route[1].startswith(b"/") or not name.islower()
        return f"{name} {route[1].decode(errors='replace') or '/'}" if is_route else ""

    def name_function(self, argument: Node, function: Definition) -> None:
        self._quoter.named_functions[self._inner(argument).start_byte] = ex.Defined(function.key)

    def _inner(self, argument: Node) -> Node:
        return parts(argument)[-1] if self._quoter.part(argument) is Part.ITEM and parts(argument) else argument

    def note(self, name: str, call: Call, at: Node, arguments: Sequence[Node]) -> None:
        """`at` is the node of the callee's last name."""
        needs, values = self._needs, call.arguments
        if needs.endings and name.endswith(needs.endings):
            name = by_ending(name)
        if values and type(values[-1]) is ex.Keyword and (name[:1].isupper() or name in needs.take_fields):
            self._note_keywords(call, arguments)
        if needs.routers:
            self._note_handovers(call, at, arguments)
        wanted = needs.calls.get(name)
        if wanted and (wanted.hint is None or wanted.hint.search(self._notes.line_around(at))):
            self._note_in_full(name, call, at, wanted)
        elif values and type(values[0]) is ex.Typed and not name.startswith(("assert", "expect")):
            self._note_briefly(name, call, at, arguments[0])

    def _source(self) -> str:
        symbol = self._reader.source_symbol()
        return symbol.key if symbol else ""

    def _note_keywords(self, call: Call, arguments: Sequence[Node]) -> None:
        for argument, value in zip(arguments, call.arguments, strict=False):
            if isinstance(value, ex.Keyword) and (label := self._reader.label_of(argument, value)):
                self._reader.use(Use.FIELD, ex.Attribute(call.callee, label), argument)

    def _note_handovers(self, call: Call, at: Node, arguments: Sequence[Node]) -> None:
        for position, value in enumerate(call.arguments):
            if name := self._router_name(value):
                self._note_handover(name, call, at, arguments[position], position)
        # An extension method takes its receiver as its first parameter.
        name = self._router_name(call.callee.receiver) if type(call.callee) is ex.Attribute else ""
        if name and not arguments and (node := self._call_around(at)):
            self._note_handover(name, call, at, self._quoter.call_parts(node)[0], 0)

    def _router_name(self, value: ex.Expression) -> str:
        name = ex.last_name(value.callee if isinstance(value, Call) else value)
        return name if name in self._needs.routers and isinstance(value, Call | ex.Typed) else ""

    def _note_handover(self, name: str, call: Call, at: Node, router: Node | None, position: int) -> None:
        handed = self._quoter.quote(router), ex.Text((str(position),))
        invocation = Invocation(Shape.HANDOVER, name, Call(ex.bounded(call.callee), handed), self._source())
        self._notes.add(invocation, at, is_declared=True)

    def _note_briefly(self, name: str, call: Call, at: Node, first: Node) -> None:
        word = _WORD.fullmatch(self._reader.source, *first.byte_range)
        if not (word and name):
            return
        names = [value if isinstance(value, _NAMES) else ex.UNQUOTED for value in call.arguments[1:3]]
        is_chained = isinstance(call.callee, ex.Attribute) and not isinstance(call.callee.receiver, _NAMES)
        text = ex.Text(((word[1] or word[2]).decode(errors="replace"),))
        brief = Call(ex.Attribute(None, name) if is_chained else call.callee, (text, *names))
        invocation = Invocation(Shape.CALL, name, brief, self._source())
        if any(names):
            self._notes.add(invocation, at, is_declared=True)
        else:
            self._notes.add_brief(invocation, at)

    def _note_in_full(self, name: str, read: Call, at: Node, wanted: Wanted) -> None:
        node = self._call_around(at)
        # In some languages a bare word is a call, and has no node around it.
        is_bare = node is None and self._needs.endings and not read.arguments
        if not is_bare and (node is None or self._quoter.part(node.parent) is Part.DECORATOR):
            return
        receiver, _, arguments = self._quoter.call_parts(node) if node else (None, None, [])
        call = Call(ex.bounded(read.callee), self._quoter.arguments(arguments, wanted.positions, wanted.labels))
        invocation = Invocation(Shape.CALL, name, call, self._source())
        is_declared = self._notes.must_declare(invocation)
        if node and is_declared and wanted.has_prefixes:
            invocation = self._with_what_follows(self._with_router(invocation, receiver), node)
        self._notes.add(invocation, at, is_declared=is_declared, end=node.end_byte if node else 0)

    def _call_around(self, node: Node | None) -> Node | None:
        for _ in range(_STEPS_TO_CALL):
            part = self._quoter.part(node)
            if node is None or part in (Part.CALL, Part.ARGUMENTS):
                return node if part is Part.CALL else None
            node = node.parent
        return None

    def _with_router(self, invocation: Invocation, receiver: Node | None) -> Invocation:
        """The reader's value of a receiver has its type, but not the prefixes that it was made with."""
        router = receiver and self._quoter.receiver(receiver)
        if not isinstance(router, ex.Local | Call):
            return invocation
        callee = ex.Attribute(router, ex.last_name(invocation.call.callee))
        return replace(invocation, call=Call(callee, invocation.call.arguments))

    def _with_what_follows(self, invocation: Invocation, node: Node) -> Invocation:
        then: list[ex.Keyword] = []
        for _ in range(MAX_CHAIN):
            outer = self._call_around(node.parent)
            receiver, name, arguments = self._quoter.call_parts(outer) if outer else (None, None, [])
            if outer is None or receiver != node:
                break
            # What follows in a chain of routes is another route, and is noted as one.
            if text_of(name) not in self._needs.routing:
                then.append(ex.Keyword(text_of(name), Call(None, tuple(map(self._quoter.quote, arguments)))))
            node = outer
        sign = node.prev_sibling
        assigned_to = self._quoter.assigned_by(sign) if sign and sign.type == "=" else None
        return replace(invocation, then=tuple(then), assigned_to=assigned_to)
