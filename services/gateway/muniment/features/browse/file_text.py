"""A file as its page shows it: its lines or its rendered text, and its outline."""

import os
import posixpath
from collections.abc import Iterator
from itertools import groupby

from muniment.engine.context import Context
from muniment.engine.naming import files_named
from muniment.engine.registry import catch_up_briefly
from muniment.features.browse.elements import WEB_ADDRESS, Element, Runs
from muniment.features.browse.jobs import ColourLines, ReadLines, RenderNote
from muniment.features.browse.results import FileText, Heading
from muniment.features.notes.note_graph import NoteGraph, answering_to, note_graph
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.notes.catalog import DOCUMENT_READERS
from muniment.ingest.notes.note_names import fold
from muniment.shared.errors import NotFound
from muniment.shared.links import Place, symbol_id
from muniment.shared.outline import Outline


def text_of_file(context: Context, id: str, is_rendered: bool) -> FileText:
    file = _file(context, id)
    version, contents = file.version, context.store.contents
    outline = contents.outline(version.outline)
    text = FileText(
        id=symbol_id(file.place, ""),
        is_note=version.is_note,
        is_code=bool(version.symbol_count) or is_code_reader(version.reader),
        provenance_anchor=file.action.hex(),
        outline=sorted(_headings(file, outline), key=lambda heading: heading.line),
    )
    if is_rendered and version.is_note:
        text.rendered, text.limits = context.vault.jobs.ask(RenderNote(version, _location(context, file)))
        _resolve_links(context, file, text.rendered)
    else:
        text.lines, text.limits = context.vault.jobs.ask(ReadLines(version, _location(context, file)))
    if version.is_note and version.reader in DOCUMENT_READERS:
        by_part = groupby(contents.passages_of([file])[file.id], key=lambda passage: passage.part)
        text.parts = {next(passages).start: part for part, passages in by_part if part}
        text.limits.append("This is the text that was read from the document, and not its bytes.")
    text.limits += [f"Partly read: {each}." for each in outline.problems]
    return text


def colours_of_file(context: Context, id: str) -> list[Runs]:
    file = _file(context, id)
    if file.version.is_note and file.version.reader in DOCUMENT_READERS:
        return []
    return context.vault.jobs.ask(ColourLines(file.version, _location(context, file)))


def _file(context: Context, id: str) -> File:
    catch_up_briefly(context)
    for file in files_named(context, id):
        return file
    reason = "It may have been moved or deleted" if context.is_ready else "The vault is still being indexed"
    raise NotFound(f"This file is not in the index. {reason}, or a rule may leave it out: `muniment why` tells.")


def _location(context: Context, file: File) -> bytes:
    folders = {root.source: root.folder for root in context.snapshot.earlier_roots + context.snapshot.roots}
    return os.fsencode(os.path.join(folders.get(file.place.source, ""), file.place.path))


def _headings(file: File, outline: Outline) -> Iterator[Heading]:
    for section in outline.note.sections if outline.note else ():
        if section.headings:
            yield Heading(section.headings[-1], section.start, len(section.headings) - 1)
    for symbol in outline.symbols:
        depth = symbol.qualified_name.removesuffix(symbol.name).count(".")
        yield Heading(symbol.name, symbol.start, depth, symbol_id(file.place, symbol.key))


def _resolve_links(context: Context, note: File, content: list[Element | str]) -> None:
    """The linker has already said which notes this one links to, so a name is only looked for among those."""
    graph = note_graph(context, with_maps=True)
    linked = NoteGraph({id: graph.cards[id] for id in graph.outgoing.get(note.id, ())})
    source, folder = note.place.source, posixpath.dirname(note.place.path)

    def resolve(target: str) -> File | None:
        beside = context.snapshot.at(Place(source, posixpath.normpath(posixpath.join(folder, target)).lstrip("/")))
        name = fold(posixpath.normpath(target).lstrip("./"))
        named = (card.file for card in answering_to(linked, name))
        return beside or next(named, None) or context.snapshot.at(Place(source, target))

    for link in _links(content):
        if not WEB_ADDRESS.match(link.target):
            file = resolve(link.target) if link.target else note
            link.target = symbol_id(file.place, "") if file else ""


def _links(content: list[Element | str]) -> Iterator[Element]:
    for element in content:
        if isinstance(element, Element):
            yield from [element] if element.tag == "link" else ()
            yield from _links(element.children)
