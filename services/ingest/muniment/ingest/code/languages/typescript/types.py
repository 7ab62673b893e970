"""TypeScript's types, as the values that they describe."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.reading.narrowing import NarrowingReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader

STRING, NUMBER, BOOLEAN = builtin("String"), builtin("Number"), builtin("Boolean")
MAX_ITEMS = 6

PREDEFINED: dict[str, Expression] = {
    "string": STRING,
    "number": NUMBER,
    "bigint": NUMBER,
    "boolean": BOOLEAN,
    "symbol": ex.FOREIGN,
    "void": ex.NOTHING,
    "never": ex.NOTHING,
}


class TypeReader(NarrowingReader):
    """Visiting a type gives some value of it."""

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


def element_of(values: Expression) -> Expression:
    match values:
        case ex.Typed(ex.Builtin("Array"), (item,)):
            return item
    return values and ex.Element(values)


def member_of(value: Expression, key: Node | None) -> Expression:
    """What `value[key]` is."""
    if not value or key is None:
        return None
    if key.type == "string":
        return ex.Attribute(value, property_name(key))
    digits = text_of(key) if key.type == "number" else ""
    return ex.Index(value, int(digits) if digits.isdigit() and len(digits) < 3 else None)


def property_name(node: Node | None) -> str:
    """The name of a member, or the text of a string, without quotes."""
    text = text_of(node)
    if text.startswith("[Symbol.async"):
        return "[Symbol.iterator]"
    return text[1:-1] if text.startswith(("'", '"', "`")) else text
