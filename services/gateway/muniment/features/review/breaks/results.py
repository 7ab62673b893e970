"""What a worker tells the engine about a change."""

from msgspec import Struct

from muniment.shared.links import Place


class Break(Struct, array_like=True, frozen=True, gc=False):
    place: Place
    line: int
    target: Place
    target_key: str
    """Empty for a file, and for a name that was no symbol."""
    name: str
    """As this place spells it."""
    misfit: str = ""
    """Why a call does not fit its signature. Empty if the name no longer leads anywhere."""
    is_certain: bool = True
    is_of_file: bool = False
    is_wired: bool = False
    """`name` is a key, such as a path, by which a framework found the target."""
    instead: tuple[Place, str] | None = None
    """What the key leads to now, if anything."""
    is_import: bool = False
