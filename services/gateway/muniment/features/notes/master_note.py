"""The map of a vault as a note, with wikilinks and citations. Nothing in it comes from a language model."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from muniment.engine.context import Context
from muniment.features.notes.note_graph import MAP_PROPERTY, Card
from muniment.features.notes.orientation import orientation_of
from muniment.features.notes.schemas import CodeOrientation
from muniment.features.notes.vault_map import Survey, survey_of
from muniment.shared.errors import BadInput
from muniment.shared.terminal import one_line

_HUBS = 15
_NOTES_A_TOPIC = 10
_TAGS = 30
_ORPHANS = 30
_MARKUP = re.compile(r"[\\`*_\[\]<>#|$%~=]")
_BREAKS_WIKILINK = re.compile(r"[\[\]#^|<>\x00-\x1f]")


def master_note(context: Context) -> str:
    survey = survey_of(context)
    code = orientation_of(context.snapshot)
    links = sum(survey.degrees.values()) // 2
    summary = f"Notes: {len(survey.graph.cards)}. Links: {links}. Written by `muniment map`, and not kept up to date."
    sections = {
        "Start here": _hubs(survey),
        "Topics": _topics(survey),
        "Code": _code(code) if code else [],
        "Tags": _cut([f"{_plain(tag)}: {len(notes)}" for tag, notes in survey.tagged.items()], _TAGS),
        "Linked with nothing": _cut([_link(survey.graph.cards[note]) for note in survey.orphans], _ORPHANS),
    }
    lines = ["---", "title: Vault map", "tags: [map]", f"{MAP_PROPERTY}: true", "---", "# Vault map", "", summary]
    for heading, content in sections.items():
        if body := "\n".join(content).strip():
            lines += ["", f"## {heading}", "", body]
    return "\n".join(lines) + "\n"


def write_master_note(context: Context, name: str) -> Path:
    """Create the note, whose name is relative to the vault. Nothing is ever overwritten."""
    folder = context.vault.folder
    file = folder / (name if name.lower().endswith(".md") else f"{name}.md")
    if not file.parent.resolve().is_relative_to(folder):
        raise BadInput(f"{file} lies outside the vault. Name a note inside it, such as _maps/Vault.md.")
    text = master_note(context)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError as error:
        raise BadInput(f"{error.filename} exists, and is never overwritten. Choose another name.") from None
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}. Choose another name or folder.") from None
    return file


def _hubs(survey: Survey) -> Iterator[str]:
    graph = survey.graph
    for note in filter(survey.degrees.get, survey.by_degree[:_HUBS]):
        card = graph.cards[note]
        counts = f"{len(graph.incoming[note])} in, {len(graph.outgoing[note])} out"
        yield f"- {_link(card)}: {counts}. Receipt `{card.file.action.hex()}`"


def _topics(survey: Survey) -> Iterator[str]:
    for label, notes in survey.topics:
        yield from (f"### {_plain(label)}", "")
        yield from _cut([_link(survey.graph.cards[note]) for note in notes], _NOTES_A_TOPIC)
        yield ""


def _code(code: CodeOrientation) -> Iterator[str]:
    parts = {
        "Packages": [f"{_span(p.path)} in {p.source_id}: files {p.files}, symbols {p.symbols}" for p in code.packages],
        "Entry points": [_span(id) for id in code.entry_points],
        "Most used": [f"{_span(s.id)}, lines {s.lines}: files using it {s.used_by_files}" for s in code.most_used],
    }
    for heading, items in parts.items():
        if items:
            yield from (f"### {heading}", "", *_cut(items, len(items)), "")


def _cut(items: list[str], most: int) -> list[str]:
    more = [f"and {len(items) - most} more"] if len(items) > most else []
    return [f"- {item}" for item in items[:most] + more]


def _link(card: Card) -> str:
    if _BREAKS_WIKILINK.search(card.path):
        return f"[{_plain(card.title)}]({quote(card.path)})"
    target, title = card.path.removesuffix(".md"), " ".join(_BREAKS_WIKILINK.sub(" ", card.title).split())
    return f"[[{target}]]" if title in ("", target) else f"[[{target}|{title}]]"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _span(text: str) -> str:
    return f"`{one_line(text).replace('`', '')}`"
