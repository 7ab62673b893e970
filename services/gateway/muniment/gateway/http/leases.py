"""Hold open the vaults that requests name. A stateless client never says goodbye, so an idle vault is let go."""

import math
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass

from muniment.engine.home import Home
from muniment.engine.vault import Use, Vault
from muniment.shared.errors import Unavailable

_IDLE_SECONDS = 30 * 60


@dataclass
class _Lease:
    vault: Vault
    held: ExitStack
    last_used: float


class VaultLeases:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._leases: dict[str, _Lease] = {}
        self._locks: dict[str, threading.Lock] = {}
        """A lock for each vault, so that opening or closing one holds up no request to another."""
        self._closed = threading.Event()
        threading.Thread(target=self._release_idle_vaults, name="leases", daemon=True).start()
        home.lease_enders.append(self._end)

    def vault(self, vault_id: str) -> Vault:
        with self._locks.setdefault(vault_id, threading.Lock()):
            if self._closed.is_set():
                raise Unavailable("This port is closing. Start `muniment up` again.")
            if vault_id not in self._leases:
                self._leases[vault_id] = self._begin(vault_id)
            lease = self._leases[vault_id]
            lease.last_used = time.monotonic()
            return lease.vault

    def close(self) -> None:
        self._closed.set()
        self._home.lease_enders.remove(self._end)
        self._release(used_before=math.inf)

    def _begin(self, vault_id: str) -> _Lease:
        # A vault that nobody ran `up` on is served as the others on this port are.
        vectors = any(vault.wants_vectors for vault in self._home.vaults_in_use)
        joined = [vault.wants_vectors for vault in self._home.vaults_in_use if vault.id == vault_id and vault.is_served]
        held = ExitStack()
        use = Use(serve=True, vectors=joined[0] if joined else vectors, history=True)
        return _Lease(held.enter_context(self._home.use(self._home.vault_record(vault_id), use)), held, 0)

    def _release_idle_vaults(self) -> None:
        while not self._closed.wait(_IDLE_SECONDS / 10):
            self._release(used_before=time.monotonic() - _IDLE_SECONDS)

    def _release(self, used_before: float) -> None:
        for vault_id in list(self._locks):
            self._end(vault_id, used_before)

    def _end(self, vault_id: str, used_before: float = math.inf) -> None:
        with self._locks.setdefault(vault_id, threading.Lock()):
            if vault_id in self._leases and self._leases[vault_id].last_used < used_before:
                self._leases.pop(vault_id).held.close()
