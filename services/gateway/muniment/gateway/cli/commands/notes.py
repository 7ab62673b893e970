"""Commands that read how notes hang together."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import current_vault
from muniment.gateway.cli.options import json_option, vault_option
from muniment.gateway.cli.output import say, say_json, tell
from muniment.gateway.daemon.protocol import Call


@click.command("map")
@click.option("--write", "note", metavar="NOTE", help="Save it as a new note, at this path in the vault.")
@vault_option
@json_option
def vault_map(note: str | None, vault: Path | None, as_json: bool) -> None:
    """Show the vault's hubs, topics, tags and code, or save them as a master note."""
    with current_vault(vault) as client:
        if note is not None:
            tell(f"Wrote {client.call('map_write', note=note)['note']}.")
        if as_json:
            say_json(client.call("aingle_vault_map"))
        elif note is None:
            say(client.request(Call("map_note")).text.removesuffix("\n"))


COMMANDS = [vault_map]
