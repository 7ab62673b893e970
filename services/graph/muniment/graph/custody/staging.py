"""The trial home in which a backup is checked, and how it then takes the real one's place.

The database is replaced in one transaction, and the keys and anchors follow. That transaction stores a mark which the
trial home holds too. So whoever comes after a crash can tell whether to finish the restore or to throw it away.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from psycopg.conninfo import make_conninfo

from muniment.graph.access_ledger import ACCESS_LEDGER_FILE
from muniment.graph.custody.tables import all_tables
from muniment.graph.custody.transfer import replace_database
from muniment.graph.memory.keyring import KEYRING_FILE
from muniment.graph.memory.ledger import LEDGER_FILE
from muniment.graph.schema import Schema
from muniment.graph.signed.anchor import all_anchor_files, anchor_files
from muniment.shared.errors import Unavailable
from muniment.shared.key_material import KEY_FILE
from muniment.shared.paths import PIN_FILE, HomePaths
from muniment.shared.private_files import make_private_folder, sync_folder, write_private

FILES_BESIDE_THE_KEYS = (KEYRING_FILE, LEDGER_FILE, ACCESS_LEDGER_FILE, PIN_FILE)
_FOLDER = "staging"
_MARK_FILE = "mark"
_DATABASE = "muniment_staging"


@contextmanager
def trial_home(paths: HomePaths, url: str) -> Iterator[tuple[HomePaths, str]]:
    """Empty folders, and the address of an empty database on the same server."""
    settle_restore(paths, url)
    try:
        make_private_folder(make_private_folder(paths.keys) / _FOLDER)
        with closing(Schema(url, "public")) as home:
            home.run(f"CREATE DATABASE {_DATABASE}")
        yield _trial_paths(paths), make_conninfo(url, dbname=_DATABASE)
    except BaseException:
        with suppress(Unavailable):  # What stopped the restore may have stopped Postgres. The next start settles it.
            settle_restore(paths, url)
        raise
    settle_restore(paths, url)


def adopt_database(paths: HomePaths, trial: Schema, home: Schema) -> None:
    """The point of no return. The files follow when the trial home is left."""
    mark = os.urandom(16)
    trial.run("UPDATE home SET restore_mark = %s", [mark])
    write_private(paths.keys / _FOLDER / _MARK_FILE, mark)
    for folder in paths.keys, _trial_paths(paths).config:
        sync_folder(folder)
    replace_database(home, [(table, trial.copy_out(str(table), table.columns)) for table in all_tables(trial)])


def settle_restore(paths: HomePaths, url: str) -> None:
    """Finish a restore whose database was adopted, and drop the trial home: its keys would undo later erasures."""
    folder = paths.keys / _FOLDER
    if not folder.exists():
        return
    mark = folder / _MARK_FILE
    with closing(Schema(url, "public")) as home:
        home.run(f"DROP DATABASE IF EXISTS {_DATABASE} WITH (FORCE)")
        if mark.exists() and mark.read_bytes() == _stored_mark(home):
            _adopt_files(_trial_paths(paths), paths)
    mark.unlink(missing_ok=True)
    sync_folder(folder)
    shutil.rmtree(folder)


def _trial_paths(paths: HomePaths) -> HomePaths:
    return HomePaths.under(paths.keys / _FOLDER)


def _stored_mark(home: Schema) -> bytes | None:
    with home.transaction():
        home.lock("migrations")  # A killed restore's commit may still be under way, and it holds this.
        return home.value("SELECT restore_mark FROM home") if home.value("SELECT to_regclass('home')::oid") else None


def _adopt_files(trial: HomePaths, paths: HomePaths) -> None:
    for name in KEY_FILE, *FILES_BESIDE_THE_KEYS:
        if (file := trial.keys / name).exists():
            write_private(paths.keys / name, file.read_bytes())
        else:
            (paths.keys / name).unlink(missing_ok=True)
    for file in all_anchor_files(paths):
        file.unlink()
    for file in all_anchor_files(trial):
        for destination in anchor_files(paths, file.stem):
            write_private(destination, file.read_bytes())
    shutil.rmtree(paths.quarantine, ignore_errors=True)  # A package may hold what the restored log has erased.
