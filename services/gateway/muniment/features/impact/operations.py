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
    all_tests: Annotated[bool, Meta(description="Also list the tests that are unlikely to run it.")] = False
    cursor: Cursor = ""


@operation("code_impact", endpoint=Endpoint.CODE, grant=Grant.READ)
def impact(context: Context, arguments: ImpactOf) -> Impact:
    """Before changing a symbol: who calls it, which routes and commands reach it, which tests run it, which lines
    mention it without an edge, and which decisions govern it."""
    require_at_most("depth", arguments.depth, context.settings.max_depth)
    return impact_of(context, arguments.target, arguments.depth, arguments.cursor, arguments.all_tests)
