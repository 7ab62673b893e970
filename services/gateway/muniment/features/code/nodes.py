"""The ends of edges, as a caller may see them: symbols and whole files."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.graph.catalog import File
from muniment.graph.vault.symbols import StoredSymbol
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.errors import BadInput
from muniment.shared.links import symbol_id
from muniment.shared.outline import Symbol


class Node(NamedTuple):
    id: int
    file: File
    symbol: Symbol | None
    """None for a whole file."""

    @property
    def uri(self) -> str:
        return symbol_id(self.file.place, self.symbol.key if self.symbol else "")

    @property
    def name(self) -> str:
        return self.symbol.name if self.symbol else "<module>"

    @property
    def lines(self) -> str:
        return line_span(self.symbol.start, self.symbol.end) if self.symbol else "1-1"

    @property
    def is_in_tests(self) -> bool:
        return bool(self.symbol and self.symbol.is_test) or is_test_path(self.file.place.path)


def visible(context: Context | Snapshot, stored: Iterable[StoredSymbol]) -> list[Node]:
    return [Node(id, file, symbol) for id, file_id, symbol in stored if (file := context.file(file_id))]


def nodes_with_ids(context: Context | Snapshot, ids: Collection[int]) -> dict[int, Node]:
    """Leaves out what is gone or hidden."""
    snapshot = context.snapshot if isinstance(context, Context) else context
    files = {id: Node(id, file, None) for id in ids if (file := snapshot.file(id))}
    stored = snapshot.store.symbols.with_ids([id for id in ids if id not in files])
    return files | {node.id: node for node in visible(snapshot, stored)}


def all_nodes(context: Context | Snapshot) -> dict[int, Node]:
    """Call `require_loadable` first."""
    files = [Node(file.id, file, None) for file in context.files()]
    return {node.id: node for node in files + visible(context, context.store.symbols.all())}


def require_loadable(context: Context) -> None:
    """For what holds every symbol at once, each as several objects."""
    limit = context.settings.max_loaded_symbols
    if (count := sum(file.version.symbol_count for file in context.files())) > limit:
        raise BadInput(
            f"This loads every symbol, and the vault has {count:,}, more than the {limit:,} of the setting "
            "`max_loaded_symbols`. Raise that, or make a vault of the part that you need."
        )
