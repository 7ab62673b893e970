"""What an operation is given: the home, the vault, and who is asking."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from muniment.engine.home import Home
from muniment.engine.snapshot import HiddenFolders, Snapshot
from muniment.engine.vault import Vault
from muniment.graph.catalog import File
from muniment.graph.vault.store import VaultStore
from muniment.shared.clock import time_left
from muniment.shared.errors import BadInput
from muniment.shared.links import Place
from muniment.shared.settings import Settings
from muniment.shared.sources import Root

_NEEDS_A_VAULT = "This needs a vault. Run it in one, or name one with `--vault`."
_UNLINKED_NAMED = 3
_LONGEST_PATH = 100


class Grant(StrEnum):
    READ = "read"
    PROPOSE = "propose"
    BOARD = "board"
    SETTINGS = "settings"
    """Held by the owner's browser, and never by a token."""
    OWNER = "owner"
    """Held by the command line alone, over the owner-only socket."""


@dataclass(frozen=True)
class Caller:
    name: str
    grants: frozenset[Grant]
    excluded_folders: tuple[str, ...] = ()
    """Each ends in `/`. It is hidden in every root, and may also start with a root's name."""
    sees_memory: bool = True
    has_token: bool = True

    def sees(self, place: Place) -> bool:
        """For a place in the past. The files of the present come from a snapshot, which is filtered already."""
        return not self.hidden.hide(place)

    def within(self, top: Path, roots: Iterable[Root]) -> "Caller":
        """A folder that is named from the vault's top may hold a root, or lie in one whose paths start further down."""
        hidden = set(self.hidden)
        for root in roots:
            start = os.path.relpath(root.folder, top).casefold() + "/"
            inside = (folder.removeprefix(start) for folder in self.hidden if folder.startswith(start))
            is_in_hidden = start.startswith(self.hidden) or ("./" in self.hidden and not start.startswith("../"))
            hidden.update(f"{root.source}/{folder}" for folder in ([""] if is_in_hidden else inside))
        return replace(self, excluded_folders=tuple(sorted(hidden)))

    @cached_property
    def hidden(self) -> HiddenFolders:
        """Case is ignored, as it is by many disks and typists."""
        return HiddenFolders(folder.casefold() for folder in self.excluded_folders)


OWNER = Caller("owner", frozenset(Grant))


class IndexState(Struct, omit_defaults=True):
    ready: bool
    done: int
    total: int
    pending: list[str] = []
    problem: str | None = None
    missing_edges: str | None = None
    seconds_left: int | None = None


class Context:
    def __init__(self, home: Home, caller: Caller, opened_vault: Vault | None = None) -> None:
        self.home = home
        self.caller = self._given_caller = caller
        self.opened_vault = opened_vault
        self.notices: list[str] = []
        """What a result that is a bare array has no field for."""
        self._snapshot: Snapshot | None = None
        self._ready_at: Snapshot | None = None
        """The vault's own snapshot, if it held every reported change when it was taken."""
        if opened_vault:
            self._take_snapshot(opened_vault.is_ready)

    @property
    def vault(self) -> Vault:
        if self.opened_vault is None:
            raise BadInput(_NEEDS_A_VAULT)
        return self.opened_vault

    @property
    def snapshot(self) -> Snapshot:
        """The one revision that this answer reads, without the caller's hidden folders."""
        if self._snapshot is None:
            raise BadInput(_NEEDS_A_VAULT)
        return self._snapshot

    @property
    def store(self) -> VaultStore:
        return self.vault.store

    @property
    def settings(self) -> Settings:
        return self.home.settings

    @property
    def is_ready(self) -> bool:
        """Whether the snapshot holds every save from before the question, and the tables still agree with it."""
        return self._ready_at is self.vault.snapshot

    @property
    def is_overtaken(self) -> bool:
        """Whether workers have written since a ready snapshot was taken."""
        return self._ready_at is not None and not self.is_ready

    def file(self, id: int) -> File | None:
        return self.snapshot.file(id)

    def files(self) -> list[File]:
        return self.snapshot.files()

    def catch_up(self, seconds: float, rescan: bool = False) -> bool:
        """Wait for the saves so far, take a new snapshot, and say whether it is ready.

        Every tool has had a brief wait already. Where nothing watches the files, only `rescan` finds new saves.
        """
        vault, deadline = self.vault, time.monotonic() + seconds

        def remaining() -> float:
            return max(deadline - time.monotonic(), 0)

        has_all_reports = vault.indexer.gather_changes(seconds, rescan)
        while True:
            is_current = vault.wait_for(seconds=remaining()) and has_all_reports and not vault.problem
            self._take_snapshot(is_current)
            if self._ready_at or not (is_current and remaining()):  # Or else a later pass has begun already.
                return self._ready_at is not None

    def index_state(self) -> IndexState:
        indexer, missing = self.vault.indexer, self.missing_edges()
        pending = [progress.step for progress in self.vault.background.pending]
        if self.is_ready:
            count = self.snapshot.file_count
            return IndexState(True, count, count, pending, missing_edges=missing)
        progress, problem = indexer.progress, str(self.vault.problem or "") or None
        return IndexState(
            False, progress.done, progress.total, [progress.step, *pending], problem, missing, progress.seconds_left
        )

    def missing_edges(self) -> str | None:
        if not (files := self.snapshot.unlinked()):
            return None
        named = ", ".join(file.place.path[-_LONGEST_PATH:] for file in files[:_UNLINKED_NAMED])
        more = f" and {len(files) - _UNLINKED_NAMED:,} more" if len(files) > _UNLINKED_NAMED else ""
        return f"Linking failed for {named}{more}. Calls and links that start there are missing."

    def notice_if_not_ready(self) -> None:
        """For an answer that has no field for the state of the index."""
        if missing := self.missing_edges():
            self.notices.append(missing)
        if not self.is_ready:
            state = self.index_state()
            left = "" if state.seconds_left is None else f", {time_left(state.seconds_left)}"
            reason = state.problem or f"{state.pending[0]}, {state.done} of {state.total} files{left}."
            self.notices.append(f"The index is not ready, so this answer may be incomplete: {reason}")

    def _take_snapshot(self, is_current: bool) -> None:
        vault, whole = self.vault, self.vault.snapshot
        if self._given_caller.excluded_folders:
            roots = whole.earlier_roots + whole.roots or vault.find_roots().readable
            self.caller = self._given_caller.within(vault.folder, roots)
        self._snapshot = whole.hiding(self.caller.hidden)
        self._ready_at = whole if is_current and whole.is_settled else None
