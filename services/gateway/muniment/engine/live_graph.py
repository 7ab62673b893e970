"""A vault's graph as the engine sees it while workers write to it: checked on opening, and followed from then on."""

import threading
from collections.abc import Callable

from muniment.engine.shared_services import SharedServices
from muniment.graph.catalog import Catalog, File
from muniment.graph.signed.anchor import Anchor
from muniment.graph.signed.audit import check_sample
from muniment.ingest.planner import Planner
from muniment.shared.links import Place

Follower = Callable[[dict[Place, File | None]], None]


class LiveGraph:
    def __init__(self, shared: SharedServices, vault_id: str) -> None:
        self.closing = threading.Event()
        self.revision = 0
        self.store = shared.store.open_vault(vault_id)
        self.anchor = Anchor(shared.paths, self.store.log)
        self.catalog = Catalog(self.store.log, self.store.keys)
        self._shared = shared
        self._followers: list[Follower] = []
        self._following = threading.RLock()
        try:
            self.anchor.check()
            check_sample(self.store.log, {self.store.keys.signer.public_key})
            self.catalog.refresh()
        except BaseException:
            self.store.close()
            raise

    def follow(self, follower: Follower) -> list[File]:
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

    def planner(self, on_progress: Callable[[str, int, int], None]) -> Planner:
        shared = self._shared
        return Planner(self.store, self.catalog, shared.runner, shared.settings, self.closing, on_progress)
