"""C's declarations."""

import re

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.decorations import Head
from muniment.ingest.code.languages.c.values import ValueReader
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.scopes import Context
from muniment.ingest.code.reading.symbols import Extent

_TEST_MACRO = re.compile(r"(?:^|_)(?:TEST|SCENARIO|BENCHMARK)(?:_|$)")
_SUITE_FIRST = re.compile(r"(?:TYPED_)?TEST(?:_[FP])?")
_LEADING_SPACE = re.compile(rb"\s*")


class CReader(ValueReader):
    grammar = "c"

    def add(self, kind: str, name: str, node: Node, body: Node | None = None, qualifier: str = "") -> Definition:
        """Like `define`. What is not a member is seen only through an include, unless the caller says otherwise."""
        definition = self.define(kind, name, self.extent(node), body, qualifier=qualifier)
        definition.needs_include = not definition.owner
        definition.is_variant = self.preprocessor.is_variant(node.start_byte)
        return definition

    def extent(self, node: Node) -> Extent:
        """The node, with the decorations in front of it on its line."""
        line_start = node.start_byte - node.start_point[1]
        if not 0 < node.start_point[1] < 200 or self.views.bare[line_start : node.start_byte].strip():
            return node
        indent = _LEADING_SPACE.match(self.views.original, line_start)
        return self.views.stretch(indent.end() if indent else line_start, node.end_byte)

    def on_function_definition(self, node: Node) -> None:
        declarator, body = take_apart(node.child_by_field_name("declarator")), node.child_by_field_name("body")
        context = self.scope.context
        if head := self.heads.get(node.start_byte):
            self._read_body(self._headed_function(head, node, body), node)
        elif declarator.name and declarator.is_function and not context.is_local:
            self._read_body(self.function(node, declarator, body), node)
        elif declarator.name and declarator.is_function and node.start_point[1] == 0:
            # The function above it lacks its closing brace.
            self.parsed_calls.add(declarator.name.end_byte)
            with self.block(Context(namespace=context.namespace, within=context.within)):
                self.on_function_definition(node)
        else:
            # It is a macro that opens a block, such as a loop.
            self.recover_calls(node.start_byte, body.start_byte if body else node.end_byte)
            self.visit(body)

    def function(self, node: Node, declarator: Declarator, body: Node | None) -> Definition:
        """Define a function or a prototype, without reading its body."""
        name = text_of(declarator.name)
        is_static = "static" in specifiers(node)
        if node.type != "function_definition" and is_static and not self.scope.context.owner:
            # It only announces a function further down.
            function = self.declare(name, Form.FUNCTION)
        else:
            function = self.add("fn", name, node, body)
        function.needs_include = is_static and not function.owner
        self.read_signature(function, node, declarator)
        return function

    def read_signature(self, function: Definition, node: Node, declarator: Declarator) -> None:
        function.is_declaration = node.type != "function_definition"
        with self.inside(function):
            function.value = self.written_type(node)
            function.parameters = self.parameters(declarator.function) if declarator.function else ()

    def _headed_function(self, head: Head, node: Node, body: Node | None) -> Definition:
        first, *rest = head.arguments or [""]
        has_suite = bool(rest and _SUITE_FIRST.fullmatch(head.macro))
        function = self.add("fn", rest[0] if has_suite else first or head.macro, node, body, first if has_suite else "")
        self.symbol(function).is_test = _TEST_MACRO.search(head.macro) is not None
        # The macro makes up the function's real name.
        function.name = f"{head.macro} {function.name}"
        if has_suite and head.macro != "TEST":
            function.extends = ex.Typed(self.free_name(first))
        with self.inside(function):
            self.use(Use.CALL, ex.Name(head.macro), node)
        return function

    def _read_body(self, function: Definition, node: Node) -> None:
        with self.inside(function) as scope:
            for parameter in function.parameters or ():
                scope.bind(parameter.name, parameter.value)
            self.read_statements(function, node)

    def read_statements(self, function: Definition, node: Node) -> None:
        body = node.child_by_field_name("body")
        self.visit(body)
        self.finish_body(body)

    def finish_body(self, body: Node | None) -> None:
        if body:
            self.read_unparsed(body.start_byte, body.end_byte)
            if body.has_error:
                self.recover_calls(body.start_byte, body.end_byte)

    def on_declaration(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        declarators = [take_apart(each) for each in node.children_by_field_name("declarator")]
        if (
            written
            and not declarators
            and written.child_by_field_name("name") is None
            and written.type != "enum_specifier"
        ):
            # The members of a struct or union without any name belong to the type around it.
            self.visit(written.child_by_field_name("body") or written)
            return
        is_local = self.scope.context.is_local
        base = self.written_type(node) if is_local or not declarators or _has_body(written) else None
        for declarator in declarators:
            if declarator.name is None:
                self.recover_calls(node.start_byte, node.end_byte)
            elif is_local:
                self.parsed_calls.add(declarator.name.end_byte)
                self.declare_local(declarator, base)
            elif declarator.is_function:
                self.prototype(node, declarator)
            else:
                self.variable(node, declarator, base)

    on_field_declaration = on_declaration

    def prototype(self, node: Node, declarator: Declarator) -> None:
        self.function(node, declarator, None)

    def declare_local(self, declarator: Declarator, base: Expression) -> None:
        if not declarator.is_function:
            value = self.value_of(declarator, base)
            self.scope.bind(text_of(declarator.name), value)
            self.initialize(declarator.initializer, value)

    def variable(self, node: Node, declarator: Declarator, base: Expression) -> Definition:
        words = specifiers(node)
        is_constant = "constexpr" in words or ("const" in words and ("static" in words or not self.scope.context.owner))
        kind = "const" if is_constant else "field" if self.scope.context.owner else "var"
        initializer = declarator.initializer or node.child_by_field_name("default_value")
        variable = self.add(kind, text_of(declarator.name), node, initializer)
        variable.needs_include = "static" in words and not variable.owner
        variable.is_declaration = "extern" in words
        with self.inside(variable):
            variable.value = self.value_of(declarator, base or self.written_type(node))
            initial = self.initialize(initializer, variable.value)
            variable.value = variable.value or initial
            self.finish_body(initializer)
        return variable

    def on_type_definition(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        declarators = [take_apart(each) for each in node.children_by_field_name("declarator")]
        base, tag = None, ""
        if written and _has_body(written):
            tag = field_text(written, "name") or (text_of(declarators[0].name) if declarators else "")
            base = self.compound(written, tag, node)
        for declarator in declarators:
            if declarator.name and text_of(declarator.name) != tag:
                alias = self.add(
                    "type", text_of(declarator.name), node, written and written.child_by_field_name("body")
                )
                with self.inside(alias):
                    alias.value = self.value_of(declarator, base or self.written_type(node))

    def on_struct_specifier(self, node: Node) -> Expression:
        return (
            self.compound(node, field_text(node, "name"), node) if _has_body(node) else self.visit_field(node, "name")
        )

    on_union_specifier = on_enum_specifier = on_struct_specifier

    def compound(self, node: Node, name: str, whole: Node) -> Expression:
        """Define a struct, union or enum, and return some value of it."""
        kind, body = node.type.removesuffix("_specifier"), node.child_by_field_name("body")
        if (name or kind == "enum") and self.scope.context.owner and not self.implicit_self:
            # A type that is written inside another is still named at the top of the file.
            with self.block(Context()):
                return self.compound(node, name, whole)
        definition = self.add(kind, name, whole, body) if name else self.anonymous_type()
        made = ex.Typed(ex.Defined(definition.key))
        if kind == "enum":
            self.enumerators(body, made)
        else:
            with self.inside(definition):
                self.visit(body)
        return made

    def enumerators(self, body: Node | None, made: Expression) -> None:
        for enumerator in parts(body):
            if enumerator.type == "enumerator":
                constant = self.add("const", field_text(enumerator, "name"), enumerator)
                constant.value = made
                with self.inside(constant):
                    self.visit_field(enumerator, "value")


def specifiers(declaration: Node) -> list[str]:
    children = declaration.named_children
    return [text_of(child) for child in children if child.type in ("storage_class_specifier", "type_qualifier")]


def _has_body(written: Node | None) -> bool:
    return written is not None and written.child_by_field_name("body") is not None


READERS = {"c": CReader}
