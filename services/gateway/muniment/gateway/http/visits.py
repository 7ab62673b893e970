"""Hold open the vaults that requests name. A stateless client never says goodbye, so an idle vault is let go."""

import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass

from muniment.engine.home import Home
from muniment.engine.vault import Use, Vault
from muniment.shared.errors import Unavailable

_IDLE_SECONDS = 30 * 60


@dataclass
class _Visit:
    vault: Vault
    held: ExitStack
    last_used: float


class Visits:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._visits: dict[str, _Visit] = {}
        self._turns: dict[str, threading.Lock] = {}
        """A lock for each vault, so that opening or closing one holds up no request to another."""
        self._closed = threading.Event()
        threading.Thread(target=self._release_idle_vaults, name="visits", daemon=True).start()

    def vault(self, vault_id: str) -> Vault:
        with self._turns.setdefault(vault_id, threading.Lock()):
            if self._closed.is_set():
                raise Unavailable("This port is closing. Start `muniment up` again.")
            if vault_id not in self._visits:
                self._visits[vault_id] = self._begin(vault_id)
            visit = self._visits[vault_id]
            visit.last_used = time.monotonic()
            return visit.vault

    def close(self) -> None:
        self._closed.set()
        self._release(used_before=float("inf"))

    def _begin(self, vault_id: str) -> _Visit:
        # A vault that nobody ran `up` on is served as the others on this port are.
        vectors = any(vault.wants_vectors for vault in self._home.vaults_in_use)
        joined = [vault.wants_vectors for vault in self._home.vaults_in_use if vault.id == vault_id and vault.is_served]
        held = ExitStack()
        use = Use(serve=True, vectors=joined[0] if joined else vectors, history=True)
        return _Visit(held.enter_context(self._home.use(self._home.vault_record(vault_id), use)), held, 0)

    def _release_idle_vaults(self) -> None:
        while not self._closed.wait(_IDLE_SECONDS / 10):
            self._release(used_before=time.monotonic() - _IDLE_SECONDS)

    def _release(self, used_before: float) -> None:
        for vault_id, turn in list(self._turns.items()):
            with turn:
                if vault_id in self._visits and self._visits[vault_id].last_used < used_before:
                    self._visits.pop(vault_id).held.close()
