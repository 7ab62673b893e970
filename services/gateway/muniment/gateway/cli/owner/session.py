"""What signing needs: a terminal, an engine and the owner's key. No setting or flag stands in for the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from muniment.features.custody.consent_statement import consent_statement
from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.owner.key_file import adopt_successor, key_file, load_key
from muniment.gateway.cli.owner.owner_signer import OwnerSigner
from muniment.gateway.daemon.client import EngineClient
from muniment.shared.errors import Forbidden, MunimentError


def require_terminal(other_way: str = "") -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise Forbidden(
            f"This is the owner's to decide, so it needs a terminal. Run it in one with no pipe{other_way}."
        )


def ask_passphrase() -> str:
    return str(click.prompt("Passphrase of your owner key", hide_input=True))


def confirm(question: str) -> None:
    if not click.confirm(question):
        raise MunimentError("Nothing was changed.")


@contextmanager
def owner_session() -> Iterator[OwnerSigner]:
    require_terminal()
    with engine() as client:
        owner = OwnerSigner(client.call, lambda: load_key(key_file(client.paths), ask_passphrase), str(Path.cwd()))
        if not owner.info.is_registered:
            raise Forbidden("You have no owner key yet. Run `muniment keys init-user` first.")
        adopt_successor(client.paths, own_keys(owner, "owner"))  # A rotation may have been cut short.
        yield owner


def own_keys(owner: OwnerSigner, *roles: str) -> list[bytes]:
    """This device's public keys that are in force."""
    listed = (key for key in owner.call("keys_show")["keys"] if not (key["device"] or key["is_retired"]))
    return [bytes.fromhex(key["public_key"]) for key in listed if key["role"] in roles]


def ask_consent(client: EngineClient, question: str, is_confirmed: bool, operation: str, *targets: str) -> bytes:
    """Ask, and sign for that one operation. Only in a home with no owner key does `--yes` stand in for the terminal."""
    challenges = client.call("custody_challenge")
    if challenges:
        require_terminal()
    elif not is_confirmed:
        require_terminal(", or pass --yes")
    if not is_confirmed:
        confirm(question)
    if not challenges:
        return b""
    signer = load_key(key_file(client.paths), ask_passphrase)
    return signer.sign(consent_statement(challenges[0], operation, targets))
