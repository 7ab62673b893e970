"""Run any tool from a shell."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import msgspec

from muniment.gateway.cli.connection import current_vault, engine
from muniment.gateway.cli.options import vault_option
from muniment.gateway.cli.output import say, tell
from muniment.gateway.daemon.protocol import Call
from muniment.shared.errors import BadInput, NotFound


@click.command()
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
@vault_option
def call(tool: str, arguments: str, vault: Path | None) -> None:
    """Run any tool and print its result.

    \b
    muniment call code_impact '{"target": "parse_date"}'
    """
    try:
        parsed = msgspec.json.decode(arguments, type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise BadInput(f"""The arguments must be one JSON object, such as '{{"name": "run"}}': {error}.""") from None
    with ExitStack() as held:
        try:
            client = held.enter_context(current_vault(vault))
        except NotFound:
            if vault:
                raise
            client = held.enter_context(engine())  # Memory belongs to no vault, and other tools say that they need one.
        done = client.request(Call(tool, parsed))
    say(done.text)
    for notice in done.notices:
        tell(notice)


COMMANDS = [call]
