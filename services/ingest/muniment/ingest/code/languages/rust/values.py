"""Rust's expressions and statements."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import NOTHING, Expression, builtin
from muniment.ingest.code.languages.rust.patterns import PatternReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.scopes import UNBOUND

TRAIT = "<the trait>"
"""A local that holds the trait whose `impl` the walk is in."""

_BOOL = builtin("bool")
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_DEFAULT = b"Default::default()"
_OF_GENERIC_TRAITS = frozenset({"index", "index_mut", "extend", "eq", "partial_cmp", "add", "sub", "mul", "div"})
"""Standard methods that a type often has several times over, once for each type of argument."""


class ValueReader(PatternReader):
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("string_literal", "raw_string_literal"), "str"),
        "integer_literal": "i32",
        "float_literal": "f64",
        "char_literal": "char",
        "boolean_literal": "bool",
    }
    nulls = ("continue_expression", "never_type")
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {"field_expression": ("value", "field")}
    callbacks = ("closure_expression",)
    wrappers = (
        *("parenthesized_expression", "reference_expression", "await_expression", "else_clause", "let_chain"),
        *("unsafe_block", "async_block", "const_block", "type_binding", "higher_ranked_trait_bound"),
        *("reference_type", "pointer_type", "dynamic_type", "abstract_type", "bracketed_type"),
    )
    blocks = ("while_expression",)
    skipped = ("line_comment", "block_comment", "attribute_item", "inner_attribute_item", "lifetime", "label")

    def on_self(self, node: Node) -> Expression:
        return self.local("self")

    def on_identifier(self, node: Node) -> Expression:
        name = text_of(node)
        value = self.scope.get(name)
        if value is UNBOUND or self.scope.get(f"<{name}>") is value:
            return NOTHING if name == "None" else self.named_value(self.first_segment(name), node)
        return value

    def on_scoped_identifier(self, node: Node) -> Expression:
        return self.named_value(self.path(node), node)

    def named_value(self, path: Expression, node: Node) -> Expression:
        """Record a path that is not called. By convention only a function's name is in lower case."""
        name = ex.last_name(path)
        if not name[:1].isupper():
            self.use(Use.FUNCTION, path, node)
            return ex.AsFunction(path)
        self.use(Use.REFERENCE, path, node)
        if not name.isupper():
            self.use(Use.FUNCTION, path, node)
        return path

    def on_generic_function(self, node: Node) -> Expression:
        self.type_arguments(node)
        return self.visit_field(node, "function")

    def on_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        types: tuple[Expression, ...] = ()
        arguments = [each for each in parts(node.child_by_field_name("arguments")) if each.type != "attribute_item"]
        if function and function.type == "generic_function":
            types, function = self.type_arguments(function), function.child_by_field_name("function")
        if function is None:
            return self.visit_children(node)
        if function.type == "field_expression":
            result = self.call(*self.callee(function), arguments, types)
            self._learn_items(function, result)
            return self.share(result)
        if function.type == "scoped_identifier":
            return self.call(self.path(function), function.child_by_field_name("name") or function, arguments, types)
        if function.type == "identifier" and not self.is_variable(name := text_of(function)):
            return self.call(self.first_segment(name), function, arguments, types)
        return self._call_value(self.visit(function), function, arguments)

    def _learn_items(self, method: Node, call: Expression) -> None:
        """A local that starts as `Vec::new()` takes the type of the first item that is pushed."""
        match call:
            case ex.Call(
                ex.Attribute(ex.Call(ex.Attribute(made, "new" | "with_capacity")), "push" | "push_back"), (item,)
            ):
                holder = self.scope.holder(name := field_text(method, "value"))
                if holder and item and ex.last_name(made) in ("Vec", "VecDeque"):
                    holder.bind(name, builtin("Vec", self.share(item)))

    def is_variable(self, name: str) -> bool:
        value = self.scope.get(name)
        return value is not UNBOUND and self.scope.get(f"<{name}>") is not value

    def _call_value(self, function: Expression, node: Node, arguments: Sequence[Node]) -> Expression:
        if isinstance(function, ex.AsFunction):
            return self.call(function.of, node, arguments)
        self.call(None, node, arguments)
        # It is a closure, perhaps from a field that has a method's name, so it must not be looked up as a callee.
        return function and ex.Call(ex.Either((function,)))

    def record_call(self, call: ex.Call, name: Node) -> Expression:
        if not isinstance(call.callee, ex.Attribute):
            return super().record_call(call, name)
        # The number of arguments tells methods apart. After a type's name the first one matters too.
        holder = call.callee.receiver
        is_method = not isinstance(holder, ex.TypeOf | ex.AsType)
        if is_method and call.callee.name == "fmt" and call.arguments and (trait := self.local(TRAIT)):
            # Many traits have this method, and the one that is being implemented is the one in scope.
            return self.record_call(ex.Call(ex.Attribute(ex.AsType(trait), "fmt"), (holder, None)), name)
        is_qualified = isinstance(holder, ex.TypeOf) or (isinstance(holder, ex.AsType) and call.callee.name != "new")
        needs_first = is_qualified or call.callee.name in _OF_GENERIC_TRAITS
        first = tuple(map(self.share, call.arguments[:1])) if needs_first else ()
        self.use(Use.CALL, ex.Call(call.callee, (*first, *[None] * (len(call.arguments) - len(first)))), name)
        return call

    def is_callback(self, argument: Node) -> bool:
        borrowed = argument.child_by_field_name("value") if argument.type == "reference_expression" else None
        return (borrowed or argument).type in self.callbacks

    def visit_expecting(self, node: Node | None, declared: Expression) -> Expression:
        if node and declared and node.end_byte - node.start_byte == len(_DEFAULT) and node.text == _DEFAULT:
            return self.record_call(ex.Call(ex.Attribute(ex.TypeOf(declared), "default")), node)
        return super().visit_expecting(node, declared)

    def on_struct_expression(self, node: Node) -> Expression:
        named = node.child_by_field_name("name")
        made = self.on_type_identifier(named) if named else None
        path = made.type if isinstance(made, ex.Typed) else None
        if isinstance(path, ex.Attribute) and ex.last_name(path.receiver)[:1].isupper():
            self.use(Use.FUNCTION, path, node)
            made = ex.Typed(path.receiver)
        for field in parts(node.child_by_field_name("body")):
            name = field_text(field, "field") if field.type == "field_initializer" else text_of(first_part(field))
            declared = ex.Attribute(made, name) if made and field.type != "base_field_initializer" else made
            self.use(Use.REFERENCE, declared if declared is not made else None, field)
            self.visit_expecting(field.child_by_field_name("value") or first_part(field), declared)
        return made

    def on_array_expression(self, node: Node) -> Expression:
        first, *_ = *map(self.visit, parts(node)), None
        return builtin("slice", first)

    def on_range_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return builtin("Iterator", builtin("usize"))

    def on_index_expression(self, node: Node) -> Expression:
        children = parts(node)
        container, *_ = map(self.visit, children)
        is_slice = children[-1].type == "range_expression"
        return container and (ex.Call(ex.Attribute(container, "sliced")) if is_slice else ex.Index(container))

    def on_try_expression(self, node: Node) -> Expression:
        result = self.visit_wrapper(node)
        return result and ex.Unwrap(result)

    def on_unary_expression(self, node: Node) -> Expression:
        value = self.visit_wrapper(node)
        holder = self.find_definition(value.key) if isinstance(value, ex.Self) and text_of(node) == "**self" else None
        if holder and isinstance(holder.extends, ex.Typed) and holder.extends.arguments:
            # An `impl` for a pointer hands the call on to what it points at.
            return holder.extends.arguments[0]
        return value

    def on_binary_expression(self, node: Node) -> Expression:
        left = self.visit_field(node, "left")
        self.visit_field(node, "right")
        return _BOOL if field_text(node, "operator") in _COMPARISONS else left

    def on_type_cast_expression(self, node: Node) -> Expression:
        value = self.visit_field(node, "value")
        return self.visit_field(node, "type") or value

    def on_return_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return NOTHING

    on_break_expression = on_return_expression

    def on_expression_statement(self, node: Node) -> Expression:
        # A block's last `if` or `match` is its value, although the grammar makes a statement of it.
        value = self.visit_wrapper(node)
        return NOTHING if self.source[node.end_byte - 1] == ord(";") else value

    def on_let_declaration(self, node: Node) -> None:
        written, initializer = self.visit_field(node, "type"), node.child_by_field_name("value")
        value = self.visit_expecting(initializer, written)
        self.visit_field(node, "alternative")
        if isinstance(written, ex.Typed) and written.arguments == (None,) and value:
            # In `Vec<_>`, the items are those of whatever is collected.
            written = ex.Typed(written.type, (ex.Element(value),))
        self.bind_pattern(node.child_by_field_name("pattern"), written or value)

    on_let_condition = on_let_declaration

    def on_assignment_expression(self, node: Node) -> None:
        value, left = self.visit_field(node, "right"), node.child_by_field_name("left")
        holder = self.scope.holder(name := text_of(left))
        # A variable that was declared without a value, or with `None`, takes its type from the first that it gets.
        if holder and (not holder.names[name] or holder.names[name] == NOTHING):
            holder.bind(name, self.share(value))
        self.visit(left)

    def on_if_expression(self, node: Node) -> Expression:
        with self.block():
            self.visit_field(node, "condition")
            first = self.visit_field(node, "consequence")
        return _first_known([first, self.visit_field(node, "alternative")])

    def on_match_expression(self, node: Node) -> Expression:
        subject, values = self.share(self.visit_field(node, "value")), []
        for arm in parts(node.child_by_field_name("body")):
            pattern = arm.child_by_field_name("pattern")
            with self.block():
                self.bind_pattern(pattern, subject)
                self.visit(pattern.child_by_field_name("condition") if pattern else arm)
                values.append(self.visit_field(arm, "value"))
        return _first_known(values)

    def on_for_expression(self, node: Node) -> None:
        source = self.visit_field(node, "value")
        with self.block():
            self.bind_pattern(node.child_by_field_name("pattern"), source and ex.Element(source))
            self.visit_field(node, "body")

    def on_closure_expression(self, node: Node) -> Expression:
        expected, self.expected = self.share(self.expected), None
        listed = node.child_by_field_name("parameters")
        parameters = [each for each in listed.children if each.is_named or each.type == "_"] if listed else []
        with self.block(self.lambda_context()):
            for position, parameter in enumerate(parameters):
                is_typed = parameter.type == "parameter"
                value = (is_typed and self.visit_field(parameter, "type")) or (
                    expected and ex.Input(expected, position)
                )
                self.bind_pattern(parameter.child_by_field_name("pattern") if is_typed else parameter, value)
            written, result = self.visit_field(node, "return_type"), self.visit_field(node, "body")
        return ex.Lambda((None,) * len(parameters), self.share(written or result))


def _first_known(values: list[Expression]) -> Expression:
    """All the arms of a branch have one type, but `None` and `Err` leave part of it open."""
    known = [value for value in values if value and value != NOTHING]
    telling = (value for value in known if not (isinstance(value, ex.Call) and ex.last_name(value.callee) == "Err"))
    return next(telling, known[0] if known else None)
