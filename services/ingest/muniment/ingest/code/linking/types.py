"""What a type is made of: its ancestors, and the members that it has of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import BASES
from muniment.ingest.code.linking.files import EXTENSIONS, PARTS, Entity, File
from muniment.ingest.code.linking.values import (
    Instance,
    Value,
    Values,
    same_type,
    substitute,
    type_name,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

MAX_ANCESTORS = 64


class Types:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._memo = evaluator.memo

    def ancestors(self, entity: Entity) -> Values:
        """A type's bases and theirs, in the order in which they are searched, in terms of its own type parameters."""
        return self._memo.get((self._linearize, entity), ())

    def lineage(self, value: Value) -> Values:
        """An instance, followed by what it is as each of its ancestors."""
        return (value, *_as_seen_from(value, self.ancestors(value.entity))) if isinstance(value, Instance) else (value,)

    def own(self, holder: Value, name: str, file: File) -> Sequence[Entity]:
        """The members of this name that a type has without inheriting them."""
        found: Sequence[Entity] = ()
        if isinstance(holder, Instance):
            found = self._facts.seen_from(holder.entity.file, holder.entity.scope, name)
        if file.rules.has_extensions and type_name(holder):
            added = self._facts.get(EXTENSIONS + type_name(holder), name)
            if file.is_prelude:
                added = [*added, *self._facts.builtin(file.rules, EXTENSIONS + type_name(holder), name)]
            found = [*found, *(entity for entity in added if self.extends(entity, holder))]
        return found

    def extended(self, entity: Entity) -> Values:
        return self._memo.get((self._evaluator.evaluate, entity.definition.extends, entity.file), ())

    def extends(self, entity: Entity, holder: Value) -> bool:
        return any(same_type(extended, holder) for extended in self.extended(entity))

    def _linearize(self, entity: Entity) -> Values:
        """Depth first and left to right, except that a base which several others share comes after all of them.

        That is the reverse of the order in which a search from the right finishes with them.
        """
        finished: list[Value] = []
        self._visit(self._bases(entity), {entity.scope}, finished, 1)
        return tuple(reversed(finished))[:MAX_ANCESTORS]

    def _visit(self, bases: Values, seen: set[object], finished: list[Value], depth: int) -> None:
        for base in reversed(bases):
            identity = base.entity.scope if isinstance(base, Instance) else base
            if identity not in seen:
                seen.add(identity)
                if isinstance(base, Instance) and depth < MAX_ANCESTORS:
                    inherited = _as_seen_from(base, self._memo.get((self._bases, base.entity), ()))
                    self._visit(inherited, seen, finished, depth + 1)
                finished.append(base)

    def _bases(self, entity: Entity) -> Values:
        parts = list(self._facts.seen_from(entity.file, entity.scope, PARTS)) if entity.definition.is_open else [entity]
        if entity.file.rules.has_extensions:
            parts += self.own(Instance(entity), BASES, entity.file)
        return tuple(
            base for part in parts for each in self._evaluator.each(part.definition.bases, part.file) for base in each
        )


def _as_seen_from(heir: Instance, ancestors: Values) -> Values:
    """The ancestors, with the heir's type arguments filled in."""
    if not heir.arguments:
        return ancestors
    bindings = dict(zip(heir.entity.definition.type_parameters, heir.arguments, strict=False))
    return tuple(each for ancestor in ancestors for each in substitute((ancestor,), bindings))
