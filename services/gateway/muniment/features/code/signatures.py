"""Say whether a call's arguments fit a function's parameters. What the syntax leaves open counts as fitting."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.expressions import TRAILING, Attribute, last_name
from muniment.ingest.code.reading.shapes import CallShape, Fields, Gathering

_ANY_KEYWORDS = Parameter("", is_optional=True, needs_label=True, takes_keywords=True)


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    has_receiver: bool = False
    """It can also be called on its type, with the instance as first argument."""


def misfit(signature: Signature, call: CallShape) -> str:
    """Why the call cannot be made, or nothing if it can."""
    problem = _misfit(signature.parameters, call)
    is_on_type = isinstance(call.callee, Attribute) and last_name(call.callee.receiver)[:1].isupper()
    if problem and signature.has_receiver and is_on_type and call.positions:
        return _misfit(signature.parameters, call._replace(positions=call.positions - 1))
    return problem


def _misfit(parameters: Sequence[Parameter], call: CallShape) -> str:
    by_position = [index for index, each in enumerate(parameters) if not each.needs_label]
    variadic = next((index for index in by_position if parameters[index].is_variadic), None)
    if call.positions > len(by_position) and variadic is None:
        return f"it takes at most {len(by_position)} by position, and the call passes {call.positions}"
    filled = set(by_position[: call.positions])
    for keyword in call.keywords:
        named = [index for index, each in enumerate(parameters) if each.name == keyword]
        if keyword == TRAILING:
            left = [index for index in range(len(parameters)) if index not in filled]
            if not left and variadic is None:
                return "it has no parameter for the block"
            required = [index for index in left if _is_required(parameters[index])]
            filled.update((required or left)[-1:])
        elif unfilled := [index for index in named if index not in filled]:
            filled.add(unfilled[0])
        elif catchers := [
            index
            for index, each in enumerate(parameters)
            if each.takes_keywords and (each.is_variadic or index not in by_position[: call.positions])
        ]:
            filled.add(catchers[0])
        else:
            return f"the call passes `{keyword}` twice" if named else f"it has no parameter `{keyword}`"
    lacking = next((index for index, each in enumerate(parameters) if index not in filled and _is_required(each)), None)
    if lacking is None or call.has_spread:
        return ""
    name = parameters[lacking].name.strip("_") and parameters[lacking].name
    return f"`{name}` gets no argument" if name else f"parameter {lacking + 1} gets no argument"


def _is_required(parameter: Parameter) -> bool:
    return not (parameter.is_optional or parameter.is_variadic)


def made_constructor(lineage: Sequence[Fields]) -> Signature | None:
    """`lineage` is a type and its ancestors, nearest first. None if its constructor is not made from fields."""
    gatherings = {each.gathering for each in lineage}
    gathers_all = not gatherings.isdisjoint((Gathering.HEIRS, Gathering.KEYWORDS))
    givers = [each for each in lineage if gathers_all or each.gathering is Gathering.OWN]
    if not givers or Gathering.REFUSED in gatherings:
        return None
    fields = {field.name: field for each in reversed(givers) for field in each.parameters}.values()
    if Gathering.KEYWORDS in gatherings:
        return Signature((*(replace(each, needs_label=True) for each in fields), _ANY_KEYWORDS))
    return Signature(tuple(fields))
