"""Which files made a lookup. All files' lookups are kept in one array, since reading them anew would slow each save."""

from collections.abc import Mapping, Sequence

import numpy as np

from muniment.graph.schema import Ids, Schema

_MOST_NEWER_FILES = 2000
_SCANNED_AT_ONCE = 1 << 16
_TRANSACTIONS = "SELECT pg_snapshot_xmin(now)::text, pg_snapshot_xmax(now)::text FROM pg_current_snapshot() AS now"
_LINKED_BY = "SELECT file FROM linking WHERE linked_by >= %s::xid8 AND linked_by < %s::xid8"


class _Lookups:
    def __init__(self, lookups_of: Mapping[int, bytes]) -> None:
        self._lookups = np.frombuffer(b"".join(lookups_of.values()), np.uint32)
        self._ends = np.fromiter(map(len, lookups_of.values()), np.int64).cumsum() // self._lookups.itemsize
        self._files = np.fromiter(lookups_of, np.int64)

    def makers_of(self, short_ids: Sequence[int]) -> set[int]:
        """Half of each id is first looked up in a table, which takes as long for one id as for thousands."""
        wanted = np.array(short_ids, np.uint32)
        is_wanted = np.zeros(1 << 16, bool)
        is_wanted[wanted.view(np.uint16)[::2]] = True
        halves = self._lookups.view(np.uint16)[::2]
        starts = range(0, len(halves) + 1, _SCANNED_AT_ONCE)
        likely = np.concatenate([at + np.flatnonzero(is_wanted.take(halves[at:][:_SCANNED_AT_ONCE])) for at in starts])
        found = likely[np.isin(self._lookups[likely], wanted)]
        return set(self._files[np.searchsorted(self._ends, found, side="right")].tolist())


class Dependents:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._read_before = "0"
        self._older = _Lookups({})
        self._newer: dict[int, bytes] = {}
        """The files that were linked since the array was made."""

    def of(self, short_ids: Sequence[int]) -> list[int]:
        self.catch_up()
        older = self._older.makers_of(short_ids).difference(self._newer)
        return sorted(older | _Lookups(self._newer).makers_of(short_ids))

    def catch_up(self) -> None:
        """Every transaction before the oldest that is running has ended, so its rows need not be read again."""
        [(oldest, next_one)] = self._schema.rows(_TRANSACTIONS)
        changed = [file for (file,) in self._schema.rows(_LINKED_BY, [self._read_before, next_one])]
        if self._read_before == "0" or len(self._newer.keys() | changed) > _MOST_NEWER_FILES:
            self._older, self._newer = _Lookups(dict(self._schema.rows("SELECT file, lookups FROM linking"))), {}
        elif changed:
            query = "SELECT file, lookups FROM linking WHERE file = ANY(%b)"
            self._newer.update(self._schema.rows(query, [Ids(changed)]))
        self._read_before = oldest
