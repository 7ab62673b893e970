"""What a worker tells the engine about the mentions in one note."""

from msgspec import Struct

from muniment.shared.links import Place


class Named(Struct, array_like=True, gc=False):
    """A mention that means one symbol for certain."""

    line: int
    text: str
    place: Place
    keys: list[str]
    """The symbol and its overloads, or a class and its constructors."""
    signatures_only: list[str] = []
    """Those of the keys for which only a change of signature matters here."""


class Absent(Struct, array_like=True, gc=False):
    """A mention of something that the code does not have."""

    line: int
    text: str
    name: str
    """A path, or a dotted name with the owner that the note implies."""
    evidence: str = ""
    """Why it must mean this vault's code. If empty, only history can tell whether it ever did."""
    is_file: bool = False
    owner: Place | None = None
    """The file in which it was expected."""
    is_doubtful: bool = False
    """It may well mean something else, even if the vault once had such a name."""
    is_circumstantial: bool = False
    """The evidence is enough only where there is no history to ask."""


class Surveyed(Struct, array_like=True, gc=False):
    note: int
    named: list[Named]
    absent: list[Absent]
