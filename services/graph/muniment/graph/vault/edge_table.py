"""The code edges of a vault as arrays in memory, for walks that touch thousands of them. It holds only keyed ids."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.numbering import Numbering, Numbers, is_first_of_equals, ranges
from muniment.graph.vault.edge_arrays import Rows, code_edges
from muniment.graph.vault.store import VaultStore
from muniment.graph.vault.symbols import TRAIT_FIELDS, Kind
from muniment.shared.batches import batched
from muniment.shared.links import Predicate

Column = NDArray[Any]

ROOM_FOR_RECENT_EDGES = 10_000
_SHARE_OF_RECENT_EDGES = 50
"""A large table has room for one recent edge to this many sorted ones."""
NO_OWNER = -1
_FILES_AT_ONCE = 1000
_TRAITS = np.dtype([(name, f"={code}") for name, code in TRAIT_FIELDS.items()])
_COLUMNS = {"source": np.int32, "target": np.int32, "line": np.int32, "predicate": np.int8, "branches": np.int16}


class _Batch(NamedTuple):
    """Some files' edges and traits. Their nodes are numbered within the batch, which takes far less room than ids."""

    ids: Numbers
    file_ids: Numbers
    columns: dict[str, Column]
    traits: dict[str, Column]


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
        self._sort([{name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}])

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
        with store.schema.snapshot():
            batches = [_read_batch(store, some) for some in batched(files, _FILES_AT_ONCE)]
        table = copy.copy(self)
        numberings = list(table._add_nodes(batches))
        changed = table.files.numbers(np.array(files, np.int64))
        table._forget(changed)
        for numbers, (_, _, columns, traits) in zip(numberings, batches, strict=True):
            columns["source"], columns["target"] = numbers[columns["source"]], numbers[columns["target"]]
            table.has_base[columns["source"][columns["predicate"] == Predicate.OVERRIDES]] = True
            defined, has_owner = numbers[traits["node"]], traits["owner"] != 0
            table.test_mark[defined], table.kind[defined] = traits["mark"], traits["kind"]
            table.owner[defined[has_owner]] = table.nodes.numbers(traits["owner"][has_owner])
        table._append([batch.columns for batch in batches])
        return table

    def _add_nodes(self, batches: list[_Batch]) -> Iterator[Column]:
        """For each batch, the numbers that its nodes have here."""
        known = len(self.file_of)
        self.nodes, numbers = self.nodes.including(np.concatenate([batch.ids for batch in batches]))
        if len(self.nodes.ids) > known:
            file_ids, is_new = np.empty(len(self.nodes.ids) - known, np.int64), numbers >= known
            file_ids[numbers[is_new] - known] = np.concatenate([batch.file_ids for batch in batches])[is_new]
            self.files, files = self.files.including(file_ids)
            self.file_of = np.concatenate([self.file_of, files], dtype=np.int32)
            self.is_file = np.concatenate([self.is_file, file_ids == self.nodes.ids[known:]])
        yield from np.split(numbers.astype(np.int32), np.cumsum([len(batch.ids) for batch in batches[:-1]], dtype=int))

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

    def _append(self, parts: list[dict[str, Column]]) -> None:
        end = self._count + sum(len(part["source"]) for part in parts)
        if end > len(self.source) or not self._count:
            current = self._current(np.arange(self._count))
            self._sort([{name: getattr(self, name)[current] for name in _COLUMNS}, *parts])
            return
        for name in _COLUMNS:
            getattr(self, name)[self._count : end] = np.concatenate([part[name] for part in parts])
        self._count = end

    def _sort(self, parts: list[dict[str, Column]]) -> None:
        """The parts are emptied column by column, so that no two whole tables are held at once."""
        order = _stable_order(np.concatenate([part["target"] for part in parts]))
        self._count = self._sorted_count = count = len(order)
        for name, kind in _COLUMNS.items():
            column = np.empty(count + max(ROOM_FOR_RECENT_EDGES, count // _SHARE_OF_RECENT_EDGES), kind)
            np.concatenate([part.pop(name) for part in parts]).take(order, out=column[:count], mode="clip")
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


def _read_batch(store: VaultStore, files: list[int]) -> _Batch:
    edges: Rows = code_edges(store.schema, files)
    traits = np.frombuffer(b"".join(store.symbols.traits(files).values()), _TRAITS)
    is_first = is_first_of_equals(edges["source"])  # A symbol's edges lie together.
    named = np.concatenate([edges["source"][is_first], edges["target"], traits["id"]])
    ids, numbers = np.unique(named, return_inverse=True)
    file_ids = np.empty(len(ids), np.int64)
    file_ids[numbers] = np.concatenate([edges["file"][is_first], edges["target_file"], traits["file"]])
    sources, targets, defined = np.split(numbers, [np.count_nonzero(is_first), len(named) - len(traits)])
    ends = {"source": sources[is_first.cumsum() - 1], "target": targets}
    columns = {name: (ends[name] if name in ends else edges[name]).astype(kind) for name, kind in _COLUMNS.items()}
    kept = {name: traits[name].copy() for name in ("owner", "mark", "kind")}
    return _Batch(ids, file_ids, columns, kept | {"node": defined.astype(np.int32)})


def flags(raised: Numbers, length: int) -> NDArray[np.bool_]:
    all_flags = np.zeros(length, bool)
    all_flags[raised] = True
    return all_flags


def _padded(values: Column, length: int) -> Column:
    return np.concatenate([values, np.zeros(length - len(values), values.dtype)])


def _stable_order(numbers: Column) -> Numbers:
    """As a stable `argsort`, which takes ten times as long as sorting each number with its position attached."""
    keys = numbers.astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def _starts(numbers: Column) -> Column:
    """Where each number would start if these were sorted, and then their end."""
    return np.concatenate([[0], np.bincount(numbers).cumsum()], dtype=np.int32)


def _positions(starts: Column, numbers: Numbers) -> Numbers:
    """Every position that these numbers would have. One beyond the starts has none."""
    firsts = starts.take(numbers, mode="clip")
    return ranges(firsts, starts.take(numbers + 1, mode="clip") - firsts)
