"""What R's assignments and its systems of classes define, and the tests of testthat."""

import re
from typing import Any

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.r.values import ValueReader, arguments_of, called_name, word
from muniment.ingest.code.reading.nodes import field_text
from muniment.ingest.code.reading.specs import Block, spec_block

_GENERIC = "generic "
"""A generic is also defined under its name with this in front, so that only its methods find it."""
_CLASS_MAKERS = frozenset({"R6Class", "setRefClass", "setClass", "ggproto"})
_MEMBER_LISTS = frozenset({"public", "private", "active", "methods"})
_SPECS = {"describe": Block.SUITE, "test_that": Block.TEST, "it": Block.TEST}


class RReader(ValueReader):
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
            return super().on_call(node)
        title, last = word(arguments[0]), arguments[-1]
        if name in _SPECS and last.type == "braced_expression":
            with spec_block(self, _SPECS[name], title, node):
                return super().on_call(node)
        if name in _CLASS_MAKERS:
            return ex.Defined(self._class(title, node, node).key)
        if name == "setGeneric" and last.type == "function_definition":
            return ex.Defined(self._function(title, last, node).key)
        if name == "setMethod" and last.type == "function_definition" and len(arguments) > 2:
            classes = [value for _, value in arguments_of(arguments[1])] or [arguments[1]]
            return ex.Defined(self._function(f"{title}.{word(classes[0])}", last, node).key)
        return super().on_call(node)


def read_description(text: str) -> dict[str, Any]:
    match = re.search(r"^Package:[ \t]*(\S+)", text, re.MULTILINE)
    return {"name": match[1]} if match else {}


READERS = {"r": RReader, "DESCRIPTION": read_description}
