"""Values that a dependency may hand back to the vault, as a database does the rows of a model that it was asked for.

Whatever comes from a dependency that was given one of the vault's types is *ours*: it may be of that type, or lead to
one. Its members are then likely to be that type's. They are certain once a framework's finder has picked one out.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.values import (
    CALLEE,
    VALUE,
    External,
    Found,
    Instance,
    Type,
    Value,
    Values,
    is_ours,
    is_outside,
    ours,
    subjects,
    upper_bounds,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

MAX_ARGUMENTS = 2


def result_from_outside(evaluator: Evaluator, callee: External, call: ex.Call, file: File) -> Values:
    """What a call of a dependency gives if it was handed one of the vault's types. Otherwise nothing."""
    handed = _types_in(callee.arguments) or _types_among_arguments(evaluator, call, file)
    if not handed:
        return ()
    return handed if ex.last_name(call.callee) in evaluator.frameworks.finders(file.rules.family) else (ours(handed),)


def inherited_from_outside(evaluator: Evaluator, receiver: Value, subject: Instance) -> Values:
    """A member that a type has from a dependency: of a model's class, or of a repository for some model."""
    outside = [each for each in evaluator.types.lineage(subject) if isinstance(each, External)]
    held = _types_in(tuple(arguments for base in outside for arguments in base.arguments))
    if outside and isinstance(receiver, Type):
        return (ours((subject,)),)
    return (ours(held),) if held else ()


def fields_named(evaluator: Evaluator, keyword: ex.Attribute, file: File) -> list[Entity]:
    """The fields that a keyword sets or asks for, where a dependency takes it. `owner__name` leads through two."""
    names = keyword.name.split("__")
    if not evaluator.facts.has_symbols(names[0]):
        return []
    holders: Values = ()
    for callee in evaluator.evaluate(keyword.receiver, file, CALLEE):
        made = subjects(callee) if isinstance(callee, Type) else ()
        holders += tuple(each for each in made if isinstance(each, Instance) and not _has_constructor(evaluator, each))
        holders += callee.arguments[0] if isinstance(callee, External) and callee.is_ours else ()
    fields: list[Entity] = []
    for name in names:
        members = (each for holder in holders for each in evaluator.members.inherent(holder, name, VALUE))
        found = [each for each in members if isinstance(each, Found) and _is_field(each.entities[0])]
        fields += (each.entities[0] for each in found)
        holders = _types_in((evaluator.contents(tuple(found)),)) if found and name != names[-1] else ()
    return fields


def _is_field(member: Entity) -> bool:
    """In some languages a field is read by calling it."""
    return member.definition.form is Form.VARIABLE or member.definition.key.startswith(("field:", "property:"))


def _has_constructor(evaluator: Evaluator, made: Instance) -> bool:
    """Whether the vault says what its keywords mean."""
    constructor = evaluator.calls.constructor(made)
    return (
        constructor is not None
        and constructor.entities[0].definition.is_symbol
        and not is_outside(Instance(constructor.entities[0]))
    )


def _types_in(arguments: tuple[Values, ...]) -> Values:
    for values in arguments:
        held = (each for value in upper_bounds(values) for each in (value.arguments[0] if is_ours(value) else (value,)))
        if found := tuple(each for each in held if isinstance(each, Instance) and not is_outside(each)):
            return found
    return ()


def _types_among_arguments(evaluator: Evaluator, call: ex.Call, file: File) -> Values:
    for argument in call.arguments[:MAX_ARGUMENTS]:
        # Evaluating every argument would cost much, and a type's name starts with a capital.
        if isinstance(argument, ex.Call | ex.TypeOf) or ex.last_name(argument)[:1].isupper():
            values = evaluator.evaluate(argument, file)
            given = tuple(
                each for value in values if isinstance(value, Type) or is_ours(value) for each in subjects(value)
            )
            if found := _types_in((given,)):
                return found
    return ()
