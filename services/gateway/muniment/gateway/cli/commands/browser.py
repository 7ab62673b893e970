"""Open the web app."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import choose_port, open_vault, until_interrupted
from muniment.gateway.cli.options import served_port_option, skip_vectors_option, vault_option
from muniment.gateway.cli.output import say, tell
from muniment.gateway.daemon.client import EngineClient
from muniment.gateway.daemon.protocol import Listen


@click.command("open")
@vault_option
@served_port_option
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@skip_vectors_option
def open_app(vault: Path | None, port: int | None, no_browser: bool, skip_vectors: bool) -> None:
    """Sign a browser in to the web app, with a link that works once.

    If nothing is serving yet, this serves the vault until interrupted.
    """
    with until_interrupted(), open_vault(vault) as client:
        port, is_open = choose_port(client, port)
        if is_open:
            return _sign_in(client, port, no_browser)
        with open_vault(vault, serve=True, vectors=not skip_vectors, history=True) as server:
            server.request(Listen(port))
            _sign_in(server, port, no_browser)
            tell("Serving the web app. Press Ctrl-C to stop.")
            server.wait_until_engine_ends()
    return None


def _sign_in(client: EngineClient, port: int, no_browser: bool) -> None:
    issued = client.call("browser_sign_in")
    # Browsers keep the part after `#` to themselves, so the code is in no request line.
    link = f"http://127.0.0.1:{port}/?vault={issued['vault']}#sign-in={issued['code']}"
    say(link)
    if not no_browser:
        import webbrowser  # Slow to import, and `muniment --help` loads this module.

        webbrowser.open(link)


COMMANDS = [open_app]
