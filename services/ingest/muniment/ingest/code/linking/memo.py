"""Remember results together with the lookups behind them, and cut cycles, whatever the order of the questions."""

from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar

from msgspec import Struct

MAX_DEPTH = 120
MAX_ENTRIES = 60_000
MAX_LOOSE_LOOKUPS = 24
_UNCUT = MAX_DEPTH + 1

T = TypeVar("T")


class _Bundle(Struct, eq=False, gc=False):
    """Many lookups as one, so that whatever builds on a result need not copy all that lies behind it."""

    lookups: list[str]
    bundles: "list[_Bundle]"


def _bundle_of(lookups: Collection[str | _Bundle]) -> _Bundle:
    return _Bundle([each for each in lookups if type(each) is str], [each for each in lookups if type(each) is _Bundle])


_Entry = tuple[Any, tuple[str | _Bundle, ...], int]


class Memo:
    def __init__(self) -> None:
        self.lookups: set[str | _Bundle] = set()
        """What the computation in progress has asked about files."""
        self._results: dict[Hashable, _Entry] = {}
        # A result that a cycle cut short depends on where the cycle was entered, so it lasts only until that is left.
        self._provisional: dict[Hashable, _Entry] = {}
        self._kept: set[Hashable] = set()
        self._open: dict[Hashable, int] = {}
        self._cut_at = _UNCUT
        self._reached = 0

    def clear(self) -> None:
        self._results.clear()
        self._kept.clear()

    @property
    def keeps_any(self) -> bool:
        return bool(self._kept)

    def clear_after(self, changed: set[str]) -> None:
        """Like `clear`, but a kept result stays if it rests on none of these lookups."""
        verdicts: dict[_Bundle, bool] = {}

        def is_changed(lookup: str | _Bundle) -> bool:
            if isinstance(lookup, str):
                return lookup in changed
            if lookup not in verdicts:
                verdicts[lookup] = not changed.isdisjoint(lookup.lookups) or any(map(is_changed, lookup.bundles))
            return verdicts[lookup]

        kept = ((key, self._results[key]) for key in self._kept if key in self._results)
        self._results = {key: entry for key, entry in kept if not any(map(is_changed, entry[1]))}
        self._kept = set(self._results)

    def unrecorded(self, compute: Callable[[], T]) -> T:
        """For a caller that records another lookup in place of those behind the result."""
        outer, self.lookups = self.lookups, set()
        result = compute()
        self.lookups = outer
        return result

    def start(self) -> None:
        """Begin a new record of lookups."""
        if len(self._results) > MAX_ENTRIES:
            self._results = {key: self._results[key] for key in self._kept if key in self._results}
        self._open.clear()
        self._provisional.clear()
        self._cut_at = _UNCUT
        self.lookups = set()

    def recorded(self) -> set[str]:
        """The lookups since `start`."""
        found: set[str] = set()
        pending, seen = [_bundle_of(self.lookups)], set[_Bundle]()
        for bundle in pending:
            found.update(bundle.lookups)
            pending += (fresh := [each for each in bundle.bundles if each not in seen])
            seen.update(fresh)
        return found

    def keep(self, key: tuple[Any, ...], on_cycle: T) -> T:
        """Like `get`, for a costly result. It may outlast a change, so it must hold no file's definitions."""
        self._kept.add(key)
        return self.get(key, on_cycle)

    def get(self, key: tuple[Any, ...], on_cycle: T) -> T:
        """The result of calling `key[0]` with the rest of `key`, or `on_cycle` if that is already under way."""
        depth = len(self._open)
        result: T
        if known := self._results.get(key):
            result, lookups, height = known
            # A remembered result must not reach deeper than computing it afresh could.
            if depth + height <= MAX_DEPTH:
                self.lookups.update(lookups)
                if depth + height > self._reached:
                    self._reached = depth + height
                return result
        if self._provisional and (known := self._provisional.get(key)):
            result, lookups, cut_at = known
            self.lookups.update(lookups)
            self._cut_at = min(self._cut_at, cut_at, depth - 1)
            return result
        if key in self._open or depth >= MAX_DEPTH:
            self._cut_at = min(self._cut_at, self._open.get(key, 0))
            return on_cycle
        compute: Callable[..., T] = key[0]
        return self._compute(key, compute, depth)

    def _compute(self, key: tuple[Any, ...], compute: Callable[..., T], depth: int) -> T:
        outer_lookups, outer_cut_at, outer_reached = self.lookups, self._cut_at, self._reached
        self.lookups, self._cut_at, self._reached = set(), _UNCUT, depth + 1
        self._open[key] = depth
        result = compute(*key[1:])
        del self._open[key]
        lookups = tuple(self.lookups)
        if len(lookups) > MAX_LOOSE_LOOKUPS:
            lookups = (_bundle_of(lookups),)
        if self._cut_at == _UNCUT:
            self._results[key] = (result, lookups, self._reached - depth)
        elif self._cut_at < depth:
            self._provisional[key] = (result, lookups, self._cut_at)
            outer_cut_at = min(outer_cut_at, self._cut_at)
        elif outer_cut_at == _UNCUT:
            self._provisional.clear()
        outer_lookups.update(lookups)
        self.lookups, self._cut_at = outer_lookups, outer_cut_at
        if outer_reached > self._reached:
            self._reached = outer_reached
        return result
