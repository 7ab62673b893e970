"""Suggest names of symbols that are spelled nearly like one that was not found."""

import threading

from muniment.core.code.find import name_parts
from muniment.core.code.nodes import visible
from muniment.core.context import Context
from muniment.core.vault import Vault
from muniment.graph.catalog import File
from muniment.shared.links import Place
from muniment.shared.outline import qualified_name

MAX_SUGGESTIONS = 5
_MIN_SIMILARITY = 75
_MAX_NAME = 200


class _Spellings:
    """Every name that a symbol has had since the vault was opened. Which are still in use is checked later."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._names: set[str] = set()
        self._by_length: dict[int, tuple[list[str], list[str]]] = {}
        self._unread: list[File] = []
        self._unread += vault.follow(self._note_changes)

    def near(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process  # It is slow to load, and only a miss needs it.

        folded = _fold(name)
        with self._lock:
            self._read_new_files()
            scored = []
            # Names of very different lengths cannot be similar enough.
            for length in range(len(folded) * 3 // 5, len(folded) * 5 // 3 + 1):
                names, choices = self._by_length.get(length, ([], []))
                matches = process.extract(folded, choices, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY)
                scored += [(-score, names[position]) for _, score, position in matches]
        return [name for _, name in sorted(scored)]

    def _note_changes(self, changes: dict[Place, File | None]) -> None:
        with self._lock:
            self._unread += [file for file in changes.values() if file]

    def _read_new_files(self) -> None:
        catalog = self._vault.catalog
        current = {file.version.outline for file in self._unread if catalog.get(file.id) == file}
        interfaces = self._vault.store.contents.interfaces(current).values()
        self._unread = []
        found = {qualified_name(key).rpartition(".")[2] for interface in interfaces for key in interface.symbol_keys}
        for name in sorted(found - self._names):
            names, choices = self._by_length.setdefault(len(_fold(name)), ([], []))
            names.append(name)
            choices.append(_fold(name))
        self._names |= found


def near_names(context: Context, name: str) -> list[str]:
    """Qualified names, nearest first. For a wrong qualifier, these are the right ones."""
    parts = name_parts(name)
    if not parts or len(parts[-1]) > _MAX_NAME:
        return []
    suggestions: dict[str, None] = {}
    for spelling in context.vault.part(_Spellings).near(parts[-1])[: 2 * MAX_SUGGESTIONS]:
        nodes = visible(context, context.vault.store.symbols.named(spelling))
        nodes.sort(key=lambda node: (node.is_in_tests, node.uri))
        suggestions |= dict.fromkeys(node.symbol.qualified_name for node in nodes[:2] if node.symbol)
        if len(suggestions) >= MAX_SUGGESTIONS:
            break
    return list(suggestions)[:MAX_SUGGESTIONS]


def _fold(name: str) -> str:
    return name.replace("_", "").casefold()
