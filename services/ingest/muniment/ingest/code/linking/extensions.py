"""Members that are added to an outside type, to any type, or only for the files that import them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Attribute, Expression, Import, Name, last_name
from muniment.ingest.code.linking.files import EXTENSIONS, SCOPED_EXTENSIONS, SYMBOLS, Entity, File
from muniment.ingest.code.linking.types import MAX_ANCESTORS, ByType
from muniment.ingest.code.linking.values import (
    MAX_NAMESAKES,
    UNKNOWN,
    External,
    Found,
    Instance,
    Module,
    Role,
    Value,
    is_crowd,
    is_outside,
    same_type,
    subjects,
    type_identity,
    type_name,
    upper_bounds,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator


class _Candidates(NamedTuple):
    """The extensions that a file can call by one name."""

    by_type: ByType
    loose: list[Entity]
    """Those that may also fit another type than the one that they name."""


_NO_CANDIDATES = _Candidates({}, [])


def _is_in_vault(value: Value) -> bool:
    return isinstance(value, Instance) and not is_outside(value)


def _home(extension: Entity) -> str:
    """The space that a file must see to call it."""
    file, definition = extension.file, extension.definition
    if definition.is_private:
        return file.private_space
    return file.rules.space(file.place, definition.namespace or file.namespace)


class Extensions:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._memo = evaluator.memo
        self._types = evaluator.types

    def of(self, receiver: Value, name: str, file: File) -> Sequence[Entity]:
        for subject in subjects(receiver):
            if isinstance(subject, External) and subject.name and (added := self._of_outside(subject, name, file)):
                return added
        if not self._may_have_candidates(name, file):
            return ()
        lineage = [ancestor for subject in subjects(receiver) for ancestor in self._types.lineage(subject)]
        receivers: tuple[str, ...] = ()
        if is_crowd(self._facts.get(SCOPED_EXTENSIONS, name)):
            receivers = tuple(dict.fromkeys((*map(type_name, lineage), file.rules.root_type, "")))
        candidates = self._memo.get((self._candidates, name, file, receivers), _NO_CANDIDATES)
        for holder in lineage:
            if exact := candidates.by_type.get(type_identity(holder)):
                return exact
        if is_crowd(candidates.loose):
            return candidates.loose
        fitting = [entity for entity in candidates.loose if self._fits_loosely(entity, lineage)]
        if lineage and _is_in_vault(lineage[0]):
            # That the vault's type derives from some outside one is only a guess, so what fits any type comes first.
            fitting.sort(key=lambda entity: not self._fits_any_type(entity))
        return fitting

    def of_outside_types(self, name: str, file: File) -> Sequence[Entity]:
        """The methods of this name that are added to any outside type, unless the standard library has such a one."""
        return self._memo.get((self._of_outside_types, name, file), ())

    def _of_outside(self, outside: External, name: str, file: File) -> Sequence[Entity]:
        added = self._types.own(outside, name, file)
        if is_crowd(added):
            return added
        # What a test adds to an outside type is not there for the code under test.
        visible = [entity for entity in added if file.is_test or not entity.file.is_test]
        return visible or self._adopted(outside, name, file)

    def _may_have_candidates(self, name: str, file: File) -> bool:
        facts = self._facts
        is_added = facts.get(EXTENSIONS, name) or facts.get(SCOPED_EXTENSIONS, name)
        is_builtin = facts.builtin(file.rules, EXTENSIONS, name) or facts.builtin(file.rules, SCOPED_EXTENSIONS, name)
        # An import may give an extension another name.
        return bool(is_added or is_builtin or facts.get(file.private_space, name))

    def _candidates(self, name: str, file: File, receivers: tuple[str, ...]) -> _Candidates:
        found = [
            *self._facts.get(EXTENSIONS, name),
            *self._in_scope(name, file, receivers),
            *self._facts.builtin(file.rules, EXTENSIONS, name),
            *self._facts.builtin(file.rules, SCOPED_EXTENSIONS, name),
        ]
        loose = [entity for entity in found if not all(map(_is_in_vault, self._types.extended(entity)))]
        return _Candidates(self._types.by_extended_type(found), loose)

    def _of_outside_types(self, name: str, file: File) -> list[Entity]:
        added = [
            entity
            for entity in self._facts.get(SYMBOLS, name)
            if entity.definition.extends and entity.definition.is_method and not entity.definition.needs_import
        ]
        if not added or self._facts.builtin(file.rules, SYMBOLS, name):
            return []
        # A symbol's fact holds too little of its definition, so it is looked up again by its key.
        visible = (self._facts.defined(each.file, each.definition.key) for each in added)
        return [
            entity
            for entity in visible
            if entity
            and (file.is_test or not entity.file.is_test)
            and any(map(is_outside, self._types.extended(entity)))
        ]

    def _adopted(self, outside: External, name: str, file: File) -> Sequence[Entity]:
        """A member of a base that an extension gives to an outside type."""
        for block in self._types.added_bases(outside, file)[:MAX_ANCESTORS]:
            for bases in self._evaluator.each(block.definition.bases, block.file):
                for ancestor in (each for base in bases for each in self._types.lineage(base)):
                    if found := self._types.own(ancestor, name, file):
                        return found
        return ()

    def imported(self, path: Expression, file: File, receivers: Sequence[str] = ()) -> list[Entity]:
        """The extensions that an import names."""
        if not (isinstance(path, Attribute) and isinstance(path.receiver, Import)):
            return []
        sources = self._evaluator.names.imported(path.receiver, file)
        spaces = {space for source in sources if isinstance(source, Module) for space in source.spaces}
        return self._scoped(path.name, spaces, file, receivers)

    def _fits_any_type(self, entity: Entity) -> bool:
        return any(
            extended is UNKNOWN or (is_outside(extended) and type_name(extended) == entity.file.rules.root_type != "")
            for extended in upper_bounds(self._types.extended(entity))
        )

    def _fits_loosely(self, entity: Entity, lineage: Sequence[Value]) -> bool:
        if self._fits_any_type(entity):
            return True
        for extended in upper_bounds(self._types.extended(entity)):
            if any(same_type(extended, holder) for holder in lineage):
                return True
            # How types from outside the vault derive from each other is known only as far as a prelude has both.
            is_known = isinstance(extended, Instance) and isinstance(lineage[0], Instance) and is_outside(lineage[0])
            if is_outside(extended) and not (is_known or entity.file.is_prelude) and any(map(is_outside, lineage)):
                return True
        return False

    def _in_scope(self, name: str, file: File, receivers: Sequence[str]) -> list[Entity]:
        """The extensions that this file can call by this name."""
        aliases = (each.definition for each in self._facts.get(file.private_space, name))
        paths = (alias.value for alias in aliases if alias.form is Form.ALIAS)
        found = [each for path in paths for each in self.imported(path, file, receivers)]
        if self._facts.get(SCOPED_EXTENSIONS, name):
            found += self._scoped(name, self._evaluator.names.visible_spaces(file), file, receivers)
        return list(self._evaluator.names.in_build(found, file))

    def _is_named(self, member: Entity, file: File) -> bool:
        """Whether the file imports, by its name, the extension that has this member."""
        located = self._evaluator.names.find(Name(member.definition.type_name), file, Role.TYPE)
        return any(isinstance(each, Found) and each.entities[0].file is member.file for each in located)

    def _scoped(self, name: str, spaces: set[str], file: File, receivers: Sequence[str]) -> list[Entity]:
        """Of a crowd, only those are given whose receiver is written with one of these names."""

        def is_visible(entity: Entity) -> bool:
            if entity.file is file or _home(entity) in spaces:
                return True
            return entity.definition.owner.startswith("extension:") and self._is_named(entity, file)

        if not is_crowd(added := self._facts.get(SCOPED_EXTENSIONS, name)):
            return list(filter(is_visible, added))
        groups: dict[tuple[str, str], list[Entity]] = self._memo.get((self._by_home_and_receiver, name), {})
        keys = product((file.private_space, *sorted(spaces)), receivers)
        # One more than can be weighed shows that a group is still a crowd.
        return [entity for key in keys for entity in groups.get(key, [])[: MAX_NAMESAKES + 1]]

    def _by_home_and_receiver(self, name: str) -> dict[tuple[str, str], list[Entity]]:
        groups: dict[tuple[str, str], list[Entity]] = {}
        for entity in self._facts.get(SCOPED_EXTENSIONS, name):
            groups.setdefault((_home(entity), last_name(entity.definition.extends)), []).append(entity)
        return groups
