"""When the home was last backed up and each log last checked in full, and the reminders that follow from that."""

import threading
import time
from contextlib import suppress

import msgspec

from muniment.engine.home import Home
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import write_private

BACKUP = "backup"
KEY_BACKUP = "backup-keys"
KEK_BACKUP = "backup-kek"
ROTATION = "rotation"
DAY_SECONDS = 86_400
_FILE = "journal.json"
_writing = threading.Lock()


def read_journal(paths: HomePaths) -> dict[str, float]:
    """Seconds since 1970, by what was done. A full check goes by its vault's id."""
    with suppress(OSError, ValueError):  # Losing it costs only an early reminder.
        return msgspec.json.decode((paths.config / _FILE).read_bytes(), type=dict[str, float])
    return {}


def note_done(paths: HomePaths, task: str) -> None:
    with _writing:
        write_private(paths.config / _FILE, msgspec.json.encode(read_journal(paths) | {task: time.time()}))


def note_undone(paths: HomePaths, task: str) -> None:
    with _writing:
        done = {each: moment for each, moment in read_journal(paths).items() if each != task}
        write_private(paths.config / _FILE, msgspec.json.encode(done))


def backup_reminder(home: Home, started: float) -> str | None:
    """`started` is when there first was something to lose."""
    done = read_journal(home.paths)
    if BACKUP not in done:
        is_due = time.time() - started > home.settings.backup_days * DAY_SECONDS
        return "This home has never been backed up. Run `muniment backup`." if is_due else None
    if (days := days_since(done[BACKUP])) >= home.settings.backup_days:
        return f"The last backup was {days} days ago. Run `muniment backup`."
    if done.get(ROTATION, 0) > done[BACKUP]:
        return "The sealing key was rotated after the last backup. Run `muniment backup` with `--keys`."
    if done.get(KEY_BACKUP, 0) < done[BACKUP]:
        return "The keys' backup is older than the data's, and may not open it. Run `muniment backup-keys`."
    if KEK_BACKUP not in done:
        return "No backup can be restored without the wrapping key. Run `muniment backup-kek`, once."
    return None


def check_reminder(home: Home, vault: str, started: float) -> str | None:
    days = days_since(read_journal(home.paths).get(vault, started))
    is_due = days >= home.settings.full_check_days
    return f"This vault has not been checked in full for {days} days. Run `muniment verify`." if is_due else None


def days_since(moment: float) -> int:
    return int((time.time() - moment) // DAY_SECONDS)
