"""The file that holds the engine's keys, plain or wrapped by a passphrase.

An engine cannot prompt, so the passphrase comes from the environment or from a file that a setting names.
"""

import os
from pathlib import Path

import msgspec

from muniment.shared.errors import Forbidden, Unavailable
from muniment.shared.passphrases import Locked, lock, unlock
from muniment.shared.paths import SETTINGS_FILE
from muniment.shared.private_files import require_private, write_private
from muniment.shared.settings import load_settings

KEY_FILE = "engine.json"
_PASSPHRASE_VARIABLE = "MUNIMENT_KEY_PASSPHRASE"


class FormerKey(msgspec.Struct):
    """An engine key that was replaced. What it had signed by then stays valid, and nothing else that it signs is."""

    public_key: bytes
    last_checkpoints: dict[str, bytes]
    """By schema, the hash of each log's newest checkpoint at that moment."""


class KeyMaterial(msgspec.Struct, omit_defaults=True):
    id_key: bytes
    signing_key: bytes
    sealing_keys: dict[int, bytes]
    """By generation. There are several only while a rotation is under way."""
    former_keys: list[FormerKey] = []
    """Oldest first."""


class _Wrapping(msgspec.Struct):
    wrapped: Locked | None = None


def read_material(folder: Path) -> tuple[KeyMaterial, str | None]:
    """The keys, and the passphrase if they were wrapped by one."""
    file, passphrase = folder / KEY_FILE, None
    try:
        require_private(file)
        content = file.read_bytes()
        if wrapped := msgspec.json.decode(content, type=_Wrapping).wrapped:
            passphrase = key_passphrase(folder)
            content = unwrap(wrapped, passphrase, file)
        return msgspec.json.decode(content, type=KeyMaterial), passphrase
    except (OSError, ValueError):
        raise Unavailable(f"The keys in {file} are missing or damaged. Restore them from a backup.") from None


def write_material(folder: Path, material: KeyMaterial, passphrase: str | None) -> None:
    content = msgspec.json.encode(material)
    if passphrase is not None:
        content = msgspec.json.encode(_Wrapping(lock(content, passphrase)))
    write_private(folder / KEY_FILE, content)


def key_passphrase(folder: Path) -> str:
    if passphrase := os.environ.get(_PASSPHRASE_VARIABLE):
        return passphrase
    file = load_settings(folder.parent / SETTINGS_FILE).key_passphrase_file
    if not file:
        raise Forbidden(f"Wrapped keys need a passphrase. Set {_PASSPHRASE_VARIABLE}, or `key_passphrase_file`.")
    try:
        passphrase = Path(file).expanduser().read_text(encoding="utf-8-sig").rstrip("\n")
    except (OSError, ValueError):
        passphrase = ""
    if not passphrase:
        raise Forbidden(f"{file} is missing, empty or not UTF-8. Put the keys' passphrase in it.")
    return passphrase


def unwrap(wrapped: Locked, passphrase: str, source: Path) -> bytes:
    try:
        return unlock(wrapped, passphrase)
    except Forbidden:
        raise Forbidden(
            f"The passphrase does not open {source}. Check {_PASSPHRASE_VARIABLE} and `key_passphrase_file`."
        ) from None
