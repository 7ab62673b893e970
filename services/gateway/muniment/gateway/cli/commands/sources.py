"""Commands for a vault's roots and the files in them."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import catch_up, current_vault, open_vault
from muniment.gateway.cli.options import PATH, json_option, vault_option
from muniment.gateway.cli.output import counted, say, say_json, tell
from muniment.shared.terminal import one_line


@click.group()
def source() -> None:
    """Add, list and remove the roots of a vault."""


@source.command()
@click.argument("path", type=PATH)
@click.option("--role", type=click.Choice(["code", "docs", "both"]), help="What to read there. [default: both]")
@click.option("--name", default="", help="The root's id, if not the folder's name.")
@vault_option
def add(path: Path, role: str | None, name: str, vault: Path | None) -> None:
    """Record a root in sources.json and index it. For a folder outside the vault, this is your consent."""
    with open_vault(vault) as client:
        added = client.call("source_add", folder=str(path.absolute()), role=role, source_id=name)
        catch_up(client, rescan=True)
        [root] = [root for root in client.call("source_list") if root["source_id"] == added["source_id"]]
    tell(f"Added {root['source_id']} with the role {root['role']}: {counted(root['files'], 'file')}.")


@source.command("list")
@vault_option
@json_option
def list_roots(vault: Path | None, as_json: bool) -> None:
    """List the roots."""
    with open_vault(vault) as client:
        roots = client.call("source_list")
    if as_json:
        return say_json(roots)
    for root in roots:
        state = counted(root["files"], "file") if root["allowed"] else "not allowed"
        say(f"{root['source_id']:<16} {root['role']:<5} {state:<14} {one_line(root['folder'])}")
    if not all(root["allowed"] for root in roots):
        tell("Allow a root outside the vault with `muniment source add PATH`.")
    return None


@source.command()
@click.argument("name")
@vault_option
def remove(name: str, vault: Path | None) -> None:
    """Take a root out of sources.json and out of the index. Its files are not touched."""
    with open_vault(vault) as client:
        client.call("source_remove", source_id=name)
        catch_up(client, rescan=True)
    tell(f"Removed {name}.")


@click.command()
@click.argument("path", type=PATH)
@vault_option
@json_option
def why(path: Path, vault: Path | None, as_json: bool) -> None:
    """Say why a file is or is not indexed."""
    with current_vault(vault) as client:
        explanation = client.call("why", path=str(path if vault and not path.exists() else path.absolute()))
    if as_json:
        return say_json(explanation)
    return say(one_line(f"{path} is {'' if explanation['indexed'] else 'not '}indexed: {explanation['reason']}."))


COMMANDS = [source, why]
