"""The owner's consent to what cannot be undone: a signature, by the owner key, that allows one operation once."""

import secrets
import threading

from muniment.engine.context import Context
from muniment.engine.home import Home
from muniment.engine.registry import Arguments
from muniment.features.custody.consent_statement import consent_statement
from muniment.features.memory.memory import Memory
from muniment.shared.actions import is_signed
from muniment.shared.errors import Forbidden


class Consented(Arguments, kw_only=True):
    consent: bytes = b""
    """The owner key's signature over a `consent_statement`."""


class Challenge:
    """A random text that the next consent must include. Each consent spends it."""

    def __init__(self, _: Home) -> None:
        self.lock = threading.Lock()
        self.renew()

    def renew(self) -> None:
        self.text = secrets.token_hex(16)


def owner_keys(context: Context) -> set[bytes]:
    if not (memory := context.home.service(Memory)).is_in_use:
        return set()
    with memory.held():
        return memory.trust.owner_keys


def require_consent(context: Context, arguments: Consented, operation: str, *targets: str) -> None:
    if not (keys := owner_keys(context)):
        return
    challenge = context.home.service(Challenge)
    with challenge.lock:
        statement = consent_statement(challenge.text, operation, targets)
        if not any(is_signed(key, arguments.consent, statement) for key in keys):
            raise Forbidden("Only the owner's key can allow this. Run the command of that name at a terminal.")
        challenge.renew()
