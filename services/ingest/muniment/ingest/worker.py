"""What a worker does with a job's id. The process pool and Celery both call this, and any job may be run twice."""

import gc
import logging
import resource
from pathlib import Path

import msgspec

from muniment.graph.vault.store import VaultStore
from muniment.ingest.jobs import (
    AnnounceJob,
    BlobJob,
    BreakageJob,
    HistoryJob,
    Job,
    LinkJob,
    ListingJob,
    MentionsJob,
    ReadJob,
)
from muniment.ingest.link_task import LinkTasks
from muniment.ingest.memory_limit import memory_limit
from muniment.ingest.read_task import run_read_job
from muniment.shared.errors import MunimentError, unexpected
from muniment.shared.keys import Keys
from muniment.shared.settings import Settings

_VAULTS_KEPT = 4
_decode_job = msgspec.msgpack.Decoder(Job).decode
log = logging.getLogger(__name__)


class Worker:
    def __init__(self, database_url: str, key_folder: Path, settings: Settings) -> None:
        self._database_url = database_url
        self._key_folder = key_folder
        self._settings = settings
        self._vaults: dict[str, tuple[VaultStore, LinkTasks]] = {}
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crashed parser's dump would hold the keys.
        # Outlining makes millions of small objects and few cycles, so frequent collections only cost time.
        # The rare ones must reach old objects too, as the linker of a vault that is let go of is full of cycles.
        gc.set_threshold(1_000_000, 1, 1)

    def run(self, vault: str, job_id: int) -> str | None:
        """Return what went wrong, if anything. Where it can be, that is also recorded with the job."""
        try:
            store, link_tasks = self._open(vault)
            with store.jobs.attempt(job_id) as description:
                try:
                    if description:
                        self._do(store, link_tasks, job_id, _decode_job(description))
                except Exception as error:
                    store.jobs.fail(job_id, _describe(error))
                    raise
        except Exception as error:
            log.exception("A job failed", extra={"vault": vault, "job": job_id})
            if vault in self._vaults:
                self._forget(vault)  # Its linker may have taken in half of a change.
            return _describe(error)
        return None

    def _do(self, store: VaultStore, link_tasks: LinkTasks, job_id: int, job: Job) -> None:
        match job:
            case ReadJob():
                with memory_limit(self._settings.max_parse_bytes):
                    run_read_job(store, self._settings, job_id, job)
            case AnnounceJob():
                link_tasks.announce(job_id)
            case LinkJob():
                link_tasks.link(job_id, job)
            case HistoryJob() | BlobJob() | ListingJob():
                from muniment.ingest.history.tasks import run_git_job  # Plain indexing never loads libgit2.

                with memory_limit(self._settings.max_parse_bytes):
                    run_git_job(store, self._settings, job_id, job)
            case MentionsJob() | BreakageJob():
                from muniment.ingest.questions import answer

                answer(store, *link_tasks.current(), job_id, job)
                gc.collect(0)  # Its few cycles hold whole texts and syntax trees.

    def _open(self, vault: str) -> tuple[VaultStore, LinkTasks]:
        if vault in self._vaults:
            self._vaults[vault] = self._vaults.pop(vault)
        else:
            if len(self._vaults) == _VAULTS_KEPT:
                self._forget(next(iter(self._vaults)))
            store = VaultStore(self._database_url, Keys.load(self._key_folder), vault)
            self._vaults[vault] = store, LinkTasks(store, self._settings)
        return self._vaults[vault]

    def _forget(self, vault: str) -> None:
        store, _ = self._vaults.pop(vault)
        store.close()


def _describe(error: Exception) -> str:
    return str(error if isinstance(error, MunimentError) else unexpected("A worker", error))
