"""The reader for Rust."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node, Parser, Range
from tree_sitter_language_pack import get_parser

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import NOTHING, Expression, builtin, either
from muniment.ingest.code.languages.rust.attributes import NO_ATTRIBUTES, Attributes, read_attributes
from muniment.ingest.code.languages.rust.manifest import read_cargo_toml
from muniment.ingest.code.languages.rust.rules import MACROS, RULES
from muniment.ingest.code.languages.rust.syntax import SYNTAX
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND

_MAX_SEGMENTS = 16
_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_GENERIC = ("generic_type", "generic_type_with_turbofish")
_NOT_TYPES = ("lifetime", "removed_trait_bound", "use_bounds")
_MARKERS = frozenset({"Send", "Sync", "Sized", "Copy", "Clone", "Debug", "Unpin", "Default", "Eq", "PartialEq", "Hash"})
"""Bounds that say nothing about which of the vault's methods a value has."""
_MAX_NESTING = 24
_HOLDERS = frozenset({"Some", "Ok", "Ready"})
TRAIT = "<the trait>"
"""A local that holds the trait whose `impl` the walk is in."""
_BOOL = builtin("bool")
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_DEFAULT = b"Default::default()"
_OF_GENERIC_TRAITS = frozenset({"index", "index_mut", "extend", "eq", "partial_cmp", "add", "sub", "mul", "div"})
"""Standard methods that a type often has several times over, once for each type of argument."""
MAX_NESTING = 12
_QUOTING = frozenset({"quote", "quote_spanned", "parse_quote", "stringify", "cfg", "include", "include_str"})
_RESULTS: dict[str, Expression] = {
    **dict.fromkeys(("panic", "unreachable", "todo", "unimplemented", "bail"), NOTHING),
    **dict.fromkeys(("write", "writeln", "format_args", "anyhow"), ex.FOREIGN),
    **dict.fromkeys(("format", "concat", "env", "include_str", "stringify"), builtin("String")),
}
_PATH_STARTS = ("identifier", "self", "super", "crate", "metavariable", "primitive_type", "default")
_DEFINERS = ("fn", "struct", "enum", "#")
_MAX_IMPORT_SEGMENTS = 24
_HOISTED = frozenset(
    {"function_item", "struct_item", "enum_item", "trait_item", "type_item", "const_item", "static_item"}
    | {"use_declaration", "mod_item", "macro_definition"}
)
_STANDARD_MACROS = (
    "write",
    "writeln",
    "print",
    "println",
    "eprintln",
    "format",
    "assert",
    "assert_eq",
    "vec",
    "matches",
)


