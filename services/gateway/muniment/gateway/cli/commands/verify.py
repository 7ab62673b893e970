"""The command that checks everything signed."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import json_option, open_vault, vault_option
from muniment.gateway.cli.output import counted, say, say_json


@click.command()
@vault_option
@json_option
def verify(vault: Path | None, as_json: bool) -> None:
    """Check the whole log, the anchor, the derived tables and the memory. Exits 2 if anything is wrong."""
    with open_vault(vault) as client:
        result = client.call("verify")
    memory = f" and {counted(result['memory_events'], 'memory event')}" if result["memory_events"] else ""
    say_json(result) if as_json else say(f"Verified {counted(result['actions'], 'action')}{memory}.")


COMMANDS = [verify]
