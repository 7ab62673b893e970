"""Go's expressions and statements. A local keeps the type with which it was declared."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.go.types import TypeReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader

_BOOL, _INT = builtin("bool"), builtin("int")
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_TYPE_LIKE = ("identifier", "selector_expression", "unary_expression")
_WITH_OK = ("type_assertion_expression", "index_expression", "unary_expression")
"""Expressions that yield a second value only to say whether there was a first."""


class ValueReader(TypeReader):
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
