"""What an expression can turn out to be. Evaluation gives a tuple of these: one for each possibility."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sized
from enum import IntEnum
from typing import TypeAlias, TypeGuard

from msgspec import Struct

from muniment.ingest.code.linking.files import Entity

MAX_VALUES = 8
MAX_NESTING = 5
MAX_NAMESAKES = 128
SELF = "Self"
"""The type variable that stands for the receiver's own type."""


class Role(IntEnum):
    """How a name is used, which decides between a field, a method and a type that share it."""

    VALUE = 0
    CALLEE = 1
    TYPE = 2


VALUE, CALLEE = Role.VALUE, Role.CALLEE


class _Value(Struct, frozen=True, cache_hash=True, gc=False):
    pass


class Unknown(_Value, frozen=True):
    """It could be anything, also something from the vault."""


class External(_Value, frozen=True):
    """An instance of a type from outside the vault, or with `is_path` a module, type or function from there."""

    name: str = ""
    arguments: tuple[Values, ...] = ()
    is_path: bool = False
    is_ours: bool = False
    """Whether it may be, or lead to, an instance of its one argument. `handed_back` explains this."""


class Module(_Value, frozen=True):
    spaces: tuple[str, ...]


class Instance(_Value, frozen=True):
    entity: Entity
    arguments: tuple[Values, ...] = ()


class Type(_Value, frozen=True):
    of: Value


class Inherited(_Value, frozen=True):
    """What `super` is: the receiver, without the members of its own type."""

    receiver: Value


class Found(_Value, frozen=True):
    """The definitions that a name leads to, and what they were asked of. For functions this is also their value."""

    entities: tuple[Entity, ...]
    receiver: Value | None = None
    is_getter: bool = False
    """Whether a function is read like a property, and so stands for its result."""


class TypeVariable(_Value, frozen=True):
    name: str
    bound: Values


class Row(_Value, frozen=True):
    """A tuple, or with `names` a record."""

    items: tuple[Values, ...]
    names: tuple[str, ...] = ()


class Signature(_Value, frozen=True):
    parameters: tuple[Values, ...]
    returns: Values
    receiver: Values = ()


Value: TypeAlias = Unknown | External | Module | Instance | Type | Inherited | Found | TypeVariable | Row | Signature
Values: TypeAlias = tuple[Value, ...]

UNKNOWN = Unknown()
ANYTHING: Values = (UNKNOWN,)
OUTSIDE: Values = (External(),)


def ours(instances: Values) -> External:
    return External("", (instances,), is_ours=True)


def is_ours(value: Value | None) -> TypeGuard[External]:
    return isinstance(value, External) and value.is_ours


def is_crowd(namesakes: Sized) -> bool:
    """Whether there are too many definitions of a name to weigh them all at each use, as in generated code."""
    return len(namesakes) > MAX_NAMESAKES


def union(groups: Iterable[Values]) -> Values:
    merged: Values = ()
    for group in groups:
        merged += group
    if len(merged) < 2:
        return merged
    merged = tuple(dict.fromkeys(merged))
    return merged if len(merged) <= MAX_VALUES else ANYTHING


def upper_bounds(values: Values) -> Values:
    """The values, with each type variable replaced by what it is known to be."""
    if len(values) == 1 and not isinstance(values[0], TypeVariable):
        return values
    return union(upper_bounds(value.bound) if isinstance(value, TypeVariable) else (value,) for value in values)


def without_modules(values: Values) -> Values:
    """A module that is called, or used as a type, stands for the value that it exports as a whole."""
    return values if len(values) < 2 else tuple(value for value in values if not isinstance(value, Module))


def subjects(value: Value) -> Values:
    """The instances whose types hold the members of this value."""
    if isinstance(value, Instance):
        return (value,)
    if isinstance(value, Type):
        return subjects(value.of)
    if isinstance(value, Inherited):
        return subjects(value.receiver)
    return upper_bounds(value.bound) if isinstance(value, TypeVariable) else (value,)


def type_name(value: Value) -> str:
    if isinstance(value, Instance):
        return value.entity.definition.name
    return value.name if isinstance(value, External) else ""


def is_outside(value: Value) -> bool:
    return isinstance(value, External) or (isinstance(value, Instance) and value.entity.file.is_prelude)


def type_identity(value: Value) -> str:
    """What all instances of one type share: its scope, or just its name if it is an outside type."""
    if isinstance(value, Instance):
        return value.entity.definition.name if value.entity.file.is_prelude else value.entity.scope
    return value.name if isinstance(value, External) else ""


def same_type(one: Value, other: Value) -> bool:
    identity = type_identity(one)
    return identity != "" and identity == type_identity(other)


def has_variables(values: Values) -> bool:
    return any(map(_has_variable, values))


def _has_variable(value: Value) -> bool:
    return isinstance(value, TypeVariable) or any(map(has_variables, _parts(value)))


def _parts(value: Value) -> tuple[Values, ...]:
    if isinstance(value, (Instance, External)):
        return value.arguments
    if isinstance(value, Row):
        return value.items
    if isinstance(value, Signature):
        return (*value.parameters, value.returns, value.receiver)
    return ((value.of,),) if isinstance(value, Type) else ()


def substitute(values: Values, bindings: Mapping[str, Values], depth: int = 0) -> Values:
    """Fill in type variables. Nesting is cut off, since a chain of generic calls can deepen a type without end."""
    if depth > MAX_NESTING:
        return ANYTHING
    return union([_substitute(value, bindings, depth) for value in values])


def _substitute(value: Value, bindings: Mapping[str, Values], depth: int) -> Values:
    if isinstance(value, TypeVariable) and value.name in bindings:
        return substitute(bindings[value.name], {}, depth)
    if isinstance(value, Instance) and value.arguments:
        return (Instance(value.entity, _substitute_each(value.arguments, bindings, depth)),)
    if isinstance(value, External) and value.arguments:
        return (External(value.name, _substitute_each(value.arguments, bindings, depth), is_ours=value.is_ours),)
    if isinstance(value, Row):
        return (Row(_substitute_each(value.items, bindings, depth), value.names),)
    if isinstance(value, Type):
        return tuple(map(Type, substitute((value.of,), bindings, depth + 1)))
    if isinstance(value, Signature):
        *parameters, returns, receiver = _substitute_each(_parts(value), bindings, depth)
        return (Signature(tuple(parameters), returns, receiver),)
    return (value,)


def _substitute_each(groups: tuple[Values, ...], bindings: Mapping[str, Values], depth: int) -> tuple[Values, ...]:
    return tuple([substitute(group, bindings, depth + 1) for group in groups])
