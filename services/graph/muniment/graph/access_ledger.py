"""The latest change to each token and each consent to a root, kept beside the keys so that no restore undoes it."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from muniment.graph.home_store import TokenRecord
from muniment.shared.keys import Keys
from muniment.shared.private_files import write_private

ACCESS_LEDGER_FILE = "access.ledger"
GIVEN = b"given"
WITHDRAWN = b""
"""The powers of a revoked token, and of a consent that was taken back."""

_writing = threading.Lock()


class _Change(NamedTuple):
    at_ns: int
    powers: bytes


def powers_of(keys: Keys, record: TokenRecord) -> bytes:
    return keys.digest(msgspec.msgpack.encode([record.grants, record.excluded_folders, record.sees_memory]))


def consent_id(keys: Keys, vault: str, folder: str) -> bytes:
    return keys.digest(msgspec.msgpack.encode(["consent", vault, folder]))


def note_powers(key_folder: Path, powers: Mapping[bytes, bytes]) -> None:
    """They go by a token's id or a `consent_id`."""
    with _writing:
        changes = _read(key_folder)
        now = max([time.time_ns(), *(change.at_ns + 1 for change in changes.values())])  # A clock may be set back.
        _write(key_folder, changes | {id: _Change(now, each) for id, each in powers.items()})


def merge_ledgers(key_folder: Path, other_folder: Path) -> dict[bytes, bytes]:
    """Add the other's later changes to this one, and return the latest powers. Either ledger may be the older."""
    changes = _read(key_folder)
    changes |= {id: max(change, changes.get(id, change)) for id, change in _read(other_folder).items()}
    _write(key_folder, changes)
    return {id: change.powers for id, change in changes.items()}


def _read(key_folder: Path) -> dict[bytes, _Change]:
    with suppress(FileNotFoundError, ValueError):  # Damage here must not keep a token from being revoked.
        return msgspec.json.decode((key_folder / ACCESS_LEDGER_FILE).read_bytes(), type=dict[bytes, _Change])
    return {}


def _write(key_folder: Path, changes: dict[bytes, _Change]) -> None:
    if changes:
        write_private(key_folder / ACCESS_LEDGER_FILE, msgspec.json.encode(changes))
