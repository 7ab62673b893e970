"""Back up, restore and migrate a whole home.

These are no operations, and run in the command's own process: in the stack only that sees the owner's folders, and
restoring needs the engine gone.
"""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from muniment.features.custody import backup, journal
from muniment.features.custody.absence import without_engine
from muniment.features.custody.backup import KeySet
from muniment.features.custody.manifests import Kind, check_destination
from muniment.features.custody.owner_key import has_newer_owner_key, restore_owner_key
from muniment.features.custody.restore import Restored, Wishes, restore
from muniment.features.custody.rotation import sole_custody
from muniment.graph.cluster import Cluster, forget_postgres_variables
from muniment.graph.custody.staging import settle_restore
from muniment.graph.schema import Schema
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.key_material import KEY_FILE
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import make_private_folder, write_private
from muniment.shared.settings import load_settings

# A command sets up no logging, so the driver's warnings would land on the terminal, beside the one line that matters.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class BackupFolders(NamedTuple):
    data: Path | None = None
    keys: Path | None = None
    wrapping_key: Path | None = None


def check_can_back_up(paths: HomePaths, folders: BackupFolders) -> None:
    """Call this before an engine starts, since that would make a home where there is none."""
    _require_home(paths)
    named = [folder.resolve() for folder in folders if folder]
    for position, folder in enumerate(named):
        check_destination(folder, [paths.data, paths.config, *named[:position]])


def back_up_home(paths: HomePaths, database_url: str, folders: BackupFolders) -> Iterator[tuple[Kind, Path]]:
    """Yield each backup as soon as it is whole."""
    if database_url == Cluster(paths).url:
        forget_postgres_variables()
    with closing(Schema(database_url, "public")) as home, sole_custody(home):
        if folders.data:
            backup.write_data(home, paths.keys, folders.data)
            journal.note_done(paths, journal.BACKUP)
            yield "data", folders.data
        if folders.keys:
            backup.write_keys(paths, folders.keys)
            journal.note_done(paths, journal.KEY_BACKUP)
            yield "keys", folders.keys
        if folders.wrapping_key:
            backup.write_wrapping_key(paths.keys, folders.wrapping_key)
            journal.note_done(paths, journal.KEK_BACKUP)
            yield "wrapping key", folders.wrapping_key


def restore_home(paths: HomePaths, data: Path, keys: Path | None, kek: Path | None, wishes: Wishes) -> Restored:
    """With no backups of the keys, the home's own are used."""
    settings = load_settings(paths.settings)
    if bool(keys) != bool(kek) or not (keys or (paths.keys / KEY_FILE).exists()):
        raise BadInput("This needs the backups of the keys and of the wrapping key. Name them with --keys and --kek.")
    backed_up = backup.read_keys(keys, kek, paths.keys) if keys and kek else None
    paths = paths.with_second_anchors(settings.second_anchor_folder)
    with without_engine(paths, settings.database_url) as url:
        settle_restore(paths, url)
        key_set, passphrase = backed_up or KeySet.read(paths.keys)
        keeps_own = has_newer_owner_key(paths, key_set)
        restored = restore(paths, url, data, key_set, passphrase, wishes)
        if not keeps_own:
            restore_owner_key(paths, key_set)
        return restored


def migrate_home(old: HomePaths, folder: Path) -> Restored:
    """No engine starts on the old home, since that would upgrade it where it lies."""
    _require_home(old)
    new, settings = HomePaths.under(folder), load_settings(old.settings)
    if settings.database_url or settings.second_anchor_folder:
        raise BadInput(
            "The copy would share this home's outside database or second anchors. "
            "Use `muniment backup`, and restore that into a home with settings of its own."
        )
    check_destination(folder, [old.data, old.config])
    for file in old.settings, *old.owner.glob("*"), *old.tokens.glob("*"):
        if file.is_file():
            write_private(new.config / file.relative_to(old.config), file.read_bytes())
    with tempfile.TemporaryDirectory(dir=make_private_folder(new.data)) as data:
        with without_engine(old, "") as url, closing(Schema(url, "public")) as home:
            settle_restore(old, url)
            backup.write_data(home, old.keys, Path(data))
            key_set, passphrase = KeySet.read(old.keys)
        with without_engine(new, "") as url:
            return restore(new, url, Path(data), key_set, passphrase, Wishes())


def _require_home(paths: HomePaths) -> None:
    if not (paths.keys / KEY_FILE).exists():
        raise NotFound(f"There are no keys in {paths.keys}, so there is nothing to copy. Check MUNIMENT_HOME.")
