"""What each open board tab shows. A tab reports its view and waits here for changes; agents read and steer it."""

import threading
import time
from dataclasses import dataclass, field

from msgspec import Struct

from muniment.engine.vault import Vault
from muniment.gateway.browser.local_state import LocalState
from muniment.shared.errors import Unavailable

_SILENT_SECONDS = 6
"""A tab that has not asked for changes for this long has been closed."""


class View(Struct, frozen=True):
    scope: str | None = None
    query: str = ""
    selected: list[str] = []


@dataclass
class Tab:
    view: View
    steered: int = 0
    """How often an agent has set the view."""
    last_heard: float = field(default_factory=time.monotonic)
    last_used: float = field(default_factory=time.monotonic)


class Tabs:
    def __init__(self, vault: Vault) -> None:
        self.handed: LocalState[list[str]] = LocalState(vault, "selection", list[str], [])
        """What was selected at the last Add to chat, in whichever tab."""
        self._tabs: dict[str, Tab] = {}
        self._changed = threading.Condition()

    def report(self, id: str, view: View, is_handed: bool) -> None:
        """The person did something in this tab, which makes it the active one."""
        with self._changed:
            tab = self._heard_from(id, view)
            tab.view, tab.last_used = view, time.monotonic()
            if is_handed:
                self.handed.set(view.selected)

    def wait(self, id: str, view: View, steered: int, seconds: float) -> Tab:
        """Return early if an agent steers the tab. `view` only counts for a tab that is new here."""
        with self._changed:
            tab = self._heard_from(id, view)
            self._changed.wait_for(lambda: tab.steered != steered, seconds)
            return tab

    def leave(self, id: str) -> None:
        # The entry stays for a moment, or a request that is still waiting would bring the tab back.
        with self._changed:
            if id in self._tabs:
                self._tabs[id].last_used = 0

    def active(self) -> Tab:
        with self._changed:
            self._forget_silent()
            if open_tabs := [tab for tab in self._tabs.values() if tab.last_used]:
                return max(open_tabs, key=lambda tab: tab.last_used)
        raise Unavailable("no_active_session: no browser has the board open. Ask the person to run `muniment open`.")

    def steer(self, tab: Tab, view: View) -> None:
        with self._changed:
            tab.view = view
            tab.steered += 1
            self._changed.notify_all()

    def _heard_from(self, id: str, view: View) -> Tab:
        tab = self._tabs.setdefault(id, Tab(view))
        tab.last_heard = time.monotonic()
        self._forget_silent()
        return tab

    def _forget_silent(self) -> None:
        deadline = time.monotonic() - _SILENT_SECONDS
        self._tabs = {id: tab for id, tab in self._tabs.items() if tab.last_heard > deadline}
