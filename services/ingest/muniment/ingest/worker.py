"""What a worker does with a job's id. The process pool and Celery both call this, and any job may be run twice."""

import gc
import logging
import resource
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from muniment.graph.catalog import Catalog
from muniment.graph.vault.store import VaultStore
from muniment.ingest.jobs import InvalidateJob, Job, LinkJob, ListJob, PrepareJob, ReadJob, Task
from muniment.ingest.link_task import LinkTasks
from muniment.ingest.linkers import VaultLinker
from muniment.ingest.memory_limit import memory_limit
from muniment.ingest.read_task import run_read_job
from muniment.shared.errors import MunimentError, unexpected
from muniment.shared.keys import Keys
from muniment.shared.settings import Settings

_VAULTS_KEPT = 4
_INDEXING_JOBS: dict[str, type[Job]] = {
    job.__name__: job for job in (ReadJob, PrepareJob, ListJob, InvalidateJob, LinkJob)
}
log = logging.getLogger(__name__)


class Workspace:
    """What a worker keeps of one vault between jobs."""

    def __init__(self, store: VaultStore, settings: Settings) -> None:
        self.store = store
        self.settings = settings
        self.link_tasks = LinkTasks(store, settings)

    def linked(self) -> tuple[Catalog, VaultLinker]:
        """The vault's files as they are now, and a linker that knows them all."""
        return self.link_tasks.current()


class _Tagged(msgspec.Struct):
    type: str


class Worker:
    def __init__(
        self, database_url: str, key_folder: Path, settings: Settings, load_tasks: Callable[[], Sequence[type[Task]]]
    ) -> None:
        """`load_tasks` imports the features' jobs. Plain indexing never calls it."""
        self._database_url = database_url
        self._key_folder = key_folder
        self._settings = settings
        self._load_tasks = load_tasks
        self._vaults: dict[str, Workspace] = {}
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crashed parser's dump would hold the keys.
        # Outlining makes millions of small objects and few cycles, so frequent collections only cost time.
        # The rare ones must reach old objects too, as the linker of a vault that is let go of is full of cycles.
        gc.set_threshold(1_000_000, 1, 1)

    def run(self, vault: str, job_id: int) -> str | None:
        """Return what went wrong, if anything. Where it can be, that is also recorded with the job."""
        try:
            workspace = self._open(vault)
            store = workspace.store
            with store.jobs.attempt(job_id) as description:
                try:
                    if description:
                        _do(workspace, job_id, self._decode(description))
                except Exception as error:
                    store.jobs.fail(job_id, _describe(error))
                    raise
        except Exception as error:
            log.exception("A job failed", extra={"vault": vault, "job": job_id})
            if vault in self._vaults:
                self._forget(vault)  # Its linker may have taken in half of a change.
            return _describe(error)
        return None

    def _decode(self, description: bytes) -> Job:
        name = msgspec.msgpack.decode(description, type=_Tagged).type
        return msgspec.msgpack.decode(description, type=_INDEXING_JOBS.get(name) or self._tasks[name])

    @cached_property
    def _tasks(self) -> dict[str, type[Task]]:
        return {task.__name__: task for task in self._load_tasks()}

    def _open(self, vault: str) -> Workspace:
        if vault in self._vaults:
            self._vaults[vault] = self._vaults.pop(vault)
        else:
            if len(self._vaults) == _VAULTS_KEPT:
                self._forget(next(iter(self._vaults)))
            store = VaultStore(self._database_url, Keys.load(self._key_folder), vault)
            self._vaults[vault] = Workspace(store, self._settings)
        return self._vaults[vault]

    def _forget(self, vault: str) -> None:
        self._vaults.pop(vault).store.close()


def _do(workspace: Workspace, job_id: int, job: Job) -> None:
    match job:
        case ReadJob():
            with memory_limit(workspace.settings.max_parse_bytes):
                run_read_job(workspace.store, workspace.settings, job_id, job)
        case PrepareJob():
            workspace.link_tasks.prepare(job_id)
        case ListJob():
            workspace.link_tasks.list_files(job_id, job)
        case InvalidateJob():
            workspace.link_tasks.invalidate_dependents(job_id, job)
        case LinkJob():
            workspace.link_tasks.link(job_id, job)
        case Task():
            job.run(workspace, job_id)
            gc.collect(0)  # Its few cycles hold whole texts and syntax trees.


def _describe(error: Exception) -> str:
    return str(error if isinstance(error, MunimentError) else unexpected("A worker", error))
