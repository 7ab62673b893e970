"""The code edges of a vault as arrays in memory, for walks that touch thousands of them. It holds only keyed ids."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from muniment.graph.numbering import Numbering, Numbers, is_first_of_equals, numbered, ranges, rough_order
from muniment.graph.vault.edge_arrays import code_edges
from muniment.graph.vault.store import VaultStore
from muniment.graph.vault.symbols import TRAIT_FIELDS, Kind
from muniment.shared.batches import batched
from muniment.shared.links import Predicate

Column = NDArray[Any]

ROOM_FOR_RECENT_EDGES = 10_000
_SHARE_OF_RECENT_EDGES = 50
"""A large table has room for one recent edge to this many sorted ones."""
NO_OWNER = -1
_FILES_AT_ONCE = 500
_TRAITS = np.dtype([(name, f"={code}") for name, code in TRAIT_FIELDS.items()])
_COLUMNS = {"source": np.int32, "target": np.int32, "line": np.int32, "predicate": np.int8, "branches": np.int16}


class EdgeTable:
    """The edges as of one moment. An edge goes by its position in the columns, and a node by its number.

    Most edges are sorted, and found through an index. Those of a file that is linked again are written behind them,
    where they are found by a scan, and its older ones are passed over. When that room is full, all are sorted again.
    """

    source: Column
    target: Column
    line: Column
    predicate: Column
    branches: Column
    _count: int

    def __init__(self) -> None:
        self.nodes = self.files = Numbering()
        self.file_of: Column = np.zeros(0, np.int32)
        self.owner: Column = np.zeros(0, np.int32)
        self.test_mark = self.kind = np.zeros(0, np.int8)
        self.is_file = self.has_base = np.zeros(0, bool)
        self._current_from = np.zeros(0, np.int32)
        """For each file, the position before which its edges are out of date."""
        self._sort({name: np.zeros(0, kind) for name, kind in _COLUMNS.items()})

    def numbers(self, ids: Sequence[int]) -> Numbers:
        """It leaves out the files and the plain functions that never had an edge."""
        return self.nodes.numbers(np.array(ids, np.int64))

    def into(self, nodes: Numbers) -> Numbers:
        return self._with_recent(_positions(self._first_into, nodes), self.target, nodes)

    def out_of(self, nodes: Numbers) -> Numbers:
        edges = self._by_source[_positions(self._first_from, nodes)].astype(np.int64)
        return self._with_recent(edges, self.source, nodes)

    def reloading(self, store: VaultStore, files: list[int]) -> "EdgeTable":
        """A table in which these files' edges are read again. The two share their room, so ask only the newest."""
        if not files:
            return self
        read = _read(store, files)
        table = copy.copy(self)
        numbers = table._add_nodes(read.pop("id"), read.pop("file"))
        table._forget(table.files.numbers(np.array(files, np.int64)))
        for name in "source", "target", "defined":
            read[name] = numbers[read[name]]
        table.has_base[read["source"][read["predicate"] == Predicate.OVERRIDES.value]] = True
        defined, owners = read.pop("defined"), read.pop("owner")
        table.test_mark[defined], table.kind[defined] = read["mark"], read["kind"]
        table.owner[defined[owners != 0]] = table.nodes.numbers(owners[owners != 0])
        table._append(read)
        return table

    def _add_nodes(self, ids: Numbers, their_files: Numbers) -> Column:
        """Return their numbers."""
        known = len(self.file_of)
        self.nodes, numbers = self.nodes.including(ids)
        if len(self.nodes.ids) > known:
            file_ids, is_new = np.empty(len(self.nodes.ids) - known, np.int64), numbers >= known
            file_ids[numbers[is_new] - known] = their_files[is_new]
            self.files, files = self.files.including(file_ids)
            self.file_of = np.concatenate([self.file_of, files], dtype=np.int32)
            self.is_file = np.concatenate([self.is_file, file_ids == self.nodes.ids[known:]])
        return numbers.astype(np.int32)

    def _forget(self, files: Numbers) -> None:
        """Pass over these files' edges, and take their symbols and all new ones for plain functions."""
        count, is_reset = len(self.file_of), flags(files, len(self.files.ids)).take(self.file_of)
        is_reset[len(self.kind) :] = True
        reset = np.flatnonzero(is_reset)
        self.test_mark, self.kind, self.owner, self.has_base = (
            _padded(column, count) for column in (self.test_mark, self.kind, self.owner, self.has_base)
        )
        self.test_mark[reset], self.owner[reset], self.has_base[reset] = 0, NO_OWNER, False
        self.kind[reset] = np.where(self.is_file[reset], np.int8(Kind.OTHER), np.int8(Kind.FUNCTION))
        self._current_from = _padded(self._current_from, len(self.files.ids))
        self._current_from[files] = self._count
        self._has_outdated = True

    def _append(self, columns: dict[str, Column]) -> None:
        end = self._count + len(columns["source"])
        if not self._count:
            self._sort(columns)
        elif end <= len(self.source):
            for name in _COLUMNS:
                getattr(self, name)[self._count : end] = columns[name]
            self._count = end
        else:
            current = self._current(np.arange(self._count))
            self._sort({name: np.concatenate([getattr(self, name)[current], columns[name]]) for name in _COLUMNS})

    def _sort(self, columns: dict[str, Column]) -> None:
        """The columns are let go of one by one, so that no two whole tables are held at once."""
        order = _stable_order(columns["target"])
        self._count = self._sorted_count = count = len(order)
        for name, kind in _COLUMNS.items():
            column = np.empty(count + max(ROOM_FOR_RECENT_EDGES, count // _SHARE_OF_RECENT_EDGES), kind)
            columns.pop(name).take(order, out=column[:count], mode="clip")
            setattr(self, name, column)
        del order
        self._by_source = _stable_order(self.source[:count]).astype(np.int32)
        self._first_from, self._first_into = _starts(self.source[:count]), _starts(self.target[:count])
        self._current_from, self._has_outdated = np.zeros_like(self._current_from), False

    def _with_recent(self, edges: Numbers, ends: Column, nodes: Numbers) -> Numbers:
        if not self._has_outdated:
            return edges
        is_wanted = flags(nodes, len(self.file_of)).take(ends[self._sorted_count : self._count])
        return self._current(np.concatenate([edges, is_wanted.nonzero()[0] + self._sorted_count]))

    def _current(self, edges: Numbers) -> Numbers:
        current: Numbers = edges[edges >= self._current_from.take(self.file_of.take(self.source[edges]))]
        return current


def _read(store: VaultStore, files: list[int]) -> dict[str, Column]:
    """The files' edges, nodes and traits. Until nodes are numbered, one goes by a position in `id` and `file`."""
    buffers: dict[str, bytearray] = defaultdict(bytearray)  # Unlike a list of arrays, they give their memory back.
    nodes = 0
    with store.schema.snapshot():
        for some in batched(files, _FILES_AT_ONCE):
            columns = _read_batch(store, some, nodes)
            nodes += len(columns["id"])
            for name, column in columns.items():
                buffers[name] += column.data
    return {name: np.frombuffer(buffers.pop(name), column.dtype) for name, column in columns.items()}


def _read_batch(store: VaultStore, files: list[int], first_node: int) -> dict[str, Column]:
    edges = code_edges(store.schema, files)
    traits = np.frombuffer(b"".join(store.symbols.traits(files).values()), _TRAITS)
    is_first = is_first_of_equals(edges["source"])  # A symbol's edges lie together.
    ids, numbers = numbered(np.concatenate([edges["source"][is_first], edges["target"], traits["id"]]))
    file_ids = np.empty(len(ids), np.int64)
    file_ids[numbers] = np.concatenate([edges["file"][is_first], edges["target_file"], traits["file"]])
    parts = int(is_first.sum()), len(numbers) - len(traits)
    sources, targets, defined = np.split((numbers + first_node).astype(np.int32), parts)
    return {
        "id": ids,
        "file": file_ids,
        "source": sources[is_first.cumsum() - 1],
        "target": targets,
        "defined": defined,
        **{name: edges[name].astype(_COLUMNS[name]) for name in ("line", "predicate", "branches")},
        **{name: traits[name].copy() for name in ("owner", "mark", "kind")},
    }


def flags(raised: Numbers, length: int) -> NDArray[np.bool_]:
    all_flags = np.zeros(length, bool)
    all_flags[raised] = True
    return all_flags


def _padded(values: Column, length: int) -> Column:
    return np.concatenate([values, np.zeros(length - len(values), values.dtype)])


def _stable_order(numbers: Column) -> Numbers:
    return rough_order(np.left_shift(numbers, 32, dtype=np.int64))


def _starts(numbers: Column) -> Column:
    """Where each number would start if these were sorted, and then their end."""
    return np.concatenate([[0], np.bincount(numbers).cumsum()], dtype=np.int32)


def _positions(starts: Column, numbers: Numbers) -> Numbers:
    """Every position that these numbers would have. One beyond the starts has none."""
    firsts = starts.take(numbers, mode="clip")
    return ranges(firsts, starts.take(numbers + 1, mode="clip") - firsts)
