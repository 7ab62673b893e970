"""Commands that keep the database in order."""

from pathlib import Path

import click

from muniment.gateway.cli.commands.backup import show_restored
from muniment.gateway.cli.connection import catch_up, engine, open_vault
from muniment.gateway.cli.options import PATH, vault_option, yes_option
from muniment.gateway.cli.output import counted, say, tell
from muniment.gateway.daemon.protocol import ALL_STAGES
from muniment.shared.paths import HomePaths


@click.group()
def store() -> None:
    """Rebuild, tidy and migrate what is stored."""


@store.command()
@vault_option
@click.option("--skip-vectors", is_flag=True, help="Leave the vectors as they are, and load no model.")
def rebuild(vault: Path | None, skip_vectors: bool) -> None:
    """Replay a vault's tables from its log, and its caches from its files. Answers go on meanwhile."""
    with engine() as client:
        client.call("rebuild", folder=str((vault or Path()).absolute()), search_parents=vault is None)
        with open_vault(vault, vectors=not skip_vectors, history=True, keywords=True) as opened:
            if not skip_vectors:
                opened.call("vectors_rebuild")
            summary = catch_up(opened, ALL_STAGES, rescan=True, summary="short")
    say(f"Rebuilt {counted(summary['files'], 'file')}.")
    for stage, problem in summary["problems"].items():
        say(f"{stage.capitalize()}: {problem}")


@store.command()
def gc() -> None:
    """Drop the cache that no vault uses. The log is never touched."""
    with engine() as client:
        dropped = client.call("gc")
    what = f"the passages of {counted(dropped['readings'], 'old version')} and {counted(dropped['vectors'], 'vector')}"
    say(f"Dropped {what}, which freed {dropped['freed_bytes'] / 1e6:,.1f} MB.")


@store.command()
@yes_option
def anchor(yes: bool) -> None:
    """Make missing anchors again. A rollback that happened while one was missing can then never be noticed."""
    from muniment.gateway.cli.owner.session import ask_consent

    with engine() as client:
        question = "Take each log that lacks its anchor as it is now?"
        count = client.call("anchors_renew", consent=ask_consent(client, question, yes, "anchors_renew"))
    say(f"Verified and anchored {counted(count, 'log')}.")


@store.command()
@click.argument("new_home", type=PATH)
def migrate(new_home: Path) -> None:
    """Copy this home to a new one in this release's format, and verify the copy. The old one is left alone."""
    from muniment.features.custody.homes import migrate_home

    show_restored(migrate_home(HomePaths.find(), new_home.resolve()))
    tell(f"The old home is as it was. Set MUNIMENT_HOME to {new_home.resolve()} to use the new one.")


COMMANDS = [store, rebuild, gc, migrate]
