"""One-time codes, and the sessions that they turn into. Both live in memory, so they end with the engine."""

import secrets
import threading
import time
from typing import NamedTuple

from muniment.engine.context import Caller, Grant
from muniment.engine.home import Home
from muniment.features.access.tokens import digest_of

BROWSER = Caller("browser", frozenset({Grant.READ, Grant.BOARD, Grant.SETTINGS}))


class _Pass(NamedTuple):
    vault: str
    expires: float


class _Passes:
    """Secrets that each stand for a vault, for a while. They are looked up by digest, so timing tells nothing."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._passes: dict[bytes, _Pass] = {}
        self._lock = threading.Lock()

    def issue(self, vault: str) -> str:
        secret, now = secrets.token_urlsafe(32), time.time()
        with self._lock:
            self._passes = {digest: each for digest, each in self._passes.items() if each.expires > now}
            self._passes[digest_of(secret)] = _Pass(vault, now + self._seconds)
        return secret

    def vault_of(self, secret: str, *, use_up: bool) -> str | None:
        with self._lock:
            found = self._passes.pop(digest_of(secret), None) if use_up else self._passes.get(digest_of(secret))
        return found.vault if found and found.expires > time.time() else None


class SignIns:
    def __init__(self, home: Home) -> None:
        self._codes = _Passes(home.settings.sign_in_seconds)
        self._sessions = _Passes(home.settings.session_seconds)

    def new_code(self, vault: str) -> str:
        return self._codes.issue(vault)

    def redeem(self, code: str) -> str | None:
        """A session, the first time that a live code is shown."""
        vault = self._codes.vault_of(code, use_up=True)
        return self._sessions.issue(vault) if vault else None

    def vault_of(self, session: str) -> str | None:
        return self._sessions.vault_of(session, use_up=False)
