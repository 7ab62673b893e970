"""Which files made a lookup. All files' lookups are kept in one array, since reading them anew would slow each save."""

from collections.abc import Sequence

import numpy as np

from muniment.graph.schema import Schema
from muniment.graph.vault.link_versions import LinkVersions, link_versions


class Dependents:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._versions = LinkVersions()
        self._lookups_of: dict[int, bytes] = {}

    def of(self, short_ids: Sequence[int]) -> list[int]:
        self._catch_up()
        lookups = np.frombuffer(b"".join(self._lookups_of.values()), np.uint32)
        ends = np.fromiter(map(len, self._lookups_of.values()), np.int64).cumsum() // lookups.itemsize
        found = np.flatnonzero(np.isin(lookups, np.array(short_ids, np.uint32)))
        files = np.fromiter(self._lookups_of, np.int64)
        dependents: list[int] = np.unique(files[np.searchsorted(ends, found, side="right")]).tolist()
        return dependents

    def _catch_up(self) -> None:
        versions = link_versions(self._schema)
        changed = versions.changed_since(self._versions)
        rows = self._schema.rows("SELECT file, lookups FROM linking WHERE file = ANY(%b::int8[])", [changed])
        for file in changed:
            self._lookups_of.pop(file, None)
        self._lookups_of.update(rows)
        self._versions = versions
