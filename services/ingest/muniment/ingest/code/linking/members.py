"""Find a value's members: its type's own, inherited ones, and those that extensions add."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import Form, Side
from muniment.ingest.code.linking.facts import PRELUDE
from muniment.ingest.code.linking.files import SYMBOLS, Entity, File
from muniment.ingest.code.linking.handed_back import inherited_from_outside
from muniment.ingest.code.linking.namesakes import suited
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
    Value,
    Values,
    is_crowd,
    is_ours,
    is_outside,
    subjects,
    type_name,
    union,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator


def _on_side(members: Sequence[Entity], on_type: bool) -> list[Entity]:
    other = Side.INSTANCE if on_type else Side.TYPE
    return [member for member in members if member.definition.side is not other]


def _with_foreign(plain: Values, foreign: Values, file: File) -> Values:
    """Both as overloads. A name that is made for this language wins a tie, unless the language has its own."""
    match plain, foreign:
        case (Found(own, receiver),), (Found(made),) if own[0].definition.form is Form.FUNCTION:
            return (Found((*own, *made) if own[0].file.rules is file.rules else (*made, *own), receiver),)
    return foreign or plain


class Members:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._memo = evaluator.memo
        self._types = evaluator.types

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
        found = self.inherent(receiver, name, role)
        if role is Role.CALLEE and (foreign := self._types.name_for(file, name)):
            found = _with_foreign(found, self.inherent(receiver, foreign, role), file)
        if isinstance(receiver, Module) and (file.rules.has_overloads or file.rules.has_extensions):
            return self._evaluator.names.narrow(found, file, is_qualified=True)
        if not (file.rules.pointer_types or file.rules.has_extensions):
            return found
        found = (role is VALUE and self._getter(receiver, name, file)) or found
        if found and file.rules.checks_arguments and role is Role.CALLEE:
            return self._with_extensions(found, name, file)
        if found or receiver is UNKNOWN:
            return found
        for subject in subjects(receiver):
            if is_outside(subject) and type_name(subject) in file.rules.pointer_types:
                pointees = (
                    subject.arguments[0] if isinstance(subject, Instance | External) and subject.arguments else ()
                )
                return union(self.declared(pointee, name, role, file) for pointee in pointees)
        if file.rules.has_extensions:
            return self._evaluator.names.follow(self._evaluator.extensions.of(receiver, name, file), role, receiver)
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

    def _with_extensions(self, found: Values, name: str, file: File) -> Values:
        """An extension is meant if none of the type's own methods takes the arguments."""
        match found:
            case (Found(own, receiver),) if receiver:
                added = self._evaluator.extensions.of(receiver, name, file)
                if is_crowd(added):
                    return found
                added = [each for each in added if each.definition.needs_import and each.definition.is_method]
                # A property of this name, such as a count, is not what is called.
                methods = own if own[0].definition.form is Form.FUNCTION else ()
                return (Found((*methods, *added), receiver),) if added else found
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

    def _search(self, entity: Entity, name: str, role: Role, skip_own: bool, on_type: bool) -> tuple[Entity, ...]:
        if entity.file.rules.has_prepends and not skip_own and (first := self._prepended(entity, name, role, on_type)):
            return first
        own = () if skip_own else self._types.own(Instance(entity), name, entity.file)
        found = suited(_on_side(own, on_type), role) if own else ()
        gathers = entity.file.rules.has_overloads and name != entity.file.rules.constructor
        if found and not (gathers and found[0].definition.form is Form.FUNCTION):
            return found
        inherited: tuple[Entity, ...]
        for ancestor in self._searched_ancestors(entity, skip_own):
            if on_type and isinstance(ancestor, Type) and isinstance(ancestor.of, Instance):
                inherited = self._memo.get((self._search, ancestor.of.entity, name, role, False, False), ())
            elif own := self._types.own(ancestor, name, entity.file):
                inherited = suited(_on_side(own, on_type), role)
            else:
                continue
            if inherited and gathers and inherited[0].definition.form is Form.FUNCTION:
                found += inherited
            elif inherited and not found:
                return inherited
        return found

    def _prepended(self, entity: Entity, name: str, role: Role, on_type: bool) -> tuple[Entity, ...]:
        for mixin in self._types.prepended(entity):
            module = mixin.of if isinstance(mixin, Type) else mixin
            applies = isinstance(mixin, Type) == on_type
            if applies and isinstance(module, Instance):
                found: tuple[Entity, ...] = self._memo.get((self._search, module.entity, name, role, False, False), ())
                if found:
                    return found
        return ()

    def _searched_ancestors(self, entity: Entity, skip_own: bool) -> Sequence[Value]:
        ancestors = self._types.ancestors(entity)
        if not entity.file.rules.has_prepends:
            return ancestors
        passed = self._types.prepended(entity) if skip_own else ()
        return [
            each
            for ancestor in ancestors
            if ancestor not in passed
            for each in (*(self._types.prepended(ancestor.entity) if isinstance(ancestor, Instance) else ()), ancestor)
        ]

    def _undeclared(self, receiver: Value, name: str, role: Role, file: File) -> Values:
        """What a member is that has no known definition: something from a dependency, or anything."""
        if isinstance(receiver, Module):
            return self._evaluator.names.missing_from(receiver, name, role, file.rules)
        if isinstance(receiver, External) and receiver.is_path:
            return self._evaluator.names.outside(name, file.rules, role)
        if is_ours(receiver):
            likely = (each for instance in receiver.arguments[0] for each in self.declared(instance, name, role, file))
            return tuple(Found(each.entities, receiver) for each in likely if isinstance(each, Found)) or (receiver,)
        return union(self._undeclared_on(receiver, subject, name, role) for subject in subjects(receiver))

    def _undeclared_on(self, receiver: Value, subject: Value, name: str, role: Role) -> Values:
        if isinstance(subject, Instance | External) and is_outside(subject):
            # A container's method is not the vault's, but it may hand back what the vault put in.
            return (External("", subject.arguments),) if subject.arguments else OUTSIDE
        if isinstance(subject, Instance) and (handed := inherited_from_outside(self._evaluator, receiver, subject)):
            return handed
        if isinstance(subject, Instance) and role is Role.CALLEE:
            ancestors = self._types.ancestors(subject.entity)
            rules = subject.entity.file.rules
            # Every type has some methods from the language itself, such as `toString`.
            is_universal = not rules.is_dynamic and self._facts.builtin(rules, SYMBOLS, name)
            if UNKNOWN not in ancestors and (is_universal or any(map(is_outside, ancestors))):
                return (External("", (ANYTHING,)),)
        return OUTSIDE if isinstance(subject, Row) and not subject.names else ANYTHING
