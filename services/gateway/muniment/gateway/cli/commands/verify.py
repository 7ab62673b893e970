"""The command that checks everything signed."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import json_option, open_vault, vault_option
from muniment.gateway.cli.output import counted, say, say_json


@click.command()
@vault_option
@json_option
def verify(vault: Path | None, as_json: bool) -> None:
    """Check the whole log, the anchor and the derived tables. Exits 2 if anything is wrong."""
    with open_vault(vault) as client:
        result = client.call("verify")
    say_json(result) if as_json else say(f"Verified {counted(result['actions'], 'action')}.")


COMMANDS = [verify]
