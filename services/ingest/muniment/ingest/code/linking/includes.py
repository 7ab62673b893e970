"""Narrow the definitions of a name to those that a file sees, where one file is pasted into another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import INCLUDES, Form
from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.values import Module

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

_TYPES = (Form.TYPE, Form.TYPE_ALIAS)


def _is_macro(entity: Entity) -> bool:
    return entity.definition.key.startswith("macro:")


class Includes:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts

    def visible(self, entities: Sequence[Entity], file: File, *, is_qualified: bool) -> Sequence[Entity]:
        """Those that the file includes, and those that need no include. A macro lies in no namespace."""
        if is_qualified:
            entities = [entity for entity in entities if not _is_macro(entity)]
        if len(entities) == 1 and not (entities[0].definition.needs_include or entities[0].file.is_variant):
            return entities
        own = [entity for entity in entities if entity.file is file and entity.definition.needs_include]
        is_included = file.rules.is_included
        shared = [each for each in entities if each.definition.needs_include and is_included(each.file.place)]
        included = own + self._among(shared, file)
        # A macro replaces the name before any function of that name is looked for.
        macros = [entity for entity in included if _is_macro(entity)]
        if any(not macro.definition.is_variant for macro in macros):
            return macros
        if any(not entity.definition.is_variant for entity in own):
            return own
        found = included + [entity for entity in entities if not entity.definition.needs_include]
        is_foreign = not file.is_variant and all(entity.file.is_variant for entity in found)
        if is_foreign and not self._among(found, file):
            # Only another platform defines it, and nothing here declares that one.
            found = []
        # A header may rely on whatever was included before it, and a type can be named without being included.
        return found or [each for each in shared if is_included(file.place) or each.definition.form in _TYPES]

    def _among(self, entities: Sequence[Entity], file: File) -> list[Entity]:
        """Those in other files that this one includes, directly or not."""
        others = [entity for entity in entities if entity.file is not file]
        if not others:
            return []
        reached: frozenset[str] = self._facts.memo.get((self._reach, file), frozenset())
        return [entity for entity in others if entity.file.private_space in reached]

    def _reach(self, file: File) -> frozenset[str]:
        spaces, seen = [file.private_space], {file.private_space}
        for space in spaces:
            direct: tuple[str, ...] = self._facts.memo.get((self._direct, space), ())
            spaces += [other for other in direct if other not in seen]
            seen.update(direct)
        return frozenset(seen)

    def _direct(self, space: str) -> tuple[str, ...]:
        includes = self._facts.get(space, INCLUDES)
        values = (value for each in includes for value in self._evaluator.evaluate(each.definition.value, each.file))
        return tuple(dict.fromkeys(other for value in values if isinstance(value, Module) for other in value.spaces))
