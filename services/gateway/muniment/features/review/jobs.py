"""What review asks of a worker, whose linker is warm."""

from typing import TYPE_CHECKING

from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.jobs import OldVersion, Question
from muniment.ingest.review.results import Break
from muniment.shared.history import State
from muniment.shared.links import Place

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace


class BreakageJob(Question[list[Break]]):
    """Find the uses that worked with these old versions of files, and no longer do."""

    old: list[tuple[Place, OldVersion | None]]
    callees: list[tuple[State, State]]
    """The functions and types that may have to be called in another way, before and after."""

    def answer(self, workspace: "Workspace") -> list[Break]:
        from muniment.ingest.review.dangling import find_dangling
        from muniment.ingest.review.misfits import MisfitSearch

        store, (catalog, linker) = workspace.store, workspace.linked()
        versions = dict(self.old)
        interfaces = store.contents.interfaces({version.outline for version in versions.values() if version})
        readers = {place: version.reader for place, version in versions.items() if version}
        readers |= {file.place: file.version.reader for file in map(catalog.at, versions) if file}
        code = {place: versions[place] for place, reader in readers.items() if is_code_reader(reader)}
        old = {place: interfaces[version.outline] if version else None for place, version in code.items()}
        misfits = MisfitSearch(store, catalog, code).of(self.callees)
        return sorted({*find_dangling(store, catalog, linker.code, old), *misfits})
