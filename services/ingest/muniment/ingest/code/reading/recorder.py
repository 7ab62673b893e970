"""What a reader writes down as it walks: definitions, sites, and the scopes that it is in."""

import re
from collections import deque
from collections.abc import Callable
from typing import ClassVar

from msgspec import Struct, msgpack
from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code.definitions import BASES, WILDCARD, Declarations, Definition, Form, Site, Sites, Use
from muniment.ingest.code.expressions import Defined, Expression, Import, Name, Self, Super, bounded, is_small
from muniment.ingest.code.reading.nesting import branch_depths
from muniment.ingest.code.reading.noting.definitions import note_definition
from muniment.ingest.code.reading.noting.notes import Notes
from muniment.ingest.code.reading.noting.spots import note_spots
from muniment.ingest.code.reading.scopes import Context, Scope
from muniment.ingest.code.reading.shapes import Shapes
from muniment.ingest.code.reading.symbols import Extent, SymbolTable
from muniment.ingest.code.reading.variables import Variables
from muniment.shared.outline import Outline, Symbol

MAX_STAND_INS = 16
MAX_HOLDERS = 48

_STAND_IN = re.compile(rb"<value (\d+)>")
_FORMS = {
    "fn": Form.FUNCTION,
    "macro": Form.FUNCTION,
    "test": Form.FUNCTION,
    "const": Form.VARIABLE,
    "var": Form.VARIABLE,
    "field": Form.VARIABLE,
    "property": Form.VARIABLE,
    "type": Form.TYPE_ALIAS,
}
# Reading a member of an enum is slow, and these are read for nearly every name.
CALL, REFERENCE = Use.CALL, Use.REFERENCE
_HAS_MEMBERS = (Form.TYPE, Form.EXTENSION)


class _Block(Struct, gc=False):
    """A generator would do the same, at several times the cost for every block of every file."""

    recorder: "Recorder"
    outer: Scope
    context: Context

    def __enter__(self) -> Scope:
        scope = self.recorder.scope = Scope(self.outer, self.context)
        return scope

    def __exit__(self, *_: object) -> None:
        self.recorder.scope = self.outer


