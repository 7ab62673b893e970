"""Where the board's files lie, and how one is read and written. Paths are relative to the vault, with `/`."""

import errno
import os
import posixpath
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from muniment.features.board.items import Baseline, Connection, Copy, Item, Position, Scope, Template
from muniment.ingest.files.policy import why_private, why_skipped_by_default
from muniment.shared.errors import BadInput, Forbidden, Unavailable
from muniment.shared.private_files import replace_file

BOARD_FOLDER = ".muniment"
MANIFEST = ".muniment-scope.toml"
RECORD_FOLDERS: dict[type[Item], str] = {
    Scope: f"{BOARD_FOLDER}/scopes",
    Connection: f"{BOARD_FOLDER}/connections",
    Template: f"{BOARD_FOLDER}/templates",
    Baseline: f"{BOARD_FOLDER}/baseline",
    Copy: f"{BOARD_FOLDER}/copies",
    Position: f"{BOARD_FOLDER}/layout",
}
LOCAL_FOLDER = f"{BOARD_FOLDER}/local"
"""What belongs to this work tree alone. Git ignores it."""

_LARGEST_FILE = 1 << 20
_IGNORE_FILE = f"{BOARD_FOLDER}/.gitignore"
_TYPE_IN_FOLDER = {folder: kind for kind, folder in RECORD_FOLDERS.items()}
_LONGEST_PATH = 1000


class Unreadable(NamedTuple):
    reason: str


def record_file(item: Item) -> str:
    return f"{RECORD_FOLDERS[type(item)]}/{item.id}.toml"


def is_manifest(path: str) -> bool:
    return path.endswith(f"/{MANIFEST}") and not path.startswith(f"{BOARD_FOLDER}/")


def is_board_file(path: str) -> bool:
    return path.startswith(f"{BOARD_FOLDER}/") or is_manifest(path)


def item_type(path: str) -> type[Item] | None:
    """What a file at this path must hold, if it is one of the board's."""
    if is_manifest(path):
        return Scope
    folder, name = posixpath.split(path)
    return _TYPE_IN_FOLDER.get(folder) if name.endswith(".toml") and not name.startswith(".") else None


def lineage_of_path(path: str) -> Iterator[str]:
    """The path itself, then each folder around it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def clean_path(path: str) -> str:
    """A scope's path in its one spelling. It need not exist."""
    cleaned = posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))
    parts = cleaned.split("/")
    if parts[0] in ("", ".", "..", "~") or parts[0].endswith(":"):
        raise BadInput(f"{path[:200]!r} is not inside the work tree. Give a path below its top, such as src/billing.")
    if len(cleaned) > _LONGEST_PATH or not cleaned.isprintable():
        raise BadInput("That path is too long, or holds a control character. Give the folder's plain name.")
    for part in parts:
        if reason := why_private(part, is_folder=True):
            raise BadInput(f"{cleaned} cannot be a scope's path, as {reason}. Pick a folder of code.")
    return cleaned


def parse(path: str, data: bytes) -> Item | Unreadable:
    kind = item_type(path)
    assert kind
    text = _text_of(data)
    if any(line.startswith("<<<<<<< ") for line in text.split("\n")):
        return Unreadable("It holds an unresolved merge conflict.")
    try:
        item = msgspec.convert(tomllib.loads(text), kind)
        if isinstance(item, Scope) and item.path:
            return msgspec.structs.replace(item, path="" if is_manifest(path) else clean_path(item.path))
    except (ValueError, RecursionError, BadInput) as error:
        hint = " If a newer Muniment wrote that, upgrade this one." if "unknown field" in str(error) else ""
        return Unreadable(f"{str(error)[:300].rstrip('.')}.{hint}")
    return item


def render(item: Item, earlier: bytes) -> bytes:
    """The item as TOML, keeping the comments and the order of its earlier text."""
    import tomlkit

    document = tomlkit.parse(_text_of(earlier))
    values = msgspec.to_builtins(item)
    for key in set(document) - set(values):
        del document[key]
    for key, value in values.items():
        if document.get(key) != value:
            document[key] = value
    if isinstance(item, Baseline):
        document["tolerated"].multiline(True)  # One entry a line lets git merge a list that two branches changed.
    return tomlkit.dumps(document).encode()


def _text_of(data: bytes) -> str:
    from muniment.ingest.files.text import decode  # Slow to import, and most vaults have no board.

    return decode(data) or ""


class WorkFiles:
    """The board's only way to the disk. It follows no link, so a repository cannot point it elsewhere."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def is_direct(self, path: str) -> bool:
        location = self.folder / path
        return os.path.realpath(location) == str(location)

    def has_room_for(self, path: str) -> bool:
        """Whether its folder exists and nothing has its name."""
        file = self.folder / path
        return self.is_direct(path) and os.path.isdir(file.parent) and not os.path.lexists(file)

    def holds_content(self, path: str) -> bool:
        """Whether this is a file, or a folder with more in it than hidden files and caches."""
        location = self.folder / path
        if not self.is_direct(path):
            return False
        for _, folders, names in os.walk(location):
            folders[:] = [name for name in folders if not why_skipped_by_default(name, is_folder=True)]
            if any(not name.startswith(".") for name in names):
                return True
        return os.path.isfile(location)

    def read(self, path: str) -> bytes:
        """Raises `OSError` for anything but a small, regular file."""
        file = self.folder / path
        if not self.is_direct(path) or not file.is_file():
            raise OSError(errno.EINVAL, "It is a link, or not a regular file")
        if file.stat().st_size > _LARGEST_FILE:
            raise OSError(errno.EFBIG, "It is larger than 1 MiB")
        return file.read_bytes()

    def prepare(self) -> None:
        """Make the board's folder, with the rule that keeps presence out of git."""
        if not os.path.lexists(self.folder / _IGNORE_FILE):
            self._put(_IGNORE_FILE, b"/local/\n")

    def write(self, path: str, content: bytes) -> None:
        self.prepare()
        self._put(path, content)

    def _put(self, path: str, content: bytes) -> None:
        with self._changing(path) as file:
            file.parent.mkdir(parents=True, exist_ok=True)
            replace_file(file, content)

    def remove(self, path: str) -> None:
        with self._changing(path) as file:
            file.unlink(missing_ok=True)

    @contextmanager
    def _changing(self, path: str) -> Iterator[Path]:
        if not self.is_direct(path):
            raise BadInput(f"{path} lies behind a link, and the board writes through none. Replace the link.")
        try:
            yield self.folder / path
        except OSError as error:
            if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
                raise Forbidden(
                    f"The board cannot write {path}: the vault is read-only here. "
                    "Make the folder writable, or mount it read-write if the engine runs in a container."
                ) from None
            raise Unavailable(f"The board cannot write {path}: {error.strerror}. Fix that and try again.") from None
