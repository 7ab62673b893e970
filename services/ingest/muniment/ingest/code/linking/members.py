"""Find a value's members: its type's own, inherited ones, and those that extensions add."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import BASES, Form, Side
from muniment.ingest.code.expressions import Attribute, Expression, Import
from muniment.ingest.code.linking.facts import PRELUDE
from muniment.ingest.code.linking.files import EXTENSIONS, PARTS, SCOPED_EXTENSIONS, SYMBOLS, Entity, File
from muniment.ingest.code.linking.names import suited
from muniment.ingest.code.linking.values import (
    ANYTHING,
    OUTSIDE,
    UNKNOWN,
    VALUE,
    External,
    Found,
    Inherited,
    Instance,
    Module,
    Role,
    Row,
    Type,
    TypeVariable,
    Value,
    Values,
    is_outside,
    same_type,
    substitute,
    type_name,
    union,
    upper_bounds,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

MAX_ANCESTORS = 64


def subjects(value: Value) -> Values:
    """The instances whose types hold the members of this value."""
    if isinstance(value, Instance):
        return (value,)
    if isinstance(value, Type):
        return subjects(value.of)
    if isinstance(value, Inherited):
        return subjects(value.receiver)
    return upper_bounds(value.bound) if isinstance(value, TypeVariable) else (value,)


def _on_side(members: Sequence[Entity], on_type: bool) -> list[Entity]:
    other = Side.INSTANCE if on_type else Side.TYPE
    return [member for member in members if member.definition.side is not other]


class Members:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._memo = evaluator.memo

    def of_each(self, receivers: Values, name: str, role: Role, file: File) -> Values:
        if len(receivers) == 1:
            return self.declared(receivers[0], name, role, file) or self._undeclared(receivers[0], name, role, file)
        found = [self.declared(receiver, name, role, file) for receiver in receivers]
        if any(found):
            # The code would fail on a known type without this member, so it is not meant.
            return union([*found, ANYTHING] if UNKNOWN in receivers else found)
        return union(self._undeclared(receiver, name, role, file) for receiver in receivers)

    def declared(self, receiver: Value, name: str, role: Role, file: File) -> Values:
        """The member as this file sees it, or nothing if no definition of it is known."""
        if not (file.rules.pointer_types or file.rules.has_extensions):
            return self.inherent(receiver, name, role)
        found = (role is VALUE and self._getter(receiver, name, file)) or self.inherent(receiver, name, role)
        if file.rules.has_includes and isinstance(receiver, Module):
            return self._evaluator.names.narrow(found, file, is_qualified=True)
        if found or receiver is UNKNOWN:
            return found
        for subject in subjects(receiver):
            if is_outside(subject) and type_name(subject) in file.rules.pointer_types:
                pointees = (
                    subject.arguments[0] if isinstance(subject, Instance | External) and subject.arguments else ()
                )
                return union(self.declared(pointee, name, role, file) for pointee in pointees)
        if file.rules.has_extensions and not isinstance(receiver, Module):
            return self._evaluator.names.follow(self._extensions(receiver, name, file), role, receiver)
        return ()

    def inherent(self, receiver: Value, name: str, role: Role) -> Values:
        """The member that the receiver has wherever it is used."""
        if isinstance(receiver, Module):
            return self._evaluator.names.in_module(receiver, name, role)
        found: Values = ()
        on_type = isinstance(receiver, Type)
        skip_own = isinstance(receiver.of if isinstance(receiver, Type) else receiver, Inherited)
        for subject in subjects(receiver):
            if isinstance(subject, Instance):
                key = (self._search, subject.entity, name, role, skip_own, on_type)
                entities: tuple[Entity, ...] = self._memo.get(key, ())
                if entities and entities[0].definition.form is Form.ALIAS:
                    found += self._evaluator.names.follow(entities, role, receiver)
                elif entities:
                    found += (Found(entities, receiver),)
            elif isinstance(subject, Row) and name in subject.names:
                found += subject.items[subject.names.index(name)]
            elif isinstance(subject, Row) and name.isdecimal() and len(name) < 3:
                found += union(subject.items[int(name) :][:1])
            elif isinstance(subject, Found):
                found += self._of_function(subject, name, role)
        return found

    def _getter(self, receiver: Value, name: str, file: File) -> Values:
        getter = file.rules.getter(name)
        for found in self.inherent(receiver, getter, Role.CALLEE) if getter else ():
            for entity in found.entities if isinstance(found, Found) else ():
                if entity.definition.parameters == ():
                    return (Found((entity,), receiver, is_getter=True),)
        return ()

    def _of_function(self, function: Found, name: str, role: Role) -> Values:
        file, key = function.entities[0].file, function.entities[0].definition.key
        if not file.rules.function_type:
            return ()
        members = self._facts.seen_from(file, f"{file.private_space}#{key}", name)
        for common in () if members else self._facts.builtin(file.rules, PRELUDE, file.rules.function_type):
            members = self._facts.builtin(file.rules, common.scope, name)
        return self._evaluator.names.follow(members, role, function)

    def ancestors(self, entity: Entity) -> Values:
        """A type's bases and theirs, in the order in which they are searched, in terms of its own type parameters."""
        return self._memo.get((self._linearize, entity), ())

    def lineage(self, value: Value) -> Values:
        """An instance, followed by what it is as each of its ancestors."""
        if not isinstance(value, Instance):
            return (value,)
        ancestors = self.ancestors(value.entity)
        if not value.arguments:
            return (value, *ancestors)
        bindings = dict(zip(value.entity.definition.type_parameters, value.arguments, strict=False))
        if bindings:
            ancestors = tuple(each for ancestor in ancestors for each in substitute((ancestor,), bindings))
        return (value, *ancestors)

    def own(self, holder: Value, name: str, file: File) -> Sequence[Entity]:
        """The members of this name that a type has without inheriting them."""
        found: Sequence[Entity] = ()
        if isinstance(holder, Instance):
            found = self._facts.seen_from(holder.entity.file, holder.entity.scope, name)
        if file.rules.has_extensions and type_name(holder):
            added = self._facts.get(EXTENSIONS + type_name(holder), name)
            if file.is_prelude:
                added = [*added, *self._facts.builtin(file.rules, EXTENSIONS + type_name(holder), name)]
            found = [*found, *(entity for entity in added if self._extends(entity, holder))]
        return found

    def _search(self, entity: Entity, name: str, role: Role, skip_own: bool, on_type: bool) -> tuple[Entity, ...]:
        own = () if skip_own else self.own(Instance(entity), name, entity.file)
        found = suited(_on_side(own, on_type), role) if own else ()
        gathers = entity.file.rules.has_overloads and name != entity.file.rules.constructor
        if found and not (gathers and found[0].definition.form is Form.FUNCTION):
            return found
        inherited: tuple[Entity, ...]
        for ancestor in self.ancestors(entity):
            if on_type and isinstance(ancestor, Type) and isinstance(ancestor.of, Instance):
                inherited = self._memo.get((self._search, ancestor.of.entity, name, role, False, False), ())
            elif own := self.own(ancestor, name, entity.file):
                inherited = suited(_on_side(own, on_type), role)
            else:
                continue
            if inherited and gathers and inherited[0].definition.form is Form.FUNCTION:
                found += inherited
            elif inherited and not found:
                return inherited
        return found

    def _linearize(self, entity: Entity) -> Values:
        parts = list(self._facts.seen_from(entity.file, entity.scope, PARTS)) if entity.definition.is_open else [entity]
        if entity.file.rules.has_extensions:
            parts += self.own(Instance(entity), BASES, entity.file)
        order: list[Value] = []
        for part in parts:
            for bases in self._evaluator.each(part.definition.bases, part.file):
                order += [ancestor for base in bases for ancestor in self.lineage(base)]
        # A base that several others share comes after all of them.
        last = {value.entity.scope if isinstance(value, Instance) else value: value for value in reversed(order)}
        last.pop(entity.scope, None)
        return tuple(reversed(last.values()))[:MAX_ANCESTORS]

    def _extended(self, entity: Entity) -> Values:
        return self._memo.get((self._evaluator.evaluate, entity.definition.extends, entity.file), ())

    def _extends(self, entity: Entity, holder: Value) -> bool:
        return any(same_type(extended, holder) for extended in self._extended(entity))

    def _extensions(self, receiver: Value, name: str, file: File) -> Sequence[Entity]:
        """What is added to an outside type, to any type, or only for the files that import it."""
        for subject in subjects(receiver):
            # What a test adds to an outside type is not there for the code under test.
            added = self.own(subject, name, file) if isinstance(subject, External) else ()
            if visible := [entity for entity in added if file.is_test or not entity.file.is_test]:
                return visible
        candidates = [
            *self._facts.get(EXTENSIONS, name),
            *self._in_scope(name, file),
            *self._facts.builtin(file.rules, EXTENSIONS, name),
            *self._facts.builtin(file.rules, SCOPED_EXTENSIONS, name),
        ]
        if not candidates:
            return ()
        lineage = [ancestor for subject in subjects(receiver) for ancestor in self.lineage(subject)]
        for holder in lineage:
            if exact := [entity for entity in candidates if self._extends(entity, holder)]:
                return exact
        return [entity for entity in candidates if self._fits_loosely(entity, lineage)]

    def _fits_loosely(self, entity: Entity, lineage: Sequence[Value]) -> bool:
        for extended in upper_bounds(self._extended(entity)):
            if extended is UNKNOWN or any(same_type(extended, holder) for holder in lineage):
                return True
            # How types from outside the vault derive from each other is not known.
            if is_outside(extended) and not entity.file.is_prelude and any(map(is_outside, lineage)):
                return True
        return False

    def imported(self, path: Expression, file: File) -> list[Entity]:
        """The extensions that an import names."""
        if not (isinstance(path, Attribute) and isinstance(path.receiver, Import)):
            return []
        sources = self._evaluator.names.imported(path.receiver, file)
        spaces = {space for source in sources if isinstance(source, Module) for space in source.spaces}
        return self._scoped(path.name, spaces, file)

    def _in_scope(self, name: str, file: File) -> list[Entity]:
        """The extensions that this file can call by this name."""
        aliases = (each.definition for each in self._facts.get(file.private_space, name))
        found = [each for alias in aliases if alias.form is Form.ALIAS for each in self.imported(alias.value, file)]
        if self._facts.get(SCOPED_EXTENSIONS, name):
            found += self._scoped(name, self._evaluator.names.visible_spaces(file), file)
        return found

    def _scoped(self, name: str, spaces: set[str], file: File) -> list[Entity]:
        def is_visible(entity: Entity) -> bool:
            home = entity.file.rules.space(entity.file.place, entity.definition.namespace or entity.file.namespace)
            return entity.file is file or (home in spaces and not entity.definition.is_private)

        return [entity for entity in self._facts.get(SCOPED_EXTENSIONS, name) if is_visible(entity)]

    def _undeclared(self, receiver: Value, name: str, role: Role, file: File) -> Values:
        """What a member is that has no known definition: something from a dependency, or anything."""
        if isinstance(receiver, Module):
            return self._evaluator.names.missing_from(receiver, name, role, file.rules)
        if isinstance(receiver, External) and receiver.is_path:
            return self._evaluator.names.outside(name, file.rules, role)
        return union(self._undeclared_on(subject, name, role) for subject in subjects(receiver))

    def _undeclared_on(self, subject: Value, name: str, role: Role) -> Values:
        if isinstance(subject, Instance | External) and is_outside(subject):
            # A container's method is not the vault's, but it may hand back what the vault put in.
            return (External("", subject.arguments),) if subject.arguments else OUTSIDE
        if isinstance(subject, Instance) and role is Role.CALLEE:
            ancestors = self.ancestors(subject.entity)
            rules = subject.entity.file.rules
            # Every type has some methods from the language itself, such as `toString`.
            is_universal = not rules.is_dynamic and self._facts.builtin(rules, SYMBOLS, name)
            if UNKNOWN not in ancestors and (is_universal or any(map(is_outside, ancestors))):
                return (External("", (ANYTHING,)),)
        return OUTSIDE if isinstance(subject, Row) and not subject.names else ANYTHING
