"""Everything stored for one vault."""

from collections.abc import Mapping

from muniment.graph.catalog import Catalog
from muniment.graph.contents import Contents
from muniment.graph.schema import Schema
from muniment.graph.signed.log import Log
from muniment.graph.vault.coverage import Coverage
from muniment.graph.vault.edges import Edges
from muniment.graph.vault.history import History
from muniment.graph.vault.jobs import Jobs
from muniment.graph.vault.linking import Linking
from muniment.graph.vault.listings import Listings
from muniment.graph.vault.stat_cache import StatCache
from muniment.graph.vault.symbols import Symbols
from muniment.shared.batches import batched
from muniment.shared.file_versions import FileVersion
from muniment.shared.keys import Keys
from muniment.shared.outline import Outline

MIGRATION_FAMILIES = ("log", "vault")
FILES_OPENED_AT_ONCE = 500


def schema_name(vault: str) -> str:
    return f"vault_{bytes.fromhex(vault).hex()}"  # The round trip lets nothing but hex digits into SQL.


class VaultStore:
    def __init__(self, url: str, keys: Keys, vault: str) -> None:
        self.vault = vault
        self.keys = keys
        self.schema = Schema(url, schema_name(vault))
        self.log = Log(self.schema, keys)
        self.contents = Contents(self.schema, keys)
        self.symbols = Symbols(self.schema, keys)
        self.edges = Edges(self.schema, keys)
        self.linking = Linking(self.schema, keys)
        self.listings = Listings(self.schema, keys)
        self.stat_cache = StatCache(self.schema, keys)
        self.history = History(self.log, keys)
        self.coverage = Coverage(self.schema, keys)
        self.jobs = Jobs(self.schema, keys, vault)

    def close(self) -> None:
        self.schema.close()

    def derive_files(
        self, versions: Mapping[bytes, FileVersion], removed: list[int], outlines: Mapping[bytes, Outline]
    ) -> None:
        """Bring the derived tables in line with new versions, given by their actions' hashes, and with removals.

        A changed file keeps its edges until it is linked again, so that callers never blink out of an answer.
        """
        rows = [(self.keys.node(v.place), action, self.contents.reading_of(v)) for action, v in versions.items()]
        touched = [row[0] for row in rows] + removed
        self.schema.run("DELETE FROM files WHERE id = ANY(%b::int8[])", [touched])
        self.schema.copy("files", {"id": "int8", "action": "bytea", "reading": "bytea"}, rows)
        self.symbols.remove(touched)
        self.symbols.add((version.place, outlines[version.outline].symbols) for version in versions.values())
        if removed:
            self.edges.remove(removed)

    def derive_missing_symbols(self) -> None:
        """A migration cannot seal, so one that changes how symbols are stored leaves their tables empty."""
        if not self.symbols.are_missing():
            return
        catalog = Catalog(self.log, self.keys)
        with self.schema.transaction():
            self.schema.lock("migrations")
            catalog.refresh()
            for files in batched(catalog.all(), FILES_OPENED_AT_ONCE):
                outlines = self.contents.logged.get({file.version.outline for file in files})
                self.symbols.remove([file.id for file in files])
                self.symbols.add((file.place, outlines[file.version.outline].symbols) for file in files)

    def start_over(self, files: list[int]) -> None:
        """Have these files read again, and then treated as if they were new."""
        with self.schema.transaction():
            self.stat_cache.replace(files, [])
            # A locked row is being committed by another worker, which has been here before.
            self.schema.run(
                """UPDATE linking SET announced = NULL WHERE file IN (
                       SELECT file FROM linking WHERE file = ANY(%b::int8[]) AND announced IS NOT NULL
                       FOR UPDATE SKIP LOCKED)""",
                [files],
            )

    def analyze(self) -> None:
        """Renew the statistics that the query planner needs after a large change."""
        with self.schema.transaction():
            self.schema.run("SET LOCAL default_statistics_target = 5")  # Keyed ids are even, so a small sample does.
            self.schema.run("ANALYZE files, symbols (id, file), symbol_lookups, note_edges (file, target), unresolved")
