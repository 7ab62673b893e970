"""The owner's key on disk. It has a folder of its own, which the engine never opens."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from muniment.shared.actions import Signer
from muniment.shared.errors import Unavailable
from muniment.shared.passphrases import Locked, lock, unlock
from muniment.shared.paths import OWNER_KEY_FILE, HomePaths
from muniment.shared.private_files import require_private, sync_folder, write_private


class _Stored(msgspec.Struct):
    private_key: Locked | bytes


def key_file(paths: HomePaths) -> Path:
    return paths.owner / OWNER_KEY_FILE


def successor_file(paths: HomePaths, public_key: bytes) -> Path:
    """Where a new key waits until the log names it."""
    return paths.owner / f"next-{public_key.hex()}.json"


def adopt_successor(paths: HomePaths, current_keys: list[bytes]) -> None:
    for key in current_keys:
        if (file := successor_file(paths, key)).exists():
            file.replace(key_file(paths))
            sync_folder(paths.owner)


def save_key(file: Path, key: Ed25519PrivateKey, passphrase: str | None) -> None:
    secret = key.private_bytes_raw()
    write_private(file, msgspec.json.encode(_Stored(secret if passphrase is None else lock(secret, passphrase))))


def is_locked(file: Path) -> bool:
    return b"ciphertext" in file.read_bytes()


def load_key(file: Path, ask_passphrase: Callable[[], str]) -> Signer:
    try:
        require_private(file)
        stored = msgspec.json.decode(file.read_bytes(), type=_Stored).private_key
        secret = unlock(stored, ask_passphrase()) if isinstance(stored, Locked) else stored
        return Signer(Ed25519PrivateKey.from_private_bytes(secret))
    except (OSError, ValueError):
        raise Unavailable(
            f"The owner key {file} is missing or damaged. Restore a backup with --keys, or run `muniment keys recover`."
        ) from None
