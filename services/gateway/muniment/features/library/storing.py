"""Have workers build and store the shards of many files. This loads no shard into the engine."""

from collections.abc import Collection, Generator
from contextlib import closing

from muniment.engine.background import Report
from muniment.engine.vault import Vault
from muniment.features.library.indexing import SHARD_CHARS, stored_shards
from muniment.features.library.jobs import KeywordJob, in_batches, likely_chars
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.jobs import Priority
from muniment.shared.settings import MIB

FEW_CHARS = MIB
"""The engine indexes this much by itself."""


def store_keywords(vault: Vault, report: Report) -> None:
    """Leave no more than a few files for the next start to index."""
    stored, files = stored_shards(vault.store), {file.action: file for file in vault.snapshot.files()}
    useless = []
    for id in reversed(stored.ids()):
        if not [each for each in stored.files(id) or () if files.pop(each.action, None)]:
            useless.append(id)
    stored.drop(useless)
    if likely_chars(files.values()) > FEW_CHARS:
        for _ in index_in_workers(vault, files.values(), report):
            pass


def index_in_workers(vault: Vault, files: Collection[File], report: Report) -> Generator[None, None, None]:
    """Yields whenever a job has stored its shards."""
    jobs = _jobs_for(vault, files)
    done, total = 0, sum(job.file_count for job in jobs)
    report(done, total)
    with closing(vault.jobs.run_each(jobs, Priority.BACKGROUND)) as ended:
        for job in ended:
            report(done := done + job.file_count, total)
            yield


def _jobs_for(vault: Vault, files: Collection[File]) -> list[KeywordJob]:
    """Neighbours share most of their words, so they go together. Tests, which are least asked for, come last."""
    ordered = sorted(files, key=lambda file: (is_test_path(file.place.path), file.place))
    chars = min(max(likely_chars(files) / vault.jobs.width, FEW_CHARS), SHARD_CHARS)
    return list(map(KeywordJob, in_batches(ordered, chars)))
