"""The tokens that were revoked or changed, kept beside the keys, so that restoring older data cannot undo that."""

from contextlib import suppress
from pathlib import Path

import msgspec

from muniment.graph.home_store import TokenRecord
from muniment.shared.keys import Keys
from muniment.shared.private_files import write_private

TOKEN_LEDGER_FILE = "tokens.ledger"

TokenChanges = dict[bytes, bytes]
"""By a token's id, its `powers_of` as they are now. Those of a revoked token are empty."""


def powers_of(keys: Keys, record: TokenRecord) -> bytes:
    return keys.digest(msgspec.msgpack.encode([record.grants, record.excluded_folders, record.sees_memory]))


def read_token_changes(key_folder: Path) -> TokenChanges:
    with suppress(FileNotFoundError, ValueError):  # Damage here must not keep a token from being revoked.
        return msgspec.json.decode((key_folder / TOKEN_LEDGER_FILE).read_bytes(), type=TokenChanges)
    return {}


def note_token_changes(key_folder: Path, changes: TokenChanges) -> None:
    if changes:
        write_private(key_folder / TOKEN_LEDGER_FILE, msgspec.json.encode(read_token_changes(key_folder) | changes))
