"""A backup folder: some files, and a signed manifest of their hashes. The manifest is written last."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from blake3 import blake3
from msgspec import Struct

from muniment.graph.custody.tables import Table
from muniment.graph.migrate import FORMAT_VERSION
from muniment.shared.actions import Signer, is_signed
from muniment.shared.errors import BadInput, NotFound, Unavailable, VerificationError
from muniment.shared.private_files import flush_to_disk, make_private_folder, write_private

Kind = Literal["data", "keys", "wrapping key"]
MANIFEST_FILE = "muniment-backup.json"
_LABEL = b"muniment-backup/1\n"
_CHUNK_BYTES = 1 << 20


class Manifest(Struct, omit_defaults=True):
    kind: Kind
    generations: list[int] = []
    """Of the sealing key, when this was made."""
    tables: list[Table] = []
    format: int = 0
    created: str = ""
    public_key: str = ""
    files: dict[str, str] = {}
    """The BLAKE3 of each."""


class _Signed(Struct):
    manifest: msgspec.Raw
    signature: str


class _Format(Struct):
    format: int


class _AnyFormat(Struct):
    """All that a newer release's file is sure to have in common with ours."""

    manifest: _Format


def check_destination(folder: Path, apart_from: Iterable[Path]) -> None:
    """Data, keys and the wrapping key protect each other only while they lie apart."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is not an empty folder, and a backup overwrites nothing. Name a new one.")
    backups = [parent for parent in folder.parents if (parent / MANIFEST_FILE).exists()]
    for other in *apart_from, *backups:
        if folder.is_relative_to(other) or other.is_relative_to(folder):
            raise BadInput(f"{folder} and {other} must lie apart, neither inside the other. Name another place.")


def write_folder(folder: Path, signer: Signer, manifest: Manifest, files: Mapping[str, Iterable[bytes]]) -> None:
    """What fails is removed, so a folder with a manifest is a whole backup."""
    manifest.format, manifest.public_key = manifest.format or FORMAT_VERSION, signer.public_key.hex()
    manifest.created = datetime.now(UTC).isoformat(timespec="seconds")
    try:
        make_private_folder(folder)
        manifest.files = {name: _write_file(folder / name, chunks) for name, chunks in files.items()}
        encoded = msgspec.json.encode(manifest)
        signed = _Signed(msgspec.Raw(encoded), signer.sign(_LABEL + encoded).hex())
        write_private(folder / MANIFEST_FILE, msgspec.json.encode(signed))
    except BaseException as error:
        for name in files:
            with suppress(OSError):
                (folder / name).unlink()
        if isinstance(error, OSError):
            raise Unavailable(f"{folder} cannot be written: {error.strerror}. Make room, or name another.") from None
        raise


def read_manifest(folder: Path, kind: Kind) -> Manifest:
    """Hand over the manifest if its own key signed it and each file matches. Whose key that is, the caller checks."""
    try:
        content = (folder / MANIFEST_FILE).read_bytes()
        if (format := msgspec.json.decode(content, type=_AnyFormat).manifest.format) > FORMAT_VERSION:
            raise Unavailable(f"{folder} is in format {format}, from a newer Muniment. Upgrade to restore it.")
        signed = msgspec.json.decode(content, type=_Signed)
        manifest = msgspec.json.decode(signed.manifest, type=Manifest)
        key, signature = bytes.fromhex(manifest.public_key), bytes.fromhex(signed.signature)
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"{folder} has no {MANIFEST_FILE}, so it is not a whole backup. Name another.") from None
    except ValueError:
        raise _damaged(folder / MANIFEST_FILE) from None
    if not is_signed(key, signature, _LABEL + bytes(signed.manifest)):
        raise _damaged(folder / MANIFEST_FILE)
    if manifest.kind != kind:
        raise BadInput(f"{folder} is a backup of the {manifest.kind}, not of the {kind}. Check the arguments.")
    for name, expected in manifest.files.items():
        file = folder / Path(name).name
        if not file.is_file() or blake3().update_mmap(file).hexdigest() != expected:
            raise _damaged(file)
    return manifest


def chunks_of(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _write_file(file: Path, chunks: Iterable[bytes]) -> str:
    digest = blake3()
    file.touch(mode=0o600, exist_ok=False)
    with file.open("wb") as stream:
        for chunk in chunks:
            digest.update(chunk)
            stream.write(chunk)
        stream.flush()
        flush_to_disk(stream.fileno())
    return digest.hexdigest()


def _damaged(file: Path) -> VerificationError:
    return VerificationError(f"{file} is missing, cut short or altered. Nothing was changed; use another backup.")
