"""Narrow the definitions of a name to those that a file sees, where one file is pasted into another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import INCLUDES, Form
from muniment.ingest.code.linking.facts import PRELUDE
from muniment.ingest.code.linking.files import FILENAMES, INCLUDERS, REACHED, Entity, File
from muniment.ingest.code.linking.values import Module

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

_TYPES = (Form.TYPE, Form.TYPE_ALIAS)
_MISSING = ""
"""Among the spaces that a file reaches, it stands for a header of the project's that is not there."""


def _is_macro(entity: Entity) -> bool:
    return entity.definition.key.startswith("macro:")


class Includes:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        # What each space includes. The memo is emptied whenever it is full, and nearly every file asks for the same.
        self._known: dict[str, frozenset[str]] = {}
        self._known_at = -1

    def visible(self, entities: Sequence[Entity], file: File, *, is_qualified: bool) -> Sequence[Entity]:
        """Those that the file includes, and those that need no include. A macro lies in no namespace."""
        if is_qualified:
            entities = [entity for entity in entities if not _is_macro(entity)]
        if len(entities) == 1 and _is_seen_anyway(entities[0], file):
            return entities
        own = [entity for entity in entities if entity.file is file and entity.definition.needs_include]
        shared = [
            each for each in entities if each.definition.needs_include and file.rules.is_included(each.file.place)
        ]
        included = own + self._among(shared, file)
        # A macro replaces the name before any function of that name is looked for.
        macros = [entity for entity in included if _is_macro(entity)]
        if any(not macro.definition.is_variant for macro in macros):
            return macros
        if any(not entity.definition.is_variant for entity in own):
            # A `static` prototype makes the body below it static too.
            return [entity for entity in entities if entity.file is file]
        found = included + self._linked(entities, file)
        found = found or [entity for entity in shared if self._may_be_seen(entity, file)]
        return found or [entity for entity in entities if _may_be_opaque(entity, file)]

    def _linked(self, entities: Sequence[Entity], file: File) -> list[Entity]:
        """Those that need no include, unless only another platform has them and nothing here declares them."""
        linked = [entity for entity in entities if not entity.definition.needs_include]
        is_foreign = not file.is_variant and all(entity.file.is_variant for entity in linked)
        return [] if is_foreign and not self._among(linked, file) else linked

    def _may_be_seen(self, entity: Entity, file: File) -> bool:
        """Whether a header that the file is not known to include may come in all the same, through a generated one."""
        if _needs_no_proof(entity, file):
            return True
        is_standard = self._facts.builtin(file.rules, PRELUDE, entity.definition.name)
        return not (is_standard or entity.is_variant) and _MISSING in self._reached(file)

    def _among(self, entities: Sequence[Entity], file: File) -> list[Entity]:
        """Those in other files that this one includes, directly or not."""
        others = [entity for entity in entities if entity.file is not file]
        direct = self._included_by(file.private_space) if others else ()
        if all(entity.file.private_space in direct for entity in others):
            return others
        reached = self._reached(file)
        return [entity for entity in others if entity.file.private_space in reached]

    def affected_by(self, changed: Iterable[str]) -> set[str]:
        """The `REACHED` lookups of the files that may reach other headers than before these lookups changed."""
        family, of_filename = self._facts.lookup("", "")[:-1], self._facts.lookup(FILENAMES, "")
        found: set[str] = set()
        for lookup in changed:
            if lookup.startswith(of_filename):
                includes = self._facts.get(INCLUDERS, lookup.removeprefix(of_filename))
                found.update(each.file.private_space for each in includes)
            elif lookup.startswith(family) and lookup.endswith(f"|{INCLUDES}"):
                found.add(lookup.removeprefix(family).removesuffix(f"|{INCLUDES}"))
        pending = list(found)
        for space in pending:
            for include in self._facts.get(INCLUDERS, space.partition(":")[2].rpartition("/")[2]):
                includer = include.file.private_space
                if includer not in found and space in self._included_by(includer):
                    found.add(includer)
                    pending.append(includer)
        return {self._facts.lookup(space, REACHED) for space in found}

    def _reached(self, file: File) -> frozenset[str]:
        return self._facts.memo.get((self._follow_includes, file), frozenset())

    def _included_by(self, space: str) -> frozenset[str]:
        return self._facts.memo.get((self._resolve_includes, space), frozenset())

    def _follow_includes(self, file: File) -> frozenset[str]:
        """The way leads through hundreds of files, so one lookup stands for all of it. See `affected_by`."""
        if self._known_at != self._facts.updates:
            self._known_at, self._known = self._facts.updates, {_MISSING: frozenset()}
        known = self._known
        seen, fresh = {file.private_space}, {file.private_space}
        while fresh:
            known.update((space, self._included_by(space)) for space in fresh.difference(known))
            fresh = set().union(*map(known.__getitem__, fresh)) - seen
            seen |= fresh
        self._facts.memo.lookups = {self._facts.lookup(file.private_space, REACHED)}
        return frozenset(seen)

    def _resolve_includes(self, space: str) -> frozenset[str]:
        found: set[str] = set()
        for include in self._facts.get(space, INCLUDES):
            for value in self._evaluator.evaluate(include.definition.value, include.file):
                if isinstance(value, Module):
                    found.update(value.spaces)
                elif not include.definition.is_declaration:
                    # An include is a mere declaration if it may well name a system header.
                    found.add(_MISSING)
        return frozenset(found)


def _needs_no_proof(entity: Entity, file: File) -> bool:
    """A header may rely on whatever was included before it, and a type can be named without being included."""
    return entity.definition.form in _TYPES or file.rules.is_included(file.place)


def _may_be_opaque(entity: Entity, file: File) -> bool:
    """A header may name a type that only a source file defines."""
    is_type = entity.definition.form is Form.TYPE
    return is_type and file.rules.is_included(file.place) and not (entity.file.is_test or entity.is_variant)


def _is_seen_anyway(only: Entity, file: File) -> bool:
    """Following the includes ties a result to every file along them, so it is done only where it can matter."""
    if not only.definition.needs_include:
        return not only.file.is_variant
    return only.file is file or (file.rules.is_included(only.file.place) and _needs_no_proof(only, file))
