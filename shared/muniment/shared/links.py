"""The names of files and symbols, and the edges that linking finds between them."""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Protocol

from msgspec import Struct

from muniment.shared.outline import Interface, Outline


class Place(NamedTuple):
    """A file: the root it lies in, and its path there, with `/` and in Unicode form NFC."""

    source: str
    path: str


def symbol_id(place: Place, key: str) -> str:
    """The id that users see. The empty key stands for the file itself."""
    file = f"sym://{place.source}/{place.path}"
    return f"{file}#{key}" if key else file


def place_in_id(id: str) -> Place:
    """The file that a `sym://` id names. A path may hold `#`, so any key is the caller's to cut off."""
    source, _, path = id.removeprefix("sym://").partition("/")
    return Place(source, path)


class Predicate(IntEnum):
    """The kind of an edge. The numbers are stored."""

    CALLS = 1
    CALLS_UNCERTAIN = 2
    OVERRIDES = 3
    IMPORTS = 4
    INHERITS = 5
    REFERENCES = 6
    DOCUMENTS = 7
    DOCUMENTS_UNCERTAIN = 8
    RELATES = 9
    LINKS_TO = 10
    DOCUMENTED_BY = 11
    """From code to a note that one of its comments points at: `DOCUMENTS`, stated by the other end."""
    COVERS = 12
    """A test was measured to run the symbol. It is never stored as an edge."""
    RUNS = 13
    """A framework passes control on: a request to its handler, an event to its listener, a view to its template."""
    RUNS_UNCERTAIN = 14
    REGISTERS = 15
    """The source hands the target to a framework, as a router does a handler. That is a use, but does not run it."""
    REFERENCES_UNCERTAIN = 16

    @cached_property
    def label(self) -> str:
        return "links_to" if self is Predicate.LINKS_TO else "code/" + self.name.lower().replace("_", "-")


CODE_PREDICATES = frozenset(each for each in Predicate if not Predicate.REFERENCES < each <= Predicate.COVERS)
"""Those of the edges from code to code."""
UNCERTAIN_PREDICATES = frozenset(each for each in Predicate if each.name.endswith("_UNCERTAIN"))


class Edge(Struct, frozen=True, order=True, gc=False):
    """An edge that starts in the linked file. An empty key stands for a whole file.

    `OVERRIDES` runs from the implementation to what it overrides, and `INHERITS` from a class to its base.
    """

    source_key: str
    predicate: Predicate
    target: Place
    target_key: str
    line: int


class EntryPoint(Struct, frozen=True, array_like=True, gc=False):
    """A way in which the outside reaches a symbol. The line is in the linked file, which need not be the symbol's."""

    place: Place
    key: str
    kind: str
    """`route`, `command`, `task`, `event`, `hook`, `decorator`, `base class`, or one that a project describes."""
    name: str
    line: int
    sources: tuple[Place, ...] = ()
    """The other files that give parts of its name, such as a route's prefix."""


class Links(Struct, gc=False):
    """The result of linking one file."""

    edges: list[Edge] = []
    unresolved: dict[str, int] = {}
    """For each name that some symbol has, how many calls of it here have no proven target."""
    lookups: set[str] = set()
    """Everything asked about other files, answered or not. The result holds until one of these changes."""
    entry_points: list[EntryPoint] = []
    branches: bytes = b""
    """By line, how many branches it lies in. The lines past the end lie in none."""


class Linker(Protocol):
    """Knows every file's interface, and links one file at a time against them. It does no I/O."""

    def put(self, place: Place, interface: Interface | None) -> None:
        """Add, replace or (with None) remove a file."""

    def link(self, place: Place, outline: Outline) -> Links:
        """The same files give the same links, in whatever order they were put or linked."""

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        """The lookups whose answers this change can alter. It depends on the arguments alone."""
