"""Show the source that a task needs."""

import sys
from pathlib import Path

import click

from muniment.gateway.cli.connection import current_vault
from muniment.gateway.cli.options import COUNT, vault_option
from muniment.gateway.cli.output import say, tell
from muniment.gateway.daemon.protocol import Call


@click.command()
@click.argument("question", nargs=-1, required=True)
@click.option("--max-bytes", type=COUNT, help="The size of the answer, instead of 16,000.")
@vault_option
def explore(question: tuple[str, ...], max_bytes: int | None, vault: Path | None) -> None:
    """Show the source that a task needs, with its entry points, tests, decisions and commits.

    QUESTION is a task, a bug report, a route, or names of symbols and files. With `-` it is read from standard input,
    as for a stack trace.
    """
    text = sys.stdin.buffer.read().decode(errors="replace") if question == ("-",) else " ".join(question)
    with current_vault(vault) as client:
        done = client.request(Call("code_explore", {"question": text, "max_bytes": max_bytes}))
    say(done.text)
    for notice in done.notices:
        tell(notice)


COMMANDS = [explore]
