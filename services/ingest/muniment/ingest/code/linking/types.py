"""What a type is made of: its ancestors, and the members that it has of its own."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import BASES, PREPENDED, foreign_name
from muniment.ingest.code.linking.files import EXTENSIONS, PARTS, Entity, File
from muniment.ingest.code.linking.namesakes import neighbours
from muniment.ingest.code.linking.rules import Rules
from muniment.ingest.code.linking.values import (
    Instance,
    Value,
    Values,
    is_crowd,
    substitute,
    type_identity,
    type_name,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

MAX_ANCESTORS = 64

ByType = dict[str, list[Entity]]
"""Extensions under the `type_identity` of what they extend."""


class Types:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._memo = evaluator.memo

    def ancestors(self, entity: Entity) -> Values:
        """A type's bases and theirs, in the order in which they are searched, in terms of its own type parameters."""
        return self._memo.get((self._linearize, entity), ())

    def prepended(self, entity: Entity) -> Values:
        """The mixins that are searched before the type itself, the last to be added first."""
        space = EXTENSIONS + entity.definition.name
        if not self._facts.get(space, PREPENDED):
            return ()
        added: ByType = self._memo.get((self._added, space, PREPENDED, None), {})
        lines = added.get(entity.scope, [])[:MAX_ANCESTORS]
        return tuple(mixin for line in reversed(lines) for mixin in self._evaluator.value_of(line))

    def lineage(self, value: Value) -> Values:
        """An instance, followed by what it is as each of its ancestors."""
        if not isinstance(value, Instance):
            return (value,)
        if not value.arguments:
            return (value, *self.ancestors(value.entity))
        return self._memo.get((self._generic_lineage, value), (value,))

    def own(self, holder: Value, name: str, file: File) -> Sequence[Entity]:
        """The members of this name that a type has without inheriting them."""
        found: Sequence[Entity] = ()
        if isinstance(holder, Instance):
            found = self._facts.seen_from(holder.entity.file, holder.entity.scope, name)
        if file.rules.has_extensions and (holder_name := type_name(holder)):
            space = EXTENSIONS + holder_name
            prelude = file.rules if file.is_prelude else None
            if self._facts.get(space, name) or (prelude and self._facts.builtin(prelude, space, name)):
                added: ByType = self._memo.get((self._added, space, name, prelude), {})
                found = (*found, *added.get(type_identity(holder), ()))
        return found

    def visible(self, holder: Value, name: str, file: File) -> Sequence[Entity]:
        """Like `own`, with the members that another language's type has under this name for the file's language."""
        own, foreign = self.own(holder, name, file), self.name_for(file, name)
        return (*own, *self.own(holder, foreign, file)) if foreign else own

    def name_for(self, file: File, name: str) -> str:
        """The `foreign_name` under which another language offers this file something by this name, if one does."""
        foreign = file.rules.audience and foreign_name(name, file.rules.audience)
        return foreign if foreign and self._facts.has_symbols(foreign) else ""

    def added_bases(self, holder: Value, file: File) -> Sequence[Entity]:
        """The extensions that give a type bases. Of a crowd, only those around the type's file, or else this one."""
        space = EXTENSIONS + type_name(holder)
        if not is_crowd(self._facts.get(space, BASES)):
            return self.own(holder, BASES, file)
        blocks = self._memo.get((self._with_bases, space), ())
        near = neighbours(blocks, holder.entity.file if isinstance(holder, Instance) else file, MAX_ANCESTORS)
        return self.by_extended_type(near).get(type_identity(holder), ())

    def _with_bases(self, space: str) -> Sequence[Entity]:
        return [block for block in self._facts.get(space, BASES) if block.definition.bases]

    def extended(self, entity: Entity) -> Values:
        return self._memo.get((self._evaluator.evaluate, entity.definition.extends, entity.file), ())

    def by_extended_type(self, extensions: Iterable[Entity]) -> ByType:
        groups: ByType = {}
        for entity in extensions:
            for identity in set(map(type_identity, self.extended(entity))) - {""}:
                groups.setdefault(identity, []).append(entity)
        return groups

    def _added(self, space: str, name: str, prelude: Rules | None) -> ByType:
        builtin = self._facts.builtin(prelude, space, name) if prelude else ()
        return self.by_extended_type((*self._facts.get(space, name), *builtin))

    def _generic_lineage(self, value: Instance) -> Values:
        return (value, *_as_seen_from(value, self.ancestors(value.entity)))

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
            parts += self.added_bases(Instance(entity), entity.file)
        return tuple(
            base for part in parts for each in self._evaluator.each(part.definition.bases, part.file) for base in each
        )


def _as_seen_from(heir: Instance, ancestors: Values) -> Values:
    """The ancestors, with the heir's type arguments filled in."""
    if not heir.arguments:
        return ancestors
    bindings = dict(zip(heir.entity.definition.type_parameters, heir.arguments, strict=False))
    return tuple(each for ancestor in ancestors for each in substitute((ancestor,), bindings))