class Recorder:
    implicit_self: ClassVar[bool] = False
    """Whether a type's members are in scope in its body without `this`."""

    def __init__(self, source: bytes, root: Node | None) -> None:
        self.source = source
        self.table = SymbolTable(source, root)
        self.scope = Scope(None, Context())
        self.package = ""
        """The namespace of the whole file, if it declares one."""
        self.definitions: list[Definition] = []
        self.variables = Variables(self.definitions)
        self.is_muted = False
        self.notes: Notes | None = None
        self.shapes: Shapes | None = None
        self._by_key: dict[str, Definition] = {}
        self._source_numbers: dict[str, int] = {}
        self._type_only_lines: list[int] = []
        self._sites: dict[Use, dict[Expression, list[int]]] = {use: {} for use in Use}
        self._postponed: deque[tuple[Scope, Callable[[], object]]] = deque()

    def define(
        self,
        kind: str,
        name: str,
        node: Extent,
        body: Extent | None = None,
        *,
        header: Extent | None = None,
        last: Extent | None = None,
        qualifier: str = "",
    ) -> Definition:
        """Add a symbol that spans `node`, or from there to `last`. The caller fills in the rest of its definition.

        Its signature runs from `header`, or the start, to `body`. `qualifier` is the type that an out-of-line member
        belongs to. Any kind that is not a function, a variable or `type` is a type with members.
        """
        context = self.scope.context
        prefix = f"{context.prefix}{qualifier}." if qualifier else context.prefix
        key = self.table.unique_key(kind, prefix + name)
        self.table.add(key, name, node, body, header, last)
        self._source_numbers[key] = len(self.table.symbols)
        definition = self.declare(name, _FORMS.get(kind, Form.TYPE), key=key)
        if definition.is_local:
            self.scope.names[name] = Defined(key)
        if self.notes and isinstance(node, Node):
            note_definition(self.notes, definition, node, body)
        return definition

    def define_again(self, first: Definition, node: Node, body: Node | None) -> Definition:
        """Add another signature, or the body, to the symbol just above."""
        self.table.extend(self.symbol(first), node, body)
        return self.declare(first.name, first.form, key=first.key)

    def declare(self, name: str, form: Form, value: Expression = None, *, key: str = "") -> Definition:
        """Add a definition that is not a symbol, such as an export or a field that is made by assignment."""
        context = self.scope.context
        definition = Definition(name, form, key, value=value, is_local=context.is_local, namespace=context.namespace)
        if context.owner:
            definition.owner = context.owner.key
            # A type that an extension declares does not pass its own members on to the extended type.
            definition.extends = None if context.owner.form is Form.TYPE else context.owner.extends
        self.definitions.append(definition)
        self._by_key[key] = definition
        return definition

    def anonymous_type(self, bases: tuple[Expression, ...] = ()) -> Definition:
        """Add a type that has no name and no symbol. Its members are defined `inside` it."""
        definition = self.declare("", Form.TYPE, key=self.table.unique_key("", self.scope.context.prefix))
        definition.bases = bases
        definition.is_local = True
        return definition

    def extension(self, name: str, extends: Expression, bases: tuple[Expression, ...] = ()) -> Definition:
        """Add a block whose members, defined `inside` it, belong to the type `extends` and are qualified by `name`."""
        definition = self.declare(
            BASES, Form.EXTENSION, key=self.table.unique_key("", self.scope.context.prefix + name)
        )
        definition.extends = extends
        definition.bases = bases
        definition.is_local = False
        return definition

    def mark_type_only(self, node: Extent) -> None:
        """The imports in this stretch are gone when the program runs."""
        self._type_only_lines += range(node.start_point[0] + 1, node.end_point[0] + 2)

    def add_import(self, name: str, value: Expression, node: Extent, *, is_private: bool = True) -> None:
        """Bind a name, or `WILDCARD`, to something imported. Unless it is private, importers see it too."""
        self.use(Use.IMPORT, value, node)
        if not self.scope.context.is_local:
            self.declare(name, Form.ALIAS, value).is_private = is_private
        elif name == WILDCARD:
            self.scope.context = replace(self.scope.context, within=(value, *self.scope.context.within))
        else:
            self.scope.bind(name, value)

    def share(self, value: Expression) -> Expression:
        """A short stand-in for a value that many sites will repeat, or that would be too large to substitute."""
        if is_small(value):
            return value
        # Each stand-in has its depth in its key. A value that builds on very many others is not worth evaluating.
        depth = 1 + max(map(int, _STAND_IN.findall(msgpack.encode(value))), default=0)
        if depth > MAX_STAND_INS:
            return None
        key = self.table.unique_key("", f"{self.scope.context.prefix}<value {depth}>")
        self.definitions.append(Definition("", Form.VARIABLE, key, value=value, is_local=True))
        return Defined(key)

    def find_definition(self, key: str) -> Definition | None:
        """The symbol, anonymous type or extension with this key, such as the context's `self_key`."""
        return self._by_key.get(key) if key else None

    def symbol(self, definition: Definition) -> Symbol:
        return self.table.symbols[self._source_numbers[definition.key] - 1]

    def source_symbol(self) -> Symbol | None:
        """The symbol at which edges start here."""
        number = self.scope.context.source
        return self.table.symbols[number - 1] if number else None

    def use(self, use: Use, expression: Expression, node: Extent) -> None:
        """Record a site on the line where `node` starts. Only calls are kept more than once for each symbol."""
        if not expression or self.is_muted:
            return
        source = self.scope.context.source
        places = self._sites[use].setdefault(expression, [])
        if use is CALL or not places or places[-2] != source:
            places += (source, node.start_point[0] + 1)

    def free_name(self, name: str) -> Name:
        """A name, whatever locals there are."""
        return Name(name, self.scope.context.within[:MAX_HOLDERS])

    def this(self) -> Expression:
        key = self.scope.context.self_key
        return Self(key) if key else None

    def super(self) -> Expression:
        key = self.scope.context.self_key
        return Super(key) if key else None

    def block(self, context: Context | None = None) -> _Block:
        """A scope for locals, for `with`, optionally with a changed context."""
        return _Block(self, self.scope, context or self.scope.context)

    def members_of(self, holder: Definition) -> Context:
        """The context, for `block`, in which members are added to a type or to a function."""
        return self._context_in(holder, has_members=True)

    def context_of(self, definition: Definition) -> Context:
        """The context in the body of a definition, for `block`: edges start at it, and names are qualified by it."""
        return self._context_in(definition, has_members=definition.form in _HAS_MEMBERS)

    def _context_in(self, definition: Definition, *, has_members: bool) -> Context:
        outer = self.scope.context
        name = definition.key.partition(":")[2].partition("@")[0].rstrip(".")
        context = Context(
            self._source_numbers.get(definition.key, outer.source),
            f"{name}." if name else outer.prefix,
            definition if has_members else None,
            not has_members,
            outer.self_key,
            outer.within,
            outer.namespace,
        )
        if has_members or (definition.extends and not definition.owner):
            context.self_key = definition.key
            if self.implicit_self:
                context.within = (Self(definition.key), *outer.within)
        return context

    def inside(self, definition: Definition) -> _Block:
        return _Block(self, self.scope, self.context_of(definition))

    def namespace_context(self, name: str) -> Context:
        """The context in a namespace block, for `block`. Its dotted name continues that of the block around it."""
        context = self.scope.context
        for part in name.split("."):
            namespace = f"{context.namespace}.{part}" if context.namespace else part
            context = replace(context, namespace=namespace, within=(Import(namespace), *context.within))
        return context

    def later(self, read: Callable[[], object]) -> None:
        """Run this in the current scope once the code around it is read, when names bound further down are known."""
        self._postponed.append((self.scope, read))

    def finish(self, problems: list[str]) -> tuple[Declarations, Outline]:
        while self._postponed:
            self.scope, read = self._postponed.popleft()
            read()
        for definition in self.definitions:
            definition.value = bounded(definition.value) or None
        symbols = self.table.symbols
        in_order = sorted(symbols, key=lambda symbol: (symbol.start, -symbol.end))
        positions = {symbol.key: position for position, symbol in enumerate(in_order)}
        sites = [Site(use, *entry) for use, entries in self._sites.items() for entry in entries.items()]
        all_sites = Sites(sites, [positions[symbol.key] for symbol in symbols], branches=branch_depths(self.source))
        all_sites.type_only_lines = self._type_only_lines
        if self.notes:
            note_spots(self.notes)
        declared = self.notes.finish(all_sites) if self.notes else []
        declarations = Declarations(self.definitions, self.package, invocations=declared)
        return declarations, Outline(in_order, msgpack.encode(all_sites), problems=problems)
