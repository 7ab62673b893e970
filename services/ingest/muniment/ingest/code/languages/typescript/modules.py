"""Imports and exports, and who sees the names of a file that has neither."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Use
from muniment.ingest.code.languages.typescript.assignments import AssignmentReader
from muniment.ingest.code.languages.typescript.rules import AMBIENT, SCRIPT
from muniment.ingest.code.languages.typescript.types import property_name
from muniment.ingest.code.reading.nodes import child_of_type, first_part, parts, text_of

_DECLARATIONS = frozenset({"ambient_declaration", "interface_declaration", "type_alias_declaration"})


class ModuleReader(AssignmentReader):
    def on_program(self, node: Node) -> None:
        self.read_statements(node)
        self.later(lambda: self.later(self._share_globals))

    def _share_globals(self) -> None:
        """This waits for the bodies of functions, since a wrapped module does its exporting in one."""
        if self.is_module:
            return
        self.package = AMBIENT if all(each.type in _DECLARATIONS for each in parts(self.root)) else SCRIPT
        for definition in self.definitions:
            definition.is_private = False

    def on_ambient_declaration(self, node: Node) -> None:
        self._read_ambient(node, node)

    def _read_ambient(self, node: Node, whole: Node) -> list[Definition]:
        made = []
        for declaration in parts(node):
            if declaration.type != "statement_block":
                made += self.read_declaration(declaration, whole)
                continue
            for statement in parts(declaration):
                for definition in self._declared_by(
                    statement.child_by_field_name("declaration") or statement, statement
                ):
                    definition.is_private, definition.namespace = False, AMBIENT
                    if definition.key.startswith("interface:"):
                        # It adds to an interface of the platform, as other files may.
                        definition.is_open, definition.bases = True, (*definition.bases, ex.FOREIGN)
        return made

    def _declared_by(self, node: Node, whole: Node) -> list[Definition]:
        if node.type == "ambient_declaration":
            return self._read_ambient(node, whole)
        return self.read_declaration(node, whole)

    def on_import_statement(self, node: Node) -> None:
        self.is_module = self.is_module or not self.scope.context.owner
        if required := child_of_type(node, "import_require_clause"):
            self.add_import(text_of(first_part(required)), _module(required), node)
            return
        module = _module(node)
        self.use(Use.IMPORT, module, node)
        for clause in parts(child_of_type(node, "import_clause")):
            if clause.type == "identifier":
                self.add_import(text_of(clause), ex.Attribute(module, "default"), clause)
            elif clause.type == "namespace_import":
                self.add_import(text_of(first_part(clause)), module, clause)
            else:
                for specifier in parts(clause):
                    original, name = _renaming(specifier)
                    self.add_import(name, ex.Attribute(module, original), specifier)

    def on_import_alias(self, node: Node) -> None:
        self.declare(text_of(first_part(node)), Form.ALIAS, self.path(parts(node)[-1])).is_private = True

    def on_export_statement(self, node: Node) -> None:
        self.is_module = self.is_module or not self.scope.context.owner
        if declaration := node.child_by_field_name("declaration"):
            is_default = child_of_type(node, "default") is not None
            for definition in self._declared_by(declaration, node):
                if is_default:
                    self.declare("default", Form.ALIAS, ex.Name(definition.name))
                else:
                    definition.is_private = False
        elif value := node.child_by_field_name("value"):
            self.declare("default", Form.ALIAS, ex.bounded(self.exported_value(node, value)))
        elif node.child_by_field_name("source"):
            self._pass_on(node)
        elif clause := child_of_type(node, "export_clause"):
            for original, name in map(_renaming, parts(clause)):
                self.declare(name, Form.ALIAS, ex.Name(original))
        elif child_of_type(node, "=") and (values := parts(node)):
            self.export_whole(self.exported_value(node, values[0]))

    def _pass_on(self, node: Node) -> None:
        module = _module(node)
        self.use(Use.IMPORT, module, node)
        if clause := child_of_type(node, "export_clause"):
            for specifier in parts(clause):
                original, name = _renaming(specifier)
                self.add_import(name, ex.Attribute(module, original), specifier, is_private=False)
        else:
            namespace = child_of_type(node, "namespace_export")
            name = (property_name(first_part(namespace)) or "default") if namespace else WILDCARD
            self.add_import(name, module, node, is_private=False)


def _module(statement: Node) -> ex.Import:
    return ex.Import(property_name(statement.child_by_field_name("source")) or ".")


def _renaming(specifier: Node) -> tuple[str, str]:
    original = property_name(specifier.child_by_field_name("name"))
    return original, property_name(specifier.child_by_field_name("alias")) or original
