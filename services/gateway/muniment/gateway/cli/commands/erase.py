"""Commands that erase for good."""

from pathlib import Path

import click

from muniment.gateway.cli.connection import catch_up, current_vault
from muniment.gateway.cli.options import PATH, Number, dry_run_option, vault_option, yes_option
from muniment.gateway.cli.output import counted, say
from muniment.shared.terminal import one_line

reason_option = click.option("--reason", default="", help="Kept with the erasure, so leave the content out of it.")


@click.group()
def erase() -> None:
    """Erase an event, a subject or a file for good."""


@erase.command()
@click.argument("ids", nargs=-1, required=True)
@dry_run_option
@reason_option
def redact(ids: tuple[str, ...], dry_run: bool, reason: str) -> None:
    """Erase memory events, with their corrections and copies. Needs a terminal."""
    from muniment.gateway.cli.owner import erasing

    erasing.preview(ids=ids) if dry_run else erasing.redact(ids, reason)


@erase.command()
@click.argument("subject")
@click.option("--dry-run", "step", flag_value="preview", help="Only show what would be done.")
@click.option("--cancel", "step", flag_value="cancel", help="Show the subject again.")
@click.option("--finalize", "step", flag_value="finalize", help="Erase it, once the grace period is over.")
@click.option("--grace-days", type=Number(0, 3650), help="Instead of 7.")
@reason_option
def shred(subject: str, step: str | None, grace_days: int | None, reason: str) -> None:
    """Hide all memory of a subject now, and erase it after a grace period. Needs a terminal."""
    from muniment.gateway.cli.owner import erasing

    match step:
        case "preview":
            erasing.preview(subject=subject)
        case "cancel":
            erasing.cancel(subject)
        case "finalize":
            erasing.finalize(subject, reason)
        case _:
            erasing.schedule(subject, grace_days)


@erase.command()
@click.argument("path", type=PATH)
@vault_option
@dry_run_option
@click.option("--undo", is_flag=True, help="Let the path be indexed again. Its history does not come back.")
@yes_option
def forget(path: Path, vault: Path | None, dry_run: bool, undo: bool, yes: bool) -> None:
    """Erase a file or folder from the vault, never index it again, and rotate the sealing key. The file stays."""
    from muniment.gateway.cli.owner.session import ask_consent

    location = str(path.resolve())
    with current_vault(vault) as client:
        if undo and not dry_run:
            consent = ask_consent(client, "Index it again?", yes, "forget_undo", location)
            client.call("forget_undo", path=location, consent=consent)
            catch_up(client, rescan=True)
            return say("It is indexed again.")
        plan = client.call("forget", path=location, dry_run=True)
        _list("To be erased:", [path for _, path in plan["files"]])
        _list("Its former names, also to be erased and never indexed:", [path for _, path in plan["former_names"]])
        _list("The same content stays in:", plan["copies"])
        if dry_run:
            return say("Nothing was changed.")
        question = f"Erase the history of {counted(len(plan['files']) + len(plan['former_names']), 'file')} for good?"
        client.call("forget", path=location, consent=ask_consent(client, question, yes, "forget", location))
    return say("Forgotten. Take a new backup with --keys; older backups of the keys can still open the old data.")


def _list(heading: str, paths: list[str]) -> None:
    if paths:
        say("\n  ".join([heading, *map(one_line, paths)]))


COMMANDS = [erase, redact, shred, forget]
