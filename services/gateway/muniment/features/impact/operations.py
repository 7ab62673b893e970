"""The tool that says what a change can break."""

from typing import Annotated

from msgspec import Meta

from muniment.engine.answers import Cursor, require_at_most
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.impact.impact import Impact, impact_of


class ImpactOf(Arguments):
    target: Annotated[
        str, Meta(min_length=1, description="A symbol id, a name that only one symbol has, or a file's path.")
    ]
    depth: Annotated[int, Meta(ge=1)] = 3
    cursor: Cursor = ""


@operation("code_impact", endpoint=Endpoint.CODE, grant=Grant.READ)
def impact(context: Context, arguments: ImpactOf) -> Impact:
    """Before changing a symbol: who calls it, which tests reach it, and which decisions govern it."""
    require_at_most("depth", arguments.depth, context.settings.max_depth)
    return impact_of(context, arguments.target, arguments.depth, arguments.cursor)
