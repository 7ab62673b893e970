"""What points at a note, what it points at, and who names it without a link."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from msgspec import Struct

from muniment.core.answers import fitting, line_span, offset_of
from muniment.core.context import Context, IndexState
from muniment.core.notes.note_graph import Card, find_note
from muniment.core.notes.texts import notes_with_words, passages_of
from muniment.graph.catalog import File
from muniment.ingest.notes.note_names import fold
from muniment.shared.links import Predicate
from muniment.shared.outline import Passage

_CONTEXT_CHARS = 200
_SMALLEST_BACKLINK_BYTES = 120
_SHORTEST_NAME = 3
_MOST_NAMES = 8
_MOST_CHECKED = 300
_NOT_PROSE = re.compile(r"```[\s\S]*?```|`[^`\n]*`|\[\[[^\[\]\n]*\]\]|\]\([^()\n]*\)|://\S*")
_WORD_CHARACTER = r"[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
"""Leaves out the scripts that put no space after a name."""


class Backlink(Struct, omit_defaults=True):
    path: str
    context: str
    provenance_anchor: str
    lines: str
    source_id: str = ""
    """Given when it lies in another root than the note."""


class Backlinks(Struct, kw_only=True):
    note: str
    backlinks: list[Backlink] = []
    outgoing: list[str] = []
    unlinked: list[str] = []
    totals: dict[str, int] = {}
    unlinked_is_complete: bool = True
    """False when the name is so common that only the likeliest notes were checked."""
    cursor: str | None = None
    index: IndexState


def backlinks_of(context: Context, name: str, cursor: str) -> Backlinks:
    card = find_note(context, name)
    if card is None:
        return Backlinks(note=name, index=context.index_state())
    edges, note = context.vault.store.edges, card.file.id
    first_lines: dict[int, int] = {}
    for edge in sorted(edges.into([note], [Predicate.LINKS_TO]), key=lambda edge: edge.line):
        first_lines.setdefault(edge.file, edge.line)
    linking = _visible(context, first_lines)
    outgoing = _visible(context, {edge.target for edge in edges.from_files([note], [Predicate.LINKS_TO])})
    unlinked, is_complete = _unlinked(context, card, {note, *first_lines})

    # The three lists share one cursor, and each page takes the same number from each.
    start, budget = offset_of(cursor), context.settings.max_answer_bytes - 1000
    paths = [[file.place.path for file in files[start:]] for files in (outgoing, unlinked)]
    sources = linking[start : start + budget // _SMALLEST_BACKLINK_BYTES + 1]
    rows = fitting(zip_longest(_describe(context, card, sources, first_lines), *paths), budget)
    end = start + max(len(rows), 1)
    totals = {"backlinks": len(linking), "outgoing": len(outgoing), "unlinked": len(unlinked)}
    return Backlinks(
        note=card.path,
        backlinks=[backlink for backlink, _, _ in rows if backlink],
        outgoing=paths[0][: end - start],
        unlinked=paths[1][: end - start],
        totals=totals,
        unlinked_is_complete=is_complete,
        cursor=str(end) if end < max(totals.values()) else None,
        index=context.index_state(),
    )


def _visible(context: Context, ids: Iterable[int]) -> list[File]:
    return sorted(filter(None, map(context.file, ids)), key=lambda file: file.place)


def _describe(context: Context, card: Card, files: list[File], lines: dict[int, int]) -> Iterator[Backlink]:
    passages = passages_of(context, files)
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


def _unlinked(context: Context, card: Card, linked: set[int]) -> tuple[list[File], bool]:
    """The notes that have the name, the title or an alias in their prose, and whether all were checked."""
    spellings = dict.fromkeys(map(fold, (card.name, card.title, *card.facts.aliases)))
    names = list(islice((name for name in spellings if len(name.encode()) >= _SHORTEST_NAME), _MOST_NAMES))
    candidates = [id for id in notes_with_words(context, names) if id not in linked]
    files = _visible(context, candidates[:_MOST_CHECKED])
    alternatives = "|".join(r"\s+".join(map(re.escape, name.split())) for name in names)
    mention = re.compile(rf"(?<!{_WORD_CHARACTER})(?:{alternatives})(?!{_WORD_CHARACTER})")
    passages = passages_of(context, files)

    def names_it(passage: Passage) -> bool:
        text = fold(passage.text)
        return any(name.split()[0] in text for name in names) and bool(mention.search(_NOT_PROSE.sub(" ", text)))

    return [file for file in files if any(map(names_it, passages[file.id]))], len(candidates) <= _MOST_CHECKED
