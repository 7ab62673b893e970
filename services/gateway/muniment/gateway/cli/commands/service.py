"""Start Muniment at login."""

import os
from pathlib import Path

import click

from muniment.gateway.cli.connection import open_vault
from muniment.gateway.cli.options import port_option, skip_vectors_option, vault_option
from muniment.gateway.cli.output import say, tell
from muniment.shared.settings import Settings
from muniment.shared.terminal import one_line


@click.group()
def service() -> None:
    """Start Muniment at login, with systemd or launchd."""


@service.command()
@vault_option
@port_option
@skip_vectors_option
@click.option("--print", "only_print", is_flag=True, help="Show the service's file, and install nothing.")
def install(vault: Path | None, port: int | None, skip_vectors: bool, only_print: bool) -> None:
    """Serve this vault from now on, and after each login. Other vaults' tokens work on the same port."""
    from muniment.gateway.cli.login_service import LoginService
    from muniment.gateway.clients.machine import Machine, own_program

    with open_vault(vault) as client:
        folder = client.call("status")["folder"]
    machine = Machine(os.environ)
    options = (["--port", str(port)] if port else []) + (["--skip-vectors"] if skip_vectors else [])
    names = [f"MUNIMENT_{name.upper()}" for name in Settings.__struct_fields__]
    variables = {name: os.environ[name] for name in names if os.environ.get(name)} | machine.home_variables()
    login_service = LoginService(machine)
    description = login_service.describe([own_program(), "up", folder, *options], variables)
    if only_print:
        return say(description.decode(errors="replace").rstrip())
    return tell(one_line(f"Installed {login_service.install(description)}. Check it with `muniment doctor`."))


@service.command()
def uninstall() -> None:
    """Stop the service, and no longer start it at login."""
    from muniment.gateway.cli.login_service import LoginService
    from muniment.gateway.clients.machine import Machine

    tell(one_line(f"Stopped the service and removed {LoginService(Machine(os.environ)).uninstall()}."))


COMMANDS = [service]
