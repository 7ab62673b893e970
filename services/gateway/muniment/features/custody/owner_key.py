"""Put a backup's owner key into a restored home. This runs in the command's process: no engine opens that folder."""

import secrets
from pathlib import Path

import msgspec

from muniment.features.custody.backup import KeySet
from muniment.graph.memory.ledger import LEDGER_FILE, Ledger
from muniment.shared.errors import VerificationError
from muniment.shared.paths import OWNER_KEY_FILE, PIN_FILE, HomePaths
from muniment.shared.private_files import write_private


def lacks_owner_key(paths: HomePaths) -> bool:
    return (paths.keys / PIN_FILE).exists() and not (paths.owner / OWNER_KEY_FILE).exists()


def has_newer_owner_key(paths: HomePaths, backup: KeySet) -> bool:
    """Whether the home has the same owner, and knows of every change of keys that the backup does.

    A locked key does not show its public half, so the ledgers decide. Ask this before the restore merges them.
    """
    pin = paths.keys / PIN_FILE
    if lacks_owner_key(paths) or not pin.exists() or pin.read_bytes() != backup.files.get(PIN_FILE):
        return False
    try:
        own = Ledger.read(paths.keys)
    except VerificationError:
        return False
    return not own.extend(msgspec.json.decode(backup.files.get(LEDGER_FILE, b"{}"), type=Ledger).events)


def restore_owner_key(paths: HomePaths, backup: KeySet) -> None:
    """A key that is in the way may be another home's only copy, so it is set aside."""
    for name, content in backup.owner_files.items():
        file = paths.owner / Path(name).name
        if file.exists() and file.read_bytes() != content:
            write_private(paths.owner / f"replaced-{secrets.token_hex(4)}", file.read_bytes())
        write_private(file, content)
