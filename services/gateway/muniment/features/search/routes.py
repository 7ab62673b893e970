"""The passages that a route in a question leads to."""

from muniment.engine.context import Context
from muniment.features.code.entry_points import handlers_of, is_route, routes_for
from muniment.features.library.views import PassageRef, View


def route_passages(context: Context, view: View, request: str) -> list[PassageRef]:
    """Its handlers, then the lines that declare it. Nothing if it is no route."""
    if not is_route(request):
        return []
    lines = [(node.file, node.symbol.start) for node in handlers_of(context, request) if node.symbol]
    lines += [(route.declared_in, route.line) for route in routes_for(context, request)]
    return [
        PassageRef(document, document.position_of(line))
        for file, line in lines
        if (document := view.document(file.id)) and document.passages
    ]
