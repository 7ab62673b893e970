"""The vocabulary in which every language says what a piece of code stands for.

Local names are already replaced by their values, and `None` is a value of which nothing is known.
Types are written as values too: the type `List<User>` is "some list of some users",
`Typed(Name("List"), (Typed(Name("User")),))`. The tags are stored.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

import msgspec

MAX_OPTIONS = 6
MAX_BYTES = 1200


class _Node(msgspec.Struct, tag_field="tag", frozen=True, array_like=True, cache_hash=True, gc=False):
    pass


class Name(_Node, frozen=True, tag=0):
    """A name that no local binds: a member of the first of `within` that has it, or else a name of the file."""

    name: str
    within: tuple[Expression, ...] = ()


class Attribute(_Node, frozen=True, tag=1):
    receiver: Expression
    name: str


class Call(_Node, frozen=True, tag=2):
    """The result of a call. Calling a type makes an instance of it."""

    callee: Expression
    arguments: tuple[Expression, ...] = ()
    type_arguments: tuple[Expression, ...] = ()


class Keyword(_Node, frozen=True, tag=3):
    """An argument that is passed by name or label."""

    name: str
    value: Expression = None


class Defined(_Node, frozen=True, tag=4):
    """The definition in this file that has this key."""

    key: str


class Import(_Node, frozen=True, tag=5):
    """A module or namespace. The language's rules say what the path means."""

    path: str


class Builtin(_Node, frozen=True, tag=6):
    """A name from the language's prelude or standard library, which the vault cannot hide."""

    name: str


class Self(_Node, frozen=True, tag=7):
    """The receiver inside the type, extension or out-of-line method that has this key."""

    key: str


class Super(_Node, frozen=True, tag=8):
    """Like `Self`, but its members are looked for in the bases only."""

    key: str


class Typed(_Node, frozen=True, tag=9):
    """Some value of the type that `type` names."""

    type: Expression
    arguments: tuple[Expression, ...] = ()


class TypeOf(_Node, frozen=True, tag=10):
    """The type of a value, as a thing that can be called or asked for static members. It undoes `Typed`."""

    value: Expression


class Variable(_Node, frozen=True, tag=11):
    """Some value of a type parameter. A call or a receiver fills it in by name."""

    name: str
    bound: Expression = None


class Either(_Node, frozen=True, tag=12):
    """One of several values. Build it with `either`."""

    options: tuple[Expression, ...] = ()


class Tuple(_Node, frozen=True, tag=13):
    items: tuple[Expression, ...]


class Record(_Node, frozen=True, tag=14):
    """An object that has fields but no named type."""

    fields: tuple[Keyword, ...]


class Lambda(_Node, frozen=True, tag=15):
    """A function without a name, or a function type. `receiver` is what `this` means inside it."""

    parameters: tuple[Expression, ...] = ()
    returns: Expression = None
    receiver: Expression = None


class Element(_Node, frozen=True, tag=16):
    """What a loop over the value yields."""

    of: Expression


class Index(_Node, frozen=True, tag=17):
    """The result of `of[...]`, or of taking it apart. `position` picks from a tuple."""

    of: Expression
    position: int | None = None


class Unwrap(_Node, frozen=True, tag=18):
    """What a promise, optional or result holds. Any other value stays as it is."""

    of: Expression


class Expected(_Node, frozen=True, tag=19):
    """The value that the callee declares for the argument at this position."""

    call: Call
    position: int


class Input(_Node, frozen=True, tag=20):
    """A parameter of a function value, its `RECEIVER`, or what is `RETURNED`. With `Expected`, it types callbacks."""

    function: Expression
    position: int
    name: str = ""
    """As with `Untyped`, for when the function says nothing about it."""


class Untyped(_Node, frozen=True, tag=21):
    """Like `None`, and false like it, but with the name of the variable, which helps to guess its methods."""

    name: str

    def __bool__(self) -> bool:
        return False


class AsType(_Node, frozen=True, tag=30):
    """A name or path that can only mean a type or a module here, as it does in front of `::`."""

    of: Expression


class AsFunction(_Node, frozen=True, tag=31):
    """A name or path that means a function here, although it is not called."""

    of: Expression


