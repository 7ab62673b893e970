"""Work out what type variables stand for, from a receiver and from arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from muniment.ingest.code.linking.files import Entity
from muniment.ingest.code.linking.values import (
    ANYTHING,
    MAX_NESTING,
    SELF,
    External,
    Inherited,
    Instance,
    Row,
    Signature,
    Type,
    TypeVariable,
    Value,
    Values,
    is_outside,
    same_type,
    subjects,
    upper_bounds,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

Bindings = dict[str, Values]


class Generics:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def of_receiver(self, member: Entity, receiver: Value | None) -> Bindings:
        """What the type variables of a member's type are for this receiver."""
        if receiver is None:
            return {}
        if isinstance(receiver, Inherited):
            receiver = receiver.receiver
        this = receiver.of if isinstance(receiver, Type) else receiver
        bindings: Bindings = {SELF: (this,)}
        if member.definition.extends:
            self.infer(self._evaluator.evaluate(member.definition.extends, member.file), (this,), bindings)
            return bindings
        owner = self._evaluator.facts.defined(member.file, member.definition.owner)
        if owner and owner.definition.type_parameters:
            for subject in subjects(this):
                if arguments := self._arguments_as(Instance(owner), subject):
                    known = zip(owner.definition.type_parameters, arguments, strict=False)
                    bindings.update((name, values) for name, values in known if not _is_open(name, values))
        return bindings

    def infer(self, declared: Values, actual: Values, bindings: Bindings, depth: int = 0) -> None:
        """Bind the variables in a declared type to the matching parts of a value. The first binding stands."""
        # A type that can be called may give another of its own kind, and so have parts without end.
        if not actual or actual == ANYTHING or depth > MAX_NESTING:
            return
        # In `T | list[T]`, the structured option says more.
        for pattern in sorted(declared, key=lambda value: isinstance(value, TypeVariable)):
            if isinstance(pattern, TypeVariable):
                bindings.setdefault(pattern.name, actual)
                continue
            for value in upper_bounds(actual):
                for inner_declared, inner_actual in self._matching_parts(pattern, value):
                    self.infer(inner_declared, inner_actual, bindings, depth + 1)

    def _matching_parts(self, pattern: Value, value: Value) -> list[tuple[Values, Values]]:
        if isinstance(pattern, Type) and isinstance(value, Type):
            return [((pattern.of,), (value.of,))]
        if isinstance(pattern, Row) and isinstance(value, Row):
            return list(zip(pattern.items, value.items, strict=False))
        if isinstance(pattern, Instance | External) and (arguments := self._arguments_as(pattern, value)):
            return list(zip(pattern.arguments, arguments, strict=False))
        calls = self._evaluator.calls
        if (wanted := calls.signature(pattern)) and (given := _given_signature(calls.signature(value), value)):
            return [(wanted.returns, given.returns)]
        return []

    def _arguments_as(self, wanted: Value, value: Value) -> tuple[Values, ...]:
        """The type arguments that a value has when it is seen as one of its ancestors."""
        lineage = [each for each in self._evaluator.types.lineage(value) if isinstance(each, Instance | External)]
        for ancestor in lineage:
            if same_type(ancestor, wanted):
                return ancestor.arguments
        # Outside collections derive from each other in ways that are not known, but keep their arguments.
        return value.arguments if isinstance(value, External) and is_outside(wanted) else ()


def _given_signature(signature: Signature | None, value: Value) -> Signature | None:
    return Signature((), (value.of,)) if isinstance(value, Type) else signature


def _is_open(name: str, values: Values) -> bool:
    """Whether the argument only repeats the parameter, as it does inside the type, where the bound is worth keeping."""
    return values == (TypeVariable(name, ANYTHING),) or values == ANYTHING
