"""What the engine and its workers tell each other about the references in notes."""

from array import array
from collections.abc import Iterable
from zlib import crc32

from msgspec import Struct

from muniment.ingest.code.reading.shapes import CallShape
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm

LINKS = (MentionForm.ROLE, MentionForm.DEFINITION)
"""The forms that a tool follows, so that they are broken whenever they lead nowhere."""


class Reference(Struct, array_like=True, gc=False):
    """A mention that leads to one symbol for certain, or nowhere."""

    mention: Mention
    name: str
    """A path, or a dotted name with the owner that its surroundings imply."""
    targets: list[Target] = []
    """The symbol with its overloads and constructors. Empty if it leads nowhere."""
    readings: list[Mention] = []
    """The ways in which it may once have led somewhere, likeliest first."""
    home: Place | None = None
    """The file that should hold it, or be it."""
    evidence: str = ""
    """Why it must mean this code, whatever history says. Only an explicit reference has any."""
    call: CallShape | None = None
    scope: tuple[int, int] = (0, 0)
    """The first and the last line that speak of the symbol."""
    digest: int = 0
    """Of its line or its sample."""
    is_owner_open: bool = False
    """Its owner may have members that no definition shows, or be a variable that is named after a module."""

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]


class Project(Struct, array_like=True, gc=False):
    """What the references of all notes depend on."""

    usual_reader: str
    readers: set[str]
    manifests: list[bytes]
    """The ids of their outlines."""
    package_names: set[str]
    """Those that only a manifest's file name gives, as in `Shop.Billing.csproj`."""


class Version(Struct, array_like=True, frozen=True, gc=False):
    """A symbol in a commit, or else in the indexed content that has this hash."""

    target: Target
    top: str = ""
    commit: str = ""
    path: str = ""
    """From the top of the work tree."""
    content_hash: bytes = b""


Claim = tuple[int, Reference, list[Version]]
"""A note, a reference in it, and its symbol's versions from the writer's to today's."""


class Statement(Struct, array_like=True, gc=False):
    """Something that a note says of a symbol, and that a change made untrue."""

    line: int
    words: str
    change: str
    detail: str
    was: str
    now: str
    says: str = ""
    version: int = 0
    """The position of the first version of which it is untrue."""


def departure_lookup(name: str) -> str:
    return f"departed:{name}"


def text_lookup(place: Place) -> str:
    return f"text:{place.source}/{place.path}"


def packed(lookups: Iterable[str]) -> bytes:
    """Four bytes for each. A collision only has a note read again needlessly."""
    return array("I", (crc32(each.encode(errors="replace")) for each in lookups)).tobytes()
