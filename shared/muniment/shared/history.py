"""Commits, and what a step in a vault's past changed. These are stored by position: add fields at the end."""

from typing import Literal

from msgspec import Struct

from muniment.shared.links import Place, symbol_id
from muniment.shared.outline import qualified_name

Ending = Literal["first commit", "shallow clone", "depth limit", "missing commit"]
_MAX_SUBJECT = 120


class Commit(Struct, array_like=True, frozen=True, gc=False):
    id: str
    parents: tuple[str, ...]
    time: int
    """When it was authored, in seconds since 1970."""
    subject: str
    """Stored only for a base. That of any other commit is the first line of its `Difference.message`."""
    is_base: bool = False
    """History starts from it, so it is compared with nothing."""


class Window(Struct, array_like=True, gc=False):
    """The newest commits that lead to a HEAD, each after its parents."""

    commits: list[Commit]
    ending: Ending


class Blob(Struct, array_like=True, frozen=True, gc=False):
    """A file in a commit. Its hashes are empty if it is too large, filtered, or missing from the repository."""

    id: str
    reader: str
    content_hash: bytes = b""
    crlf_hash: bytes = b""
    """Of the file as git checks it out where it converts line ends."""


class State(Struct, array_like=True, frozen=True, gc=False):
    """A symbol or, with the empty key, a file, as it was at some time."""

    place: Place
    key: str
    digest: int
    signature_digest: int = 0
    annotations_digest: int = 0

    @property
    def identity(self) -> tuple[Place, str]:
        return self.place, self.key

    @property
    def uri(self) -> str:
        return symbol_id(self.place, self.key)

    @property
    def qualified_name(self) -> str:
        return qualified_name(self.key)

    @property
    def name(self) -> str:
        return self.qualified_name.rpartition(".")[2] if self.key else self.place.path.rpartition("/")[2]


Detail = Literal["added", "removed", "renamed", "signature", "changed", "annotations", "moved"]


class Change(Struct, array_like=True, frozen=True, gc=False):
    old: State | None
    new: State | None

    @property
    def detail(self) -> Detail:
        """The most telling of the things that happened."""
        old, new = self.old, self.new
        if old is None or new is None:
            return "added" if new else "removed"
        if old.qualified_name != new.qualified_name:
            return "renamed"
        if old.signature_digest != new.signature_digest:
            return "signature"
        if old.digest != new.digest:
            return "changed"
        return "moved" if old.annotations_digest == new.annotations_digest else "annotations"

    @property
    def state(self) -> State:
        """What it became, or the last that was seen of it."""
        state = self.new or self.old
        assert state
        return state


class Difference(Struct, array_like=True, gc=False):
    changes: list[Change] = []
    sections: list[tuple[Place, int]] = []
    """The sections and lines of notes that were written or edited, by their digests."""
    is_partial: bool = False
    """Some file could not be read."""
    message: str = ""
    """The commit's, masked. It is empty if the commit changed nothing in the vault, or changed a forgotten file."""
    folders: list[Place] = []
    """Those in which the commit changed any file, read or not. Each path ends in `/`, or is empty for a root's top."""

    @property
    def places(self) -> set[Place]:
        return {state.place for change in self.changes for state in (change.old, change.new) if state}


def subject_of(message: str) -> str:
    return message.partition("\n")[0].strip()[:_MAX_SUBJECT]
