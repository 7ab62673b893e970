"""A vault that is in use: its store, its files, the threads that keep them current, and its features' state."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from muniment.core.afterwards import Afterwards
from muniment.core.indexer import Indexer
from muniment.core.parts import HasParts
from muniment.graph.catalog import Catalog, File
from muniment.graph.home_store import VaultRecord
from muniment.graph.signed.anchor import Anchor
from muniment.graph.signed.audit import check_sample
from muniment.ingest.planner import Planner
from muniment.shared.links import Place

if TYPE_CHECKING:
    from muniment.core.home import Home

_PAUSE_SECONDS = 0.05

Follower = Callable[[dict[Place, File | None]], None]


class Use(NamedTuple):
    """What one client wants of a vault while it holds it."""

    serve: bool = False
    """Watch the files, and keep search loaded."""
    vectors: bool = False
    """Build missing vectors."""
    history: bool = False
    """Read git history."""


class Vault(HasParts):
    def __init__(self, home: "Home", record: VaultRecord) -> None:
        super().__init__()
        self.home = home
        self.record = record
        self.uses: list[Use] = []
        self.closing = threading.Event()
        self.revision = 0
        """Grows whenever the graph may have changed, so that what is computed from it can be kept until then."""

        self.store = home.store.open_vault(record.id)
        self.anchor = Anchor(home.paths, self.store.log)
        self.catalog = Catalog(self.store.log, self.store.keys)
        self._followers: list[Follower] = []
        self._following = threading.RLock()
        try:
            self.anchor.check()
            check_sample(self.store.log, {home.keys.signer.public_key})
            self.catalog.refresh()
        except BaseException:
            self.store.close()
            raise
        self.afterwards = Afterwards(self)
        self.indexer = Indexer(self, on_settled=self.afterwards.start)

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def folder(self) -> Path:
        return Path(self.record.folder)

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
    def is_ready(self) -> bool:
        """Whether the graph and keyword search are current."""
        return self.indexer.is_ready and all(progress.step != "keywords" for progress in self.afterwards.pending)

    @property
    def has_all_vectors(self) -> bool:
        owed = [progress.step for progress in self.afterwards.pending] + list(self.afterwards.problems)
        return self.wants_vectors and "vectors" not in owed

    def follow(self, follower: Follower) -> list[File]:
        """Return the files as they are now, and tell the follower of each later change, before the vault is ready."""
        with self._following:
            self._followers.append(follower)
            return self.catalog.all()

    def follow_log(self, may_have_changed: bool = True) -> None:
        """Take in what workers have committed. The log does not tell of new edges or roots, so the caller does."""
        with self._following:
            if changes := self.catalog.refresh():
                for follower in self._followers:
                    follower(changes)
            if changes or may_have_changed:
                self.revision += 1

    def planner(self, on_progress: Callable[[], None] = lambda: None) -> Planner:
        """For a feature that has work for the workers, or a question."""
        home = self.home
        return Planner(self.store, self.catalog, home.runner, home.settings, self.closing, lambda *_: on_progress())

    def give_way_to_indexing(self) -> None:
        """Background work calls this between its steps. It returns when no pass is under way, or the vault closes."""
        while not self.indexer.is_idle and not self.closing.wait(_PAUSE_SECONDS):
            pass

    def close(self) -> None:
        self.closing.set()
        self.indexer.close()
        self.afterwards.wait()
        self.close_parts()
        self.store.close()
