"""Commands for the tokens that agents connect with."""

from functools import partial
from pathlib import Path

import click

from muniment.gateway.cli.connection import open_vault
from muniment.gateway.cli.options import (
    GRANT,
    exclude_option,
    grant_option,
    json_option,
    no_memory_option,
    vault_option,
    yes_option,
)
from muniment.gateway.cli.output import access_of, say, say_json, tell
from muniment.shared.errors import Unconfirmed
from muniment.shared.terminal import one_line


@click.group()
def token() -> None:
    """Create, list, change and revoke the tokens that agents connect with."""


@token.command()
@click.argument("name")
@grant_option
@exclude_option
@no_memory_option
@vault_option
def create(name: str, grants: tuple[str, ...], excluded: tuple[str, ...], no_memory: bool, vault: Path | None) -> None:
    """Print a new token. It is shown this once, and reads only unless granted more."""
    with open_vault(vault) as client:
        new = client.call(
            "token_create", name=name, grants=grants, excluded_folders=excluded, sees_memory=not no_memory
        )
    say(new["token"])


@token.command("list")
@vault_option
@json_option
def list_tokens(vault: Path | None, as_json: bool) -> None:
    """List this vault's tokens."""
    with open_vault(vault) as client:
        tokens = client.call("token_list")
    if as_json:
        return say_json(tokens)
    for record in tokens:
        say(f"{record['name']:<24} {record['created']}  {access_of(record)}")
    return None


@token.command()
@click.argument("name")
@click.argument("grants", nargs=-1, required=True, type=GRANT)
@click.option("--remove", is_flag=True, help="Take these grants away instead.")
@vault_option
def grant(name: str, grants: tuple[str, ...], remove: bool, vault: Path | None) -> None:
    """Let a token propose memory or edit the board."""
    with open_vault(vault) as client:
        held = {grant for record in client.call("token_list") if record["name"] == name for grant in record["grants"]}
        wanted = held - set(grants) if remove else held | set(grants)
        record = client.call("token_change", name=name, grants=wanted, confirmed=True)
    tell(f"{name} may now: {', '.join(['read', *record['grants']])}. Restart its client to see the new tools.")


@token.command()
@click.argument("name")
@exclude_option
@no_memory_option
@yes_option
@vault_option
def limit(name: str, excluded: tuple[str, ...], no_memory: bool, yes: bool, vault: Path | None) -> None:
    """Set all that a token hides. What is not named is shown again, after a question."""
    with open_vault(vault) as client:
        change = partial(client.call, "token_change", name=name, excluded_folders=excluded, sees_memory=not no_memory)
        try:
            record = change(confirmed=yes)
        except Unconfirmed as consequence:
            click.confirm(one_line(f"{consequence} Go on?"), abort=True, err=True)
            record = change(confirmed=True)
    tell(f"{name} may now: {access_of(record)}.")


@token.command()
@click.argument("name")
@vault_option
def revoke(name: str, vault: Path | None) -> None:
    """Revoke a token, with effect at once."""
    with open_vault(vault) as client:
        client.call("token_revoke", name=name)
    tell(f"Revoked {name}.")


COMMANDS = [token]
