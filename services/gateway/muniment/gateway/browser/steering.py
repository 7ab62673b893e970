"""The open tab's view and selection, as an agent may see them."""

from msgspec import Struct

from muniment.engine.answers import fitting
from muniment.features.board.board import Board
from muniment.features.board.survey import Survey
from muniment.features.board.views import ShownConnection, ShownScope, show_connection, show_scope
from muniment.gateway.browser.tabs import Tabs, View


class Named(Struct):
    id: str
    name: str


class ShownView(Struct):
    scope: str | None
    breadcrumb: list[Named]
    query: str
    selected: list[str]
    matches: list[Named]


class Selection(Struct):
    scopes: list[ShownScope]
    connections: list[ShownConnection]
    added_to_chat: bool
    """If false, this is only what happens to be selected."""
    totals: dict[str, int]


def matches(board: Board, query: str) -> list[str]:
    """The scopes that have every word of the query, those named by it first."""
    words = query.casefold().split()
    found = []
    for id, scope in board.scopes.items() if words else ():
        text = f"{scope.name} {board.paths.get(id, '')} {scope.description} {scope.template}".casefold()
        if all(word in text for word in words):
            found.append((not all(word in scope.name.casefold() for word in words), len(scope.name), scope.name, id))
    return [id for *_, id in sorted(found)]


def show_view(survey: Survey, view: View) -> ShownView:
    board, budget = survey.board, survey.context.settings.max_answer_bytes // 3
    lineage = board.lineage(view.scope or "")
    return ShownView(
        scope=next(iter(lineage), None),
        breadcrumb=[Named(id, board.scopes[id].name) for id in reversed(lineage)],
        query=view.query,
        selected=fitting((id for id in view.selected if id in board.scopes or id in board.connections), budget),
        matches=fitting((Named(id, board.scopes[id].name) for id in matches(board, view.query)), budget),
    )


def show_selection(survey: Survey, tabs: Tabs) -> Selection:
    board, budget = survey.board, survey.context.settings.max_answer_bytes * 9 // 20
    chosen = set(tabs.handed.value or tabs.active().view.selected)
    # An arrow between two cards also stands for the connections of the scopes inside them.
    card_of = {id: next(filter(chosen.__contains__, board.lineage(id)), None) for id in board.scopes}
    scopes = [scope for id, scope in board.scopes.items() if id in chosen]
    connections = [
        connection
        for id, connection in board.connections.items()
        if id in chosen or len({card_of.get(connection.origin), card_of.get(connection.target)} - {None}) == 2
    ]
    return Selection(
        scopes=fitting((show_scope(survey, scope) for scope in scopes), budget),
        connections=fitting((show_connection(survey, connection) for connection in connections), budget),
        added_to_chat=bool(tabs.handed.value),
        totals={"scopes": len(scopes), "connections": len(connections)},
    )
