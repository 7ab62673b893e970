"""Classes, interfaces, object literals and object types: everything that has members."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Side, Use
from muniment.ingest.code.expressions import Expression, either
from muniment.ingest.code.languages.typescript.functions import IN_FUNCTION, FunctionReader
from muniment.ingest.code.languages.typescript.jsdoc import VARIABLE, documented_types
from muniment.ingest.code.languages.typescript.rules import CALL, INDEX
from muniment.ingest.code.languages.typescript.types import property_name
from muniment.ingest.code.languages.typescript.values import BASE, FUNCTIONS
from muniment.ingest.code.reading.nodes import child_of_type, field_text, parts, text_of

MAX_FIELDS = 8
PLAIN_OBJECT = ex.Record((ex.Keyword(""),))
"""An object of whose fields nothing is known."""

_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})
_SIGNATURES = {"call_signature": CALL, "construct_signature": CALL, "index_signature": INDEX}
_MERGED_OPTIONS = ("methods", "computed", "actions")
"""Vue and Pinia make the members of these options members of `this`."""
_PROPERTY_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")


class ObjectReader(FunctionReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._last_signature: Definition | None = None

    def define_function(self, name: str, node: Node, first: Node, kind: str) -> Definition:
        """Overload signatures and the body that follows them are one symbol."""
        body, previous = node.child_by_field_name("body"), self._last_signature
        is_overload = previous and self.table.symbols[-1].key == previous.key == self._key(kind, name)
        if previous and is_overload:
            function = self.define_again(previous, node, body)
        else:
            function = self.define(kind, name, first, body, header=node, last=node)
        self._last_signature = None if body else function
        return function

    def _key(self, kind: str, name: str) -> str:
        return f"{kind}:{self.scope.context.prefix}{name}"

    def read_class(self, definition: Definition, node: Node, decorators: list[Node]) -> None:
        with self.inside(definition) as scope:
            for decorator in (*decorators, *node.children_by_field_name("decorator")):
                self.visit(decorator)
            definition.type_parameters = self.bind_type_parameters(node)
            scope.bind(BASE, None)
            heritage = child_of_type(node, "class_heritage", "extends_type_clause")
            definition.bases = tuple(base for clause in parts(heritage) for base in self._bases(clause))
            self.read_members(node.child_by_field_name("body"))

    def _bases(self, clause: Node) -> list[Expression]:
        if clause.type == "implements_clause":
            return [self.visit(each) for each in parts(clause)]
        if clause.type in ("generic_type", "type_identifier", "nested_type_identifier"):
            return [self.visit(clause)]
        base = self.visit(clause.child_by_field_name("value") if clause.type == "extends_clause" else clause)
        self.scope.bind(BASE, base)
        return [base and ex.Typed(base, self.type_arguments(clause))]

    def on_class(self, node: Node) -> Expression:
        if name := field_text(node, "name"):
            with self.block(self.lambda_context()):
                definition = self.define("class", name, node, node.child_by_field_name("body"))
                self.read_class(definition, node, [])
        else:
            self.read_class(definition := self.anonymous_type(), node, [])
        return ex.Defined(definition.key)

    def read_members(self, body: Node | None) -> None:
        """Read the body of the class, interface or object type that the walk is inside."""
        decorators: list[Node] = []
        for member in parts(body):
            kind = member.type
            if kind == "decorator":
                decorators.append(member)
                continue
            if kind in _METHODS:
                self._method(member, decorators)
            elif kind in _FIELDS:
                self._field(member)
            elif kind in _SIGNATURES:
                key = self.table.unique_key("", self.scope.context.prefix + _SIGNATURES[kind])
                self.read_function(self.declare(_SIGNATURES[kind], Form.FUNCTION, key=key), member, None)
            else:
                with self.block(self.lambda_context()) as scope:
                    scope.bind("this", ex.TypeOf(self.this()))
                    self.visit(member)
            decorators = []

    def _method(self, node: Node, decorators: list[Node], expected: Expression = None) -> Definition:
        words = {child.type for child in node.children}
        name = property_name(node.child_by_field_name("name"))
        kind = "fn" if words.isdisjoint(("get", "set")) else "property"
        method = self.define_function(name, node, decorators[0] if decorators else node, kind)
        method.side = Side.TYPE if "static" in words else Side.INSTANCE
        self.read_function(method, node, self._receiver(method), expected and ex.Attribute(expected, name))
        if decorators or "decorator" in words:
            with self.inside(method):
                for decorator in (*decorators, *node.children_by_field_name("decorator")):
                    self.visit(decorator)
        if kind == "property":
            method.is_declaration = "get" in words
        elif name == "constructor" and self.is_typed:
            self._parameter_properties(node, method)
        return method

    def _receiver(self, member: Definition) -> Expression:
        return ex.TypeOf(self.this()) if member.side is Side.TYPE else self.this()

    def _parameter_properties(self, node: Node, constructor: Definition) -> None:
        declared = {parameter.name: parameter.value for parameter in constructor.parameters or ()}
        for parameter in parts(node.child_by_field_name("parameters")):
            if child_of_type(parameter, *_PROPERTY_MODIFIERS):
                field = self.define("field", field_text(parameter, "pattern"), parameter)
                field.value = declared.get(field.name) or self.visit_field(parameter, "value")

    def _field(self, node: Node) -> None:
        name = property_name(node.child_by_field_name("name") or node.child_by_field_name("property"))
        written, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        function = value if value and value.type in FUNCTIONS else None
        member = self.define("fn" if function else "field", name, node, (function or node).child_by_field_name("body"))
        if node.type == "property_signature":
            member.value, member.is_declaration = self._written_type(member, written), True
            return
        member.side = Side.TYPE if child_of_type(node, "static") else Side.INSTANCE
        with self.block() as scope:
            scope.bind("this", self._receiver(member))
            with self.inside(member):
                for decorator in node.children_by_field_name("decorator"):
                    self.visit(decorator)
            if function:
                self.read_function(member, function, self._receiver(member), self._written_type(member, written))
            else:
                self.read_variable(member, written, value)

    def _written_type(self, definition: Definition, written: Node | None) -> Expression:
        if written is None:
            return None if self.is_typed else documented_types(self, self.symbol(definition).doc).get(VARIABLE)
        with self.inside(definition):
            return self.visit(written)

    def read_variable(self, variable: Definition, written: Node | None, value: Node | None) -> None:
        """Fill in a field or a variable of the file. Without a written type it holds all that is assigned to it."""
        declared = self._written_type(variable, written)
        with self.inside(variable):
            given = self.visit_expecting(value, declared) if value else ex.NOTHING
        variable.value = declared or given
        variable.is_declaration = bool(declared or (self.is_typed and given and given is not ex.NOTHING))
        self.variables.add(variable)

    def on_object_type(self, node: Node) -> Expression:
        members = parts(node)
        if len(members) == 1 and members[0].type == "index_signature":
            with self.block() as scope:
                if mapped := child_of_type(members[0], "mapped_type_clause"):
                    scope.bind(field_text(mapped, "name"), ex.TypeOf(None))
                return ex.builtin("Record", None, self.visit_field(members[0], "type"))
        if all(member.type == "property_signature" for member in members):
            fields = {
                property_name(each.child_by_field_name("name")): self.visit_field(each, "type") for each in members
            }
            return self._record(fields, [])
        with self.inside(holder := self.anonymous_type()):
            self.read_members(node)
        return ex.Typed(ex.Defined(holder.key))

    def on_object(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        members = parts(node)
        # What is handed to a call in the middle of a function is a set of callbacks, and no part of the file's outline.
        is_passed = isinstance(expected, ex.Expected | ex.Attribute) and self.local(IN_FUNCTION) is not None
        if any(each.type == "method_definition" or (not is_passed and _function_in(each)) for each in members):
            holder = self.anonymous_type((expected,) if expected else ())
            self.read_object(holder, node, expected)
            return ex.Typed(ex.Defined(holder.key))
        fields: dict[str, Expression] = {}
        spread = [value for member in members for value in self._property(member, expected, fields)]
        return self._record(fields, spread)

    def read_object(self, holder: Definition, node: Node, expected: Expression = None) -> None:
        """Make the members of an object literal members of a type or function."""
        fields: dict[str, Expression] = {}
        is_in_function = self.local(IN_FUNCTION) is not None
        for member in parts(node):
            if member.type != "method_definition" and not _function_in(member):
                holder.bases += tuple(self._property(member, expected, fields))
                continue
            with self.block(self.members_of(holder)):
                method = self._object_method(member, expected)
            method.side = Side.BOTH
            if is_in_function:
                self.use(Use.REFERENCE, ex.Defined(method.key), member)
        self._add_fields(holder, fields)
        holder.bases += tuple(fields[name] for name in _MERGED_OPTIONS if fields.get(name))

    def _object_method(self, member: Node, expected: Expression) -> Definition:
        function = _function_in(member)
        if function is None:
            return self._method(member, [], expected)
        name = property_name(member.child_by_field_name("key"))
        method = self.define("fn", name, member, function.child_by_field_name("body"))
        self.read_function(method, function, self.this(), expected and ex.Attribute(expected, name))
        return method

    def _property(self, member: Node, expected: Expression, fields: dict[str, Expression]) -> list[Expression]:
        """Add a property to the fields. For a spread, return the object that is spread."""
        if member.type == "spread_element":
            return [self.visit_wrapper(member)]
        key = member.child_by_field_name("key")
        if key is None:
            fields[text_of(member)] = self.visit(member)
            return []
        name = property_name(key)
        if name.startswith("["):
            self.visit(key)
        value = member.child_by_field_name("value")
        wants_type = expected and value and value.type in (*self.callbacks, "array")
        fields[name] = self.visit_expecting(value, ex.Attribute(expected, name) if wants_type else None)
        return []

    def _record(self, fields: dict[str, Expression], spread: list[Expression]) -> Expression:
        known: dict[str, Expression] = {
            name: value for name, value in fields.items() if value and value is not ex.NOTHING
        }
        if len(known) > MAX_FIELDS:
            self._add_fields(holder := self.anonymous_type(tuple(spread)), known)
            return ex.Typed(ex.Defined(holder.key))
        record = ex.Record(tuple(ex.Keyword(*field) for field in known.items())) if known else PLAIN_OBJECT
        spread += [known[name] for name in _MERGED_OPTIONS if name in known]
        return either((record, *spread)) if spread else record

    def _add_fields(self, holder: Definition, fields: dict[str, Expression]) -> None:
        for name, value in fields.items():
            self.add_member(holder, name, value)

    def add_member(self, holder: Definition, name: str, value: Expression) -> None:
        """A member that holds a name is another name for it, so that using the one refers to the other."""
        if isinstance(value, ex.Name | ex.Import | ex.Defined):
            self.definitions.append(Definition(name, Form.ALIAS, owner=holder.key, value=value))
        else:
            self.variables.assign(holder.key, name, value)


def _function_in(member: Node) -> Node | None:
    value = member.child_by_field_name("value")
    return value if value and value.type in FUNCTIONS else None
