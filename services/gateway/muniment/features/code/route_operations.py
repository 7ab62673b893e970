"""The list of a vault's routes."""

from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, operation
from muniment.features.code.entry_points import routes
from muniment.features.code.nodes import nodes_with_ids
from muniment.ingest.code.catalog import is_test_path


class ListRoutes(Arguments):
    containing: Annotated[str, Meta(description="Only routes with this in their method or path.")] = ""
    with_tests: Annotated[bool, Meta(description="Also those that tests set up for themselves.")] = False


class Route(Struct, omit_defaults=True):
    route: str
    handlers: list[str]
    source: str
    line: int
    source_id: str = ""


@operation("routes_list", grant=Grant.OWNER)
def list_routes(context: Context, arguments: ListRoutes) -> list[Route]:
    """Every route with its full path, its handlers' ids, and the line that declares it."""
    context.notice_if_not_ready()
    wanted = [
        route
        for route in routes(context)
        if arguments.containing.lower() in route.name.lower()
        and (arguments.with_tests or not is_test_path(route.declared_in.place.path))
    ]
    nodes = nodes_with_ids(context, {route.symbol for route in wanted})
    listed: dict[tuple[str, int, int], Route] = {}
    for route in wanted:
        if handler := nodes.get(route.symbol):
            place = route.declared_in.place
            row = Route(route.name, [], place.path, route.line, context.snapshot.source_id(place))
            listed.setdefault((route.name, route.declared_in.id, route.line), row).handlers.append(handler.uri)
    for row in listed.values():
        row.handlers.sort()
    return list(listed.values())
