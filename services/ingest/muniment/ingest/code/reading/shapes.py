"""How a file's calls are written, and how its functions may be called.

Only a review asks for this, and only of the few files around a changed signature, so it is not stored.
"""

from enum import Enum
from typing import NamedTuple

from msgspec import Struct

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.expressions import Expression


class CallShape(NamedTuple):
    callee: Expression
    line: int
    positions: int
    """How many arguments it passes by position."""
    keywords: tuple[str, ...]
    has_spread: bool


class Gathering(Enum):
    """Whether a type's constructor is made from its fields."""

    NONE = "none"
    OWN = "own"
    """It is, but an heir's fields are not added unless the heir says so too."""
    HEIRS = "heirs"
    """It is, and so are those of its heirs."""
    KEYWORDS = "keywords"
    """Like `HEIRS`, but it takes only keywords, and ignores those that it does not know."""
    REFUSED = "refused"
    """The type turns that off."""


class Fields(NamedTuple):
    gathering: Gathering
    parameters: tuple[Parameter, ...]


class Shapes(Struct):
    """A reader that is given one of these fills it, and keeps the `parameters` of every function."""

    calls: list[CallShape] = []
    with_receiver: set[str] = set()
    """The keys of the methods that can also be called on their type, with the instance as first argument."""
    fields: dict[str, Fields] = {}
    """By the key of a type, in a language where constructors can be made from fields."""
