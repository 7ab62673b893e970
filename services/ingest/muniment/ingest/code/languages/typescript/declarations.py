"""Declarations, and the blocks in which they hold from the first line on."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Use
from muniment.ingest.code.languages.typescript.objects import ObjectReader
from muniment.ingest.code.languages.typescript.types import NUMBER, property_name
from muniment.ingest.code.languages.typescript.values import FUNCTIONS
from muniment.ingest.code.reading.nodes import field_text, parts, text_of

_FUNCTION_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration", "function_signature"})
_VARIABLE_DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration", "using_declaration"})
_CASTS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"})
_WRAPPERS = re.compile(
    rb"(\w+\.)?(memo|forwardRef|observer|useCallback|useEffectEvent|debounce|throttle|once|memoize|cache|with[A-Z]\w*)"
)
_PROTOTYPE = re.compile(r"(?<![\w$.])([\w$]{1,80})\.prototype\b")
_REQUIRE = re.compile(rb"require\(\s*['\"][^()]*\)[\w$.]*")


class DeclarationReader(ObjectReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.top_level: dict[str, Definition] = {}
        self._hoisted: dict[int, Definition] = {}
        self._types: dict[str, Definition] = {}
        self._has_prototype = set(_PROTOTYPE.findall(text)) if ".prototype" in text else set()

    def on_statement_block(self, node: Node) -> None:
        with self.block():
            self.read_statements(node)

    on_switch_body = on_statement_block

    def read_statements(self, node: Node) -> None:
        statements = node.named_children
        if self.scope.context.is_local:
            for statement in statements:
                self._hoist(statement)
        for statement in statements:
            self.visit(statement)

    def _hoist(self, statement: Node) -> None:
        """A callback may use a local that is declared below it."""
        kind = statement.type
        if kind in _FUNCTION_DECLARATIONS:
            self._hoisted[statement.id] = self._define_declared(statement, statement)
        elif kind in _VARIABLE_DECLARATIONS:
            for declarator in statement.named_children:
                name = declarator.child_by_field_name("name")
                if name is None or name.type != "identifier":
                    continue
                if function := function_in(declarator.child_by_field_name("value")):
                    self._hoisted[declarator.id] = self._define_assigned(text_of(name), statement, function)
                else:
                    self.scope.names.setdefault(text_of(name), None)

    def read_declaration(self, node: Node, whole: Node | None = None) -> list[Definition]:
        """Define what a statement declares. `whole` is the statement with its `export` or `declare`."""
        whole, kind = whole or node, node.type
        if kind in _VARIABLE_DECLARATIONS:
            declarators = parts(node)
            spans = [whole] if len(declarators) == 1 else declarators
            made = [each for pair in zip(declarators, spans, strict=True) for each in self._declarator(*pair, node)]
        elif kind in _FUNCTION_DECLARATIONS:
            function = self._hoisted.pop(node.id, None) or self._define_declared(node, whole)
            self.read_named_function(function, node)
            made = [function]
        elif kind == "type_alias_declaration":
            made = [self._type_alias(node, whole)]
        elif kind in ("internal_module", "module", "enum_declaration"):
            made = [self._namespace(node, whole)]
        elif kind in ("class_declaration", "abstract_class_declaration", "interface_declaration"):
            made = [self._define_type("interface" if kind == "interface_declaration" else "class", node, whole)]
            made[0].is_declaration = kind == "interface_declaration"
            self.read_class(made[0], node, whole.children_by_field_name("decorator") if whole != node else [])
        else:
            self.visit(node)
            return []
        for definition in made:
            self.keep_in_file(definition)
        return made

    def keep_in_file(self, definition: Definition) -> None:
        if not definition.is_local and not definition.owner:
            definition.is_private = True
            self.top_level[definition.name] = definition

    def on_function_declaration(self, node: Node) -> None:
        self.read_declaration(node)

    on_generator_function_declaration = on_function_signature = on_function_declaration
    on_lexical_declaration = on_variable_declaration = on_using_declaration = on_function_declaration
    on_class_declaration = on_abstract_class_declaration = on_function_declaration
    on_interface_declaration = on_type_alias_declaration = on_function_declaration
    on_enum_declaration = on_internal_module = on_module = on_function_declaration

    def _function_kind(self, name: str) -> str:
        """A function whose prototype is given members is a class."""
        return "class" if name in self._has_prototype and not self.is_typed else "fn"

    def _define_declared(self, node: Node, whole: Node) -> Definition:
        name = field_text(node, "name")
        return self.define_function(name, node, whole, self._function_kind(name))

    def _define_assigned(self, name: str, whole: Node, function: Node) -> Definition:
        return self.define(self._function_kind(name), name, whole, function.child_by_field_name("body"))

    def read_named_function(self, definition: Definition, node: Node, expected: ex.Expression = None) -> None:
        with self.block() as scope:
            if node.type in FUNCTIONS and (own_name := field_text(node, "name")):
                scope.bind(own_name, ex.Defined(definition.key))
            if definition.form is not Form.TYPE:
                self.read_function(definition, node, expected and ex.Input(expected, ex.RECEIVER), expected)
                return
            with self.inside(definition):
                constructor = self.declare("constructor", Form.FUNCTION, key=f":{definition.key.partition(':')[2]}")
                self.read_function(constructor, node, self.this())

    def _declarator(self, node: Node, whole: Node, statement: Node) -> list[Definition]:
        pattern, written, value = map(node.child_by_field_name, ("name", "type", "value"))
        if pattern is None:
            self.visit(node)
            return []
        name = text_of(pattern) if pattern.type == "identifier" else ""
        if name and (function := function_in(value)):
            definition = self._hoisted.pop(node.id, None) or self._define_assigned(name, whole, function)
            self.read_assigned_function(definition, function, value, written)
            return [definition]
        scope = self.scope.of_function() if statement.type == "variable_declaration" else self.scope
        if scope.context.is_local or (scope.parent and scope.parent.context is scope.context):
            declared = self.visit(written)
            given = self._local_value(name, value, declared)
            self.bind_pattern(pattern, declared or given, scope)
            return []
        if value and value.end_byte - value.start_byte < 300 and _REQUIRE.fullmatch(value.text or b""):
            return self._required(pattern, self.visit(value))
        if name and value and value.type == "class":
            definition = self.define("class", name, whole, value.child_by_field_name("body"))
            self.read_class(definition, value, [])
            return [definition]
        return self._variables("const" if field_text(statement, "kind") == "const" else "var", node, whole)

    def read_assigned_function(
        self, definition: Definition, function: Node, value: Node | None, written: Node | None = None
    ) -> None:
        """Read a function that gets its name from a variable. `value` is the function with all that wraps it."""
        with self.inside(definition):
            expected = self.visit(written)
            while value and value != function:
                inner, *rest = parts(value.child_by_field_name("arguments") or value)
                if wrapper := value.child_by_field_name("function"):
                    self.call(*self.callee(wrapper), rest, self.type_arguments(value))
                elif rest:
                    expected = self.visit(rest[0]) or expected
                value = inner
        self.read_named_function(definition, function, expected)

    def _local_value(self, name: str, value: Node | None, declared: ex.Expression) -> ex.Expression:
        if value is None:
            return ex.NOTHING
        if value.type not in ("object", "class") or not name:
            return self.visit_expecting(value, declared)
        context = self.scope.context
        with self.block(replace(context, prefix=f"{context.prefix}{name}.")):
            return self.visit_expecting(value, declared)

    def _required(self, pattern: Node, module: ex.Expression) -> list[Definition]:
        taken = self.take_apart(pattern, module)
        for name, value in taken:
            self.use(Use.IMPORT, value, name)
            self.declare(text_of(name), Form.ALIAS, value).is_private = True
        return []

    def _variables(self, kind: str, node: Node, whole: Node) -> list[Definition]:
        pattern, written, value = map(node.child_by_field_name, ("name", "type", "value"))
        if pattern and pattern.type == "identifier":
            variable = self.define(kind, text_of(pattern), whole, value if value and value.type == "object" else None)
            self.read_variable(variable, written, value)
            return [variable]
        declared, given = self.visit(written), self.visit(value)
        variables = []
        for name, part in self.take_apart(pattern, declared or given):
            variables.append(self.define(kind, text_of(name), name))
            variables[-1].value = part
        return variables

    def _define_type(self, kind: str, node: Node, whole: Node) -> Definition:
        """Interfaces, classes and namespaces of one name in one file are one type."""
        name = property_name(node.child_by_field_name("name"))
        header = next((child for child in whole.children if child.type not in ("decorator", "comment")), None)
        definition = self.define(kind, name, whole, node.child_by_field_name("body"), header=header)
        first = self._types.setdefault(self.scope.context.prefix + name, definition)
        if first is not definition and not definition.is_local:
            first.is_open = definition.is_open = True
            first.is_declaration |= kind == "class"
        return definition

    def _type_alias(self, node: Node, whole: Node) -> Definition:
        value = node.child_by_field_name("value")
        pieces = _intersected(value)
        bodies = [each for each in pieces if each.type == "object_type" and not _is_mapped(each)]
        alias = self.define("type", field_text(node, "name"), whole, value if pieces == bodies else None)
        if bodies:
            alias.form, alias.is_declaration = Form.TYPE, True
        with self.inside(alias):
            alias.type_parameters = self.bind_type_parameters(node)
            if not bodies:
                alias.value = self.visit(value)
                return alias
            alias.bases = tuple(self.visit(each) for each in pieces if each not in bodies)
            for body in bodies:
                self.read_members(body)
        return alias

    def _namespace(self, node: Node, whole: Node) -> Definition:
        is_enum = node.type == "enum_declaration"
        body, function = node.child_by_field_name("body"), self.top_level.get(field_text(node, "name"))
        definition = self._define_type("enum" if is_enum else "module", node, whole)
        holder = function if function and function.form is Form.FUNCTION and not self.scope.parent else definition
        definition.is_declaration = holder is not definition or function is not None
        context = self.members_of(holder)
        with self.block(replace(context, within=(ex.Defined(holder.key), *context.within))):
            for member in parts(body):
                if not is_enum:
                    self.visit(member)
                    continue
                name = property_name(member.child_by_field_name("name") or member)
                self.define("const", name, member).value = NUMBER
                self.visit_field(member, "value")
        return definition


def function_in(value: Node | None) -> Node | None:
    """The function that a value is, seen through casts and through wrappers that give back one just like it."""
    while value and value.type not in FUNCTIONS:
        if value.type == "call_expression":
            callee = value.child_by_field_name("function")
            if (
                callee is None
                or callee.end_byte - callee.start_byte > 60
                or not _WRAPPERS.fullmatch(callee.text or b"")
            ):
                return None
            value = value.child_by_field_name("arguments")
        elif value.type not in _CASTS:
            return None
        value = next(iter(parts(value)), None)
    return value


def _intersected(node: Node | None) -> list[Node]:
    pieces, pending = [], [node] if node else []
    while pending:
        if (piece := pending.pop()).type == "intersection_type":
            pending += reversed(parts(piece))
        else:
            pieces.append(piece)
    return pieces


def _is_mapped(object_type: Node) -> bool:
    return [member.type for member in parts(object_type)] == ["index_signature"]
