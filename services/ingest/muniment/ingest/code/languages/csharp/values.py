"""C#'s expressions and statements."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.csharp.types import TypeReader, plain_name
from muniment.ingest.code.reading.branches import with_all_branches
from muniment.ingest.code.reading.nodes import (
    after,
    child_of_type,
    children_of_type,
    field_text,
    first_part,
    parts,
    text_of,
)
from muniment.ingest.code.reading.reader import Reader

_BOOLEAN, _STRING = builtin("Boolean"), builtin("String")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"})
_LAMBDAS = ("lambda_expression", "anonymous_method_expression")
_CHECKED = "<checked>"
"""The local that holds what stands before `?.`."""


class ValueReader(TypeReader):
    grammar = "csharp"
    has_overloads = True
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal"), "String"),
        "integer_literal": "Int32",
        "real_literal": "Double",
        "boolean_literal": "Boolean",
        "character_literal": "Char",
    }
    nulls = ("null_literal",)
    callbacks = (*_LAMBDAS, "implicit_object_creation_expression", "declaration_expression")
    wrappers = (
        *("parenthesized_expression", "prefix_unary_expression", "postfix_unary_expression", "checked_expression"),
        *("collection_element", "expression_element", "ref_expression", "attribute_argument", "select_clause"),
    )
    blocks = ("for_statement", "using_statement", "catch_clause", "query_expression")
    skipped = ("comment", "modifier", "implicit_type", "goto_statement")

    def mask(self, source: bytes) -> bytes:
        return with_all_branches(source, (b";", b"}", b",", b"]"))

    def on_this(self, node: Node) -> Expression:
        return self.this()

    def on_base(self, node: Node) -> Expression:
        return self.super()

    def callee(self, node: Node) -> tuple[Expression, Node]:
        if node.type == "generic_name":
            return self.lookup(plain_name(node)), node
        if node.type == "member_access_expression":
            receiver = self.visit_field(node, "expression")
        elif node.type == "member_binding_expression":
            receiver = self.local(_CHECKED)
        else:
            return super().callee(node)
        name = node.child_by_field_name("name")
        return (ex.Attribute(receiver, plain_name(name)), name) if name else (None, node)

    def on_member_access_expression(self, node: Node) -> Expression:
        return self.visit_attribute(node)

    on_member_binding_expression = on_member_access_expression

    def on_conditional_access_expression(self, node: Node) -> Expression:
        checked = self.visit_field(node, "condition")
        outer, self.scope.names[_CHECKED] = self.local(_CHECKED), checked
        value = self.visit(after(node, "?"))
        self.scope.names[_CHECKED] = outer
        return value

    def on_invocation_expression(self, node: Node) -> Expression:
        function, arguments = node.child_by_field_name("function"), parts(node.child_by_field_name("arguments"))
        if function is None:
            return self.visit_children(node)
        callee, name = self.callee(function)
        if isinstance(callee, ex.Name) and callee.name == "nameof":
            self.visit_field(node, "arguments")
            return _STRING
        return self.call(callee, name, arguments, self.type_arguments(name))

    def is_callback(self, argument: Node) -> bool:
        is_wrapped = argument.type == "argument" and argument.named_child_count
        return super().is_callback(argument.named_children[-1] if is_wrapped else argument)

    def shape_of(self, callback: Node) -> Expression:
        value = callback.named_children[-1] if callback.type == "argument" else callback
        shape = ex.Lambda((None,) * len(_lambda_parameters(value))) if value.type in _LAMBDAS else None
        return ex.Keyword(name, shape) if (name := field_text(callback, "name")) else shape

    def on_argument(self, node: Node) -> Expression:
        value = self.visit(node.child(node.child_count - 1)) if node.child_count else None
        return ex.Keyword(name, value) if (name := field_text(node, "name")) else value

    def on_declaration_expression(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        self.bind_variables(node, expected)
        return self.written_type(node)

    def on_lambda_expression(self, node: Node) -> Expression:
        parameters = _lambda_parameters(node)

        def read(expected: Callable[[int], Expression]) -> Expression:
            for position, each in enumerate(parameters):
                name = field_text(each, "name") or text_of(each)
                self.scope.bind(name, self.written_type(each) or expected(position))
            return self.visit(node.child_by_field_name("body") or child_of_type(node, "block"))

        return self.read_lambda(read, len(parameters))

    on_anonymous_method_expression = on_lambda_expression

    def on_object_creation_expression(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        named = node.child_by_field_name("type")
        made = self.type_value(named) if named else self.share(expected)
        if made and not (named and named.type == "array_type"):
            self.call(ex.TypeOf(made), named or node, parts(child_of_type(node, "argument_list")))
        else:
            self.visit(child_of_type(node, "argument_list"))
        self._initialize(parts(child_of_type(node, "initializer_expression")), made)
        return made

    on_implicit_object_creation_expression = on_object_creation_expression

    def _initialize(self, entries: list[Node], made: Expression) -> None:
        for entry in entries:
            is_member = entry.type in ("assignment_expression", "with_initializer")
            if is_member and (name := first_part(entry)) and name.type == "identifier":
                member = made and ex.Attribute(made, text_of(name))
                self.use(Use.REFERENCE, member, name)
                self.visit_expecting(parts(entry)[-1], member)
            elif made and not is_member and ex.last_name(made) != self.array_type:
                items = parts(entry) if entry.type == "initializer_expression" else [entry]
                self.call(ex.Attribute(made, "Add"), entry, items)
            else:
                self.visit_expecting(entry, made and ex.Element(made))

    def on_with_expression(self, node: Node) -> Expression:
        value = self.visit(node.child(0))
        self._initialize(children_of_type(node, "with_initializer"), value)
        return value

    def on_array_creation_expression(self, node: Node) -> Expression:
        made = self.written_type(node)
        self._initialize(parts(child_of_type(node, "initializer_expression")), made)
        return made

    def on_collection_expression(self, node: Node) -> Expression:
        items = [self.visit(each) for each in parts(child_of_type(node, "initializer_expression") or node)]
        return builtin(self.array_type, items[0] if items else None)

    on_implicit_array_creation_expression = on_collection_expression

    def on_anonymous_object_creation_expression(self, node: Node) -> Expression:
        fields, name = [], ""
        for part in parts(node):
            if (following := part.next_sibling) and following.type == "=":
                name = text_of(part)
            else:
                value = self.visit(part)
                fields.append(ex.Keyword(name or text_of(part).rpartition(".")[2][:80], value))
                name = ""
        return ex.Record(tuple(fields))

    def on_tuple_expression(self, node: Node) -> Expression:
        items = map(self.visit, parts(node))
        return ex.Record(tuple(item if isinstance(item, ex.Keyword) else ex.Keyword("", item) for item in items))

    def on_interpolated_string_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return _STRING

    def on_typeof_expression(self, node: Node) -> Expression:
        self.written_type(node)
        return builtin("Type")

    def on_cast_expression(self, node: Node) -> Expression:
        cast = self.written_type(node)
        self.visit_expecting(node.child_by_field_name("value"), cast)
        return cast

    def on_as_expression(self, node: Node) -> Expression:
        self.visit_field(node, "left")
        tested = self.type_value(node.child_by_field_name("right"))
        return tested if node.type == "as_expression" else _BOOLEAN

    on_is_expression = on_as_expression

    def on_is_pattern_expression(self, node: Node) -> Expression:
        self.match_pattern(node.child_by_field_name("pattern"), self.visit_field(node, "expression"))
        return _BOOLEAN

    def on_await_expression(self, node: Node) -> Expression:
        return ex.Unwrap(self.visit_wrapper(node))

    def on_element_access_expression(self, node: Node) -> Expression:
        if node.type == "element_binding_expression":
            self.visit_children(node)
            return ex.Index(self.local(_CHECKED))
        self.visit_field(node, "subscript")
        return ex.Index(self.visit_field(node, "expression"))

    on_element_binding_expression = on_element_access_expression

    on_conditional_expression = Reader.visit_conditional

    def on_binary_expression(self, node: Node) -> Expression:
        left, operator = self.visit_field(node, "left"), field_text(node, "operator")
        right = self.visit_expecting(node.child_by_field_name("right"), left)
        if operator == "??":
            return left or right
        return (_STRING if right == _STRING else left) if operator in _ARITHMETIC else _BOOLEAN

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    def on_assignment_expression(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type in ("declaration_expression", "tuple_expression") and b" " in (left.text or b""):
            self.bind_variables(left, self.visit(right))
            return None
        target = self.visit(left)
        self.visit_expecting(right, target)
        return target

    def on_switch_expression(self, node: Node) -> Expression:
        subject, results = self.visit(node.child(0)), []
        for arm in children_of_type(node, "switch_expression_arm"):
            with self.block():
                self.match_pattern(first_part(arm), subject)
                self.visit(child_of_type(arm, "when_clause"))
                results.append(self.visit(after(arm, "=>")))
        return either(results)

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.written_type(node)
        for declarator in children_of_type(node, "variable_declarator"):
            value = self.visit_expecting(after(declarator, "="), declared)
            self.bind_variables(first_part(declarator), declared or value)

    def on_foreach_statement(self, node: Node) -> None:
        element = ex.Element(self.visit_field(node, "right"))
        with self.block():
            self.bind_variables(node.child_by_field_name("left"), self.written_type(node) or element)
            self.visit_field(node, "body")

    def on_catch_declaration(self, node: Node) -> None:
        self.bind_variables(node.child_by_field_name("name"), self.written_type(node))

    def on_from_clause(self, node: Node) -> None:
        element = ex.Element(self.visit(after(node, "in")))
        self.bind_variables(node.child_by_field_name("name"), self.written_type(node) or element)
        self.visit(after(node, "on"))
        self.visit(after(node, "equals"))

    on_join_clause = on_from_clause

    def on_let_clause(self, node: Node) -> None:
        self.bind_variables(node.child_by_field_name("name"), self.visit(after(node, "=")))

    def on_return_statement(self, node: Node) -> None:
        self.visit_returned(node)

    on_arrow_expression_clause = on_return_statement


def _lambda_parameters(node: Node) -> list[Node]:
    listed = node.child_by_field_name("parameters")
    return [listed] if listed and listed.type == "implicit_parameter" else parts(listed)
