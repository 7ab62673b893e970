"""What the operations for browsing answer."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from muniment.engine.context import IndexState
from muniment.features.browse.elements import Element
from muniment.features.decisions.governing import Decision
from muniment.features.impact.entries import EntryPoint
from muniment.features.memory.views import EventView, Line
from muniment.features.mentions.results import Mention

Item = TypeVar("Item")
Kind = Literal["symbols", "files", "routes", "notes"]


class Listing(Struct, Generic[Item]):
    items: list[Item]
    total: int


class Match(Struct, omit_defaults=True):
    id: str
    """For a route, its handler's."""
    name: str
    lines: str = ""
    partial: bool = False
    """What was asked is not its very name."""


class Matches(Struct):
    kind: Kind
    items: list[Match]
    has_more: bool


class Found(Struct):
    groups: list[Matches]
    """The kind with the closest match comes first."""
    suggestions: list[str]
    """Near names, if nothing matches."""
    index: IndexState


class Heading(Struct):
    """A section of a note, or a symbol."""

    name: str
    line: int
    depth: int
    id: str | None = None


class FileText(Struct, kw_only=True):
    id: str
    is_note: bool
    is_code: bool
    provenance_anchor: str
    outline: list[Heading]
    lines: list[str] | None = None
    rendered: list[Element | str] | None = None
    parts: dict[int, str] = {}
    """The pages, cells or cards of a document, by their first lines."""
    limits: list[str] = []


class Step(Struct, omit_defaults=True):
    id: str
    depth: int
    predicate: str
    """The last edge on the way, without `-uncertain`."""
    lines: str
    via: str
    """The id of the symbol at the other end of that edge."""
    uncertain: bool = False
    """Whether any edge on the way is."""
    is_test: bool = False


class SymbolPage(Struct, kw_only=True):
    id: str
    lines: str
    signature: str
    doc: str
    callers: Listing[Step]
    users: Listing[Step]
    """They refer to it, inherit from it, override it or register it."""
    importers: Listing[Step]
    callees: Listing[Step]
    tests: Listing[Step]
    more_tests: bool
    """Whether a path also leads from tests that are unlikely to run it."""
    decisions: Listing[Decision]
    entry_points: Listing[EntryPoint]
    mentions: Listing[Mention]
    rings: list[Listing[Step]]
    """The callers and users to draw at each distance. The `via` of each is on the ring inside it, or is the symbol."""
    unresolved: int
    limits: list[str]
    index: IndexState


class LinkedNote(Struct, omit_defaults=True):
    id: str
    title: str
    lines: str = ""
    context: str = ""


class NoteLinks(Struct, kw_only=True):
    id: str
    title: str
    backlinks: Listing[LinkedNote]
    outgoing: Listing[LinkedNote]
    unlinked: Listing[LinkedNote]
    near: list[LinkedNote]
    index: IndexState


class NamedSymbol(Struct):
    id: str
    lines: str
    uncertain: bool


class FactPage(Struct):
    line: Line
    event: EventView
    symbols: list[NamedSymbol]
