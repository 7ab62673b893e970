"""Write the three backups of a home, and read the keys back.

The data is sealed already. The keys are encrypted by the wrapping key, which changes only with the engine key. So no
two of the three folders give anything away.
"""

import os
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec import Struct

from muniment.features.custody.manifests import Manifest, read_manifest, write_folder
from muniment.graph.custody.staging import FILES_BESIDE_THE_KEYS
from muniment.graph.custody.tables import IRREPLACEABLE, all_tables
from muniment.graph.migrate import stored_format
from muniment.graph.schema import Schema
from muniment.shared.errors import VerificationError
from muniment.shared.key_material import KeyMaterial, key_passphrase, read_material, unwrap
from muniment.shared.keys import Keys
from muniment.shared.passphrases import Locked, lock
from muniment.shared.paths import HomePaths

_KEYS_FILE = "keys.sealed"
_WRAPPING_FILE = "wrapping.key"
_NONCE_BYTES = 12


class KeySet(Struct):
    """All that the folder of keys holds."""

    material: KeyMaterial
    files: dict[str, bytes]
    owner_files: dict[str, bytes] = {}
    """Those of the owner key's folder, as its passphrase locks them. Only a backup has them."""

    @classmethod
    def read(cls, folder: Path) -> tuple["KeySet", str | None]:
        """With the passphrase that wraps it, if any."""
        material, passphrase = read_material(folder)
        files = {name: (folder / name).read_bytes() for name in FILES_BESIDE_THE_KEYS if (folder / name).exists()}
        return cls(material, files), passphrase


class _WrappingKey(Struct):
    key: Locked | bytes


def write_data(home: Schema, key_folder: Path, out: Path) -> None:
    """The irreplaceable tables, as of one moment, while others go on writing."""
    material, _ = read_material(key_folder)
    with home.snapshot():
        tables = [table for table in all_tables(home) if table.name in IRREPLACEABLE]
        files = {f"{table}.copy": home.copy_out(str(table), table.columns) for table in tables}
        manifest = Manifest("data", sorted(material.sealing_keys), tables, stored_format(home))
        try:
            write_folder(out, Keys(material).signer, manifest, files)
        finally:
            for rows in files.values():
                rows.close()  # The connection is busy until its COPY has ended.


def write_keys(paths: HomePaths, out: Path) -> None:
    """Call this after `write_data`. An event's key is stored before the event, so none is then missing."""
    key_set, _ = KeySet.read(paths.keys)
    key_set.owner_files = {file.name: file.read_bytes() for file in paths.owner.glob("*.json")}
    keys, nonce = Keys(key_set.material), os.urandom(_NONCE_BYTES)
    sealed = AESGCM(_wrapping_key(keys)).encrypt(nonce, msgspec.msgpack.encode(key_set), None)
    write_folder(
        out, keys.signer, Manifest("keys", sorted(key_set.material.sealing_keys)), {_KEYS_FILE: [nonce, sealed]}
    )


def write_wrapping_key(key_folder: Path, out: Path) -> None:
    material, passphrase = read_material(key_folder)
    keys = Keys(material)
    stored = _WrappingKey(_wrapping_key(keys) if passphrase is None else lock(_wrapping_key(keys), passphrase))
    write_folder(out, keys.signer, Manifest("wrapping key"), {_WRAPPING_FILE: [msgspec.json.encode(stored)]})


def read_keys(keys: Path, wrapping: Path, key_folder: Path) -> tuple[KeySet, str | None]:
    """With the passphrase, if the wrapping key needed one. That is looked for as it is for `key_folder`."""
    if read_manifest(keys, "keys").public_key != read_manifest(wrapping, "wrapping key").public_key:
        raise VerificationError(
            f"{keys} and {wrapping} are from different homes, or the engine key was rotated between them. "
            "Name two that belong together."
        )
    key, passphrase = msgspec.json.decode((wrapping / _WRAPPING_FILE).read_bytes(), type=_WrappingKey).key, None
    if isinstance(key, Locked):
        passphrase = key_passphrase(key_folder)
        key = unwrap(key, passphrase, wrapping)
    sealed = (keys / _KEYS_FILE).read_bytes()
    try:
        plain = AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
    except InvalidTag:
        raise VerificationError(f"The wrapping key does not open {keys}. Use another backup.") from None
    return msgspec.msgpack.decode(plain, type=KeySet), passphrase


def _wrapping_key(keys: Keys) -> bytes:
    return keys.derive_replaceable("wrapping key")
