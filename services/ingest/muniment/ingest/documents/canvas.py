"""Read an Obsidian canvas, a card to a line. A card that shows a file is a link to it."""

import re

from msgspec import Struct

from muniment.ingest.documents.document import Document, as_one_line
from muniment.ingest.documents.json_lines import LineFinder, decode_json

_NAMING_CHARS = 40


class _Item(Struct):
    """A card, a group or an arrow. A plugin may leave any field out."""

    type: str = "arrow"
    text: str | None = None
    file: str | None = None
    subpath: str | None = None
    url: str | None = None
    label: str | None = None


class _Canvas(Struct):
    nodes: list[_Item] = []
    edges: list[_Item] = []


def read_canvas(text: str) -> Document:
    canvas, document = decode_json(text, _Canvas, "canvas"), Document()
    placed = []
    for items in canvas.nodes, canvas.edges:
        finder = LineFinder(text)
        for item in items:
            if key := next((key for key in ("text", "file", "url", "label") if getattr(item, key)), None):
                placed.append((finder.line_of(key, getattr(item, key)), item))
    for line, item in sorted(placed, key=lambda pair: pair[0]):
        shown = f"![[{item.file}{item.subpath or ''}]]" if item.file else item.text or item.url or item.label or ""
        # A card has no name, so people know it by how it begins.
        opening = as_one_line(item.file or shown.strip().partition("\n")[0].lstrip("# "))
        name = opening[:_NAMING_CHARS] + "…" * (len(opening) > _NAMING_CHARS)
        kind = item.type if item.type in ("group", "arrow") else "card"
        document.markdown.append(document.add_part(f"{kind} “{name}”", [_flattened(shown)], line))
    return document


def _flattened(markdown: str) -> str:
    """On one line, an opening heading would take the whole card with it."""
    return re.sub(r"^#+ ", "", as_one_line(markdown))
