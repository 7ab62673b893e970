"""Pick a part of an invocation by a selector, such as `0`, `prefix` or `1.method`, and parse the templates around them.

This looks only at what is written. What a name stands for is found in `texts` and `meanings`.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from muniment.ingest.code.expressions import (
    Attribute,
    Call,
    Expression,
    Import,
    Keyword,
    Local,
    Record,
    Text,
    Tuple,
    TypeOf,
    last_name,
)
from muniment.ingest.code.wiring.spellings import SPELLINGS

Roots = Callable[[str], Expression]
"""The value of a selector's first step that starts with `@`, where the call alone does not give it."""

EXPORTS = Import("")
"""The file itself as a module, whose members are what it exports."""

_FIELD = re.compile(r"\{([^{}]+)\}")
_FORMS: Mapping[type, str] = {Text: "text", Record: "record", Local: "local"}
_NO_FIELDS: Mapping[str, Expression] = {}


class Field(NamedTuple):
    """What stands between braces in a template."""

    selector: str
    spellings: tuple[str, ...]


@cache
def template_parts(template: str) -> tuple[str | Field, ...]:
    pieces = _FIELD.split(template)
    parts = (_field(piece) if position % 2 else piece for position, piece in enumerate(pieces))
    return tuple(part for part in parts if part)


def _field(written: str) -> Field:
    selector, *spellings = re.split(r":(?=\w+(?::|$))", written)
    return Field(selector, tuple(spellings))


def check_template(template: str) -> None:
    for part in template_parts(template):
        for spelling in part.spellings if isinstance(part, Field) else ():
            if spelling not in SPELLINGS:
                raise ValueError(f"{spelling!r} is not a spelling; there are {', '.join(SPELLINGS)}")


@cache
def _alternatives(selector: str) -> tuple[Text | tuple[str, ...], ...]:
    written = selector.split("|")
    return tuple(Text((each.strip("'"),)) if each.startswith("'") else tuple(each.split(".")) for each in written)


def select(selector: str, call: Call, roots: Roots) -> Expression:
    """The value of the first of the selector's alternatives that is there."""
    for steps in _alternatives(selector):
        if isinstance(steps, Text):
            return steps
        is_outside_call = steps[0][:1] == "@" and steps[0] != "@receiver"
        value = roots(steps[0]) if is_outside_call else _step(call, steps[0])
        for step in steps[1:]:
            value = None if value is None else _step(value, step)
        if value is not None:
            return value
    return None


def _step(value: Expression, step: str) -> Expression:
    if step == "@name":
        name = last_name(value.callee if isinstance(value, Call) else value)
        return Text((name,)) if name else None
    if step == "@type":
        return TypeOf(value)
    value = written(value)
    if value == EXPORTS:
        return Attribute(value, step)
    if step == "@form":
        return Text((_FORMS.get(type(value), "other"),))
    if step == "@receiver":
        callee = value.callee if isinstance(value, Call) else value
        return callee.receiver if isinstance(callee, Attribute) else None
    if step == "@callee":
        return value.callee if isinstance(value, Call) else None
    if not step.isdecimal() and step not in ("last", "rest", "all"):
        return fields_of(value).get(step)
    items = [item for item in _contents(value) if not isinstance(item, Keyword)]
    if step.isdecimal():
        return items[int(step)] if int(step) < len(items) else None
    items = items if step == "all" else items[1:]
    return None if not items else items[-1] if step == "last" else Tuple(tuple(items))


def written(value: Expression) -> Expression:
    """What a local was given, or any other value as it is."""
    while isinstance(value, Local) and value.quoted is not None:
        value = value.quoted
    return value


def _contents(value: Expression) -> tuple[Expression, ...]:
    if isinstance(value, Call):
        return value.arguments
    return value.items if isinstance(value, Tuple) else value.fields if isinstance(value, Record) else ()


def fields_of(value: Expression) -> Mapping[str, Expression]:
    """A record's fields, or a call's keywords. Options that are passed as one record count as keywords."""
    contents = _contents(written(value))
    if all(type(item) is Text for item in contents):
        return _NO_FIELDS
    options = (field for item in contents if isinstance(record := written(item), Record) for field in record.fields)
    keywords = (*options, *(item for item in contents if isinstance(item, Keyword)))
    return {keyword.name: keyword.value for keyword in keywords} if keywords else _NO_FIELDS


def items_of(value: Expression) -> list[tuple[str, Expression]]:
    """What `each` repeats a rule for, with its label: the items of a list or a record, or the calls of a chain."""
    value = written(value)
    if isinstance(value, Call):
        receiver = _step(value, "@receiver")
        return [*(items_of(receiver) if isinstance(receiver, Call) else ()), (last_name(value.callee), value)]
    if isinstance(value, Text) and any(isinstance(part, Tuple) for part in value.parts):  # A sum of lists.
        return [item for part in value.parts if isinstance(part, Tuple) for item in items_of(part)]
    items = _contents(value) if isinstance(value, Tuple | Record) else (value,) if value else ()
    return [(item.name, item.value) if isinstance(item, Keyword) else ("", item) for item in items]
