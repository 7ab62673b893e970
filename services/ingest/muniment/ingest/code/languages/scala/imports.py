"""Scala's packages, imports and exports."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.scala.types import name_of
from muniment.ingest.code.languages.scala.values import ValueReader
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.scopes import Context
from muniment.ingest.code.reading.typed import MAX_PATH


class ImportReader(ValueReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._packages = [""]
        self._imported: dict[str, Expression] = {}

    def on_package_clause(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            with self.block(self.package_context(name_of(node))):
                self.visit(body)
            return
        # Of several clauses, each makes its package visible. The last one is the file's own.
        if self.package:
            self.scope.context.within = (ex.Import(self.package), *self.scope.context.within)
        self.package = ".".join(filter(None, (self.package, name_of(node))))
        self._packages.insert(0, self.package)

    def package_context(self, name: str) -> Context:
        context = self.scope.context
        namespace = ".".join(filter(None, (context.namespace or self.package, name)))
        return replace(context, namespace=namespace, within=(ex.Import(namespace), *context.within))

    def on_import_declaration(self, node: Node) -> None:
        for path, selector in _imports(node):
            if selector is None:
                self._import(path[-1], path, node)
                continue
            for each in parts(selector) if selector.type == "namespace_selectors" else [selector]:
                if each.type in ("namespace_wildcard", "wildcard"):
                    self._import(WILDCARD, path, node)
                elif (alias := field_text(each, "alias")) != "_":
                    name = name_of(each) or text_of(each)
                    self._import(alias or name, [*path, name], node)

    on_export_declaration = on_import_declaration

    def _import(self, name: str, path: list[str], node: Node) -> None:
        if not path:
            return
        value, context = self._path(path), self.scope.context
        is_export = node.type == "export_declaration"
        if name == WILDCARD:
            self.use(Use.IMPORT, value, node)
            value = ex.AsValue(value)
        if is_export and name != WILDCARD:
            self.declare(name, Form.ALIAS, value)
        elif not (context.owner or context.is_local):
            self._imported[name] = value
            self.add_import(name, value, node, is_private=not is_export)
        elif name == WILDCARD:
            # The members of the enclosing type come first.
            own = 1 if context.owner else 0
            within = (*context.within[:own], self.share(value), *context.within[own:])
            self.scope.context = replace(context, within=within[:MAX_PATH])
        else:
            self.use(Use.IMPORT, value, node)
            self.scope.names[name] = self.scope.names[f"<{name}>"] = value

    def _path(self, names: list[str]) -> Expression:
        """At the top of a file, a name in lower case is taken for a package, so that no import waits for another."""
        first, context = names[0], self.scope.context
        value: Expression
        if context.owner or context.is_local or first[:1].isupper() or first == "_root_":
            value = self.lookup(first)
        else:
            packages = ",".join((context.namespace, *self._packages) if context.namespace else self._packages)
            value = self._imported.get(first) or ex.Attribute(ex.Import(packages), first)
        for name in names[1:MAX_PATH]:
            value = ex.Attribute(ex.AsValue(value), name)
        return value


def _imports(node: Node) -> Iterator[tuple[list[str], Node | None]]:
    """Each path of a statement, and what is selected from it."""
    path: list[str] = []
    for child in node.children:
        if child.type in ("identifier", "operator_identifier"):
            path.append(text_of(child).strip("`"))
        elif (child.is_named and not child.is_extra) or (child.type == "," and path):
            yield path, child if child.is_named else None
            path = []
    if path:
        yield path, None
