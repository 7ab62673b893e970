"""A note's links and neighbours, each with its id and its title."""

from muniment.engine.context import Context
from muniment.engine.naming import files_named
from muniment.engine.registry import catch_up_briefly
from muniment.features.browse.results import LinkedNote, Listing, NoteLinks
from muniment.features.notes.backlinks import describe_backlinks, links_of
from muniment.features.notes.neighbours import neighbours_of
from muniment.features.notes.note_graph import find_note, note_graph
from muniment.graph.catalog import File
from muniment.shared.errors import NotFound
from muniment.shared.links import symbol_id

_NEIGHBOURS = 8


def note_links(context: Context, name: str, limit: int) -> NoteLinks:
    catch_up_briefly(context)
    try:
        card = find_note(context, name)
    except NotFound:
        raise NotFound("This note is not in the index. It may have been moved or deleted.") from None
    if card is None:
        raise NotFound("This note has not been indexed yet.")
    id, cards, links = (
        symbol_id(card.file.place, ""),
        note_graph(context, with_maps=True).cards,
        links_of(context, card),
    )

    def linked(file: File, lines: str = "", text: str = "") -> LinkedNote:
        title = cards[file.id].title if file.id in cards else file.place.path.rpartition("/")[2]
        return LinkedNote(symbol_id(file.place, ""), title, lines, text)

    def listing(files: list[File]) -> Listing[LinkedNote]:
        return Listing(list(map(linked, files[:limit])), len(files))

    quoted = zip(links.linking, describe_backlinks(context, card, links.linking[:limit], links.lines), strict=False)
    near = neighbours_of(context, id, _NEIGHBOURS).neighbors
    return NoteLinks(
        id=id,
        title=card.title,
        backlinks=Listing([linked(file, each.lines, each.context) for file, each in quoted], len(links.linking)),
        outgoing=listing(links.outgoing),
        unlinked=listing(links.unlinked),
        near=[linked(file, each.lines) for each in near for file in files_named(context, each.path)[:1]],
        index=context.index_state(),
    )
