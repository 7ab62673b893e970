"""What an operation is given: the home, the vault, and who is asking."""

import os
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from muniment.engine.home import Home
from muniment.engine.vault import Vault
from muniment.graph.catalog import File
from muniment.shared.errors import BadInput
from muniment.shared.links import Place
from muniment.shared.settings import Settings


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
        if not self.excluded_folders:
            return True
        path = place.path.casefold()
        return not (path.startswith(self._hidden) or f"{place.source.casefold()}/{path}".startswith(self._hidden))

    def within(self, vault: Vault) -> "Caller":
        """A folder that is named from the vault's top may hold a root, or lie in one whose paths start further down."""
        hidden = set(self._hidden)
        for root in vault.indexer.roots_in_graph or vault.find_roots().readable:
            start = os.path.relpath(root.folder, vault.folder).casefold() + "/"
            inside = (folder.removeprefix(start) for folder in self._hidden if folder.startswith(start))
            hidden.update(f"{root.source}/{folder}" for folder in ([""] if start.startswith(self._hidden) else inside))
        return replace(self, excluded_folders=tuple(sorted(hidden)))

    @cached_property
    def _hidden(self) -> tuple[str, ...]:
        """Case is ignored, as it is by many disks and typists."""
        return tuple(folder.casefold() for folder in self.excluded_folders)


OWNER = Caller("owner", frozenset(Grant))


class IndexState(Struct, omit_defaults=True):
    ready: bool
    done: int
    total: int
    pending: list[str] = []
    problem: str | None = None


@dataclass
class Context:
    home: Home
    caller: Caller
    opened_vault: Vault | None = None
    notices: list[str] = field(default_factory=list)
    """What a result that is a bare array has no field for."""

    def __post_init__(self) -> None:
        if self.caller.excluded_folders and self.opened_vault:
            self.caller = self.caller.within(self.opened_vault)

    @property
    def vault(self) -> Vault:
        if self.opened_vault is None:
            raise BadInput("This needs a vault. Run it in one, or name one with `--vault`.")
        return self.opened_vault

    @property
    def settings(self) -> Settings:
        return self.home.settings

    def file(self, id: int) -> File | None:
        """A file of the vault, unless it is gone or hidden from the caller: the two look alike."""
        file = self.vault.catalog.get(id)
        return file if file and self.caller.sees(file.place) else None

    def files(self) -> list[File]:
        return [file for file in self.vault.catalog.all() if self.caller.sees(file.place)]

    def index_state(self) -> IndexState:
        indexer = self.vault.indexer
        pending = [progress.step for progress in self.vault.afterwards.pending]
        if indexer.is_ready:
            count = len(self.files()) if self.caller.excluded_folders else len(self.vault.catalog)
            return IndexState(True, count, count, pending)
        progress, problem = indexer.progress, indexer.problem
        return IndexState(False, progress.done, progress.total, [progress.step, *pending], str(problem or "") or None)

    def notice_if_not_ready(self) -> None:
        if not self.vault.indexer.is_ready:
            state = self.index_state()
            reason = state.problem or f"{state.pending[0]}, {state.done} of {state.total} files."
            self.notices.append(f"The index is not ready, so this answer may be incomplete: {reason}")
