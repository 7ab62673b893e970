"""The reader for R."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Use
from muniment.ingest.code.expressions import Expression, either
from muniment.ingest.code.languages.r.rules import FILE, NAMES_OF
from muniment.ingest.code.languages.r.syntax import arguments_of, called_name, parameter_of, word
from muniment.ingest.code.reading.nodes import children_of_type, field_text
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.specs import Block, spec_block

_PIPES = frozenset({"%>%", "%<>%", "%T>%", "|>"})
_GENERIC = "generic "
"""A generic is also defined under its name with this in front, so that only its methods find it."""
_CLASS_MAKERS = frozenset({"R6Class", "setRefClass", "setClass", "ggproto"})
_MEMBER_LISTS = frozenset({"public", "private", "active", "methods"})
_SPECS = {"describe": Block.SUITE, "test_that": Block.TEST, "it": Block.TEST}


class RReader(Reader):
    grammar = "r"
    spreads = ("dots",)
    literals: ClassVar[Mapping[str, str]] = dict.fromkeys(("string", "float", "integer", "true", "false"), "vector")
    nulls = ("null",)
    wrappers = ("parenthesized_expression", "braced_expression")
    skipped = ("comment",)

    # --- Expressions and functions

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

    def _plain_call(self, node: Node) -> Expression:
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
            function.parameters = tuple(map(parameter_of, listed))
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

    # --- What R's assignments and its systems of classes define, and the tests of testthat

    def on_binary_operator(self, node: Node) -> Expression:
        operator = field_text(node, "operator")
        target, value = node.child_by_field_name("lhs"), node.child_by_field_name("rhs")
        if operator in ("->", "->>"):
            target, value = value, target
        elif operator not in ("<-", "<<-", "="):
            return self.read_operator(node, operator)
        if target is None or value is None:
            return self.visit_children(node)
        if target.type in ("identifier", "string"):
            return self._assign(word(target), value, node)
        given = self.visit(value)
        if setter := called_name(target):
            self.call(self.lookup(f"{setter}<-"), target, [each for _, each in arguments_of(target)])
        elif isinstance(stored := self.visit(target), ex.Attribute) and isinstance(stored.receiver, ex.Self):
            self.variables.assign(stored.receiver.key, stored.name, given)
        return given

    def _assign(self, name: str, value: Node, whole: Node) -> Expression:
        if value.type == "function_definition":
            return ex.Defined(self._function(name, value, whole).key)
        if called_name(value) in _CLASS_MAKERS:
            return ex.Defined(self._class(name, value, whole).key)
        if self.scope.context.is_local:
            given = self.visit(value)
            self.scope.declare_or_assign(name, given and self.share(given))
            return given
        if self.variables.get("", name) is None:
            self.variables.add(self.define("var", name, whole)).value = ex.NOTHING
        with self.inside(self.variables.assign("", name, ex.NOTHING)):
            self.variables.assign("", name, given := self.visit(value))
        return given

    def _function(self, name: str, node: Node, whole: Node) -> Definition:
        function = self.define("fn", name, whole, node.child_by_field_name("body"))
        self.read_function(function, node)
        if function.is_local:
            self.scope.declare_or_assign(name, ex.Defined(function.key))
        elif re.search(rb"\b(UseMethod|standardGeneric)\(", node.text or b""):
            self.declare(_GENERIC + name, Form.ALIAS, ex.Defined(function.key))
        else:
            # `print.card` is a method of `print`, but the name of a generic may hold dots too.
            with self.inside(function):
                for dot in re.finditer(r"(?<=.)\.", name):
                    self.use(Use.OVERRIDE, ex.Name(_GENERIC + name[: dot.start()]), whole)
        return function

    def _class(self, name: str, call: Node, whole: Node) -> Definition:
        definition = self.define("class", name, whole)
        with self.inside(definition) as scope:
            scope.names.update(dict.fromkeys(("self", "private", ".self"), self.this()), super=self.super())
            for position, (label, value) in enumerate(arguments_of(call)):
                if label in ("inherit", "contains") or (called_name(call) == "ggproto" and position == 1):
                    base = self.lookup(word(value)) if value.type == "string" else self.visit(value)
                    definition.bases += (base and ex.Typed(base),)
                    continue
                for member in arguments_of(value) if label in _MEMBER_LISTS else [(label, value)]:
                    self._member(definition, *member, is_active=label == "active")
        return definition

    def _member(self, owner: Definition, name: str, value: Node, *, is_active: bool) -> None:
        if name and value.type == "function_definition":
            self.read_function(
                self.define("property" if is_active else "fn", name, value, value.child_by_field_name("body")), value
            )
        else:
            with self.block(self.lambda_context()):
                self.variables.assign(owner.key, name, self.visit(value))

    def on_call(self, node: Node) -> Expression:
        name, arguments = called_name(node), [value for _, value in arguments_of(node)]
        if not arguments or arguments[0].type != "string":
            return self._plain_call(node)
        title, last = word(arguments[0]), arguments[-1]
        if name in _SPECS and last.type == "braced_expression":
            with spec_block(self, _SPECS[name], title, node):
                return self._plain_call(node)
        if name in _CLASS_MAKERS:
            return ex.Defined(self._class(title, node, node).key)
        if name == "setGeneric" and last.type == "function_definition":
            return ex.Defined(self._function(title, last, node).key)
        if name == "setMethod" and last.type == "function_definition" and len(arguments) > 2:
            classes = [value for _, value in arguments_of(arguments[1])] or [arguments[1]]
            return ex.Defined(self._function(f"{title}.{word(classes[0])}", last, node).key)
        return self._plain_call(node)


def read_description(text: str) -> dict[str, Any]:
    match = re.search(r"^Package:[ \t]*(\S+)", text, re.MULTILINE)
    return {"name": match[1]} if match else {}


READERS = {"r": RReader, "DESCRIPTION": read_description}
