"""The trial home in which a backup is checked, and how it then takes the real one's place.

Once the trial home has passed its checks, a mark is written in it. From then on the restore only goes forward: the
database is copied, the mark is stored in the copy, and the keys and anchors follow. So whoever comes after a crash
can tell whether to throw the trial home away, to copy the database again, or only to finish the files.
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
from muniment.graph.migrate import stored_format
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
_RESTORE_LOCK = -3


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


def accept_trial_home(paths: HomePaths) -> None:
    """The point of no return. The trial home takes the real one's place when it is left."""
    for folder in paths.keys, _trial_paths(paths).config:
        sync_folder(folder)
    write_private(paths.keys / _FOLDER / _MARK_FILE, os.urandom(16))


def settle_restore(paths: HomePaths, url: str) -> None:
    """Finish a restore that was accepted, and drop the trial home: its keys would undo later erasures."""
    folder = paths.keys / _FOLDER
    if not folder.exists():
        return
    mark = folder / _MARK_FILE
    # A killed restore's last statement may still be under way, and its connection holds this lock.
    with closing(Schema(url, "public")) as home, home.holding(_RESTORE_LOCK):
        if mark.exists() and _adopt_database(home, url, mark.read_bytes()):
            _adopt_files(_trial_paths(paths), paths)
        home.run(f"DROP DATABASE IF EXISTS {_DATABASE} WITH (FORCE)")
    mark.unlink(missing_ok=True)
    sync_folder(folder)
    shutil.rmtree(folder)


def _trial_paths(paths: HomePaths) -> HomePaths:
    return HomePaths.under(paths.keys / _FOLDER)


def _adopt_database(home: Schema, url: str, mark: bytes) -> bool:
    """False if the trial's database is gone, as it is when the whole server was replaced."""
    if home.value("SELECT to_regclass('home')::oid") and home.value("SELECT restore_mark FROM home") == mark:
        return True
    if not home.value("SELECT count(*) FROM pg_database WHERE datname = %s", [_DATABASE]):
        return False
    with closing(Schema(make_conninfo(url, dbname=_DATABASE), "public")) as trial:
        tables = [(table, trial.copy_out(str(table), table.columns)) for table in all_tables(trial)]
        try:
            replace_database(home, tables, stored_format(trial))
        finally:
            for _, rows in tables:
                rows.close()  # The connection is busy until its COPY has ended.
    home.run("UPDATE home SET restore_mark = %s", [mark])
    return True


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
