"""The bodies of a vault's actions on files. They are encoded by position: add fields at the end, with a default."""

import msgspec

from muniment.shared.links import Place

FILE_VERSION = "file.version"
FILE_RETRACTION = "file.retraction"
FILE_FORGOTTEN = "file.forgotten"
"""The bodies of all earlier actions on the file are erased. Its own body is empty."""


class FileVersion(msgspec.Struct, array_like=True, frozen=True, gc=False, tag=FILE_VERSION):
    place: Place
    content_hash: bytes
    """BLAKE3 of the file's bytes."""
    reader: str
    outline: bytes
    """The keyed digest under which its interface and outline are stored."""
    symbol_count: int
    is_note: bool
    is_partly_read: bool


class Retraction(msgspec.Struct, array_like=True, frozen=True, gc=False, tag=FILE_RETRACTION):
    place: Place


FileChange = FileVersion | Retraction
decode_change = msgspec.msgpack.Decoder(FileChange).decode
