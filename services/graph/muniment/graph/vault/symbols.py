"""The symbols of a vault's files, found by keyed id or name and opened only when shown.

Neighbours are sealed together in blocks, which compress well and need few rows. What is wanted of all symbols at once
lies apart, in one summary for each file.
"""

import struct
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from muniment.graph.schema import Ids, Row, Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys
from muniment.shared.links import Place
from muniment.shared.outline import Symbol

_BLOCK_SIZE = 16
TRAIT_FIELDS = {"file": "q", "id": "q", "owner": "q", "mark": "b", "kind": "b"}
"""What a walk needs to know of a symbol without opening it. The owner is the type that it is a member of, or 0."""
_TRAITS = struct.Struct("=" + "".join(TRAIT_FIELDS.values()))
_IN_BLOCKS = "WHERE id = ANY(ARRAY(SELECT block FROM symbol_lookups WHERE {} = ANY(%b::int4[])))"


class Kind(IntEnum):
    """What using a symbol does. The numbers are stored."""

    OTHER = 0
    FUNCTION = 1
    VARIABLE = 2
    TYPE = 3
    SPECIAL_METHOD = 4
    """The language runs it for an operator or a built-in function, where no call names it."""


_KINDS = {
    **dict.fromkeys(("fn", "test", "macro", "property"), Kind.FUNCTION),
    **dict.fromkeys(("const", "var", "field"), Kind.VARIABLE),
}
_CONSTRUCTORS = ("__init__", "__construct")


def kind_of(symbol: Symbol) -> Kind:
    name = symbol.name
    is_special = name.endswith("__") and name.startswith("__") and name not in _CONSTRUCTORS
    kind = _KINDS.get(symbol.kind, Kind.TYPE)
    return Kind.SPECIAL_METHOD if is_special and kind is Kind.FUNCTION else kind


class StoredSymbol(NamedTuple):
    id: int
    file: int
    symbol: Symbol


class _Block(NamedTuple):
    file: int
    ids: list[int]
    symbols: list[Symbol]


class _Contents(NamedTuple):
    blocks: list[_Block]
    lookups: list[Row]
    traits: dict[int, bytes]
    names: dict[int, bytes]


_BLOCK = SealedColumn("symbols.sealed", _Block, compressed=True)
_NAMES = SealedColumn("symbol_summaries.sealed", bytes, compressed=True)


