"""The commands that check a home."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import open_vault
from muniment.gateway.cli.options import json_option, vault_option
from muniment.gateway.cli.output import counted, say, say_json
from muniment.shared.errors import VerificationError
from muniment.shared.terminal import one_line


@click.command()
@vault_option
@json_option
def verify(vault: Path | None, as_json: bool) -> None:
    """Check the whole log, the anchor, the derived tables and the memory. Exits 2 if anything is wrong."""
    with open_vault(vault) as client:
        result = client.call("verify")
    memory = f" and {counted(result['memory_events'], 'memory event')}" if result["memory_events"] else ""
    say_json(result) if as_json else say(f"Verified {counted(result['actions'], 'action')}{memory}.")


@click.command()
@vault_option
@json_option
def doctor(vault: Path | None, as_json: bool) -> None:
    """Check the whole setup, and say how to mend what is wrong. Exits 2 on a fault."""
    from muniment.gateway.cli.doctor import examine

    checks = list(examine(vault))
    if as_json:
        say_json(checks)
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            say(f"{check.state:8} {check.name:{width}}  {one_line(check.detail)}")
            if check.remedy:
                say(f"{'':8} {'':{width}}  {one_line(check.remedy)}")
    if any(check.state == "fault" for check in checks):
        raise click.exceptions.Exit(VerificationError.exit_code)


COMMANDS = [verify, doctor]
