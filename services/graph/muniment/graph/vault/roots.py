"""The roots that a vault's graph was last built from. They stand in while the disk cannot say."""

from msgspec import Struct

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys
from muniment.shared.links import Place
from muniment.shared.sources import Root


class ScannedRoots(Struct, frozen=True):
    roots: list[Root] = []
    devices: dict[str, int] = {}
    """By folder, the device on which each root last had files."""
    symlinks: list[tuple[Place, Place]] = []
    """The links within the roots, each with its target. The edges depend on them."""


_SEALED = SealedColumn("roots.sealed", ScannedRoots)
_ROW = 0


def load_scanned_roots(schema: Schema, keys: Keys) -> ScannedRoots:
    sealed = schema.value("SELECT sealed FROM roots")
    return _SEALED.open(keys, _ROW, sealed) if sealed else ScannedRoots()


def save_scanned_roots(schema: Schema, keys: Keys, scanned: ScannedRoots) -> None:
    schema.run(
        "INSERT INTO roots VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed",
        [_ROW, _SEALED.seal(keys, _ROW, scanned)],
    )
