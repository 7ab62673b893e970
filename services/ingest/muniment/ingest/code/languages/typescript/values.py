"""JavaScript's expressions, JSX included."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.typescript.types import (
    BOOLEAN,
    MAX_ITEMS,
    STRING,
    TypeReader,
    element_of,
    member_of,
    property_name,
)
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
BASE = "<base>"
"""A local that holds the class which `super(...)` calls."""
OWN_EXPORTS = ex.Import("")

_GLOBALS: dict[str, Expression] = {"exports": OWN_EXPORTS, "window": ex.Typed(ex.Name("Window"))}


class ValueReader(TypeReader):
    names = ("identifier", "shorthand_property_identifier")
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {
        "member_expression": ("object", "property"),
        "nested_identifier": ("object", "property"),
    }
    spreads = ("spread_element",)
    callbacks = (*FUNCTIONS, "object")
    skipped = ("comment", "jsx_text", "jsx_closing_element", "property_identifier", "statement_identifier")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_typed = self.grammar != "javascript"
        self.is_module = False
        self.narrowed_members: set[str] = set()
        """The last names of the paths, such as `this.shape`, that some scope binds like a local."""

    def visit_expecting(self, node: Node | None, expected: Expression) -> Expression:
        """Visit a value that stands where one of a known type is wanted."""
        if node is None:
            return None
        if expected and node.type == "parenthesized_expression" and node.named_child_count == 1:
            return self.visit_expecting(first_part(node), expected)
        self.expected = expected if node.type in self.callbacks or node.type == "array" else None
        value = self.visit(node)
        self.expected = None
        return value

    def shape_of(self, callback: Node) -> Expression:
        return None if callback.type == "object" else ex.Lambda()

    def on_this(self, node: Node) -> Expression:
        return self.local("this")

    def on_super(self, node: Node) -> Expression:
        return self.super()

    def callee(self, node: Node) -> tuple[Expression, Node]:
        kind = node.type
        if kind == "identifier":
            return self.lookup(text_of(node)), node
        if kind in ("non_null_expression", "parenthesized_expression") and node.named_child_count == 1:
            return self.callee(node.named_children[0])
        if kind not in self.attributes or (name_node := node.child_by_field_name("property")) is None:
            return (self.visit_children(node) if kind in self.attributes else self.visit(node)), node
        receiver, name = self.visit(node.child_by_field_name("object")), text_of(name_node)
        if name in self.narrowed_members and (narrowed := self.local(text_of(node))):
            return narrowed, name_node
        return self.member(receiver, name), name_node

    def member(self, receiver: Expression, name: str) -> Expression:
        if name == "prototype":
            return receiver and ex.Typed(receiver)
        if name == "constructor":
            return receiver and ex.TypeOf(receiver)
        if name == "exports" and receiver == self.free_name("module"):
            return OWN_EXPORTS
        return ex.Attribute(self.share(receiver) if isinstance(receiver, ex.Call) else receiver, name)

    def lookup(self, name: str) -> Expression:
        value = self.scope.get(name)
        if value is not UNBOUND:
            return value
        return _GLOBALS.get(name) or self.free_name(name)

    on_identifier = Reader.visit_looked_up

    def on_call_expression(self, node: Node) -> Expression:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or listed is None:
            return self.visit_children(node)
        arguments = parts(listed) if listed.type == "arguments" else [listed]
        kind = function.type
        if kind == "super":
            return self.call(self.local(BASE), function, arguments)
        if kind == "await_expression" and (awaited := first_part(function)):
            # The grammar reads `await f<T>()` as a call of `await f`.
            return ex.Unwrap(self.call(*self.callee(awaited), arguments, self.type_arguments(node)))
        if module := required_module(function, arguments):
            self.is_module = True
            self.use(Use.IMPORT, module, node)
            return builtin("Promise", module) if kind == "import" else module
        return self.read_call(node, *self.callee(function), arguments)

    def read_call(self, node: Node, callee: Expression, name: Node, arguments: list[Node]) -> Expression:
        return self.call(callee, name, arguments, self.type_arguments(node))

    def on_new_expression(self, node: Node) -> Expression:
        constructor = node.child_by_field_name("constructor")
        if constructor is None:
            return self.visit_children(node)
        arguments = parts(node.child_by_field_name("arguments"))
        return self.call(*self.callee(constructor), arguments, self.type_arguments(node))

    def on_decorator(self, node: Node) -> None:
        for applied in parts(node):
            if applied.type == "call_expression":
                self.visit(applied)
            else:
                self.call(*self.callee(applied), [])

    def on_jsx_opening_element(self, node: Node) -> None:
        tag = node.child_by_field_name("name")
        expected: Expression = None
        # A lower-case tag is the platform's, whatever functions are in scope.
        if tag and (tag.type == "member_expression" or (tag.type == "identifier" and text_of(tag)[:1].isupper())):
            component, name = self.callee(tag)
            self.call(component, name, [])
            expected = component and ex.Input(component, 0)
        for attribute in node.children_by_field_name("attribute"):
            value = attribute.named_child(1) if attribute.named_child_count == 2 else attribute
            if expected and value and value.type == "jsx_expression" and value.named_child_count == 1:
                self.visit_expecting(first_part(value), ex.Attribute(expected, text_of(first_part(attribute))))
            else:
                self.visit(value)

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_template_string(self, node: Node) -> Expression:
        self.visit_children(node)
        return STRING

    def on_unary_expression(self, node: Node) -> Expression:
        self.visit_field(node, "argument")
        return BOOLEAN

    def on_non_null_expression(self, node: Node) -> Expression:
        """The grammar reads `!a!.b` as `(!a)!.b`, and `a + b!.c` as `(a + b)!.c`."""
        operand = first_part(node)
        while operand and operand.type in ("unary_expression", "binary_expression"):
            self.visit_field(operand, "left")
            operand = operand.child_by_field_name("right") or operand.child_by_field_name("argument")
        return self.visit(operand)

    on_await_expression = Reader.visit_await

    def on_yield_expression(self, node: Node) -> None:
        value = self.visit_wrapper(node)
        delegates = any(child.type == "*" for child in node.children)
        self.scope.context.yields.append(element_of(value) if delegates else value)

    def on_subscript_expression(self, node: Node) -> Expression:
        value, key = self.visit_field(node, "object"), node.child_by_field_name("index")
        self.visit(key)
        return member_of(value, key)

    def on_array(self, node: Node) -> Expression:
        expected, self.expected = element_of(self.expected), None
        nodes = parts(node)
        items = [self.visit_expecting(each, expected) for each in nodes]
        if not 0 < len(items) <= MAX_ITEMS:
            return builtin("Array", either(items) if items else None)
        if len(items) == 1 or any(each.type == "spread_element" for each in nodes):
            return builtin("Array", either(items))
        return ex.Tuple(tuple(items))

    def on_spread_element(self, node: Node) -> Expression:
        return element_of(self.visit_wrapper(node))

    def on_as_expression(self, node: Node) -> Expression:
        match parts(node):
            case [value, written]:
                wanted = self.visit(written)
                given = self.visit_expecting(value, wanted)
                return given if node.type == "satisfies_expression" else wanted
        return self.visit_wrapper(node)

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node) -> Expression:
        written, *values = parts(node)
        for value in values:
            self.visit(value)
        return self.visit_wrapper(written)

    def on_instantiation_expression(self, node: Node) -> Expression:
        self.type_arguments(node)
        return self.visit(first_part(node))


def required_module(function: Node, arguments: list[Node]) -> ex.Import | None:
    """The module, if this is `require("...")` or `import("...")`."""
    if arguments and arguments[0].type == "string" and function.text in (b"require", b"import"):
        return ex.Import(property_name(arguments[0]) or ".")
    return None


def operator_of(node: Node) -> str:
    return field_text(node, "operator")
