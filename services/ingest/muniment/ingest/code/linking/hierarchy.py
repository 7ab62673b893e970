"""The edges that follow from a file's definitions alone: what its types inherit, and what its methods override."""

from collections.abc import Iterator, Sequence

from muniment.ingest.code.definitions import BASES, Form
from muniment.ingest.code.expressions import Self
from muniment.ingest.code.linking.conformance import implemented
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.overloads import body_of
from muniment.ingest.code.linking.targets import in_vault
from muniment.ingest.code.linking.values import Instance, Values, is_crowd, upper_bounds
from muniment.shared.links import Edge, Predicate
from muniment.shared.outline import Symbol

_OVERRIDABLE = ("fn:", "property:")


class Hierarchy:
    def __init__(self, evaluator: Evaluator, file: File) -> None:
        self._evaluator = evaluator
        self._file = file
        self._bases: dict[str, list[Values]] = {}

    def edges(self, symbols: Sequence[Symbol]) -> Iterator[Edge]:
        lines = {symbol.key: symbol.start for symbol in symbols}
        for entity in self._file.entities:
            definition = entity.definition
            if definition.bases:
                source = self._inheritor(entity)
                for base in self._direct_bases(entity):
                    if source in lines:
                        yield Edge(source, Predicate.INHERITS, base.file.place, base.definition.key, lines[source])
                        yield from self._inherited_constructors(entity, base, source, lines[source])
            elif (definition.owner or definition.extends) and definition.key.startswith(_OVERRIDABLE):
                for base in self._overridden(entity):
                    line = lines.get(definition.key, 1)
                    yield Edge(definition.key, Predicate.OVERRIDES, base.file.place, base.definition.key, line)
                if definition.extends and self._file.rules.implements_implicitly:
                    yield from self._implicit_edges(entity, lines)

    def _inherited_constructors(self, heir: Entity, base: Entity, source: str, line: int) -> Iterator[Edge]:
        """A type without a constructor uses its base's, and so does whatever makes one."""
        own, name = self._evaluator.types.own, self._file.rules.constructor
        if (inherited := own(Instance(base), name, self._file)) and not own(Instance(heir), name, self._file):
            for constructor in filter(in_vault, inherited):
                yield Edge(source, Predicate.REFERENCES, constructor.file.place, constructor.definition.key, line)

    def _implicit_edges(self, method: Entity, lines: dict[str, int]) -> Iterator[Edge]:
        key = method.definition.key
        for holder in self._types(key):
            for interface, required in implemented(self._evaluator, holder, method):
                place, source = interface.file.place, holder.definition.key
                yield Edge(key, Predicate.OVERRIDES, place, required.definition.key, lines[key])
                if holder.file is self._file:
                    yield Edge(source, Predicate.INHERITS, place, interface.definition.key, lines[source])

    def _inheritor(self, entity: Entity) -> str:
        """The key of the type that has these bases. An edge can start there only if it is in this file."""
        if entity.definition.name != BASES:
            return entity.definition.key
        extended = self._types(entity.definition.key)
        return next((each.definition.key for each in extended if each.file is self._file), "")

    def _types(self, key: str) -> list[Entity]:
        values = upper_bounds(self._evaluator.evaluate(Self(key), self._file))
        return [value.entity for value in values if isinstance(value, Instance)]

    def _direct_bases(self, entity: Entity) -> Iterator[Entity]:
        for bases in self._evaluator.each(entity.definition.bases, self._file):
            for base in bases:
                if isinstance(base, Instance) and not base.entity.file.is_prelude and base.entity.definition.is_symbol:
                    yield base.entity

    def _lines_of_descent(self, key: str) -> list[Values]:
        """For each base of the type or extension with this key, the vault's types in that base's lineage."""
        if key not in self._bases:
            holder = self._file.by_key[key]
            types = self._evaluator.types
            if holder.definition.bases:
                bases = (base for each in self._evaluator.each(holder.definition.bases, self._file) for base in each)
                lineages = [types.lineage(base) for base in bases]
            elif self._file.rules.overrides_inherited:
                lineages = [types.ancestors(each) for each in self._types(key)]
            else:
                lineages = []
            self._bases[key] = [
                tuple(each for each in lineage if isinstance(each, Instance) and not each.entity.file.is_prelude)
                for lineage in lineages
            ]
        return self._bases[key]

    def _overridden(self, method: Entity) -> Iterator[Entity]:
        definition = method.definition
        if definition.name == self._file.rules.constructor or definition.needs_import:
            return
        has_namesake = self._evaluator.facts.has_symbols(definition.name, 2)
        if not (has_namesake or self._evaluator.types.name_for(self._file, definition.name)):
            return
        for lineage in self._lines_of_descent(definition.owner or definition.key):
            for ancestor in lineage:
                inherited = self._evaluator.types.visible(ancestor, definition.name, self._file)
                if (match := self._same_signature(method, inherited)) and match is not method:
                    yield match
                    break

    def _same_signature(self, method: Entity, inherited: Sequence[Entity]) -> Entity | None:
        if is_crowd(inherited):
            return None
        candidates = [each for each in inherited if each.definition.is_symbol and each.definition.form is not Form.TYPE]
        parameters = method.definition.parameters
        if candidates and self._file.rules.has_overloads and parameters is not None:
            candidates = [
                each
                for each in candidates
                if each.definition.form is method.definition.form
                and len(each.definition.parameters or ()) == len(parameters)
            ]
            if candidates:
                arguments = [parameter.value for parameter in parameters]
                return body_of(self._evaluator.calls.overloads.best(candidates, arguments, self._file)[0], candidates)
        return candidates[-1] if candidates else None
