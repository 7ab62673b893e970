"""Scala's declarations.

An object is a variable that holds the one instance of a type of its own, so it may share its name with a class.
"""

from collections.abc import Sequence
from contextlib import nullcontext

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.java.reader import SET_UP_ANNOTATIONS, TEST_ANNOTATIONS
from muniment.ingest.code.languages.scala.imports import ImportReader
from muniment.ingest.code.languages.scala.rules import RULES
from muniment.ingest.code.languages.scala.specs import spec_of
from muniment.ingest.code.languages.scala.types import EXTRACTED, is_implicit, name_of
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, parts, text_of, without

_KINDS = {"trait_definition": "trait", "enum_definition": "enum", "object_definition": "object"}
_BODIES = ("template_body", "enum_body", "with_template_body")
_SET_UPS = ("beforeEach", "afterEach", "beforeAll", "afterAll")
_OF_OBJECT = "$"


class ScalaReader(ImportReader):
    def on_compilation_unit(self, node: Node) -> None:
        first = len(self.definitions)
        self.visit_children(node)
        self._add_constructors(self.definitions[first:])

    def _add_constructors(self, definitions: list[Definition]) -> None:
        """Where a class has a companion, calling its name calls `apply`, which by default makes an instance."""
        types = {(each.owner, each.namespace, each.name): each for each in definitions if each.form is Form.TYPE}
        constructors = {each.owner: each for each in reversed(definitions) if each.name == RULES.constructor}
        for (owner, namespace, name), made in types.items():
            if (companion := types.get((owner, namespace, name + _OF_OBJECT))) and made.key in constructors:
                instance = ex.Typed(ex.Defined(made.key), tuple(map(ex.Variable, made.type_parameters)))
                apply = replace(constructors[made.key], name="apply", key=made.key, owner=companion.key, value=instance)
                self.definitions.append(replace(apply, type_parameters=made.type_parameters))

    def on_package_object(self, node: Node) -> None:
        with self.block(self.package_context(name_of(node))):
            for base in self._bases(node):
                self.declare(WILDCARD, Form.ALIAS, base)
            self.visit_field(node, "body")

    def on_class_definition(self, node: Node) -> None:
        kind = "object" if node.type == "given_definition" else _KINDS.get(node.type, "class")
        body, outer = child_of_type(node, *_BODIES), self.own_instance()
        definition = self._define(kind, name_of(node) or _given_name(node), node, body)
        with self.type_header(definition) as members:
            definition.type_parameters = self.type_parameters(node)
            parameters = [self.parameters(each) for each in children_of_type(node, "class_parameters", "parameters")]
            definition.bases = self._bases(node) or ((outer,) if node.type == "full_enum_case" else ())
            with self.block(members):
                self._class_parameters(node, parameters)
                first_member = len(self.definitions)
                self.visit(body)
        if kind == "object":
            self._name_instance(definition)
        elif _has(node, "implicit") and parameters and parameters[0]:
            added = (each for each in self.definitions[first_member:] if each.owner == definition.key)
            self.definitions += [replace(each, extends=parameters[0][0].value) for each in added if each.is_symbol]

    on_trait_definition = on_enum_definition = on_object_definition = on_full_enum_case = on_class_definition

    def _name_instance(self, singleton: Definition) -> None:
        instance = ex.Typed(ex.Defined(singleton.key))
        self.definitions.append(replace(singleton, form=Form.VARIABLE, value=instance, bases=(), type_parameters=()))
        if singleton.is_local:
            self.scope.names[singleton.name] = instance
        singleton.name += _OF_OBJECT

    def _class_parameters(self, node: Node, parameters: list[tuple[Parameter, ...]]) -> None:
        is_case = node.type == "full_enum_case" or child_of_type(node, "case") is not None
        for listed, described in zip(children_of_type(node, "class_parameters"), parameters, strict=False):
            for each, parameter in zip(children_of_type(listed, "class_parameter"), described, strict=False):
                if is_case or child_of_type(each, "val", "var"):
                    self._define("field", parameter.name, each, None).value = self.local(parameter.name)
        first = parameters[0] if parameters else ()
        if node.type in ("class_definition", "full_enum_case"):
            self.declare(RULES.constructor, Form.FUNCTION).parameters = first
        if is_case and first:
            self.declare("copy", Form.FUNCTION, self.this())
            self.declare(EXTRACTED, Form.VARIABLE, ex.Tuple(tuple(each.value for each in first)))

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        """Later traits come first, and a self type last."""
        bases: list[Expression] = []
        clause = child_of_type(node, "extends_clause")
        for part in parts(clause) if clause else node.children_by_field_name("return_type")[:1]:
            if part.type != "arguments":
                bases += self.joined_types(part)
            elif bases:
                self.call(ex.TypeOf(bases[-1]), part, parts(part))
        return tuple(reversed(bases))

    def on_self_type(self, node: Node) -> None:
        name, *required = parts(node) or [node]
        self.scope.bind(text_of(name), self.this())
        if required and (other := self.visit(required[0])):
            self.scope.bind(text_of(name), ex.either((self.this(), other)))
            own, *outer = self.scope.context.within or [None]
            self.scope.context = replace(self.scope.context, within=(own, other, *outer))

    def on_simple_enum_case(self, node: Node) -> None:
        self._define("const", name_of(node), node, None).value = self.own_instance()

    def on_type_definition(self, node: Node) -> None:
        alias = self._define("type", name_of(node), node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.visit_field(child_of_type(node, "upper_bound") or node, "type")

    def on_extension_definition(self, node: Node) -> None:
        first = len(self.definitions)
        with self.block() as scope:
            self.type_parameters(node)
            receivers = [each for listed in children_of_type(node, "parameters") for each in self.parameters(listed)]
            for member in node.children_by_field_name("body"):
                self.visit(member)
        owner = scope.context.owner.key if scope.context.owner else ""
        for definition in self.definitions[first:]:
            if receivers and definition.owner == owner and definition.is_symbol and not definition.is_local:
                definition.extends = receivers[0].value

    def statements(self, statements: Sequence[Node]) -> Expression:
        """A local function may be called above its definition."""
        functions = {each.id: self._define_function(each) for each in statements if each.type == "function_definition"}
        value = None
        for statement in statements:
            if statement.id in functions:
                self._read_function(statement, functions[statement.id])
            else:
                value = self.visit(statement)
        return value

    def on_function_definition(self, node: Node) -> None:
        self._read_function(node, self._define_function(node))

    on_function_declaration = on_function_definition

    def _define_function(self, node: Node) -> Definition:
        function = self._define("fn", name_of(node), node, node.child_by_field_name("body"))
        annotations = {name_of(each) for each in children_of_type(node, "annotation")}
        is_set_up = function.name in _SET_UPS or not annotations.isdisjoint(SET_UP_ANNOTATIONS)
        self.mark_test(function, node, is_test=not annotations.isdisjoint(TEST_ANNOTATIONS), is_set_up=is_set_up)
        if function.name == "this":
            function.name = RULES.constructor
        return function

    def _read_function(self, node: Node, function: Definition) -> None:
        with self.inside(function):
            function.type_parameters = self.type_parameters(node)
            lists = [(self.parameters(each), is_implicit(each)) for each in children_of_type(node, "parameters")]
            written = [parameters for parameters, is_left_out in lists if not is_left_out]
            declared = self.visit_field(node, "return_type")
            result = self.visit_expecting(node.child_by_field_name("body"), declared)
        function.value = declared or result
        for parameters in written[:0:-1]:
            function.value = ex.Lambda(tuple(each.value for each in parameters), function.value)
        if written:
            function.parameters = written[0]
        else:
            function.form, function.runs_when_read = Form.VARIABLE, True

    def on_val_definition(self, node: Node) -> None:
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("name")
        value = node.child_by_field_name("value") or node.child_by_field_name("body")
        if pattern and pattern.type in ("tuple_pattern", "identifiers") and not self.scope.context.is_local:
            self._define_several(node, pattern, value)
            return
        if self.scope.context.is_local or (pattern and pattern.type != "identifier"):
            self.bind_pattern(pattern, found := self._initial_value(node, value))
            if pattern and pattern.type == "identifier":
                self.scope.bind(text_of(pattern).strip("`"), self.share(found))
            return
        variable = self._define_variable(text_of(pattern).strip("`") or _given_name(node), node, value)
        with self.inside(variable):
            variable.value = self._initial_value(node, value)

    on_var_definition = on_val_declaration = on_var_declaration = on_val_definition

    def _define_several(self, node: Node, pattern: Node, value: Node | None) -> None:
        """`val (a, b) = pair` and `val a, b = each` make a member for each name."""
        self.bind_pattern(pattern, self._initial_value(node, value))
        for item in parts(pattern):
            name = text_of(item).partition(":")[0].strip()
            if name.isidentifier() and name in self.scope.names:
                self._define_variable(name, node, value).value = self.scope.names.pop(name)

    def _define_variable(self, name: str, node: Node, value: Node | None) -> Definition:
        kind = "property" if self.scope.context.owner else "var" if node.type.startswith("var") else "const"
        return self._define(kind, name, node, value)

    def _initial_value(self, node: Node, value: Node | None) -> Expression:
        declared = self.visit(node.child_by_field_name("type") or node.child_by_field_name("return_type"))
        found = self.visit_expecting(value, declared)
        return declared or found

    def on_given_definition(self, node: Node) -> None:
        if child_of_type(node, *_BODIES):
            self.on_class_definition(node)
        else:
            self.on_val_definition(node)

    def on_call_expression(self, node: Node) -> Expression:
        with spec_of(self, node) or nullcontext():
            return super().on_call_expression(node)

    def on_infix_expression(self, node: Node) -> Expression:
        if not (spec := spec_of(self, node)):
            return super().on_infix_expression(node)
        with spec:
            return self.visit_field(node, "right")

    def _define(self, kind: str, name: str, node: Node, body: Node | None) -> Definition:
        return self.define(kind, name, node, body, header=without(node, "annotation"))


def _has(node: Node, modifier: str) -> bool:
    return child_of_type(child_of_type(node, "modifiers"), modifier) is not None


def _given_name(node: Node) -> str:
    return "given_" + text_of(node.child_by_field_name("return_type")).partition("[")[0].rpartition(".")[2]


READERS = {"scala": ScalaReader}