class Symbols:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def add(self, files: Iterable[tuple[Place, list[Symbol]]]) -> None:
        keys, (blocks, lookups, traits, names) = self._keys, self._contents(files)
        sealed = ((block.ids[0], block.file, _BLOCK.seal(keys, block.ids[0], block)) for block in blocks)
        summaries = ((file, traits[file], _NAMES.seal_bytes(keys, file, names[file])) for file in traits)
        self._schema.copy("symbols", {"id": "int8", "file": "int8", "sealed": "bytea"}, sealed)
        self._schema.copy("symbol_lookups", {"block": "int8", "short_id": "int4", "short_name": "int4"}, lookups)
        self._schema.copy("symbol_summaries", {"id": "int8", "traits": "bytea", "sealed": "bytea"}, summaries)

    def remove(self, files: list[int]) -> None:
        self._schema.run(
            """WITH blocks AS (DELETE FROM symbols WHERE file = ANY(%(files)b) RETURNING id),
                    summaries AS (DELETE FROM symbol_summaries WHERE id = ANY(%(files)b))
               DELETE FROM symbol_lookups WHERE block = ANY(ARRAY(SELECT id FROM blocks))""",
            {"files": Ids(files)},
        )

    def named(self, *names: str) -> list[StoredSymbol]:
        """The symbols with one of these bare names."""
        wanted, blocks = set(names), self._blocks(_IN_BLOCKS.format("short_name"), self._short_names(names))
        return [
            StoredSymbol(ids[at], file, symbol)
            for file, ids, symbols in blocks
            for at, symbol in enumerate(symbols)
            if symbol.name in wanted
        ]

    def with_ids(self, ids: Collection[int]) -> list[StoredSymbol]:
        wanted, blocks = set(ids), self._blocks(_IN_BLOCKS.format("short_id"), [id >> 32 for id in ids])
        return [
            StoredSymbol(id, file, symbols[held.index(id)])
            for file, held, symbols in blocks
            for id in wanted.intersection(held)
        ]

    def in_files(self, files: Collection[int]) -> list[StoredSymbol]:
        return _unpacked(self._blocks("WHERE file = ANY(%b)", files))

    def all(self) -> list[StoredSymbol]:
        return _unpacked(self._blocks(""))

    def traits(self, files: Collection[int]) -> dict[int, bytes]:
        """For each file, packed as `TRAIT_FIELDS`. A function that is no member and no test is left out."""
        return dict(self._schema.rows("SELECT id, traits FROM symbol_summaries WHERE id = ANY(%b)", [Ids(files)]))

    def names(self, files: Collection[int]) -> dict[int, bytes]:
        """For each file, its symbols' distinct bare names, each ended by a newline."""
        rows = self._schema.rows("SELECT id, sealed FROM symbol_summaries WHERE id = ANY(%b)", [Ids(files)])
        return {id: _NAMES.open_bytes(self._keys, id, sealed) for id, sealed in rows}

    def are_missing(self) -> bool:
        """Whether the files have yet to be given their symbols, as after an upgrade."""
        query = "SELECT EXISTS (SELECT FROM files) AND NOT EXISTS (SELECT FROM symbol_summaries)"
        return bool(self._schema.value(query))

    def are_filed_as(self, files: Mapping[Place, list[Symbol]]) -> bool:
        """Whether all that is stored of these files' symbols is what `add` would store."""
        blocks, lookups, traits, names = self._contents(files.items())
        query = "SELECT * FROM symbol_lookups WHERE block = ANY(%b)"
        return (
            sorted(self._blocks("WHERE file = ANY(%b)", traits)) == sorted(blocks)
            and Counter(self._schema.rows(query, [Ids(block.ids[0] for block in blocks)])) == Counter(lookups)
            and (self.traits(traits), self.names(names)) == (traits, names)
        )

    def files(self) -> set[int]:
        return {file for (file,) in self._schema.rows("SELECT DISTINCT file FROM symbols")}

    def _contents(self, files: Iterable[tuple[Place, list[Symbol]]]) -> _Contents:
        """A block goes by the id of its first symbol."""
        node, contents = self._keys.node, _Contents([], [], {}, {})
        for place, symbols in files:
            file, ids = node(place), [node(place, symbol.key) for symbol in symbols]
            for at in range(0, len(symbols), _BLOCK_SIZE):
                contents.blocks.append(_Block(file, ids[at : at + _BLOCK_SIZE], symbols[at : at + _BLOCK_SIZE]))
            short_names = self._short_names(symbol.name for symbol in symbols)
            contents.lookups.extend(
                (ids[at - at % _BLOCK_SIZE], id >> 32, short_names[at]) for at, id in enumerate(ids)
            )
            contents.traits[file], contents.names[file] = _traits(file, ids, symbols), _names(symbols)
        return contents

    def _short_names(self, names: Iterable[str]) -> "array[int]":
        return array("i", self._keys.short_ids(names).tobytes())

    def _blocks(self, condition: str, *lists: Collection[int]) -> Iterator[_Block]:
        query = f"SELECT id, sealed FROM symbols {condition}"
        rows = self._schema.rows(query, list(map(Ids, lists))) if all(lists) else []
        return (_BLOCK.open(self._keys, id, sealed) for id, sealed in rows)


def _unpacked(blocks: Iterable[_Block]) -> list[StoredSymbol]:
    ordered = sorted(blocks, key=lambda block: (block.file, block.symbols[0].start))
    return [
        StoredSymbol(id, file, each) for file, ids, symbols in ordered for id, each in zip(ids, symbols, strict=True)
    ]


def _traits(file: int, ids: list[int], symbols: list[Symbol]) -> bytes:
    """A type comes before the members that are written in it."""
    types: dict[str, int] = {}
    packed = []
    for id, symbol in zip(ids, symbols, strict=True):
        kind, name, mark = kind_of(symbol), symbol.qualified_name, symbol.test_mark
        owner = types.get(name.rpartition(".")[0], 0)
        if owner or mark or kind is not Kind.FUNCTION:
            packed.append(_TRAITS.pack(file, id, owner, mark, kind))
        if kind is Kind.TYPE:
            types[name] = id
    return b"".join(packed)


def _names(symbols: list[Symbol]) -> bytes:
    return "".join(dict.fromkeys(f"{symbol.name}\n" for symbol in symbols if "\n" not in symbol.name)).encode()
