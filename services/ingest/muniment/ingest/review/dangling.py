"""Find names that lead nowhere in the new graph, and led to a definition in the old one."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

from msgspec import msgpack

from muniment.graph.catalog import Catalog
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.definitions import Definition, Form, Site, Sites, Use
from muniment.ingest.code.expressions import Attribute, Call, Expression, Import, Name, last_name
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.facts import ProjectView
from muniment.ingest.code.linking.files import FILES, SYMBOLS, Entity, File
from muniment.ingest.code.linking.values import ANYTHING, Found, Instance, Module, Role, Values, subjects
from muniment.ingest.drift.members import is_open_ended
from muniment.ingest.history.compare import lost_definitions, with_lost_bases
from muniment.ingest.notes.mentions import is_distinctive
from muniment.ingest.review.results import Break
from muniment.shared.links import Place
from muniment.shared.outline import Interface

_Interfaces = Mapping[Place, Interface | None]

_MAX_ALIASES = 10
_decode_sites = msgpack.Decoder(Sites).decode


class _DeadEnd(NamedTuple):
    """Where following a name through imports and re-exports stops."""

    expression: Expression
    place: Place
    is_certain: bool = True
    has_unknown_receiver: bool = False


class _Suspect(NamedTuple):
    place: Place
    site: Site
    end: _DeadEnd


def find_dangling(store: VaultStore, catalog: Catalog, linker: CodeLinker, old: _Interfaces) -> list[Break]:
    """`old` holds the code files that differ. The linker is left as it was found."""
    present = [file for file in map(catalog.at, old) if file]
    interfaces = store.contents.interfaces({file.version.outline for file in present})
    new = {file.place: interfaces[file.version.outline] for file in present}
    lost = [(place, each) for place, was in old.items() if was for each in lost_definitions(was, new.get(place))]
    names = {definition.name for _, definition in lost} | _once_inherited(linker, old, new)
    has_lost_files = any(place not in new for place in old)
    if not names and not has_lost_files:
        return []
    lookups = {lookup for place, was in old.items() for lookup in linker.changed_lookups(place, was, new.get(place))}
    users = {catalog[id] for id in store.linking.askers(lookups) if id in catalog}.union(present)
    outlines = store.contents.outlines({file.version.outline for file in users})
    suspects = [
        suspect
        for file in users
        for suspect in _suspects(linker, file.place, outlines[file.version.outline].sites, names, has_lost_files)
    ]
    with _as_it_was(linker, old, new):
        return [each for suspect in suspects for each in _breaks(linker, suspect, lost)]


@contextmanager
def _as_it_was(linker: CodeLinker, old: _Interfaces, new: _Interfaces) -> Iterator[None]:
    replaced = {place: was for place, was in old.items() if was}
    for place, was in replaced.items():
        linker.put(place, was)
    yield
    for place in replaced:
        linker.put(place, new.get(place))


def _once_inherited(linker: CodeLinker, old: _Interfaces, new: _Interfaces) -> set[str]:
    """The names of the members that the types which have lost a base had from their ancestors."""
    heirs = [(place, each) for place, was in old.items() if was for each in with_lost_bases(was, new.get(place))]
    if not heirs:
        return set()
    names = set()
    with _as_it_was(linker, old, new):
        for place, heir in heirs:
            evaluator, file = linker.view(place)
            values = (value for base in heir.bases for value in evaluator.evaluate(base, file))
            bases = chain.from_iterable(map(subjects, values))
            for ancestor in chain.from_iterable(map(evaluator.types.lineage, bases)):
                if isinstance(ancestor, Instance):
                    key, members = ancestor.entity.definition.key, ancestor.entity.file.entities
                    names |= {each.definition.name for each in members if each.definition.owner == key}
    return names


def _suspects(linker: CodeLinker, place: Place, sites: bytes, names: set[str], all_imports: bool) -> Iterator[_Suspect]:
    if not sites or not (all_imports or any(name.encode() in sites for name in names)):
        return
    evaluator, file = linker.view(place)
    # An import may give the name another one, under which the calls are written.
    aliases = (each.definition for each in file.entities if each.definition.form is Form.ALIAS)
    spellings = names | {alias.name for alias in aliases if last_name(alias.value) in names}
    for site in _decode_sites(sites).sites:
        expression = _used(site)
        is_wanted = last_name(expression) in spellings or (all_imports and site.use is Use.IMPORT)
        if is_wanted and (end := _dead_end(evaluator, expression, file, _MAX_ALIASES)):
            yield _Suspect(place, site, end)


def _used(site: Site) -> Expression:
    return site.expression.callee if isinstance(site.expression, Call) else site.expression


def _located(evaluator: Evaluator, expression: Expression, file: File) -> Values:
    project = ProjectView(evaluator.facts, file.rules)
    return tuple(
        value
        for role in Role
        for value in evaluator.locate(expression, file, role)
        if isinstance(value, Found) or (isinstance(value, Module) and any(map(project.has_space, value.spaces)))
    )


def _dead_end(evaluator: Evaluator, expression: Expression, file: File, steps: int) -> _DeadEnd | None:
    if not steps or not isinstance(expression, Name | Attribute | Import) or _located(evaluator, expression, file):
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
    return _DeadEnd(expression, file.place)


def _dead_member(evaluator: Evaluator, member: Attribute, file: File, receivers: Values) -> _DeadEnd | None:
    if receivers == ANYTHING:
        is_extinct = is_distinctive(member.name) and not evaluator.facts.get(SYMBOLS, member.name)
        return _DeadEnd(member, file.place, is_certain=False, has_unknown_receiver=True) if is_extinct else None
    instances = [each for receiver in receivers for each in subjects(receiver) if isinstance(each, Instance)]
    types = [each.entity for each in instances if not each.entity.file.is_prelude]
    return _DeadEnd(member, file.place, not any(is_open_ended(evaluator, each) for each in types)) if types else None


def _breaks(linker: CodeLinker, suspect: _Suspect, lost: list[tuple[Place, Definition]]) -> Iterator[Break]:
    """The linker holds the old graph."""
    place, site, end = suspect
    evaluator, file = linker.view(end.place)
    entities: list[Entity] = []
    for value in _located(evaluator, end.expression, file):
        if isinstance(value, Found):
            entities += [entity for entity in value.entities if not entity.file.is_prelude]
        elif isinstance(value, Module):
            entities += [entity for space in value.spaces for entity in evaluator.facts.get(space, FILES)]
    targets = [(entity.file.place, entity.definition) for entity in entities]
    if end.has_unknown_receiver and not targets:
        member = last_name(end.expression)
        targets = [(at, each) for at, each in lost if each.name == member and each.owner and each.is_symbol]
    used = _used(site)
    name = used.path if isinstance(used, Import) else last_name(used)
    for target, definition in targets[:1]:
        key = definition.key if definition.is_symbol else ""
        for line in site.places[1::2]:
            yield Break(place, line, target, key, name, "", end.is_certain, isinstance(used, Import))
