"""Keep a vault's timeline, and make it anew when files, HEAD or the imported commits have changed."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import kept, memo, shared, view
from muniment.features.history.baseline import baseline_at
from muniment.features.history.checkouts import Checkout, find_checkouts, unread_repositories
from muniment.features.history.committed import Committed, load_committed
from muniment.features.history.importing import Importer
from muniment.features.history.moments import Baseline, Chronicle
from muniment.features.history.recorded import Recorded
from muniment.features.history.timeline import Timeline
from muniment.graph.vault.history import Imported
from muniment.shared.errors import Unavailable
from muniment.shared.links import Place

WAIT_SECONDS = 3
_LOOK_SECONDS = 1


@kept
@shared
@view
def _timeline(snapshot: Snapshot, vault: Vault, checkouts: list[Checkout], imports: int, unread: list[str]) -> Timeline:
    return _past(snapshot, vault).timeline(checkouts, imports, unread)


@kept
@shared
@memo
def _past(_: Snapshot, vault: Vault) -> "_Past":
    return _Past(vault)


class _Past:
    """What one timeline hands on to the next."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._recorded = Recorded(vault)
        self._loaded: dict[bytes, Imported] = {}
        self._committed: dict[tuple[Checkout, int], Committed] = {}

    def timeline(self, checkouts: list[Checkout], imports: int, unread: list[str]) -> Timeline:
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
        return Timeline(vault.snapshot.roots, committed, baseline, self._recorded, unread)


def imported_timeline(vault: Vault) -> Timeline:
    """From the commits that are imported so far."""
    imports = vault.service(Importer).version
    return _timeline(vault.snapshot, vault, find_checkouts(vault), imports, unread_repositories(vault))


def current_timeline(vault: Vault) -> Timeline:
    """A vault that is served reads a long history in the background, and its timeline says how far it has come."""
    importer = vault.service(Importer)
    if not importer.is_current():
        if vault.is_served and vault.wants_history:
            vault.background.start()  # A commit changes no file, so no pass has followed it.
            vault.wait_for(["history"], WAIT_SECONDS)
        else:
            with suppress(Unavailable):  # The timeline's limits say that history is unread.
                importer.run()
    return imported_timeline(vault)


def timeline_at_hand(vault: Vault) -> Timeline | None:
    """For answers that only add a few events to something else. It waits for no import, and may be a moment behind."""
    if not (vault.is_served and vault.wants_history):
        return imported_timeline(vault) if vault.is_ready else None
    importer = vault.service(Importer)
    if time.monotonic() > importer.next_look and vault.is_ready:
        importer.next_look = time.monotonic() + _LOOK_SECONDS
        if not importer.is_current():
            vault.background.start()
    return _timeline.latest(vault.snapshot)


def place_filter(context: Context) -> Callable[[Place], bool]:
    """Whether a caller may hear of a place in the past. A file that the rules now leave out is never spoken of."""
    snapshot, scanner = context.snapshot, context.vault.indexer.scanner
    admission = cache(scanner.admission) if scanner else None

    @cache
    def is_visible(place: Place) -> bool:
        return snapshot.sees(place) and bool(snapshot.at(place) or (admission and admission()(place)))

    return is_visible
