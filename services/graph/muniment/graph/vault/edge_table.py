"""The code edges of a vault as arrays in memory, for walks that touch thousands of them. It holds only keyed ids."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from muniment.graph.numbering import NO_NUMBERS, Numbering, Numbers
from muniment.graph.schema import Schema
from muniment.graph.vault.edge_arrays import Rows, code_edges, unpacked
from muniment.shared.links import Predicate

ROOM_FOR_RECENT_EDGES = 10_000
SYMBOL_ROW = np.dtype([("file", ">i8"), ("id", ">i8"), ("owner", ">i8"), ("mark", ">i2"), ("kind", ">i2")])
NO_OWNER = -1
_SYMBOLS_OF_EACH_FILE = """
    SELECT string_agg(int8send(file) || int8send(id) || int8send(owner) || int2send(test_mark) || int2send(kind), '')
    FROM symbols WHERE file = ANY(%b::int8[]) GROUP BY file"""


class EdgeTable:
    """The edges as of one moment. An edge goes by its position in `source`, `target`, `line` and `predicate`.

    Most are sorted, and found through an index. Those of a file that is linked again are written behind them, where
    they are found by a scan, and its older ones are passed over. Only when that room is full are all sorted again.
    """

    _columns: Numbers
    _count: int

    def __init__(self) -> None:
        self.nodes = self.files = Numbering()
        self.file_of = self.owner = NO_NUMBERS
        self.test_mark = self.kind = np.zeros(0, np.int8)
        self.is_file = self.has_base = np.zeros(0, bool)
        self._current_from = NO_NUMBERS
        """For each file, the position before which its edges are out of date."""
        self._sort(np.zeros((5, 0), np.int64))

    def numbers(self, ids: Sequence[int]) -> Numbers:
        """It leaves out the files that never had an edge, and the symbols of files that are not linked yet."""
        return self.nodes.numbers(np.array(ids, np.int64))

    def into(self, nodes: Numbers) -> Numbers:
        return self._with_recent(_ranges(self._first_into, nodes), self.target, nodes)

    def out_of(self, nodes: Numbers) -> Numbers:
        return self._with_recent(self._by_source[_ranges(self._first_from, nodes)], self.source, nodes)

    def replacing(self, files: list[int], edges: Rows, symbols: Rows) -> "EdgeTable":
        """A table in which these files have other edges. The two share their room, so ask only the newest table."""
        table = copy.copy(self)
        sources, targets, defined = table._add_nodes(edges, symbols)
        changed = table.files.numbers(np.array(files, np.int64))
        is_kept = ~_flags(changed, len(table.files.ids))[table.file_of]
        table.test_mark = _padded(self.test_mark, len(is_kept)) * is_kept
        table.test_mark[defined] = symbols["mark"]
        table.kind, table.owner = _padded(self.kind, len(is_kept)), _padded(self.owner, len(is_kept), NO_OWNER)
        table.kind[defined], table.owner[defined] = symbols["kind"], NO_OWNER
        has_owner = symbols["owner"] != 0
        table.owner[defined[has_owner]] = table.nodes.numbers(symbols["owner"][has_owner].astype(np.int64))
        table.has_base = _padded(self.has_base, len(is_kept)) & is_kept
        table.has_base[sources[edges["predicate"] == Predicate.OVERRIDES]] = True
        table._current_from = _padded(self._current_from, len(table.files.ids))
        table._current_from[changed] = self._count
        table._append(np.array([sources, targets, edges["line"], edges["predicate"], edges["branches"]], np.int64))
        return table

    def _add_nodes(self, edges: Rows, symbols: Rows) -> list[Numbers]:
        """The numbers of the sources, of the targets and of the symbols."""
        ids = np.concatenate([edges["source"], edges["target"], symbols["id"]], dtype=np.int64)
        self.nodes, numbers = self.nodes.including(ids)
        file_ids = np.zeros(len(self.nodes.ids), np.int64)
        file_ids[numbers] = np.concatenate([edges["file"], edges["target_file"], symbols["file"]])
        new = slice(len(self.file_of), None)
        self.files, files = self.files.including(file_ids[new])
        self.file_of = np.concatenate([self.file_of, files])
        self.is_file = np.concatenate([self.is_file, file_ids[new] == self.nodes.ids[new]])
        return np.split(numbers, [len(edges), 2 * len(edges)])

    def _append(self, columns: Numbers) -> None:
        end = self._count + columns.shape[1]
        if end <= self._columns.shape[1]:
            self._columns[:, self._count : end] = columns
            self._count = end
        else:
            self._sort(np.hstack([self._columns[:, self._current(np.arange(self._count))], columns]))

    def _sort(self, columns: Numbers) -> None:
        self._count = self._sorted_count = count = columns.shape[1]
        self._columns = np.empty((len(columns), count + ROOM_FOR_RECENT_EDGES), np.int64)
        self._columns[:, :count] = columns.take(np.argsort(columns[1]), axis=1)
        self.source, self.target, self.line, self.predicate, self.branches = self._columns
        self._by_source = np.argsort(self.source[:count])
        self._first_from, self._first_into = _starts(self.source[:count]), _starts(self.target[:count])
        self._current_from = np.zeros_like(self._current_from)

    def _with_recent(self, edges: Numbers, ends: Numbers, nodes: Numbers) -> Numbers:
        is_wanted = _flags(nodes, len(self.file_of))[ends[self._sorted_count : self._count]]
        return self._current(np.concatenate([edges, is_wanted.nonzero()[0] + self._sorted_count]))

    def _current(self, edges: Numbers) -> Numbers:
        current: Numbers = edges[edges >= self._current_from[self.file_of[self.source[edges]]]]
        return current


def with_current_edges(table: EdgeTable, schema: Schema, files: list[int]) -> EdgeTable:
    """The table, with the edges of these files read again."""
    if not files:
        return table
    with schema.snapshot():
        edges = code_edges(schema, files)
        symbols = unpacked(schema.rows(_SYMBOLS_OF_EACH_FILE, [files]), SYMBOL_ROW)
    return table.replacing(files, edges, symbols)


def _flags(raised: Numbers, length: int) -> NDArray[np.bool_]:
    flags = np.zeros(length, bool)
    flags[raised] = True
    return flags


def _padded(values: NDArray[Any], length: int, filler: int = 0) -> NDArray[Any]:
    return np.concatenate([values, np.full(length - len(values), filler, values.dtype)])


def _starts(numbers: Numbers) -> Numbers:
    """Where each number would start if these were sorted, and then their end."""
    return np.concatenate([[0], np.bincount(numbers).cumsum()])


def _ranges(starts: Numbers, numbers: Numbers) -> Numbers:
    """Every position that these numbers would have. One beyond the starts has none."""
    ends = starts.take(numbers + 1, mode="clip")
    lengths = ends - starts.take(numbers, mode="clip")
    positions: Numbers = (ends - lengths.cumsum()).repeat(lengths)
    return positions + np.arange(len(positions))
