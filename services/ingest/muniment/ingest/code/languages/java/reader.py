"""The reader for Java."""

import re
from collections.abc import Mapping
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.java.lombok import Lombok
from muniment.ingest.code.languages.java.manifest import read_gradle, read_pom
from muniment.ingest.code.languages.java.rules import RULES
from muniment.ingest.code.languages.java.syntax import SYNTAX
from muniment.ingest.code.reading.masks import overwritten
from muniment.ingest.code.reading.nodes import child_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.typed import RESULT, TypedReader

_BOOLEAN, _STRING, _NUMBER = builtin("Boolean"), builtin("String"), builtin("Integer")
_BOXES = {"int": "Integer", "char": "Character"}
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"})
_ANNOTATED_DOTS = re.compile(rb"(@[\w.]*\w(?:[ \t]++@[\w.]*\w)*)\s*\.\.\.")
"""The grammar does not know `String @Nullable ... names`."""
TEST_ANNOTATIONS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"})
SET_UP_ANNOTATIONS = frozenset({"Before", "BeforeEach", "BeforeAll", "BeforeClass", "BeforeTest", "After", "AfterEach"})
"""Such a method runs for every test of its class, so the class counts as referring to it."""
_KINDS = {"interface_declaration": "interface", "annotation_type_declaration": "interface", "enum_declaration": "enum"}
_ANNOTATIONS = ("annotation", "marker_annotation")


