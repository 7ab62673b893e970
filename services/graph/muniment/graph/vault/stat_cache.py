"""How each file looked when it was last read, so that a scan can tell what changed without reading it."""

from collections.abc import Collection

from msgspec import Struct

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys
from muniment.shared.links import Place
from muniment.shared.sources import Stat


class CachedStat(Struct, array_like=True, gc=False):
    place: Place
    stat: Stat | None
    """None when the stat cannot vouch for the content, so that the next scan reads the file again."""
    rules: str
    """The reader and the limits that it was read under."""
    skip_reason: str = ""


_SEALED = SealedColumn("sightings.sealed", CachedStat)


class StatCache:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def replace(self, files: list[int], stat_cache: Collection[CachedStat]) -> None:
        self._schema.run("DELETE FROM sightings WHERE id = ANY(%b::int8[])", [files])
        by_id = {self._keys.node(cached.place): cached for cached in stat_cache}
        rows = ((id, bool(seen.skip_reason), _SEALED.seal(self._keys, id, seen)) for id, seen in by_id.items())
        self._schema.copy("sightings", {"id": "int8", "is_skipped": "bool", "sealed": "bytea"}, rows)

    def all(self) -> dict[Place, CachedStat]:
        """Leaves out files whose passages were lost from the cache, so that they are read again."""
        return self._select(
            """WHERE NOT EXISTS (
                   SELECT FROM files WHERE files.id = sightings.id
                   AND NOT EXISTS (SELECT FROM readings WHERE readings.id = files.reading))"""
        )

    def of(self, places: Collection[Place]) -> dict[Place, CachedStat]:
        """The entries at these places, and those of all skipped files, which no other table knows of."""
        return self._select("WHERE is_skipped OR id = ANY(%b::int8[])", [self._keys.node(place) for place in places])

    def sample(self, count: int) -> list[CachedStat]:
        """Ids are keyed digests, so the first are as good as random."""
        return list(self._select("ORDER BY id LIMIT %s", count).values())

    def skipped(self) -> dict[Place, str]:
        return {place: cached.skip_reason for place, cached in self._select("WHERE is_skipped").items()}

    def _select(self, condition: str, *parameters: object) -> dict[Place, CachedStat]:
        rows = self._schema.rows(f"SELECT id, sealed FROM sightings {condition}", parameters)
        stat_cache = (_SEALED.open(self._keys, id, sealed) for id, sealed in rows)
        return {cached.place: cached for cached in stat_cache}
