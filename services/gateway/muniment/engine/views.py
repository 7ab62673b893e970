"""Views: what features derive from a snapshot and keep in memory. A feature declares one, and calls it.

    @view
    def tags(snapshot: Snapshot) -> Counter[str]: ...

    tags(context.snapshot)

The cache here does the rest: it locks, keeps a value for each set of hidden folders, brings it up to date, evicts it
and erases it. Further arguments are inputs that the files do not determine, such as git's HEAD. When they differ from
the last call's, the view is made again.

Other answers may be reading a value, so one that was returned is never changed, unless it does its own locking.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar, TypeVarTuple

from muniment.engine.snapshot import Changes, HiddenFolders, Snapshot

Value = TypeVar("Value")
Inputs = TypeVarTuple("Inputs")

IDLE_SECONDS = 600
"""A view that nobody has asked for in this time is evicted, unless it is kept."""


class _Built(NamedTuple):
    snapshot: Snapshot | None
    """None for a memo, which would otherwise keep every later revision alive."""
    inputs: tuple[object, ...]
    value: Any


@dataclass(frozen=True, eq=False)
class View(Generic[Value, *Inputs]):
    make: Callable[[Snapshot, _Built | None, tuple[*Inputs]], Value]
    follows_files: bool = True
    is_shared: bool = False
    is_kept: bool = False

    def __call__(self, snapshot: Snapshot, *inputs: *Inputs) -> Value:
        """As of this snapshot, or of a later one if another answer has asked for that."""
        value: Value = snapshot.views.get(self, snapshot, inputs)
        return value

    def latest(self, snapshot: Snapshot) -> Value | None:
        """The value that was last made, however old. This never waits."""
        value: Value | None = snapshot.views.latest(self, snapshot)
        return value


def view(build: Callable[[Snapshot, *Inputs], Value]) -> View[Value, *Inputs]:
    """Built anew for each revision that is asked for."""
    return View(lambda snapshot, _, inputs: build(snapshot, *inputs))


def incremental_view(update: Callable[[Snapshot, Changes, Any, *Inputs], Value]) -> View[Value, *Inputs]:
    """`update(snapshot, changes, previous)` costs what has changed. At first every file is new, and `previous` None."""

    def make(snapshot: Snapshot, built: _Built | None, inputs: tuple[*Inputs]) -> Value:
        earlier, previous = (built.snapshot, built.value) if built else (None, None)
        return update(snapshot, snapshot.changes_since(earlier), previous, *inputs)

    return View(make)


def memo(build: Callable[[Snapshot, *Inputs], Value]) -> View[Value, *Inputs]:
    """Outlasts changes to files. For what depends on its inputs alone, or is keyed by content."""
    return replace(view(build), follows_files=False)


def shared(declared: View[Value, *Inputs]) -> View[Value, *Inputs]:
    """One value serves every caller, and is made with nothing hidden. Whoever reads it must filter what it gives."""
    return replace(declared, is_shared=True)


def kept(declared: View[Value, *Inputs]) -> View[Value, *Inputs]:
    """Too slow to make again, so its value with nothing hidden is never evicted."""
    return replace(declared, is_kept=True)


@dataclass
class _Slot:
    built: _Built | None = None
    last_used: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)


AnyView = View[Any, *tuple[Any, ...]]


class ViewCache:
    """The values of one vault's views."""

    def __init__(self) -> None:
        self._slots: dict[tuple[AnyView, HiddenFolders], _Slot] = {}

    def get(self, declared: AnyView, snapshot: Snapshot, inputs: tuple[object, ...]) -> Any:
        slot = self._slot(declared, snapshot)
        if (built := slot.built) and _serves(built, snapshot, inputs):
            return built.value
        with slot.lock:
            if (built := slot.built) and _serves(built, snapshot, inputs):
                return built.value
            if built and built.snapshot and built.snapshot.revision.number > snapshot.revision.number:
                snapshot = built.snapshot  # A view never goes back.
            elif declared.is_shared:
                snapshot = snapshot.hiding(HiddenFolders())
            value = declared.make(snapshot, built, inputs)
            slot.built = _Built(snapshot if declared.follows_files else None, inputs, value)
            return value

    def latest(self, declared: AnyView, snapshot: Snapshot) -> Any:
        built = self._slot(declared, snapshot).built
        return built and built.value

    def evict(self) -> None:
        used_before = time.monotonic() - IDLE_SECONDS
        for (declared, hidden), slot in list(self._slots.items()):
            if slot.last_used < used_before and (hidden or not declared.is_kept):
                self._slots.pop((declared, hidden), None)

    def erase(self) -> None:
        """Forget everything. A value that is being made goes to its caller, and is not kept."""
        self._slots = {}

    def _slot(self, declared: AnyView, snapshot: Snapshot) -> _Slot:
        key = declared, HiddenFolders() if declared.is_shared else snapshot.hidden
        slot = self._slots.get(key) or self._slots.setdefault(key, _Slot())
        slot.last_used = time.monotonic()
        return slot


def _serves(built: _Built, snapshot: Snapshot, inputs: tuple[object, ...]) -> bool:
    is_new_enough = built.snapshot is None or built.snapshot.revision.number >= snapshot.revision.number
    return is_new_enough and built.inputs == inputs
