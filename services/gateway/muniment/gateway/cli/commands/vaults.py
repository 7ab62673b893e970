"""Commands for the vaults of a home."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import engine, open_vault
from muniment.gateway.cli.options import PATH, dry_run_option, json_option, yes_option
from muniment.gateway.cli.output import counted, say, say_json, tell
from muniment.shared.terminal import one_line


@click.command()
@click.argument("folder", type=PATH, default=".")
def init(folder: Path) -> None:
    """Make a folder a vault, without indexing it yet."""
    with open_vault(folder, when_missing="create"):
        tell(f"{folder.resolve()} is a vault. Run `muniment up` there to index and serve it.")


@click.group()
def vault() -> None:
    """List, move and remove vaults."""


@vault.command("list")
@json_option
def list_vaults(as_json: bool) -> None:
    """List the folders that are vaults."""
    with engine() as client:
        vaults = client.call("vault_list")
    if as_json:
        return say_json(vaults)
    for listed in vaults:
        absence = "  (the folder is gone)" if listed["is_gone"] else "  (its drive is away)"
        state = "  (in use)" if listed["in_use"] else "" if listed["exists"] else absence
        say(one_line(listed["folder"]) + state)
    return None


@vault.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
def move(old: Path, new: Path) -> None:
    """Follow a folder that you have moved, keeping its history and tokens."""
    with engine() as client:
        client.call("vault_move", folder=str(old.resolve()), new_folder=str(new.resolve()))
    tell(f"The vault is now {new.resolve()}.")


@vault.command()
@click.argument("folder", type=PATH)
@yes_option
def remove(folder: Path, yes: bool) -> None:
    """Delete what is stored of a vault. Its files and your approved memory stay."""
    from muniment.gateway.cli.owner.session import ask_consent

    with engine() as client:
        question = "Delete this vault's signed history, graph and tokens for good?"
        consent = ask_consent(client, question, yes, "vault_remove", str(folder.resolve()))
        client.call("vault_remove", folder=str(folder.resolve()), consent=consent)
    tell(f"Removed the vault of {folder.resolve()}.")


@vault.command()
@dry_run_option
@yes_option
def prune(dry_run: bool, yes: bool) -> None:
    """Delete what is stored of every vault whose folder is gone, such as a removed worktree."""
    from muniment.gateway.cli.owner.session import ask_consent

    with engine() as client:
        gone = [listed["folder"] for listed in client.call("vault_list") if listed["is_gone"] and not listed["in_use"]]
        if not gone:
            return tell("No vault's folder is gone.")
        say("\n".join(map(one_line, gone)))
        if dry_run:
            return tell("Nothing was changed.")
        tell("A folder that was moved looks the same. Open it first to keep its vault.")
        question = f"Delete the signed history, forgotten paths and tokens of {counted(len(gone), 'vault')} for good?"
        client.call("vault_prune", folders=gone, consent=ask_consent(client, question, yes, "vault_prune", *gone))
    return tell(f"Removed {counted(len(gone), 'vault')}. `muniment store gc` gives the room of their cache back.")


COMMANDS = [init, vault]
