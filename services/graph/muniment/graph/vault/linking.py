"""What is left to link: which files are stale, and which changes have not been checked for their dependents.

It is kept beside the graph and changed in the same transactions, so a crash at any point resumes correctly.
A file's lookups are stored as short ids; a collision costs only a needless relink.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from muniment.graph.schema import Schema
from muniment.shared.keys import Keys

if TYPE_CHECKING:
    from muniment.graph.vault.dependents import Dependents

_UNCHECKED = """linking LEFT JOIN files ON files.id = linking.file
                  WHERE is_stale AND (announced IS DISTINCT FROM action OR action IS NULL)"""


class UncheckedChange(NamedTuple):
    file: int
    old_action: bytes | None
    new_action: bytes | None


class Linking:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def mark_stale(self, files: list[int]) -> None:
        self._schema.run(
            "INSERT INTO linking (file) SELECT unnest(%b::int8[]) ON CONFLICT (file) DO UPDATE SET is_stale = true",
            [files],
        )

    def mark_all_stale(self) -> None:
        self._schema.run("UPDATE linking SET is_stale = true WHERE NOT is_stale")

    def stale(self) -> list[int]:
        return [file for (file,) in self._schema.rows("SELECT file FROM linking WHERE is_stale")]

    def failed(self, among: Collection[int] | None = None) -> list[int]:
        query = "SELECT file FROM linking WHERE has_failed"
        if among is None:
            return [file for (file,) in self._schema.rows(query)]
        return [file for (file,) in self._schema.rows(f"{query} AND file = ANY(%b::int8[])", [list(among)])]

    def has_linked_files(self) -> bool:
        return bool(self._schema.value("SELECT EXISTS (SELECT FROM linking WHERE NOT is_stale)"))

    def unchecked_changes(self) -> list[UncheckedChange]:
        return list(map(UncheckedChange._make, self._schema.rows(f"SELECT file, announced, action FROM {_UNCHECKED}")))

    def dependents(self, lookups: Iterable[str]) -> list[int]:
        """The files that made one of these lookups when they were last linked. Some may be gone since."""
        wanted = self._keys.short_ids(lookups)
        return self._dependents.of(wanted) if wanted else []

    def load_lookups(self) -> None:
        """So that the next question for dependents need not."""
        self._dependents.catch_up()

    @cached_property
    def _dependents(self) -> "Dependents":
        from muniment.graph.vault.dependents import Dependents  # A first index has no use for numpy.

        return Dependents(self._schema)

    def invalidate_dependents(self, changed_lookups: Iterable[str] | None) -> None:
        """Make stale each file that made one of these lookups, or with None all, and take every change as told."""
        if changed_lookups is None:
            self._schema.run("UPDATE linking SET is_stale = true")
        elif affected := self.dependents(changed_lookups):
            self.mark_stale(affected)
        self._schema.run("DELETE FROM linking WHERE is_stale AND NOT EXISTS (SELECT FROM files WHERE id = file)")
        self._schema.run(
            """UPDATE linking SET announced = action FROM files
               WHERE is_stale AND id = file AND announced IS DISTINCT FROM action"""
        )

    def mark_linked(self, lookups: Mapping[int, Iterable[str]], failed: list[int]) -> None:
        packed = [self._keys.short_ids(made).tobytes() for made in lookups.values()]
        self._schema.run(
            """UPDATE linking
               SET is_stale = false, has_failed = file = ANY(%b::int8[]), lookups = new.lookups, linked_by = DEFAULT
               FROM unnest(%b::int8[], %b::bytea[]) AS new (id, lookups) WHERE file = new.id""",
            [failed, list(lookups), packed],
        )
