"""Rust's `use` declarations and `extern crate`."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.rust.macros import MacroReader
from muniment.ingest.code.reading.nodes import field_text, parts, text_of

_MAX_SEGMENTS = 24


class ImportReader(MacroReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_variant = False
        """Whether the default build leaves out the item that the walk is in."""

    """Nothing is private here, since a module's children see all its names, imported ones too."""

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
        if tree is None or len(prefix) > _MAX_SEGMENTS:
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
        for name in rest[:_MAX_SEGMENTS]:
            value = self.member(value, name)
        if bound == WILDCARD:
            value = ex.AsType(value) if isinstance(value, ex.Name | ex.Attribute) else value
        if bound == "_":
            self.use(Use.IMPORT, value, node)
        else:
            self.import_name(bound, value, node)


def _names(path: str) -> list[str]:
    return [name for name in "".join(path.split()).split("::") if name]
