"""Pair arguments with parameters, and choose among functions of one name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.expressions import TRAILING, Expression, Implied, Keyword, Lambda, last_name
from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.rules import Rules
from muniment.ingest.code.linking.values import (
    UNKNOWN,
    External,
    Instance,
    Role,
    Signature,
    TypeVariable,
    Unknown,
    Value,
    Values,
    is_crowd,
    is_outside,
    same_type,
    type_name,
    upper_bounds,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

_EXACT, _DERIVED, _POSSIBLE, _ROOT, _UNLIKELY, _IMPOSSIBLE = 8, 6, 0, -1, -2, -40
_OWN = 100


def parameter_for(parameters: Sequence[Parameter], position: int, argument: Expression) -> Parameter | None:
    if isinstance(argument, Keyword):
        if argument.name == TRAILING:
            return parameters[-1] if parameters else None
        return next((parameter for parameter in parameters if parameter.name == argument.name), None)
    for index, parameter in enumerate(parameters):
        if index == position or parameter.is_variadic:
            return parameter
    return None


def takes(parameters: Sequence[Parameter] | None, count: int) -> bool:
    if parameters is None:
        return True
    required = sum(not (parameter.is_optional or parameter.is_variadic) for parameter in parameters)
    return required <= count and (count <= len(parameters) or any(parameter.is_variadic for parameter in parameters))


def accepts(parameters: Sequence[Parameter] | None, arguments: Sequence[Expression]) -> bool:
    """Whether the number and the labels of the arguments fit."""
    if parameters is None:
        return True
    if not takes(parameters, len(arguments)):
        return False
    labels = [each.name for each in arguments if isinstance(each, Keyword)]
    names = {TRAILING, *(each.name for each in parameters)}
    missing = sum(each.needs_label and not each.is_optional and each.name not in labels for each in parameters)
    has_room = len(arguments) - len(labels) <= sum(not each.needs_label for each in parameters)
    is_open = any(each.is_variadic for each in parameters)
    return names.issuperset(labels) and (is_open or (has_room and missing <= labels.count(TRAILING)))


def body_of(function: Entity, namesakes: Sequence[Entity]) -> Entity:
    """The definition that belongs to a prototype, or else the function itself."""
    if not function.definition.is_declaration:
        return function
    shape = shape_of(function)
    bodies = [each for each in namesakes if not each.definition.is_declaration and shape_of(each) == shape]
    return min(bodies, key=lambda body: body.is_variant, default=function)


def shape_of(function: Entity) -> tuple[str, ...]:
    """What tells an overload from the others, and is the same for a prototype and its body."""
    definition = function.definition
    return definition.type_name, *[last_name(parameter.value) for parameter in definition.parameters or ()]


class Overloads:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def best(self, entities: Sequence[Entity], arguments: Sequence[Expression], file: File) -> Sequence[Entity]:
        """The functions that suit the arguments best, in the order given. A crowd is not weighed."""
        if len(entities) == 1 or is_crowd(entities):
            return entities
        fitting = [entity for entity in entities if takes(entity.definition.parameters, len(arguments))] or entities
        if file.rules.checks_arguments:
            fitting = [entity for entity in fitting if accepts(entity.definition.parameters, arguments)] or fitting
        if len(fitting) == 1:
            return fitting
        scores = [self._score(entity, arguments, file) for entity in fitting]
        best = max(scores)
        return [entity for entity, score in zip(fitting, scores, strict=True) if score == best]

    def is_meant(self, entity: Entity, arguments: Sequence[Expression], file: File) -> bool:
        """Whether the arguments' types speak for this function, and not merely fail to rule it out."""
        return self._score(entity, arguments, file) > _POSSIBLE

    def _score(self, entity: Entity, arguments: Sequence[Expression], file: File) -> float:
        parameters = entity.definition.parameters
        if parameters is None:
            return _POSSIBLE
        fits: list[float] = []
        for position, argument in enumerate(arguments):
            parameter = parameter_for(parameters, position, argument)
            if parameter is None:
                fits.append(_IMPOSSIBLE)
            elif parameter.value and argument:
                declared = upper_bounds(self._evaluator.evaluate(parameter.value, entity.file))
                given = argument.value if isinstance(argument, Keyword) else argument
                fits.append(self._best_fit(given, parameter, declared, file))
        # A type's own method that may fit wins over an extension that fits better.
        is_own = file.rules.checks_arguments and not entity.definition.needs_import
        bonus = _OWN if is_own and min(fits, default=_POSSIBLE) >= _UNLIKELY else 0
        return sum(fits) + bonus - 0.5 * any(parameter.is_variadic for parameter in parameters)

    def _best_fit(self, given: Expression, parameter: Parameter, declared: Values, file: File) -> float:
        if isinstance(given, Implied):
            members = self._evaluator.members
            return _EXACT * any(members.declared(wanted, given.name, Role.VALUE, file) for wanted in declared)
        actual = self._passed(given, parameter, file)
        return max((self._fit(value, wanted, file.rules) for value in actual for wanted in declared), default=_POSSIBLE)

    def _passed(self, given: Expression, parameter: Parameter, file: File) -> Values:
        # A callback's result may depend on this very choice, so only its shape is used.
        values = self._evaluator.evaluate(Lambda(given.parameters) if isinstance(given, Lambda) else given, file)
        match values:
            case (TypeVariable(_, (Unknown(),)),) if file.rules.root_type:
                return (External(file.rules.root_type),)
            case (External(file.rules.array_type, (elements,)),) if parameter.is_variadic and file.rules.array_type:
                return upper_bounds(elements)
        return upper_bounds(values)

    def _fit(self, value: Value, wanted: Value, rules: Rules) -> float:
        if rules.root_type and value is not UNKNOWN and is_outside(wanted) and type_name(wanted) == rules.root_type:
            return _ROOT
        if isinstance(value, Signature):
            if signature := self._evaluator.calls.signature(wanted):
                return _EXACT if len(signature.parameters) == len(value.parameters) else _DERIVED
            if rules.checks_arguments and isinstance(wanted, External):
                return 2 * _UNLIKELY
            return _IMPOSSIBLE if isinstance(wanted, Instance) else _POSSIBLE
        if not isinstance(value, Instance | External) or not type_name(value):
            is_foreign = isinstance(value, External) and not value.arguments
            return _UNLIKELY if is_foreign and isinstance(wanted, Instance) and not is_outside(wanted) else _POSSIBLE
        if not isinstance(wanted, Instance | External):
            return _UNLIKELY if isinstance(wanted, Signature) else _POSSIBLE
        lineage = self._evaluator.types.lineage(value)
        for distance, ancestor in enumerate(lineage):
            if same_type(ancestor, wanted):
                return _DERIVED - distance / len(lineage) if distance else _EXACT
        if not is_outside(wanted):
            return _IMPOSSIBLE
        # The prelude's types are known better than the rest of the outside, which may include the root of all types.
        return 2 * _UNLIKELY if isinstance(wanted, Instance) else _UNLIKELY
