"""A vault that is in use: its store, its files, the threads that keep them current, and its features' state."""

from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from muniment.engine.afterwards import Afterwards, Stage
from muniment.engine.indexer import Indexer
from muniment.engine.live_graph import Follower, LiveGraph
from muniment.engine.roots import Roots, find_roots
from muniment.engine.services import HasServices
from muniment.engine.shared_services import SharedServices
from muniment.graph.catalog import File
from muniment.graph.home_store import VaultRecord
from muniment.ingest.planner import Planner
from muniment.shared.sources import Root

_PAUSE_SECONDS = 0.05


class Use(NamedTuple):
    """What one client wants of a vault while it holds it."""

    serve: bool = False
    """Watch the files, and keep search loaded."""
    vectors: bool = False
    """Build missing vectors."""
    history: bool = False
    """Read git history."""


class Vault(HasServices):
    def __init__(self, shared: SharedServices, record: VaultRecord) -> None:
        super().__init__()
        self.shared = shared
        self.settings = shared.settings
        self.record = record
        self.uses: list[Use] = []

        self._graph = graph = LiveGraph(shared, record.id)
        self.store, self.catalog, self.anchor, self.closing = graph.store, graph.catalog, graph.anchor, graph.closing
        stages = [
            self._stage("keywords", "muniment.features.library.loading:load_keywords", lambda: self.is_served),
            self._stage("vectors", "muniment.features.library.embedding:build_vectors", lambda: self.wants_vectors),
            self._stage("history", "muniment.features.history.stage:catch_up", lambda: self.wants_history),
            self._stage("preparing", "muniment.features.vaults.preparation:prepare_answers", lambda: self.is_served),
            self._stage("tidying", "muniment.engine.drafts:evict", lambda: self.is_served),
        ]
        self.afterwards = Afterwards(stages, self.closing)
        self.indexer = Indexer(
            graph, self.find_roots, lambda: self.is_served, on_settled=self.afterwards.start, polls=self.settings.poll
        )

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def folder(self) -> Path:
        return Path(self.record.folder)

    @property
    def revision(self) -> int:
        """Grows whenever the graph may have changed, so that what is computed from it can be kept until then."""
        return self._graph.revision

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
        """Whether the graph and keyword search are current, and the tables in memory have been filled once.

        Filling them keeps the interpreter busy, and beside that every answer takes several times as long.
        """
        awaited = {"keywords"} | ({"preparing"} - self.afterwards.have_run)
        return self.indexer.is_ready and awaited.isdisjoint(progress.step for progress in self.afterwards.pending)

    @property
    def has_all_vectors(self) -> bool:
        owed = [progress.step for progress in self.afterwards.pending] + list(self.afterwards.problems)
        return self.wants_vectors and "vectors" not in owed

    def find_roots(self, last_good: Sequence[Root] = ()) -> Roots:
        """As they are declared now. `indexer.roots` has those that the graph was built from."""
        return find_roots(self.record, self.shared.store, self.settings.notes_folder, last_good)

    def follow(self, follower: Follower) -> list[File]:
        """Return the files as they are now, and tell the follower of each later change, before the vault is ready."""
        return self._graph.follow(follower)

    def planner(self, on_progress: Callable[[], None] = lambda: None) -> Planner:
        """For a feature that has work for the workers, or a question."""
        return self._graph.planner(lambda *_: on_progress())

    def give_way_to_indexing(self) -> None:
        """Background work calls this between its steps. It returns when no pass is under way, or the vault closes."""
        while not self.indexer.is_idle and not self.closing.wait(_PAUSE_SECONDS):
            pass

    def close(self) -> None:
        self.closing.set()
        self.indexer.close()
        self.afterwards.wait()
        self.close_services()
        self.store.close()

    def _stage(self, name: str, function: str, applies: Callable[[], bool]) -> Stage:
        """`function` is `module:name`, imported when it first runs. It takes the vault and a `Report`."""
        return Stage(name, lambda report: resolve_name(function)(self, report), applies)
