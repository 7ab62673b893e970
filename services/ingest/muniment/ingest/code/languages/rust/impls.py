"""Rust's `impl` blocks, which add methods and traits to a type."""

from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.rust.imports import ImportReader
from muniment.ingest.code.languages.rust.values import TRAIT
from muniment.ingest.code.reading.nodes import field_text


class ImplReader(ImportReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.trait_members: dict[str, list[Definition]] = {}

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


def _bases(trait: Expression, associated: list[Expression]) -> tuple[Expression, ...]:
    """What an `impl` adds to its type's lineage. Associated types count as further arguments of the trait."""
    if not isinstance(trait, ex.Typed):
        return ()
    if ex.last_name(trait) == "Deref":
        return tuple(associated[:1])
    return (ex.Typed(trait.type, (*trait.arguments, *associated)),)
