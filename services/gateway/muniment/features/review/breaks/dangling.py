"""Find names that lead nowhere in the new graph, and led to a definition in the old one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from muniment.features.review.breaks.results import Break
from muniment.ingest.code.definitions import Definition, Form, Site, Use
from muniment.ingest.code.expressions import Attribute, Call, Expression, Import, Name, last_name
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.linking.call_sites import CallSites
from muniment.ingest.code.linking.edges import FileLinker
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.facts import ProjectView
from muniment.ingest.code.linking.files import FILES, Entity, File
from muniment.ingest.code.linking.values import (
    ANYTHING,
    Found,
    Instance,
    Module,
    Role,
    Values,
    is_outside,
    subjects,
    type_name,
)
from muniment.shared.links import UNCERTAIN_PREDICATES, Place
from muniment.shared.outline import qualified_name

_MAX_ALIASES = 10
_Type = tuple[Place, str]


class _DeadEnd(NamedTuple):
    """Where following a name through imports and re-exports stops."""

    expression: Expression
    place: Place
    receivers: frozenset[_Type] = frozenset()
    """For a member, the types that lack it."""
    outside_bases: frozenset[str] = frozenset()
    has_unknown_receiver: bool = False


class DanglingSearch:
    """Make it while the linker holds the new graph, and ask for `breaks` while it holds the old one."""

    def __init__(
        self, linker: CodeLinker, sites: Mapping[Place, list[Site]], lost: Sequence[tuple[Place, Definition]]
    ) -> None:
        self._linker = linker
        self._sites = sites
        self._lost = {(place, definition.key) for place, definition in lost if definition.is_symbol}
        self._lost_names = {definition.name for _, definition in lost}
        self._suspects = {place: list(self._dead_ends(place)) for place in sites}
        self._keywords = {place: list(self._idle_keywords(place)) for place in sites}

    def breaks(self, overrides: set[tuple[Place, str]]) -> Iterator[Break]:
        """`overrides` are the old methods that showed themselves to override another."""
        for place, suspects in self._suspects.items():
            for site, end in suspects:
                yield from self._proven_before(place, site, end, overrides)
            if unknown := {site.expression for site, end in suspects if end.has_unknown_receiver}:
                yield from self._guessed_before(place, unknown)
            for site in self._keywords[place]:
                yield from self._field_before(place, site)

    def _idle_keywords(self, place: Place) -> Iterator[Site]:
        """A keyword can name a model's field, in a constructor or a query, and needs no other meaning."""
        linker = FileLinker(*self._linker.view(place))
        return (site for site in self._sites[place] if site.use is Use.FIELD and not linker.targets(site))

    def _field_before(self, place: Place, site: Site) -> Iterator[Break]:
        for predicate, target, key in FileLinker(*self._linker.view(place)).targets(site):
            if (target, key) in self._lost:
                name, is_certain = qualified_name(key).rpartition(".")[2], predicate not in UNCERTAIN_PREDICATES
                yield from (Break(place, line, target, key, name, is_certain=is_certain) for line in site.places[1::2])

    def _dead_ends(self, place: Place) -> Iterator[tuple[Site, _DeadEnd]]:
        evaluator, file = self._linker.view(place)
        for site in self._sites[place]:
            used = _used(site)
            # Most members belong to dependencies, and that is much cheaper to learn than their receiver's type.
            is_member = isinstance(used, Attribute) and site.use is not Use.IMPORT
            is_lost = last_name(used) in self._lost_names
            if site.use is Use.FIELD or (
                is_member and not is_lost and not evaluator.facts.has_symbols(last_name(used))
            ):
                continue
            end = _dead_end(evaluator, used, file, _MAX_ALIASES)
            if end and (is_lost or not end.has_unknown_receiver):
                yield site, end

    def _proven_before(
        self, place: Place, site: Site, end: _DeadEnd, overrides: set[tuple[Place, str]]
    ) -> Iterator[Break]:
        evaluator, file = self._linker.view(end.place)
        entity = next(_entities(evaluator, end.expression, file), None)
        if entity is None or end.has_unknown_receiver:
            return
        target = entity.file.place, entity.definition.key if entity.definition.is_symbol else ""
        if end.outside_bases and target in overrides:
            return  # The dependency's own method takes its place.
        # In a dynamic language, a value that is now declared as another type may still be what it was.
        is_certain = True
        if isinstance(end.expression, Attribute) and end.receivers:
            types = _types_of(evaluator.evaluate(end.expression.receiver, file))
            is_certain = not file.rules.is_dynamic or target in self._lost or end.receivers == _places_of(types)
            # A base that the change itself brings in may be there to supply the member.
            is_certain &= end.outside_bases <= _outside_bases(evaluator, types)
        predicates = {predicate for predicate, *_ in FileLinker(*self._linker.view(place)).targets(site)}
        is_certain &= not (predicates and predicates <= UNCERTAIN_PREDICATES)
        used = _used(site)
        name = used.path if isinstance(used, Import) else last_name(used)
        is_of_file, is_import = isinstance(used, Import), site.use is Use.IMPORT
        for line in site.places[1::2]:
            yield Break(place, line, *target, name, is_certain=is_certain, is_of_file=is_of_file, is_import=is_import)

    def _guessed_before(self, place: Place, suspects: set[Expression]) -> Iterator[Break]:
        calls = CallSites(*self._linker.view(place))
        for site in self._sites[place]:
            if site.use is Use.CALL:
                calls.targets(site)  # Guesses go by all of a file's calls together.
        for site, (_, target, key) in calls.guessed():
            if site.expression in suspects and (target, key) in self._lost:
                name = last_name(_used(site))
                yield from (Break(place, line, target, key, name, is_certain=False) for line in site.places[1::2])


