"""What the tools for notes answer."""

from typing import Literal

from msgspec import Struct, field

from muniment.engine.context import IndexState


class Backlink(Struct, omit_defaults=True):
    path: str
    context: str
    provenance_anchor: str
    lines: str
    source_id: str = ""
    """Given when it lies in another root than the note."""


class Backlinks(Struct, kw_only=True):
    note: str
    backlinks: list[Backlink] = []
    outgoing: list[str] = []
    unlinked: list[str] = []
    totals: dict[str, int] = {}
    cursor: str | None = None
    index: IndexState


class Neighbour(Struct):
    path: str
    score: float
    passage: str
    lines: str
    provenance_anchor: str
    already_linked: bool


class NoteContext(Struct, kw_only=True):
    note: str
    semantic_ready: bool = False
    """False while this note has no vectors, and then there are no neighbors."""
    index_stale: bool
    neighbors: list[Neighbour] = []
    index: IndexState


class Hop(Struct, omit_defaults=True):
    source: str
    target: str
    kind: Literal["link", "semantic"]
    score: float | None = None
    provenance_anchor: str | None = None
    """Of the note that holds the link."""
    reversed: bool = False
    """Whether it is the target that links to the source."""


class NotePath(Struct, kw_only=True):
    start: str = field(name="from")
    to: str
    found: bool = False
    nodes: list[str] = []
    hops: list[Hop] = []
    max_hops: int
    searched: int = 0
    semantic_ready: bool = False
    note: str | None = None
    index: IndexState


class Package(Struct):
    source_id: str
    path: str
    files: int
    symbols: int


class UsedSymbol(Struct):
    id: str
    lines: str
    used_by_files: int


class CodeOrientation(Struct):
    """Tests are left out."""

    languages: dict[str, int]
    packages: list[Package]
    entry_points: list[str]
    """Files that are named as a program's start is, or that define `main`."""
    most_used: list[UsedSymbol]


class EntryPoint(Struct):
    path: str
    title: str
    in_links: int
    out_links: int


class TopicSummary(Struct):
    id: int
    label: str
    representative: str
    notes: list[str]
    size: int


class TagCluster(Struct):
    tag: str
    notes: list[str]


class TagCount(Struct):
    tag: str
    count: int


class TypeCount(Struct):
    ty: str
    count: int


class MapNode(Struct):
    id: str
    label: str
    cluster: int | None
    degree: int
    timestamp: str


class MapEdge(Struct):
    source: str
    target: str
    kind: Literal["link", "semantic"]


class Picture(Struct):
    nodes: list[MapNode] = []
    edges: list[MapEdge] = []


class VaultMap(Struct, kw_only=True):
    totals: dict[str, int]
    entry_points: list[EntryPoint] = []
    topics: list[TopicSummary] = []
    tag_clusters: list[TagCluster] = []
    orphans: list[str] = []
    tags: list[TagCount] = []
    types: list[TypeCount] = []
    graph: Picture
    guidance: str
    identity: str | None = None
    skills: list[str] = []
    code: CodeOrientation | None = None
    semantic_ready: bool
    """Whether topics follow meaning. Otherwise they follow links and folders."""
    listed: list[str] = []
    cursor: str | None = None
    index: IndexState
