"""The tool that an agent starts with. It imports its work when first called, as search's libraries load slowly."""

from typing import Annotated

from msgspec import Meta

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation

DEFAULT_BYTES = 16_000
LEAST_BYTES = 2000


class Explore(Arguments):
    question: Annotated[
        str, Meta(min_length=1, description="A task, a bug report, a stack trace, a route, names, or path:10-80.")
    ]
    max_bytes: Annotated[int, Meta(ge=LEAST_BYTES, description="The size of the answer.")] = DEFAULT_BYTES


@operation("code_explore", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_explore(context: Context, arguments: Explore) -> str:
    """Start here, before grep or reading files. Gives the numbered source that a task needs, with its entry points,
    tests, decisions and last commits. One name gives its code and callers, and two the paths between them.
    """
    from muniment.features.explore.exploring import explore

    return explore(context, arguments.question, arguments.max_bytes)
