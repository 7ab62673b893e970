"""A vault that is in use: its store, its latest snapshot, the threads that keep that current, and its services."""

import threading
import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from muniment.engine.background import BackgroundStages, Stage
from muniment.engine.indexer import Indexer
from muniment.engine.roots import Roots, find_roots
from muniment.engine.services import HasServices, SharedServices
from muniment.engine.snapshot import Snapshot
from muniment.graph.home_store import VaultRecord
from muniment.graph.signed.anchor import Anchor
from muniment.graph.signed.audit import check_sample
from muniment.ingest.job_queue import JobQueue
from muniment.shared.errors import MunimentError
from muniment.shared.sources import Root


class Use(NamedTuple):
    """What one client wants of a vault while it holds it."""

    serve: bool = False
    """Watch the files, and keep search loaded."""
    vectors: bool = False
    """Build missing vectors."""
    history: bool = False
    """Read git history."""
    keywords: bool = False
    """Store the keyword index of a large vault, so that the next start need not build it."""


class Vault(HasServices):
    def __init__(self, shared: SharedServices, record: VaultRecord, stages: Sequence[Stage["Vault"]]) -> None:
        super().__init__()
        self.shared = shared
        self.settings = settings = shared.settings
        self.record = record
        self.uses: list[Use] = []
        self.closing = threading.Event()
        self.background = BackgroundStages(stages, self)
        self.store = store = shared.store.open_vault(record.id)
        try:
            self.anchor = Anchor(shared.paths, store.log)
            self.anchor.check()
            check_sample(store.log, store.keys.engine_keys)
            self.jobs = JobQueue(store.jobs, shared.scheduler)
            self.indexer = Indexer(
                store, self.anchor, self.jobs, settings, self.find_roots, lambda: self.is_served, self.background
            )
        except BaseException:
            store.close()
            raise

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def folder(self) -> Path:
        return Path(self.record.folder)

    @property
    def snapshot(self) -> Snapshot:
        """The latest, with nothing hidden. An operation reads `context.snapshot`."""
        return self.indexer.snapshot

    @property
    def is_served(self) -> bool:
        return any(use.serve for use in self.uses)

    @property
    def wants_vectors(self) -> bool:
        return any(use.vectors for use in self.uses)

    @property
    def wants_history(self) -> bool:
        return any(use.history for use in self.uses)

    @property
    def wants_keywords(self) -> bool:
        return any(use.serve or use.keywords for use in self.uses)

    @property
    def is_ready(self) -> bool:
        """Whether the latest snapshot holds every change that has been reported."""
        return self.indexer.requests.is_ready

    @property
    def problem(self) -> MunimentError | None:
        """Why the last pass failed, or left a part of the vault out. While the vault is served, it is tried again."""
        return self.indexer.requests.problem

    def find_roots(self, last_good: Sequence[Root] = ()) -> Roots:
        """As they are declared now. A snapshot has those that its graph was built from."""
        return find_roots(self.record, self.shared.store, self.settings.notes_folder, last_good)

    def wait_for(self, stages: Collection[str] = (), seconds: float | None = None) -> bool:
        """Wait for the passes that have been asked for so far, and then for these stages. False if time ran out."""
        start = time.monotonic()
        if not self.indexer.requests.wait(seconds):
            return False
        return self.background.wait(stages, seconds and max(seconds - (time.monotonic() - start), 0))

    def erase_views(self) -> None:
        """Forget all that is derived in memory, as some of it may come from what has just been deleted."""
        self.snapshot.views.erase()
        self.background.start()

    def close(self) -> None:
        self.closing.set()
        self.jobs.close()
        self.indexer.close()
        self.background.close()
        self.close_services()
        self.snapshot.views.erase()
        self.store.close()
