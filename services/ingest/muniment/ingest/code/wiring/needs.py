"""What the built-in descriptions need from a file, so that a reader quotes no more than that."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from muniment.ingest.code.invocations import Shape
from muniment.ingest.code.wiring.descriptions import Role, Rule, built_in_rules
from muniment.ingest.code.wiring.kinds import EVENT, TEMPLATE_VALUE
from muniment.ingest.code.wiring.selectors import Field, template_parts
from muniment.shared.routes import ROUTE

_ALL_ARGUMENTS = frozenset({"all", "rest", "last", "@keywords", "@call"})


class Wanted(NamedTuple):
    """What the rules for one name look at."""

    positions: int | None = None
    """How many arguments, or None for all of them and every keyword."""
    labels: frozenset[str] = frozenset()
    hint: re.Pattern[bytes] | None = None
    has_prefixes: bool = False
    """Whether the router that it is called on matters, and the calls that follow it."""


class Needs(NamedTuple):
    by_shape: dict[Shape, list[str]]
    calls: dict[str, Wanted]
    endings: tuple[str, ...]
    """Those of the names that are described as `*_path` is."""
    routing: frozenset[str]
    """The calls that may add a route."""
    makers: frozenset[str]
    """The calls whose result has a prefix."""
    makes_router: re.Pattern[bytes]
    routers: frozenset[str]
    """What makes a call a handover."""
    take_fields: set[str]
    inert: set[str]


@cache
def needs_of(family: str) -> Needs:
    book = built_in_rules()
    by_shape = {shape: sorted(book.names(family, shape)) for shape in Shape}
    rules = {name: book.rules_on(family, Shape.CALL, name) for name in by_shape[Shape.CALL]}
    roles = [(name, role, rule) for name, pairs in rules.items() for role, rule in pairs]
    makers = frozenset(name for name, role, rule in roles if role == "prefixes" and not rule.target)
    return Needs(
        by_shape,
        calls={name: _wanted(pairs) for name, pairs in rules.items()},
        endings=tuple(name[1:] for name in rules if name.startswith("*_")),
        routing=frozenset(name for name, role, rule in roles if role == "provides" and rule.kind == ROUTE),
        makers=makers,
        makes_router=re.compile(rf"(?:{'|'.join(map(re.escape, sorted(makers))) or '(?!)'})\(".encode()),
        routers=frozenset(by_shape[Shape.HANDOVER]),
        take_fields=book.take_fields[family],
        inert=book.inert[family],
    )


def _wanted(pairs: list[tuple[Role, Rule]]) -> Wanted:
    hints = dict.fromkeys(rule.hint for _, rule in pairs)
    hint = None if "" in hints else re.compile("|".join(f"(?:{each})" for each in hints).encode())
    steps = {step for _, rule in pairs for step in _first_steps(rule)}
    declaring = [rule for role, rule in pairs if role != "uses"]
    has_prefixes = any(rule.kind not in (TEMPLATE_VALUE, EVENT) for rule in declaring)
    # The arguments of what is declared may be looked at from inside its block, or from beside it.
    if declaring or steps & _ALL_ARGUMENTS:
        return Wanted(hint=hint, has_prefixes=has_prefixes)
    positions = 1 + max((int(step) for step in steps if step.isdecimal()), default=-1)
    return Wanted(positions, frozenset(steps), hint)


def _first_steps(rule: Rule) -> Iterator[str]:
    templates = rule.templates()
    selectors = [part.selector for each in templates for part in template_parts(each) if isinstance(part, Field)]
    for selector in (*selectors, rule.target, rule.scope, rule.each):
        yield from (alternative.partition(".")[0] for alternative in selector.split("|"))
