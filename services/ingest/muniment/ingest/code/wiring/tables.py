"""For each kind of key, a table of all that provide one.

A table rests on many files, and a use on only one of its rows. So a file that reads a row records just that row's name,
and the file that provides it records what lies behind it. After a change, `offers_of` tells which rows differ.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from muniment.ingest.code.wiring.choice import Provider
from muniment.ingest.code.wiring.facts import WiringFacts
from muniment.ingest.code.wiring.kinds import ROUTE_NAME
from muniment.shared.links import Place
from muniment.shared.routes import ROUTE, route_path

ANY_TABLE = "wiring tables"
"""The lookup of every file that reads a table."""
NO_WORD = ""
"""The row of the routes whose paths have only parameters."""

Table = Mapping[str, Sequence[Provider]]
T = TypeVar("T")


class Offer(NamedTuple):
    """All that a reader of a table can learn about one provider without a lookup of its own."""

    kind: str
    row: str
    details: tuple[object, ...]

    @property
    def lookups(self) -> tuple[str, str]:
        return _of_table(self.kind), _of_row(self.kind, self.row)


class Tables:
    def __init__(
        self,
        facts: WiringFacts,
        provided_in: Callable[[Place, str], list[Provider]],
        path_named_by: Callable[[Provider], str],
    ) -> None:
        self._facts = facts
        self._memo = facts.memo
        self._provided_in = provided_in
        self._path_named_by = path_named_by

    def row(self, kind: str, name: str) -> Sequence[Provider]:
        """A route's row is named by the last word of its path, and any other by its key."""
        return self._as_lookup(_of_row(kind, name), lambda: self._table(kind)).get(name, ())

    def whole(self, kind: str) -> Table:
        return self._as_lookup(_of_table(kind), lambda: self._table(kind))

    def path_of(self, route_name: Provider) -> str:
        return self._as_lookup(_of_row(ROUTE_NAME, route_name.key), lambda: self._path(route_name))

    def of_file(self, kind: str, place: Place) -> Table:
        return self._memo.keep((self._of_file, kind, place), {})

    def offers_of(self, place: Place) -> list[Offer]:
        """What a file adds to the tables. All that this rests on is recorded."""
        provided = self._facts.file(place).kinds_provided(self._facts.rules())
        kinds = [kind for kind in provided if self._is_shared(kind, place)]
        rows = ((kind, *row) for kind in kinds for row in self.of_file(kind, place).items())
        return [Offer(kind, name, self._details(each)) for kind, name, providers in rows for each in providers]

    def _as_lookup(self, lookup: str, compute: Callable[[], T]) -> T:
        self._memo.lookups.update((ANY_TABLE, lookup))
        return self._memo.unrecorded(compute)

    def _is_shared(self, kind: str, place: Place) -> bool:
        """Files of tests may set up very many routes, and no other file sees them."""
        return kind != ROUTE or not self._facts.file(place).holds_tests

    def _table(self, kind: str) -> Table:
        return self._memo.keep((self._merge, kind), {})

    def _merge(self, kind: str) -> Table:
        table: dict[str, list[Provider]] = {}
        for place in self._facts.files_providing(kind):
            for name, providers in self.of_file(kind, place).items() if self._is_shared(kind, place) else ():
                table.setdefault(name, []).extend(providers)
        return table

    def _of_file(self, kind: str, place: Place) -> Table:
        table: dict[str, list[Provider]] = {}
        for provider in self._provided_in(place, kind):
            for name in _rows_of(provider):
                table.setdefault(name, []).append(provider)
        return table

    def _path(self, route_name: Provider) -> str:
        return self._memo.get((self._path_named_by, route_name), "")

    def _details(self, provider: Provider) -> tuple[object, ...]:
        match = provider.match
        file, invocation = match.located
        # An invocation's place among those of its file shifts with every line that is added above it.
        nesting = [replace(each, around=-1) for each in file.nesting_of(invocation)]
        path = self._path(provider) if match.rule.kind == ROUTE_NAME else ""
        key = provider.key, provider.methods, provider.base, path
        return *key, match.rule, match.label, match.item, file.holds_tests, *nesting


def changed_rows(before: Iterable[Offer], after: Iterable[Offer]) -> Iterator[str]:
    """The lookups that one file answers in another way. The order within a row counts, since rivals are cut short."""
    old, new = _by_row(before), _by_row(after)
    return (lookup for row in old.keys() | new.keys() if old.get(row) != new.get(row) for lookup in row)


def _by_row(offers: Iterable[Offer]) -> dict[tuple[str, str], list[Offer]]:
    rows: dict[tuple[str, str], list[Offer]] = {}
    for offer in offers:
        rows.setdefault(offer.lookups, []).append(offer)
    return rows


def _rows_of(provider: Provider) -> Iterable[str]:
    if provider.match.rule.kind != ROUTE:
        return [provider.key]
    return {(route_path(path).words or [NO_WORD])[-1] for path in provider.paths}


def _of_table(kind: str) -> str:
    return f"wiring table {kind}"


def _of_row(kind: str, name: str) -> str:
    return f"wiring row {kind}|{name}"
