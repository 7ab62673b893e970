"""The reader for JavaScript and TypeScript, with JSX."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Side, Use
from muniment.ingest.code.expressions import Expression, Name, builtin, either
from muniment.ingest.code.languages.typescript import components
from muniment.ingest.code.languages.typescript.inline_templates import note_inline_template
from muniment.ingest.code.languages.typescript.jsdoc import RETURNED, VARIABLE, documented_types
from muniment.ingest.code.languages.typescript.manifest import read_import_map, read_package, read_tsconfig
from muniment.ingest.code.languages.typescript.repairs import without_unknown_syntax
from muniment.ingest.code.languages.typescript.rules import AMBIENT, CALL, INDEX, SCRIPT, WHOLE_EXPORT
from muniment.ingest.code.languages.typescript.syntax import (
    BOOLEAN,
    FUNCTIONS,
    NUMBER,
    PREDEFINED,
    STRING,
    SYNTAX,
    function_in,
    intersected,
    is_mapped,
    member_function,
    member_of,
    module_of,
    operator_of,
    property_name,
    renaming_of,
    required_module,
)
from muniment.ingest.code.reading.narrowing import Narrowing, NarrowingReader, ends_in
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND, Scope
from muniment.ingest.code.reading.specs import Block, spec_block

MAX_ITEMS = 6
BASE = "<base>"
"""A local that holds the class which `super(...)` calls."""
OWN_EXPORTS = ex.Import("")
_GLOBALS: dict[str, Expression] = {"exports": OWN_EXPORTS, "window": ex.Typed(ex.Name("Window"))}
RETURNS = "<returns>"
"""A local that holds what the function around it is declared to return."""
_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_PATH = re.compile(r"[\w$]+(\.#?[\w$]+)*")
IN_FUNCTION = "<function>"
"""A local that every function binds."""
_TYPED_PARAMETERS = frozenset({"required_parameter", "optional_parameter"})
_UNDOCUMENTED: Mapping[str, Expression] = {}
MAX_FIELDS = 8
PLAIN_OBJECT = ex.Record((ex.Keyword(""),))
"""An object of whose fields nothing is known."""
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})
_SIGNATURES = {"call_signature": CALL, "construct_signature": CALL, "index_signature": INDEX}
_MERGED_OPTIONS = ("methods", "computed", "actions")
"""Vue and Pinia make the members of these options members of `this`."""
_PROPERTY_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")
_FUNCTION_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration", "function_signature"})
_VARIABLE_DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration", "using_declaration"})
_PROTOTYPE = re.compile(r"(?<![\w$.])([\w$]{1,80})\.prototype\b")
_REQUIRE = re.compile(rb"require\(\s*['\"][^()]*\)[\w$.]*")
_ASSIGNING = frozenset({"", "||=", "??=", "&&="})
_DECLARATIONS = frozenset({"ambient_declaration", "interface_declaration", "type_alias_declaration"})
_COMPONENT = re.compile(r"([A-Z]\w*)\(\);")
_SPEC = re.compile(
    rb"(?:(?:test|Deno|t)\.)?(?:(?P<SUITE>[fx]?describe|context|suite)|(?P<TEST>[fx]?it|test|specify)"
    rb"|(?P<HOOK>before|after|(?:before|after)(?:Each|All)))(?:\.(?:only|skip|each|for|concurrent|serial|\w+If))*[(`<]"
)


class Header(NamedTuple):
    type_parameters: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    returns: Expression
    receiver: Expression


class JavaScriptReader(NarrowingReader):
    grammar = family = "javascript"
    syntax = SYNTAX
    literals: ClassVar[Mapping[str, str]] = {
        "string": "String",
        "template_literal_type": "String",
        "number": "Number",
        "true": "Boolean",
        "false": "Boolean",
        "regex": "RegExp",
    }
    nulls = ("null", "undefined")
    wrappers = (
        *("parenthesized_type", "literal_type", "readonly_type", "optional_type", "constraint"),
        *("default_type", "flow_maybe_type", "opting_type_annotation", "omitting_type_annotation", "type_query"),
        *("parenthesized_expression", "sequence_expression", "jsx_expression"),
        *("adding_type_annotation", "type_predicate_annotation"),
    )
    names = ("identifier", "shorthand_property_identifier")
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {
        "member_expression": ("object", "property"),
        "nested_identifier": ("object", "property"),
    }
    spreads = ("spread_element",)
    callbacks = (*FUNCTIONS, "object")
    skipped = ("comment", "jsx_text", "jsx_closing_element", "property_identifier", "statement_identifier")
    blocks = ("for_statement",)
    may_narrow = re.compile(rb"instanceof|\bis[A-Z]\w*\(")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_typed = self.grammar != "javascript"
        self.is_module = False
        self.narrowed_members: set[str] = set()
        """The last names of the paths, such as `this.shape`, that some scope binds like a local."""
        self._last_signature: Definition | None = None
        self.top_level: dict[str, Definition] = {}
        self._hoisted: dict[int, Definition] = {}
        self._types: dict[str, Definition] = {}
        self._has_prototype = set(_PROTOTYPE.findall(text)) if ".prototype" in text else set()

    # --- Types, as the values that they describe

    def on_predefined_type(self, node: Node) -> Expression:
        return PREDEFINED.get(text_of(node))

    def on_type_annotation(self, node: Node) -> Expression:
        match written := self.visit_wrapper(node):
            case ex.Attribute(ex.Typed(ex.Builtin("Promise"), (ex.Import() as module,)), name):
                # The grammar reads the type `import("./a").B` as an expression.
                return ex.Typed(ex.Attribute(module, name))
        return written

    def on_this_type(self, node: Node) -> Expression:
        return self.this()

    def on_type_identifier(self, node: Node) -> Expression:
        return self._named(node, ())

    on_nested_type_identifier = on_type_identifier

    def on_generic_type(self, node: Node) -> Expression:
        name, arguments = node.child_by_field_name("name"), self.type_arguments(node)
        match text_of(name), arguments:
            case "ReturnType" | "InstanceType", (function,):
                return function and ex.Call(function)
            case "Awaited", (promise,):
                return promise and ex.Unwrap(promise)
        return self._named(name, arguments) if name else None

    def type_arguments(self, node: Node) -> tuple[Expression, ...]:
        listed = node.child_by_field_name("type_arguments")
        return tuple([self.visit(each) for each in parts(listed)]) if listed else ()

    def _named(self, node: Node, arguments: tuple[Expression, ...]) -> Expression:
        first, *rest = text_of(node).split(".")
        named = self.lookup(first)
        if isinstance(named, ex.TypeOf) and not rest:
            return named.value
        if not isinstance(named, ex.Name | ex.Defined | ex.Attribute | ex.Import):
            # Types have names of their own, which a local value does not hide.
            named = self.free_name(first)
        for name in rest:
            named = ex.Attribute(named, name.strip())
        self.use(Use.TYPE, named, node)
        return ex.Typed(named, arguments)

    def on_array_type(self, node: Node) -> Expression:
        return builtin("Array", self.visit_wrapper(node))

    def on_tuple_type(self, node: Node) -> Expression:
        nodes = parts(node)
        items = [self.visit(each.child_by_field_name("type") or each) for each in nodes]
        is_open = any(each.type == "rest_type" for each in nodes)
        return builtin("Array", either(items)) if is_open or len(items) > MAX_ITEMS else ex.Tuple(tuple(items))

    def on_rest_type(self, node: Node) -> Expression:
        return element_of(self.visit_wrapper(node))

    on_union_type = Reader.visit_alternatives

    def on_intersection_type(self, node: Node) -> Expression:
        """A member of any part is a member of the whole, as with a union. What is not known takes nothing away."""
        known = [value for each in parts(node) if (value := self.visit(each))]
        return either(known) if known else None

    def on_conditional_type(self, node: Node) -> Expression:
        with self.block():
            self.visit_field(node, "left")
            self.visit_field(node, "right")
            return either((self.visit_field(node, "consequence"), self.visit_field(node, "alternative")))

    def on_infer_type(self, node: Node) -> None:
        self.scope.bind(text_of(first_part(node)), ex.TypeOf(None))

    def on_index_type_query(self, node: Node) -> Expression:
        self.visit_children(node)
        return STRING

    def on_lookup_type(self, node: Node) -> Expression:
        match parts(node):
            case [whole, key]:
                return member_of(self.visit(whole), first_part(key) if key.type == "literal_type" else key)
        return None

    def on_type_predicate(self, node: Node) -> Expression:
        """A guard's result carries the type that it proves its argument to have."""
        return builtin("Boolean", self.visit_field(node, "type"))

    def on_asserts_annotation(self, node: Node) -> Expression:
        return ex.NOTHING

    def bind_type_parameters(self, node: Node) -> tuple[str, ...]:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        parameters = {field_text(each, "name"): each for each in parts(listed)}
        for name in parameters:
            self.scope.bind(name, ex.TypeOf(ex.Variable(name)))
        for name, parameter in parameters.items():
            bound, default = self.visit_field(parameter, "constraint"), self.visit_field(parameter, "value")
            self.scope.bind(name, ex.TypeOf(ex.Variable(name, bound or default)))
        return tuple(parameters)

    # --- Expressions, JSX included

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

    # --- Patterns and control flow, and what a condition says about the locals that it tests

    def take_apart(self, pattern: Node | None, value: Expression) -> list[tuple[Node, Expression]]:
        """The names in a pattern, each with its part of the value."""
        if pattern is None:
            return []
        kind = pattern.type
        if kind == "object_pattern":
            return [pair for each in parts(pattern) for pair in self._take_property(each, value)]
        if kind == "array_pattern":
            return self._take_items(pattern, value)
        if kind == "assignment_pattern":
            fallback = self.visit_field(pattern, "right")
            return self.take_apart(pattern.child_by_field_name("left"), value or (fallback if self.is_typed else None))
        if kind == "rest_pattern":
            return self.take_apart(first_part(pattern), value)
        return [(pattern, value)]

    def _take_property(self, pattern: Node, value: Expression) -> list[tuple[Node, Expression]]:
        if pattern.type == "rest_pattern":
            return self.take_apart(pattern, value)
        if pattern.type == "object_assignment_pattern":
            self.visit_field(pattern, "right")
        key = pattern.child_by_field_name("key") or pattern.child_by_field_name("left") or pattern
        part = value and ex.Attribute(value, property_name(key))
        return self.take_apart(pattern.child_by_field_name("value") or key, part)

    def _take_items(self, pattern: Node, value: Expression) -> list[tuple[Node, Expression]]:
        taken, position = [], 0
        for child in pattern.children:
            if child.type == ",":
                position += 1
            elif child.is_named and not child.is_extra:
                part = value if child.type == "rest_pattern" else value and ex.Index(value, position)
                taken += self.take_apart(child, part)
        return taken

    def bind_pattern(self, pattern: Node | None, value: Expression, scope: Scope | None = None) -> None:
        """Declare locals. In TypeScript a local keeps the type that it starts with."""
        for name, part in self.take_apart(pattern, value and self.share(value)):
            is_fixed = self.is_typed and bool(part) and part is not ex.NOTHING
            (scope or self.scope).bind(text_of(name), part, fixed=is_fixed)

    def on_for_in_statement(self, node: Node) -> None:
        values = self.visit_field(node, "right")
        with self.block():
            item = element_of(values) if operator_of(node) == "of" else STRING
            self.bind_pattern(node.child_by_field_name("left"), item)
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.block():
            self.bind_pattern(node.child_by_field_name("parameter"), None)
            self.visit_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        values = [self.visit_expecting(each, self.local(RETURNS)) for each in parts(node)]
        self.scope.context.returns.append(values[0] if values else ex.NOTHING)

    def on_if_statement(self, node: Node) -> None:
        condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        self.visit(condition)
        self.visit_if(consequence, condition, True)
        self.visit_if(node.child_by_field_name("alternative"), condition, False)
        if ends_in(consequence, _EXITS):
            self.scope.names.update(self.narrowing(condition, False))

    def on_while_statement(self, node: Node) -> None:
        self.visit(condition := node.child_by_field_name("condition"))
        self.visit_if(node.child_by_field_name("body"), condition, True)

    def on_ternary_expression(self, node: Node) -> Expression:
        self.visit(condition := node.child_by_field_name("condition"))
        first = self.visit_if(node.child_by_field_name("consequence"), condition, True)
        return either((first, self.visit_if(node.child_by_field_name("alternative"), condition, False)))

    def on_binary_expression(self, node: Node) -> Expression:
        left, right, operator = node.child_by_field_name("left"), node.child_by_field_name("right"), operator_of(node)
        first = self.visit(left)
        if operator == "&&":
            return self.visit_if(right, left, True)
        if operator in ("||", "??"):
            return either((first, self.visit_if(right, left, False)))
        self.visit(right)
        return STRING if operator == "+" else BOOLEAN

    def narrowed_by(self, test: Node) -> Narrowing:
        if operator_of(test) == "instanceof":
            tested = self.path(test.child_by_field_name("right"))
            return self._narrow(test.child_by_field_name("left"), tested and ex.Typed(tested))
        return self._guarded(test) if test.type == "call_expression" else {}

    def _guarded(self, call: Node) -> Narrowing:
        guard, arguments = self.path(call.child_by_field_name("function")), call.child_by_field_name("arguments")
        if not self.is_typed or not ex.last_name(guard).startswith("is") or not arguments or not parts(arguments):
            return {}
        subject = parts(arguments)[0]
        before = self.path(subject)
        proven = builtin("Array", None) if ex.last_name(guard) == "isArray" else ex.Index(ex.Call(guard))
        # The function may be no guard at all, so what was known stays.
        return self._narrow(subject, either((proven, before)) if before else proven)

    def _narrow(self, subject: Node | None, value: Expression) -> Narrowing:
        path = text_of(subject)
        if not value or path == "this" or not _PATH.fullmatch(path):
            return {}
        if "." in path:
            self.narrowed_members.add(path.rpartition(".")[2])
        return {path: value}

    def path(self, node: Node | None) -> Expression:
        """The value of a name with dots, without recording a site."""
        text = text_of(node)
        return self.dotted(text) if _PATH.fullmatch(text) else None

    def dotted(self, path: str) -> Expression:
        first, *rest = path.split(".")
        value = self.local(first) if first == "this" else self.lookup(first)
        for name in rest:
            value = value and self.member(value, name)
        return value

    # --- Functions, with a name or without, and the types of functions

    def read_function(self, function: Definition, node: Node, this: Expression, expected: Expression = None) -> None:
        """Fill in a definition from the function's syntax. The body is read when the names around it are known."""
        body = node.child_by_field_name("body")
        with self.inside(function):
            is_documented = not self.is_typed and function.is_symbol
            documented = (
                documented_types(self.symbol(function).doc, self.table, self.dotted) if is_documented else _UNDOCUMENTED
            )
            header = self._header(node, this, expected, documented)
            function.type_parameters = header.type_parameters
            function.is_declaration = body is None
            if body is None or self.shapes or any(parameter.value for parameter in header.parameters):
                function.parameters = header.parameters
            function.value = header.returns
            if body:
                self.later(lambda: self._read_body(function, node, body))

    def _read_body(self, function: Definition, node: Node, body: Node) -> None:
        returned = self._result(node, body)
        function.value = function.value or returned

    def on_arrow_function(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        body = node.child_by_field_name("body")
        with self.block(self.lambda_context()) as scope:
            if name := node.child_by_field_name("name"):
                scope.bind(text_of(name), None)
            header = self._header(node, expected and ex.Input(expected, ex.RECEIVER), expected, _UNDOCUMENTED)
            returns = header.returns
            if body and not returns and self._gives_value(body):
                returns = ex.bounded(self._result(node, body))
            elif body:
                self.later(lambda: self._result(node, body))
        return ex.Lambda(tuple(parameter.value for parameter in header.parameters), returns, header.receiver)

    on_function_expression = on_generator_function = on_function_type = on_constructor_type = on_arrow_function

    def _gives_value(self, body: Node) -> bool:
        return body.type != "statement_block" or self.source.find(b"return ", body.start_byte, body.end_byte) >= 0

    def _result(self, node: Node, body: Node) -> Expression:
        """Read a function's body, and say what a call of the function gives."""
        context = self.scope.context
        if body.type == "statement_block":
            self.read_statements(body)
            value = either(context.returns)
        else:
            value = self.visit_expecting(body, self.local(RETURNS))
        if context.yields:
            return builtin("Iterator", either(context.yields))
        return builtin("Promise", value and ex.Unwrap(value)) if child_of_type(node, "async") else value

    def _header(
        self, node: Node, this: Expression, expected: Expression, documented: Mapping[str, Expression]
    ) -> Header:
        """Bind the parameters and `this` in the current scope."""
        type_parameters = self.bind_type_parameters(node)
        single = node.child_by_field_name("parameter")
        nodes = [single] if single else parts(node.child_by_field_name("parameters"))
        receiver = None
        if nodes and (first := nodes[0].child_by_field_name("pattern")) and first.type == "this":
            receiver = self.visit_field(nodes.pop(0), "type")
        if node.type != "arrow_function":
            self.scope.bind("this", receiver or this)
        parameters = tuple(
            self._parameter(each, expected and ex.Input(expected, position), documented)
            for position, each in enumerate(nodes)
        )
        written = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        returns = self.visit(written) or documented.get(RETURNED)
        wanted = returns or (expected and ex.Call(expected))
        self.scope.names[RETURNS] = wanted and ex.Unwrap(wanted)
        self.scope.names[IN_FUNCTION] = ex.FOREIGN
        return Header(type_parameters, parameters, returns, receiver)

    def _parameter(self, node: Node, expected: Expression, documented: Mapping[str, Expression]) -> Parameter:
        kind = node.type
        pattern: Node | None = node
        default = written = None
        if kind in _TYPED_PARAMETERS:
            pattern, default = node.child_by_field_name("pattern"), node.child_by_field_name("value")
            written = node.child_by_field_name("type")
            for decorator in node.children_by_field_name("decorator"):
                self.visit(decorator)
        elif kind == "assignment_pattern":
            pattern, default = node.child_by_field_name("left"), node.child_by_field_name("right")
        name = text_of(pattern) if pattern and pattern.type == "identifier" else ""
        declared = ex.bounded(self.visit(written)) if written else documented.get(name)
        fallback = self.visit_expecting(default, declared)
        is_variadic = pattern is not None and pattern.type == "rest_pattern"
        if is_variadic:
            self.bind_pattern(pattern, declared or builtin("Array", expected))
            return Parameter(name, element_of(declared), is_variadic=True)
        if fallback and not self.is_typed:
            fallback = either((fallback, None))
        self.bind_pattern(pattern, declared if written else declared or expected or fallback)
        return Parameter(name, declared, default is not None or kind == "optional_parameter")

    # --- Classes, interfaces, object literals and object types: everything that has members

    def define_function(self, name: str, node: Node, first: Node, kind: str) -> Definition:
        """Overload signatures and the body that follows them are one symbol."""
        body, previous = node.child_by_field_name("body"), self._last_signature
        is_overload = previous and self.table.symbols[-1].key == previous.key == self._key(kind, name)
        if previous and is_overload:
            function = self.define_again(previous, node, body)
        else:
            function = self.define(kind, name, first, body, header=node, last=node)
        self._last_signature = None if body else function
        return function

    def _key(self, kind: str, name: str) -> str:
        return f"{kind}:{self.scope.context.prefix}{name}"

    def read_class(self, definition: Definition, node: Node, decorators: list[Node]) -> None:
        with self.inside(definition) as scope:
            for decorator in (*decorators, *node.children_by_field_name("decorator")):
                self.visit(decorator)
                if self.notes and definition.is_symbol:
                    note_inline_template(self.notes, decorator, definition.key)
            definition.type_parameters = self.bind_type_parameters(node)
            scope.bind(BASE, None)
            heritage = child_of_type(node, "class_heritage", "extends_type_clause")
            definition.bases = tuple(base for clause in parts(heritage) for base in self._bases(clause))
            self.read_members(node.child_by_field_name("body"))

    def _bases(self, clause: Node) -> list[Expression]:
        if clause.type == "implements_clause":
            return [self.visit(each) for each in parts(clause)]
        if clause.type in ("generic_type", "type_identifier", "nested_type_identifier"):
            return [self.visit(clause)]
        base = self.visit(clause.child_by_field_name("value") if clause.type == "extends_clause" else clause)
        self.scope.bind(BASE, base)
        return [base and ex.Typed(base, self.type_arguments(clause))]

    def on_class(self, node: Node) -> Expression:
        if name := field_text(node, "name"):
            with self.block(self.lambda_context()):
                definition = self.define("class", name, node, node.child_by_field_name("body"))
                self.read_class(definition, node, [])
        else:
            self.read_class(definition := self.anonymous_type(), node, [])
        return ex.Defined(definition.key)

    def read_members(self, body: Node | None) -> None:
        """Read the body of the class, interface or object type that the walk is inside."""
        decorators: list[Node] = []
        for member in parts(body):
            kind = member.type
            if kind == "decorator":
                decorators.append(member)
                continue
            if kind in _METHODS:
                self._method(member, decorators)
            elif kind in _FIELDS:
                self._field(member)
            elif kind in _SIGNATURES:
                key = self.table.unique_key("", self.scope.context.prefix + _SIGNATURES[kind])
                self.read_function(self.declare(_SIGNATURES[kind], Form.FUNCTION, key=key), member, None)
            else:
                with self.block(self.lambda_context()) as scope:
                    scope.bind("this", ex.TypeOf(self.this()))
                    self.visit(member)
            decorators = []

    def _method(self, node: Node, decorators: list[Node], expected: Expression = None) -> Definition:
        words = {child.type for child in node.children}
        name = property_name(node.child_by_field_name("name"))
        kind = "fn" if words.isdisjoint(("get", "set")) else "property"
        method = self.define_function(name, node, decorators[0] if decorators else node, kind)
        method.side = Side.TYPE if "static" in words else Side.INSTANCE
        self.read_function(method, node, self._receiver(method), expected and ex.Attribute(expected, name))
        if decorators or "decorator" in words:
            with self.inside(method):
                for decorator in (*decorators, *node.children_by_field_name("decorator")):
                    self.visit(decorator)
        if kind == "property":
            method.is_declaration = "get" in words
        elif name == "constructor" and self.is_typed:
            self._parameter_properties(node, method)
        return method

    def _receiver(self, member: Definition) -> Expression:
        return ex.TypeOf(self.this()) if member.side is Side.TYPE else self.this()

    def _parameter_properties(self, node: Node, constructor: Definition) -> None:
        declared = {parameter.name: parameter.value for parameter in constructor.parameters or ()}
        for parameter in parts(node.child_by_field_name("parameters")):
            if child_of_type(parameter, *_PROPERTY_MODIFIERS):
                field = self.define("field", field_text(parameter, "pattern"), parameter)
                field.value = declared.get(field.name) or self.visit_field(parameter, "value")

    def _field(self, node: Node) -> None:
        name = property_name(node.child_by_field_name("name") or node.child_by_field_name("property"))
        written, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        function = value if value and value.type in FUNCTIONS else None
        member = self.define("fn" if function else "field", name, node, (function or node).child_by_field_name("body"))
        if node.type == "property_signature":
            member.value, member.is_declaration = self._written_type(member, written), True
            return
        member.side = Side.TYPE if child_of_type(node, "static") else Side.INSTANCE
        with self.block() as scope:
            scope.bind("this", self._receiver(member))
            with self.inside(member):
                for decorator in node.children_by_field_name("decorator"):
                    self.visit(decorator)
            if function:
                self.read_function(member, function, self._receiver(member), self._written_type(member, written))
            else:
                self.read_variable(member, written, value)

    def _written_type(self, definition: Definition, written: Node | None) -> Expression:
        if written is None:
            return (
                None
                if self.is_typed
                else documented_types(self.symbol(definition).doc, self.table, self.dotted).get(VARIABLE)
            )
        with self.inside(definition):
            return self.visit(written)

    def read_variable(self, variable: Definition, written: Node | None, value: Node | None) -> None:
        """Fill in a field or a variable of the file. Without a written type it holds all that is assigned to it."""
        declared = self._written_type(variable, written)
        with self.inside(variable):
            given = self.visit_expecting(value, declared) if value else ex.NOTHING
        variable.value = declared or given
        variable.is_declaration = bool(declared or (self.is_typed and given and given is not ex.NOTHING))
        self.variables.add(variable)

    def on_object_type(self, node: Node) -> Expression:
        members = parts(node)
        if len(members) == 1 and members[0].type == "index_signature":
            with self.block() as scope:
                if mapped := child_of_type(members[0], "mapped_type_clause"):
                    scope.bind(field_text(mapped, "name"), ex.TypeOf(None))
                return ex.builtin("Record", None, self.visit_field(members[0], "type"))
        if all(member.type == "property_signature" for member in members):
            fields = {
                property_name(each.child_by_field_name("name")): self.visit_field(each, "type") for each in members
            }
            return self._record(fields, [])
        with self.inside(holder := self.anonymous_type()):
            self.read_members(node)
        return ex.Typed(ex.Defined(holder.key))

    def on_object(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        members = parts(node)
        # What is handed to a call in the middle of a function is a set of callbacks, and no part of the file's outline.
        is_passed = isinstance(expected, ex.Expected | ex.Attribute) and self.local(IN_FUNCTION) is not None
        if any(each.type == "method_definition" or (not is_passed and member_function(each)) for each in members):
            holder = self.anonymous_type((expected,) if expected else ())
            self.read_object(holder, node, expected)
            return ex.Typed(ex.Defined(holder.key))
        fields: dict[str, Expression] = {}
        spread = [value for member in members for value in self._property(member, expected, fields)]
        return self._record(fields, spread)

    def read_object(self, holder: Definition, node: Node, expected: Expression = None) -> None:
        """Make the members of an object literal members of a type or function."""
        fields: dict[str, Expression] = {}
        is_in_function = self.local(IN_FUNCTION) is not None
        for member in parts(node):
            if member.type != "method_definition" and not member_function(member):
                holder.bases += tuple(self._property(member, expected, fields))
                continue
            with self.block(self.members_of(holder)):
                method = self._object_method(member, expected)
            method.side = Side.BOTH
            if is_in_function:
                self.use(Use.REFERENCE, ex.Defined(method.key), member)
        self._add_fields(holder, fields)
        holder.bases += tuple(fields[name] for name in _MERGED_OPTIONS if fields.get(name))

    def _object_method(self, member: Node, expected: Expression) -> Definition:
        function = member_function(member)
        if function is None:
            return self._method(member, [], expected)
        name = property_name(member.child_by_field_name("key"))
        method = self.define("fn", name, member, function.child_by_field_name("body"))
        self.read_function(method, function, self.this(), expected and ex.Attribute(expected, name))
        return method

    def _property(self, member: Node, expected: Expression, fields: dict[str, Expression]) -> list[Expression]:
        """Add a property to the fields. For a spread, return the object that is spread."""
        if member.type == "spread_element":
            return [self.visit_wrapper(member)]
        key = member.child_by_field_name("key")
        if key is None:
            fields[text_of(member)] = self.visit(member)
            return []
        name = property_name(key)
        if name.startswith("["):
            self.visit(key)
        value = member.child_by_field_name("value")
        wants_type = expected and value and value.type in (*self.callbacks, "array")
        fields[name] = self.visit_expecting(value, ex.Attribute(expected, name) if wants_type else None)
        return []

    def _record(self, fields: dict[str, Expression], spread: list[Expression]) -> Expression:
        known: dict[str, Expression] = {
            name: value for name, value in fields.items() if value and value is not ex.NOTHING
        }
        if len(known) > MAX_FIELDS:
            self._add_fields(holder := self.anonymous_type(tuple(spread)), known)
            return ex.Typed(ex.Defined(holder.key))
        record = ex.Record(tuple(ex.Keyword(*field) for field in known.items())) if known else PLAIN_OBJECT
        spread += [known[name] for name in _MERGED_OPTIONS if name in known]
        return either((record, *spread)) if spread else record

    def _add_fields(self, holder: Definition, fields: dict[str, Expression]) -> None:
        for name, value in fields.items():
            self.add_member(holder, name, value)

    def add_member(self, holder: Definition, name: str, value: Expression) -> None:
        """A member that holds a name is another name for it, so that using the one refers to the other."""
        if isinstance(value, ex.Name | ex.Import | ex.Defined):
            self.definitions.append(Definition(name, Form.ALIAS, owner=holder.key, value=value))
        else:
            self.variables.assign(holder.key, name, value)

    # --- Declarations, and the blocks in which they hold from the first line on

    def on_statement_block(self, node: Node) -> None:
        with self.block():
            self.read_statements(node)

    on_switch_body = on_statement_block

    def read_statements(self, node: Node) -> None:
        statements = node.named_children
        if self.scope.context.is_local:
            for statement in statements:
                self._hoist(statement)
        for statement in statements:
            self.visit(statement)

    def _hoist(self, statement: Node) -> None:
        """A callback may use a local that is declared below it."""
        kind = statement.type
        if kind in _FUNCTION_DECLARATIONS:
            self._hoisted[statement.id] = self._define_declared(statement, statement)
        elif kind in _VARIABLE_DECLARATIONS:
            for declarator in statement.named_children:
                name = declarator.child_by_field_name("name")
                if name is None or name.type != "identifier":
                    continue
                if function := function_in(declarator.child_by_field_name("value")):
                    self._hoisted[declarator.id] = self._define_assigned(text_of(name), statement, function)
                else:
                    self.scope.names.setdefault(text_of(name), None)

    def read_declaration(self, node: Node, whole: Node | None = None) -> list[Definition]:
        """Define what a statement declares. `whole` is the statement with its `export` or `declare`."""
        whole, kind = whole or node, node.type
        if kind in _VARIABLE_DECLARATIONS:
            declarators = parts(node)
            spans = [whole] if len(declarators) == 1 else declarators
            made = [each for pair in zip(declarators, spans, strict=True) for each in self._declarator(*pair, node)]
        elif kind in _FUNCTION_DECLARATIONS:
            function = self._hoisted.pop(node.id, None) or self._define_declared(node, whole)
            self.read_named_function(function, node)
            made = [function]
        elif kind == "type_alias_declaration":
            made = [self._type_alias(node, whole)]
        elif kind in ("internal_module", "module", "enum_declaration"):
            made = [self._namespace(node, whole)]
        elif kind in ("class_declaration", "abstract_class_declaration", "interface_declaration"):
            made = [self._define_type("interface" if kind == "interface_declaration" else "class", node, whole)]
            made[0].is_declaration = kind == "interface_declaration"
            self.read_class(made[0], node, whole.children_by_field_name("decorator") if whole != node else [])
        else:
            self.visit(node)
            return []
        for definition in made:
            self.keep_in_file(definition)
        return made

    def keep_in_file(self, definition: Definition) -> None:
        if not definition.is_local and not definition.owner:
            definition.is_private = True
            self.top_level[definition.name] = definition

    def on_function_declaration(self, node: Node) -> None:
        self.read_declaration(node)

    on_generator_function_declaration = on_function_signature = on_function_declaration

    on_lexical_declaration = on_variable_declaration = on_using_declaration = on_function_declaration

    on_class_declaration = on_abstract_class_declaration = on_function_declaration

    on_interface_declaration = on_type_alias_declaration = on_function_declaration

    on_enum_declaration = on_internal_module = on_module = on_function_declaration

    def _function_kind(self, name: str) -> str:
        """A function whose prototype is given members is a class."""
        return "class" if name in self._has_prototype and not self.is_typed else "fn"

    def _define_declared(self, node: Node, whole: Node) -> Definition:
        name = field_text(node, "name")
        return self.define_function(name, node, whole, self._function_kind(name))

    def _define_assigned(self, name: str, whole: Node, function: Node) -> Definition:
        return self.define(self._function_kind(name), name, whole, function.child_by_field_name("body"))

    def read_named_function(self, definition: Definition, node: Node, expected: ex.Expression = None) -> None:
        with self.block() as scope:
            if node.type in FUNCTIONS and (own_name := field_text(node, "name")):
                scope.bind(own_name, ex.Defined(definition.key))
            if definition.form is not Form.TYPE:
                self.read_function(definition, node, expected and ex.Input(expected, ex.RECEIVER), expected)
                return
            with self.inside(definition):
                constructor = self.declare("constructor", Form.FUNCTION, key=f":{definition.key.partition(':')[2]}")
                self.read_function(constructor, node, self.this())

    def _declarator(self, node: Node, whole: Node, statement: Node) -> list[Definition]:
        pattern, written, value = map(node.child_by_field_name, ("name", "type", "value"))
        if pattern is None:
            self.visit(node)
            return []
        name = text_of(pattern) if pattern.type == "identifier" else ""
        if name and (function := function_in(value)):
            definition = self._hoisted.pop(node.id, None) or self._define_assigned(name, whole, function)
            self.read_assigned_function(definition, function, value, written)
            return [definition]
        scope = self.scope.of_function() if statement.type == "variable_declaration" else self.scope
        if scope.context.is_local or (scope.parent and scope.parent.context is scope.context):
            declared = self.visit(written)
            given = self._local_value(name, value, declared)
            self.bind_pattern(pattern, declared or given, scope)
            return []
        if value and value.end_byte - value.start_byte < 300 and _REQUIRE.fullmatch(value.text or b""):
            return self._required(pattern, self.visit(value))
        if name and value and value.type == "class":
            definition = self.define("class", name, whole, value.child_by_field_name("body"))
            self.read_class(definition, value, [])
            return [definition]
        return self._variables("const" if field_text(statement, "kind") == "const" else "var", node, whole)

    def read_assigned_function(
        self, definition: Definition, function: Node, value: Node | None, written: Node | None = None
    ) -> None:
        """Read a function that gets its name from a variable. `value` is the function with all that wraps it."""
        with self.inside(definition):
            expected = self.visit(written)
            while value and value != function:
                inner, *rest = parts(value.child_by_field_name("arguments") or value)
                if wrapper := value.child_by_field_name("function"):
                    self.call(*self.callee(wrapper), rest, self.type_arguments(value))
                elif rest:
                    expected = self.visit(rest[0]) or expected
                value = inner
        self.read_named_function(definition, function, expected)

    def _local_value(self, name: str, value: Node | None, declared: ex.Expression) -> ex.Expression:
        if value is None:
            return ex.NOTHING
        if value.type not in ("object", "class") or not name:
            return self.visit_expecting(value, declared)
        context = self.scope.context
        with self.block(replace(context, prefix=f"{context.prefix}{name}.")):
            return self.visit_expecting(value, declared)

    def _required(self, pattern: Node, module: ex.Expression) -> list[Definition]:
        taken = self.take_apart(pattern, module)
        for name, value in taken:
            self.use(Use.IMPORT, value, name)
            self.declare(text_of(name), Form.ALIAS, value).is_private = True
        return []

    def _variables(self, kind: str, node: Node, whole: Node) -> list[Definition]:
        pattern, written, value = map(node.child_by_field_name, ("name", "type", "value"))
        if pattern and pattern.type == "identifier":
            variable = self.define(kind, text_of(pattern), whole, value if value and value.type == "object" else None)
            self.read_variable(variable, written, value)
            return [variable]
        declared, given = self.visit(written), self.visit(value)
        variables = []
        for name, part in self.take_apart(pattern, declared or given):
            variables.append(self.define(kind, text_of(name), name))
            variables[-1].value = part
        return variables

    def _define_type(self, kind: str, node: Node, whole: Node) -> Definition:
        """Interfaces, classes and namespaces of one name in one file are one type."""
        name = property_name(node.child_by_field_name("name"))
        header = next((child for child in whole.children if child.type not in ("decorator", "comment")), None)
        definition = self.define(kind, name, whole, node.child_by_field_name("body"), header=header)
        first = self._types.setdefault(self.scope.context.prefix + name, definition)
        if first is not definition and not definition.is_local:
            first.is_open = definition.is_open = True
            first.is_declaration |= kind == "class"
        return definition

    def _type_alias(self, node: Node, whole: Node) -> Definition:
        value = node.child_by_field_name("value")
        pieces = intersected(value)
        bodies = [each for each in pieces if each.type == "object_type" and not is_mapped(each)]
        alias = self.define("type", field_text(node, "name"), whole, value if pieces == bodies else None)
        if bodies:
            alias.form, alias.is_declaration = Form.TYPE, True
        with self.inside(alias):
            alias.type_parameters = self.bind_type_parameters(node)
            if not bodies:
                alias.value = self.visit(value)
                return alias
            alias.bases = tuple(self.visit(each) for each in pieces if each not in bodies)
            for body in bodies:
                self.read_members(body)
        return alias

    def _namespace(self, node: Node, whole: Node) -> Definition:
        is_enum = node.type == "enum_declaration"
        body, function = node.child_by_field_name("body"), self.top_level.get(field_text(node, "name"))
        definition = self._define_type("enum" if is_enum else "module", node, whole)
        holder = function if function and function.form is Form.FUNCTION and not self.scope.parent else definition
        definition.is_declaration = holder is not definition or function is not None
        context = self.members_of(holder)
        with self.block(replace(context, within=(ex.Defined(holder.key), *context.within))):
            for member in parts(body):
                if not is_enum:
                    self.visit(member)
                    continue
                name = property_name(member.child_by_field_name("name") or member)
                self.define("const", name, member).value = NUMBER
                self.visit_field(member, "value")
        return definition

    # --- What JavaScript defines by assigning: fields, prototypes, methods of plain objects, and CommonJS exports

    def on_assignment_expression(self, node: Node) -> Expression:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or right is None or operator_of(node) not in _ASSIGNING:
            return self.visit_children(node)
        if target.type == "member_expression":
            return self._assign_member(node, target, right)
        value = self.visit(right)
        for name, part in self.take_apart(target, value):
            self._assign_name(name, part)
        return value

    on_augmented_assignment_expression = on_assignment_expression

    def _assign_name(self, node: Node, value: Expression) -> None:
        name = text_of(node) if node.named_child_count == 0 else ""
        if name and self.scope.assign(name, value and self.share(value)):
            return
        if self.variables.get("", name):
            self.variables.assign("", name, value)
        self.visit(node)

    def _assign_member(self, node: Node, target: Node, right: Node) -> Expression:
        member, name_node = self.callee(target)
        match member:
            case ex.Import(""):
                return self._export_whole(node, right)
            case ex.Typed(made) if holder := self.holder_of(made):
                return self._set_prototype(holder, right)
            case ex.Attribute(receiver, name):
                self.use(Use.REFERENCE, member if receiver and receiver != OWN_EXPORTS else None, name_node)
                if isinstance(receiver, ex.Self):
                    return self._set_field(node, receiver, name, right)
                return self._set_member(node, receiver, name, right)
        return self.visit(right)

    def _set_field(self, node: Node, this: ex.Self, name: str, right: Node) -> Expression:
        function, owner = function_in(right), self.find_definition(this.key)
        if function and owner and not self.is_typed and not self.variables.get(this.key, name):
            return self._define_member(owner, name, node, function)
        field = ex.Attribute(this, name)
        value = self.visit_expecting(right, field)
        # In TypeScript, a field that the class does not declare is inherited.
        is_own = not self.is_typed or self.variables.get(this.key, name)
        if is_own and value != ex.Call(ex.Attribute(field, "bind"), (this,)):
            self.variables.assign(this.key, name, value)
        return value

    def _set_member(self, node: Node, receiver: Expression, name: str, right: Node) -> Expression:
        function = function_in(right)
        may_define = function or receiver == OWN_EXPORTS or not self.scope.context.is_local
        holder = self.holder_of(receiver, node.child_by_field_name("left")) if may_define else None
        if holder and function:
            return self._define_member(holder, name, node, function)
        if holder:
            with self.block(replace(self.scope.context, prefix=f"{self.members_of(holder).prefix}{name}.")):
                self.add_member(holder, name, value := self.visit(right))
            return value
        if function and self._is_plug_in(node, receiver):
            return self._extend_foreign(receiver, name, node, function)
        return self.visit_expecting(right, receiver and ex.Attribute(receiver, name))

    def _is_plug_in(self, node: Node, receiver: Expression) -> bool:
        """Whether a function that is assigned to something from another file is there to stay."""
        is_lasting = ".prototype." in field_text(node, "left") or not self.local(IN_FUNCTION)
        return is_lasting and bool(receiver) and bool(ex.last_name(receiver))

    def _define_member(self, holder: Definition, name: str, node: Node, function: Node) -> Expression:
        is_static = holder.is_symbol and not field_text(node, "left").endswith((f"prototype.{name}", f"this.{name}"))
        with self.block(self.members_of(holder)) as scope:
            method = self.define("fn", name, node, function.child_by_field_name("body"))
            method.side = Side.TYPE if is_static else Side.INSTANCE
            if own_name := field_text(function, "name"):
                scope.bind(own_name, ex.Defined(method.key))
            self.read_function(method, function, ex.Defined(holder.key) if is_static else self.this())
        return ex.Defined(method.key)

    def _extend_foreign(self, receiver: Expression, name: str, node: Node, function: Node) -> Expression:
        with self.block(self.lambda_context()):
            method = self.define(
                "fn", name, node, function.child_by_field_name("body"), qualifier=ex.last_name(receiver)
            )
        self.read_function(method, function, receiver)
        method.extends = receiver
        return ex.Defined(method.key)

    def _set_prototype(self, holder: Definition, right: Node) -> Expression:
        if right.type == "object":
            self.read_object(holder, right)
            return ex.Typed(ex.Defined(holder.key))
        match value := self.visit(right):
            case ex.Call(ex.Attribute(ex.Name("Object"), "create"), (base, *_)):
                holder.bases += (base,)
            case _:
                holder.bases += (value,)
        return value

    def _plain_call(self, node: Node, callee: Expression, name: Node, arguments: list[Node]) -> Expression:
        """Some calls are how older code inherits, or gives an object many members at once."""
        word = ex.last_name(callee)
        if word in ("inherits", "setPrototypeOf", "assign") and len(arguments) == 2 and not self.is_typed:
            first, second = arguments
            holder = self.holder_of(self.path(first)) if word != "assign" or second.type == "object" else None
            if holder and word == "assign":
                self.read_object(holder, second)
                return self.path(first)
            if holder and (base := self.path(second)) and (word == "inherits" or isinstance(base, ex.Typed)):
                holder.bases += (base if isinstance(base, ex.Typed) else ex.Typed(base),)
        return self.call(callee, name, arguments, self.type_arguments(node))

    def holder_of(self, value: Expression, target: Node | None = None) -> Definition | None:
        """The definition in this file that takes the members which are assigned to a value."""
        match value:
            case ex.Import(""):
                return self._exports
            case ex.Typed(ex.Defined() | ex.Name() as made):
                holder = self.holder_of(made)
                return holder if holder and holder.form is Form.TYPE and not holder.is_declaration else None
            case ex.Defined(key):
                return self._members_holder(self.find_definition(key))
            case ex.Name(name):
                return self._members_holder(self.top_level.get(name))
            case ex.Record() if target and not self.is_typed:
                name = field_text(target, "object")
                if scope := self.scope.holder(name):
                    holder = self._named_object(name, value)
                    scope.bind(name, ex.Typed(ex.Defined(holder.key)))
                    return holder
        return None

    def _members_holder(self, definition: Definition | None) -> Definition | None:
        if definition is None or definition.form in (Form.TYPE, Form.FUNCTION):
            return definition
        if definition.form is not Form.VARIABLE or definition.is_declaration:
            return None
        match definition.value:
            case ex.Typed(ex.Defined(key)) if key.startswith(":"):
                return self.find_definition(key)
        holder = self._named_object(definition.name, definition.value)
        definition.value = ex.Typed(ex.Defined(holder.key))
        return holder

    def _named_object(self, name: str, base: Expression) -> Definition:
        with self.block(replace(self.scope.context, prefix=f"{name}." if name else "", owner=None)):
            return self.anonymous_type((base,) if base else ())

    @cached_property
    def _exports(self) -> Definition:
        holder = self._named_object("", None)
        self.export_whole(ex.Typed(ex.Defined(holder.key)))
        return holder

    def _export_whole(self, node: Node, right: Node) -> Expression:
        if variable := self._variable_being_defined():
            # In `var app = module.exports = {}`, the members that `app` is given later are exported too.
            self.export_whole(ex.Defined(variable.key))
            return self.visit(right)
        if right.type == "object":
            self.read_object(self._exports, right)
            return OWN_EXPORTS
        value = self.exported_value(node, right)
        self.export_whole(value)
        return value

    def _variable_being_defined(self) -> Definition | None:
        source = self.scope.context.source
        if not source or self.local(IN_FUNCTION):
            return None
        return self.find_definition(self.table.symbols[source - 1].key)

    def exported_value(self, whole: Node, node: Node) -> Expression:
        """Read what a module exports in one piece. A function or class without a name is called `default`."""
        function = function_in(node)
        if function is None and node.type != "class":
            return self.visit(node)
        made = function or node
        name = field_text(made, "name") or "default"
        definition = self.define("fn" if function else "class", name, whole, made.child_by_field_name("body"))
        self.keep_in_file(definition)
        if function:
            self.read_assigned_function(definition, function, node)
        else:
            self.read_class(definition, node, whole.children_by_field_name("decorator"))
        return ex.Defined(definition.key)

    def export_whole(self, value: Expression) -> None:
        """An `import` statement sees this value as the default export."""
        self.is_module = True
        self.definitions += (Definition(name, Form.ALIAS, value=value) for name in (WHOLE_EXPORT, "default"))

    # --- Imports and exports, and who sees the names of a file that has neither

    def on_program(self, node: Node) -> None:
        self.read_statements(node)
        self.later(lambda: self.later(self._share_globals))

    def _share_globals(self) -> None:
        """This waits for the bodies of functions, since a wrapped module does its exporting in one."""
        if self.is_module:
            return
        self.package = AMBIENT if all(each.type in _DECLARATIONS for each in parts(self.root)) else SCRIPT
        for definition in self.definitions:
            definition.is_private = False

    def on_ambient_declaration(self, node: Node) -> None:
        self._read_ambient(node, node)

    def _read_ambient(self, node: Node, whole: Node) -> list[Definition]:
        made = []
        for declaration in parts(node):
            if declaration.type != "statement_block":
                made += self.read_declaration(declaration, whole)
                continue
            for statement in parts(declaration):
                for definition in self._declared_by(
                    statement.child_by_field_name("declaration") or statement, statement
                ):
                    definition.is_private, definition.namespace = False, AMBIENT
                    if definition.key.startswith("interface:"):
                        # It adds to an interface of the platform, as other files may.
                        definition.is_open, definition.bases = True, (*definition.bases, ex.FOREIGN)
        return made

    def _declared_by(self, node: Node, whole: Node) -> list[Definition]:
        if node.type == "ambient_declaration":
            return self._read_ambient(node, whole)
        return self.read_declaration(node, whole)

    def on_import_statement(self, node: Node) -> None:
        self.is_module = self.is_module or not self.scope.context.owner
        if required := child_of_type(node, "import_require_clause"):
            self.add_import(text_of(first_part(required)), module_of(required), node)
            return
        module = module_of(node)
        self.use(Use.IMPORT, module, node)
        if any(child.type == "type" for child in node.children):
            self.mark_type_only(node)
        for clause in parts(child_of_type(node, "import_clause")):
            if clause.type == "identifier":
                self.add_import(text_of(clause), ex.Attribute(module, "default"), clause)
            elif clause.type == "namespace_import":
                self.add_import(text_of(first_part(clause)), module, clause)
            else:
                for specifier in parts(clause):
                    original, name = renaming_of(specifier)
                    self.add_import(name, ex.Attribute(module, original), specifier)

    def on_import_alias(self, node: Node) -> None:
        self.declare(text_of(first_part(node)), Form.ALIAS, self.path(parts(node)[-1])).is_private = True

    def on_export_statement(self, node: Node) -> None:
        self.is_module = self.is_module or not self.scope.context.owner
        if declaration := node.child_by_field_name("declaration"):
            is_default = child_of_type(node, "default") is not None
            for definition in self._declared_by(declaration, node):
                if is_default:
                    self.declare("default", Form.ALIAS, ex.Name(definition.name))
                else:
                    definition.is_private = False
        elif value := node.child_by_field_name("value"):
            self.declare("default", Form.ALIAS, ex.bounded(self.exported_value(node, value)))
        elif node.child_by_field_name("source"):
            self._pass_on(node)
        elif clause := child_of_type(node, "export_clause"):
            for original, name in map(renaming_of, parts(clause)):
                self.declare(name, Form.ALIAS, ex.Name(original))
        elif child_of_type(node, "=") and (values := parts(node)):
            self.export_whole(self.exported_value(node, values[0]))

    def _pass_on(self, node: Node) -> None:
        module = module_of(node)
        self.use(Use.IMPORT, module, node)
        if clause := child_of_type(node, "export_clause"):
            for specifier in parts(clause):
                original, name = renaming_of(specifier)
                self.add_import(name, ex.Attribute(module, original), specifier, is_private=False)
        else:
            namespace = child_of_type(node, "namespace_export")
            name = (property_name(first_part(namespace)) or "default") if namespace else WILDCARD
            self.add_import(name, module, node, is_private=False)

    # --- Tests that Jest, Vitest, Mocha and their like declare by calling, and the markup of components

    def read_call(self, node: Node, callee: Expression, name: Node, arguments: list[Node]) -> Expression:
        match = _SPEC.match(self.source, node.start_byte)
        if match is None or not any(argument.type in FUNCTIONS for argument in arguments[:3]):
            return self._plain_call(node, callee, name, arguments)
        block = Block[match.lastgroup or ""]
        has_title = arguments[0].type in ("string", "template_string")
        if block is not Block.HOOK and not has_title:
            return self._plain_call(node, callee, name, arguments)
        title = property_name(arguments[0]) if block is not Block.HOOK else match["HOOK"].decode()
        with spec_block(self, block, title, node):
            return self._plain_call(node, callee, name, arguments)

    def on_labeled_statement(self, node: Node) -> None:
        if field_text(node, "label") != components.MARKUP:
            self.visit_field(node, "body")
            return
        # Markup sees the members of the options that are exported, and may name components that no line imports.
        with self.block(replace(self.scope.context, within=(Name("default"),))):
            self.visit_field(node, "body")
        for statement in parts(node.child_by_field_name("body")):
            if match := _COMPONENT.fullmatch(text_of(statement)):
                self.use(Use.IMPORT, Name(match[1]), statement)


def element_of(values: Expression) -> Expression:
    match values:
        case ex.Typed(ex.Builtin("Array"), (item,)):
            return item
    return values and ex.Element(values)


class TypeScriptReader(JavaScriptReader):
    grammar = "typescript"


class TsxReader(JavaScriptReader):
    grammar = "tsx"


_BY_GRAMMAR = {reader.grammar: reader for reader in (JavaScriptReader, TypeScriptReader, TsxReader)}


def read_script(text: str, dialect: type[JavaScriptReader] = TypeScriptReader) -> JavaScriptReader:
    reader = dialect(text)
    if reader.problems and (simpler := without_unknown_syntax(text)) != text:
        return dialect(simpler)
    return reader


def read_javascript(text: str) -> JavaScriptReader:
    """Flow's annotations are close enough to TypeScript's."""
    return TsxReader(text) if "@flow" in text[:1000] else JavaScriptReader(text)


def _read_component(text: str, markup: re.Pattern[str]) -> JavaScriptReader:
    reader = read_script(components.script_of(text, markup), _BY_GRAMMAR[components.grammar_of(text)])
    reader.is_module = True
    return reader


def _read_astro(text: str) -> JavaScriptReader:
    reader = read_script(components.astro_script_of(text))
    reader.is_module = True
    return reader


READERS = {
    "javascript": read_javascript,
    "typescript": read_script,
    "tsx": lambda text: read_script(text, TsxReader),
    "vue": lambda text: _read_component(text, components.VUE_MARKUP),
    "svelte": lambda text: _read_component(text, components.SVELTE_MARKUP),
    "astro": _read_astro,
    "import map": read_import_map,
    "package.json": read_package,
    "tsconfig.json": read_tsconfig,
}
