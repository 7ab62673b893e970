"""`unused`: the code that nothing reaches."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import catch_up, open_vault
from muniment.gateway.cli.options import json_option, vault_option
from muniment.gateway.cli.output import cited, counted, say, say_json, tell
from muniment.shared.terminal import one_line


@click.command()
@click.option(
    "--as",
    "project",
    type=click.Choice(["application", "library"]),
    help="Take all the code for this, whatever its manifests say. A library's public names are not listed.",
)
@click.option("--check", is_flag=True, help="Exit with 1 if anything is listed.")
@vault_option
@json_option
@click.pass_context
def unused(context: click.Context, project: str | None, check: bool, vault: Path | None, as_json: bool) -> None:
    """List the functions and types that nothing reaches."""
    with open_vault(vault, when_missing="temporary") as client:
        catch_up(client)
        result = client.call("code_unused", project=project or "auto")
    if as_json:
        say_json(result)
    else:
        for each in result["findings"]:
            name = each["id"].rpartition("#")[2].partition(":")[2]
            say(one_line(f"{cited(each)}  {name}  {each['reason']}"))
        if not result["findings"]:
            say("Nothing was found to be unused.")
        if result["public"]:
            names = counted(result["public"], "name")
            tell(f"Left out as a library's public interface: {names}, which `--as application` lists.")
        for limit in result["limits"]:
            tell(one_line(limit))
    if check and result["findings"]:
        context.exit(1)


COMMANDS = [unused]
