"""What the web app's pages read. Files and symbols go by their ids here, and each list has its true total.

Each imports its work when first called, since a command that only indexes needs none of it.
"""

from typing import Annotated, get_args

from msgspec import Meta

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, operation
from muniment.features.browse.elements import Runs
from muniment.features.browse.results import FactPage, FileText, Found, Kind, NoteLinks, SymbolPage

Limit = Annotated[int, Meta(ge=1, le=1_000_000, description="List up to this many of each kind.")]
Name = Annotated[str, Meta(min_length=1, max_length=4000)]


class Find(Arguments):
    text: Annotated[str, Meta(max_length=200, description="Part of a name.")]
    kinds: tuple[Kind, ...] = get_args(Kind)
    limit: Limit = 6


class OneThing(Arguments):
    id: Name


class Listed(OneThing):
    limit: Limit = 100


class FileView(OneThing):
    rendered: Annotated[bool, Meta(description="Give a note as it is meant to be read, and not as lines.")] = False


@operation("browse_find", grant=Grant.READ)
def browse_find(context: Context, asked: Find) -> Found:
    """Symbols, files, routes and notes, by part of a name."""
    from muniment.features.browse.finding import find

    return find(context, asked.text, asked.kinds, asked.limit)


@operation("browse_file", grant=Grant.READ)
def browse_file(context: Context, asked: FileView) -> FileText:
    """A file's text with its credentials masked, and its outline."""
    from muniment.features.browse.file_text import text_of_file

    return text_of_file(context, asked.id, asked.rendered)


@operation("browse_colours", grant=Grant.READ)
def browse_colours(context: Context, asked: OneThing) -> list[Runs]:
    """A file's lines, highlighted. It takes longer than the text, so a page asks for it second."""
    from muniment.features.browse.file_text import colours_of_file

    return colours_of_file(context, asked.id)


@operation("browse_symbol", grant=Grant.READ)
def browse_symbol(context: Context, asked: Listed) -> SymbolPage:
    """What `code_impact` knows of a symbol or a file, with calls, other uses and imports apart."""
    from muniment.features.browse.symbol import symbol_page

    return symbol_page(context, asked.id, asked.limit)


@operation("browse_note", grant=Grant.READ)
def browse_note(context: Context, asked: Listed) -> NoteLinks:
    """A note's links in both directions, and the notes that are near it in meaning."""
    from muniment.features.browse.note_links import note_links

    return note_links(context, asked.id, asked.limit)


@operation("browse_fact", grant=Grant.SETTINGS)
def browse_fact(context: Context, asked: OneThing) -> FactPage:
    """An approved decision or other fact, with the code that it names."""
    from muniment.features.browse.fact import fact_page

    return fact_page(context, asked.id)