class AsValue(_Node, frozen=True, tag=40):
    """A name or path that means a value, although a type of the same name may stand where it does."""

    of: Expression


class Implied(_Node, frozen=True, tag=41):
    """An argument that is written as a member of whichever type is expected, as `.red` is."""

    name: str


class Text(_Node, frozen=True, tag=50):
    """A string as it is written, with what is interpolated into it. Only quoted code has it."""

    parts: tuple[str | Expression, ...] = ()


class Local(_Node, frozen=True, tag=51):
    """A local in quoted code: what was assigned to it, quoted, and its value as the reader sees it."""

    name: str
    quoted: Expression = None
    value: Expression = None
    assignment: int = 0
    """Which of the file's assignments to this name it has, from 1. A parameter has 0, and that of a closure -1."""


Expression: TypeAlias = (
    Name
    | Attribute
    | Call
    | Keyword
    | Defined
    | Import
    | Builtin
    | Self
    | Super
    | Typed
    | TypeOf
    | Variable
    | Either
    | Tuple
    | Record
    | Lambda
    | Element
    | Index
    | Unwrap
    | Expected
    | Input
    | Untyped
    | AsType
    | AsFunction
    | AsValue
    | Implied
    | Text
    | Local
    | None
)

RECEIVER = -1
RETURNED = -2
TRAILING = "<trailing>"
"""The name of a `Keyword` that holds a block written after a call, which fills the last parameter."""
NOTHING = Either()
"""Null, or no value at all. It vanishes from an `either`."""
UNQUOTED = Untyped("")
"""In quoted code, a value that is there but of which nothing is kept."""
FOREIGN = Typed(Builtin(""))
"""Some value whose type is certainly not defined in the vault."""

_encode = msgspec.msgpack.Encoder().encode


def builtin(name: str, *arguments: Expression) -> Typed:
    """Some value of a built-in type: `builtin("list", item)`."""
    return Typed(Builtin(name), arguments)


def either(options: Iterable[Expression]) -> Expression:
    distinct: dict[Expression, None] = {}
    for option in options:
        if isinstance(option, Either):
            distinct.update(dict.fromkeys(option.options))
        else:
            distinct[option or None] = None
    if len(distinct) == 1:
        return next(iter(distinct))
    return Either(tuple(distinct)) if len(distinct) <= MAX_OPTIONS else None


def is_small(value: Expression) -> bool:
    return len(_encode(value)) <= MAX_BYTES // 10


def bounded(value: Expression) -> Expression:
    """The value, cut down if it is large. Substituting locals could otherwise double its size on every line."""
    if not value or len(_encode(value)) <= MAX_BYTES:
        return value
    value = _without_arguments(value)
    return value if len(_encode(value)) <= MAX_BYTES else None


def with_bounded_arguments(call: Call) -> Call:
    if len(_encode(call.arguments)) <= MAX_BYTES:
        return call
    return Call(call.callee, tuple(bounded(each) or label_only(each) for each in call.arguments), call.type_arguments)


def label_only(argument: Expression) -> Expression:
    """What stands for an argument whose value is dropped. Its label still decides which overloads fit."""
    return Keyword(argument.name) if isinstance(argument, Keyword) else None


def _without_arguments(value: Expression) -> Expression:
    match value:
        case Call(callee, arguments, type_arguments):
            return Call(_without_arguments(callee), tuple(map(label_only, arguments)), type_arguments)
        case Attribute(receiver, name):
            return Attribute(_without_arguments(receiver), name)
        case Unwrap(of):
            return Unwrap(_without_arguments(of))
    return value


def last_name(value: Expression) -> str:
    """The name that a path or a type ends in: `c` for `a.b.c<T>`. It is empty if there is none."""
    if isinstance(value, (Name, Attribute, Builtin, Untyped, Input, Local)):
        return value.name
    match value:
        case Typed(inner) | TypeOf(inner) | AsType(inner) | AsValue(inner):
            return last_name(inner)
        case Defined(key) | Self(key):
            return key.partition(":")[2].rpartition(".")[2].partition("@")[0]
    return ""
