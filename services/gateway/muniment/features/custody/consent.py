"""The owner's consent to what cannot be undone: a signature, by the owner key, over a challenge from the engine."""

from muniment.engine.context import Context
from muniment.engine.registry import Arguments
from muniment.features.memory.memory import Memory
from muniment.shared.actions import is_signed
from muniment.shared.errors import Forbidden


class Consented(Arguments, kw_only=True):
    consent: bytes = b""
    """The owner key's signature over what `custody_challenge` gave."""


def challenge_for(context: Context) -> str:
    """It names the generation, so a signature is spent by the rotation that it allows."""
    return f"muniment-consent/1 {context.home.keys.signer.public_key.hex()} {context.home.keys.generation.hex()}"


def owner_keys(context: Context) -> set[bytes]:
    if not (memory := context.home.service(Memory)).is_in_use:
        return set()
    with memory.held():
        return memory.trust.owner_keys


def require_consent(context: Context, arguments: Consented) -> None:
    keys = owner_keys(context)
    if keys and not any(is_signed(key, arguments.consent, challenge_for(context).encode()) for key in keys):
        raise Forbidden("Only the owner's key can allow this. Run the command of that name at a terminal.")
