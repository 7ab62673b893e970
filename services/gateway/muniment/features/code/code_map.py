"""The whole code graph in pages, with a signed digest.

The signature is Ed25519 by the engine key over `muniment-code-map/1`, a newline, the digest's 32 bytes and the tip's
32 bytes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct, field

from muniment.engine.answers import fitting, offset_of, size_of
from muniment.engine.context import Context, IndexState
from muniment.engine.naming import require_source
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import view
from muniment.features.code.nodes import require_loadable
from muniment.shared.errors import BadInput

if TYPE_CHECKING:
    from muniment.features.code.whole_map import WholeMap

SIGNATURE_LABEL = b"muniment-code-map/1\n"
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


def code_map_page(context: Context, source_id: str, cursor: str) -> CodeMap:
    require_source(context, source_id)
    require_loadable(context)
    whole = _whole_map(context.snapshot, source_id)
    position, _, fingerprint = cursor.partition(".")
    start = offset_of(position)
    if cursor and fingerprint != whole.digest[:4].hex():
        raise BadInput("The map has changed since that cursor was given. Leave it out to start again.")
    budget = context.settings.max_answer_bytes - _ENVELOPE_BYTES
    symbols = fitting((MapSymbol(uri, node.name, node.lines) for uri, node in whole.symbols[start:]), budget)
    edges = []
    if (first_edge := start + len(symbols) - len(whole.symbols)) >= 0:
        rows = whole.edges_from(first_edge)
        edges = fitting((MapEdge(source, to, label) for source, label, to in rows), budget - size_of(symbols))
    end = start + len(symbols) + len(edges)
    signer = context.home.keys.signer
    signature = signer.sign(SIGNATURE_LABEL + whole.digest + whole.tip)
    verification = MapVerification(
        whole.digest.hex(), whole.tip.hex() or None, signature.hex(), signer.public_key.hex()
    )
    next_cursor = f"{end}.{whole.digest[:4].hex()}" if end < len(whole.symbols) + whole.edge_count else None
    return CodeMap(
        symbols, edges, len(whole.symbols), whole.edge_count, verification, next_cursor, context.index_state()
    )


@view
def _whole_map(snapshot: Snapshot, source_id: str) -> WholeMap:
    from muniment.features.code.whole_map import WholeMap  # Commands that only index need no numpy.

    return WholeMap(snapshot, source_id)
