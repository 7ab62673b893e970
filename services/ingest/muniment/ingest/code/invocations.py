"""The places where code may be speaking to a framework, with their arguments as they are written.

Ordinary sites keep only the types of values. An invocation is *quoted*: its strings, lists and labels survive, since a
framework goes by them. What an invocation means is not known here, but in `wiring`.
"""

from enum import IntEnum

from msgspec import Struct

from muniment.ingest.code.expressions import Attribute, Call, Expression, Keyword, Local


class Shape(IntEnum):
    """How an invocation is written. A framework's description calls these by their names in lower case."""

    CALL = 0
    DECORATOR = 1
    """Also an annotation or an attribute. Its source is the symbol that it is written on."""
    VARIABLE = 2
    """A variable, constant or field, by its name. Its one argument is its value."""
    INDEX = 3
    """`name["key"]`, by the name."""
    RECORD = 4
    """An object or a dictionary, by one of its keys. Its fields are its arguments."""
    STRING = 5
    """A string that no other invocation holds, by what it looks like: `path`, `file` or `dotted`."""
    RETURN = 6
    """A string that a function returns, under the name `string`."""
    ATTRIBUTE = 7
    """`name.member`, by the name. Its one argument is the member's name."""
    HANDOVER = 8
    """A call that is passed a router, by the router's type or maker. Its arguments are the router and its position."""
    FILE = 9
    """A whole file, by each word of its path."""


class Invocation(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    shape: Shape
    name: str
    call: Call
    source: str = ""
    """The key of the symbol in which it is written."""
    around: int = -1
    """Which of the file's declared invocations has it in an argument or a block."""
    then: tuple[Keyword, ...] = ()
    """The calls that are made on its result, by their names."""
    assigned_to: Local | None = None
    """The local that holds the result of its chain of calls."""

    @property
    def receiver(self) -> Expression:
        return self.call.callee.receiver if isinstance(self.call.callee, Attribute) else None


def by_ending(name: str) -> str:
    """`*_path`, as a description names every call that ends like `lamp_path`."""
    return f"*_{name.rpartition('_')[2]}"
