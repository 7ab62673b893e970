"""What a caller means by a path, a folder or a source. Every tool reads them alike."""

import unicodedata
from collections.abc import Callable

from muniment.engine.context import Context
from muniment.graph.catalog import File
from muniment.shared.errors import NotFound
from muniment.shared.links import Place, place_in_id, symbol_id


def plain_path(path: str) -> str:
    """As places spell it: in the form NFC, and with no `./` or spare slash. The top of a root is empty."""
    return "/".join(part for part in unicodedata.normalize("NFC", path).split("/") if part not in ("", "."))


def lies_in(path: str, folder: str) -> bool:
    """Whether a path is this plain one, or is below it."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def in_folder(context: Context, folder: str) -> Callable[[Place], bool]:
    """Tells whether a place lies in a folder, named from the top of any root, by its absolute path or by its id."""
    if folder.startswith("sym://"):
        [named] = places_named(context, folder)
        return lambda place: place.source == named.source and lies_in(place.path, plain_path(named.path))
    path, tops = plain_path(folder), _tops(context)
    if folder.startswith("/") and any(lies_in(path, top) for top in tops.values()):
        return lambda place: place.source in tops and lies_in(f"{tops[place.source]}/{place.path}", path)
    return lambda place: lies_in(place.path, path)


def places_named(context: Context, name: str) -> list[Place]:
    """A `sym://` id names one place, and a path one in each root, the vault's own first. None need hold a file."""
    if name.startswith("sym://"):
        return [place_in_id(unicodedata.normalize("NFC", name))]
    path, tops = plain_path(name), _tops(context)
    if name.startswith("/"):
        return [Place(source, plain_path(path[len(top) :])) for source, top in tops.items() if lies_in(path, top)]
    return [Place(source, path) for source in tops]


def files_named(context: Context, name: str) -> list[File]:
    """Those that the caller may see."""
    ids = map(context.home.keys.node, places_named(context, name))
    return [file for id in ids if (file := context.file(id))]


def name_of(context: Context, place: Place) -> str:
    """A name that can be passed back: the path, or the id if another root has a file at that path too."""
    others = (Place(root.source, place.path) for root in context.snapshot.roots if root.source != place.source)
    return symbol_id(place, "") if place.source and any(map(context.snapshot.at, others)) else place.path


def require_source(context: Context, source: str) -> None:
    """A misspelt source must not pass for an empty one. Before the first scan, none is known."""
    known = [root.source for root in context.snapshot.roots]
    if source and known and source not in known:
        raise NotFound(f"There is no source named {source[:80]!r}. This vault has: {', '.join(known)}.")


def _tops(context: Context) -> dict[str, str]:
    return {root.source: plain_path(root.folder) for root in context.snapshot.roots}