def _used(site: Site) -> Expression:
    return site.expression.callee if isinstance(site.expression, Call) else site.expression


def _located(evaluator: Evaluator, expression: Expression, file: File) -> Iterator[Found | Module]:
    project = ProjectView(evaluator.facts, file.rules)
    for role in Role:
        for value in evaluator.locate(expression, file, role):
            if isinstance(value, Found) or (isinstance(value, Module) and any(map(project.has_space, value.spaces))):
                yield value


def _entities(evaluator: Evaluator, expression: Expression, file: File) -> Iterator[Entity]:
    for value in _located(evaluator, expression, file):
        if isinstance(value, Found):
            yield from (entity for entity in value.entities if not entity.file.is_prelude)
        else:
            yield from (entity for space in value.spaces for entity in evaluator.facts.get(space, FILES))


def _dead_end(evaluator: Evaluator, expression: Expression, file: File, steps: int) -> _DeadEnd | None:
    if not steps or not isinstance(expression, Name | Attribute | Import):
        return None
    if next(_located(evaluator, expression, file), None) is not None:
        return None
    if isinstance(expression, Import):
        return _DeadEnd(expression, file.place)
    spaces: tuple[str, ...] = file.private_space, file.space
    if isinstance(expression, Attribute):
        receivers = evaluator.evaluate(expression.receiver, file)
        spaces = tuple(space for each in receivers if isinstance(each, Module) for space in each.spaces)
        if not spaces and not isinstance(expression.receiver, Import):
            return _dead_member(evaluator, expression, file, receivers)
    bindings = (each for space in spaces for each in evaluator.facts.get(space, expression.name))
    if alias := next((each for each in bindings if each.definition.form is Form.ALIAS), None):
        return _dead_end(evaluator, alias.definition.value, alias.file, steps - 1)
    holders = expression.within if isinstance(expression, Name) else ()
    types = [each for holder in holders for each in _types_of(evaluator.evaluate(holder, file))]
    return _DeadEnd(expression, file.place, outside_bases=_outside_bases(evaluator, types))


def _dead_member(evaluator: Evaluator, member: Attribute, file: File, receivers: Values) -> _DeadEnd | None:
    if receivers == ANYTHING:
        return _DeadEnd(member, file.place, has_unknown_receiver=True)
    types = _types_of(receivers)
    return _DeadEnd(member, file.place, _places_of(types), _outside_bases(evaluator, types)) if types else None


def _types_of(receivers: Values) -> list[Entity]:
    instances = (each for receiver in receivers for each in subjects(receiver) if isinstance(each, Instance))
    return [each.entity for each in instances if not each.entity.file.is_prelude]


def _places_of(types: list[Entity]) -> frozenset[_Type]:
    return frozenset((each.file.place, each.definition.key) for each in types)


def _outside_bases(evaluator: Evaluator, types: list[Entity]) -> frozenset[str]:
    ancestors = (base for each in types for base in evaluator.types.ancestors(each))
    return frozenset(type_name(base) for base in ancestors if is_outside(base) or not isinstance(base, Instance))
