"""C#'s declarations."""

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.csharp.manifest import read_project
from muniment.ingest.code.languages.csharp.rules import GLOBAL_USINGS, HAS_GLOBAL_USINGS, RULES, enclosing
from muniment.ingest.code.languages.csharp.types import has_modifier, type_names, with_arity
from muniment.ingest.code.languages.csharp.values import ValueReader
from muniment.ingest.code.reading.nodes import (
    after,
    child_of_type,
    children_of_type,
    field_text,
    first_part,
    parts,
    text_of,
    without,
)
from muniment.ingest.code.reading.typed import RESULT, attributes

_TESTS = ("Fact", "Theory", "Test", "TestCase", "TestCaseSource", "TestMethod")
_SET_UPS = ("SetUp", "TearDown", "TestInitialize", "TestCleanup", "ClassInitialize")
_NAMESPACES = ("namespace_declaration", "file_scoped_namespace_declaration")
_DIRECTIVES = ("using_directive", "extern_alias_directive", "global_attribute")


class CSharpReader(ValueReader):
    def on_compilation_unit(self, node: Node) -> None:
        declarations = [each for each in parts(node) if each.type not in _DIRECTIVES]
        if declarations and all(each.type in _NAMESPACES for each in declarations):
            self.package = field_text(declarations[0], "name")
        statements = children_of_type(node, "global_statement")
        for child in parts(node):
            if child.type != "global_statement":
                self.visit(child)
        self._statements([statement for each in statements for statement in parts(each)])

    def on_namespace_declaration(self, node: Node) -> None:
        with self.block(self.namespace_context(field_text(node, "name"))):
            for child in parts(node)[1:]:
                self.visit(child)

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node) -> None:
        if not (target := next(reversed(parts(node)), None)):
            return
        names, alias = type_names(target), field_text(node, "name") if child_of_type(node, "=") else ""
        outer = enclosing(self.scope.context.namespace if names[0] else "")
        names = [name for name in names if name]
        value: Expression
        if alias or child_of_type(node, "static"):
            value = attributes(ex.Import(",".join(outer)), names)
        else:
            value = ex.Import(",".join(".".join(filter(None, (space, *names))) for space in outer))
        is_global = child_of_type(node, "global") is not None
        self.add_import(alias or WILDCARD, value, node, is_private=not is_global)
        if is_global:
            self.definitions[-1].namespace = GLOBAL_USINGS
            self.declare("", Form.ALIAS).namespace = HAS_GLOBAL_USINGS

    def on_class_declaration(self, node: Node) -> None:
        kind = node.type.removesuffix("_declaration").replace("record", "class")
        body = node.child_by_field_name("body")
        definition = self._define(kind, field_text(node, "name"), node, body)
        definition.is_open = has_modifier(node, "partial")
        definition.is_private = has_modifier(node, "file")
        with self.type_header(definition) as members:
            self._attributes(node)
            definition.type_parameters = self.type_parameters(node)
            definition.name = with_arity(definition.name, len(definition.type_parameters))
            listed = child_of_type(node, "parameter_list")
            parameters = self.parameters(listed)
            definition.bases = (builtin("Enum"),) if kind == "enum" else self._bases(child_of_type(node, "base_list"))
            with self.block(members):
                if listed:
                    self.declare(RULES.constructor, Form.FUNCTION).parameters = parameters
                if node.type == "record_declaration":
                    for each, parameter in zip(children_of_type(listed, "parameter"), parameters, strict=False):
                        self._define("property", parameter.name, each, None).value = parameter.value
                self.visit(body)

    on_struct_declaration = on_interface_declaration = on_class_declaration
    on_record_declaration = on_enum_declaration = on_class_declaration

    def on_delegate_declaration(self, node: Node) -> None:
        alias = self._define("type", field_text(node, "name"), node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.name = with_arity(alias.name, len(alias.type_parameters))
            parameters = self.parameters(node.child_by_field_name("parameters"))
            alias.value = ex.Lambda(tuple(each.value for each in parameters), self.written_type(node))

    def on_enum_member_declaration(self, node: Node) -> None:
        member = self._define("const", field_text(node, "name"), node, None)
        member.value = self.own_instance()
        with self.inside(member):
            self.visit_field(node, "value")

    def on_method_declaration(self, node: Node) -> None:
        method = self._define("fn", _function_name(node), node, _body(node))
        names = _attribute_names(node)
        is_constructor = node.type == "constructor_declaration"
        is_test = any(name.endswith(_TESTS) for name in names)
        self.mark_test(method, node, is_test=is_test, is_set_up=any(name.endswith(_SET_UPS) for name in names))
        self._read_function(node, method)
        if is_constructor:
            method.name = "<static>" if has_modifier(node, "static") else RULES.constructor
        listed = node.child_by_field_name("parameters")
        if (first := first_part(listed)) and has_modifier(first, "this") and method.parameters:
            self._add_extension(replace(method, parameters=method.parameters[1:]), method.parameters[0].value)

    on_constructor_declaration = on_destructor_declaration = on_indexer_declaration = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration

    def on_extension_declaration(self, node: Node) -> None:
        receiver, first = child_of_type(node, "receiver_parameter"), len(self.definitions)
        with self.block() as scope:
            self.type_parameters(node)
            extended = receiver and self.written_type(receiver)
            scope.bind(field_text(receiver or node, "name"), extended)
            self.visit(child_of_type(node, "extension_body"))
        for member in self.definitions[first:]:
            if member.owner == scope.context.self_key:
                self._add_extension(member, extended)

    def _add_extension(self, member: Definition, extended: Expression) -> None:
        """It stays a static member of its class, and is also called on values of the extended type."""
        self.definitions.append(replace(member, owner="", extends=extended, needs_import=True))

    def _read_function(self, node: Node, function: Definition) -> None:
        with self.inside(function) as scope:
            self._attributes(node)
            function.type_parameters = self.type_parameters(node)
            function.parameters = self.parameters(node.child_by_field_name("parameters"))
            function.value = self.type_value(node.child_by_field_name("returns") or node.child_by_field_name("type"))
            function.is_declaration = has_modifier(node, "partial") and _body(node) is None
            scope.names[RESULT] = function.value and ex.Unwrap(function.value)
            self.visit(child_of_type(node, "constructor_initializer"))
            self.visit(_body(node))

    def on_constructor_initializer(self, node: Node) -> None:
        made = self.delegated_type(is_base=child_of_type(node, "base") is not None)
        self.call(made, node, parts(child_of_type(node, "argument_list")))

    def on_block(self, node: Node) -> None:
        self._statements(parts(node))

    def _statements(self, statements: list[Node]) -> None:
        """A local function may be called above its definition."""
        with self.block(None if self.scope.context.is_local else self.lambda_context()):
            functions = {
                each.id: self._define("fn", field_text(each, "name"), each, _body(each))
                for each in statements
                if each.type == "local_function_statement"
            }
            for statement in statements:
                if statement.id in functions:
                    self._read_function(statement, functions[statement.id])
                else:
                    self.visit(statement)

    def on_property_declaration(self, node: Node) -> None:
        member = self._define("property", field_text(node, "name"), node, _body(node))
        with self.inside(member) as scope:
            self._attributes(node)
            member.value = scope.names[RESULT] = scope.names["value"] = self.written_type(node)
            self.visit_field(node, "accessors")
            self.visit_expecting(node.child_by_field_name("value"), member.value)

    on_event_declaration = on_property_declaration

    def on_field_declaration(self, node: Node) -> None:
        declaration = child_of_type(node, "variable_declaration")
        declarators = children_of_type(declaration, "variable_declarator")
        is_constant = has_modifier(node, "const") or (has_modifier(node, "static") and has_modifier(node, "readonly"))
        for declarator in declarators:
            span, value = node if len(declarators) == 1 else declarator, after(declarator, "=")
            field = self._define("const" if is_constant else "field", field_text(declarator, "name"), span, value)
            with self.inside(field):
                self._attributes(node)
                field.value = declaration and self.written_type(declaration)
                self.visit_expecting(value, field.value)

    on_event_field_declaration = on_field_declaration

    def on_attribute(self, node: Node) -> None:
        *outer, name = type_names(node.child_by_field_name("name")) or [""]
        self.use(Use.TYPE, self.dotted_type([*outer, name.removesuffix("Attribute") + "Attribute"]), node)
        self.visit(child_of_type(node, "attribute_argument_list"))

    def _attributes(self, node: Node) -> None:
        for listed in children_of_type(node, "attribute_list"):
            self.visit(listed)

    def _bases(self, listed: Node | None) -> tuple[Expression, ...]:
        bases: list[Expression] = []
        for part in parts(listed):
            if part.type != "argument_list":
                is_called = part.type == "primary_constructor_base_type"
                bases.append(self.written_type(part) if is_called else self.type_value(part))
            if bases and (arguments := part if part.type == "argument_list" else child_of_type(part, "argument_list")):
                self.call(ex.TypeOf(bases[-1]), arguments, parts(arguments))
        return tuple(bases)

    def _define(self, kind: str, name: str, node: Node, body: Node | None) -> Definition:
        return self.define(kind, name.removeprefix("@"), node, body, header=without(node, "attribute_list"))


def _body(node: Node) -> Node | None:
    return child_of_type(node, "block", "arrow_expression_clause", "accessor_list")


def _function_name(node: Node) -> str:
    match node.type:
        case "indexer_declaration":
            return RULES.index_member
        case "operator_declaration":
            return f"operator{field_text(node, 'operator')}"
        case "conversion_operator_declaration":
            return f"operator {field_text(node, 'type').rpartition('.')[2]}"
        case "destructor_declaration":
            return f"~{field_text(node, 'name')}"
    return field_text(node, "name")


def _attribute_names(node: Node) -> list[str]:
    listed = (each for group in children_of_type(node, "attribute_list") for each in parts(group))
    return [text_of(each.child_by_field_name("name")).removesuffix("Attribute") for each in listed]


READERS = {"csharp": CSharpReader, "msbuild": read_project}
