"""The reader for Swift."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Use, foreign_name
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.c.rules import FOR_OBJECTIVE_C
from muniment.ingest.code.languages.objc.bridge import selector_of
from muniment.ingest.code.languages.swift.manifest import read_package
from muniment.ingest.code.languages.swift.rules import RULES
from muniment.ingest.code.languages.swift.syntax import labelled, modifiers_of, name_of, objective_c_name, value_of
from muniment.ingest.code.reading.branches import with_all_branches
from muniment.ingest.code.reading.masks import overwritten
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
from muniment.ingest.code.reading.typed import RESULT, TypedReader, attributes

_OPERATIONS = ("additive_expression", "multiplicative_expression", "prefix_expression")
"""The grammar reads `a + b.c()` as `(a + b).c()`, and `!f()` as `(!f)()`."""
_UNKNOWN_TO_GRAMMAR = (
    (re.compile(rb"(\(\))(?=[,)])(?:(?<=\(\(\))|(?<=[,:] \(\)))"), b"V"),
    (re.compile(rb"(<(?<=\w<)[A-Z][\w, ]{0,80}+>)\.[a-z]"), b""),
    (re.compile(rb"= (consume) \w"), b""),
    (re.compile(rb"= (#)\w++(?!\()"), b""),
    (re.compile(rb"@\w++(\(\))"), b""),
    (re.compile(rb"throws(\([\w. ]++\))"), b""),
    (re.compile(rb" in (try) "), b""),
    (re.compile(rb"\n[ \t]++(& [A-Z][\w.]*+)(?=\r?\n)"), b""),
    (re.compile(rb"for (try) await "), b""),
    (re.compile(rb"(await)(?<=[\s(]await) [\w(]"), b""),
    (re.compile(rb"nonisolated(\(\w++\))"), b""),
    (re.compile(rb"(sending)(?<=[:>] sending) [\w(\[@]"), b""),
)
_PASS_ON = ("array_literal", "ternary_expression")
"""What is expected of these says what is expected of their parts."""
_CALLS = ("call_expression", "constructor_expression")
_IMPLIED = re.compile(rb"\.(\w+)")
_MAX_SHORTHANDS = 3
_KINDS = {"protocol": "interface", "actor": "class"}
_NAMELESS = {"init_declaration": "init", "deinit_declaration": "deinit", "subscript_declaration": "subscript"}
_WRAPS_TYPE = re.compile(r"@\w+\(([A-Z][\w.]*)\.self\)")
_STANDARD_PARAMETERS = {
    **dict.fromkeys(("Array", "Set", "Sequence", "Collection"), ("Element",)),
    "Dictionary": ("Key", "Value"),
    "Result": ("Success", "Failure"),
}
"""An extension uses the type parameters of its type without declaring them."""
_SYSTEM_BASE = re.compile(r"(?:NS|UI)[A-Z]")
_IMPLIED_KEYWORDS = {"async": "completionHandler", "throws": "error"}
"""For Objective-C, each of these words is one more parameter."""


class SwiftReader(TypedReader):
    grammar = "swift"
    has_overloads = True
    names = ("simple_identifier",)
    literals: ClassVar[Mapping[str, str]] = {
        "integer_literal": "Int",
        "hex_literal": "Int",
        "real_literal": "Double",
        "boolean_literal": "Bool",
    }
    wrappers = (
        *("try_expression", "await_expression", "directly_assignable_expression", "interpolated_expression"),
        *("optional_type", "opaque_type", "existential_type", "type_annotation", "inheritance_specifier"),
    )
    blocks = ("statements",)
    skipped = ("comment", "multiline_comment", "statement_label", "value_binding_pattern", "tuple_type_item")

    # --- Types, parameters and patterns

    def type_name(self, name: str) -> Expression:
        return ex.TypeOf(self.this()) if name == "Self" else super().type_name(name)

    def on_user_type(self, node: Node) -> Expression:
        names = [text_of(each) for each in children_of_type(node, "type_identifier")]
        is_metatype = names[1:][-1:] == ["Type"]
        arguments = tuple(map(self.visit, parts(child_of_type(node, "type_arguments"))))
        if names == ["Optional"] and arguments:
            return arguments[0]
        value = self.named_type(self.dotted_type(names[:-1] if is_metatype else names), node, arguments)
        return ex.TypeOf(value) if is_metatype else value

    def on_metatype(self, node: Node) -> Expression:
        return ex.TypeOf(self.visit(first_part(node)))

    def on_array_type(self, node: Node) -> Expression:
        return builtin("Array", self.visit_wrapper(node))

    def on_dictionary_type(self, node: Node) -> Expression:
        return builtin("Dictionary", *map(self.visit, parts(node)))

    on_protocol_composition_type = Reader.visit_alternatives

    def on_tuple_type(self, node: Node) -> Expression:
        fields = self._tuple_items(node)
        return fields[0].value if len(fields) == 1 else ex.Record(fields)

    def _tuple_items(self, node: Node) -> tuple[ex.Keyword, ...]:
        return tuple(ex.Keyword(name_of(item), self.visit((parts(item) or [item])[-1])) for item in parts(node))

    def on_function_type(self, node: Node) -> Expression:
        listed = node.child_by_field_name("params")
        items = self._tuple_items(listed) if listed and listed.type == "tuple_type" else ()
        return ex.Lambda(tuple(item.value for item in items), self.visit(after(node, "->")))

    def type_after(self, node: Node, token: str) -> Expression:
        written = after(node, token)
        while written and written.type in ("parameter_modifiers", "type_modifiers"):
            written = written.next_named_sibling
        return self.visit(written)

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = children_of_type(child_of_type(node, "type_parameters"), "type_parameter")
        bounds = [(name_of(each), after(each, ":")) for each in parameters]
        for constraint in children_of_type(child_of_type(node, "type_constraints"), "type_constraint"):
            if inner := first_part(constraint):
                bounds.append((field_text(inner, "constrained_type"), after(inner, ":") or after(inner, "==")))
        return self.bind_type_parameters(map(name_of, parameters), bounds)

    def parameters(self, function: Node) -> tuple[Parameter, ...]:
        """Describe the parameters by their labels, and bind them by their names."""
        parameters = []
        for node in children_of_type(function, "parameter"):
            names = [text_of(each).strip("`") for each in children_of_type(node, "simple_identifier")] or [""]
            has_default = (following := node.next_sibling) is not None and following.type == "="
            value, is_variadic = self.type_after(node, ":"), child_of_type(node, "...") is not None
            if has_default:
                self.visit_expecting(node.next_named_sibling, value)
            parameter = Parameter(names[0], value, has_default, is_variadic, needs_label=names[0] != "_")
            parameters.append(self.bind_parameter(parameter, names[-1]))
        return tuple(parameters)

    def bind_pattern(self, tokens: Sequence[Node], value: Expression, *, binds: bool) -> None:
        """Match a value. The grammar spreads a pattern over several nodes. Where it `binds`, a name is a variable."""
        kinds = [token.type for token in tokens]
        binds = binds or "value_binding_pattern" in kinds
        inner = [token for token in tokens if token.type == "pattern"]
        if "as" in kinds[:-1]:
            self.bind_pattern(tokens[: kinds.index("as")], self.visit(tokens[kinds.index("as") + 1]), binds=binds)
            return
        if "." in kinds[:-1]:
            dot = kinds.index(".")
            is_qualified = dot > 0 and kinds[dot - 1] == "user_type"
            holder = self.visit(tokens[dot - 1]) if is_qualified else value
            case = holder and ex.Attribute(holder, text_of(tokens[dot + 1]))
            self.use(Use.REFERENCE, case, tokens[dot + 1])
            value = holder and ex.Attribute(holder, payload_name(text_of(tokens[dot + 1])))
        elif not inner:
            for token in tokens:
                if binds and token.type == "simple_identifier":
                    self.scope.bind(text_of(token).strip("`"), self.share(value))
                elif token.is_named:
                    self.visit_expecting(token, value)
        for position, pattern in enumerate(inner):
            is_part = "." in kinds or len(inner) > 1
            self.bind_pattern(pattern.children, value and ex.Index(value, position) if is_part else value, binds=binds)

    def key_path(self, root: Expression, node: Node) -> Expression:
        """`\\.a.b`, as the function that it stands for."""
        value = attributes(root, text_of(node).split(".")[1:])
        self.use(Use.REFERENCE, value, node)
        return ex.Lambda((None,), value)

    # --- Expressions

    def mask(self, source: bytes) -> bytes:
        return with_all_branches(overwritten(source, _UNKNOWN_TO_GRAMMAR))

    def on_line_string_literal(self, node: Node) -> Expression:
        self.visit_children(node)
        return builtin("String")

    on_multi_line_string_literal = on_raw_string_literal = on_line_string_literal

    def on_self_expression(self, node: Node) -> Expression:
        return self.this()

    def on_super_expression(self, node: Node) -> Expression:
        return self.super()

    def lookup(self, name: str) -> Expression:
        if name == "Self" or self.scope.holder(f"<{name}>"):
            return self.type_name(name)
        return super().lookup(name.strip("`"))

    on_simple_identifier = Reader.visit_looked_up

    def is_callback(self, argument: Node) -> bool:
        """Besides closures, `.member` and key paths take their meaning from what is expected."""
        value = value_of(argument)
        return value.type in _PASS_ON or self.source.startswith((b"{", b".", b"\\."), value.start_byte)

    def shape_of(self, callback: Node) -> Expression:
        value = value_of(callback)
        if implied := _IMPLIED.match(self.source, value.start_byte):
            return labelled(callback, ex.Implied(implied[1].decode()))
        return labelled(callback, ex.Lambda() if value.type == "lambda_literal" else None)

    def visit_argument(self, argument: Node) -> Expression:
        value = self.visit(value_of(argument))
        # What `.member` stands for depends on the choice of overload, so only its name takes part in that choice.
        is_implied = self.is_callback(argument) and not isinstance(value, ex.Lambda | ex.Typed)
        return self.shape_of(argument) if is_implied else labelled(argument, value)

    def on_value_argument(self, node: Node) -> Expression:
        return self.visit_field(node, "value")

    def on_attribute(self, node: Node) -> None:
        """One with arguments makes a property wrapper."""
        named, *rest = parts(node) or [node.children[0]]
        wrapper = self.visit(named)
        if arguments := [each for each in rest if not ((after := each.next_sibling) and after.type == ":")]:
            self.call(ex.TypeOf(wrapper), named, arguments)

    def callee(self, node: Node) -> tuple[Expression, Node]:
        if node.type == "prefix_expression" and field_text(node, "operation") == ".":
            expected, self.expected = self.share(self.expected), None
            name = node.child_by_field_name("target") or node
            return _member(expected and ex.TypeOf(expected), text_of(name)), name
        if node.type in _OPERATIONS:
            return self.callee(self._last_operand(node))
        if node.type == "navigation_expression":
            return self._navigate(node)
        if node.type == "array_literal" and node.named_child_count == 1:
            return ex.TypeOf(builtin("Array", ex.Typed(self.visit_wrapper(node)))), node
        return super().callee(node)

    def _last_operand(self, node: Node) -> Node:
        self.visit_field(node, "lhs")
        return node.children[-1]

    def _navigate(self, node: Node) -> tuple[Expression, Node]:
        target = node.child_by_field_name("target")
        while target and target.type in _OPERATIONS and field_text(target, "operation") != ".":
            target = self._last_operand(target)
        receiver = self.visit(target)
        if target and target.type == "user_type":
            receiver = ex.TypeOf(receiver)
        name = (node.child_by_field_name("suffix") or node).child_by_field_name("suffix")
        if name is None:
            return None, node
        if target and target.type == "super_expression" and text_of(name) == "init":
            return self.delegated_type(is_base=True), name
        if target and target.type == "self_expression" and text_of(name) == "init":
            return ex.TypeOf(receiver), name
        return _member(receiver, text_of(name)), name

    def on_navigation_expression(self, node: Node) -> Expression:
        if self.source.startswith(b"\\.", node.start_byte):
            expected, self.expected = self.expected, None
            return self.key_path(expected and ex.Input(expected, 0), node)
        return self.visit_attribute(node)

    def on_prefix_expression(self, node: Node) -> Expression:
        return self.visit_attribute(node) if field_text(node, "operation") == "." else self.visit_wrapper(node)

    def on_postfix_expression(self, node: Node) -> Expression:
        return self.visit_field(node, "target")

    def on_call_expression(self, node: Node) -> Expression:
        function, suffix = first_part(node), child_of_type(node, "call_suffix", "constructor_suffix")
        if function is None or suffix is None:
            return self.visit_children(node)
        listed, closures = child_of_type(suffix, "value_arguments"), children_of_type(suffix, "lambda_literal")
        if listed is None and function.type in _CALLS and function.named_child_count == 2:
            # The grammar may read `f(a) { b }` as two calls.
            function, suffix = function.named_children
            listed = child_of_type(suffix, "value_arguments")
            closures = [*children_of_type(suffix, "lambda_literal"), *closures]
        arguments = [*parts(listed), *closures]
        if listed and self.source.startswith(b"[", listed.start_byte):
            container = self.visit(function)
            self.visit(listed)
            return container and ex.Index(container)
        if function.type == "user_type":
            return self.call(ex.TypeOf(self.visit(function)), function, arguments)
        callee, name = self.callee(function)
        if arguments and arguments[0].child_by_field_name("reference_specifier"):
            self.use(Use.FUNCTION, callee, name)
            return None
        if isinstance(callee, ex.Name) and callee.name == "type" and len(arguments) == 1:
            return ex.TypeOf(self.visit_field(arguments[0], "value"))
        if function.type == "simple_identifier" and self._is_hidden(text_of(function), arguments):
            callee = self.free_name(text_of(function))
        return self.call(callee, name, arguments)

    on_constructor_expression = on_call_expression

    def _is_hidden(self, name: str, arguments: list[Node]) -> bool:
        """A closure takes no labels, so such a call means a function that a local of the same name hides."""
        is_labelled = any(each.child_by_field_name("name") for each in arguments if each.type == "value_argument")
        return is_labelled and not isinstance(self.lookup(name), ex.Defined | ex.TypeOf)

    def on_lambda_literal(self, node: Node) -> Expression:
        signature = node.child_by_field_name("type")
        parameters = parts(child_of_type(signature, "lambda_function_type_parameters"))

        def read(expected: Callable[[int], Expression]) -> Expression:
            for capture in parts(node.child_by_field_name("captures")):
                if value := capture.child_by_field_name("value"):
                    self.scope.bind(field_text(capture, "name"), self.visit(value))
            for position in range(0 if parameters else _MAX_SHORTHANDS):
                self.scope.names[f"${position}"] = expected(position)
            for position, each in enumerate(parameters):
                self.scope.bind(name_of(each), self.type_after(each, ":") or expected(position))
            if written := signature and self.type_after(signature, "->"):
                self.scope.names[RESULT] = written
            result = self.visit_body(node)
            return written or result

        return self.read_lambda(read, len(parameters))

    def visit_body(self, node: Node) -> Expression:
        """A body of one expression returns it."""
        statements = parts(body := child_of_type(node, "statements"))
        return self.visit_expecting(statements[0], self.local(RESULT)) if len(statements) == 1 else self.visit(body)

    def on_array_literal(self, node: Node) -> Expression:
        expected, self.expected = self.share(self.expected), None
        items = [self.visit_expecting(each, expected and ex.Element(expected)) for each in parts(node)]
        return builtin("Array", items[0] if items and not self.is_callback(parts(node)[0]) else None)

    def on_tuple_expression(self, node: Node) -> Expression:
        items = [self.visit(each) for each in node.children_by_field_name("value")]
        return items[0] if len(items) == 1 else ex.Tuple(tuple(items))

    def on_as_expression(self, node: Node) -> Expression:
        self.visit_field(node, "expr")
        return self.visit(node.children[-1])

    def on_nil_coalescing_expression(self, node: Node) -> Expression:
        value = self.visit_field(node, "value")
        other = self.visit_expecting(node.child_by_field_name("if_nil"), value)
        return value or other

    def on_ternary_expression(self, node: Node) -> Expression:
        expected, self.expected = self.share(self.expected), None
        self.visit_field(node, "condition")
        return either(
            [self.visit_expecting(node.child_by_field_name(side), expected) for side in ("if_true", "if_false")]
        )

    def on_equality_expression(self, node: Node) -> Expression:
        self.visit_expecting(node.child_by_field_name("rhs"), self.visit_field(node, "lhs"))
        return builtin("Bool")

    def on_assignment(self, node: Node) -> None:
        self.visit_expecting(node.child_by_field_name("result"), self.visit_field(node, "target"))

    # --- Control flow, and the variables that conditions bind

    def on_guard_statement(self, node: Node) -> None:
        for rest in self._conditions(node):
            self.visit(rest)

    def on_if_statement(self, node: Node) -> Expression:
        with self.block():
            rest = self._conditions(node)
            value = self.visit(rest.pop(0)) if rest and rest[0].type == "statements" else None
        for other in rest:
            self.visit(other)
        return value

    on_while_statement = on_if_statement

    def _conditions(self, node: Node) -> list[Node]:
        """Read the conditions, which the grammar leaves as a flat list, and return the nodes after them."""
        tokens = [child for child in node.children[1:] if not child.is_extra]
        condition: list[Node] = []
        depth = 0
        for position, token in enumerate(tokens):
            depth += (token.type == "(") - (token.type == ")")
            if depth > 0 or token.type not in (",", "{", "else"):
                condition.append(token)
                continue
            self._condition(condition)
            condition = []
            if token.type != ",":
                return [each for each in tokens[position:] if each.is_named]
        return [each for each in condition if each.is_named]

    def _condition(self, tokens: list[Node]) -> None:
        kinds = [token.type for token in tokens]
        if "=" in kinds[:-1]:
            pattern, value = tokens[: kinds.index("=")], self.visit(tokens[kinds.index("=") + 1])
            if pattern and pattern[-1].type == "type_annotation":
                value = self.visit(pattern.pop())
            self.bind_pattern(pattern, value, binds=False)
        elif kinds == ["value_binding_pattern", "simple_identifier"]:
            self.scope.bind(text_of(tokens[1]), self.visit(tokens[1]))
        else:
            for token in tokens:
                self.visit(token)

    def on_for_statement(self, node: Node) -> None:
        element = ex.Element(self.visit_field(node, "collection"))
        with self.block():
            if item := node.child_by_field_name("item"):
                self.bind_pattern(item.children, element, binds=True)
            self.visit(child_of_type(node, "where_clause"))
            self.visit(child_of_type(node, "statements"))

    def on_switch_statement(self, node: Node) -> Expression:
        subject, results = self.share(self.visit_field(node, "expr")), []
        for entry in children_of_type(node, "switch_entry"):
            with self.block():
                result = None
                for part in parts(entry):
                    if part.type == "switch_pattern":
                        self.bind_pattern((first_part(part) or part).children, subject, binds=False)
                    else:
                        result = self.visit_body(entry) if part.type == "statements" else self.visit(part)
                results.append(result)
        return either(results)

    def on_catch_block(self, node: Node) -> None:
        with self.block() as scope:
            scope.bind("error", builtin("Error"))
            if pattern := node.child_by_field_name("error"):
                self.bind_pattern(pattern.children, builtin("Error"), binds=False)
            self.visit(child_of_type(node, "statements"))

    def on_control_transfer_statement(self, node: Node) -> Expression:
        if child_of_type(node, "return"):
            return self.visit_returned(node)
        self.visit_children(node)
        return ex.NOTHING

    # --- Declarations

    def on_import_declaration(self, node: Node) -> None:
        module, *names = text_of(child_of_type(node, "identifier")).split(".")
        is_private = "@_exported" not in modifiers_of(node)
        if names and child_of_type(node, "struct", "class", "enum", "protocol", "func", "var", "let", "typealias"):
            self.add_import(names[-1], ex.Attribute(ex.Import(module), names[-1]), node, is_private=is_private)
        else:
            self.add_import(WILDCARD, ex.Import(module), node, is_private=is_private)

    def on_class_declaration(self, node: Node) -> None:
        kind, body = field_text(node, "declaration_kind"), node.child_by_field_name("body")
        if kind == "extension":
            self._extension(node, body)
            return
        definition = self._define(_KINDS.get(kind, kind), name_of(node), node, body)
        self._name_for_objective_c(definition, node)
        with self.type_header(definition) as members:
            self.visit(child_of_type(node, "modifiers"))
            definition.type_parameters = self.type_parameters(node)
            definition.bases = self._bases(node)
            first_member = len(self.definitions)
            with self.block(members):
                self.visit(body)
                if kind == "struct":
                    self._memberwise_initializer(definition, self.definitions[first_member:])

    on_protocol_declaration = on_class_declaration

    @cached_property
    def _uses_objective_c(self) -> bool:
        return b"@objc" in self.source or b"@IBAction" in self.source

    def _name_for_objective_c(self, definition: Definition, node: Node) -> None:
        is_exposed = self._uses_objective_c or _SYSTEM_BASE.match(text_of(child_of_type(node, "inheritance_specifier")))
        if is_exposed and definition.key.startswith(("class:", "protocol:", "interface:")) and not definition.is_local:
            name = objective_c_name(node) or definition.name
            name = name if definition.key.startswith("class:") else f"<{name}>"
            original = ex.Defined(definition.key)
            self.definitions.append(Definition(name, Form.ALIAS, value=original, namespace=FOR_OBJECTIVE_C))

    def _add_selector(self, method: Definition, node: Node) -> None:
        added = next((keyword for word, keyword in _IMPLIED_KEYWORDS.items() if child_of_type(node, word)), "")
        name = "init" if method.name == RULES.constructor else method.name
        selector = objective_c_name(node) or selector_of(name, method.parameters or (), added)
        self.definitions.append(replace(method, name=foreign_name(selector, "objc"), parameters=None))

    def _memberwise_initializer(self, struct: Definition, definitions: list[Definition]) -> None:
        """A struct that declares no initializer gets one with a label for each property."""
        members = [each for each in definitions if each.owner == struct.key]
        if all(each.name != RULES.constructor for each in members):
            properties = (each for each in members if each.form is Form.VARIABLE)
            parameters = tuple(Parameter(each.name, each.value, True, needs_label=True) for each in properties)
            self.declare(RULES.constructor, Form.FUNCTION).parameters = parameters

    def _extension(self, node: Node, body: Node | None) -> None:
        named = node.child_by_field_name("name")
        name = text_of(named).partition("<")[0]
        with self.block():
            parameters = self.bind_type_parameters(_STANDARD_PARAMETERS.get(name, ()))
            self.type_parameters(node)
            extended = self.visit(named)
            if parameters and isinstance(extended, ex.Typed) and not extended.arguments:
                extended = ex.Typed(extended.type, tuple(map(ex.Variable, parameters)))
            with self.inside(self.extension(name, extended, self._bases(node))) as scope:
                # `where Self: Base` and `where Self == Base` bring in that type's members.
                if isinstance(bound := self.local("<Self>"), ex.TypeOf):
                    scope.context.within = (*scope.context.within, bound.value)
                self.visit(body)

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        return tuple(map(self.visit, children_of_type(node, "inheritance_specifier")))

    def on_typealias_declaration(self, node: Node) -> None:
        alias = self._define("type", name_of(node), node, None)
        if alias.is_local:
            self.scope.bind(f"<{alias.name}>", ex.Defined(alias.key))
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.type_after(node, "=") or self.type_after(node, ":")

    on_associatedtype_declaration = on_typealias_declaration

    def on_enum_entry(self, node: Node) -> None:
        names = children_of_type(node, "simple_identifier")
        for name in names:
            case = self._define("const", text_of(name).strip("`"), node if len(names) == 1 else name, None)
            case.value = self.own_instance()
            if (listed := name.next_named_sibling) and listed.type == "enum_type_parameters":
                with self.inside(case):
                    case.form, case.parameters = Form.FUNCTION, self._case_parameters(listed)
                held = ex.Tuple(tuple(each.value for each in case.parameters))
                self.declare(payload_name(case.name), Form.VARIABLE, held)

    def _case_parameters(self, listed: Node) -> tuple[Parameter, ...]:
        parameters, label = [], ""
        for part in parts(listed):
            if part.type.endswith("_type"):
                has_default = (following := part.next_sibling) is not None and following.type == "="
                parameters.append(Parameter(label, self.visit(part), has_default))
            label = text_of(part).strip("`") if part.type == "simple_identifier" else ""
        return tuple(parameters)

    def on_function_declaration(self, node: Node) -> None:
        body = child_of_type(node, "function_body", "computed_property")
        name = _NAMELESS.get(node.type) or field_text(node, "name").strip("`")
        function = self._define("fn", name, node, body)
        is_xctest = name.startswith("test") and not child_of_type(node, "parameter") and self._is_in_test_file()
        is_set_up = name.startswith(("setUp", "tearDown")) and "override" in modifiers_of(node)
        self.mark_test(function, node, is_test=is_xctest or "@Test" in modifiers_of(node), is_set_up=is_set_up)
        if node.type == "init_declaration":
            function.name = RULES.constructor
        with self.inside(function) as scope:
            self.visit(child_of_type(node, "modifiers"))
            function.type_parameters = self.type_parameters(node)
            function.parameters = self.parameters(node)
            function.value = scope.names[RESULT] = self.type_after(node, "->")
            self.visit(body)
        if self._uses_objective_c and function.owner:
            self._add_selector(function, node)
        for parameter in function.parameters[:1]:
            if parameter.name == "arrayLiteral":
                # Where this type is expected, a literal's items are expected to be its elements.
                self.declare(RULES.iteration_members[0], Form.FUNCTION, ex.builtin("IteratorOf", parameter.value))

    on_protocol_function_declaration = on_init_declaration = on_function_declaration

    on_deinit_declaration = on_subscript_declaration = on_function_declaration

    def _is_in_test_file(self) -> bool:
        return self.scope.context.owner is not None and self.table.has_word("XCTest")

    def on_function_body(self, node: Node) -> None:
        if child_of_type(node, "statements"):
            self.visit_body(node)
        else:
            self.visit_children(node)

    on_computed_property = on_computed_getter = on_function_body

    def on_computed_setter(self, node: Node) -> None:
        with self.block() as scope:
            for name in (name_of(node), "newValue", "oldValue"):
                scope.bind(name, self.local(RESULT))
            self.visit(child_of_type(node, "statements"))

    on_willset_clause = on_didset_clause = on_computed_setter

    def on_property_declaration(self, node: Node) -> None:
        children = parts(node)
        starts = [position for position, child in enumerate(children) if child.type == "pattern"]
        for start, end in pairwise([*starts, len(children)]):
            pattern, *rest = children[start:end]
            if self.scope.context.is_local or not name_of(pattern):
                self.bind_pattern(pattern.children, self._variable_value(rest), binds=True)
                continue
            body = next((each for each in rest if each.type != "type_annotation"), None)
            variable = self._define(self._variable_kind(node), name_of(pattern), node, body)
            with self.inside(variable):
                self.visit(child_of_type(node, "modifiers"))
                variable.value = self._variable_value(rest) if rest else self._wrapped_value(node)
            if self._uses_objective_c and variable.owner:
                getter = objective_c_name(node) or variable.name
                names = (getter, f"set{getter[:1].upper()}{getter[1:]}:")
                self.definitions += [
                    replace(variable, name=foreign_name(each, "objc"), form=Form.FUNCTION) for each in names
                ]

    on_protocol_property_declaration = on_property_declaration

    def _wrapped_value(self, node: Node) -> Expression:
        """With no type and no initial value, `@Wrapper(Theme.self) var theme` can only hold what its wrapper names."""
        named = _WRAPS_TYPE.search(text_of(child_of_type(node, "modifiers")))
        return ex.Typed(self.dotted_type(named[1].split("."))) if named else None

    def _variable_kind(self, node: Node) -> str:
        if self.scope.context.owner:
            return "property"
        return "const" if text_of(child_of_type(node, "value_binding_pattern")) == "let" else "var"

    def _variable_value(self, nodes: list[Node]) -> Expression:
        """Read a variable's type, initial value and accessors."""
        value = None
        for node in nodes:
            if node.type in ("computed_property", "willset_didset_block"):
                with self.block() as scope:
                    scope.names[RESULT] = value
                    self.visit(node)
            else:
                found = self.visit_expecting(node, value)
                value = value or found
        return value

    def _define(self, kind: str, name: str, node: Node, body: Node | None) -> Definition:
        modifiers, words = child_of_type(node, "modifiers"), modifiers_of(node)
        plain = (each for each in parts(modifiers) if each.type != "attribute")
        definition = self.define(kind, name, node, body, header=next(plain, modifiers and modifiers.next_sibling))
        definition.is_private = not definition.owner and not words.isdisjoint(("private", "fileprivate"))
        return definition


def payload_name(case: str) -> str:
    """The hidden member of an enum that holds the values of one case, as a tuple."""
    return f"{case}Payload_"


def _member(receiver: Expression, name: str) -> Expression:
    return receiver if name in ("self", "init") else ex.Attribute(receiver, name.strip("`"))


READERS = {"swift": SwiftReader, "Package.swift": read_package}
