"""The tool that reads the past of a symbol, a file or a folder."""

from typing import Annotated

from msgspec import Meta

from muniment.engine.answers import Cursor
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.history.symbol_history import SymbolHistory, history_of


class HistoryOf(Arguments):
    target: Annotated[str, Meta(min_length=1, description="A symbol, a file or a folder. It may be long gone.")]
    since: Annotated[str, Meta(description="A date, a length of time such as 2 weeks, or a git revision.")] = ""
    cursor: Cursor = ""


@operation("code_history", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_history(context: Context, arguments: HistoryOf) -> SymbolHistory:
    """When a symbol was defined, changed, renamed or removed, in which commits, and the decision behind it. For a
    folder, which symbols changed.
    """
    return history_of(context, arguments.target, arguments.since, arguments.cursor)
