"""Find the interfaces that a type implements just by having their methods."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import Definition
from muniment.ingest.code.expressions import Expression, Tuple, last_name
from muniment.ingest.code.linking.files import REQUIRED, Entity
from muniment.ingest.code.linking.values import MAX_NAMESAKES, Found, Instance, Role, is_crowd

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator


MAX_INTERFACES = 512


def implemented(evaluator: Evaluator, holder: Entity, method: Entity) -> Iterator[tuple[Entity, Entity]]:
    """Each interface that the type implements with the help of this method, and the method's declaration there."""
    declarations = islice(_declarations(evaluator, method), MAX_INTERFACES)
    for required in islice((each for each in declarations if _fulfils(method, each)), MAX_NAMESAKES):
        interface = evaluator.facts.defined(required.file, required.definition.owner)
        if interface and evaluator.memo.get((_conforms, evaluator, holder, interface), False):
            yield interface, required


def _declarations(evaluator: Evaluator, method: Entity) -> Iterable[Entity]:
    """Where interfaces ask for a method of this name. Of a crowd, those whose rarest method stands in its file too."""
    name = method.definition.name
    declarations = evaluator.facts.get(REQUIRED, name)
    if not is_crowd(declarations):
        return declarations
    groups: dict[str, list[Entity]] = evaluator.memo.get((_by_rarest_method, evaluator, name), {})
    siblings = method.file.method_names.get(method.definition.type_name, ())
    return (required for sibling in siblings for required in groups.get(sibling, ()))


def _by_rarest_method(evaluator: Evaluator, name: str) -> dict[str, list[Entity]]:
    facts = evaluator.facts
    groups: dict[str, list[Entity]] = {}
    for required in facts.get(REQUIRED, name):
        names = [each.definition.name for each in facts.get(required.file.space_of(required.definition), REQUIRED)]
        rarest = min(names, key=lambda other: len(facts.get(REQUIRED, other)))
        groups.setdefault(rarest, []).append(required)
    return groups


def _conforms(evaluator: Evaluator, holder: Entity, interface: Entity) -> bool:
    for part in evaluator.types.lineage(Instance(interface)):
        for required in evaluator.facts.get(part.entity.scope, REQUIRED) if isinstance(part, Instance) else ():
            members = evaluator.members.inherent(Instance(holder), required.definition.name, Role.CALLEE)
            if not any(isinstance(found, Found) and _fulfils(found.entities[0], required) for found in members):
                return False
    return True


def _fulfils(method: Entity, required: Entity) -> bool:
    if required.definition.is_private and method.file.space != required.file.space:
        return False
    return all(map(_alike, _types(method.definition), _types(required.definition)))


def _types(function: Definition) -> tuple[tuple[Expression, ...], ...]:
    results = function.value.items if isinstance(function.value, Tuple) else (function.value,)
    return tuple(parameter.value for parameter in function.parameters or ()), results


def _alike(some: tuple[Expression, ...], others: tuple[Expression, ...]) -> bool:
    """Types are compared by name. A type parameter has none, and stands for anything."""
    pairs = zip(map(last_name, some), map(last_name, others), strict=False)
    return len(some) == len(others) and all(one == other or not (one and other) for one, other in pairs)
