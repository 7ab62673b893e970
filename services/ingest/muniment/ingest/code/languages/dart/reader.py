"""The reader for Dart."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Side, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.dart.manifest import read_pubspec
from muniment.ingest.code.languages.dart.mask import TYPE_ARGUMENT, masked
from muniment.ingest.code.languages.dart.rules import NAMED_LIBRARY, RULES
from muniment.ingest.code.languages.dart.syntax import (
    header_of,
    is_required,
    library_of,
    listed_names,
    name_of,
    operator_name,
    split,
)
from muniment.ingest.code.reading.narrowing import MAX_TESTS, Narrowing
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, first_part, parts, text_of, without
from muniment.ingest.code.reading.specs import Block, spec_block
from muniment.ingest.code.reading.symbols import Stretch
from muniment.ingest.code.reading.typed import RESULT, TypedReader

_WHOLE_TYPES = ("function_type", "record_type", "void_type")
_LISTS = ("optional_formal_parameters", "optional_parameter_types", "optional_positional_parameter_types")
_MEMBERS = frozenset({"unconditional_assignable_selector", "conditional_assignable_selector", "cascade_selector"})
_SELECTORS = _MEMBERS | {"selector", "argument_part", "cascade_section"}
_NAMES = ("identifier", "identifier_dollar_escaped")
_SPECS = {
    "group": Block.SUITE,
    **dict.fromkeys(("test", "testWidgets", "blocTest"), Block.TEST),
    **dict.fromkeys(("setUp", "setUpAll", "tearDown", "tearDownAll"), Block.HOOK),
}
_EXITS = (b"return", b"throw", b"continue", b"break", b"rethrow")
MAX_HIDDEN = 100
_KINDS = {"mixin_declaration": "trait", "enum_declaration": "enum", "extension_declaration": "extension"}
_BODIES = ("class_body", "enum_body", "extension_body")
_VARIABLES = ("static_final_declaration_list", "initialized_identifier_list", "identifier_list")
_SELF_CONTAINED = ("_definition", "_declaration", "_directive", "_export", "_alias", "library_name", "enum_constant")
_WRAPPERS = ("declaration", "method_signature")
_SUPERCLASS = "<superclass>"


class DartReader(TypedReader):
    array_type = "List"
    grammar = "dart"
    names = _NAMES
    literals: ClassVar[Mapping[str, str]] = {
        "decimal_integer_literal": "int",
        "decimal_floating_point_literal": "double",
        "true": "bool",
        "false": "bool",
        "void_type": "void",
    }
    nulls = ("null_literal",)
    callbacks = ("function_expression",)
    skipped = ("comment", "documentation_comment", "label", "break_statement", "continue_statement")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._hidden_from: dict[str, list[str]] = {}
        """For each library that is imported whole, the names that are left out."""

    # --- Types, parameters and patterns. The grammar spreads a type over several siblings.

    def type_at(self, nodes: Sequence[Node], start: int) -> tuple[Expression, int]:
        """The type whose first name is at this position, and the position after it."""
        names, end = [text_of(nodes[start])], start + 1
        while end + 1 < len(nodes) and nodes[end].type == "." and nodes[end + 1].type == "type_identifier":
            names.append(text_of(nodes[end + 1]))
            end += 2
        arguments: tuple[Expression, ...] = ()
        if end < len(nodes) and nodes[end].type == "type_arguments":
            arguments, end = self.types(nodes[end].children), end + 1
        if names in (["dynamic"], ["Function"]):
            return None, end
        return self.named_type(self.dotted_type(names), nodes[start], arguments), end

    def types(self, nodes: Sequence[Node]) -> tuple[Expression, ...]:
        """All the types among these siblings."""
        found, position = [], 0
        while position < len(nodes):
            if nodes[position].type == "type_identifier":
                value, position = self.type_at(nodes, position)
                found.append(value)
                continue
            if nodes[position].type in _WHOLE_TYPES:
                found.append(self.visit(nodes[position]))
            position += 1
        return tuple(found)

    def written_type(self, nodes: Sequence[Node]) -> Expression:
        return next(iter(self.types(nodes)), None)

    def on_type_bound(self, node: Node) -> Expression:
        return self.written_type(node.children)

    on_type_cast = on_type_test = on_type_bound

    def on_function_type(self, node: Node) -> Expression:
        listed = parts(child_of_type(node, "parameter_type_list"))
        holders = (child_of_type(each, "typed_identifier") or each for each in listed if each.type not in _LISTS)
        return ex.Lambda(tuple(self.written_type(each.children) for each in holders), self.written_type(node.children))

    def on_record_type(self, node: Node) -> Expression:
        fields = (child_of_type(each, "typed_identifier") or each for each in parts(node))
        return ex.Record(tuple(ex.Keyword(name_of(each), self.written_type(each.children)) for each in fields))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = parts(child_of_type(node, "type_parameters"))
        bounds = [
            (text_of(child_of_type(each, "type_identifier")), child_of_type(each, "type_bound")) for each in parameters
        ]
        return self.bind_type_parameters((name for name, _ in bounds), bounds)

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        """Describe the parameters, and bind them in the current scope."""
        parameters = [self._parameter(each) for each in children_of_type(listed, "formal_parameter")]
        if optional := child_of_type(listed, "optional_formal_parameters"):
            is_named = child_of_type(optional, "{") is not None
            parameters += [
                replace(self._parameter(each), is_optional=not is_required(each), needs_label=is_named)
                for each in children_of_type(optional, "formal_parameter")
            ]
            self.sequence([each for each in optional.children if each.type != "formal_parameter"])
        return tuple(map(self.bind_parameter, parameters))

    def _parameter(self, node: Node) -> Parameter:
        if field := child_of_type(node, "constructor_param", "super_formal_parameter"):
            return Parameter(name_of(field), ex.Attribute(self.this(), name_of(field)))
        value = self.written_type(node.children)
        if listed := child_of_type(node, "formal_parameter_list"):
            with self.block():
                value = ex.Lambda(tuple(each.value for each in self.parameters(listed)), value)
        return Parameter(name_of(node), value)

    def bind_pattern(self, node: Node, value: Expression, *, declares: bool = False) -> None:
        """In a declaration a bare name is a variable, and elsewhere a constant."""
        if node.type == "variable_pattern" or (declares and node.type == "constant_pattern"):
            self.scope.bind(name_of(node), self.written_type(node.children) or self.share(value))
        elif node.type in ("object_pattern", "record_pattern"):
            self._bind_fields(node, self.written_type(node.children) or value, declares=declares)
        elif node.type in ("null_check_pattern", "null_assert_pattern") and (inner := first_part(node)):
            self.bind_pattern(inner, value, declares=declares)
        elif node.type == "list_pattern":
            for item in parts(node):
                self.bind_pattern(item, value and ex.Element(value), declares=declares)
        else:
            self.visit(node)

    def _bind_fields(self, node: Node, whole: Expression, *, declares: bool) -> None:
        label, position = None, 0
        for previous, child in pairwise(node.children):
            if child.type == ":":
                label = text_of(previous) if previous.type == "identifier" else ""
            elif child.type.endswith("_pattern"):
                part = ex.Index(whole, position) if label is None else ex.Attribute(whole, label or name_of(child))
                self.bind_pattern(child, whole and part, declares=declares)
                label, position = None, position + 1

    # --- Expressions. The grammar gives `a.b(c)` no node: its start and its selectors are siblings.

    def mask(self, source: bytes) -> bytes:
        return masked(source)

    def visit_children(self, node: Node) -> Expression:
        self.sequence(node.children)
        return None

    def value_of(self, nodes: Sequence[Node], expected: Expression = None) -> Expression:
        values = self.sequence(nodes, expected)
        return values[-1] if values else None

    def on_parenthesized_expression(self, node: Node) -> Expression:
        return self.value_of(node.children)

    on_unary_expression = on_assignable_expression = on_type_cast_expression = on_parenthesized_expression

    def sequence(self, nodes: Sequence[Node], expected: Expression = None) -> list[Expression]:
        values, position = [], 0
        while position < len(nodes):
            node, end = nodes[position], position + 1
            if node.type == "type_identifier":
                end = self.type_at(nodes, position)[1]
            elif node.is_named and (node.is_error or not node.is_extra):
                while end < len(nodes) and (nodes[end].type in _SELECTORS or nodes[end].is_extra):
                    end += 1
                chain = nodes[position:end]
                values.append(self._chain(chain, expected) if chain[1:] else self.visit_expecting(node, expected))
            position = end
        return values

    def _chain(self, nodes: Sequence[Node], expected: Expression) -> Expression:
        start, *selectors = nodes
        if start.type not in _NAMES:
            value = self.visit_expecting(start, expected)
            if start.type != "function_expression" or not isinstance(value, ex.Lambda):
                return self._select(value, None, selectors)
            # The grammar ends the function in `() => a..b()..c()` after `b`.
            self._select(None, None, selectors[:1])
            self._select(value.returns, None, selectors[1:])
            return value
        value = self.lookup(text_of(start))
        with self._spec(start, selectors[0]) if isinstance(value, ex.Name) and value.name in _SPECS else nullcontext():
            return self._select(value, start, selectors, is_local=not isinstance(value, ex.Name | ex.Defined))

    def _select(
        self, value: Expression, name: Node | None, selectors: Sequence[Node], *, is_local: bool = False
    ) -> Expression:
        """Apply selectors to a value. `name` is its last name, whose use is recorded once it is known to be no call."""
        for selector in selectors:
            step = (first_part(selector) if selector.type == "selector" else selector) or selector
            if step.type == "argument_part":
                arguments = parts(child_of_type(step, "arguments"))
                value = self.call(value, name or step, arguments, self._type_arguments(step, name))
                name = None
                continue
            if step.type not in _MEMBERS and step.type != "cascade_section":
                self.visit(step)
                continue
            if name and not is_local:
                self.use(Use.REFERENCE, value, name)
            name, is_local = child_of_type(step, "identifier"), False
            if step.type == "cascade_section":
                value, name = self.share(value), None
                self._cascade(value, step)
            elif name:
                # `f.call()` is `f()`.
                value = value if text_of(name) == "call" else ex.Attribute(ex.bounded(value), text_of(name))
            else:
                self.visit_children(step)
                value = value and ex.Index(value)
        if name and not is_local:
            self.use(Use.REFERENCE, value, name)
        return value

    def _type_arguments(self, call: Node, name: Node | None) -> tuple[Expression, ...]:
        if listed := child_of_type(call, "type_arguments"):
            return self.types(listed.children)
        if name and (hidden := TYPE_ARGUMENT.match(self.source, name.end_byte)):
            return (self.named_type(self.dotted_type(hidden[1].decode().split(".")), name),)
        return ()

    def _cascade(self, receiver: Expression, section: Node) -> None:
        children = section.children[1:]
        end = next((at for at, child in enumerate(children) if child.type not in _SELECTORS), len(children))
        if len(children) == 1 and (name := child_of_type(children[0], "identifier")):
            # Only reading a member would be pointless, so the grammar has cut off the arguments.
            self.call(ex.Attribute(receiver, text_of(name)), name, [])
        else:
            self.sequence(children[end:], self._select(receiver, None, children[:end]))

    def _spec(self, name: Node, selector: Node) -> AbstractContextManager[None]:
        """The test, suite or hook that a call declares, if it has a title and a callback."""
        arguments = parts(child_of_type(first_part(selector), "arguments"))
        block = _SPECS[text_of(name)]
        is_titled = bool(arguments) and child_of_type(arguments[0], "string_literal") is not None
        if not (is_titled or block is Block.HOOK) or not any(map(self.is_callback, arguments)):
            return nullcontext()
        title = re.sub(r"""['"]\s*['"]""", "", text_of(arguments[0])).strip("'\"") if is_titled else text_of(name)
        whole = Stretch(name.start_byte, selector.end_byte, name.start_point, selector.end_point)
        return spec_block(self, block, title, whole)

    def is_callback(self, argument: Node) -> bool:
        if argument.type.endswith("argument"):
            return child_of_type(argument, *self.callbacks) is not None
        return super().is_callback(argument)

    def shape_of(self, callback: Node) -> Expression:
        return ex.Keyword(label, ex.Lambda()) if (label := name_of(child_of_type(callback, "label"))) else ex.Lambda()

    def on_argument(self, node: Node) -> Expression:
        return self.value_of(node.children, self.expected)

    def on_named_argument(self, node: Node) -> Expression:
        return ex.Keyword(name_of(node.child(0)), self.value_of(node.children[1:], self.expected))

    def on_this(self, node: Node) -> Expression:
        return self.this()

    def on_super(self, node: Node) -> Expression:
        return self.super()

    def on_string_literal(self, node: Node) -> Expression:
        for substitution in children_of_type(node, "template_substitution"):
            self.visit(substitution)
        return builtin("String")

    def on_new_expression(self, node: Node) -> Expression:
        names = [each for each in parts(node) if each.type in ("type_identifier", "identifier")]
        path, listed = self.dotted_type([text_of(each) for each in names]), child_of_type(node, "type_arguments")
        arguments = parts(child_of_type(node, "arguments"))
        return self.call(path, names[-1] if names else node, arguments, self.types(listed.children) if listed else ())

    on_const_object_expression = on_constructor_invocation = on_new_expression

    def on_function_expression(self, node: Node) -> Expression:
        listed = node.child_by_field_name("parameters")

        def read(expected: Callable[[int], Expression]) -> Expression:
            for position, parameter in enumerate(self.parameters(listed)):
                self.scope.bind(parameter.name, parameter.value or expected(position))
            return self.visit_field(node, "body")

        return self.read_lambda(read, len(parts(listed)))

    def on_function_body(self, node: Node) -> Expression:
        return self.value_of(node.children, self.local(RESULT))

    on_function_expression_body = on_function_body

    def on_await_expression(self, node: Node) -> Expression:
        value = self.value_of(node.children)
        return value and ex.Unwrap(value)

    def on_if_null_expression(self, node: Node) -> Expression:
        return next(filter(None, self.sequence(node.children)), None)

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    def on_list_literal(self, node: Node) -> Expression:
        listed = child_of_type(node, "type_arguments")
        arguments = self.types(listed.children) if listed else ()
        items = self.sequence([each for each in node.children if each.type not in ("type_arguments", "const_builtin")])
        if node.type == "list_literal":
            return builtin("List", *(arguments or items[:1]))
        return builtin("Set" if len(arguments) == 1 else "Map", *arguments)

    on_set_or_map_literal = on_list_literal

    def on_assignment_expression(self, node: Node) -> Expression:
        target = self.visit(node.child(0))
        return self.value_of(node.children[1:], target)

    # --- Statements, and the promotions that conditions make

    def on_block(self, node: Node) -> None:
        with self.block():
            self.visit_children(node)

    on_for_statement = on_for_element = on_block

    def on_initialized_variable_definition(self, node: Node) -> None:
        declared = self.written_type(split(node.children, "identifier")[0])
        for variable in (node, *children_of_type(node, "initialized_identifier")):
            value = self.value_of(split(split(variable.children, "=")[1], ",")[0], declared)
            self.scope.bind(name_of(variable), declared or self.share(value))

    def on_pattern_variable_declaration(self, node: Node) -> None:
        pattern, value = split(node.children, "=")
        if pattern:
            self.bind_pattern(pattern[-1], self.share(self.value_of(value)), declares=True)

    def on_for_loop_parts(self, node: Node) -> None:
        variable, iterable = split(node.children, "in")
        if not (variable and iterable):
            self.visit_children(node)
            return
        element = ex.Element(self.share(self.value_of(iterable)))
        if variable[-1].type == "identifier":
            self.scope.bind(text_of(variable[-1]), self.written_type(variable) or element)
        else:
            self.bind_pattern(variable[-1], element, declares=True)

    def on_try_statement(self, node: Node) -> None:
        children, caught = node.children, None
        for position, child in enumerate(children):
            if child.type == "on":
                caught = self.written_type(children[position : position + 5])
            elif child.type == "block":
                with self.block() as scope:
                    for order, name in enumerate(parts(child_of_type(children[position - 1], "catch_parameters"))):
                        scope.bind(text_of(name), ex.FOREIGN if order else caught)
                    self.visit(child)
                caught = None
            elif child.type == "finally_clause":
                self.visit(child)

    def on_return_statement(self, node: Node) -> None:
        self.scope.context.returns.append(self.value_of(node.children, self.local(RESULT)))

    def on_switch_statement(self, node: Node) -> Expression:
        subject, results = self.share(self.visit_field(node, "condition")), []
        for case in parts(child_of_type(node, "switch_block")) or children_of_type(node, "switch_expression_case"):
            with self.block():
                results.append(self._match(case.children, subject))
        return either(results)

    on_switch_expression = on_switch_statement

    def _match(self, nodes: Sequence[Node], subject: Expression) -> Expression:
        """Bind the patterns among the nodes, and read the rest."""
        for pattern in (each for each in nodes if each.type.endswith("_pattern")):
            self.bind_pattern(pattern, subject)
        return self.value_of([each for each in nodes if not each.type.endswith("_pattern")])

    def on_if_statement(self, node: Node) -> None:
        chosen, otherwise = split(node.children, "else")
        header, body = split(chosen, ")")
        condition, pattern = split(header[2:], "case")
        with self.block() as scope:
            self._match(pattern, self.value_of(condition))
            scope.names.update(self._promotions(condition, True))
            self.sequence(body)
        promoted = self._promotions(condition, False)
        self._promoted(otherwise, promoted)
        if promoted and body and self._leaves(body[-1]):
            self.scope.names.update(promoted)

    on_if_element = on_if_statement

    def on_conditional_expression(self, node: Node) -> Expression:
        condition, rest = split(node.children, "?")
        self.sequence(condition)
        sides = zip(split(rest, ":"), (True, False), strict=True)
        return either([self._promoted(side, self._promotions(condition, outcome)) for side, outcome in sides])

    def on_logical_and_expression(self, node: Node) -> Expression:
        is_and = node.type == "logical_and_expression"
        left, right = split(node.children, "logical_and_operator" if is_and else "logical_or_operator")
        self.sequence(left)
        self._promoted(right, self._promotions(left, is_and))
        return builtin("bool")

    on_logical_or_expression = on_logical_and_expression

    def _promoted(self, nodes: Sequence[Node], promotions: Narrowing) -> Expression:
        with self.block() as scope:
            scope.names.update(promotions)
            return self.value_of(nodes)

    def _promotions(self, condition: Sequence[Node], outcome: bool) -> Narrowing:
        """The types that variables have if a condition has this outcome."""
        promotions: Narrowing = {}
        joint = "logical_and_expression" if outcome else "logical_or_expression"
        pending = list(condition)
        for node in pending:
            if node.type == joint and len(pending) < MAX_TESTS:
                pending += parts(node)
            elif node.type == "type_test_expression" and node.named_child_count == 2:
                test = node.children[-1]
                if (text_of(test.child(0)) == "is") == outcome and (name := name_of(node)):
                    promotions[name] = self.visit(test)
        return promotions

    def _leaves(self, statement: Node) -> bool:
        last = next(reversed(parts(statement)), statement) if statement.type == "block" else statement
        return self.source.startswith(_EXITS, last.start_byte)

    # --- Declarations. The grammar leaves annotations, a signature and its body as siblings.

    def on_program(self, node: Node) -> None:
        # A library's own parts come before its imports.
        for directive in (*children_of_type(node, "part_directive"), *children_of_type(node, "import_or_export")):
            self.visit(directive)
        self._hide_names()
        self._members([each for each in node.children if each.type not in ("part_directive", "import_or_export")])

    def on_class_body(self, node: Node) -> None:
        self._members(node.children[1:])

    on_enum_body = on_extension_body = on_class_body

    def on_library_name(self, node: Node) -> None:
        name = text_of(child_of_type(node, "dotted_identifier_list"))
        self.declare("", Form.ALIAS).namespace = NAMED_LIBRARY + name

    def on_part_of_directive(self, node: Node) -> None:
        self.package = text_of(child_of_type(node, "uri", "dotted_identifier_list")).strip("'\"")

    def on_part_directive(self, node: Node) -> None:
        for is_private in (True, False):
            self.add_import(WILDCARD, library_of(child_of_type(node, "uri")), node, is_private=is_private)

    def on_import_specification(self, node: Node) -> None:
        """Each platform may get a library of its own."""
        uris = child_of_type(node, "configurable_uri") or node
        for holder in (uris, *children_of_type(uris, "configuration_uri")):
            self._import(library_of(child_of_type(holder, "uri")), node)

    on_library_export = on_import_specification

    def _import(self, library: ex.Import, node: Node) -> None:
        is_private, prefix, shown = node.type != "library_export", name_of(node), listed_names(node, "show")
        if prefix or not shown:
            self.add_import(prefix or WILDCARD, library, node, is_private=is_private)
        for name in () if prefix else shown:
            self.add_import(name, ex.Attribute(library, name), node, is_private=is_private)
        if is_private and not (prefix or shown):
            self._hidden_from[library.path] = listed_names(node, "hide")

    def _hide_names(self) -> None:
        """A name that one import hides is looked for in this file and in the other imports alone."""
        shown = {definition.name for definition in self.definitions}
        hidden = dict.fromkeys(name for names in self._hidden_from.values() for name in names if name not in shown)
        for name in list(hidden)[:MAX_HIDDEN]:
            others = (uri for uri, names in self._hidden_from.items() if name not in names)
            self.declare(name, Form.ALIAS, ex.Attribute(ex.Import(",".join(("", *others))), name)).is_private = True

    def _members(self, nodes: Sequence[Node]) -> None:
        pending: list[Node] = []
        for node in nodes:
            if node.is_error:
                self._members(node.children)
            elif node.type.endswith(_SELF_CONTAINED):
                self.visit(node)
                pending = []
            elif node.type in (";", "function_body"):
                self._member([*pending, node])
                pending = []
            elif not node.is_extra and node.type not in (",", "}"):
                pending.append(node)
        self._member(pending)

    def _member(self, nodes: list[Node]) -> None:
        flat = [each for node in nodes for each in (node.children if node.type in _WRAPPERS else [node])]
        for node in flat:
            if node.type.endswith("_signature"):
                self._function(node, flat)
                return
            if node.type in _VARIABLES:
                self._variables(node, flat)
                return
        self.sequence(flat)

    def on_class_definition(self, node: Node) -> None:
        body, header = child_of_type(node, *_BODIES), child_of_type(node, "mixin_application_class") or node
        kind = _KINDS.get(node.type, "class")
        definition = self.define(kind, name_of(header) or "_", node, body, header=without(node, "annotation"))
        with self.type_header(definition) as members:
            self.sequence(children_of_type(node, "annotation"))
            definition.type_parameters = self.type_parameters(header)
            bases, first_member = self._bases(header), len(self.definitions)
            if kind == "extension":
                definition.value = bases[0] if bases else None
            else:
                definition.bases = bases
            with self.block(members):
                self._implied_members(node)
                if kind == "extension":
                    self._enter_extension(definition)
                self.visit(body)
        if kind == "extension":
            self._extend(definition, self.definitions[first_member:])

    on_mixin_declaration = on_enum_declaration = on_class_definition

    on_extension_declaration = on_extension_type_declaration = on_class_definition

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        """Mixins win over the superclass, and the last one over the others."""
        superclass = child_of_type(node, "superclass", "mixin_application") or node
        mixins, interfaces = child_of_type(superclass, "mixins"), child_of_type(node, "interfaces")
        mixed = self.types(mixins.children)[::-1] if mixins else ()
        inherited = self.types(superclass.children)
        self.scope.names[_SUPERCLASS] = inherited[0] if inherited else None
        return (*mixed, *inherited, *(self.types(interfaces.children) if interfaces else ()))

    def _implied_members(self, node: Node) -> None:
        if node.type == "enum_declaration":
            self.declare("values", Form.VARIABLE, ex.builtin("List", self.own_instance()))
        if held := child_of_type(node, "representation_declaration"):
            self.define("field", name_of(held), held).value = self.written_type(held.children)

    def _enter_extension(self, extension: Definition) -> None:
        """Inside it, `this` is the extended value."""
        context, block = self.scope.context, self.extension(extension.name, extension.value)
        context.self_key, context.within = block.key, (ex.Self(block.key), *context.within)

    def _extend(self, extension: Definition, definitions: list[Definition]) -> None:
        """Each member stays one of the extension, and is also one of the extended type where that is imported."""
        members = (each for each in definitions if each.owner == extension.key and each.is_symbol)
        self.definitions += [replace(each, extends=extension.value, needs_import=True) for each in members]

    def on_enum_constant(self, node: Node) -> None:
        constant = self.define("const", name_of(node), node)
        constant.value = self.own_instance()
        with self.inside(constant):
            self.visit(child_of_type(node, "argument_part"))

    def on_type_alias(self, node: Node) -> None:
        names, aliased = split(node.children, "=")
        name = next((each for each in reversed(names) if each.type == "type_identifier"), None)
        alias = self.define("type", text_of(name), node)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.written_type(aliased)

    def _variables(self, listed: Node, nodes: list[Node]) -> None:
        is_constant = any(each.type == "const_builtin" for each in nodes)
        kind = "const" if is_constant else "field" if self.scope.context.owner else "var"
        for each in parts(listed):
            value = split(each.children, "=")[1]
            first, last = (nodes[0], nodes[-1]) if listed.named_child_count == 1 else (each, each)
            name, header = name_of(each) or text_of(each), header_of(nodes) if first is not each else each
            variable = self.define(kind, name, first, value[0] if value else None, header=header, last=last)
            with self.inside(variable):
                self.sequence([node for node in nodes if node.type == "annotation"])
                declared = self.written_type(nodes)
                found = self.value_of(value, declared)
                variable.value = declared or found

    def on_lambda_expression(self, node: Node) -> None:
        """The grammar's name for a local function."""
        self._member(node.children)

    def _function(self, signature: Node, nodes: list[Node]) -> None:
        is_constructor = "constructor" in signature.type
        is_accessor = signature.type in ("getter_signature", "setter_signature")
        names = [text_of(each) for each in children_of_type(signature, "identifier")]
        name = names[-1] if names else operator_name(signature)
        body = next((each for each in nodes if each.type in ("initializers", "redirection", "function_body")), None)
        kind = "property" if is_accessor else "fn"
        function = self.define(kind, name, nodes[0], body, header=header_of(nodes), last=nodes[-1])
        instance = self.this()
        with self.inside(function) as scope:
            function.type_parameters = self.type_parameters(signature)
            parameters = self.parameters(child_of_type(signature, "formal_parameter_list"))
            written, redirected = split(signature.children, "=")
            declared = scope.names[RESULT] = instance if is_constructor else self.written_type(written)
            if redirected:
                path = self.dotted_type([text_of(each) for each in redirected if each.type.endswith("identifier")])
                self.call(path, redirected[0], [])
            rest = [
                each for each in nodes if each.type in ("annotation", "initializers", "redirection", "function_body")
            ]
            result = self.value_of(rest)
        function.value = parameters[0].value if is_accessor and parameters else declared or result
        if not is_accessor:
            function.parameters = parameters
        if is_constructor and len(names) == 1:
            function.name = RULES.constructor
        elif is_constructor:
            function.side = Side.TYPE

    def on_initializer_list_entry(self, node: Node) -> None:
        if not (arguments := child_of_type(node, "arguments")):
            self.visit_children(node)
            return
        made = ex.TypeOf(self.local(_SUPERCLASS) if child_of_type(node, "super") else self.this())
        self.call(ex.Attribute(made, name) if (name := name_of(node)) else made, node, parts(arguments))

    on_redirection = on_initializer_list_entry

    def on_field_initializer(self, node: Node) -> None:
        field = ex.Attribute(self.this(), name_of(node))
        self.use(Use.REFERENCE, field, node)
        self.sequence(split(node.children, "=")[1], field)


READERS = {"dart": DartReader, "pubspec.yaml": read_pubspec}
