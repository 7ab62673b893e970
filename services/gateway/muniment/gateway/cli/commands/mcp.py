"""Serve an agent that starts Muniment itself, on standard input and output."""

import os
import sys
from pathlib import Path

import click

from muniment.gateway.cli.connection import open_vault
from muniment.gateway.cli.options import PATH, skip_vectors_option
from muniment.gateway.daemon.protocol import ServeMcp
from muniment.shared.errors import BadInput
from muniment.shared.paths import TOKEN_FILE_VARIABLE


@click.command()
@click.option("--cwd", type=PATH, metavar="DIR", help="The vault or worktree, if not the one around here.")
@click.option("--allow-ui-control", is_flag=True, help="Let the agent edit the board.")
@click.option("--url", help=f"Be a bridge to the gateway there, with the token in {TOKEN_FILE_VARIABLE}.")
@skip_vectors_option
def mcp(cwd: Path | None, allow_ui_control: bool, url: str | None, skip_vectors: bool) -> None:
    """Serve all tools to one agent over standard input and output.

    The agent reads only, unless a token in the file named by MUNIMENT_TOKEN_FILE grants more.
    """
    token = _read_token()
    if url:
        from muniment.gateway.bridge import Bridge

        if not token:
            raise BadInput(f"A bridge needs a token. Name the file that holds one in {TOKEN_FILE_VARIABLE}.")
        return Bridge(url, token).serve()
    if cwd:
        os.chdir(cwd)
    with open_vault(None, when_missing="create", serve=True, vectors=not skip_vectors, history=True) as client:
        client.request(ServeMcp(token, allow_ui_control))
        client.pass_through(sys.stdin.fileno(), sys.stdout.buffer)
    return None


def _read_token() -> str:
    file = os.environ.get(TOKEN_FILE_VARIABLE)
    token = Path(file).expanduser().read_text(encoding="utf-8-sig", errors="replace").strip() if file else ""
    if file and not (token and token.isascii() and token.isprintable()):
        raise BadInput(f"{file} does not hold a token. Write one there with `muniment token create NAME`.")
    return token


COMMANDS = [mcp]
