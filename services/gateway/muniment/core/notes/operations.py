"""The tools that read how notes hang together."""

from typing import Annotated

from msgspec import Meta

from muniment.core.answers import Cursor
from muniment.core.context import Context, Grant
from muniment.core.notes.backlinks import Backlinks, backlinks_of
from muniment.core.registry import Arguments, Endpoint, operation

NoteName = Annotated[str, Meta(min_length=1, max_length=1000, description="A note's path, name or alias.")]


class BacklinksOf(Arguments):
    note: NoteName
    cursor: Cursor = ""


@operation("aingle_backlinks", endpoint=Endpoint.NOTES, grant=Grant.READ)
def backlinks(context: Context, arguments: BacklinksOf) -> Backlinks:
    """The notes that link to a note, those it links to, and those that name it without a link."""
    return backlinks_of(context, arguments.note, arguments.cursor)
