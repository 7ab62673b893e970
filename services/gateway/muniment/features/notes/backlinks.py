"""What points at a note, what it points at, and who names it without a link."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from muniment.engine.answers import fitting, line_span, offset_of
from muniment.engine.context import Context
from muniment.engine.naming import name_of
from muniment.features.notes.note_graph import Card, find_note
from muniment.features.notes.schemas import Backlink, Backlinks
from muniment.features.notes.texts import notes_naming
from muniment.graph.catalog import File
from muniment.shared.outline import Passage

_CONTEXT_CHARS = 200
_SMALLEST_BACKLINK_BYTES = 120
_SHORTEST_NAME = 3
_MOST_NAMES = 8


class Links(NamedTuple):
    linking: list[File]
    lines: dict[int, int]
    """Where each of those first links to the note."""
    outgoing: list[File]
    unlinked: list[File]


def links_of(context: Context, card: Card) -> Links:
    edges, note = context.vault.store.edges, card.file.id
    first_lines: dict[int, int] = {}
    for edge in sorted(edges.links_into([note]), key=lambda edge: edge.line):
        first_lines.setdefault(edge.file, edge.line)
    outgoing = _visible(context, {edge.target for edge in edges.links_from(note)})
    unlinked = _visible(context, _naming(context, card) - {note, *first_lines})
    return Links(_visible(context, first_lines), first_lines, outgoing, unlinked)


def backlinks_of(context: Context, name: str, cursor: str) -> Backlinks:
    card = find_note(context, name)
    if card is None:
        return Backlinks(note=name, index=context.index_state())
    linking, first_lines, outgoing, unlinked = links_of(context, card)

    # The three lists share one cursor, and each page takes the same number from each.
    start, budget = offset_of(cursor), context.settings.max_answer_bytes - 1000
    paths = [[name_of(context, file.place) for file in files[start:]] for files in (outgoing, unlinked)]
    sources = linking[start : start + budget // _SMALLEST_BACKLINK_BYTES + 1]
    rows = fitting(zip_longest(describe_backlinks(context, card, sources, first_lines), *paths), budget)
    end = start + max(len(rows), 1)
    totals = {"backlinks": len(linking), "outgoing": len(outgoing), "unlinked": len(unlinked)}
    return Backlinks(
        note=name_of(context, card.file.place),
        backlinks=[backlink for backlink, *_ in rows if isinstance(backlink, Backlink)],
        outgoing=paths[0][: end - start],
        unlinked=paths[1][: end - start],
        totals=totals,
        cursor=str(end) if end < max(totals.values()) else None,
        index=context.index_state(),
    )


def _visible(context: Context, ids: Iterable[int]) -> list[File]:
    return sorted(filter(None, map(context.file, ids)), key=lambda file: file.place)


def describe_backlinks(context: Context, card: Card, files: list[File], lines: dict[int, int]) -> Iterator[Backlink]:
    passages = context.vault.store.contents.passages_of(files)
    for file in files:
        line, source = lines[file.id], file.place.source
        text = _around(card.name, _line_in(passages[file.id], line, card.name))
        other_root = "" if source == card.file.place.source else source
        yield Backlink(file.place.path, text, file.action.hex(), line_span(line, line), other_root)


def _line_in(passages: list[Passage], line: int, name: str) -> str:
    """A very long line is cut into several passages, of which the one with the name is wanted."""
    pieces = [text for p in passages if p.start <= line <= p.end for text in p.text.split("\n")[line - p.start :][:1]]
    return max(pieces, key=lambda piece: name.lower() in piece.lower(), default="").strip()


def _around(name: str, line: str) -> str:
    start = max(min(line.lower().find(name.lower()) - _CONTEXT_CHARS // 2, len(line) - _CONTEXT_CHARS), 0)
    return line[start : start + _CONTEXT_CHARS]


def _naming(context: Context, card: Card) -> set[int]:
    names = [
        name for name in (card.name, card.title, *card.labels.aliases) if len(name.strip().encode()) >= _SHORTEST_NAME
    ]
    return notes_naming(context, names[:_MOST_NAMES])
