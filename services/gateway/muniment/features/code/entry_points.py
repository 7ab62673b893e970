"""How the outside reaches code: routes, commands, tasks, events, and what a dependency gets hold of."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.features.code.nodes import Node, nodes_with_ids
from muniment.graph.catalog import File
from muniment.graph.vault.entry_points import StoredEntryPoint
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import EntryPoint
from muniment.shared.routes import fit, request_path, route_path, split_method

_WITHHELD = "(name withheld)"


class Entry(NamedTuple):
    kind: str
    name: str
    """Such as `POST /v1/lamps/{id}`, or a command's words."""
    declared_in: File
    line: int
    symbol: int
    """The id of the node that it runs."""


def entry_points_of(context: Context, symbols: Collection[int]) -> list[Entry]:
    return _visible(context, context.vault.store.edges.entry_points.of(symbols))


def all_entry_points(context: Context) -> list[Entry]:
    return _visible(context, context.vault.store.edges.entry_points.all())


def routes(context: Context) -> list[Entry]:
    """In the order of their paths. Those that tests set up for themselves come last."""
    found = _visible(context, context.vault.store.edges.entry_points.routes())
    return sorted(found, key=lambda route: (is_test_path(route.declared_in.place.path), split_method(route.name)[::-1]))


def is_route(name: str) -> bool:
    return split_method(name.strip())[1].startswith(("/", "http://", "https://"))


def routes_for(context: Context, request: str) -> list[Entry]:
    """The routes that best fit `POST /v1/lamps/3`. A parameter may be spelled in any framework's way."""
    method, url = split_method(request.strip())
    asked = request_path(url[url.find("/", url.find("//") + 2) :] if url.startswith("http") else url)
    fitting = []
    for route in routes(context) if asked else ():
        its_method, path = split_method(route.name)
        found = fit(asked, route_path(path)) if asked and (not method or its_method in ("", method)) else None
        if found and found.is_whole:
            fitting.append((found, route))
    best = max((found for found, _ in fitting), default=None)
    return [route for found, route in fitting if found == best]


def handlers_of(context: Context, request: str) -> list[Node]:
    """The code that a route runs. Functions come before the classes that hold them."""
    ids = [route.symbol for route in routes_for(context, request)]
    nodes = nodes_with_ids(context, ids)
    handlers = [nodes[id] for id in dict.fromkeys(ids) if id in nodes]
    return sorted(handlers, key=lambda node: node.symbol is None or node.symbol.kind != "fn")


def _name_for(context: Context, entry_point: EntryPoint) -> str:
    """A name that a hidden file has a part in is withheld. The caller still learns that there is a way in."""
    if all(map(context.caller.sees, entry_point.sources)):
        return entry_point.name
    method = split_method(entry_point.name)[0]
    return f"{method} {_WITHHELD}" if method else _WITHHELD


def _visible(context: Context, stored: Iterable[StoredEntryPoint]) -> list[Entry]:
    entries = [
        Entry(each.kind, _name_for(context, each), file, each.line, symbol)
        for file_id, symbol, each in stored
        if (file := context.file(file_id)) and context.caller.sees(each.place)
    ]
    return sorted(entries, key=lambda entry: (entry.declared_in.place, entry.line, entry.name, entry.symbol))
