"""Suggest names of symbols that are spelled nearly like one that was not found."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from immutables import Map

from muniment.engine.context import Context
from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.views import incremental_view, kept
from muniment.features.code.find import name_parts
from muniment.features.code.nodes import visible
from muniment.graph.catalog import File
from muniment.graph.keywords.terms import fold
from muniment.shared.batches import batched
from muniment.shared.outline import qualified_name

MAX_SUGGESTIONS = 5
_MIN_SIMILARITY = 75
_MAX_NAME = 200
_OPENED_AT_ONCE = 500


class Spellings(NamedTuple):
    """The bare names of the symbols that exist."""

    of_files: Map[int, tuple[str, ...]] = Map()
    file_counts: Map[str, int] = Map()
    by_length: Mapping[int, Mapping[str, str]] = {}
    """Each name with its folded form, by the length of that."""

    def near(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process  # It is slow to load, and only a miss needs it.

        folded, scored = _fold(name), []
        # Names of very different lengths cannot be similar enough.
        for length in range(len(folded) * 3 // 5, len(folded) * 5 // 3 + 1):
            choices = self.by_length.get(length, {})
            matches = process.extract(folded, choices, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY, limit=None)
            scored += [(-score, match) for _, score, match in matches]
        return [name for _, name in sorted(scored)]

    def containing(self, words: Sequence[str]) -> list[str]:
        """The names in which all of these folded words occur, in no order."""
        longest = max(words, key=len)
        return [
            name
            for choices in self.by_length.values()
            for name, folded in choices.items()
            if longest in folded and all(word in folded for word in words)
        ]

    def holding(self, words: Sequence[str]) -> list[str]:
        """The names in which all of these folded words occur, and those that could be made of some of them."""
        longest, length = max(words, key=len), sum(map(len, words))
        made_of_some = re.compile(f"(?:{'|'.join(map(re.escape, sorted(set(words))))}){{1,4}}").fullmatch
        return sorted(
            name
            for size, choices in self.by_length.items()
            for name, folded in choices.items()
            if (longest in folded and all(word in folded for word in words)) or (size < length and made_of_some(folded))
        )


@kept
@incremental_view
def spellings(snapshot: Snapshot, changes: Changes, previous: Spellings | None) -> Spellings:
    earlier = previous or Spellings()
    of_files, counts = earlier.of_files.mutate(), earlier.file_counts.mutate()
    added = Counter[str]()
    for id in changes.files:
        added.subtract(of_files.pop(id, ()))
    for id, names in _names_in(snapshot, [file for file in changes.files.values() if file]):
        of_files[id] = names
        added.update(names)
    changed: dict[int, dict[str, str]] = {}
    for name, more in added.items():
        before = counts.pop(name, 0)
        if before + more:
            counts[name] = before + more
        if not (before and before + more):
            folded = _fold(name)
            if len(folded) not in changed:
                changed[len(folded)] = dict(earlier.by_length.get(len(folded), {}))
            if before:
                del changed[len(folded)][name]
            else:
                changed[len(folded)][name] = folded
    return Spellings(of_files.finish(), counts.finish(), {**earlier.by_length, **changed})


def _names_in(snapshot: Snapshot, files: list[File]) -> Iterator[tuple[int, tuple[str, ...]]]:
    for batch in batched([file for file in files if file.version.symbol_count], _OPENED_AT_ONCE):
        interfaces = snapshot.store.contents.interfaces({file.version.outline for file in batch})
        for file in batch:
            keys = interfaces[file.version.outline].symbol_keys
            yield file.id, tuple({sys.intern(qualified_name(key).rpartition(".")[2]) for key in keys})


def near_names(context: Context, name: str) -> list[str]:
    """Qualified names, nearest first. For a wrong qualifier, these are the right ones."""
    parts = name_parts(name)
    if not parts or len(parts[-1]) > _MAX_NAME:
        return []
    suggestions: dict[str, None] = {}
    for spelling in spellings(context.snapshot).near(parts[-1])[: 2 * MAX_SUGGESTIONS]:
        nodes = visible(context, context.vault.store.symbols.named(spelling))
        nodes.sort(key=lambda node: (node.is_in_tests, node.uri))
        suggestions |= dict.fromkeys(node.symbol.qualified_name for node in nodes[:2] if node.symbol)
        if len(suggestions) >= MAX_SUGGESTIONS:
            break
    return list(suggestions)[:MAX_SUGGESTIONS]


def _fold(name: str) -> str:
    return fold(name.replace("_", ""))
