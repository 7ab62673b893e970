"""The reader for Scala."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.java.reader import SET_UP_ANNOTATIONS, TEST_ANNOTATIONS
from muniment.ingest.code.languages.scala.rules import RULES
from muniment.ingest.code.languages.scala.specs import spec_of
from muniment.ingest.code.languages.scala.syntax import (
    given_name,
    has_modifier,
    imports_in,
    is_implicit,
    name_of,
    starts_with_placeholder,
)
from muniment.ingest.code.reading.masks import overwritten
from muniment.ingest.code.reading.nodes import (
    after,
    child_of_type,
    children_of_type,
    field_text,
    first_part,
    parts,
    text_of,
    without,
)
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import Context
from muniment.ingest.code.reading.typed import MAX_PATH, TypedReader, attributes

EXTRACTED = "extracted_"
"""The hidden member of a case class that holds its parameters as a tuple."""
_MAX_NAME = 400
_BLOCKS = ("block", "indented_block")
_FUNCTIONS = ("lambda_expression", "case_block", "indented_cases")
_COMPARISONS = frozenset({"==", "!=", "&&", "||", "eq", "ne"})
_TRAILING_COMMA = re.compile(rb"(,)\n\s*+\)")
_KINDS = {"trait_definition": "trait", "enum_definition": "enum", "object_definition": "object"}
_BODIES = ("template_body", "enum_body", "with_template_body")
_SET_UPS = ("beforeEach", "afterEach", "beforeAll", "afterAll")
_OF_OBJECT = "$"


class ScalaReader(TypedReader):
    grammar = "scala"
    has_overloads = True
    names = ("identifier", "operator_identifier")
    literals: ClassVar[Mapping[str, str]] = {
        "integer_literal": "Int",
        "floating_point_literal": "Double",
        "boolean_literal": "Boolean",
        "character_literal": "Char",
        "string": "String",
    }
    nulls = ("null_literal",)
    wrappers = ("parenthesized_expression", "prefix_expression", "lazy_parameter_type", "repeated_parameter_type")
    skipped = ("comment", "block_comment", "modifiers")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._packages = [""]
        self._imported: dict[str, Expression] = {}

    # --- Types, parameters and patterns

    def type_path(self, node: Node) -> Expression:
        """All but the last name of a path are objects or packages."""
        *terms, name = text_of(node)[:_MAX_NAME].split(".")
        if not terms:
            return self.type_name(name)
        return ex.Attribute(ex.AsValue(attributes(self.lookup(terms[0]), terms[1:])), name)

    def on_type_identifier(self, node: Node) -> Expression:
        return self.named_type(self.type_path(node), node)

    on_stable_type_identifier = on_type_identifier

    def on_generic_type(self, node: Node) -> Expression:
        arguments = tuple(map(self.visit, parts(node.child_by_field_name("type_arguments"))))
        return self.named_type(self.type_path(node.child_by_field_name("type") or node), node, arguments)

    def on_singleton_type(self, node: Node) -> Expression:
        return self.visit(first_part(node))

    on_annotated_type = on_singleton_type

    def on_compound_type(self, node: Node) -> Expression:
        types = self.joined_types(node)
        if len(types) <= ex.MAX_OPTIONS or field_text(node, "operator") == "|":
            return ex.either(types)
        return ex.Typed(ex.Defined(self.anonymous_type(tuple(types)).key))

    on_infix_type = on_compound_type

    def joined_types(self, node: Node) -> list[Expression]:
        """The parts of `A with B` or `A & B`, or else the one type."""
        types, pending = [], [node]
        while pending:
            part = pending.pop()
            if part.type in ("compound_type", "infix_type"):
                pending += reversed(parts(part))
            elif part.type != "operator_identifier":
                types.append(self.visit(part))
        return types

    def on_tuple_type(self, node: Node) -> Expression:
        items = tuple(map(self.visit, parts(node)))
        return items[0] if len(items) == 1 else ex.Tuple(items)

    on_tuple_expression = on_tuple_type

    def on_function_type(self, node: Node) -> Expression:
        parameters = tuple(map(self.visit, parts(node.child_by_field_name("parameter_types"))))
        return ex.Lambda(parameters, self.visit_field(node, "return_type"))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        names: list[str] = []
        bounds = []
        for part in parts(child_of_type(node, "type_parameters")):
            for each in parts(part) if part.type.endswith("variant_type_parameter") else [part]:
                if each.type == "identifier":
                    names.append(text_of(each))
                elif each.type == "upper_bound" and names:
                    bounds.append((names[-1], each.child_by_field_name("type")))
                elif each.type == "context_bound":
                    self.visit_field(each, "type")
        return self.bind_type_parameters(names, bounds)

    def parameters(self, listed: Node) -> tuple[Parameter, ...]:
        """Describe one list of parameters, and bind them in the current scope."""
        parameters = []
        for node in children_of_type(listed, "parameter", "class_parameter"):
            default = node.child_by_field_name("default_value")
            is_variadic = child_of_type(node, "repeated_parameter_type") is not None
            parameter = Parameter(name_of(node), self.visit_field(node, "type"), default is not None, is_variadic)
            self.visit_expecting(default, parameter.value)
            parameters.append(self.bind_parameter(parameter))
        return tuple(parameters)

    def bind_pattern(self, node: Node | None, value: Expression) -> None:
        if node is None or not node.is_named:
            return
        match node.type:
            case "identifier" if not text_of(node)[:1].isupper():
                self.scope.bind(text_of(node), self.share(value))
            case "typed_pattern":
                self.bind_pattern(first_part(node), self.visit_field(node, "type"))
            case "capture_pattern":
                inner = node.child_by_field_name("pattern")
                self.bind_pattern(inner, value)
                self.bind_pattern(first_part(node), (inner and self.visit_field(inner, "type")) or value)
            case "tuple_pattern":
                self._bind_items(parts(node), value)
            case "case_class_pattern":
                self._bind_extracted(node, value)
            case "infix_pattern":
                is_list = field_text(node, "operator") in ("::", "+:")
                self.bind_pattern(node.child_by_field_name("left"), ex.Element(value) if is_list else None)
                self.bind_pattern(node.child_by_field_name("right"), value if is_list else None)
            case "alternative_pattern" | "repeat_pattern" | "identifiers":
                for part in parts(node):
                    self.bind_pattern(part, value)
            case _:
                self.visit(node)

    def _bind_items(self, patterns: Sequence[Node], value: Expression) -> None:
        for position, pattern in enumerate(patterns):
            self.bind_pattern(pattern, value and ex.Index(value, position) if len(patterns) > 1 else value)

    def _bind_extracted(self, node: Node, value: Expression) -> None:
        named, *patterns = parts(node)
        if text_of(named) in ("Some", "Success", "List", "Seq", "Array", "Vector"):
            for pattern in patterns:
                self.bind_pattern(pattern, value and ex.Element(value))
            return
        path = self.type_path(named)
        self.use(Use.REFERENCE, path, named)
        for position, pattern in enumerate(patterns):
            self.bind_pattern(pattern, ex.Index(ex.Attribute(ex.Typed(path), EXTRACTED), position))

    # --- Expressions

    def mask(self, source: bytes) -> bytes:
        return overwritten(source, [(_TRAILING_COMMA, b"")])

    def lookup(self, name: str) -> Expression:
        if name in ("this", "super"):
            return self.this() if name == "this" else self.super()
        return ex.Import("") if name == "_root_" else super().lookup(name.strip("`"))

    on_identifier = Reader.visit_looked_up

    def on_wildcard(self, node: Node) -> Expression:
        return self.local("_")

    def on_interpolated_string_expression(self, node: Node) -> Expression:
        self.visit(child_of_type(node, "interpolated_string"))
        return builtin("String") if field_text(node, "interpolator") in ("s", "f", "raw") else None

    def callee(self, node: Node) -> tuple[Expression, Node]:
        if node.type == "generic_function":
            return self.callee(first_part(node) or node.children[0])
        if node.type not in ("field_expression", "stable_identifier", "postfix_expression"):
            return super().callee(node)
        receiver, name = self.visit(first_part(node)), node.children[-1]
        return ex.Attribute(receiver, text_of(name).strip("`")), name

    def on_field_expression(self, node: Node) -> Expression:
        value = self.visit_attribute(node)
        if isinstance(value, ex.Attribute) and value.name in ("_1", "_2", "_3"):
            return value.receiver and ex.Index(value.receiver, int(value.name[1]) - 1)
        return value

    on_stable_identifier = on_postfix_expression = on_field_expression

    def on_generic_function(self, node: Node) -> Expression:
        value, types = self.visit_field(node, "function"), self._type_arguments(node)
        return types[0] if types and ex.last_name(value) in ("asInstanceOf", "implicitly", "summon") else value

    def _type_arguments(self, function: Node) -> tuple[Expression, ...]:
        listed = function.child_by_field_name("type_arguments") if function.type == "generic_function" else None
        return tuple(map(self.visit, parts(listed)))

    def _plain_call(self, node: Node) -> Expression:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or listed is None:
            return self.visit_children(node)
        callee, name = self.callee(function)
        if function.type == "identifier" and isinstance(callee, ex.Self):
            callee = ex.TypeOf(callee)
        arguments = parts(listed) if listed.type == "arguments" else [listed]
        return self.call(callee, name, arguments, self._type_arguments(function))

    def _plain_infix(self, node: Node) -> Expression:
        left, operator, right = (node.child_by_field_name(field) for field in ("left", "operator", "right"))
        if not (left and operator and right) or (name := text_of(operator)) in _COMPARISONS:
            self.visit(left)
            self.visit(right)
            return builtin("Boolean")
        if name.endswith(":"):
            left, right = right, left
        receiver = self.share(self.visit(left))
        if name == "->":
            return ex.Tuple((receiver, self.visit(right)))
        arguments = parts(right) if right.type == "tuple_expression" else [right]
        if not receiver and operator.type == "operator_identifier":
            self.visit(right)
            return None
        return self.call(ex.Attribute(receiver, name), operator, arguments)

    def is_callback(self, argument: Node) -> bool:
        if argument.type in _BLOCKS:
            return (first := next(iter(parts(argument)), None)) is not None and self.is_callback(first)
        return argument.type in (*_FUNCTIONS, "colon_argument") or starts_with_placeholder(argument)

    def visit_argument(self, argument: Node) -> Expression:
        if argument.type == "assignment_expression" and (name := first_part(argument)) and name.type == "identifier":
            return ex.Keyword(text_of(name).strip("`"), self.visit_field(argument, "right"))
        if not starts_with_placeholder(argument):
            return self.visit(argument)

        def read(expected: Callable[[int], Expression]) -> Expression:
            self.scope.names["_"] = expected(0)
            return self.visit(argument)

        return self.read_lambda(read, 1)

    def on_block(self, node: Node) -> Expression:
        statements = parts(node)
        if statements and statements[0].type == "lambda_expression":
            # The grammar ends a function after its first statement.
            return self._function(statements[0].child_by_field_name("parameters"), statements[0], statements[1:])
        if len(statements) == 1 and self.expected:
            return self.visit_argument(statements[0])
        self.expected = None
        with self.block(None if self.scope.context.is_local else self.lambda_context()):
            return self.statements(statements)

    on_indented_block = on_block

    def on_lambda_expression(self, node: Node) -> Expression:
        return self._function(node.child_by_field_name("parameters"), node, [])

    def on_colon_argument(self, node: Node) -> Expression:
        start = node.child_by_field_name("lambda_start")
        return self._function(start, node, []) if start else self.visit_wrapper(node)

    def _function(self, listed: Node | None, node: Node, rest: list[Node]) -> Expression:
        parameters = parts(listed) if listed and listed.type == "bindings" else [listed] if listed else []

        def read(expected: Callable[[int], Expression]) -> Expression:
            for position, each in enumerate(parameters):
                self.scope.bind(name_of(each) or text_of(each), self.visit_field(each, "type") or expected(position))
            return self.statements([*filter(None, [after(node, "=>")]), *rest])

        return self.read_lambda(read, len(parameters))

    def on_case_block(self, node: Node) -> Expression:
        return self.read_lambda(lambda expected: self._cases(node, expected(0)), 1)

    on_indented_cases = on_case_block

    def on_match_expression(self, node: Node) -> Expression:
        return self._cases(node.child_by_field_name("body"), self.share(self.visit_field(node, "value")))

    def _cases(self, node: Node | None, subject: Expression) -> Expression:
        results = []
        for clause in children_of_type(node, "case_clause"):
            with self.block():
                self.bind_pattern(clause.child_by_field_name("pattern"), subject)
                results.append(self.statements(parts(clause)[1:]))
        return either(results)

    def on_for_expression(self, node: Node) -> Expression:
        with self.block():
            for enumerator in parts(child_of_type(node, "enumerators")):
                pattern, *rest = parts(enumerator) or [enumerator]
                value = self.statements(rest)
                self.bind_pattern(pattern, ex.Element(value) if child_of_type(enumerator, "<-") else value)
            return builtin("Seq", self.share(self.visit_field(node, "body")))

    on_if_expression = Reader.visit_conditional

    def on_try_expression(self, node: Node) -> Expression:
        return next(iter([self.visit(each) for each in parts(node)]), None)

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    on_return_expression = on_throw_expression

    def on_ascription_expression(self, node: Node) -> Expression:
        return self.visit_wrapper(node)

    def on_instance_expression(self, node: Node) -> Expression:
        named, listed = first_part(node), child_of_type(node, "arguments")
        made = None if named is None or named.type == "template_body" else self.visit(named)
        if named and made:
            self.call(ex.TypeOf(made), named, parts(listed))
        bases = made.options if isinstance(made, ex.Either) else (made,) if made else ()
        return self.anonymous_class(bases, child_of_type(node, "template_body")) or made

    # --- Packages, imports and exports

    def on_package_clause(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            with self.block(self.package_context(name_of(node))):
                self.visit(body)
            return
        # Of several clauses, each makes its package visible. The last one is the file's own.
        if self.package:
            self.scope.context.within = (ex.Import(self.package), *self.scope.context.within)
        self.package = ".".join(filter(None, (self.package, name_of(node))))
        self._packages.insert(0, self.package)

    def package_context(self, name: str) -> Context:
        context = self.scope.context
        namespace = ".".join(filter(None, (context.namespace or self.package, name)))
        return replace(context, namespace=namespace, within=(ex.Import(namespace), *context.within))

    def on_import_declaration(self, node: Node) -> None:
        for path, selector in imports_in(node):
            if selector is None:
                self._import(path[-1], path, node)
                continue
            for each in parts(selector) if selector.type == "namespace_selectors" else [selector]:
                if each.type in ("namespace_wildcard", "wildcard"):
                    self._import(WILDCARD, path, node)
                elif (alias := field_text(each, "alias")) != "_":
                    name = name_of(each) or text_of(each)
                    self._import(alias or name, [*path, name], node)

    on_export_declaration = on_import_declaration

    def _import(self, name: str, path: list[str], node: Node) -> None:
        if not path:
            return
        value, context = self._path(path), self.scope.context
        is_export = node.type == "export_declaration"
        if name == WILDCARD:
            self.use(Use.IMPORT, value, node)
            value = ex.AsValue(value)
        if is_export and name != WILDCARD:
            self.declare(name, Form.ALIAS, value)
        elif not (context.owner or context.is_local):
            self._imported[name] = value
            self.add_import(name, value, node, is_private=not is_export)
        elif name == WILDCARD:
            # The members of the enclosing type come first.
            own = 1 if context.owner else 0
            within = (*context.within[:own], self.share(value), *context.within[own:])
            self.scope.context = replace(context, within=within[:MAX_PATH])
        else:
            self.use(Use.IMPORT, value, node)
            self.scope.names[name] = self.scope.names[f"<{name}>"] = value

    def _path(self, names: list[str]) -> Expression:
        """At the top of a file, a name in lower case is taken for a package, so that no import waits for another."""
        first, context = names[0], self.scope.context
        value: Expression
        if context.owner or context.is_local or first[:1].isupper() or first == "_root_":
            value = self.lookup(first)
        else:
            packages = ",".join((context.namespace, *self._packages) if context.namespace else self._packages)
            value = self._imported.get(first) or ex.Attribute(ex.Import(packages), first)
        for name in names[1:MAX_PATH]:
            value = ex.Attribute(ex.AsValue(value), name)
        return value

    # --- Declarations. An object is a variable that holds the one instance of a type of its own, so it may share its
    # name with a class.

    def on_compilation_unit(self, node: Node) -> None:
        first = len(self.definitions)
        self.visit_children(node)
        self._add_constructors(self.definitions[first:])

    def _add_constructors(self, definitions: list[Definition]) -> None:
        """Where a class has a companion, calling its name calls `apply`, which by default makes an instance."""
        types = {(each.owner, each.namespace, each.name): each for each in definitions if each.form is Form.TYPE}
        constructors = {each.owner: each for each in reversed(definitions) if each.name == RULES.constructor}
        for (owner, namespace, name), made in types.items():
            if (companion := types.get((owner, namespace, name + _OF_OBJECT))) and made.key in constructors:
                instance = ex.Typed(ex.Defined(made.key), tuple(map(ex.Variable, made.type_parameters)))
                apply = replace(constructors[made.key], name="apply", key=made.key, owner=companion.key, value=instance)
                self.definitions.append(replace(apply, type_parameters=made.type_parameters))

    def on_package_object(self, node: Node) -> None:
        with self.block(self.package_context(name_of(node))):
            for base in self._bases(node):
                self.declare(WILDCARD, Form.ALIAS, base)
            self.visit_field(node, "body")

    def on_class_definition(self, node: Node) -> None:
        kind = "object" if node.type == "given_definition" else _KINDS.get(node.type, "class")
        body, outer = child_of_type(node, *_BODIES), self.own_instance()
        definition = self._define(kind, name_of(node) or given_name(node), node, body)
        with self.type_header(definition) as members:
            definition.type_parameters = self.type_parameters(node)
            parameters = [self.parameters(each) for each in children_of_type(node, "class_parameters", "parameters")]
            definition.bases = self._bases(node) or ((outer,) if node.type == "full_enum_case" else ())
            with self.block(members):
                self._class_parameters(node, parameters)
                first_member = len(self.definitions)
                self.visit(body)
        if kind == "object":
            self._name_instance(definition)
        elif has_modifier(node, "implicit") and parameters and parameters[0]:
            added = (each for each in self.definitions[first_member:] if each.owner == definition.key)
            self.definitions += [replace(each, extends=parameters[0][0].value) for each in added if each.is_symbol]

    on_trait_definition = on_enum_definition = on_object_definition = on_full_enum_case = on_class_definition

    def _name_instance(self, singleton: Definition) -> None:
        instance = ex.Typed(ex.Defined(singleton.key))
        self.definitions.append(replace(singleton, form=Form.VARIABLE, value=instance, bases=(), type_parameters=()))
        if singleton.is_local:
            self.scope.names[singleton.name] = instance
        singleton.name += _OF_OBJECT

    def _class_parameters(self, node: Node, parameters: list[tuple[Parameter, ...]]) -> None:
        is_case = node.type == "full_enum_case" or child_of_type(node, "case") is not None
        for listed, described in zip(children_of_type(node, "class_parameters"), parameters, strict=False):
            for each, parameter in zip(children_of_type(listed, "class_parameter"), described, strict=False):
                if is_case or child_of_type(each, "val", "var"):
                    self._define("field", parameter.name, each, None).value = self.local(parameter.name)
        first = parameters[0] if parameters else ()
        if node.type in ("class_definition", "full_enum_case"):
            self.declare(RULES.constructor, Form.FUNCTION).parameters = first
        if is_case and first:
            self.declare("copy", Form.FUNCTION, self.this())
            self.declare(EXTRACTED, Form.VARIABLE, ex.Tuple(tuple(each.value for each in first)))

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        """Later traits come first, and a self type last."""
        bases: list[Expression] = []
        clause = child_of_type(node, "extends_clause")
        for part in parts(clause) if clause else node.children_by_field_name("return_type")[:1]:
            if part.type != "arguments":
                bases += self.joined_types(part)
            elif bases:
                self.call(ex.TypeOf(bases[-1]), part, parts(part))
        return tuple(reversed(bases))

    def on_self_type(self, node: Node) -> None:
        name, *required = parts(node) or [node]
        self.scope.bind(text_of(name), self.this())
        if required and (other := self.visit(required[0])):
            self.scope.bind(text_of(name), ex.either((self.this(), other)))
            own, *outer = self.scope.context.within or [None]
            self.scope.context = replace(self.scope.context, within=(own, other, *outer))

    def on_simple_enum_case(self, node: Node) -> None:
        self._define("const", name_of(node), node, None).value = self.own_instance()

    def on_type_definition(self, node: Node) -> None:
        alias = self._define("type", name_of(node), node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.visit_field(child_of_type(node, "upper_bound") or node, "type")

    def on_extension_definition(self, node: Node) -> None:
        first = len(self.definitions)
        with self.block() as scope:
            self.type_parameters(node)
            receivers = [each for listed in children_of_type(node, "parameters") for each in self.parameters(listed)]
            for member in node.children_by_field_name("body"):
                self.visit(member)
        owner = scope.context.owner.key if scope.context.owner else ""
        for definition in self.definitions[first:]:
            if receivers and definition.owner == owner and definition.is_symbol and not definition.is_local:
                definition.extends = receivers[0].value

    def statements(self, statements: Sequence[Node]) -> Expression:
        """A local function may be called above its definition."""
        functions = {each.id: self._define_function(each) for each in statements if each.type == "function_definition"}
        value = None
        for statement in statements:
            if statement.id in functions:
                self._read_function(statement, functions[statement.id])
            else:
                value = self.visit(statement)
        return value

    def on_function_definition(self, node: Node) -> None:
        self._read_function(node, self._define_function(node))

    on_function_declaration = on_function_definition

    def _define_function(self, node: Node) -> Definition:
        function = self._define("fn", name_of(node), node, node.child_by_field_name("body"))
        annotations = {name_of(each) for each in children_of_type(node, "annotation")}
        is_set_up = function.name in _SET_UPS or not annotations.isdisjoint(SET_UP_ANNOTATIONS)
        self.mark_test(function, node, is_test=not annotations.isdisjoint(TEST_ANNOTATIONS), is_set_up=is_set_up)
        if function.name == "this":
            function.name = RULES.constructor
        return function

    def _read_function(self, node: Node, function: Definition) -> None:
        with self.inside(function):
            function.type_parameters = self.type_parameters(node)
            lists = [(self.parameters(each), is_implicit(each)) for each in children_of_type(node, "parameters")]
            written = [parameters for parameters, is_left_out in lists if not is_left_out]
            declared = self.visit_field(node, "return_type")
            result = self.visit_expecting(node.child_by_field_name("body"), declared)
        function.value = declared or result
        for parameters in written[:0:-1]:
            function.value = ex.Lambda(tuple(each.value for each in parameters), function.value)
        if written:
            function.parameters = written[0]
        else:
            function.form, function.runs_when_read = Form.VARIABLE, True

    def on_val_definition(self, node: Node) -> None:
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("name")
        value = node.child_by_field_name("value") or node.child_by_field_name("body")
        if pattern and pattern.type in ("tuple_pattern", "identifiers") and not self.scope.context.is_local:
            self._define_several(node, pattern, value)
            return
        if self.scope.context.is_local or (pattern and pattern.type != "identifier"):
            self.bind_pattern(pattern, found := self._initial_value(node, value))
            if pattern and pattern.type == "identifier":
                self.scope.bind(text_of(pattern).strip("`"), self.share(found))
            return
        variable = self._define_variable(text_of(pattern).strip("`") or given_name(node), node, value)
        with self.inside(variable):
            variable.value = self._initial_value(node, value)

    on_var_definition = on_val_declaration = on_var_declaration = on_val_definition

    def _define_several(self, node: Node, pattern: Node, value: Node | None) -> None:
        """`val (a, b) = pair` and `val a, b = each` make a member for each name."""
        self.bind_pattern(pattern, self._initial_value(node, value))
        for item in parts(pattern):
            name = text_of(item).partition(":")[0].strip()
            if name.isidentifier() and name in self.scope.names:
                self._define_variable(name, node, value).value = self.scope.names.pop(name)

    def _define_variable(self, name: str, node: Node, value: Node | None) -> Definition:
        kind = "property" if self.scope.context.owner else "var" if node.type.startswith("var") else "const"
        return self._define(kind, name, node, value)

    def _initial_value(self, node: Node, value: Node | None) -> Expression:
        declared = self.visit(node.child_by_field_name("type") or node.child_by_field_name("return_type"))
        found = self.visit_expecting(value, declared)
        return declared or found

    def on_given_definition(self, node: Node) -> None:
        if child_of_type(node, *_BODIES):
            self.on_class_definition(node)
        else:
            self.on_val_definition(node)

    def on_call_expression(self, node: Node) -> Expression:
        with spec_of(self, node) or nullcontext():
            return self._plain_call(node)

    def on_infix_expression(self, node: Node) -> Expression:
        if not (spec := spec_of(self, node)):
            return self._plain_infix(node)
        with spec:
            return self.visit_field(node, "right")

    def _define(self, kind: str, name: str, node: Node, body: Node | None) -> Definition:
        return self.define(kind, name, node, body, header=without(node, "annotation"))


READERS = {"scala": ScalaReader}
