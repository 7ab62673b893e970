"""The reader for C#."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.csharp import razor
from muniment.ingest.code.languages.csharp.manifest import read_project
from muniment.ingest.code.languages.csharp.rules import (
    CODE_BEHIND,
    COMPONENT_SUFFIX,
    COMPONENT_TYPE,
    GLOBAL_USINGS,
    HAS_GLOBAL_USINGS,
    RULES,
    enclosing,
)
from muniment.ingest.code.languages.csharp.syntax import (
    SYNTAX,
    attribute_names,
    body_of,
    function_name,
    has_modifier,
    lambda_parameters,
    plain_name,
    type_names,
    with_arity,
)
from muniment.ingest.code.reading.branches import with_all_branches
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
from muniment.ingest.code.reading.typed import RESULT, TypedReader, attributes

_KEYWORD_TYPES = {"int": "Int32", "long": "Int64", "bool": "Boolean", "float": "Single"}
_NAMES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_BOOLEAN, _STRING = builtin("Boolean"), builtin("String")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"})
_LAMBDAS = ("lambda_expression", "anonymous_method_expression")
_CHECKED = "<checked>"
"""The local that holds what stands before `?.`."""
_TESTS = ("Fact", "Theory", "Test", "TestCase", "TestCaseSource", "TestMethod")
_SET_UPS = ("SetUp", "TearDown", "TestInitialize", "TestCleanup", "ClassInitialize")
_NAMESPACES = ("namespace_declaration", "file_scoped_namespace_declaration")
_DIRECTIVES = ("using_directive", "extern_alias_directive", "global_attribute")


class CSharpReader(TypedReader):
    array_type = "Array`1"
    grammar = "csharp"
    family = "dotnet"
    syntax = SYNTAX
    has_overloads = True
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal"), "String"),
        "integer_literal": "Int32",
        "real_literal": "Double",
        "boolean_literal": "Boolean",
        "character_literal": "Char",
    }
    nulls = ("null_literal",)
    callbacks = (*_LAMBDAS, "implicit_object_creation_expression", "declaration_expression")
    wrappers = (
        *("parenthesized_expression", "prefix_unary_expression", "postfix_unary_expression", "checked_expression"),
        *("collection_element", "expression_element", "ref_expression", "attribute_argument", "select_clause"),
    )
    blocks = ("for_statement", "using_statement", "catch_clause", "query_expression")
    skipped = ("comment", "modifier", "implicit_type", "goto_statement")

    # --- Types, parameters and patterns

    def type_value(self, node: Node | None) -> Expression:
        """Some value of a type. The grammar gives a type's name the same node as a variable's."""
        if node is None or node.type not in _NAMES:
            return self.visit(node)
        names = type_names(node)
        if names == ["dynamic"]:
            return None
        path = self.dotted_type(names) if names[0] else attributes(ex.Import(""), names[1:])
        return self.named_type(path, node, self.type_arguments(node.child_by_field_name("name") or node))

    def written_type(self, node: Node) -> Expression:
        return self.type_value(node.child_by_field_name("type"))

    on_nullable_type = on_ref_type = on_scoped_type = on_pointer_type = on_type_parameter_constraint = written_type

    on_default_expression = on_type_pattern = written_type

    def type_arguments(self, name: Node) -> tuple[Expression, ...]:
        if name.type != "generic_name":
            return ()
        return tuple(map(self.type_value, parts(child_of_type(name, "type_argument_list"))))

    def on_generic_name(self, node: Node) -> Expression:
        return ex.TypeOf(self.type_value(node))

    on_qualified_name = on_alias_qualified_name = on_generic_name

    def on_predefined_type(self, node: Node) -> Expression:
        return builtin(_KEYWORD_TYPES.get(text_of(node), text_of(node).title()))

    def on_array_type(self, node: Node) -> Expression:
        self.visit_field(node, "rank")
        return builtin(self.array_type, self.written_type(node))

    def on_tuple_type(self, node: Node) -> Expression:
        return ex.Record(tuple(ex.Keyword(field_text(each, "name"), self.written_type(each)) for each in parts(node)))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        names = (field_text(each, "name") for each in parts(child_of_type(node, "type_parameter_list")))
        clauses = children_of_type(node, "type_parameter_constraints_clause")
        bounds = ((text_of(first_part(clause)), bound) for clause in clauses for bound in parts(clause)[1:])
        return self.bind_type_parameters(names, bounds)

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        """Describe the parameters, and bind them in the current scope."""
        parameters = []
        for node in children_of_type(listed, "parameter"):
            default = after(node, "=")
            parameters.append(Parameter(field_text(node, "name"), self.written_type(node), default is not None))
            self.visit(default)
        # The grammar gives a `params` parameter no node of its own.
        if listed and (name := field_text(listed, "name")):
            many = self.written_type(listed)
            one = many.arguments[0] if isinstance(many, ex.Typed) and many.arguments else None
            parameters.append(Parameter(name, one, is_variadic=True))
        return tuple(map(self.bind_parameter, parameters))

    def bind_variables(self, node: Node | None, value: Expression) -> None:
        """Declare a variable, or several that take a tuple apart."""
        if node is None:
            return
        if node.type in ("parenthesized_variable_designation", "tuple_pattern", "tuple_expression"):
            for position, part in enumerate(parts(node)):
                self.bind_variables(part, value and ex.Index(value, position))
        elif node.type == "argument":
            self.bind_variables(first_part(node), value)
        elif node.type == "declaration_expression":
            self.bind_variables(parts(node)[-1], self.written_type(node) or value)
        elif node.type == "identifier":
            self.scope.bind(text_of(node), self.share(value))
        else:
            self.visit(node)

    def match_pattern(self, node: Node | None, subject: Expression) -> None:
        if node is None:
            return
        if node.type not in ("declaration_pattern", "recursive_pattern", "var_pattern"):
            self.visit(node)
            return
        value = self.written_type(node) or subject
        for clause in children_of_type(node, "property_pattern_clause", "positional_pattern_clause"):
            for part in parts(clause):
                member = first_part(part) if child_of_type(part, ":") else None
                held = attributes(value, text_of(member).split(".")) if member and value else None
                self.match_pattern(next(reversed(parts(part)), None), held)
        self.bind_variables(node.child_by_field_name("name"), value)

    def on_declaration_pattern(self, node: Node) -> None:
        self.match_pattern(node, None)

    on_recursive_pattern = on_var_pattern = on_declaration_pattern

    # --- Expressions and statements

    def mask(self, source: bytes) -> bytes:
        return with_all_branches(source, (b";", b"}", b",", b"]"))

    def on_this(self, node: Node) -> Expression:
        return self.this()

    def on_base(self, node: Node) -> Expression:
        return self.super()

    def callee(self, node: Node) -> tuple[Expression, Node]:
        if node.type == "generic_name":
            return self.lookup(plain_name(node)), node
        if node.type == "member_access_expression":
            receiver = self.visit_field(node, "expression")
        elif node.type == "member_binding_expression":
            receiver = self.local(_CHECKED)
        else:
            return super().callee(node)
        name = node.child_by_field_name("name")
        return (ex.Attribute(receiver, plain_name(name)), name) if name else (None, node)

    def on_member_access_expression(self, node: Node) -> Expression:
        return self.visit_attribute(node)

    on_member_binding_expression = on_member_access_expression

    def on_conditional_access_expression(self, node: Node) -> Expression:
        checked = self.visit_field(node, "condition")
        outer, self.scope.names[_CHECKED] = self.local(_CHECKED), checked
        value = self.visit(after(node, "?"))
        self.scope.names[_CHECKED] = outer
        return value

    def on_invocation_expression(self, node: Node) -> Expression:
        function, arguments = node.child_by_field_name("function"), parts(node.child_by_field_name("arguments"))
        if function is None:
            return self.visit_children(node)
        callee, name = self.callee(function)
        if isinstance(callee, ex.Name) and callee.name == "nameof":
            self.visit_field(node, "arguments")
            return _STRING
        return self.call(callee, name, arguments, self.type_arguments(name))

    def is_callback(self, argument: Node) -> bool:
        is_wrapped = argument.type == "argument" and argument.named_child_count
        return super().is_callback(argument.named_children[-1] if is_wrapped else argument)

    def shape_of(self, callback: Node) -> Expression:
        value = callback.named_children[-1] if callback.type == "argument" else callback
        shape = ex.Lambda((None,) * len(lambda_parameters(value))) if value.type in _LAMBDAS else None
        return ex.Keyword(name, shape) if (name := field_text(callback, "name")) else shape

    def on_argument(self, node: Node) -> Expression:
        value = self.visit(node.child(node.child_count - 1)) if node.child_count else None
        return ex.Keyword(name, value) if (name := field_text(node, "name")) else value

    def on_declaration_expression(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        self.bind_variables(node, expected)
        return self.written_type(node)

    def on_lambda_expression(self, node: Node) -> Expression:
        parameters = lambda_parameters(node)

        def read(expected: Callable[[int], Expression]) -> Expression:
            for position, each in enumerate(parameters):
                name = field_text(each, "name") or text_of(each)
                self.scope.bind(name, self.written_type(each) or expected(position))
            return self.visit(node.child_by_field_name("body") or child_of_type(node, "block"))

        return self.read_lambda(read, len(parameters))

    on_anonymous_method_expression = on_lambda_expression

    def on_object_creation_expression(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        named = node.child_by_field_name("type")
        made = self.type_value(named) if named else self.share(expected)
        if made and not (named and named.type == "array_type"):
            self.call(ex.TypeOf(made), named or node, parts(child_of_type(node, "argument_list")))
        else:
            self.visit(child_of_type(node, "argument_list"))
        self._initialize(parts(child_of_type(node, "initializer_expression")), made)
        return made

    on_implicit_object_creation_expression = on_object_creation_expression

    def _initialize(self, entries: list[Node], made: Expression) -> None:
        for entry in entries:
            is_member = entry.type in ("assignment_expression", "with_initializer")
            if is_member and (name := first_part(entry)) and name.type == "identifier":
                member = made and ex.Attribute(made, text_of(name))
                self.use(Use.REFERENCE, member, name)
                self.visit_expecting(parts(entry)[-1], member)
            elif made and not is_member and ex.last_name(made) != self.array_type:
                items = parts(entry) if entry.type == "initializer_expression" else [entry]
                self.call(ex.Attribute(made, "Add"), entry, items)
            else:
                self.visit_expecting(entry, made and ex.Element(made))

    def on_with_expression(self, node: Node) -> Expression:
        value = self.visit(node.child(0))
        self._initialize(children_of_type(node, "with_initializer"), value)
        return value

    def on_array_creation_expression(self, node: Node) -> Expression:
        made = self.written_type(node)
        self._initialize(parts(child_of_type(node, "initializer_expression")), made)
        return made

    def on_collection_expression(self, node: Node) -> Expression:
        items = [self.visit(each) for each in parts(child_of_type(node, "initializer_expression") or node)]
        return builtin(self.array_type, items[0] if items else None)

    on_implicit_array_creation_expression = on_collection_expression

    def on_anonymous_object_creation_expression(self, node: Node) -> Expression:
        fields, name = [], ""
        for part in parts(node):
            if (following := part.next_sibling) and following.type == "=":
                name = text_of(part)
            else:
                value = self.visit(part)
                fields.append(ex.Keyword(name or text_of(part).rpartition(".")[2][:80], value))
                name = ""
        return ex.Record(tuple(fields))

    def on_tuple_expression(self, node: Node) -> Expression:
        items = map(self.visit, parts(node))
        return ex.Record(tuple(item if isinstance(item, ex.Keyword) else ex.Keyword("", item) for item in items))

    def on_interpolated_string_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return _STRING

    def on_typeof_expression(self, node: Node) -> Expression:
        self.written_type(node)
        return builtin("Type")

    def on_cast_expression(self, node: Node) -> Expression:
        cast = self.written_type(node)
        self.visit_expecting(node.child_by_field_name("value"), cast)
        return cast

    def on_as_expression(self, node: Node) -> Expression:
        self.visit_field(node, "left")
        tested = self.type_value(node.child_by_field_name("right"))
        return tested if node.type == "as_expression" else _BOOLEAN

    on_is_expression = on_as_expression

    def on_is_pattern_expression(self, node: Node) -> Expression:
        self.match_pattern(node.child_by_field_name("pattern"), self.visit_field(node, "expression"))
        return _BOOLEAN

    def on_await_expression(self, node: Node) -> Expression:
        return ex.Unwrap(self.visit_wrapper(node))

    def on_element_access_expression(self, node: Node) -> Expression:
        if node.type == "element_binding_expression":
            self.visit_children(node)
            return ex.Index(self.local(_CHECKED))
        self.visit_field(node, "subscript")
        return ex.Index(self.visit_field(node, "expression"))

    on_element_binding_expression = on_element_access_expression

    on_conditional_expression = Reader.visit_conditional

    def on_binary_expression(self, node: Node) -> Expression:
        left, operator = self.visit_field(node, "left"), field_text(node, "operator")
        right = self.visit_expecting(node.child_by_field_name("right"), left)
        if operator == "??":
            return left or right
        return (_STRING if right == _STRING else left) if operator in _ARITHMETIC else _BOOLEAN

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    def on_assignment_expression(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type in ("declaration_expression", "tuple_expression") and b" " in (left.text or b""):
            self.bind_variables(left, self.visit(right))
            return None
        target = self.visit(left)
        self.visit_expecting(right, target)
        return target

    def on_switch_expression(self, node: Node) -> Expression:
        subject, results = self.visit(node.child(0)), []
        for arm in children_of_type(node, "switch_expression_arm"):
            with self.block():
                self.match_pattern(first_part(arm), subject)
                self.visit(child_of_type(arm, "when_clause"))
                results.append(self.visit(after(arm, "=>")))
        return either(results)

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.written_type(node)
        for declarator in children_of_type(node, "variable_declarator"):
            value = self.visit_expecting(after(declarator, "="), declared)
            self.bind_variables(first_part(declarator), declared or value)

    def on_foreach_statement(self, node: Node) -> None:
        element = ex.Element(self.visit_field(node, "right"))
        with self.block():
            self.bind_variables(node.child_by_field_name("left"), self.written_type(node) or element)
            self.visit_field(node, "body")

    def on_catch_declaration(self, node: Node) -> None:
        self.bind_variables(node.child_by_field_name("name"), self.written_type(node))

    def on_from_clause(self, node: Node) -> None:
        element = ex.Element(self.visit(after(node, "in")))
        self.bind_variables(node.child_by_field_name("name"), self.written_type(node) or element)
        self.visit(after(node, "on"))
        self.visit(after(node, "equals"))

    on_join_clause = on_from_clause

    def on_let_clause(self, node: Node) -> None:
        self.bind_variables(node.child_by_field_name("name"), self.visit(after(node, "=")))

    def on_return_statement(self, node: Node) -> None:
        self.visit_returned(node)

    on_arrow_expression_clause = on_return_statement

    # --- Declarations

    def on_compilation_unit(self, node: Node) -> None:
        declarations = [each for each in parts(node) if each.type not in _DIRECTIVES]
        if declarations and all(each.type in _NAMESPACES for each in declarations):
            self.package = field_text(declarations[0], "name")
        statements = children_of_type(node, "global_statement")
        for child in parts(node):
            if child.type != "global_statement":
                self.visit(child)
        self._statements([statement for each in statements for statement in parts(each)])

    def on_namespace_declaration(self, node: Node) -> None:
        with self.block(self.namespace_context(field_text(node, "name"))):
            for child in parts(node)[1:]:
                self.visit(child)

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node) -> None:
        if not (target := next(reversed(parts(node)), None)):
            return
        names, alias = type_names(target), field_text(node, "name") if child_of_type(node, "=") else ""
        outer = enclosing(self.scope.context.namespace if names[0] else "")
        names = [name for name in names if name]
        value: Expression
        if alias or child_of_type(node, "static"):
            value = attributes(ex.Import(",".join(outer)), names)
        else:
            value = ex.Import(",".join(".".join(filter(None, (space, *names))) for space in outer))
        is_global = child_of_type(node, "global") is not None
        self.add_import(alias or WILDCARD, value, node, is_private=not is_global)
        if is_global:
            self.definitions[-1].namespace = GLOBAL_USINGS
            self.declare("", Form.ALIAS).namespace = HAS_GLOBAL_USINGS

    def on_class_declaration(self, node: Node) -> None:
        kind = node.type.removesuffix("_declaration").replace("record", "class")
        body = node.child_by_field_name("body")
        definition = self._define(kind, field_text(node, "name"), node, body)
        definition.is_open = has_modifier(node, "partial")
        definition.is_private = has_modifier(node, "file")
        with self.type_header(definition) as members:
            self._attributes(node)
            definition.type_parameters = self.type_parameters(node)
            definition.name = with_arity(definition.name, len(definition.type_parameters))
            listed = child_of_type(node, "parameter_list")
            parameters = self.parameters(listed)
            definition.bases = (builtin("Enum"),) if kind == "enum" else self._bases(child_of_type(node, "base_list"))
            with self.block(members):
                if listed:
                    self.declare(RULES.constructor, Form.FUNCTION).parameters = parameters
                if node.type == "record_declaration":
                    for each, parameter in zip(children_of_type(listed, "parameter"), parameters, strict=False):
                        self._define("property", parameter.name, each, None).value = parameter.value
                self.visit(body)

    on_struct_declaration = on_interface_declaration = on_class_declaration

    on_record_declaration = on_enum_declaration = on_class_declaration

    def on_delegate_declaration(self, node: Node) -> None:
        alias = self._define("type", field_text(node, "name"), node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.name = with_arity(alias.name, len(alias.type_parameters))
            parameters = self.parameters(node.child_by_field_name("parameters"))
            alias.value = ex.Lambda(tuple(each.value for each in parameters), self.written_type(node))

    def on_enum_member_declaration(self, node: Node) -> None:
        member = self._define("const", field_text(node, "name"), node, None)
        member.value = self.own_instance()
        with self.inside(member):
            self.visit_field(node, "value")

    def on_method_declaration(self, node: Node) -> None:
        method = self._define("fn", function_name(node), node, body_of(node))
        names = attribute_names(node)
        is_constructor = node.type == "constructor_declaration"
        is_test = any(name.endswith(_TESTS) for name in names)
        self.mark_test(method, node, is_test=is_test, is_set_up=any(name.endswith(_SET_UPS) for name in names))
        self._read_function(node, method)
        if is_constructor:
            method.name = "<static>" if has_modifier(node, "static") else RULES.constructor
        listed = node.child_by_field_name("parameters")
        if (first := first_part(listed)) and has_modifier(first, "this") and method.parameters:
            self._add_extension(replace(method, parameters=method.parameters[1:]), method.parameters[0].value)

    on_constructor_declaration = on_destructor_declaration = on_indexer_declaration = on_method_declaration

    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration

    def on_extension_declaration(self, node: Node) -> None:
        receiver, first = child_of_type(node, "receiver_parameter"), len(self.definitions)
        with self.block() as scope:
            self.type_parameters(node)
            extended = receiver and self.written_type(receiver)
            scope.bind(field_text(receiver or node, "name"), extended)
            self.visit(child_of_type(node, "extension_body"))
        for member in self.definitions[first:]:
            if member.owner == scope.context.self_key:
                self._add_extension(member, extended)

    def _add_extension(self, member: Definition, extended: Expression) -> None:
        """It stays a static member of its class, and is also called on values of the extended type."""
        self.definitions.append(replace(member, owner="", extends=extended, needs_import=True))

    def _read_function(self, node: Node, function: Definition) -> None:
        with self.inside(function) as scope:
            self._attributes(node)
            function.type_parameters = self.type_parameters(node)
            function.parameters = self.parameters(node.child_by_field_name("parameters"))
            function.value = self.type_value(node.child_by_field_name("returns") or node.child_by_field_name("type"))
            function.is_declaration = has_modifier(node, "partial") and body_of(node) is None
            scope.names[RESULT] = function.value and ex.Unwrap(function.value)
            self.visit(child_of_type(node, "constructor_initializer"))
            self.visit(body_of(node))

    def on_constructor_initializer(self, node: Node) -> None:
        made = self.delegated_type(is_base=child_of_type(node, "base") is not None)
        self.call(made, node, parts(child_of_type(node, "argument_list")))

    def on_block(self, node: Node) -> None:
        self._statements(parts(node))

    def _statements(self, statements: list[Node]) -> None:
        """A local function may be called above its definition."""
        with self.block(None if self.scope.context.is_local else self.lambda_context()):
            functions = {
                each.id: self._define("fn", field_text(each, "name"), each, body_of(each))
                for each in statements
                if each.type == "local_function_statement"
            }
            for statement in statements:
                if statement.id in functions:
                    self._read_function(statement, functions[statement.id])
                else:
                    self.visit(statement)

    def on_property_declaration(self, node: Node) -> None:
        member = self._define("property", field_text(node, "name"), node, body_of(node))
        with self.inside(member) as scope:
            self._attributes(node)
            member.value = scope.names[RESULT] = scope.names["value"] = self.written_type(node)
            self.visit_field(node, "accessors")
            self.visit_expecting(node.child_by_field_name("value"), member.value)

    on_event_declaration = on_property_declaration

    def on_field_declaration(self, node: Node) -> None:
        declaration = child_of_type(node, "variable_declaration")
        declarators = children_of_type(declaration, "variable_declarator")
        is_constant = has_modifier(node, "const") or (has_modifier(node, "static") and has_modifier(node, "readonly"))
        for declarator in declarators:
            span, value = node if len(declarators) == 1 else declarator, after(declarator, "=")
            field = self._define("const" if is_constant else "field", field_text(declarator, "name"), span, value)
            with self.inside(field):
                self._attributes(node)
                field.value = declaration and self.written_type(declaration)
                self.visit_expecting(value, field.value)

    on_event_field_declaration = on_field_declaration

    def on_attribute(self, node: Node) -> None:
        *outer, name = type_names(node.child_by_field_name("name")) or [""]
        self.use(Use.TYPE, self.dotted_type([*outer, name.removesuffix("Attribute") + "Attribute"]), node)
        self.visit(child_of_type(node, "attribute_argument_list"))

    def _attributes(self, node: Node) -> None:
        for listed in children_of_type(node, "attribute_list"):
            self.visit(listed)

    def _bases(self, listed: Node | None) -> tuple[Expression, ...]:
        bases: list[Expression] = []
        for part in parts(listed):
            if part.type != "argument_list":
                is_called = part.type == "primary_constructor_base_type"
                bases.append(self.written_type(part) if is_called else self.type_value(part))
            if bases and (arguments := part if part.type == "argument_list" else child_of_type(part, "argument_list")):
                self.call(ex.TypeOf(bases[-1]), arguments, parts(arguments))
        return tuple(bases)

    def _define(self, kind: str, name: str, node: Node, body: Node | None) -> Definition:
        return self.define(kind, name.removeprefix("@"), node, body, header=without(node, "attribute_list"))


class RazorReader(CSharpReader):
    """The class has no symbol, since its name is that of the file. The uses in its markup are the file's."""

    def prepare(self, text: str) -> str:
        return razor.as_csharp(text)

    def on_class_declaration(self, node: Node) -> None:
        if field_text(node, "name") != razor.COMPONENT:
            super().on_class_declaration(node)
            return
        written = self._bases(child_of_type(node, "base_list"))
        component = self.anonymous_type((ex.Typed(ex.Name(CODE_BEHIND)), *written))
        self.declare(COMPONENT_TYPE, Form.ALIAS, ex.Defined(component.key)).is_private = True
        with self.inside(component):
            self.visit_field(node, "body")

    def on_using_directive(self, node: Node) -> None:
        """The files below an `_Imports.razor` take in its usings."""
        first = len(self.definitions)
        super().on_using_directive(node)
        imports = self.definitions[first:]
        self.definitions += [replace(each, namespace=GLOBAL_USINGS, is_private=False) for each in imports]

    def on_method_declaration(self, node: Node) -> None:
        if field_text(node, "name") == razor.MARKUP:
            self.visit(body_of(node))
        else:
            super().on_method_declaration(node)

    def call(
        self, callee: Expression, name: Node, arguments: Sequence[Node], type_arguments: tuple[Expression, ...] = ()
    ) -> Expression:
        if text_of(name) != razor.TAG:
            return super().call(callee, name, arguments, type_arguments)
        for tag in map(text_of, arguments):
            self.use(Use.IMPORT, ex.Import(f"{tag}{COMPONENT_SUFFIX}"), name)
            self.use(Use.TYPE, ex.Name(tag), name)
        return None


READERS = {"csharp": CSharpReader, "razor": RazorReader, "msbuild": read_project}
