"""Read many edges at once, as arrays. Indexing does not import this, since numpy is slow to load."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from muniment.graph.schema import Schema
from muniment.graph.vault.edges import PACKED_FIELDS, StoredEdge, packed_code_edges

Rows = NDArray[np.void]

_EDGE = np.dtype([(name, f"={code}") for name, code in zip(StoredEdge._fields, PACKED_FIELDS, strict=True)])
_NOTE_EDGES_OF_EACH_FILE = """
    SELECT string_agg(int8send(file) || int8send(source) || int8send(target_file) || int8send(target)
                      || int4send(line) || int2send(predicate) || int2send(0::int2), '')
    FROM note_edges WHERE predicate = ANY(%s::int2[]) GROUP BY file"""


def code_edges(schema: Schema, files: Collection[int] | None = None) -> Rows:
    """Those that start in these files, or all."""
    return np.frombuffer(b"".join(packed_code_edges(schema, files)), _EDGE)


def note_edges(schema: Schema, predicates: Iterable[int]) -> Rows:
    rows = schema.rows(_NOTE_EDGES_OF_EACH_FILE, [list(map(int, predicates))])
    return np.frombuffer(b"".join(packed for (packed,) in rows), _EDGE.newbyteorder(">")).astype(_EDGE)
