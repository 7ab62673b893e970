"""Rust's paths and types. Visiting a type gives some value of it, and a reference is the same as what it refers to."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.reading.nodes import child_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.reader import Reader

_MAX_SEGMENTS = 16
_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_GENERIC = ("generic_type", "generic_type_with_turbofish")
_NOT_TYPES = ("lifetime", "removed_trait_bound", "use_bounds")
_MARKERS = frozenset({"Send", "Sync", "Sized", "Copy", "Clone", "Debug", "Unpin", "Default", "Eq", "PartialEq", "Hash"})
"""Bounds that say nothing about which of the vault's methods a value has."""


class TypeReader(Reader):
    grammar = "rust"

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


def _all_of(bounds: list[Expression]) -> Expression:
    """Some value that has the methods of all these traits."""
    telling = [bound for bound in bounds if bound and ex.last_name(bound) not in _MARKERS]
    return either(telling) if telling else None
