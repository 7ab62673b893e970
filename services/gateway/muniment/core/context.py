"""What an operation is given: the home, the vault, and who is asking."""

from dataclasses import dataclass, field
from enum import StrEnum

from msgspec import Struct

from muniment.core.home import Home
from muniment.core.vault import Vault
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
    """Each ends in `/`, and is hidden in every root."""
    sees_memory: bool = True

    def sees(self, place: Place) -> bool:
        return not place.path.startswith(self.excluded_folders)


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
