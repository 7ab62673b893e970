"""Commands that back a home up and bring it back."""

from pathlib import Path

import click

from muniment.gateway.cli.options import FOLDER

keys_option = click.option("--keys", type=FOLDER, metavar="FOLDER", help="The backup of the keys.")
kek_option = click.option("--kek", type=FOLDER, metavar="FOLDER", help="The backup of the wrapping key.")


@click.command()
@click.argument("folder", type=FOLDER)
@keys_option
@kek_option
def backup(folder: Path, keys: Path | None, kek: Path | None) -> None:
    """Back up every vault's history and the memory, while they are in use.

    Restoring takes the data, the keys and the wrapping key, which belong in three separate places. The commands
    backup-keys and backup-kek write the last two by themselves.
    """
    from muniment.gateway.cli.backups import back_up

    back_up(folder, keys, kek)


@click.command("backup-keys")
@click.argument("folder", type=FOLDER)
def backup_keys(folder: Path) -> None:
    """Back up the keys, encrypted by the wrapping key."""
    from muniment.gateway.cli.backups import back_up

    back_up(keys=folder)


@click.command("backup-kek")
@click.argument("folder", type=FOLDER)
def backup_kek(folder: Path) -> None:
    """Back up the wrapping key. It never changes, so once is enough."""
    from muniment.gateway.cli.backups import back_up

    back_up(kek=folder)


@click.command()
@click.argument("folder", type=FOLDER)
@keys_option
@kek_option
@click.option("--move", nargs=2, multiple=True, type=FOLDER, metavar="OLD NEW", help="A vault's folder has moved.")
@click.option("--force", is_flag=True, help="Replace all that this home holds, its keys included.")
@click.option("--allow-missing-keys", is_flag=True, help="Go on although some memory events cannot be opened.")
def restore(folder: Path, keys: Path | None, kek: Path | None, move: list[tuple[Path, Path]], **flags: bool) -> None:
    """Check a backup in full, then make it this home. Without --keys, this home's own keys are used."""
    from muniment.core.custody.restore import Wishes
    from muniment.gateway.cli.backups import restore_from

    moves = {str(old.absolute()): str(new.resolve()) for old, new in move}
    restore_from(folder, keys, kek, Wishes(moves=moves, **flags))


COMMANDS = [backup, backup_keys, backup_kek, restore]
