"""The tool that reads a symbol's past."""

from typing import Annotated

from msgspec import Meta

from muniment.core.answers import Cursor
from muniment.core.context import Context, Grant
from muniment.core.history.symbol_history import SymbolHistory, history_of
from muniment.core.registry import Arguments, Endpoint, operation


class HistoryOf(Arguments):
    target: Annotated[str, Meta(min_length=1, description="A symbol's id or name, or a path. It may be long gone.")]
    cursor: Cursor = ""


@operation("code_history", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_history(context: Context, arguments: HistoryOf) -> SymbolHistory:
    """When a symbol was defined, changed, renamed or removed, in which commits, and the decision behind it."""
    return history_of(context, arguments.target, arguments.cursor)
