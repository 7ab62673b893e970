"""A vault's notes and the links between them, held in memory as each caller may see them."""

import posixpath
import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from muniment.core.context import Caller, Context
from muniment.core.naming import files_named
from muniment.core.vault import Vault
from muniment.graph.catalog import File
from muniment.graph.vault.overview import linked_notes
from muniment.ingest.notes.note_names import fold
from muniment.shared.batches import batched
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.links import symbol_id
from muniment.shared.notes import Note

MAP_PROPERTY = "muniment_map"
"""Marks a note that was generated from the map, and so is no part of it."""

_OPENED_AT_ONCE = 500


class Facts(NamedTuple):
    """What is kept of an outline."""

    title: str
    aliases: list[str]
    tags: list[str]
    types: list[str]
    is_generated: bool


class Card(NamedTuple):
    file: File
    facts: Facts

    @property
    def path(self) -> str:
        return self.file.place.path

    @property
    def name(self) -> str:
        return posixpath.splitext(posixpath.basename(self.path))[0]

    @property
    def title(self) -> str:
        return self.facts.title or self.name

    @property
    def is_map(self) -> bool:
        return self.facts.is_generated or self.path.startswith("_maps/")


class NoteGraph:
    """A snapshot. Notes go by their files' ids, and every collection is in the order of their places."""

    def __init__(self, cards: Iterable[Card], links: Iterable[tuple[int, int]]) -> None:
        self.cards = {card.file.id: card for card in sorted(cards, key=lambda card: card.file.place)}
        self.rank = {id: position for position, id in enumerate(self.cards)}
        targets = defaultdict(list)
        for source, target in links:
            if target in self.cards:
                targets[source].append(target)
        self.outgoing = {id: sorted(targets[id], key=self.rank.__getitem__) for id in self.cards}
        self.incoming: dict[int, list[int]] = {id: [] for id in self.cards}
        for source, linked in self.outgoing.items():
            for target in linked:
                self.incoming[target].append(source)

    def linked_with(self, note: int) -> list[int]:
        return list(dict.fromkeys(self.outgoing[note] + self.incoming[note]))

    @cached_property
    def without_maps(self) -> "NoteGraph":
        """A map links to everything, which would make it the hub of the vault and every path two hops long."""
        cards = [card for card in self.cards.values() if not card.is_map]
        links = ((source, target) for source, targets in self.outgoing.items() for target in targets)
        return self if len(cards) == len(self.cards) else NoteGraph(cards, links)


class NoteGraphs:
    """A part of the vault. An outline is opened once, and a graph is kept until the vault changes."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._revision = -1
        self._facts: dict[bytes, Facts] = {}
        self._graphs: dict[tuple[str, ...], NoteGraph] = {}

    def seen_by(self, caller: Caller) -> NoteGraph:
        with self._lock:
            if self._revision != self._vault.revision:
                self._revision, self._graphs = self._vault.revision, {}
            if caller.excluded_folders not in self._graphs:
                cards = (card for card in self._cards() if caller.sees(card.file.place))
                links = linked_notes(self._vault.store.schema)
                self._graphs[caller.excluded_folders] = NoteGraph(cards, links)
            return self._graphs[caller.excluded_folders]

    def _cards(self) -> list[Card]:
        files = [file for file in self._vault.catalog.all() if file.version.is_note]
        wanted = {file.version.outline for file in files}
        facts = {id: self._facts[id] for id in wanted & self._facts.keys()}
        missing = list(wanted - facts.keys())
        for batch in batched(missing, _OPENED_AT_ONCE):
            outlines = self._vault.store.contents.outlines(batch)
            facts |= {id: _facts_of(outline.note or Note()) for id, outline in outlines.items()}
        self._facts = facts
        return [Card(file, facts[file.version.outline]) for file in files]


def note_graph(context: Context) -> NoteGraph:
    return context.vault.part(NoteGraphs).seen_by(context.caller)


def find_note(context: Context, name: str) -> Card | None:
    """A note by its path, `sym://` id, name, alias or title. None if it may only be waiting to be indexed."""
    name = name.strip().removeprefix("[[").removesuffix("]]").removeprefix("./")
    found = _at_path(context, name) or _answering_to(note_graph(context), fold(name))
    if len(found) > 1:
        choices = ", ".join(symbol_id(card.file.place, "") for card in found[:5])
        raise BadInput(f"{len(found)} notes answer to {name[:200]!r}. Pass one of them, such as: {choices}.")
    if not found and context.vault.indexer.is_ready:
        raise NotFound(f"No note is named {name[:200]!r}. aingle_sources lists the paths.")
    return found[0] if found else None


def _at_path(context: Context, name: str) -> list[Card]:
    """An exact path needs no graph. The vault's own root comes first."""
    for file in files_named(context, name):
        if file.version.is_note:
            outline = context.vault.store.contents.outline(file.version.outline)
            return [Card(file, _facts_of(outline.note or Note()))]
    return []


def _answering_to(graph: NoteGraph, name: str) -> list[Card]:
    whole, by_ending, by_alias, by_title = [], [], [], []
    for card in graph.cards.values():
        path = fold(card.path)
        spellings = path, path.rpartition(".")[0]
        if name in spellings:
            whole.append(card)
        elif name in path and any(spelling.endswith("/" + name) for spelling in spellings):
            by_ending.append(card)
        elif name in map(fold, card.facts.aliases):
            by_alias.append(card)
        elif name == fold(card.facts.title):
            by_title.append(card)
    return whole or by_ending or by_alias or by_title


def _facts_of(note: Note) -> Facts:
    return Facts(note.title, note.aliases, note.tags, note.properties.get("type", []), MAP_PROPERTY in note.properties)
