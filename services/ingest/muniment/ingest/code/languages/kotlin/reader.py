"""The reader for Kotlin."""

import re
from collections.abc import Mapping
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Declarations, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.java.manifest import read_gradle
from muniment.ingest.code.languages.java.reader import SET_UP_ANNOTATIONS, TEST_ANNOTATIONS, imported
from muniment.ingest.code.languages.kotlin import jvm_names
from muniment.ingest.code.languages.kotlin.mask import masked, with_declarations_ended, with_line_breaks
from muniment.ingest.code.languages.kotlin.rules import RULES, file_class
from muniment.ingest.code.languages.kotlin.syntax import SYNTAX, has_modifier, name_of
from muniment.ingest.code.reading.narrowing import Narrowing, NarrowingReader
from muniment.ingest.code.reading.nodes import after, child_of_type, children_of_type, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND, Context
from muniment.ingest.code.reading.typed import TypedReader
from muniment.shared.outline import Outline

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
_STRING = builtin("String")
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_SCOPE_FUNCTIONS = frozenset({"apply", "run", "with", "buildString", "buildList"})
"""Their lambdas have a `this` of their own and no `it`."""


class KotlinReader(TypedReader, NarrowingReader):
    grammar = "kotlin"
    family = "jvm"
    syntax = SYNTAX
    has_overloads = True
    names = ("simple_identifier", "interpolated_identifier")
    literals: ClassVar[Mapping[str, str]] = {
        "integer_literal": "Int",
        "hex_literal": "Int",
        "long_literal": "Long",
        "real_literal": "Double",
        "boolean_literal": "Boolean",
        "character_literal": "Char",
    }
    nulls = ("null_literal",)
    callbacks = ("annotated_lambda", "lambda_literal", "anonymous_function")
    wrappers = ("parenthesized_expression", "prefix_expression", "postfix_expression", "function_body", "statements")
    blocks = ("control_structure_body",)
    skipped = ("line_comment", "multiline_comment", "label", "file_annotation")
    may_narrow = re.compile(rb"\bis\b")
    operators: ClassVar[Mapping[str, str]] = {"conjunction_expression": "&&", "disjunction_expression": "||"}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        if ended := with_declarations_ended(self.source, self.root):
            super().__init__(ended)
        self._called = ""

    # --- Types and parameters. Visiting a type gives some value of that type.

    def written_type(self, node: Node | None) -> Expression:
        return self.visit(child_of_type(node, *TYPES))

    def type_name(self, name: str) -> Expression:
        """What a name means as a type. Only enclosing types, and no other receivers, bring types into scope."""
        local = self.scope.get(name)
        if isinstance(local, ex.TypeOf) or (isinstance(local, ex.Defined) and local.key.startswith("class:")):
            return local
        return ex.Name(name, tuple(each for each in self.scope.context.within if isinstance(each, ex.Self)))

    def on_user_type(self, node: Node) -> Expression:
        first, *rest = [text_of(each) for each in parts(node) if each.type == "type_identifier"][:20] or [""]
        path = self.type_name(first)
        if isinstance(path, ex.TypeOf):
            return path.value
        for name in rest:
            path = ex.Attribute(path, name)
        self.use(Use.TYPE, path, node)
        return ex.Typed(path, self.type_arguments(node))

    def type_arguments(self, node: Node) -> tuple[Expression, ...]:
        return tuple(self.written_type(each) for each in parts(child_of_type(node, "type_arguments")))

    def on_nullable_type(self, node: Node) -> Expression:
        return self.written_type(node)

    on_parenthesized_type = on_not_nullable_type = on_receiver_type = on_parameter = on_nullable_type

    def on_function_type(self, node: Node) -> Expression:
        parameters = tuple(map(self.visit, parts(child_of_type(node, "function_type_parameters"))))
        return ex.Lambda(parameters, self.written_type(node), self.visit_field(node, "receiver"))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = parts(child_of_type(node, "type_parameters"))
        for parameter in parameters:
            self.scope.bind(name_of(parameter), ex.TypeOf(ex.Variable(name_of(parameter))))
        for parameter in (*parameters, *parts(child_of_type(node, "type_constraints"))):
            if bound := self.written_type(parameter):
                self.scope.bind(name_of(parameter), ex.TypeOf(ex.Variable(name_of(parameter), bound)))
        return tuple(map(name_of, parameters))

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        """Describe the parameters of a function, and bind them in the current scope."""
        parameters: list[Parameter] = []
        is_variadic = False
        for node in parts(listed):
            if node.type == "parameter_modifiers":
                is_variadic = "vararg" in text_of(node)
            elif node.type == "parameter":
                parameters.append(self.bind_parameter(Parameter(name_of(node), self.visit(node), False, is_variadic)))
                is_variadic = False
            elif parameters:
                self.visit_expecting(node, parameters[-1].value)
                parameters[-1] = Parameter(parameters[-1].name, parameters[-1].value, is_optional=True)
        return tuple(parameters)

    # --- Expressions

    def prepare(self, text: str) -> str:
        return with_line_breaks(text)

    def lookup(self, name: str) -> Expression:
        return super().lookup(name.strip("`"))

    def mask(self, source: bytes) -> bytes:
        return masked(source)

    def shape_of(self, callback: Node) -> Expression:
        if callback.type == "annotated_lambda":
            return ex.Keyword(ex.TRAILING, ex.Lambda())
        return ex.Keyword(name_of(callback), ex.Lambda()) if child_of_type(callback, "=") else ex.Lambda()

    def is_callback(self, argument: Node) -> bool:
        is_wrapped = argument.type == "value_argument" and argument.named_child_count
        return super().is_callback(argument.named_children[-1] if is_wrapped else argument)

    def on_annotated_lambda(self, node: Node) -> Expression:
        return ex.Keyword(ex.TRAILING, self.visit(child_of_type(node, "lambda_literal")))

    def on_string_literal(self, node: Node) -> Expression:
        self.visit_children(node)
        return _STRING

    def on_this_expression(self, node: Node) -> Expression:
        if label := name_of(node):
            named = (each for each in self.scope.context.within if ex.last_name(each) == label)
            return next(named, None)
        local = self.scope.get("this")
        return self.this() if local is UNBOUND else local

    def on_super_expression(self, node: Node) -> Expression:
        return self.written_type(node) or self.super()

    def callee(self, node: Node) -> tuple[Expression, Node]:
        suffix = child_of_type(node, "navigation_suffix")
        if suffix is None:
            return super().callee(node)
        receiver = self.visit(node.named_child(0))
        name = child_of_type(suffix, "simple_identifier")
        return (ex.Attribute(receiver, name_of(suffix)), name) if name else (None, suffix)

    def on_navigation_expression(self, node: Node) -> Expression:
        return self.visit_attribute(node) if child_of_type(node, "navigation_suffix") else self.visit_children(node)

    on_directly_assignable_expression = on_navigation_expression

    def on_call_expression(self, node: Node) -> Expression:
        function = node
        suffixes: list[Node] = []
        # The grammar reads `f(a) { b }` as two calls.
        while function.type == "call_expression" and len(suffixes) < 2 and (children := parts(function))[1:]:
            if suffixes and child_of_type(suffixes[0], "value_arguments"):
                break
            suffixes.insert(0, children[-1])
            function = children[0]
        if not suffixes:
            return self.visit_children(node)
        callee, name = self.callee(function)
        if function.type == "simple_identifier" and self._is_not_callable(callee):
            callee = self.free_name(text_of(function))
        arguments = [argument for suffix in suffixes for argument in self.arguments(suffix)]
        outer, self._called = self._called, text_of(name) if name.type == "simple_identifier" else ""
        result = self.call(callee, name, arguments, self.type_arguments(suffixes[0]))
        self._called = outer
        return result

    def arguments(self, node: Node | None) -> list[Node]:
        """The arguments in a node's parentheses, and the lambda after them."""
        trailing = child_of_type(node, "annotated_lambda")
        return [*parts(child_of_type(node, "value_arguments")), *([trailing] if trailing else [])]

    def _is_not_callable(self, local: Expression) -> bool:
        """Whether `val size = size()` has hidden a function's name, which stays callable."""
        return isinstance(local, ex.Call | ex.Typed) and ex.last_name(local) in ("", "String", "Int", "Boolean")

    def on_value_argument(self, node: Node) -> Expression:
        if value := after(node, "="):
            return ex.Keyword(name_of(node), self.visit(value))
        return self.visit_wrapper(node)

    def on_infix_expression(self, node: Node) -> Expression:
        match parts(node):
            case [left, name, right]:
                return self.call(ex.Attribute(self.visit(left), text_of(name)), name, [right])
        return self.visit_children(node)

    def on_additive_expression(self, node: Node) -> Expression:
        operator = child_of_type(node, *_OPERATORS)
        values = [self.visit(each) for each in parts(node)]
        if operator is None or len(values) != 2 or values[0] is None:
            return None
        if isinstance(values[0], ex.Typed) and isinstance(values[0].type, ex.Builtin):
            return values[0]
        method = ex.Attribute(ex.bounded(values[0]), _OPERATORS[operator.type])
        self.use(Use.FUNCTION, method, operator)
        return ex.Call(method, (values[1],))

    on_multiplicative_expression = on_additive_expression

    on_elvis_expression = Reader.visit_alternatives

    def on_as_expression(self, node: Node) -> Expression:
        self.visit(node.named_child(0))
        return self.written_type(node)

    def on_indexing_expression(self, node: Node) -> Expression:
        values = [self.visit(each) for each in parts(node)]
        return ex.Index(values[0]) if values and values[0] else None

    def on_callable_reference(self, node: Node) -> Expression:
        holder, name = child_of_type(node, "type_identifier"), child_of_type(node, "simple_identifier")
        receiver = self.lookup(text_of(holder)) if holder else None
        if name is None:
            self.use(Use.REFERENCE, receiver, node)
            return ex.FOREIGN
        function = ex.Attribute(receiver, text_of(name)) if holder else self.lookup(text_of(name))
        self.use(Use.FUNCTION, function, name)
        return ex.Lambda((), ex.Call(function))

    def on_lambda_literal(self, node: Node) -> Expression:
        expected, self.expected = self.share(self.expected), None
        declared = parts(child_of_type(node, "lambda_parameters"))
        context = self.lambda_context()
        receiver = expected and ex.Input(expected, ex.RECEIVER)
        if receiver:
            context.within = (receiver, *context.within)
        with self.block(context) as scope:
            if self._called in _SCOPE_FUNCTIONS:
                scope.bind("this", either((receiver, self.this())) if self._called == "run" else receiver)
            elif not declared:
                scope.bind("it", expected and ex.Input(expected, 0))
            for position, parameter in enumerate(declared):
                self.bind_variables(parameter, expected and ex.Input(expected, position))
            outer, self._called = self._called, ""
            result = self.visit(child_of_type(node, "statements"))
            self._called = outer
        return ex.Lambda((None,) * len(declared), self.share(result))

    def on_anonymous_function(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            parameters = self.parameters(child_of_type(node, "function_value_parameters"))
            result = self.visit(child_of_type(node, "function_body"))
        return ex.Lambda(tuple(parameter.value for parameter in parameters), self.written_type(node) or result)

    def bind_variables(self, node: Node | None, value: Expression) -> None:
        if node and node.type == "multi_variable_declaration":
            for position, variable in enumerate(parts(node)):
                self.bind_variables(variable, value and ex.Call(ex.Attribute(value, f"component{position + 1}")))
        elif node:
            self.scope.bind(name_of(node), self.written_type(node) or self.share(value))

    # --- Control flow, and the smart casts that conditions make

    def on_conjunction_expression(self, node: Node) -> Expression:
        with self.block() as scope:
            for operand in parts(node):
                self.visit(operand)
                scope.names.update(self.narrowing(operand, True) if operand.end_byte < node.end_byte else {})
        return builtin("Boolean")

    def on_for_statement(self, node: Node) -> None:
        iterable = self.visit(after(node, "in"))
        with self.block():
            variables = child_of_type(node, "variable_declaration", "multi_variable_declaration")
            self.bind_variables(variables, iterable and ex.Element(iterable))
            self.visit(child_of_type(node, "control_structure_body"))

    def on_if_expression(self, node: Node) -> Expression:
        condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        self.visit(condition)
        value = self.visit_if(consequence, condition, True)
        other = self.visit_if(node.child_by_field_name("alternative"), condition, False)
        if value == ex.NOTHING:
            self.scope.names.update(self.narrowing(condition, False))
        return either((value, other))

    def on_when_expression(self, node: Node) -> Expression:
        with self.block():
            subject = child_of_type(node, "when_subject")
            variable = child_of_type(subject, "variable_declaration")
            self.bind_variables(variable, self.visit(parts(subject)[-1] if parts(subject) else None))
            entries = (each for each in parts(node) if each.type == "when_entry")
            return either([self._when_entry(entry, name_of(variable or subject)) for entry in entries])

    def _when_entry(self, entry: Node, subject: str) -> Expression:
        conditions = [each.named_child(0) for each in parts(entry) if each.type == "when_condition"]
        for condition in conditions:
            self.visit(condition)
        only = conditions[0] if len(conditions) == 1 else None
        is_test = only is not None and only.type == "type_test" and child_of_type(only, "is")
        with self.block() as scope:
            scope.names.update({subject: self.written_type(only)} if is_test else self.narrowing(only, True))
            return self.visit(child_of_type(entry, "control_structure_body"))

    def on_try_expression(self, node: Node) -> Expression:
        with self.block():
            return next(iter([self.visit(each) for each in parts(node)]), None)

    def on_catch_block(self, node: Node) -> None:
        with self.block():
            self.bind_variables(node, None)
            self.visit(child_of_type(node, "statements"))

    def on_jump_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    def narrowed_by(self, test: Node) -> Narrowing:
        return self._smart_cast(test, "is")

    def narrowed_by_failing(self, test: Node) -> Narrowing:
        return self._smart_cast(test, "!is")

    def _smart_cast(self, test: Node, operator: str) -> Narrowing:
        subject = first_part(test) if test.type == "check_expression" and child_of_type(test, operator) else None
        is_plain = subject is not None and subject.type in ("simple_identifier", "this_expression")
        return {text_of(subject): self.written_type(test)} if is_plain else {}

    # --- Declarations

    def on_package_header(self, node: Node) -> None:
        self.package = text_of(child_of_type(node, "identifier")).replace("`", "")
        for annotation in children_of_type(node.parent, "file_annotation"):
            if name := jvm_names.written_name(text_of(annotation), "file"):
                self.definitions.append(file_class(name, self.package))

    def on_import_header(self, node: Node) -> None:
        path = text_of(child_of_type(node, "identifier")).replace("`", "").split(".")
        is_wildcard = child_of_type(node, "wildcard_import") is not None
        name = WILDCARD if is_wildcard else name_of(child_of_type(node, "import_alias")) or path[-1]
        self.add_import(name, imported(path, is_wildcard=is_wildcard), node)

    def on_source_file(self, node: Node) -> None:
        """The grammar puts a getter that has a line of its own beside its property, not in it."""
        children = parts(node)
        for position, child in enumerate(children):
            if child.type == "property_declaration":
                following = children[position + 1 : position + 3]
                while following and not all(each.type in ("getter", "setter") for each in following):
                    following.pop()
                self._property(child, following)
            elif child.type not in ("getter", "setter"):
                self.visit(child)

    on_class_body = on_enum_class_body = on_source_file

    def on_class_declaration(self, node: Node) -> None:
        body = child_of_type(node, "class_body", "enum_class_body")
        keyword = child_of_type(node, "interface", "enum", "object")
        definition = self._define(keyword.type if keyword else "class", name_of(node), node, body)
        context = self.context_of(definition)
        # A type's own members are not in scope in its header.
        with self.block(replace(context, within=self.scope.context.within)):
            self.visit(child_of_type(node, "modifiers"))
            definition.type_parameters = self.type_parameters(node)
            with self.block(context):
                parameters = self._primary_constructor(
                    child_of_type(node, "primary_constructor"), has_modifier(node, "data")
                )
            self.scope.names.update((f"<{parameter.name}>", parameter.value) for parameter in parameters)
            definition.bases = self._bases(node)
            first_member = len(self.definitions)
            with self.block(context):
                self.visit(body)
                self._add_implied(node, definition, self.definitions[first_member:])

    on_object_declaration = on_class_declaration

    def on_companion_object(self, node: Node) -> None:
        """Its members are read as the class's own, which is how they are called."""
        if owner := self.scope.context.owner:
            self.declare(name_of(node) or "Companion", Form.ALIAS, ex.Defined(owner.key))
        self._bases(node)
        self.visit(child_of_type(node, "class_body"))

    def on_object_literal(self, node: Node) -> Expression:
        return self.anonymous_class(self._bases(node), child_of_type(node, "class_body"))

    def on_enum_entry(self, node: Node) -> None:
        body = child_of_type(node, "class_body")
        entry = self._define("const", name_of(node), node, body)
        entry.value = self.own_instance()
        with self.inside(entry):
            self.visit(child_of_type(node, "value_arguments"))
            self.anonymous_class((entry.value,), body)

    def on_type_alias(self, node: Node) -> None:
        alias = self._define("type", name_of(node), node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.written_type(node)

    def on_function_declaration(self, node: Node) -> None:
        body = child_of_type(node, "function_body")
        function = self._define("fn", name_of(node), node, body)
        annotations = {text_of(each).lstrip("@").partition("(")[0] for each in parts(child_of_type(node, "modifiers"))}
        is_test, is_set_up = bool(annotations & TEST_ANNOTATIONS), bool(annotations & SET_UP_ANNOTATIONS)
        self.mark_test(function, node, is_test=is_test, is_set_up=is_set_up)
        with self.inside(function):
            self._read_header(node, function)
            function.parameters = self.parameters(child_of_type(node, "function_value_parameters"))
            declared = self.written_type(node)
            if body and (expression := after(body, "=")):
                result = self.visit_expecting(expression, declared)
            else:
                self.visit(body)
                result = builtin("Unit")
            function.value = declared or result
        self.definitions += jvm_names.of_function(function, node)

    def on_secondary_constructor(self, node: Node) -> None:
        owner, body = self.scope.context.owner, child_of_type(node, "{")
        constructor = self._define("fn", "constructor", node, body)
        constructor.name = RULES.constructor
        with self.inside(constructor):
            constructor.parameters = self.parameters(child_of_type(node, "function_value_parameters"))
            if owner and (delegation := child_of_type(node, "constructor_delegation_call")):
                made = self.this() if child_of_type(delegation, "this") else next(iter(owner.bases), None)
                self.call(ex.TypeOf(made), delegation, self.arguments(delegation))
            self.visit(child_of_type(node, "statements"))

    def on_anonymous_initializer(self, node: Node) -> None:
        with self.block(self.lambda_context()):
            self._bind_constructor_parameters()
            self.visit_children(node)

    def on_property_declaration(self, node: Node) -> None:
        self._property(node, [])

    def _property(self, node: Node, accessors: list[Node]) -> None:
        variable = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        if self.scope.context.is_local:
            self.bind_variables(variable, self._initial_value(node))
            return
        kind = "const" if has_modifier(node, "const") else "field" if self.scope.context.owner else "var"
        body = after(node, "=") or child_of_type(node, "getter", "property_delegate")
        field = self._define(kind, name_of(variable), node, body, accessors[-1] if accessors else None)
        with self.inside(field):
            self._read_header(node, field)
            with self.block():
                self._bind_constructor_parameters()
                value = self._initial_value(node)
            field.value = self.written_type(variable) or value
            for accessor in (*parts(node), *accessors):
                if accessor.type in ("getter", "setter"):
                    self._accessor(accessor, field)
        self.definitions += jvm_names.of_property(field, [node, *accessors])

    def _initial_value(self, node: Node) -> Expression:
        if delegate := child_of_type(node, "property_delegate"):
            return ex.Attribute(self.visit_wrapper(delegate), "value")
        return self.visit_expecting(after(node, "="), self.written_type(child_of_type(node, "variable_declaration")))

    def _accessor(self, node: Node, field: Definition) -> None:
        with self.block() as scope:
            scope.bind("field", field.value)
            if parameter := child_of_type(node, "parameter_with_optional_type"):
                scope.bind(name_of(parameter), field.value)
            result = self.visit(child_of_type(node, "function_body"))
        if node.type == "getter":
            field.value = field.value or result

    def _define(self, kind: str, name: str, node: Node, body: Node | None, last: Node | None = None) -> Definition:
        modifiers = child_of_type(node, "modifiers")
        words = (each for each in parts(modifiers) if each.type != "annotation")
        header = next(words, modifiers.next_sibling) if modifiers else node
        definition = self.define(kind, name, node, body, header=header, last=last)
        definition.is_private = not definition.owner and has_modifier(node, "private")
        # Each platform has an `actual` version of what common code expects, and may add members to a class.
        definition.is_variant = has_modifier(node, "actual")
        definition.is_open = definition.form is Form.TYPE and (definition.is_variant or has_modifier(node, "expect"))
        return definition

    def _read_header(self, node: Node, definition: Definition) -> None:
        """Read the annotations, type parameters and receiver of a function or property, from inside it."""
        self.visit(child_of_type(node, "modifiers"))
        definition.type_parameters = self.type_parameters(node)
        if receiver := node.child_by_field_name("receiver"):
            definition.extends = self.visit(receiver)
            definition.needs_import = True
            definition.is_local = False
            this = ex.Self(definition.key)
            context: Context = self.scope.context
            context.self_key, context.within = definition.key, (this, *context.within)

    def _primary_constructor(self, node: Node | None, is_data: bool) -> list[Parameter]:
        """Define the properties that it declares, and return its other parameters."""
        parameters, plain = [], []
        for position, each in enumerate(child for child in parts(node) if child.type == "class_parameter"):
            default = after(each, "=")
            self.visit(default)
            parameter = Parameter(
                name_of(each), self.written_type(each), default is not None, has_modifier(each, "vararg")
            )
            parameters.append(parameter)
            if child_of_type(each, "binding_pattern_kind"):
                field = self._define("field", parameter.name, each, default)
                field.value = parameter.value
                self.definitions += jvm_names.of_property(field, [each])
            else:
                plain.append(parameter)
            if is_data:
                self.declare(f"component{position + 1}", Form.FUNCTION, parameter.value)
        if node:
            self.declare(RULES.constructor, Form.FUNCTION).parameters = tuple(parameters)
        return plain

    def _bind_constructor_parameters(self) -> None:
        """Only initializers see the constructor's plain parameters, so these wait under a marked name."""
        scope = self.scope.parent
        while scope and (scope.context.owner or scope.context is self.scope.context):
            self.scope.names.update((name[1:-1], value) for name, value in scope.names.items() if name[:1] == "<")
            scope = scope.parent

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        bases = []
        with self.block(self.lambda_context()):
            self._bind_constructor_parameters()
            for specifier in (each for each in parts(node) if each.type == "delegation_specifier"):
                detail = child_of_type(specifier, "constructor_invocation", "explicit_delegation") or specifier
                bases.append(self.written_type(detail))
                self.visit(after(detail, "by"))
                if detail.type == "constructor_invocation":
                    self.call(ex.TypeOf(bases[-1]), detail, self.arguments(detail))
        return tuple(bases)

    def _add_implied(self, node: Node, definition: Definition, members: list[Definition]) -> None:
        """Add the members that the compiler writes."""
        instance = ex.Typed(ex.Defined(definition.key))
        if node.type == "object_declaration":
            self.declare("INSTANCE", Form.VARIABLE, instance)
        if has_modifier(node, "data"):
            self.declare("copy", Form.FUNCTION, self.this())
        if child_of_type(node, "enum"):
            self.declare("values", Form.FUNCTION, builtin("Array", instance))
            self.declare("entries", Form.VARIABLE, builtin("List", instance))
            self.declare("valueOf", Form.FUNCTION, instance)
        if child_of_type(node, "fun"):
            methods = [each for each in members if each.form is Form.FUNCTION and each.owner == definition.key]
            self.definitions += [replace(method, name=RULES.call_member, key="") for method in methods[:1]]


class GradleScriptReader(KotlinReader):
    """A build script is code and a manifest at once."""

    def read(self) -> tuple[Declarations, Outline]:
        declarations, outline = super().read()
        declarations.settings = read_gradle(self.source.decode())
        return declarations, outline


READERS = {"kotlin": KotlinReader, "gradle-kotlin": GradleScriptReader}
