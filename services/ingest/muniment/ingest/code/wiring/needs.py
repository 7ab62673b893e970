"""What the built-in descriptions need from a file, so that a reader quotes no more than that."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from muniment.ingest.code.invocations import Shape
from muniment.ingest.code.wiring.descriptions import Rule, Trigger, built_in_rules
from muniment.ingest.code.wiring.selectors import Field, template_parts
from muniment.shared.routes import ROUTE

_ALL_ARGUMENTS = frozenset({"all", "rest", "last", "@keywords", "@call"})


class Wanted(NamedTuple):
    """What the rules for one name look at."""

    positions: int | None = None
    """How many arguments, or None for all of them and every keyword."""
    labels: frozenset[str] = frozenset()
    hint: re.Pattern[bytes] | None = None
    may_declare: bool = True


class Needs(NamedTuple):
    by_shape: dict[Shape, frozenset[str]]
    calls: dict[str, Wanted]
    prefixing: frozenset[str]
    routing: frozenset[str]


@cache
def needs_of(family: str) -> Needs:
    book = built_in_rules()
    by_shape = {shape: book.names(family, shape) for shape in Shape}
    calls = {name: _wanted(Trigger(family, Shape.CALL, name)) for name in by_shape[Shape.CALL]}
    prefixing = book.names(family, Shape.CALL, "prefixes")
    return Needs(by_shape, calls, prefixing, book.names(family, Shape.CALL, "provides", ROUTE))


def _wanted(trigger: Trigger) -> Wanted:
    roles, rules = zip(*built_in_rules().by_trigger[trigger], strict=True)
    hints = dict.fromkeys(rule.hint for rule in rules)
    hint = None if "" in hints else re.compile("|".join(f"(?:{each})" for each in hints).encode())
    steps = {step for rule in rules for step in _first_steps(rule)}
    may_declare = set(roles) != {"uses"}
    # The arguments of what is declared may be looked at from inside its block, or from beside it.
    if may_declare or steps & _ALL_ARGUMENTS:
        return Wanted(hint=hint, may_declare=may_declare)
    positions = 1 + max((int(step) for step in steps if step.isdecimal()), default=-1)
    return Wanted(positions, frozenset(steps), hint, may_declare)


def _first_steps(rule: Rule) -> Iterator[str]:
    templates = rule.templates()
    selectors = [part.selector for each in templates for part in template_parts(each) if isinstance(part, Field)]
    for selector in (*selectors, rule.target, rule.scope, rule.each):
        yield from (alternative.partition(".")[0] for alternative in selector.split("|"))
