"""Answer the engine's questions about drift and breakage, with the linker that the worker keeps warm."""

import msgspec

from muniment.graph.catalog import Catalog
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.drift.survey import survey
from muniment.ingest.jobs import BreakageJob, MentionsJob
from muniment.ingest.linkers import VaultLinker
from muniment.ingest.review.dangling import find_dangling
from muniment.ingest.review.misfits import MisfitSearch
from muniment.ingest.review.results import Break


def answer(
    store: VaultStore, catalog: Catalog, linker: VaultLinker, job_id: int, job: MentionsJob | BreakageJob
) -> None:
    if isinstance(job, MentionsJob):
        result: object = survey(catalog, store.contents, linker, job)
    else:
        result = _breaks(store, catalog, linker, job)
    store.jobs.answer(job_id, job.ticket, msgspec.msgpack.encode(result))


def _breaks(store: VaultStore, catalog: Catalog, linker: VaultLinker, job: BreakageJob) -> list[Break]:
    versions = dict(job.old)
    interfaces = store.contents.interfaces({version.outline for version in versions.values() if version})
    readers = {place: version.reader for place, version in versions.items() if version}
    readers |= {file.place: file.version.reader for file in map(catalog.at, versions) if file}
    code = {place: versions[place] for place, reader in readers.items() if is_code_reader(reader)}
    old = {place: interfaces[version.outline] if version else None for place, version in code.items()}
    misfits = MisfitSearch(store, catalog, code).of(job.callees)
    return sorted({*find_dangling(store, catalog, linker.code, old), *misfits})