class JavaReader(TypedReader):
    grammar = "java"
    family = "jvm"
    syntax = SYNTAX
    has_overloads = True
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("decimal_integer_literal", "hex_integer_literal", "binary_integer_literal"), "Integer"),
        **dict.fromkeys(("true", "false", "boolean_type"), "Boolean"),
        "decimal_floating_point_literal": "Double",
        "character_literal": "Character",
        "string_literal": "String",
        "void_type": "void",
    }
    nulls = ("null_literal",)
    callbacks = ("lambda_expression",)
    wrappers = ("parenthesized_expression", "unary_expression", "expression_statement", "annotated_type", "wildcard")
    blocks = ("block", "constructor_body", "for_statement", "catch_clause", "try_with_resources_statement")
    skipped = ("line_comment", "block_comment", "break_statement", "continue_statement", "module_declaration")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._uses_lombok = "lombok." in text

    def mask(self, source: bytes) -> bytes:
        return overwritten(source, [(_ANNOTATED_DOTS, b"")]) if b"..." in source else source

    # --- Types, expressions and statements

    def type_path(self, node: Node) -> Expression:
        """What a type's name, or a dotted name in an annotation, stands for."""
        path = self.dotted_type("".join(text_of(node).split()).split("."))
        if not isinstance(path, ex.TypeOf):
            self.use(Use.TYPE, path, node)
        return path

    def on_type_identifier(self, node: Node) -> Expression:
        if text_of(node) == "var" or (self._uses_lombok and text_of(node) == "val"):
            return None
        path = self.type_path(node)
        return path.value if isinstance(path, ex.TypeOf) else ex.Typed(path)

    on_scoped_type_identifier = on_type_identifier

    def on_integral_type(self, node: Node) -> Expression:
        return builtin(_BOXES.get(text_of(node), text_of(node).title()))

    on_floating_point_type = on_integral_type

    def on_generic_type(self, node: Node) -> Expression:
        arguments = tuple(map(self.visit, parts(child_of_type(node, "type_arguments"))))
        return ex.Typed(self.type_path(node.named_children[0]), arguments)

    def on_array_type(self, node: Node) -> Expression:
        return with_dimensions(self.visit_field(node, "element"), node)

    on_catch_type = Reader.visit_alternatives

    def on_this(self, node: Node) -> Expression:
        return self.this()

    def on_super(self, node: Node) -> Expression:
        return self.super()

    def on_class_literal(self, node: Node) -> Expression:
        return builtin("Class", self.visit_wrapper(node))

    def on_marker_annotation(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.type_path(name)
        self.visit_field(node, "arguments")

    on_annotation = on_marker_annotation

    def on_element_value_pair(self, node: Node) -> None:
        self.visit_field(node, "value")

    def on_field_access(self, node: Node) -> Expression:
        receiver, field = self.visit_field(node, "object"), node.child_by_field_name("field")
        if field is None or receiver is None:
            return None
        if field.type == "this":
            return ex.Typed(receiver)
        value = ex.Attribute(receiver, text_of(field))
        self.use(Use.REFERENCE, value, field)
        return value

    def on_method_invocation(self, node: Node) -> Expression:
        name, receiver = node.child_by_field_name("name"), node.child_by_field_name("object")
        if name is None:
            return self.visit_children(node)
        callee: Expression
        if receiver is None:
            callee = self.free_name(text_of(name))
        elif receiver.type != "super" and child_of_type(node, "super"):
            callee = ex.Attribute(ex.Typed(self.type_path(receiver)), text_of(name))
        else:
            callee = ex.Attribute(self.visit(receiver), text_of(name))
        type_arguments = tuple(map(self.visit, parts(node.child_by_field_name("type_arguments"))))
        return self.call(callee, name, parts(node.child_by_field_name("arguments")), type_arguments)

    def on_method_reference(self, node: Node) -> Expression:
        children = parts(node)
        if not children:
            return None
        receiver = self.visit(children[0])
        if child_of_type(node, "new"):
            return ex.Lambda((), receiver if isinstance(receiver, ex.Typed) else ex.Typed(receiver))
        method = ex.Attribute(receiver, text_of(children[-1]))
        self.use(Use.FUNCTION, method, children[-1])
        return ex.Lambda((), ex.Call(method))

    def shape_of(self, callback: Node) -> Expression:
        listed = callback.child_by_field_name("parameters")
        return ex.Lambda((None,) * (1 if listed and listed.type == "identifier" else len(parts(listed))))

    def on_lambda_expression(self, node: Node) -> Expression:
        listed = node.child_by_field_name("parameters")
        parameters: list[tuple[str, Expression]]
        if listed and listed.type == "formal_parameters":
            parameters = [(parameter.name, parameter.value) for parameter in self.parameters(listed)]
        else:
            parameters = [
                (text_of(each), None)
                for each in ([listed] if listed and listed.type == "identifier" else parts(listed))
            ]
        return self.visit_lambda(parameters, node.child_by_field_name("body"))

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        parameters = []
        for node in parts(listed):
            if node.type == "formal_parameter":
                self.visit(child_of_type(node, "modifiers"))
                value = with_dimensions(self.visit_field(node, "type"), node)
                parameters.append(Parameter(field_text(node, "name"), value))
            elif node.type == "spread_parameter" and (declarator := child_of_type(node, "variable_declarator")):
                values = [self.visit(each) for each in parts(node) if each != declarator]
                parameters.append(Parameter(field_text(declarator, "name"), values[-1], is_variadic=True))
        return tuple(parameters)

    def on_cast_expression(self, node: Node) -> Expression:
        cast = self.visit_field(node, "type")
        self.visit_expecting(node.child_by_field_name("value"), cast)
        return cast

    def on_array_creation_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return builtin("Array", self.visit_field(node, "type"))

    def on_array_access(self, node: Node) -> Expression:
        self.visit_field(node, "index")
        return ex.Index(self.visit_field(node, "array"))

    on_ternary_expression = Reader.visit_conditional

    def on_binary_expression(self, node: Node) -> Expression:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        if field_text(node, "operator") not in _ARITHMETIC:
            return _BOOLEAN
        is_text = "String" in (ex.last_name(left), ex.last_name(right))
        return _STRING if is_text else ex.FOREIGN if field_text(node, "operator") == "+" else _NUMBER

    def on_assignment_expression(self, node: Node) -> Expression:
        target = self.visit_field(node, "left")
        self.visit_expecting(node.child_by_field_name("right"), target)
        return target

    def on_instanceof_expression(self, node: Node) -> Expression:
        self.visit_field(node, "left")
        self.visit_field(node, "pattern")
        tested = self.visit_field(node, "right")
        if name := field_text(node, "name"):
            self.scope.bind(name, tested)
        return _BOOLEAN

    def on_type_pattern(self, node: Node) -> None:
        match parts(node):
            case [*_, tested, name]:
                self.scope.bind(text_of(name), self.visit(tested))

    on_record_pattern_component = on_type_pattern

    def on_local_variable_declaration(self, node: Node) -> None:
        declared = self.visit_field(node, "type")
        for declarator in node.children_by_field_name("declarator"):
            value = self.visit_expecting(declarator.child_by_field_name("value"), declared)
            self.scope.bind(field_text(declarator, "name"), with_dimensions(declared, declarator) or value)

    def on_resource(self, node: Node) -> None:
        if name := field_text(node, "name"):
            value = self.visit_field(node, "value")
            self.scope.bind(name, self.visit_field(node, "type") or value)
        else:
            self.visit_children(node)

    def on_catch_formal_parameter(self, node: Node) -> None:
        self.scope.bind(field_text(node, "name"), self.visit(child_of_type(node, "catch_type")))

    def on_enhanced_for_statement(self, node: Node) -> None:
        element = ex.Element(self.visit_field(node, "value"))
        with self.block() as scope:
            scope.bind(field_text(node, "name"), self.visit_field(node, "type") or element)
            self.visit_field(node, "body")

    def on_labeled_statement(self, node: Node) -> None:
        for statement in parts(node)[1:]:
            self.visit(statement)

    def on_return_statement(self, node: Node) -> None:
        self.visit_returned(node)

    # --- Declarations

    def on_package_declaration(self, node: Node) -> None:
        self.package = text_of(child_of_type(node, "scoped_identifier", "identifier"))

    def on_import_declaration(self, node: Node) -> None:
        path = text_of(child_of_type(node, "scoped_identifier", "identifier")).split(".")
        is_wildcard = child_of_type(node, "asterisk") is not None
        self.add_import(WILDCARD if is_wildcard else path[-1], imported(path, is_wildcard=is_wildcard), node)

    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        definition = self._define(_KINDS.get(node.type, "class"), node, body)
        with self.type_header(definition) as context:
            self.visit(child_of_type(node, "modifiers"))
            definition.type_parameters = self._type_parameters(node)
            definition.bases = self._bases(node)
            first_member = len(self.definitions)
            with self.block(context):
                self._record_components(node.child_by_field_name("parameters"))
                self.visit(body)
                if node.type == "enum_declaration":
                    self._enum_methods(definition)
                if self._uses_lombok:
                    Lombok(self, definition, node, self.definitions[first_member:]).add_members()

    on_interface_declaration = on_enum_declaration = on_class_declaration

    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def on_method_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        method = self._define("fn", node, body)
        modifiers = child_of_type(node, "modifiers")
        annotations = {field_text(each, "name").rpartition(".")[2] for each in parts(modifiers)}
        is_test, is_set_up = bool(annotations & TEST_ANNOTATIONS), bool(annotations & SET_UP_ANNOTATIONS)
        self.mark_test(method, node, is_test=is_test, is_set_up=is_set_up)
        with self.inside(method):
            self.visit(modifiers)
            method.type_parameters = self._type_parameters(node)
            method.parameters = self.parameters(node.child_by_field_name("parameters"))
            for parameter in method.parameters:
                self.bind_parameter(parameter)
            method.value = self.visit_field(node, "type")
            self.scope.names[RESULT] = method.value
            self.visit(child_of_type(node, "throws"))
            self.visit(body)
        if "constructor" in node.type:
            method.name = RULES.constructor
        elif body is None and method.owner.startswith("interface:"):
            # A lambda that is passed for this interface takes the parameters of its abstract method.
            self.definitions.append(replace(method, name=RULES.call_member, key=""))

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration

    on_annotation_type_element_declaration = on_method_declaration

    def on_field_declaration(self, node: Node) -> None:
        modifiers = child_of_type(node, "modifiers")
        is_constant = node.type == "constant_declaration" or (
            child_of_type(modifiers, "static") and child_of_type(modifiers, "final")
        )
        declarators = node.children_by_field_name("declarator")
        for declarator in declarators:
            span = node if len(declarators) == 1 else declarator
            value = declarator.child_by_field_name("value")
            field = self.define("const" if is_constant else "field", field_text(declarator, "name"), span, value)
            with self.inside(field):
                self.visit(modifiers)
                field.value = with_dimensions(self.visit_field(node, "type"), declarator)
                self.visit_expecting(value, field.value)

    on_constant_declaration = on_field_declaration

    def on_enum_constant(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        constant = self._define("const", node, body)
        constant.value = self.own_instance()
        with self.inside(constant):
            self.visit_field(node, "arguments")
            self.anonymous_class((constant.value,), body)

    def on_object_creation_expression(self, node: Node) -> Expression:
        named = node.child_by_field_name("type")
        if named is None:
            return self.visit_children(node)
        if (outer := node.named_child(0)) and outer.start_byte == node.start_byte:
            made: Expression = ex.Typed(ex.Attribute(ex.AsValue(self.visit(outer)), text_of(named).partition("<")[0]))
        else:
            made = self.visit(named)
        result = self.call(ex.TypeOf(made), named, parts(node.child_by_field_name("arguments")))
        is_inferred = text_of(named).endswith("<>")
        return self.anonymous_class((made,), child_of_type(node, "class_body")) or (result if is_inferred else made)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        if keyword := node.child_by_field_name("constructor"):
            made = self.delegated_type(is_base=keyword.type != "this")
            self.call(made, keyword, parts(node.child_by_field_name("arguments")))

    def on_block(self, node: Node) -> Expression:
        # An initializer block stands among members, but what it declares is local.
        with self.block(None if self.scope.context.is_local else self.lambda_context()):
            return self.visit_children(node)

    def _define(self, kind: str, node: Node, body: Node | None) -> Definition:
        modifiers = child_of_type(node, "modifiers")
        header = node
        if modifiers:
            words = (each for each in modifiers.children if each.type not in _ANNOTATIONS and not each.is_extra)
            header = next(words, modifiers.next_sibling or node)
        return self.define(kind, field_text(node, "name"), node, body, header=header)

    def _type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = parts(node.child_by_field_name("type_parameters"))
        names = tuple(text_of(child_of_type(parameter, "type_identifier")) for parameter in parameters)
        bounds = (parts(child_of_type(parameter, "type_bound")) for parameter in parameters)
        pairs = zip(names, bounds, strict=True)
        return self.bind_type_parameters(names, ((name, bound) for name, listed in pairs for bound in listed))

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        interfaces = child_of_type(child_of_type(node, "super_interfaces", "extends_interfaces"), "type_list")
        bases = [self.visit(each) for each in (*parts(node.child_by_field_name("superclass")), *parts(interfaces))]
        return (*bases, builtin("Enum")) if node.type == "enum_declaration" else tuple(bases)

    def _record_components(self, listed: Node | None) -> None:
        components = self.parameters(listed)
        if self.shapes and listed:
            self.declare("<init>", Form.FUNCTION).parameters = components
        for node, component in zip(parts(listed), components, strict=False):
            field = self.define("field", component.name, node)
            field.value = component.value
            self.definitions.append(replace(field, form=Form.FUNCTION, parameters=(), is_declaration=True))

    def _enum_methods(self, enum: Definition) -> None:
        constant = ex.Typed(ex.Defined(enum.key))
        self.declare("values", Form.FUNCTION, builtin("Array", constant)).parameters = ()
        self.declare("valueOf", Form.FUNCTION, constant)


def with_dimensions(element: Expression, node: Node) -> Expression:
    for _ in range(min(field_text(node, "dimensions").count("["), 4)):
        element = builtin("Array", element)
    return element


def imported(path: list[str], *, is_wildcard: bool) -> Expression:
    """What a dotted import names. By convention packages are in lower case, and types are not."""
    types = next((position for position, name in enumerate(path) if name[:1].isupper()), len(path))
    package_end = min(types, len(path) if is_wildcard else len(path) - 1)
    value: Expression = ex.Import(".".join(path[:package_end]))
    for name in path[package_end : package_end + 8]:
        value = ex.Attribute(value, name)
    return value


READERS = {"java": JavaReader, "gradle": read_gradle, "pom.xml": read_pom}
