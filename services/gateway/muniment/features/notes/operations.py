"""The tools that read how notes hang together. Each imports its work when first called, as numpy loads slowly."""

from typing import Annotated

from msgspec import Meta, field

from muniment.engine.answers import Cursor, require_at_most
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.notes.schemas import Backlinks, NoteContext, NotePath, VaultMap

_MOST_HOPS = 6

NoteName = Annotated[str, Meta(min_length=1, max_length=1000, description="A note's path, name or alias.")]


class BacklinksOf(Arguments):
    note: NoteName
    cursor: Cursor = ""


class MapPart(Arguments):
    list: Annotated[str, Meta(description="One list in full: orphans, skills, tags, tag:NAME or topic:ID.")] = ""
    cursor: Cursor = ""


class DrawnMap(Arguments):
    limit: Annotated[int, Meta(ge=1)] = 100


class ContextOf(Arguments):
    note: NoteName
    limit: Annotated[int, Meta(ge=1)] = 8


class PathBetween(Arguments):
    start: NoteName = field(name="from")
    to: NoteName
    max_hops: Annotated[int, Meta(ge=1, description=f"At most {_MOST_HOPS}.")] = 4


class WriteMap(Arguments):
    note: Annotated[str, Meta(min_length=1)]


@operation("aingle_backlinks", endpoint=Endpoint.NOTES, grant=Grant.READ)
def backlinks(context: Context, arguments: BacklinksOf) -> Backlinks:
    """The notes that link to a note, those it links to, and those that name it without a link."""
    from muniment.features.notes.backlinks import backlinks_of

    return backlinks_of(context, arguments.note, arguments.cursor)


@operation("aingle_vault_map", endpoint=Endpoint.NOTES, grant=Grant.READ)
def vault_map(context: Context, arguments: MapPart) -> VaultMap:
    """Get your bearings in a vault: its hub notes, topics, tags and orphans, and the layout of its code."""
    from muniment.features.notes.vault_map import map_of

    return map_of(context, arguments.list, arguments.cursor)


@operation("vault_map_for_browser", grant=Grant.READ)
def vault_map_for_browser(context: Context, arguments: DrawnMap) -> VaultMap:
    """The vault map, with a graph that need not fit in an agent's answer."""
    from muniment.features.notes.vault_map import drawn_map

    return drawn_map(context, arguments.limit)


@operation("aingle_note_context", endpoint=Endpoint.NOTES, grant=Grant.READ)
def note_context(context: Context, arguments: ContextOf) -> NoteContext:
    """The notes nearest in meaning to a note, linked or not, each with its closest passage."""
    from muniment.features.notes.neighbours import neighbours_of

    require_at_most("limit", arguments.limit, context.settings.max_k)
    return neighbours_of(context, arguments.note, arguments.limit)


@operation("aingle_path", endpoint=Endpoint.NOTES, grant=Grant.READ)
def path(context: Context, arguments: PathBetween) -> NotePath:
    """How two notes connect: the shortest chain of links, or else one that also steps by meaning."""
    from muniment.features.notes.paths import path_between

    return path_between(context, arguments.start, arguments.to, min(arguments.max_hops, _MOST_HOPS))


@operation("map_note", grant=Grant.OWNER)
def map_note(context: Context, _: Arguments) -> str:
    """The vault's map as Markdown."""
    from muniment.features.notes.master_note import master_note

    return master_note(context)


@operation("map_write", grant=Grant.OWNER)
def map_write(context: Context, arguments: WriteMap) -> WriteMap:
    """Save the vault's map as a new note in the vault."""
    from muniment.features.notes.master_note import write_master_note

    return WriteMap(str(write_master_note(context, arguments.note)))
