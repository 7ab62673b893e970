"""A type's heirs and ancestors, by the edges of the present graph."""

from collections import defaultdict
from collections.abc import Container, Mapping
from functools import cached_property

from muniment.graph.catalog import Catalog, File
from muniment.graph.vault.store import VaultStore
from muniment.shared.links import Predicate
from muniment.shared.outline import Symbol

Types = dict[int, tuple[File, Symbol]]
"""By their nodes' ids, nearest first."""
_Steps = Mapping[int, list[int]]


class Kin:
    def __init__(self, store: VaultStore, catalog: Catalog) -> None:
        self._store = store
        self._catalog = catalog

    def with_heirs(self, types: Types, constructor: str = "") -> Types:
        """Only those heirs that do not define a constructor of this name, if one is given."""
        named = self._store.symbols.named(constructor) if constructor else []
        own = {(file, symbol.qualified_name.rpartition(".")[0]) for _, file, symbol in named}
        return self._follow(types, self._steps[0], own)

    def with_ancestors(self, types: Types) -> Types:
        return self._follow(types, self._steps[1], ())

    def _follow(self, types: Types, steps: _Steps, stops: Container[tuple[int, str]]) -> Types:
        found = dict(types)
        while ids := {step for id in types for step in steps.get(id, ())} - found.keys():
            types = {
                id: (self._catalog[file], symbol)
                for id, file, symbol in self._store.symbols.with_ids(ids)
                if file in self._catalog and (file, symbol.qualified_name) not in stops
            }
            found |= types
        return found

    @cached_property
    def _steps(self) -> tuple[_Steps, _Steps]:
        """From each type to its direct heirs, and to its direct bases."""
        heirs, bases = defaultdict(list), defaultdict(list)
        for edge in self._store.edges.of_code([Predicate.INHERITS]):
            heirs[edge.target].append(edge.source)
            bases[edge.source].append(edge.target)
        return heirs, bases
