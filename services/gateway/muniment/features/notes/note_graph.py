"""A vault's notes and the links between them, held in memory as each caller may see them."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from immutables import Map

from muniment.engine.context import Context
from muniment.engine.naming import files_named
from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.views import incremental_view, kept
from muniment.graph.catalog import File
from muniment.graph.vault.overview import linked_notes
from muniment.ingest.notes.note_names import fold
from muniment.shared.batches import batched
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.links import symbol_id
from muniment.shared.notes import Note
from muniment.shared.outline import Outline

MAP_PROPERTY = "muniment_map"
"""Marks a note that was generated from the map, and so is no part of it."""

_OPENED_AT_ONCE = 500


class NoteLabels(NamedTuple):
    """What is kept of an outline."""

    title: str
    aliases: list[str]
    tags: list[str]
    types: list[str]


class Card(NamedTuple):
    file: File
    labels: NoteLabels
    is_map: bool
    spellings: str
    """Every name that it answers to occurs in this."""

    @property
    def path(self) -> str:
        return self.file.place.path

    @property
    def name(self) -> str:
        return posixpath.splitext(posixpath.basename(self.path))[0]

    @property
    def title(self) -> str:
        return self.labels.title or self.name


@dataclass(eq=False)
class NoteGraph:
    """Never changed once made. Notes go by their files' ids, and every collection is in the order of their places."""

    cards: dict[int, Card] = field(default_factory=dict)
    outgoing: dict[int, list[int]] = field(default_factory=dict)
    incoming: dict[int, list[int]] = field(default_factory=dict)

    def linked_with(self, note: int) -> list[int]:
        return list(dict.fromkeys(self.outgoing[note] + self.incoming[note]))

    def changed(self, cards: Mapping[int, Card | None], links: Mapping[int, list[int]]) -> "NoteGraph":
        """With these notes as they are now, where None removes one. `links` has those of all the vault's notes."""
        come_or_gone = {id for id, card in cards.items() if (id in self.cards) != bool(card)}
        merged = self.cards | {id: card for id, card in cards.items() if card}
        sources = {id for id in cards if id in merged}
        if come_or_gone:
            remaining = (card for id, card in merged.items() if cards.get(id, card))
            merged = {card.file.id: card for card in sorted(remaining, key=lambda card: card.file.place)}
            sources.update(id for id, targets in links.items() if not come_or_gone.isdisjoint(targets))
        graph = NoteGraph(merged, self.outgoing.copy(), self.incoming.copy())
        graph._relink({id: links.get(id, []) if id in merged else [] for id in sources}, come_or_gone)
        return graph

    def _relink(self, links: Mapping[int, list[int]], come_or_gone: set[int]) -> None:
        """Lists are replaced and never changed, as the earlier graph shares them."""
        toggled: dict[int, list[int]] = {id: [] for id in come_or_gone}
        for source, targets in links.items():
            before, self.outgoing[source] = self.outgoing.get(source, []), self._in_order(targets)
            for target in set(before).symmetric_difference(self.outgoing[source]):
                toggled.setdefault(target, []).append(source)
        for target, sources in toggled.items():
            self.incoming[target] = self._in_order(set(sources).symmetric_difference(self.incoming.get(target, ())))
        for id in (links.keys() | toggled.keys()) - self.cards.keys():
            self.outgoing.pop(id, None)
            self.incoming.pop(id, None)

    def _in_order(self, notes: Iterable[int]) -> list[int]:
        return sorted(filter(self.cards.__contains__, notes), key=lambda note: self.cards[note].file.version.place)


class _Graphs(NamedTuple):
    links: Map[int, list[int]] = Map()
    with_maps: NoteGraph = NoteGraph()
    without_maps: NoteGraph = with_maps


@kept
@incremental_view
def note_graphs(snapshot: Snapshot, changes: Changes, previous: _Graphs | None) -> _Graphs:
    """A change costs the notes that it touches, and one to code alone makes no new graph."""
    earlier = previous or _Graphs()
    known = earlier.with_maps.cards
    cards: dict[int, Card | None] = {id: None for id in changes.files if id in known}
    cards.update(_read(snapshot, changes.notes))
    relinked = [id for id in changes.relinked if id in known or id in cards]
    found = linked_notes(snapshot.store.schema, relinked) if relinked else {}
    links = {id: found.get(id, []) for id in relinked if found.get(id, []) != earlier.links.get(id, [])}
    if not (cards := {id: known.get(id) for id in links} | cards):
        return earlier
    all_links = earlier.links.update(links)
    with_maps = earlier.with_maps.changed(cards, all_links)
    others = {id: None if card and card.is_map else card for id, card in cards.items()}
    has_maps = earlier.without_maps is not earlier.with_maps or others != cards
    return _Graphs(all_links, with_maps, earlier.without_maps.changed(others, all_links) if has_maps else with_maps)


def _read(snapshot: Snapshot, files: list[File]) -> Iterator[tuple[int, Card]]:
    for batch in batched(files, _OPENED_AT_ONCE):
        outlines = snapshot.store.contents.outlines({file.version.outline for file in batch})
        yield from ((file.id, _card_of(file, outlines[file.version.outline])) for file in batch)


def note_graph(context: Context, *, with_maps: bool) -> NoteGraph:
    """A map links to everything, which would make it the hub of the vault and every path two hops long."""
    graphs = note_graphs(context.snapshot)
    return graphs.with_maps if with_maps else graphs.without_maps


def find_note(context: Context, name: str) -> Card | None:
    """A note by its path, `sym://` id, name, alias or title. None if it may only be waiting to be indexed."""
    name = name.strip().removeprefix("[[").removesuffix("]]").removeprefix("./")
    found = _at_path(context, name) or answering_to(note_graph(context, with_maps=True), fold(name))
    if len(found) > 1:
        choices = ", ".join(symbol_id(card.file.place, "") for card in found[:5])
        raise BadInput(f"{len(found)} notes answer to {name[:200]!r}. Pass one of them, such as: {choices}.")
    if not found and context.is_ready:
        raise NotFound(f"No note is named {name[:200]!r}. aingle_sources lists the paths.")
    return found[0] if found else None


def _at_path(context: Context, name: str) -> list[Card]:
    """An exact path needs no graph. The vault's own root comes first."""
    for file in files_named(context, name):
        if file.version.is_note:
            return [_card_of(file, context.vault.store.contents.outline(file.version.outline))]
    return []


def answering_to(graph: NoteGraph, name: str) -> list[Card]:
    """`name` is folded."""
    whole, by_ending, by_alias, by_title = [], [], [], []
    for card in [card for card in graph.cards.values() if name in card.spellings]:
        path = fold(card.path)
        spellings = path, path.rpartition(".")[0]
        if name in spellings:
            whole.append(card)
        elif name in path and any(spelling.endswith("/" + name) for spelling in spellings):
            by_ending.append(card)
        elif name in map(fold, card.labels.aliases):
            by_alias.append(card)
        elif name == fold(card.labels.title):
            by_title.append(card)
    return whole or by_ending or by_alias or by_title


def _card_of(file: File, outline: Outline) -> Card:
    note, path = outline.note or Note(), file.place.path
    labels = NoteLabels(note.title, note.aliases, note.tags, note.properties.get("type", []))
    is_map = MAP_PROPERTY in note.properties or path.startswith("_maps/")
    return Card(file, labels, is_map, fold("\n".join([path, note.title, *note.aliases])))
