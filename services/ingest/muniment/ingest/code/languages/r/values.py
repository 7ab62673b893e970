"""R's expressions and functions."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, either
from muniment.ingest.code.languages.r.rules import FILE, NAMES_OF
from muniment.ingest.code.reading.nodes import children_of_type, field_text, text_of
from muniment.ingest.code.reading.reader import Reader

Arguments = list[tuple[str, Node]]

_PIPES = frozenset({"%>%", "%<>%", "%T>%", "|>"})


class ValueReader(Reader):
    grammar = "r"
    spreads = ("dots",)
    literals: ClassVar[Mapping[str, str]] = dict.fromkeys(("string", "float", "integer", "true", "false"), "vector")
    nulls = ("null",)
    wrappers = ("parenthesized_expression", "braced_expression")
    skipped = ("comment",)

    def on_argument(self, node: Node) -> Expression:
        return self.visit_field(node, "value")

    def callee(self, node: Node) -> tuple[Expression, Node]:
        left, right = node.child_by_field_name("lhs"), node.child_by_field_name("rhs")
        if node.type == "namespace_operator" and right:
            return ex.Attribute(ex.Import(word(left)), word(right)), right
        if node.type == "extract_operator" and right:
            receiver = self.visit(left)
            return (receiver if word(right) == "new" else ex.Attribute(receiver, word(right))), right
        if node.type not in ("identifier", "string"):
            return self.visit(node), node
        name = word(node)
        value = self.lookup(name)
        # A call passes over locals that are not functions, such as the result of the function of that name.
        is_data = isinstance(value, ex.Typed) or value == ex.Call(ex.Name(name))
        return (self.free_name(name) if is_data else value), node

    def on_extract_operator(self, node: Node) -> Expression:
        value, name = self.callee(node) if node.child_by_field_name("rhs") else (self.visit_children(node), node)
        if isinstance(value, ex.Attribute) and value.receiver:
            self.use(Use.REFERENCE, value, name)
        return value

    on_namespace_operator = on_extract_operator

    def on_call(self, node: Node) -> Expression:
        function, arguments = node.child_by_field_name("function"), arguments_of(node)
        if function is None:
            return self.visit_children(node)
        match called_name(node), [value for _, value in arguments]:
            case "return", values:
                self.scope.context.returns.extend(map(self.visit, values))
                return ex.NOTHING
            case "invisible" | "structure", values if values:
                first, *_ = map(self.visit, values)
                return first
            case "library" | "require", [package, *_]:
                self.declare(WILDCARD, Form.ALIAS, ex.Import(word(package))).is_private = True
                return None
            case "source" | "sys.source", [path, *_]:
                self._source(path)
                return None
            case "do.call" | "match.fun" | "new", [name, *rest] if name.type == "string":
                return self.call(self.lookup(word(name)), name, rest)
            case "list", values if any(label for label, _ in arguments):
                return ex.bounded(ex.Record(tuple(ex.Keyword(label, self.visit(value)) for label, value in arguments)))
        callee, name = self.callee(function)
        return self.call(callee, name, [value for _, value in arguments]) and ex.Call(callee)

    def _source(self, node: Node) -> None:
        pieces = [value for _, value in arguments_of(node)] if node.type == "call" else [node]
        if path := "/".join(word(piece) for piece in pieces if piece.type == "string"):
            self.use(Use.IMPORT, ex.Import(FILE + path), node)
            self.definitions.append(Definition(WILDCARD, Form.ALIAS, value=ex.Import(NAMES_OF + path), is_private=True))

    def read_operator(self, node: Node, operator: str) -> Expression:
        """Read any operator but an assignment."""
        self.visit_field(node, "lhs")
        right = node.child_by_field_name("rhs")
        if operator in _PIPES and right:
            return self.visit(right) if right.type == "call" else self.call(*self.callee(right), [])
        self.visit(right)
        if operator.startswith("%"):
            return self.record_call(ex.Call(self.lookup(operator)), node.child_by_field_name("operator") or node)
        return None

    def on_if_statement(self, node: Node) -> Expression:
        self.visit_field(node, "condition")
        values = []
        for field in ("consequence", "alternative"):
            with self.block():
                values.append(self.visit(arm) if (arm := node.child_by_field_name(field)) else ex.NOTHING)
        return either(values)

    def on_for_statement(self, node: Node) -> None:
        self.visit_field(node, "sequence")
        with self.block() as scope:
            scope.bind(field_text(node, "variable"), None)
            self.visit_field(node, "body")

    def on_function_definition(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            return ex.Lambda((), ex.bounded(self._result(node)))

    def label_of(self, argument: Node, value: Expression) -> str:
        return word(argument.parent.child_by_field_name("name")) if argument.parent else ""

    def read_function(self, function: Definition, node: Node) -> None:
        if self.shapes:
            listed = children_of_type(node.child_by_field_name("parameters"), "parameter")
            function.parameters = tuple(map(_parameter, listed))
        with self.inside(function):
            self.later(lambda: setattr(function, "value", self._result(node)))

    def _result(self, function: Node) -> Expression:
        listed = function.child_by_field_name("parameters")
        parameters = listed.children_by_field_name("parameter") if listed else []
        for parameter in parameters:
            self.scope.bind(word(parameter.child_by_field_name("name")), None)
        for parameter in parameters:
            self.visit_field(parameter, "default")
        last = self.visit_field(function, "body")
        return either((*self.scope.context.returns, last))


def _parameter(node: Node) -> Parameter:
    name = word(node.child_by_field_name("name"))
    has_default = node.child_by_field_name("default") is not None
    return Parameter(name, None, has_default, is_variadic=name == "...", takes_keywords=name == "...")


def word(node: Node | None) -> str:
    """A name, however it is quoted."""
    return text_of(node).strip("`\"'")


def called_name(node: Node | None) -> str:
    """The name of the function that a call calls, without its package."""
    function = node.child_by_field_name("function") if node and node.type == "call" else None
    if function and function.type == "namespace_operator":
        return field_text(function, "rhs")
    return text_of(function) if function and function.type in ("identifier", "return") else ""


def arguments_of(call: Node | None) -> Arguments:
    listed = call.child_by_field_name("arguments") if call else None
    return [
        (word(argument.child_by_field_name("name")), value)
        for argument in (listed.children_by_field_name("argument") if listed else ())
        if (value := argument.child_by_field_name("value"))
    ]
