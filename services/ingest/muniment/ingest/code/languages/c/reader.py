"""The reader for C."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import INCLUDES, WILDCARD, Declarations, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.decorations import SPECIFIERS, STATEMENTS, TAGS, TYPES, Head, hide_decorations
from muniment.ingest.code.languages.c.preprocessor import Macro, Preprocessor
from muniment.ingest.code.languages.c.rules import NAMESPACE
from muniment.ingest.code.languages.c.source import Mention, Source, is_balanced, mentions
from muniment.ingest.code.languages.c.syntax import broken_declaration, has_body, specifiers
from muniment.ingest.code.reading.mending import without_one_line
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader, parse
from muniment.ingest.code.reading.scopes import Context
from muniment.ingest.code.reading.symbols import Extent
from muniment.shared.outline import Outline

_MAX_NAMESPACES = 4
_KEYWORDS = frozenset(word.decode() for word in SPECIFIERS | STATEMENTS | TAGS | TYPES)
_MAX_NESTING = 8
_INT = builtin("int")
_PRIMITIVES = {"void": None, "bool": builtin("bool"), "char": builtin("char")} | dict.fromkeys(
    ("float", "double"), builtin("double")
)
_VARIADIC = ("variadic_parameter", "variadic_parameter_declaration", "...")
_TEST_MACRO = re.compile(r"(?:^|_)(?:TEST|SCENARIO|BENCHMARK)(?:_|$)")
_SUITE_FIRST = re.compile(r"(?:TYPED_)?TEST(?:_[FP])?")
_NAME_START = re.compile(rb"\b[A-Za-z_]")
_LEADING_SPACE = re.compile(rb"\s*")


class CReader(Reader):
    predefined: ClassVar[dict[str, int]] = {}
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), "char"),
        **dict.fromkeys(("number_literal", "sized_type_specifier"), "int"),
        **dict.fromkeys(("true", "false"), "bool"),
    }
    nulls = ("null",)
    wrappers: ClassVar[Collection[str]] = ("parenthesized_expression", "comma_expression", "update_expression")
    blocks: ClassVar[Collection[str]] = ("compound_statement", "for_statement")
    skipped: ClassVar[Collection[str]] = ("comment", "goto_statement", "attribute_specifier", "attribute_declaration")
    grammar = "c"

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.parsed_calls: set[int] = set()
        """Where the names end whose parentheses the grammar made sense of."""
        self._unparsed = sorted(self.views.unparsed)
        self._read_unparsed: set[int] = set()

    # --- Includes, macros, and calls in code that did not parse. These need no grammar.

    def mask(self, source: bytes) -> bytes:
        self.views = Source(source)
        self.preprocessor = Preprocessor(self.views, self.predefined)
        self.rewrite(self.views)
        self.heads = hide_decorations(self.views)
        return bytes(self.views.parsed)

    def rewrite(self, source: Source) -> None:
        """Replace idioms that the grammar does not know."""

    def try_repair(self, source: bytes) -> None:
        # Macros leave errors in many a finished file, and only an open bracket loses more than a statement.
        for attempt in () if is_balanced(self.views.bare) else without_one_line(source, self.root):
            if is_balanced(Source(attempt).bare):
                self.root = parse(self.grammar, attempt)
                return

    def read(self) -> tuple[Declarations, Outline]:
        for directive, path in self.preprocessor.includes:
            self.add_import(INCLUDES, ex.Import(path), self.views.stretch(directive.start, directive.end))
            self.definitions[-1].is_declaration = path.startswith("<") or self.preprocessor.is_variant(directive.start)
        for macro in self.preprocessor.macros:
            self._define_macro(macro)
        self.visit(self.root)
        self.read_unparsed(0, len(self.views.bare))
        return self.finish(self._problems_beyond_macros() if is_balanced(self.views.bare) else self.problems)

    def _problems_beyond_macros(self) -> list[str]:
        """A statement that uses macros may puzzle the grammar, but its calls are found all the same."""
        positions = self.views.unfinished() if self.root.has_error else self.views.open_strings
        broken = self.views.stretch(positions[0], positions[0]) if positions else broken_declaration(self.root)
        return [f"syntax error near line {broken.start_point[0] + 1}"] if broken else []

    def read_unparsed(self, start: int, end: int) -> None:
        """Record the uses in whatever was hidden from the grammar between these positions."""
        for index in range(bisect_left(self._unparsed, (start,)), bisect_left(self._unparsed, (end,))):
            if index not in self._read_unparsed:
                self._read_unparsed.add(index)
                offset, code = self._unparsed[index]
                for mention in mentions(code, offset):
                    if mention.is_called or not self.scope.context.is_local:
                        self._record(mention)

    def recover_calls(self, start: int, end: int) -> None:
        """Record the calls between these positions that the grammar did not see as calls."""
        for mention in mentions(self.views.bare[start:end], start):
            if mention.is_called and mention.end not in self.parsed_calls:
                self.parsed_calls.add(mention.end)
                self._record(mention)

    def _define_macro(self, macro: Macro) -> None:
        start, _, code = macro.directive
        whole = self.views.stretch(start, start + len(code.rstrip()))
        body = None if macro.parameters is None else self.views.stretch(macro.body_start, whole.end_byte)
        # An include guard is no symbol.
        if macro.is_fallback and whole.end_byte == macro.body_start and macro.directive in self.views.directives[:3]:
            return
        definition = self.define("macro", macro.name, whole, body)
        definition.needs_include = True
        definition.is_declaration = macro.is_fallback
        definition.is_variant = self.preprocessor.is_variant(start)
        if (
            macro.name.endswith("NAMESPACE")
            and (real := code[macro.body_start - start :].strip().decode()).isidentifier()
        ):
            # Code may open or name the namespace by either name.
            definition.is_local = True
            for one, other in ((real, macro.name), (macro.name, real)):
                self.declare(WILDCARD, Form.ALIAS, ex.Import(NAMESPACE + other)).namespace = one
        if _NAME_START.search(code, macro.body_start - start):
            self.later(lambda: self._read_expansion(definition, macro))

    def _read_expansion(self, definition: Definition, macro: Macro) -> None:
        start, end, code = macro.directive
        context = self.context_of(definition)
        context.within = self._namespaces
        with self.block(context) as scope:
            scope.names = dict.fromkeys((*(macro.parameters or ()), "__VA_ARGS__"))
            for mention in mentions(code[macro.body_start - start :], macro.body_start):
                if mention.name != macro.name:
                    self._record(mention)
                elif mention.is_called:
                    # Named through its namespace, it is the function that the macro wraps.
                    self.use(Use.CALL, ex.Attribute(ex.Import(NAMESPACE), macro.name), self.views.stretch(start, end))

    @cached_property
    def _namespaces(self) -> tuple[Expression, ...]:
        """Those that the file opens, which is where its macros are likely to be used."""
        names = dict.fromkeys(each.namespace for each in self.definitions if each.namespace and each.is_symbol)
        return tuple(ex.Import(name) for name in list(names)[:_MAX_NAMESPACES])

    def _record(self, mention: Mention) -> None:
        first, *rest = mention.name.split("::")
        if first in _KEYWORDS or (mention.is_member and not mention.is_called):
            return
        value: Expression = ex.Attribute(None, first) if mention.is_member else self.lookup(first)
        if not mention.is_member and not isinstance(value, ex.Name):
            return
        for name in rest:
            value = ex.Attribute(ex.AsType(value), name)
        self.use(
            Use.CALL if mention.is_called else Use.REFERENCE, value, self.views.stretch(mention.start, mention.end)
        )

    # --- Types and expressions. A pointer is the same as what it points at.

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

    # --- Declarations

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
        base = self.written_type(node) if is_local or not declarators or has_body(written) else None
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
        if written and has_body(written):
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
        return self.compound(node, field_text(node, "name"), node) if has_body(node) else self.visit_field(node, "name")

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


READERS = {"c": CReader}
