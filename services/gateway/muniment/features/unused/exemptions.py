"""The symbols that may be in use although no edge leads to them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cache

from msgspec import msgpack

from muniment.engine.context import Context
from muniment.features.code.nodes import Node
from muniment.graph.catalog import File
from muniment.graph.vault.symbols import Kind, kind_of
from muniment.ingest.code.definitions import Declarations, Definition, Form
from muniment.ingest.code.expressions import last_name
from muniment.ingest.code.linking.files import rules_for
from muniment.ingest.code.linking.rules import Rules
from muniment.ingest.code.wiring.descriptions import built_in_rules
from muniment.shared.folder_roles import has_generated_header, is_example_path, is_vendored_path

_STARTS = frozenset({"main", "Main", "init"})
_HIDDEN = re.compile(r"\b(?:private|fileprivate|defp)\b")
_MARKED_OVERRIDE = re.compile(r"\boverride\b")
_ACCESSOR = re.compile(r"(?:get|set|is)[A-Z]")
_CONVERSION = re.compile(r"to_?[A-Za-z]+$")
_REOPENING = ".rb", ".rake"
_CONVENTION_FILES = 3


class Standing(Enum):
    JUDGED = "judged"
    ROOT = "root"
    """Something outside the code may use it."""
    WITH_OWNER = "with owner"
    """The language or a dependency may use it whenever its type is used."""


class Exemptions:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.open_types: set[int] = set()
        """Those whose public methods a dependency may call."""
        self._interface = cache(self._read_interface)
        self._definitions = cache(self._read_definitions)
        self._has_generated_header = cache(self._read_header)

    def standing(self, node: Node, owner: int | None) -> Standing:
        symbol, path = node.symbol, node.file.place.path
        if symbol is None or node.is_in_tests or is_vendored_path(path) or is_example_path(path):
            return Standing.ROOT
        # A method may have lost its class to the lines that could not be read.
        if node.file.version.is_partly_read:
            return Standing.ROOT
        # A dependency reads settings, and fills fields, by their names.
        if kind_of(symbol) is Kind.VARIABLE or symbol.kind in ("macro", "table", "view", "env", "key"):
            return Standing.WITH_OWNER if owner else Standing.ROOT
        if (symbol.name in _STARTS and not owner) or symbol.name.lower() == "main":
            return Standing.ROOT
        definitions = self._definitions(node.file)
        definition = definitions.get(symbol.key)
        if definition is None or self._is_default_export(node, definitions):
            return Standing.ROOT
        holder = definitions.get(definition.owner)
        if _adds_to_a_dependency(definition, path) or (holder and _adds_to_a_dependency(holder, path)):
            return Standing.ROOT
        if definition.extends and owner is None and self._rules(node).family == "javascript":
            return Standing.ROOT  # It is set on a prototype that is defined elsewhere, most often in a dependency.
        is_member = definition.is_method or owner is not None or definition.name == self._rules(node).constructor
        if is_member and self._may_be_called_unnamed(node, definition, owner):
            return Standing.WITH_OWNER if owner else Standing.ROOT
        return Standing.JUDGED

    def is_public(self, node: Node) -> bool:
        if node.symbol is None:
            return False
        header = node.symbol.signature.partition(node.name)[0]
        definition = self._definitions(node.file).get(node.symbol.key)
        if node.name.startswith(("_", "#")) or _HIDDEN.search(header) or (definition and definition.is_private):
            return False
        if node.file.version.reader == "go":
            return node.name[:1].isupper()
        return node.file.version.reader != "rust" or header.startswith("pub ")

    def count_bases(self, node: Node) -> int:
        """Without those of the standard library that call nothing of their heirs."""
        definition = self._definitions(node.file).get(node.symbol.key) if node.symbol else None
        if definition is None or definition.form is not Form.TYPE:
            return 0
        inert = built_in_rules().inert[self._rules(node).family]
        return sum(last_name(base) not in inert for base in definition.bases if last_name(base))

    def is_generated(self, node: Node) -> bool:
        parts = node.symbol.qualified_name.split(".") if node.symbol else []
        return any(part.startswith("Generated") for part in parts) or self._has_generated_header(node.file)

    def is_dynamic(self, node: Node) -> bool:
        return self._rules(node).is_dynamic

    def _may_be_called_unnamed(self, node: Node, definition: Definition, owner: int | None) -> bool:
        assert node.symbol
        rules, name = self._rules(node), node.name
        is_special = name.startswith(("__", "operator")) or not name.lstrip("#$")[:1].isidentifier()
        if is_special or name in (rules.constructor, definition.type_name) or _CONVERSION.match(name):
            return True
        if name in built_in_rules().called_unnamed[rules.family]:
            return True
        if definition.name == rules.constructor or _MARKED_OVERRIDE.search(node.symbol.signature.partition(name)[0]):
            return True
        if not self.is_public(node) and not rules.calls_through_traits:
            return False
        holder = self._definitions(node.file).get(definition.owner)
        # A block such as `impl Display for Lamp` holds only what the trait asks for.
        is_for_a_trait = holder is not None and holder.form is Form.EXTENSION and bool(holder.bases)
        # A method of a class without a name is handed to whoever asked for the object.
        is_unnamed = holder is not None and holder.form is Form.TYPE and not holder.is_symbol
        is_read_by_reflection = node.symbol.kind == "property" or (rules.has_overloads and bool(_ACCESSOR.match(name)))
        is_open = owner in self.open_types or rules.implements_implicitly
        return is_open or is_for_a_trait or is_unnamed or is_read_by_reflection

    def _is_default_export(self, node: Node, definitions: Mapping[str, Definition]) -> bool:
        """Frameworks load such files by their paths."""
        export = definitions.get("default")
        return node.name == "default" or (export is not None and last_name(export.value) == node.name)

    def _rules(self, node: Node) -> Rules:
        return rules_for(self._interface(node.file)[0])

    def _read_interface(self, file: File) -> tuple[str, bytes]:
        interface = self._context.store.contents.interfaces([file.version.outline])[file.version.outline]
        return interface.reader, interface.detail

    def _read_definitions(self, file: File) -> dict[str, Definition]:
        """By their keys, and the aliases by their names."""
        detail = self._interface(file)[1]
        definitions = msgpack.decode(detail, type=Declarations).definitions if detail else []
        return {each.key or each.name: each for each in reversed(definitions)}

    def _read_header(self, file: File) -> bool:
        passages = self._context.store.contents.passages_of([file])[file.id]
        return has_generated_header("\n".join(passage.text for passage in passages[:3]))


def _adds_to_a_dependency(definition: Definition, path: str) -> bool:
    """Where any file can reopen a class, one that is named after another class probably patches a dependency's."""
    if not (definition.is_open and definition.form is Form.TYPE and path.endswith(_REOPENING)):
        return False
    return definition.name.lower() not in path.lower().replace("_", "")


def following_a_convention(unreached: Iterable[Node]) -> list[Node]:
    """When many files define a name that nothing uses, as migrations do `upgrade`, some tool calls it."""
    by_name = defaultdict(list)
    for node in unreached:
        by_name[node.name].append(node)
    alike = (nodes for nodes in by_name.values() if len({node.file.id for node in nodes}) >= _CONVENTION_FILES)
    return [node for nodes in alike for node in nodes]
