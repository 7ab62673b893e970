"""Serve an agent that starts Muniment itself, on standard input and output."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from muniment.gateway.cli.connection import open_vault
from muniment.gateway.cli.options import PATH, skip_vectors_option
from muniment.gateway.cli.output import tell
from muniment.gateway.daemon.protocol import ServeMcp
from muniment.shared.errors import BadInput, MunimentError
from muniment.shared.paths import TOKEN_FILE_VARIABLE
from muniment.shared.terminal import one_line


@click.command()
@click.option("--cwd", type=PATH, metavar="DIR", help="The vault or worktree, if not the one around here.")
@click.option("--allow-ui-control", is_flag=True, help="Let the agent edit the board.")
@click.option("--url", help=f"Be a bridge to the gateway there, with the token in {TOKEN_FILE_VARIABLE}.")
@click.option("--no-fail", is_flag=True, help="If nothing can be served, offer no tools and tell the agent why.")
@skip_vectors_option
def mcp(cwd: Path | None, allow_ui_control: bool, url: str | None, no_fail: bool, skip_vectors: bool) -> None:
    """Serve all tools to one agent over standard input and output.

    The agent reads only, unless a token in the file named by MUNIMENT_TOKEN_FILE grants more.
    """
    with ExitStack() as held:
        try:
            if url:
                return _bridge(url, check_first=no_fail)
            request = ServeMcp(_read_token(), allow_ui_control)
            if cwd:
                os.chdir(cwd)
            vault = open_vault(None, when_missing="create", serve=True, vectors=not skip_vectors, history=True)
            client = held.enter_context(vault)
            client.request(request)
        except (MunimentError, OSError) as error:
            if not no_fail:
                raise
            from muniment.gateway.bridge import serve_no_tools

            held.close()
            tell(one_line(f"muniment: {error}"))
            return serve_no_tools(str(error))
        return client.pass_through(sys.stdin.fileno(), sys.stdout.buffer)


def _bridge(url: str, check_first: bool) -> None:
    from muniment.gateway.bridge import Bridge

    if not (token := _read_token()):
        raise BadInput(f"A bridge needs a token. Name the file that holds one in {TOKEN_FILE_VARIABLE}.")
    Bridge(url, token).serve(check_first)


def _read_token() -> str:
    file = os.environ.get(TOKEN_FILE_VARIABLE)
    token = Path(file).expanduser().read_text(encoding="utf-8-sig", errors="replace").strip() if file else ""
    if file and not (token and token.isascii() and token.isprintable()):
        raise BadInput(f"{file} does not hold a token. Write one there with `muniment token create NAME`.")
    return token


COMMANDS = [mcp]
