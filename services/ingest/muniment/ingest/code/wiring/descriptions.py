"""Descriptions of frameworks: rules that say which invocations provide, use or prefix a key.

docs/describing-a-framework.md explains the format.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Template
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from muniment.ingest.code.expressions import UNQUOTED
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.wiring.kinds import TEMPLATE, TOKEN
from muniment.ingest.code.wiring.selectors import check_template, select

FRAMEWORKS = Path(__file__).parents[1] / "frameworks"

Role = Literal["provides", "uses", "prefixes"]


class Rule(Struct, forbid_unknown_fields=True, omit_defaults=True, eq=False):
    on: list[str]
    """Each is a shape followed by names, such as `call get post`."""
    kind: str = ""
    origin: str = ""
    """This and the next are regular expressions: for where the callee comes from, and for the file's path."""
    path: str = ""
    unless_origin: str = ""
    when: dict[str, str] = {}
    """For each template, a regular expression that its text must match."""
    unless: dict[str, str] = {}
    hint: str = ""
    """A regular expression for the line of a call. It only spares a reader the calls that cannot be meant."""
    each: str = ""
    key: str = ""
    method: str = ""
    target: str = ""
    members: list[str] = []
    handles: dict[str, str] = {}
    """Further members, each with the HTTP methods that it alone handles."""
    view: str = ""
    """The name of the template that answers where the target is missing."""
    router: str = "@receiver"
    scope: str = ""
    edge: Literal["", "calls", "runs", "registers", "references"] = ""
    entry: str = ""
    guess: bool = False
    source: str = ""
    route: str = ""
    fill: dict[str, str] = {}
    rows: list[dict[str, str]] = []
    own: bool = False
    folder: str = ""
    replaces: bool = False

    def __post_init__(self) -> None:
        if not (self.key if self.kind else self.target):
            raise ValueError("a rule needs a kind and a key, or else a target")
        for written in self.on:
            shape, *names = written.split() or [""]
            if shape.upper() not in Shape.__members__ or not names:
                raise ValueError(f"{written!r} is not a shape followed by names, such as 'call get post'")
        for template in self.templates():
            check_template(template)
        try:
            for pattern in (self.origin, self.unless_origin, self.path, *self.when.values(), *self.unless.values()):
                re.compile(pattern)
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        if self.rows:
            self.expanded()

    def templates(self) -> list[str]:
        texts = self.key, self.method, self.target, self.scope, self.route, self.folder, self.view
        return [*texts, *self.members, *self.when, *self.unless, *self.fill.values()]

    def expanded(self) -> "list[Rule]":
        """One rule for each of its rows, whose values stand for `$name` in the rule's texts."""
        written = msgspec.json.encode(replace(self, rows=[])).decode()
        filled = (
            Template(written).safe_substitute({k: json.dumps(v)[1:-1] for k, v in row.items()}) for row in self.rows
        )
        return [msgspec.json.decode(each, type=Rule) for each in filled] or [self]

    def triggers(self) -> list[tuple[Shape, str]]:
        return [(Shape[shape.upper()], name) for shape, *names in map(str.split, self.on) for name in names]


class Description(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    families: list[str]
    """The families of languages whose files it applies to."""
    provides: list[Rule] = []
    uses: list[Rule] = []
    prefixes: list[Rule] = []
    inert: list[str] = []
    """Decorators and base classes from outside that never run the code that has them."""
    called_unnamed: list[str] = []
    """Methods that the language or the framework calls by itself. Only built-in descriptions can add to these."""
    finders: list[str] = []
    """Calls that give one instance of the type which the dependency was handed."""
    take_fields: list[str] = []
    """Calls whose keywords name that type's fields. Only built-in descriptions can add to these."""


class Trigger(NamedTuple):
    family: str
    shape: Shape
    name: str


class RuleBook:
    """The rules of several descriptions, by what they apply to."""

    def __init__(self, descriptions: Iterable[Description], *, has_own: bool = False) -> None:
        self.by_trigger: dict[tuple[str, Shape, str], list[tuple[Role, Rule]]] = {}
        self.inert: dict[str, set[str]] = defaultdict(set)
        self.called_unnamed: dict[str, set[str]] = defaultdict(set)
        self.finders: dict[str, set[str]] = defaultdict(set)
        self.take_fields: dict[str, set[str]] = defaultdict(set)
        self._by_kind: dict[tuple[Role, str], list[tuple[Trigger, Rule]]] = defaultdict(list)
        self.has_own = has_own
        """Whether any of them is the project's own."""
        self._names: dict[tuple[str, Shape], set[str]] = defaultdict(set)
        for description in descriptions:
            for family in description.families:
                self.inert[family].update(description.inert)
                self.called_unnamed[family].update(description.called_unnamed)
                self.finders[family].update(description.finders)
                self.take_fields[family].update(description.take_fields)
                self._add(family, "provides", description.provides)
                self._add(family, "prefixes", description.prefixes)
                self._add(family, "uses", description.uses)
        for rules in self.by_trigger.values():
            rules.sort(key=lambda pair: pair[0] == "uses")

    def _add(self, family: str, role: Role, rules: list[Rule]) -> None:
        for rule in (each for written in rules for each in written.expanded()):
            for shape, name in rule.triggers():
                trigger = Trigger(family, shape, name)
                self.by_trigger.setdefault(trigger, []).append((role, rule))
                self._names[family, shape].add(name)
                self._by_kind[role, rule.kind].append((trigger, rule))

    def rules_on(self, family: str, shape: Shape, name: str) -> list[tuple[Role, Rule]]:
        """Those that use a key come last."""
        return self.by_trigger.get((family, shape, name), [])

    def must_declare(self, family: str, invocation: Invocation) -> bool:
        """Whether other files need it: it has what some rule provides or prefixes by, or it says where a value goes."""
        for role, rule in self.rules_on(family, invocation.shape, invocation.name):
            needed = rule.each or ("" if "{" in rule.target else rule.target)
            if role != "uses" and (not needed or select(needed, invocation.call, lambda _: UNQUOTED) is not None):
                return True
            if rule.kind in (TEMPLATE, TOKEN):
                return True
        return False

    def of_kind(self, role: Role, kind: str) -> list[tuple[Trigger, Rule]]:
        return self._by_kind.get((role, kind), [])

    def names(self, family: str, shape: Shape) -> set[str]:
        return self._names[family, shape]


def read_description(text: str) -> Description:
    """Raises `msgspec.DecodeError`, which says where the text is wrong."""
    return msgspec.toml.decode(text, type=Description)


@cache
def built_in_descriptions() -> list[Description]:
    return [read_description(file.read_text(encoding="utf-8")) for file in sorted(FRAMEWORKS.glob("*/*.toml"))]


@cache
def built_in_rules() -> RuleBook:
    return RuleBook(built_in_descriptions())
