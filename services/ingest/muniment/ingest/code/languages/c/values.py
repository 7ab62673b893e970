"""C's types and expressions. Visiting a type gives some value of it, and a pointer is the same as what it points at."""

from collections.abc import Collection, Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.directives import DirectiveReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of

_MAX_NESTING = 8
_INT = builtin("int")
_PRIMITIVES = {"void": None, "bool": builtin("bool"), "char": builtin("char")} | dict.fromkeys(
    ("float", "double"), builtin("double")
)
_VARIADIC = ("variadic_parameter", "variadic_parameter_declaration", "...")


class ValueReader(DirectiveReader):
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), "char"),
        **dict.fromkeys(("number_literal", "sized_type_specifier"), "int"),
        **dict.fromkeys(("true", "false"), "bool"),
    }
    nulls = ("null",)
    wrappers: ClassVar[Collection[str]] = ("parenthesized_expression", "comma_expression", "update_expression")
    blocks: ClassVar[Collection[str]] = ("compound_statement", "for_statement")
    skipped: ClassVar[Collection[str]] = ("comment", "goto_statement", "attribute_specifier", "attribute_declaration")

    def written_type(self, node: Node) -> Expression:
        return self.visit_field(node, "type")

    def pointee(self, pointer: Expression) -> Expression:
        return pointer

    def array_of(self, element: Expression) -> Expression:
        return element

    def on_primitive_type(self, node: Node) -> Expression:
        return _PRIMITIVES.get(text_of(node), _INT)

    def on_type_identifier(self, node: Node) -> Expression:
        name = text_of(node)
        path = self.lookup(name)
        if isinstance(path, ex.TypeOf):
            return path.value
        if not isinstance(path, ex.Defined):
            path = self.free_name(name)
        self.use(Use.TYPE, path, node)
        return ex.Typed(path)

    def on_type_descriptor(self, node: Node) -> Expression:
        return self.value_of(take_apart(node.child_by_field_name("declarator")), self.written_type(node))

    def on_macro_type_specifier(self, node: Node) -> None:
        self.recover_calls(node.start_byte, node.end_byte)
        self.written_type(node)

    def value_of(self, declarator: Declarator, base: Expression) -> Expression:
        """Some value of what is declared, given some value of the type in front of the declarator."""
        for size in declarator.sizes:
            self.visit(size)
        if declarator.function:
            base = ex.Lambda(tuple(parameter.value for parameter in self.parameters(declarator.function)), base)
        return self.array_of(base) if declarator.is_array else base

    def parameters(self, function: Node) -> tuple[Parameter, ...]:
        listed = function.child_by_field_name("parameters")
        return self.parameters_in(listed) if listed else ()

    def parameters_in(self, listed: Node) -> tuple[Parameter, ...]:
        found = []
        for node in listed.children:
            if "parameter" in (kind := node.type) or kind in _VARIADIC:
                declarator = take_apart(node.child_by_field_name("declarator"))
                value = self.value_of(declarator, self.written_type(node))
                self.visit(default := node.child_by_field_name("default_value"))
                found.append(Parameter(text_of(declarator.name), value, default is not None, kind in _VARIADIC))
            elif kind == "identifier":
                found.append(Parameter(text_of(node)))
        return () if len(found) == 1 and text_of(listed).strip("( )") == "void" else tuple(found)

    def callee(self, node: Node) -> tuple[Expression, Node]:
        if node.type != "field_expression":
            return super().callee(node)
        receiver, name = self.visit_field(node, "argument"), node.child_by_field_name("field")
        return (ex.Attribute(receiver, text_of(name)), name) if name else (None, node)

    def on_field_expression(self, node: Node) -> Expression:
        return self.visit_attribute(node)

    def on_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        # Parentheses around a function's name keep a macro of that name from being expanded.
        while function and function.type == "parenthesized_expression" and function.named_child_count == 1:
            function = first_part(function)
        if function is None:
            return self.visit_children(node)
        self.parsed_calls.add(function.end_byte)
        return self.call_of(function, parts(node.child_by_field_name("arguments")))

    def call_of(self, function: Node, arguments: list[Node]) -> Expression:
        return self.call(*self.callee(function), arguments)

    def on_cast_expression(self, node: Node) -> Expression:
        self.visit_field(node, "value")
        return self.written_type(node)

    def on_compound_literal_expression(self, node: Node) -> Expression:
        made = self.written_type(node)
        self.initialize(node.child_by_field_name("value"), made)
        return made

    def initialize(self, node: Node | None, made: Expression, depth: int = 0) -> Expression:
        """Visit an initializer. Its designators refer to the fields of what is made."""
        if node is None or node.type != "initializer_list" or depth > _MAX_NESTING:
            return self.visit(node)
        for item in parts(node):
            part = made
            for designator in item.children_by_field_name("designator"):
                if designator.type == "field_designator" and part:
                    part = ex.bounded(ex.Attribute(part, text_of(designator).lstrip(". ")))
                    self.use(Use.REFERENCE, part, designator)
                else:
                    self.visit(designator)
            value = item.child_by_field_name("value") if item.type == "initializer_pair" else item
            self.initialize(value, part, depth + 1)
        return None

    def on_pointer_expression(self, node: Node) -> Expression:
        value = self.visit_field(node, "argument")
        return self.pointee(value) if field_text(node, "operator") == "*" else value

    def on_subscript_expression(self, node: Node) -> Expression:
        container, *_ = map(self.visit, node.named_children)
        return container

    def on_assignment_expression(self, node: Node) -> Expression:
        self.visit_field(node, "right")
        return self.visit_field(node, "left")

    def on_conditional_expression(self, node: Node) -> Expression:
        condition = self.visit_field(node, "condition")
        consequence = node.child_by_field_name("consequence")
        first, second = self.visit(consequence) if consequence else condition, self.visit_field(node, "alternative")
        return first if first and first != ex.NOTHING else second
