"""The reader for Go."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Declarations, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.go.builds import is_built_by_default, read_go_mod
from muniment.ingest.code.languages.go.rules import PACKAGE_NAME, RULES
from muniment.ingest.code.languages.go.syntax import SYNTAX, members_in, whole_declaration
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.shared.outline import Outline

_PREDECLARED = {
    name: builtin(name)
    for name in (
        *("bool", "byte", "rune", "string", "uintptr", "float32", "float64", "complex64", "complex128"),
        *(f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)),
    )
}
UNCONSTRAINED = ("any", "comparable")
_BOOL, _INT = builtin("bool"), builtin("int")
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_TYPE_LIKE = ("identifier", "selector_expression", "unary_expression")
_WITH_OK = ("type_assertion_expression", "index_expression", "unary_expression")
"""Expressions that yield a second value only to say whether there was a first."""
_KINDS = {"struct_type": "struct", "interface_type": "interface"}
_TEST_NAME = re.compile(r"(Test|Benchmark|Fuzz)(?![a-z])")
_TEST_PARAMETERS = (["T"], ["B"], ["F"], ["C"])
_PACKAGE_NAME = re.compile(r"(?:.*/)?(?!v\d+$)(?:go-)?([^/.-]+)[^/]*(?:/v\d+)?")
_RECEIVER_TYPE = re.compile(r"[\s*(]*(\w+)(?:\[(.*)\])?")


class GoReader(Reader):
    grammar = family = "go"
    syntax = SYNTAX
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), "string"),
        **dict.fromkeys(("int_literal", "rune_literal", "iota"), "int"),
        **dict.fromkeys(("true", "false"), "bool"),
        "float_literal": "float64",
    }
    nulls = ("nil",)
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {"selector_expression": ("operand", "field")}
    wrappers = ("parenthesized_expression", "pointer_type", "parenthesized_type", "negated_type", "literal_element")
    blocks = ("block", "if_statement", "for_statement", "expression_switch_statement", "expression_case")
    skipped = ("comment", "break_statement", "continue_statement", "goto_statement")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._text = text
        self._constant: Expression = None

    # --- Types. Visiting one gives some value of it, and a pointer is the same as what it points at.

    def type_named(self, name: str, node: Node) -> Expression:
        if name in _PREDECLARED or name in UNCONSTRAINED:
            return _PREDECLARED.get(name)
        path = self.lookup(name)
        if isinstance(path, ex.TypeOf):
            return path.value
        self.use(Use.TYPE, path, node)
        return ex.Typed(path)

    def on_type_identifier(self, node: Node) -> Expression:
        return self.type_named(text_of(node), node)

    def on_qualified_type(self, node: Node) -> Expression:
        path = ex.Attribute(self.free_name(field_text(node, "package")), field_text(node, "name"))
        self.use(Use.TYPE, path, node)
        return ex.Typed(path)

    def on_generic_type(self, node: Node) -> Expression:
        generic = self.visit_field(node, "type")
        arguments = self.type_arguments(node)
        return ex.Typed(generic.type, arguments) if isinstance(generic, ex.Typed) else None

    def on_slice_type(self, node: Node) -> Expression:
        self.visit_field(node, "length")
        return builtin("[]", self.visit_field(node, "element"))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node) -> Expression:
        return builtin("map", self.visit_field(node, "key"), self.visit_field(node, "value"))

    def on_channel_type(self, node: Node) -> Expression:
        return builtin("chan", self.visit_field(node, "value"))

    def on_function_type(self, node: Node) -> ex.Lambda:
        parameters = self.parameters(node.child_by_field_name("parameters"))
        return ex.Lambda(tuple(parameter.value for parameter in parameters), self.results(node)[0])

    def on_struct_type(self, node: Node) -> Expression:
        if not any(child.named_child_count for child in node.named_children):
            return builtin("struct") if node.type == "struct_type" else None
        anonymous = self.anonymous_type()
        with self.inside(anonymous):
            self.members(anonymous, node)
        return ex.Typed(ex.Defined(anonymous.key))

    on_interface_type = on_struct_type

    def type_arguments(self, node: Node) -> tuple[Expression, ...]:
        return tuple(self.visit(each) for each in parts(node.child_by_field_name("type_arguments")))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        listed = parts(node.child_by_field_name("type_parameters"))
        constraints = {text_of(name): each for each in listed for name in each.children_by_field_name("name")}
        for name in constraints:
            self.scope.bind(name, ex.TypeOf(ex.Variable(name)))
        for name, declaration in constraints.items():
            self.scope.bind(name, ex.TypeOf(ex.Variable(name, self.visit_field(declaration, "type"))))
        return tuple(constraints)

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        found = []
        for declaration in parts(listed):
            value = self.visit_field(declaration, "type")
            is_variadic = declaration.type == "variadic_parameter_declaration"
            names = [text_of(name) for name in declaration.children_by_field_name("name")] or [""]
            found += [Parameter(name, value, is_variadic=is_variadic) for name in names]
        return tuple(found)

    def results(self, function: Node) -> tuple[Expression, tuple[Parameter, ...]]:
        """What a function returns, and its results one by one if they stand in parentheses."""
        result = function.child_by_field_name("result")
        if result is None or result.type != "parameter_list":
            return self.visit(result) if result else ex.Tuple(()), ()
        listed = self.parameters(result)
        return listed[0].value if len(listed) == 1 else ex.Tuple(tuple(each.value for each in listed)), listed

    def members(self, holder: Definition, body: Node) -> None:
        """Read the fields of a struct or the methods of an interface."""
        bases = []
        for member in members_in(body):
            if member.type == "method_elem":
                self._required_method(holder, member)
            elif names := member.children_by_field_name("name"):
                for name in names:
                    field = self._member(holder, "field", text_of(name), member)
                    with self.inside(field):
                        field.value = self.visit_field(member, "type")
            elif member.type == "field_declaration":
                bases.append(self.visit_field(member, "type"))
                self.declare(ex.last_name(bases[-1]), Form.VARIABLE, bases[-1])
            elif (embedded := self.visit(member)) and member.named_child_count == 1:
                bases.append(embedded)
        holder.bases = tuple(bases)

    def _required_method(self, holder: Definition, node: Node) -> None:
        method = self._member(holder, "fn", field_text(node, "name"), node)
        method.is_declaration = True
        method.is_private = not method.name[:1].isupper()
        with self.inside(method):
            method.parameters = self.parameters(node.child_by_field_name("parameters"))
            method.value = self.results(node)[0]

    def _member(self, holder: Definition, kind: str, name: str, node: Node) -> Definition:
        if holder.is_symbol:
            return self.define(kind, name, node)
        return self.declare(name, Form.FUNCTION if kind == "fn" else Form.VARIABLE)

    # --- Expressions and statements. A local keeps the type with which it was declared.

    on_type_constraint = on_type_elem = Reader.visit_alternatives

    def on_communication_case(self, node: Node) -> None:
        self.visit_block(node)

    on_default_case = on_communication_case

    def on_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        if function is None:
            return self.visit_children(node)
        arguments = parts(node.child_by_field_name("arguments"))
        if function.type == "parenthesized_expression":
            # It is a conversion such as `(*T)(x)`, or else a call through a pointer.
            return self.record_call(ex.Call(self.visit(function), tuple(map(self.visit, arguments))), function)
        types = self.type_arguments(node)
        if function.type == "index_expression" and not self.scope.holder(field_text(function, "operand")):
            generic, index = parts(function)[0], parts(function)[-1]
            # The grammar cannot tell `F[T](x, y)` from `table[key](x, y)`, but a key is mostly a local or a literal.
            is_local = self.scope.holder(text_of(index)) and not isinstance(self.lookup(text_of(index)), ex.TypeOf)
            if index.type in _TYPE_LIKE and not is_local:
                function, types = generic, (ex.Typed(self.visit(index)),)
        callee, name = self.callee(function)
        if arguments and isinstance(callee, ex.Name) and callee.name in ("make", "new", "append"):
            made, *_ = map(self.visit, arguments)
            return made
        return self.call(callee, name, arguments, types)

    def on_type_conversion_expression(self, node: Node) -> Expression:
        # The grammar cannot tell `F[int](x)` from a conversion, nor `table[key](x)`.
        named, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
        if named is None or operand is None or named.type != "generic_type":
            self.visit(operand)
            return self.visit(named)
        first, dot, second = field_text(named, "type").partition(".")
        callee = ex.Attribute(self.lookup(first), second) if dot else self.lookup(first)
        return self.call(callee, named, [operand], self.type_arguments(named))

    def on_type_instantiation_expression(self, node: Node) -> Expression:
        generic, *_ = [self.visit(child) for child in parts(node)]
        return generic.type if isinstance(generic, ex.Typed) else None

    def on_composite_literal(self, node: Node) -> Expression:
        made = self.visit_field(node, "type")
        self._elements(node.child_by_field_name("body"), self.share(made))
        return made

    def _elements(self, body: Node | None, made: Expression) -> None:
        is_map = isinstance(made, ex.Typed) and isinstance(made.type, ex.Builtin)
        for element in parts(body):
            key, value = element.child_by_field_name("key"), element.child_by_field_name("value") or element
            if key and not is_map and (name := text_of(key)).isidentifier():
                # Only the type says whether this is a field or a constant.
                self.use(Use.REFERENCE, ex.Name(name, (made,)), key)
            else:
                self.visit(key)
            inner = first_part(value)
            if inner and inner.type == "literal_value":
                self._elements(inner, ex.bounded(ex.Index(made)))
            else:
                self.visit(value)

    def on_type_assertion_expression(self, node: Node) -> Expression:
        self.visit_field(node, "operand")
        return self.visit_field(node, "type")

    def on_index_expression(self, node: Node) -> Expression:
        self.visit_field(node, "index")
        operand = self.visit_field(node, "operand")
        return operand and ex.Index(operand)

    def on_slice_expression(self, node: Node) -> Expression:
        whole, *_ = map(self.visit, parts(node))
        return whole

    def on_unary_expression(self, node: Node) -> Expression:
        operand = self.visit_field(node, "operand")
        return operand and ex.Element(operand) if field_text(node, "operator") == "<-" else operand

    def on_binary_expression(self, node: Node) -> Expression:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        if field_text(node, "operator") in _COMPARISONS:
            return _BOOL
        return right if left == _INT else left

    def on_func_literal(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            parameters, returns = self.signature(node)
            self.visit_field(node, "body")
        return ex.Lambda(tuple(parameter.value for parameter in parameters), returns)

    def signature(self, function: Node) -> tuple[tuple[Parameter, ...], Expression]:
        """A function's parameters and its result. Those that have names become locals."""
        parameters = self.parameters(function.child_by_field_name("parameters"))
        returns, results = self.results(function)
        for each in (*parameters, *results):
            self.scope.bind(each.name, builtin("[]", each.value) if each.is_variadic else each.value)
        return parameters, returns

    def on_short_var_declaration(self, node: Node) -> None:
        names = parts(node.child_by_field_name("left"))
        right = node.child_by_field_name("right")
        sources = parts(right) if right is None or right.type == "expression_list" else [right]
        for name, value in zip(map(text_of, names), self.spread(sources, len(names)), strict=False):
            # A name that this block already has is only assigned to.
            if not self.scope.names.get(name):
                self.scope.bind(name, self.share(value))

    on_receive_statement = on_short_var_declaration

    def spread(self, sources: Sequence[Node], count: int) -> list[Expression]:
        """The values that these expressions give to `count` variables."""
        values = [self.visit(source) for source in sources]
        if len(values) != 1 or count < 2:
            return values + [None] * (count - len(values))
        if sources[0].type in _WITH_OK:
            return [values[0], *[_BOOL] * (count - 1)]
        whole = self.share(values[0])
        return [whole and ex.Index(whole, position) for position in range(count)]

    def on_range_clause(self, node: Node) -> None:
        source = self.share(self.visit_field(node, "right"))
        names = parts(node.child_by_field_name("left"))
        for name, part in zip(names, (ex.Element, ex.Index), strict=False):
            self.scope.bind(text_of(name), source and part(source))

    def on_type_switch_statement(self, node: Node) -> None:
        with self.block():
            self.visit_field(node, "initializer")
            subject, alias = self.visit_field(node, "value"), field_text(node, "alias")
            for case in (child for child in parts(node) if child.type in ("type_case", "default_case")):
                with self.block() as scope:
                    types = [self.visit(each) for each in case.children_by_field_name("type") if each.is_named]
                    scope.bind(alias, types[0] if len(types) == 1 else subject)
                    for child in parts(case)[len(types) :]:
                        self.visit(child)

    # --- Declarations and imports

    def read(self) -> tuple[Declarations, Outline]:
        declarations, outline = super().read()
        if not is_built_by_default(f"\n{self._text}".partition("\npackage ")[0]):
            for definition in declarations.definitions:
                definition.is_variant = True
        return declarations, outline

    def on_package_clause(self, node: Node) -> None:
        self.package = text_of(first_part(node))
        self.declare(self.package, Form.ALIAS, ex.Import("")).namespace = PACKAGE_NAME

    def on_import_spec(self, node: Node) -> None:
        path, name = field_text(node, "path").strip('"`'), field_text(node, "name")
        usual = _PACKAGE_NAME.fullmatch(path)
        if name == "_":
            self.use(Use.IMPORT, ex.Import(path), node)
        elif name or (usual and re.search(rf"{re.escape(usual[1])}(?<!\w{'.' * len(usual[1])})\.", self._text)):
            name = name or (usual[1] if usual else "")
            self.add_import(WILDCARD if name == "." else name, ex.Import(path), node)
        else:
            # The package is not named after its folder, so only its own files say what it is called.
            self.use(Use.IMPORT, ex.Import(path), node)
            self.declare(WILDCARD, Form.ALIAS, ex.Import(path + PACKAGE_NAME)).is_private = True

    def on_function_declaration(self, node: Node) -> None:
        function = self.define("fn", field_text(node, "name"), node, node.child_by_field_name("body"))
        with self.inside(function):
            function.type_parameters = self.type_parameters(node)
            self._read_function(function, node)

    def on_method_declaration(self, node: Node) -> None:
        receiver = next(iter(parts(node.child_by_field_name("receiver"))), None)
        written = _RECEIVER_TYPE.match(field_text(receiver, "type")) if receiver else None
        if receiver is None or written is None:
            return self.on_function_declaration(node)
        body = node.child_by_field_name("body")
        method = self.define("fn", field_text(node, "name"), node, body, qualifier=written[1])
        variables = [ex.Variable(name.strip()) for name in (written[2] or "").split(",") if name.strip()]
        method.extends = ex.Typed(ex.Name(written[1]), tuple(variables))
        with self.inside(method) as scope:
            for variable in variables:
                scope.bind(variable.name, ex.TypeOf(variable))
            scope.bind(field_text(receiver, "name"), method.extends)
            self.use(Use.TYPE, ex.Name(written[1]), receiver)
            self._read_function(method, node)
        return None

    def _read_function(self, function: Definition, node: Node) -> None:
        function.parameters, function.value = self.signature(node)
        taken = [ex.last_name(parameter.value) for parameter in function.parameters]
        self.symbol(function).is_test = bool(_TEST_NAME.match(function.name)) and taken in _TEST_PARAMETERS
        self.visit_field(node, "body")

    def on_type_spec(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        kind = _KINDS.get(written.type, "type") if written else "type"
        keyword = written.child(0) if written and kind != "type" else None
        definition = self.define(
            kind, field_text(node, "name"), whole_declaration(node), keyword and keyword.next_sibling
        )
        # Unlike an alias, a defined type has methods of its own.
        if node.type == "type_spec":
            definition.form = Form.TYPE
        with self.inside(definition):
            definition.type_parameters = self.type_parameters(node)
            if written and kind != "type":
                self.members(definition, written)
            elif definition.form is Form.TYPE_ALIAS:
                definition.value = self.visit(written)
            elif isinstance(underlying := self.visit(written), ex.Lambda):
                self.declare(RULES.call_member, Form.FUNCTION, underlying.returns)
            elif underlying:
                definition.bases = (underlying,)

    on_type_alias = on_type_spec

    def on_var_spec(self, node: Node) -> None:
        names = [text_of(name) for name in node.children_by_field_name("name") if name.is_named]
        if self.scope.context.is_local:
            for name, value in zip(names, self._initial_values(node, len(names)), strict=False):
                self.scope.bind(name, self.share(value))
            return
        kind = "const" if node.type == "const_spec" else "var"
        whole, body = whole_declaration(node), node.child_by_field_name("value")
        variables = {at: self.define(kind, name, whole, body) for at, name in enumerate(names) if name != "_"}
        with self.block(self.context_of(next(iter(variables.values()))) if variables else self.lambda_context()):
            values = self._initial_values(node, len(names))
        for position, variable in variables.items():
            variable.value = values[position]

    on_const_spec = on_var_spec

    def _initial_values(self, spec: Node, count: int) -> list[Expression]:
        written, sources = spec.child_by_field_name("type"), parts(spec.child_by_field_name("value"))
        values = self.spread(sources, count)
        if written:
            values = [self.visit(written)] * count
        elif not sources:
            # A constant without a value repeats the one above it.
            values = [self._constant] * count
        self._constant = values[0] if values else None
        return values


READERS = {"go": GoReader, "go.mod": read_go_mod}
