"""The command that lists a vault's routes."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import current_vault
from muniment.gateway.cli.options import json_option, vault_option
from muniment.gateway.cli.output import cited, say, say_json, tell
from muniment.shared.terminal import one_line

_WIDEST_ROUTE = 60


@click.command()
@click.argument("text", default="")
@click.option("--tests", "with_tests", is_flag=True, help="Also list the routes that tests set up for themselves.")
@vault_option
@json_option
def routes(text: str, with_tests: bool, vault: Path | None, as_json: bool) -> None:
    """List the routes and the code that handles them. With TEXT, only those that have it in their method or path."""
    with current_vault(vault) as client:
        found = client.call("routes_list", containing=text, with_tests=with_tests)
    if as_json:
        say_json(found)
        return
    width = min(max((len(route["route"]) for route in found), default=0), _WIDEST_ROUTE)
    for route in found:
        handlers = ", ".join(_name_of(handler) for handler in route["handlers"])
        say(f"{one_line(route['route']):{width}}  {one_line(handlers)}  {one_line(cited(route, route['line']))}")
    if not found:
        tell("No route was found. The manual's page on frameworks says which are known, and how to describe your own.")


def _name_of(handler: str) -> str:
    file, _, key = handler.partition("#")
    return key.partition(":")[2] or file.rpartition("/")[2]


COMMANDS = [routes]
