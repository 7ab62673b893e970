"""The whole code graph, with a signed digest.

The digest is the BLAKE3 of UTF-8 lines, each ended by a newline: every symbol id, sorted, and then every distinct edge
as `from`, `predicate` and `to` joined by tabs, sorted. The signature is Ed25519 by the engine key over
`muniment-code-map/1`, a newline, the digest's 32 bytes and the tip's 32 bytes.
"""

from typing import NamedTuple

from blake3 import blake3
from msgspec import Struct, field

from muniment.core.answers import fitting, offset_of, size_of
from muniment.core.code.nodes import Node, all_nodes
from muniment.core.context import Context, IndexState
from muniment.core.vault import Vault
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.links import Predicate

SIGNATURE_LABEL = b"muniment-code-map/1\n"
_CODE_PREDICATES = [predicate for predicate in Predicate if predicate not in (Predicate.LINKS_TO, Predicate.RELATES)]
_ENVELOPE_BYTES = 1000


class MapSymbol(Struct):
    id: str
    name: str
    lines: str


class MapEdge(Struct):
    source: str = field(name="from")
    to: str
    predicate: str


class MapVerification(Struct):
    digest: str
    dag_tip: str | None
    signature: str
    public_key: str


class CodeMap(Struct):
    symbols: list[MapSymbol]
    edges: list[MapEdge]
    symbol_count: int
    edge_count: int
    verification: MapVerification
    cursor: str | None
    index: IndexState


class _WholeMap(NamedTuple):
    symbols: list[tuple[str, Node]]
    edges: list[str]
    digest: bytes
    tip: bytes


class _LastMap:
    """Keeps the map between the pages of one walk through it."""

    def __init__(self, _: Vault) -> None:
        self.entry: tuple[object, _WholeMap] | None = None


def code_map_page(context: Context, source_id: str, cursor: str) -> CodeMap:
    whole = _whole_map(context, source_id)
    position, _, fingerprint = cursor.partition(".")
    start = offset_of(position)
    if cursor and fingerprint != whole.digest[:4].hex():
        raise BadInput("The map has changed since that cursor was given. Leave it out to start again.")
    budget = context.settings.max_answer_bytes - _ENVELOPE_BYTES
    symbols = fitting((MapSymbol(uri, node.name, node.lines) for uri, node in whole.symbols[start:]), budget)
    edges = []
    if (first_edge := start + len(symbols) - len(whole.symbols)) >= 0:
        rows = (line.split("\t") for line in whole.edges[first_edge:])
        edges = fitting((MapEdge(row[0], row[-1], row[-2]) for row in rows), budget - size_of(symbols))
    end = start + len(symbols) + len(edges)
    signer = context.home.keys.signer
    signature = signer.sign(SIGNATURE_LABEL + whole.digest + whole.tip)
    verification = MapVerification(
        whole.digest.hex(), whole.tip.hex() or None, signature.hex(), signer.public_key.hex()
    )
    next_cursor = f"{end}.{whole.digest[:4].hex()}" if end < len(whole.symbols) + len(whole.edges) else None
    return CodeMap(
        symbols, edges, len(whole.symbols), len(whole.edges), verification, next_cursor, context.index_state()
    )


def _whole_map(context: Context, source_id: str) -> _WholeMap:
    vault = context.vault
    if source_id and source_id not in (sources := [root.source for root in vault.indexer.roots]):
        raise NotFound(f"This vault has no source {source_id[:80]!r}. It has: {', '.join(sources)}.")
    last, key = vault.part(_LastMap), (vault.revision, source_id, context.caller.excluded_folders)
    entry = last.entry
    if entry is None or entry[0] != key:
        entry = last.entry = key, _build(context, source_id)
    return entry[1]


def _build(context: Context, source_id: str) -> _WholeMap:
    store = context.vault.store
    with store.schema.snapshot():
        tip = store.log.tip()
        nodes = all_nodes(context)
        stored = store.edges.all(_CODE_PREDICATES)
    uris = {id: node.uri for id, node in nodes.items()}
    chosen = {id for id, node in nodes.items() if source_id in ("", node.file.place.source)}
    labels = {int(predicate): predicate.label for predicate in Predicate}
    symbols = sorted((uris[id], nodes[id]) for id in chosen if nodes[id].symbol)
    edges = sorted(
        {
            f"{uris[edge.source]}\t{labels[edge.predicate]}\t{uris[edge.target]}"
            for edge in stored
            if edge.source in chosen and edge.target in uris
        }
    )
    lines = "".join(f"{line}\n" for line in [uri for uri, _ in symbols] + edges)
    return _WholeMap(symbols, edges, blake3(lines.encode()).digest(), tip.action.hash if tip else b"")
