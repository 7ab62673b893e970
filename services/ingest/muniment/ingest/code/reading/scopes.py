"""Local names and their values, as they stand at one point of the walk through a file."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from itertools import islice
from typing import Literal

from msgspec import Struct

from muniment.ingest.code.definitions import Definition
from muniment.ingest.code.expressions import MAX_OPTIONS, Expression, Untyped, bounded, either


class _Unbound(Enum):
    UNBOUND = 0


UNBOUND: Literal[_Unbound.UNBOUND] = _Unbound.UNBOUND


class Context(Struct, gc=False):
    """Where in the file's definitions the walk is. Blocks share the context around them."""

    source: int = 0
    """The number of the symbol at which edges start."""
    prefix: str = ""
    """The start of the qualified name of anything defined here."""
    owner: Definition | None = None
    """The type or extension whose body this is."""
    is_local: bool = False
    self_key: str = ""
    within: tuple[Expression, ...] = ()
    """Whose members are in scope without a receiver, innermost first."""
    namespace: str = ""
    returns: list[Expression] = []
    yields: list[Expression] = []


class Scope:
    __slots__ = ("context", "fixed", "names", "parent")

    def __init__(self, parent: Scope | None, context: Context) -> None:
        self.parent = parent
        self.context = context
        self.names: dict[str, Expression] = {}
        self.fixed: set[str] = set()

    def get(self, name: str) -> Expression | Literal[_Unbound.UNBOUND]:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            scope = scope.parent
        return UNBOUND

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope is not None and name not in scope.names:
            scope = scope.parent
        return scope

    def bind(self, name: str, value: Expression, *, fixed: bool = False) -> None:
        """Declare a local here. A fixed one has a written type, which later assignments leave alone."""
        self.names[name] = bounded(value) or Untyped(name)
        if fixed:
            self.fixed.add(name)

    def assign(self, name: str, value: Expression) -> bool:
        """Assign to a local that is already declared, and say whether there is one."""
        holder = self.holder(name)
        if holder is None:
            return False
        if name not in holder.fixed:
            self.bind(name, value)
            if holder is not self:
                # This block may not run, so after it the variable holds either value.
                holder.bind(name, either((holder.names[name], self.names[name])))
        return True

    def declare_or_assign(self, name: str, value: Expression) -> None:
        """Assign to a local, in a language where the first assignment declares it for the whole function."""
        if not self.assign(name, value):
            self.of_function().bind(name, value)

    def of_function(self) -> Scope:
        """The outermost scope that has this one's context."""
        scope = self
        while scope.parent and scope.parent.context is scope.context:
            scope = scope.parent
        return scope

    def join(self, arms: Sequence[Scope]) -> None:
        """Take over what was bound in the arms of a branch, one of which has run. For function-wide locals."""
        binders: dict[str, list[Scope]] = {}
        for arm in arms:
            for name in arm.names:
                binders.setdefault(name, []).append(arm)
        for name, binding in binders.items():
            # The arms that leave a name alone differ only by what their conditions say, so a few stand for all.
            others = islice((arm for arm in arms if name not in arm.names), MAX_OPTIONS)
            values = (arm.get(name) for arm in (*binding, *others))
            self.bind(name, either(value for value in values if value is not UNBOUND))
