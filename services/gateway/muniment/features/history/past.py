"""Keep a vault's timeline, and make it anew when files, HEAD or the imported commits have changed."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from muniment.engine.context import Context
from muniment.engine.vault import Vault
from muniment.features.history.baseline import Baselines
from muniment.features.history.checkouts import Checkout, find_checkouts, unread_repositories
from muniment.features.history.committed import Committed, load_committed
from muniment.features.history.importing import Importer
from muniment.features.history.moments import Baseline, Chronicle
from muniment.features.history.recorded import Recorded
from muniment.features.history.timeline import Timeline
from muniment.graph.vault.history import Imported
from muniment.shared.errors import Unavailable
from muniment.shared.links import Place

_PATIENCE_SECONDS = 3
_LOOK_SECONDS = 1


class Past:
    def __init__(self, vault: Vault) -> None:
        self.latest: Timeline | None = None
        self.next_look = 0.0
        """When quick answers next check whether HEAD has moved."""
        self._vault = vault
        self._lock = threading.Lock()
        self._recorded = Recorded(vault)
        self._loaded: dict[bytes, Imported] = {}
        self._committed: dict[tuple[Checkout, int], Committed] = {}
        self._made_from: object = None

    def timeline(self) -> Timeline:
        """From the commits that are imported so far."""
        vault = self._vault
        with self._lock:
            checkouts, imports = find_checkouts(vault), vault.service(Importer).revision
            unread = unread_repositories(vault)
            made_from = vault.revision, checkouts, imports, unread
            if self.latest is None or made_from != self._made_from:
                self.latest, self._made_from = self._make(checkouts, imports, unread), made_from
            return self.latest

    def _make(self, checkouts: list[Checkout], imports: int, unread: list[str]) -> Timeline:
        vault = self._vault
        self._committed = {
            (checkout, imports): self._committed.get((checkout, imports))
            or load_committed(vault, checkout, self._loaded)
            for checkout in checkouts
        }
        committed = {checkout.top: each for (checkout, _), each in self._committed.items()}
        try:
            baseline = baseline_at(vault, {checkout: checkout.head for checkout in checkouts})
        except Unavailable as error:
            failed = Committed(Chronicle(), None, False, [f"Git history cannot be read. {error}"])
            committed, baseline = dict.fromkeys(committed, failed), Baseline({}, {}, [])
        return Timeline(vault.indexer.roots, committed, baseline, self._recorded, unread)


def baseline_at(vault: Vault, commits: dict[Checkout, str]) -> Baseline:
    return vault.part(Baselines).at(commits) if commits else Baseline({}, {}, [])


def current_timeline(vault: Vault) -> Timeline:
    """A vault that is served reads a long history in the background, and its timeline says how far it has come."""
    importer = vault.service(Importer)
    if not importer.is_current():
        if vault.is_served and vault.wants_history:
            vault.afterwards.start()  # A commit changes no file, so no scan has followed it.
            importer.wait(_PATIENCE_SECONDS)
        else:
            with suppress(Unavailable):  # The timeline's limits say that history is unread.
                importer.run()
    return vault.part(Past).timeline()


def timeline_at_hand(vault: Vault) -> Timeline | None:
    """For answers in which history is a side dish. It never waits for an import, and may be a moment behind."""
    if not (vault.is_served and vault.wants_history):
        return vault.part(Past).timeline() if vault.indexer.is_ready else None
    past = vault.part(Past)
    if time.monotonic() > past.next_look and vault.indexer.is_ready:
        past.next_look = time.monotonic() + _LOOK_SECONDS
        if not vault.service(Importer).is_current():
            vault.afterwards.start()
    return past.latest


def wait_until_indexed(vault: Vault) -> bool:
    """Half an index would make code look gone, so whatever compares waits a little for the other half."""
    return vault.indexer.is_ready or vault.indexer.wait(vault.indexer.request(set()), _PATIENCE_SECONDS)


def place_filter(context: Context) -> Callable[[Place], bool]:
    """Whether a caller may hear of a place in the past. A file that the rules now leave out is never spoken of."""
    vault, scanner = context.vault, context.vault.indexer.scanner
    admission = cache(scanner.admission) if scanner else None

    @cache
    def is_visible(place: Place) -> bool:
        return context.caller.sees(place) and bool(vault.catalog.at(place) or (admission and admission()(place)))

    return is_visible
