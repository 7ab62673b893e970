"""Lua's expressions and control flow. A table that has methods is a type, and so is every object made from it."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.lua.rules import CLASSES
from muniment.ingest.code.reading.doc_types import LIST, documented_value
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.specs import Block, spec_block

STRING = builtin("string")

_SPECS = {
    **dict.fromkeys(("describe", "context", "insulate", "expose"), Block.SUITE),
    **dict.fromkeys(("it", "test", "spec"), Block.TEST),
    **dict.fromkeys(("before_each", "after_each", "setup", "teardown", "lazy_setup", "lazy_teardown"), Block.HOOK),
}
_TAG = re.compile(r"^@(param[ \t]+[\w.]+|return|type)\??[ \t]+((?:[^\s<]|<[^\n>]*>)+)", re.MULTILINE)


class ValueReader(Reader):
    grammar = "lua"
    literals: ClassVar[Mapping[str, str]] = dict.fromkeys(("string", "number", "true", "false"), "string")
    nulls = ("nil",)
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {
        "dot_index_expression": ("table", "field"),
        "method_index_expression": ("table", "method"),
    }
    wrappers = ("parenthesized_expression",)
    blocks = ("block",)
    skipped = ("comment", "goto_statement", "label_statement")

    def on_function_call(self, node: Node) -> Expression:
        function, arguments = node.child_by_field_name("name"), parts(node.child_by_field_name("arguments"))
        if function is None:
            return self.visit_children(node)
        callee, name = self.callee(function)
        match callee.name if isinstance(callee, ex.Name) else "", arguments:
            case "require", [path] if path.type == "string":
                return self._require(path)
            case "pcall", [first, path] if text_of(first) == "require" and path.type == "string":
                return ex.Tuple((STRING, self._require(path)))
            case "pcall" | "xpcall", [first, *rest] if first.type in ("identifier", "dot_index_expression"):
                return ex.Tuple((STRING, self.call(*self.callee(first), rest)))
            case "setmetatable", [table, meta]:
                return self.set_metatable(table, self._index_of(meta))
            case "assert", [_, *_]:
                asserted, *_ = map(self.visit, arguments)
                return asserted
            case word, [*titles, body] if word in _SPECS and body.type == "function_definition":
                with spec_block(self, _SPECS[word], field_text(titles[0], "content") if titles else word, node):
                    return self.call(callee, name, arguments)
        if isinstance(callee, ex.Attribute) and isinstance(callee.receiver, ex.Call):
            callee = ex.Attribute(self.share(callee.receiver), callee.name)
        result = self.call(callee, name, arguments)
        # Nothing in a signature says what an argument is, so the result does not depend on them.
        return result and ex.Call(callee)

    def _require(self, path: Node) -> Expression:
        module = ex.Import(field_text(path, "content"))
        self.use(Use.IMPORT, module, path)
        return module

    def _index_of(self, meta: Node) -> Expression:
        """The table in which a metatable has missing members looked up. Mostly that is the metatable itself."""
        if meta.type != "table_constructor":
            return self.visit(meta)
        values = {field_text(field, "name"): self.visit_field(field, "value") for field in parts(meta)}
        return values.get("__index", ex.NOTHING)

    def set_metatable(self, table: Node, index: Expression) -> Expression:
        raise NotImplementedError

    def on_bracket_index_expression(self, node: Node) -> Expression:
        table, key = self.visit_field(node, "table"), node.child_by_field_name("field")
        self.visit(key)
        if key and key.type == "string":
            return ex.Attribute(table, field_text(key, "content"))
        return table and ex.Element(table)

    def on_binary_expression(self, node: Node) -> Expression:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        operators = {child.type for child in node.children}
        return either((left, right)) if "or" in operators else right if "and" in operators else STRING

    def on_return_statement(self, node: Node) -> Expression:
        values = [self.visit(each) for each in parts(first_part(node))]
        self.scope.context.returns.append(values[0] if values else ex.NOTHING)
        return None

    def on_for_statement(self, node: Node) -> None:
        clause = node.child_by_field_name("clause") or node
        iterators = parts(child_of_type(clause, "expression_list"))
        item: Expression = None
        match iterators:
            case [call] if field_text(call, "name") in ("ipairs", "pairs"):
                table = self.visit_wrapper(call.child_by_field_name("arguments") or call.children[0])
                item = table and ex.Element(table)
            case _:
                for part in iterators or parts(clause)[1:]:
                    self.visit(part)
        with self.block() as scope:
            for position, name in enumerate(
                (child_of_type(clause, "variable_list") or clause).children_by_field_name("name")
            ):
                scope.bind(text_of(name), item if position == 1 else None)
            self.visit_field(node, "body")

    def on_function_definition(self, node: Node) -> Expression:
        parameters = parts(node.child_by_field_name("parameters"))
        return self.visit_lambda([(text_of(each), None) for each in parameters], node.child_by_field_name("body"))

    def read_function(self, function: Definition, node: Node, this: Expression, *, has_self: bool) -> None:
        """`this` is the table that the function belongs to."""
        documented = self.documented(function)
        with self.inside(function) as scope:
            names = [text_of(each) for each in parts(node.child_by_field_name("parameters"))]
            if self.shapes:
                function.parameters = tuple(Parameter(n, is_variadic=n == "...") for n in names if n != "self")
                if has_self or "self" in names:
                    self.shapes.with_receiver.add(function.key)
            for name in ["self"] * has_self + names:
                scope.bind(name, this if this and name == "self" else documented.get(name))
            self.later(lambda: self._read_body(function, node, documented.get("return")))

    def _read_body(self, function: Definition, node: Node, declared: Expression) -> None:
        if body := node.child_by_field_name("body"):
            self.visit_children(body)
        function.value = declared or either(self.scope.context.returns)

    def documented(self, definition: Definition) -> dict[str, Expression]:
        """The types in a symbol's annotations: each parameter's, and those under `return` and `type`."""
        tags = _TAG.findall(self.symbol(definition).doc)
        return {tag.split()[-1]: documented_type(written) for tag, written in reversed(tags)}


def documented_type(written: str) -> Expression:
    return documented_value(written, _type_named)


def _type_named(name: str, arguments: tuple[Expression, ...]) -> Expression:
    if name in (LIST, "table"):
        return builtin("table", arguments[-1]) if arguments else None
    if name in ("string", "number", "integer", "boolean"):
        return STRING
    return ex.NOTHING if name == "nil" else ex.Attribute(ex.Import(CLASSES), name)
