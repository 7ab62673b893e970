"""Suggest names of symbols that are spelled nearly like one that was not found."""

import re
import threading
from collections.abc import Iterable, Sequence

from muniment.engine.backlog import Backlog
from muniment.engine.context import Context
from muniment.engine.vault import Vault
from muniment.features.code.find import name_parts
from muniment.features.code.nodes import visible
from muniment.graph.keywords.terms import fold
from muniment.shared.batches import batched
from muniment.shared.outline import Interface, qualified_name

MAX_SUGGESTIONS = 5
_MIN_SIMILARITY = 75
_MAX_NAME = 200
_OPENED_AT_ONCE = 500


class Spellings:
    """Every name that a symbol has had since the vault was opened. Which are still in use is checked later."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._names: set[str] = set()
        self._by_length: dict[int, tuple[list[str], list[str]]] = {}
        self._backlog = Backlog(vault)

    def near(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process  # It is slow to load, and only a miss needs it.

        folded = _fold(name)
        self.catch_up()
        with self._lock:
            scored = []
            # Names of very different lengths cannot be similar enough.
            for length in range(len(folded) * 3 // 5, len(folded) * 5 // 3 + 1):
                names, choices = self._by_length.get(length, ([], []))
                matches = process.extract(folded, choices, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY)
                scored += [(-score, names[position]) for _, score, position in matches]
        return [name for _, name in sorted(scored)]

    def holding(self, words: Sequence[str]) -> list[str]:
        """The names in which all of these folded words occur, and those that could be made of some of them."""
        self.catch_up()
        longest, length = max(words, key=len), sum(map(len, words))
        made_of_some = re.compile(f"(?:{'|'.join(map(re.escape, sorted(set(words))))}){{1,4}}").fullmatch
        with self._lock:
            return [
                name
                for size, (names, choices) in self._by_length.items()
                for name, folded in zip(names, choices, strict=True)
                if (longest in folded and all(word in folded for word in words))
                or (size < length and made_of_some(folded))
            ]

    def catch_up(self) -> None:
        with self._lock, self._backlog.taking() as changes:
            outlines = {file.version.outline for file in changes.values() if file and file.version.symbol_count}
            for batch in batched(list(outlines), _OPENED_AT_ONCE):
                self._add(self._vault.store.contents.interfaces(batch).values())

    def _add(self, interfaces: Iterable[Interface]) -> None:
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
    for spelling in context.vault.part(Spellings).near(parts[-1])[: 2 * MAX_SUGGESTIONS]:
        nodes = visible(context, context.vault.store.symbols.named(spelling))
        nodes.sort(key=lambda node: (node.is_in_tests, node.uri))
        suggestions |= dict.fromkeys(node.symbol.qualified_name for node in nodes[:2] if node.symbol)
        if len(suggestions) >= MAX_SUGGESTIONS:
            break
    return list(suggestions)[:MAX_SUGGESTIONS]


def _fold(name: str) -> str:
    return fold(name.replace("_", ""))
