"""Commands that back a home up and bring it back. Each imports its work when it runs, as that is slow to load."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.options import PATH
from muniment.gateway.cli.output import counted, say, tell
from muniment.shared.paths import HomePaths
from muniment.shared.terminal import one_line

if TYPE_CHECKING:
    from muniment.features.custody.restore import Restored

keys_option = click.option("--keys", type=PATH, metavar="FOLDER", help="The backup of the keys.")
kek_option = click.option("--kek", type=PATH, metavar="FOLDER", help="The backup of the wrapping key.")


@click.command()
@click.argument("folder", type=PATH)
@keys_option
@kek_option
def backup(folder: Path, keys: Path | None, kek: Path | None) -> None:
    """Back up every vault's history and the memory, while they are in use.

    Restoring takes the data, the keys and the wrapping key, which belong in three separate places. The commands
    backup-keys and backup-kek write the last two by themselves.
    """
    _back_up(folder, keys, kek)


@click.command("backup-keys")
@click.argument("folder", type=PATH)
def backup_keys(folder: Path) -> None:
    """Back up the keys, your owner key among them, encrypted by the wrapping key."""
    _back_up(keys=folder)


@click.command("backup-kek")
@click.argument("folder", type=PATH)
def backup_kek(folder: Path) -> None:
    """Back up the wrapping key. Only `keys rotate-engine` changes it, so once is enough."""
    _back_up(kek=folder)


@click.command()
@click.argument("folder", type=PATH)
@keys_option
@kek_option
@click.option("--move", nargs=2, multiple=True, type=PATH, metavar="OLD NEW", help="A vault's folder has moved.")
@click.option("--force", is_flag=True, help="Replace all that this home holds, its keys included.")
@click.option("--allow-missing-keys", is_flag=True, help="Go on although some memory events cannot be opened.")
def restore(folder: Path, keys: Path | None, kek: Path | None, move: list[tuple[Path, Path]], **flags: bool) -> None:
    """Check a backup in full, then make it this home. Without --keys, this home's own keys are used."""
    from muniment.features.custody.homes import restore_home
    from muniment.features.custody.owner_key import lacks_owner_key
    from muniment.features.custody.restore import Wishes

    paths, moves = HomePaths.find(), {str(old.absolute()): str(new.resolve()) for old, new in move}
    show_restored(restore_home(paths, folder, keys, kek, Wishes(moves=moves, **flags)))
    if lacks_owner_key(paths):
        tell(f"This backup holds no owner key. Put your copy in {paths.owner}, or run `muniment keys recover`.")


def show_restored(restored: "Restored") -> None:
    contents = f"{counted(len(restored.vaults), 'vault')} and {counted(restored.memory_events, 'memory event')}"
    say(f"Verified and restored {contents}, as of {restored.created}.")
    if restored.erasures_repeated:
        say(f"Applied {counted(restored.erasures_repeated, 'later erasure')} again.")
    for folder in restored.vaults:
        advice = "" if Path(folder).is_dir() else "  (not here: use `muniment vault move`)"
        say(f"  {one_line(folder)}{advice}")


def _back_up(data: Path | None = None, keys: Path | None = None, kek: Path | None = None) -> None:
    from muniment.features.custody.homes import BackupFolders, back_up_home, check_can_back_up
    from muniment.features.custody.journal import KEK_BACKUP, read_journal

    paths, folders = HomePaths.find(), BackupFolders(data, keys, kek)
    check_can_back_up(paths, folders)
    with engine() as client:
        [url] = client.call("custody_database")
        for kind, folder in back_up_home(paths, url, folders):
            say(f"Wrote the {kind} to {one_line(str(folder))}.")
    if data and not keys:
        tell("It opens only with keys that are at least as new. Run `muniment backup-keys FOLDER` now.")
    elif keys and KEK_BACKUP not in read_journal(paths):
        tell("The keys open only with the wrapping key. Run `muniment backup-kek FOLDER`, once.")


COMMANDS = [backup, backup_keys, backup_kek, restore]
