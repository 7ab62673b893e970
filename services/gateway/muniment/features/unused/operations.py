"""The operation behind `muniment unused`."""

from typing import Literal

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, operation
from muniment.features.unused.results import Unused


class UnusedIn(Arguments):
    project: Literal["auto", "application", "library"] = "auto"


@operation("code_unused", grant=Grant.OWNER)
def code_unused(context: Context, arguments: UnusedIn) -> Unused:
    """The functions and types that nothing reaches. Only the owner may ask, since a hidden folder may hold the use."""
    from muniment.features.unused.unused import find_unused  # Commands that only index need no numpy.

    return find_unused(context, arguments.project)
