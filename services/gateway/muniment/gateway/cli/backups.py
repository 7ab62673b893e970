"""Back up, restore and migrate. The command line does this itself: in the stack, only it sees the owner's folders."""

import tempfile
from contextlib import closing
from pathlib import Path

from muniment.core.custody import backup, journal
from muniment.core.custody.backup import KeySet
from muniment.core.custody.manifests import check_destination
from muniment.core.custody.restore import Restored, Wishes, restore
from muniment.core.custody.rotation import sole_custody
from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.output import counted, say, tell
from muniment.gateway.engine.absence import without_engine
from muniment.graph.cluster import Cluster, forget_postgres_variables
from muniment.graph.schema import Schema
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.key_material import KEY_FILE
from muniment.shared.paths import PIN_FILE, HomePaths
from muniment.shared.private_files import make_private_folder, write_private
from muniment.shared.settings import load_settings
from muniment.shared.terminal import one_line


def back_up(data: Path | None = None, keys: Path | None = None, kek: Path | None = None) -> None:
    paths = _existing_home()
    folders = [folder.resolve() for folder in (data, keys, kek) if folder]
    for position, folder in enumerate(folders):
        check_destination(folder, [paths.data, paths.config, *folders[:position]])
    with engine() as client:
        [url] = client.call("custody_database")
        if url == Cluster(paths).url:
            forget_postgres_variables()
        with closing(Schema(url, "public")) as home, sole_custody(home):
            if data:
                backup.write_data(home, paths.keys, data)
                _done(paths, journal.BACKUP, "data", data)
            if keys:
                backup.write_keys(paths.keys, keys)
                _done(paths, journal.KEY_BACKUP, "keys", keys)
            if kek:
                backup.write_wrapping_key(paths.keys, kek)
                _done(paths, journal.KEK_BACKUP, "wrapping key", kek)
    if data and not keys:
        tell("It opens only with keys that are at least as new. Run `muniment backup-keys` now.")
    elif keys and journal.KEK_BACKUP not in journal.read_journal(paths):
        tell("The keys open only with the wrapping key. Run `muniment backup-kek`, once.")


def restore_from(data: Path, keys: Path | None, kek: Path | None, wishes: Wishes) -> None:
    paths = HomePaths.find()
    settings = load_settings(paths.settings)
    if keys and kek:
        key_set, passphrase = backup.read_keys(keys, kek, paths.keys)
    elif keys or kek or not (paths.keys / KEY_FILE).exists():
        raise BadInput("This needs the backups of the keys and of the wrapping key. Name them with --keys and --kek.")
    else:
        key_set, passphrase = KeySet.read(paths.keys)
    paths = paths.with_second_anchors(settings.second_anchor_folder)
    with without_engine(paths, settings.database_url) as url:
        _report(restore(paths, url, data, key_set, passphrase, wishes))
    if (paths.keys / PIN_FILE).exists() and not any(paths.owner.glob("*")):
        tell(f"Your owner key is in no backup. Put your copy in {paths.owner}, or run `muniment keys recover`.")


def migrate_to(folder: Path) -> None:
    """No engine starts on the old home, since that would upgrade it where it lies."""
    old, new = _existing_home(), HomePaths.under(folder.resolve())
    settings = load_settings(old.settings)
    if settings.database_url or settings.second_anchor_folder:
        raise BadInput(
            "The copy would share this home's outside database or second anchors. "
            "Use `muniment backup`, and restore that into a home with settings of its own."
        )
    check_destination(folder.resolve(), [old.data, old.config])
    for file in old.settings, *old.owner.glob("*"), *old.tokens.glob("*"):
        if file.is_file():
            write_private(new.config / file.relative_to(old.config), file.read_bytes())
    with tempfile.TemporaryDirectory(dir=make_private_folder(new.data)) as data:
        with (
            without_engine(old, "") as url,
            closing(Schema(url, "public")) as home,
        ):
            backup.write_data(home, old.keys, Path(data))
            key_set, passphrase = KeySet.read(old.keys)
        with without_engine(new, "") as url:
            _report(restore(new, url, Path(data), key_set, passphrase, Wishes()))
    tell(f"The old home is as it was. Set MUNIMENT_HOME to {folder.resolve()} to use the new one.")


def _existing_home() -> HomePaths:
    paths = HomePaths.find()
    if not (paths.keys / KEY_FILE).exists():
        raise NotFound(f"There are no keys in {paths.keys}, so there is nothing to copy. Check MUNIMENT_HOME.")
    return paths


def _done(paths: HomePaths, task: str, what: str, folder: Path) -> None:
    journal.note_done(paths, task)
    say(f"Wrote the {what} to {one_line(str(folder))}.")


def _report(restored: Restored) -> None:
    contents = f"{counted(len(restored.vaults), 'vault')} and {counted(restored.memory_events, 'memory event')}"
    say(f"Verified and restored {contents}, as of {restored.created}.")
    if restored.erasures_repeated:
        say(f"Applied {counted(restored.erasures_repeated, 'later erasure')} again.")
    for folder in restored.vaults:
        advice = "" if Path(folder).is_dir() else "  (not here: use `muniment vault move`)"
        say(f"  {one_line(folder)}{advice}")
