"""What a reader hands to the linker: a file's definitions, for its interface, and its sites, for its outline.

Both are cached and encoded by position, so raise `READER_VERSION` when they change.
"""

from enum import IntEnum
from typing import Any

from msgspec import Raw, Struct, msgpack

from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.invocations import Invocation

WILDCARD = "*"
"""The name of an alias that brings in every member of its value."""
BASES = ":bases"
"""The name under which an extension adds bases to a type."""
INCLUDES = ":includes"
"""The name of an alias whose value is a file that is pasted into this one."""
PREPENDED = ":prepended"
"""The name of a definition whose value is a mixin that is searched before the type that it `extends`."""


def foreign_name(name: str, audience: str) -> str:
    """What to call a copy of a definition that only the language with this `Rules.audience` knows by this name."""
    return f"{audience}^{name}"


class Form(IntEnum):
    """How the linker treats a definition, and so what its `value` means."""

    FUNCTION = 0
    """`value` is what it returns."""
    TYPE = 1
    """It has members and bases. A module that is written inside a file is one too."""
    VARIABLE = 2
    """Also a field, constant or property. `value` is what it holds."""
    ALIAS = 3
    """An import or export: another name for `value`."""
    TYPE_ALIAS = 4
    """`value` is some value of the type that it stands for."""
    EXTENSION = 5
    """A block that adds its members and bases to the type in `extends`."""


class Side(IntEnum):
    """What a member is asked of, in a language where a type and its instances may each have one of the same name."""

    BOTH = 0
    INSTANCE = 1
    TYPE = 2


class Parameter(Struct, frozen=True, array_like=True, gc=False):
    name: str
    value: Expression = None
    is_optional: bool = False
    is_variadic: bool = False
    """If so, `value` is one of the arguments that it takes."""
    needs_label: bool = False
    """Its argument is always a `Keyword`."""
    takes_keywords: bool = False
    """It takes the keywords that name no other parameter."""


class Definition(Struct, array_like=True, gc=False):
    """Something that has a name outside the function it is written in, or that is a symbol."""

    name: str
    form: Form
    key: str = ""
    """Its symbol's key. It is empty, or starts with a colon, if it is not a symbol."""
    owner: str = ""
    """The key of the type or extension of which it is a member."""
    value: Expression = None
    parameters: tuple[Parameter, ...] | None = None
    """Without the receiver. None if they are not worth knowing."""
    bases: tuple[Expression, ...] = ()
    """Some value of each base, trait, mixin or embedded type, in the order in which they are searched.

    `TypeOf` such a value is a mixin for the type itself rather than for its instances.
    """
    is_private: bool = False
    """Only its own file sees it. This concerns names at the top of a file, not members."""
    is_local: bool = False
    """It is written in a function, so it is reached by its key and never by its name."""
    is_declaration: bool = False
    """A prototype or overload signature, or a variable with a written type. A body wins the edge from it."""
    type_parameters: tuple[str, ...] = ()
    extends: Expression = None
    """Some value of the type to which it belongs although it is written outside it."""
    namespace: str = ""
    """Set if it lies in another namespace than its file's."""
    is_open: bool = False
    """All types of this name in the namespace are one type."""
    needs_import: bool = False
    """An extension that applies only where its name or its namespace is in scope."""
    needs_include: bool = False
    """Only its own file sees it, and the files that include that one."""
    is_variant: bool = False
    """It is left out of the default build, so a call means it only if nothing else fits."""
    side: Side = Side.BOTH
    runs_when_read: bool = False
    """A function without a list of parameters. Its form is that of a variable, and naming it is a call."""
    is_decorated: bool = False
    """A variable with a decorator, by which a framework may give it its value."""

    @property
    def is_symbol(self) -> bool:
        return self.key[:1] not in ("", ":")

    @property
    def is_method(self) -> bool:
        return self.form is Form.FUNCTION and bool(self.owner or self.extends)

    @property
    def type_name(self) -> str:
        """For a member, the last name of the type that it belongs to."""
        return self.key.partition(":")[2].rpartition(".")[0].rpartition(".")[2]


class Declarations(Struct, array_like=True, gc=False):
    """The `detail` of a code file's or a manifest's interface."""

    definitions: list[Definition] = []
    namespace: str = ""
    settings: dict[str, Any] = {}
    """What a manifest says. Under `name` it may give the name by which other packages import this one."""
    invocations: list[Invocation] = []
    """Those that may provide or prefix a key. Their lines are in `Sites`."""


class Use(IntEnum):
    CALL = 0
    REFERENCE = 1
    TYPE = 2
    """A reference to a type."""
    FUNCTION = 3
    """A reference to a function, where a field may have the same name."""
    IMPORT = 4
    OVERRIDE = 5
    """The function implements this one, in a language whose methods lie outside their types."""
    FIELD = 6
    """A keyword that may name a field. It is written as an attribute of the callee."""


class Site(Struct, array_like=True, gc=False):
    """All the places in a file that use one expression in one way."""

    use: Use
    expression: Expression
    """For a call: the callee, or the whole `Call` in a language with overloads."""
    places: list[int]
    """Pairs of a source's number and a line."""


class Sites(Struct, array_like=True, gc=False):
    """The `sites` of a code file's outline."""

    sites: list[Site]
    sources: list[int]
    """For source 1, 2 and so on, its position among the outline's symbols. Source 0 is the file."""
    invocations: list[Invocation] = []
    """Those that only use a key, which no other file needs."""
    lines: list[int] = []
    """The line of each declared invocation, and then of each of these."""
    brief: bytes = b""
    """Calls that no built-in description names, each with its line. Only a project's own description reads them."""
    branches: bytes = b""
    """How many branches each line lies in."""
    type_only_lines: list[int] = []
    """Those whose imports only a type checker follows."""


def type_only_lines(sites: bytes) -> set[int]:
    """Of encoded `Sites`. Their expressions are skipped, since decoding those is nearly all the work."""
    field = msgpack.decode(sites, type=list[Raw])[Sites.__struct_fields__.index("type_only_lines")]
    return msgpack.decode(field, type=set[int])