class RustReader(Reader):
    grammar = family = "rust"
    syntax = SYNTAX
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

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.macros: list[str] = []
        """The names of the macros in whose arguments the walk is."""
        self._nesting = 0
        self.is_variant = False
        """Whether the default build leaves out the item that the walk is in."""
        self.trait_members: dict[str, list[Definition]] = {}
        self._attributes: dict[int, Attributes] = {}
        """By the position of the item that they stand in front of."""

    # --- Paths and types. Visiting a type gives some value of it, and a reference is the same as what it refers to.

    def module(self, levels_up: int = 0) -> ex.Import:
        """The module that the walk is in, or one above it."""
        names = [name for name in self.scope.context.namespace.split(".") if name]
        return ex.Import("super" if levels_up > len(names) else ".".join(("self", *names[: len(names) - levels_up])))

    def first_segment(self, name: str) -> Expression:
        """What a name means at the start of a path, where it cannot be a variable."""
        if name in ("crate", "$crate"):
            return ex.Import("crate")
        if name in ("self", "super"):
            return self.module(name == "super")
        if name == "Self":
            return ex.TypeOf(self.this())
        # Types and modules are bound with a mark, as a variable may have the same name.
        return self.lookup(f"<{name}>") if self.scope.holder(f"<{name}>") else self.free_name(name)

    def member(self, holder: Expression, name: str) -> Expression:
        """What `holder::name` means."""
        if name == "super" and isinstance(holder, ex.Import) and holder.path.startswith("self"):
            outer = holder.path.rpartition(".")[0]
            return ex.Import(outer or "super")
        return ex.Attribute(ex.AsType(holder) if isinstance(holder, ex.Name | ex.Attribute) else holder, name)

    def path(self, node: Node, depth: int = 0) -> Expression:
        """What a path stands for. The types along it are recorded, but not its end."""
        if node.type in _GENERIC or node.type == "bracketed_type":
            return ex.TypeOf(self.visit(node))
        if node.type not in _SCOPED or depth > _MAX_SEGMENTS:
            return self.first_segment(text_of(node))
        prefix, name = node.child_by_field_name("path"), field_text(node, "name")
        if prefix is None:
            return ex.Import(f"extern {name}")
        holder = self.path(prefix, depth + 1)
        if isinstance(holder, ex.Name | ex.Attribute) and holder.name[:1].isupper():
            self.use(Use.TYPE, holder, prefix)
        return self.member(holder, name)

    def on_type_identifier(self, node: Node) -> Expression:
        if text_of(node) == "_":
            return None
        path = self.path(node)
        if isinstance(path, ex.TypeOf):
            return path.value
        self.use(Use.TYPE, path, node)
        return ex.Typed(path)

    on_scoped_type_identifier = on_type_identifier

    def on_primitive_type(self, node: Node) -> Expression:
        return builtin(text_of(node))

    def on_generic_type(self, node: Node) -> Expression:
        named = node.child_by_field_name("type")
        generic = self.on_type_identifier(named) if named else None
        arguments = self.type_arguments(node)
        # A future is read as what it yields, just as a call of an `async fn` is.
        if arguments and ex.last_name(generic).endswith("Future") and "Output" in text_of(node)[:80]:
            return arguments[-1]
        if len(arguments) == 1 and text_of(named).endswith(("io::Result", "anyhow::Result")):
            arguments += (ex.FOREIGN,)
        return ex.Typed(generic.type, arguments) if isinstance(generic, ex.Typed) else generic

    on_generic_type_with_turbofish = on_generic_type

    def type_arguments(self, node: Node) -> tuple[Expression, ...]:
        listed = parts(node.child_by_field_name("type_arguments"))
        return tuple(self.visit(each) for each in listed if each.type not in _NOT_TYPES)

    def on_qualified_type(self, node: Node) -> Expression:
        implementer, trait = self.visit_field(node, "type"), self.visit_field(node, "alias")
        return trait if isinstance(implementer, ex.Variable) else implementer

    def on_array_type(self, node: Node) -> Expression:
        self.visit_field(node, "length")
        return builtin("slice", self.visit_field(node, "element"))

    def on_tuple_type(self, node: Node) -> Expression:
        return ex.Tuple(tuple(self.visit(item) for item in parts(node) if item.type != "attribute_item"))

    on_tuple_expression = on_unit_type = on_tuple_type

    def on_function_type(self, node: Node) -> Expression:
        listed = parts(node.child_by_field_name("parameters"))
        types = [each.child_by_field_name("type") if each.type == "parameter" else each for each in listed]
        return ex.Lambda(tuple(map(self.visit, types)), self.visit_field(node, "return_type"))

    def on_bounded_type(self, node: Node) -> Expression:
        return _all_of(self.bounds(node))

    def bounds(self, listed: Node | None) -> list[Expression]:
        return [self.visit(each) for each in parts(listed) if each.type not in _NOT_TYPES]

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        """Bind an item's type parameters, with the bounds from its `where` clause too."""
        listed = [each for each in parts(node.child_by_field_name("type_parameters")) if each.type == "type_parameter"]
        written = {field_text(each, "name"): [each.child_by_field_name("bounds")] for each in listed}
        names = tuple(written)
        for name, parameter in zip(names, listed, strict=False):
            self.scope.bind(f"<{name}>", ex.TypeOf(ex.Variable(name, self.visit_field(parameter, "default_type"))))
        for predicate in parts(child_of_type(node, "where_clause")):
            written.setdefault(field_text(predicate, "left"), []).append(predicate.child_by_field_name("bounds"))
        for name, lists in written.items():
            bounds = [bound for each in lists for bound in self.bounds(each)]
            known = self.scope.get(f"<{name}>")
            if isinstance(known, ex.TypeOf) and isinstance(known.value, ex.Variable):
                bound = _all_of([*bounds, known.value.bound])
                # A closure's own type is of no interest, only how it is called.
                value = bound if isinstance(bound, ex.Lambda) else ex.Variable(name, bound)
                self.scope.bind(f"<{name}>", ex.TypeOf(value))
        return names

    # --- Patterns, whose names are bound to the parts of the value that they match

    def bind_pattern(self, pattern: Node | None, value: Expression, depth: int = 0) -> None:
        if pattern is None or depth > _MAX_NESTING:
            return
        kind = pattern.type
        if kind in ("identifier", "self", "shorthand_field_identifier") and not text_of(pattern)[:1].isupper():
            self.scope.bind(text_of(pattern), self.share(value))
        elif kind in ("identifier", "scoped_identifier"):
            self.visit(pattern)
        elif pattern.named_child_count:
            for part, held in self._parts(pattern, self.share(value)):
                self.bind_pattern(part, held, depth + 1)

    def _parts(self, pattern: Node, value: Expression) -> list[tuple[Node | None, Expression]]:
        kind = pattern.type
        if kind == "tuple_pattern":
            return [(item, value and ex.Index(value, position)) for position, item in enumerate(_items(pattern))]
        if kind == "slice_pattern":
            return [(item, value and ex.Element(value)) for item in parts(pattern)]
        if named := pattern.child_by_field_name("type"):
            return self._matched_fields(pattern, named, value)
        condition = pattern.child_by_field_name("condition")
        return [(child, value) for child in parts(pattern) if child != condition]

    def _matched_fields(self, pattern: Node, named: Node, value: Expression) -> list[tuple[Node | None, Expression]]:
        items, path = _items(pattern)[1:], self.path(named)
        name = ex.last_name(path)
        holder = path.receiver if isinstance(path, ex.Attribute) and _is_type(path.receiver) else None
        if name in _HOLDERS and ex.last_name(holder) in ("", *RULES.wrapper_types):
            return [(item, value and ex.Unwrap(value)) for item in items]
        self.use(Use.FUNCTION if holder else Use.TYPE, path, named)
        found: list[tuple[Node | None, Expression]] = []
        for position, item in enumerate(items):
            field = field_text(item, "name") if item.type == "field_pattern" else str(position)
            held: Expression
            if holder:
                # The value knows the enum's type arguments, but may itself be unknown.
                held = ex.Name(variant_field(name, field), (value, ex.Typed(holder)))
            elif field.isdigit() and name:
                held = ex.Attribute(value or ex.Typed(path), variant_field(name, field))
            else:
                held = ex.Attribute(ex.Typed(path), field)
            inner = item.child_by_field_name("pattern") or item.child_by_field_name("name")
            found.append((inner if item.type == "field_pattern" else item, held))
        return found

    # --- Expressions and statements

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

    # --- The calls in a macro's arguments, which the grammar leaves as bare tokens. Arguments that are valid Rust
    # are parsed again as such. Any others are searched for chains like `a::b(c).d()`.

    def prepare(self, text: str) -> str:
        # `parse_again` needs a semicolon that comes after every macro.
        return f"{text}\n;"

    def on_macro_invocation(self, node: Node) -> Expression:
        named, arguments = node.child_by_field_name("macro"), child_of_type(node, "token_tree")
        return self._invoke(text_of(named), named, arguments) if named and arguments else None

    def _invoke(self, path: str, at: Node, arguments: Node) -> Expression:
        name = path.rpartition("::")[2]
        if not path.lstrip(":").startswith(("std::", "core::")):
            self.use(Use.CALL, ex.Name(macro_name(name)), at)
        self.macros.append(name)
        value = None if name in _QUOTING else self.visit(arguments)
        self.macros.pop()
        if name == "vec" and not arguments.named_child_count:
            return ex.Call(ex.Attribute(ex.Builtin("Vec"), "new"))
        if name == "vec":
            return builtin("Vec", value.arguments[0] if isinstance(value, ex.Typed) and value.arguments else None)
        if name in ("try", "ready", "tri"):
            return value and ex.Unwrap(value)
        return _RESULTS.get(name)

    def on_token_tree(self, node: Node) -> Expression:
        if self._nesting >= MAX_NESTING:
            return None
        self._nesting += 1
        # Without brackets inside, there is no call that is worth another parse, but braces may hold items.
        parsed = self.parse_again(node) if child_of_type(node, "token_tree", "{") else None
        value = self.visit_parsed(parsed) if parsed else self.scan_tokens(node)
        self._nesting -= 1
        return value

    def parse_again(self, group: Node) -> Node | None:
        """The brackets and what is in them as a tuple, an array or a block, if that is what they are."""
        parser, (row, column), end = _fragment_parser(), self.root.end_point, len(self.source)
        semicolon = Range((row, column - 1), (row, column), end - 1, end)
        parser.included_ranges = [group.range, semicolon]
        root = parser.parse(self.source).root_node
        statement = None if root.has_error else first_part(root)
        return first_part(statement)

    def scan_tokens(self, group: Node) -> Expression:
        """Record what chains of names and calls there are, and return the value of the last."""
        tokens = [token for token in group.children[1:-1] if not token.is_extra]
        value, position = None, 0
        while position < len(tokens):
            token = tokens[position]
            previous = tokens[position - 1].type if position else ""
            if (token.type in _PATH_STARTS or token.type in self.literals) and previous not in (*_DEFINERS, "'"):
                value, position = self._scan_chain(tokens, position, is_member=previous == ".")
                continue
            if token.type == "token_repetition":
                self.scan_tokens(token)
            elif token.type == "token_tree" and previous != "#":
                self.on_token_tree(token)
            position += 1
        return builtin("slice", value) if self.source[group.start_byte] == ord("[") else value

    def _scan_chain(self, tokens: list[Node], position: int, *, is_member: bool) -> tuple[Expression, int]:
        def kind(offset: int) -> str:
            return tokens[position + offset].type if position + offset < len(tokens) else ""

        at = tokens[position]
        value, is_path = self._start_of_chain(at, is_member=is_member, is_scope=kind(1) == "::")
        for _ in range(4 * MAX_NESTING):
            if kind(1) == "!" and kind(2) == "token_tree":
                value, is_path, position = self._invoke(text_of(at), at, tokens[position + 2]), False, position + 2
            elif kind(1) in ("::", ".") and kind(2) in _PATH_STARTS:
                at, is_path = tokens[position + 2], kind(1) == "::"
                value = self.member(value, text_of(at)) if is_path else ex.Attribute(value, text_of(at))
                position += 2
            elif kind(1) == "token_tree" and self.source[tokens[position + 1].start_byte] == ord("("):
                self.on_token_tree(tokens[position + 1])
                is_named = at is tokens[position] and (is_path or (position > 0 and tokens[position - 1].type == "."))
                value = self.share(self.record_call(ex.Call(value), at)) if is_named else None
                is_path, position = False, position + 1
            elif kind(1) == "?":
                value, position = value and ex.Unwrap(value), position + 1
            else:
                break
        if is_path and kind(1) not in (":", "="):
            value = self.named_value(value, at)
        return value, position + 1

    def _start_of_chain(self, token: Node, *, is_member: bool, is_scope: bool) -> tuple[Expression, bool]:
        """A first token's value, and whether it starts a path."""
        name = text_of(token)
        if token.type in self.literals:
            return self.visit(token), False
        if name.startswith("$") and name != "$crate":
            return None, False
        if is_member:
            return ex.Attribute(None, name), False
        if not is_scope and (name == "self" or self.is_variable(name)):
            return self.local(name), False
        return self.first_segment(name), True

    # --- `use` and `extern crate`. Nothing is private, since a module's children see all its names, imported ones too.

    def on_use_declaration(self, node: Node) -> None:
        self._use_tree(node.child_by_field_name("argument"), [])

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = field_text(node, "name")
        self.import_name(
            field_text(node, "alias") or name, ex.Import("crate" if name == "self" else f"extern {name}"), node
        )

    def import_name(self, name: str, value: Expression, node: Node) -> None:
        if name == WILDCARD or not self.scope.context.is_local:
            self.add_import(name, value, node, is_private=False)
            if not self.scope.context.is_local:
                self.definitions[-1].is_variant = self.is_variant
        else:
            self.use(Use.IMPORT, value, node)
            self.bind_item(name, value)

    def bind_item(self, name: str, value: Expression) -> None:
        """Declare something in a function that is no variable."""
        self.scope.names[name] = self.scope.names[f"<{name}>"] = value

    def _use_tree(self, tree: Node | None, prefix: list[str]) -> None:
        if tree is None or len(prefix) > _MAX_IMPORT_SEGMENTS:
            return
        if tree.type == "use_list":
            for item in parts(tree):
                self._use_tree(item, prefix)
        elif tree.type == "scoped_use_list":
            self._use_tree(tree.child_by_field_name("list"), prefix + _names(field_text(tree, "path")))
        else:
            is_renamed = tree.type == "use_as_clause"
            names = prefix + _names(field_text(tree, "path") if is_renamed else text_of(tree))
            names = names[:-1] if len(names) > 1 and names[-1] == "self" else names
            if names:
                self._use_path(names, field_text(tree, "alias") if is_renamed else names[-1], tree)

    def _namesake(self, name: str) -> Expression:
        """What the path starts with in `use log::log` or `use log`, where the name cannot mean itself."""
        if self.scope.context.is_local:
            return self.first_segment(name)
        return ex.Import(f"mod {name}" if f"mod {name};".encode() in self.source else f"extern {name}")

    def _use_path(self, names: list[str], bound: str, node: Node) -> None:
        first, *rest = names[:-1] if bound == WILDCARD and len(names) > 1 else names
        value = self._namesake(first) if first == bound else self.first_segment(first)
        for name in rest[:_MAX_IMPORT_SEGMENTS]:
            value = self.member(value, name)
        if bound == WILDCARD:
            value = ex.AsType(value) if isinstance(value, ex.Name | ex.Attribute) else value
        if bound == "_":
            self.use(Use.IMPORT, value, node)
        else:
            self.import_name(bound, value, node)

    # --- `impl` blocks, which add methods and traits to a type

    def on_impl_item(self, node: Node) -> None:
        # Of methods with one name, the first that is read wins: the type's own, a trait's, then a reference's.
        read = partial(self._read_impl, node, is_variant=self.is_variant)
        if field_text(node, "type").startswith("&"):
            self.later(lambda: self.later(read))
        elif node.child_by_field_name("trait"):
            self.later(read)
        else:
            read()

    def _read_impl(self, node: Node, *, is_variant: bool) -> None:
        self.is_variant = is_variant
        body = node.child_by_field_name("body")
        with self.block():
            self.type_parameters(node)
            extended, trait = self.visit_field(node, "type"), self.visit_field(node, "trait")
            name = ex.last_name(extended) or "".join(field_text(node, "type").replace("mut ", "").split()).strip("&")
            block = self.extension(name.replace(".", "").replace("@", ""), extended or builtin(name))
            first = len(self.definitions)
            with self.inside(block) as scope:
                scope.names[TRAIT] = trait.type if isinstance(trait, ex.Typed) else None
                self.visit(body)
        members = self.definitions[first:]
        associated = [each.value for each in members if each.owner == block.key and each.form is Form.TYPE_ALIAS]
        block.bases = _bases(trait, associated)
        if isinstance(extended, ex.Variable):
            self._provide(trait, extended)
        elif isinstance(extended, ex.Typed) and self._extends_outside_type(trait, extended):
            # What a dependency returns has no known type, but only this trait can give it these methods.
            methods = [each for each in members if each.owner == block.key and each.is_method]
            self.definitions += [replace(method, extends=ex.FOREIGN) for method in methods]
            self._provide(trait, ex.FOREIGN)

    def _extends_outside_type(self, trait: Expression, extended: ex.Typed) -> bool:
        name, prefix = ex.last_name(extended), self.scope.context.prefix
        is_own = any(self.find_definition(f"{kind}:{prefix}{name}") for kind in ("struct", "enum"))
        is_extension = ex.last_name(trait).endswith("Ext") or name in ("Result", "Option")
        return is_extension and not is_own and self.find_definition(f"trait:{prefix}{ex.last_name(trait)}") is not None

    def _provide(self, trait: Expression, extended: Expression) -> None:
        """Give the default methods of a trait in this file to all the types that a blanket `impl` covers."""
        key = f"trait:{self.scope.context.prefix}{ex.last_name(trait)}"
        members = self.trait_members.get(key, ())
        defaults = [each for each in members if each.owner == key and each.is_method and not each.is_declaration]
        self.definitions += [replace(method, owner="", extends=extended) for method in defaults]

    # --- Items

    def on_source_file(self, node: Node) -> Expression:
        # An item is in scope in the whole of its block, so those of a function are read first.
        children = list(self._attributed(node))
        if self.scope.context.is_local:
            children.sort(key=lambda child: child.type not in _HOISTED)
        value, was_variant = None, self.is_variant
        for child in children:
            self.is_variant = was_variant or self._attributes_of(child).is_variant
            value = self.visit(child)
        self.is_variant = was_variant
        return value

    on_declaration_list = on_enum_variant_list = on_source_file

    def on_block(self, node: Node) -> Expression:
        with self.block():
            return self.on_source_file(node)

    def visit_parsed(self, parsed: Node) -> Expression:
        return (
            self.visit(parsed) if self.scope.context.is_local or parsed.type != "block" else self.on_source_file(parsed)
        )

    def _attributed(self, holder: Node) -> Iterator[Node]:
        """The children other than attributes, which are noted under the child that follows them."""
        pending: list[Node] = []
        for child in parts(holder):
            if child.type == "attribute_item":
                pending.append(child)
                continue
            if pending:
                self._attributes[child.start_byte] = read_attributes(pending)
                pending = []
            yield child

    def _attributes_of(self, node: Node) -> Attributes:
        return self._attributes.get(node.start_byte, NO_ATTRIBUTES)

    def _add(self, kind: str, node: Node, body: Node | None, name: str = "") -> Definition:
        first = self._attributes_of(node).first or node
        definition = self.define(kind, name or field_text(node, "name"), first, body, header=node, last=node)
        definition.is_variant = self.is_variant
        if definition.is_local:
            twin = self.scope.names.get(f"<{definition.name}>") if self.is_variant else None
            self.bind_item(definition.name, twin or ex.Defined(definition.key))
        return definition

    def on_mod_item(self, node: Node) -> None:
        name, body, context = field_text(node, "name"), node.child_by_field_name("body"), self.scope.context
        if body is None:
            path = self._attributes_of(node).path
            folders = "/".join(filter(None, (*context.namespace.split("."), name)))
            if not (path and self.is_variant):
                self.import_name(name, ex.Import(f"path {path}" if path else f"mod {folders}"), node)
            return
        namespace = f"{context.namespace}.{name}".lstrip(".")
        inside = ex.Import(f"self.{namespace}")
        module = self._add("module", node, body)
        # The symbol only gives the module its span. Its name leads to its space.
        module.is_local = True
        if context.is_local:
            self.bind_item(name, inside)
        else:
            self.declare(name, Form.ALIAS, inside)
        inner = replace(self.context_of(module), owner=None, self_key="", namespace=namespace, within=(inside,))
        with self.block(inner):
            self.visit(body)

    def on_function_item(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        function = self._add("fn", node, body)
        function.is_declaration = body is None
        self.symbol(function).is_test = self._attributes_of(node).is_test
        with self.inside(function):
            function.type_parameters = self.type_parameters(node)
            function.parameters = tuple(self._parameters(node.child_by_field_name("parameters")))
            if self.shapes and "self" in self.scope.names:
                self.shapes.with_receiver.add(function.key)
            returns = node.child_by_field_name("return_type")
            function.value = self.visit(returns) if returns else ex.Tuple(())
            if function.is_local:
                self.later(lambda: self.visit(body))
            elif body and body.named_child_count == 1 and body.named_children[0].type == "call_expression":
                self.visit_expecting(first_part(body), function.value)
            else:
                self.visit(body)

    on_function_signature_item = on_function_item

    def _parameters(self, listed: Node | None) -> Iterator[Parameter]:
        for parameter in parts(listed):
            pattern = parameter.child_by_field_name("pattern")
            if parameter.type == "self_parameter" or (pattern and pattern.type == "self"):
                self.scope.bind("self", self.visit_field(parameter, "type") or self.this())
            elif parameter.type == "parameter":
                value = self.visit_field(parameter, "type")
                self.bind_pattern(pattern, value)
                yield Parameter("", value)

    def on_struct_item(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        definition = self._add(node.type.removesuffix("_item"), node, None if is_tuple else body)
        with self.inside(definition):
            definition.type_parameters = self.type_parameters(node)
            if node.type == "trait_item":
                definition.bases = tuple(filter(None, self.bounds(node.child_by_field_name("bounds"))))
                first_member = len(self.definitions)
                self.visit(body)
                self.trait_members[definition.key] = self.definitions[first_member:]
            elif node.type in ("struct_item", "union_item"):
                self._fields(body, struct=definition.name)
            else:
                self.visit(body)

    on_enum_item = on_union_item = on_trait_item = on_struct_item

    def _fields(self, body: Node | None, *, struct: str = "", variant: str = "") -> list[Expression]:
        """Declare the fields of a struct or a variant, and return those that have no names."""
        unnamed = [self.visit(written) for written in body.children_by_field_name("type")] if body else []
        for position, value in enumerate(unnamed):
            self.declare(variant_field(variant or struct, position), Form.VARIABLE, value)
            if struct:
                self.declare(str(position), Form.VARIABLE, value)
        for node in self._attributed(body) if body and not unnamed else ():
            if variant:
                self.declare(
                    variant_field(variant, field_text(node, "name")), Form.VARIABLE, self.visit_field(node, "type")
                )
            elif node.type == "field_declaration":
                with self.inside(field := self._add("field", node, None)):
                    field.value = self.visit_field(node, "type")
        return unnamed

    def on_enum_variant(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        variant = self._add("const", node, None)
        variant.value = ex.Typed(ex.Defined(variant.owner))
        if body:
            variant.form = Form.FUNCTION
            variant.parameters = tuple(Parameter("", value) for value in self._fields(body, variant=variant.name))
        self.visit_field(node, "value")

    def on_type_item(self, node: Node) -> None:
        alias = self._add("type", node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            bounds = self.bounds(node.child_by_field_name("bounds"))
            alias.value = self.visit_field(node, "type") or (ex.either(bounds) if bounds else None)

    on_associated_type = on_type_item

    def on_const_item(self, node: Node) -> None:
        value = node.child_by_field_name("value")
        constant = self._add("const" if node.type == "const_item" else "var", node, value)
        with self.inside(constant):
            constant.value = self.visit_field(node, "type")
            self.visit_expecting(value, constant.value)
        if self.macros[-1:] == ["thread_local"]:
            constant.value = builtin("LocalKey", constant.value)

    on_static_item = on_const_item

    def on_macro_definition(self, node: Node) -> None:
        rules = [child for child in parts(node) if child.type == "macro_rule"]
        name = field_text(node, "name")
        outer = self.scope.names.copy()
        macro = self._add("macro", node, rules[0] if rules else None)
        self.scope.names = outer
        macro.name, macro.namespace, macro.owner, macro.extends = macro_name(name), MACROS, "", None
        # Another file that uses a standard name is likelier to mean the standard macro.
        macro.is_local, macro.is_private = False, name in _STANDARD_MACROS
        with self.inside(macro):
            for rule in rules:
                if expansion := rule.child_by_field_name("right"):
                    self.scan_tokens(expansion)


def _all_of(bounds: list[Expression]) -> Expression:
    """Some value that has the methods of all these traits."""
    telling = [bound for bound in bounds if bound and ex.last_name(bound) not in _MARKERS]
    return either(telling) if telling else None


def variant_field(variant: str, field: str | int) -> str:
    """The name under which a type has the field that a pattern such as `Variant(field)` takes from it."""
    return f"{variant}.{field}"


def _items(pattern: Node) -> list[Node]:
    """The parts of a pattern, with each `_`, which is no named node."""
    return [child for child in pattern.children if (child.is_named and not child.is_extra) or child.type == "_"]


def _is_type(path: Expression) -> bool:
    return isinstance(path, ex.TypeOf) or ex.last_name(path)[:1].isupper()


def _first_known(values: list[Expression]) -> Expression:
    """All the arms of a branch have one type, but `None` and `Err` leave part of it open."""
    known = [value for value in values if value and value != NOTHING]
    telling = (value for value in known if not (isinstance(value, ex.Call) and ex.last_name(value.callee) == "Err"))
    return next(telling, known[0] if known else None)


def macro_name(name: str) -> str:
    """A macro may have the name of a function."""
    return f"{name}!"


@cache
def _fragment_parser() -> Parser:
    return get_parser("rust")


def _names(path: str) -> list[str]:
    return [name for name in "".join(path.split()).split("::") if name]


def _bases(trait: Expression, associated: list[Expression]) -> tuple[Expression, ...]:
    """What an `impl` adds to its type's lineage. Associated types count as further arguments of the trait."""
    if not isinstance(trait, ex.Typed):
        return ()
    if ex.last_name(trait) == "Deref":
        return tuple(associated[:1])
    return (ex.Typed(trait.type, (*trait.arguments, *associated)),)


READERS = {"rust": RustReader, "Cargo.toml": read_cargo_toml}
