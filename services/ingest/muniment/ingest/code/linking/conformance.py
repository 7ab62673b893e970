"""Find the interfaces that a type implements just by having their methods."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import Definition
from muniment.ingest.code.expressions import Expression, Tuple, last_name
from muniment.ingest.code.linking.files import REQUIRED, Entity
from muniment.ingest.code.linking.values import Found, Instance, Role

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator


def implemented(evaluator: Evaluator, holder: Entity, method: Entity) -> Iterator[tuple[Entity, Entity]]:
    """Each interface that the type implements with the help of this method, and the method's declaration there."""
    for required in evaluator.facts.get(REQUIRED, method.definition.name):
        if _fulfils(method, required):
            interface = evaluator.facts.defined(required.file, required.definition.owner)
            if interface and evaluator.memo.get((_conforms, evaluator, holder, interface), False):
                yield interface, required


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
