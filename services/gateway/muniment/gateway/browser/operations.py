"""The five tools that act in the open board tab, and the operations that the tab itself calls."""

import time
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.board.activity import read_activity
from muniment.features.board.arguments import OneScope
from muniment.features.board.editor import editing
from muniment.features.board.items import Coordinate, Position
from muniment.features.board.store import BoardStore
from muniment.features.board.survey import Survey
from muniment.features.board.views import Map, whole_map
from muniment.gateway.browser.canvas import Canvas, Level
from muniment.gateway.browser.sign_ins import SignIns
from muniment.gateway.browser.steering import Selection, ShownView, matches, show_selection, show_view
from muniment.gateway.browser.tabs import Tabs, View
from muniment.shared.errors import NotFound

_WAIT_SECONDS = 1.5
"""Short, so that a waiting request never holds up the port's closing."""
_LOOK_SECONDS = 0.25
_REFRESH_SECONDS = 10
"""Commits and files outside the index raise no event, so an open tab looks again this often."""

QueryText = Annotated[str, Meta(max_length=200, description="Words to look for in scopes. Empty to clear.")]


class Query(Arguments):
    query: QueryText


class Destination(Arguments):
    id: Annotated[str, Meta(description="The scope to look inside. Empty for the top level.")] = ""


class OneTab(Arguments):
    tab: Annotated[str, Meta(max_length=64)]


class Report(OneTab):
    view: View
    add_to_chat: bool = False


class Watch(OneTab):
    view: View
    steered: int
    version: str


class Move(Arguments):
    id: str
    x: Coordinate
    y: Coordinate


class News(Struct):
    version: str
    """Differs from the last one whenever the picture may have changed."""
    steered: int
    view: View


class Picture(Struct):
    map: Map
    level: Level


class SignInCode(Struct):
    vault: str
    code: str


def _steer(context: Context, survey: Survey, **changes: object) -> ShownView:
    tabs = context.vault.service(Tabs)
    tab = tabs.active()
    tabs.steer(tab, replace(tab.view, **changes))
    return show_view(survey, tab.view)


def _survey_with_tab(context: Context) -> Survey:
    context.vault.service(Tabs).active()  # With no tab open, that is the answer, whatever else is wrong.
    return Survey(context)


@operation("get_current_view", endpoint=Endpoint.CODE, grant=Grant.READ)
def get_current_view(context: Context, _: Arguments) -> ShownView:
    """What the person is looking at in their open board tab."""
    return show_view(Survey(context), context.vault.service(Tabs).active().view)


@operation("get_selection", endpoint=Endpoint.CODE, grant=Grant.READ)
def get_selection(context: Context, _: Arguments) -> Selection:
    """The scopes and connections that the person pointed at with Add to chat."""
    return show_selection(Survey(context), context.vault.service(Tabs))


@operation("select_scope", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def select_scope(context: Context, asked: OneScope) -> ShownView:
    """Point at a scope in the person's open board tab."""
    survey = _survey_with_tab(context)
    id = survey.board.scope(asked.id).id
    return _steer(context, survey, scope=survey.board.parents[id] or None, selected=[id])


@operation("navigate_to_scope", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def navigate_to_scope(context: Context, asked: Destination) -> ShownView:
    """Take the person's open board tab inside a scope."""
    survey = _survey_with_tab(context)
    return _steer(context, survey, scope=survey.board.scope(asked.id).id if asked.id else None, selected=[])


@operation("set_query", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def set_query(context: Context, asked: Query) -> ShownView:
    """Search the person's open board tab, and get the matches."""
    return _steer(context, _survey_with_tab(context), query=asked.query)


@operation("board_picture", grant=Grant.SETTINGS)
def board_picture(context: Context, asked: Destination) -> Picture:
    """The whole map, and one level of it laid out. A scope that is gone gives the top level."""
    survey = Survey(context)
    scope = asked.id if asked.id in survey.board.scopes else ""
    return Picture(whole_map(survey), context.vault.service(Canvas).level(survey.board, scope, survey.is_current))


@operation("board_search", grant=Grant.SETTINGS)
def board_search(context: Context, asked: Query) -> list[str]:
    """The ids of the scopes that match, the best first."""
    return matches(Survey(context).board, asked.query)


@operation("board_move", grant=Grant.BOARD)
def board_move(context: Context, move: Move) -> None:
    """Pin a scope's card to a place."""
    with editing(context) as editor:
        editor.survey.store.save(Position(editor.board.scope(move.id).id, move.x, move.y))


@operation("board_tidy", grant=Grant.BOARD)
def board_tidy(context: Context, asked: Destination) -> None:
    """Unpin the cards of one level, and lay it out afresh."""
    with editing(context) as editor:
        board = editor.board
        scope = board.scope(asked.id).id if asked.id else ""
        context.vault.service(Canvas).tidy(board, scope)
        for id in board.positions.keys() & board.children[scope]:
            editor.survey.store.delete(board.positions[id])


@operation("board_undo_tidy", grant=Grant.BOARD)
def board_undo_tidy(context: Context, asked: Destination) -> None:
    """Put the cards of one level back where they lay before it was tidied, and pin those that were pinned."""
    with editing(context) as editor:
        board, store = editor.board, editor.survey.store
        scope = board.scope(asked.id).id if asked.id else ""
        if (before := context.vault.service(Canvas).undo_tidy(scope)) is None:
            raise NotFound("This level has not been tidied, so there is nothing to undo.")
        for id in board.children[scope]:
            if id in before.pinned:
                store.save(Position(id, *before.places[id]))
            elif id in board.positions:
                store.delete(board.positions[id])


@operation("tab_report", grant=Grant.SETTINGS)
def tab_report(context: Context, report: Report) -> None:
    """Say what a tab now shows."""
    context.vault.service(Tabs).report(report.tab, report.view, report.add_to_chat)


@operation("tab_watch", grant=Grant.SETTINGS)
def tab_watch(context: Context, watch: Watch) -> News:
    """Keep a tab alive, and wait a moment for the board to change or for an agent to steer it."""
    tabs, deadline, seconds = context.vault.service(Tabs), time.monotonic() + _WAIT_SECONDS, 0.0
    while True:
        tab = tabs.wait(watch.tab, watch.view, watch.steered, seconds)
        news = News(_version(context), tab.steered, tab.view)
        if (news.version, news.steered) != (watch.version, watch.steered) or time.monotonic() > deadline:
            return news
        seconds = _LOOK_SECONDS


@operation("tab_leave", grant=Grant.SETTINGS)
def tab_leave(context: Context, asked: OneTab) -> None:
    """Say that a tab no longer shows the board."""
    context.vault.service(Tabs).leave(asked.tab)


@operation("browser_sign_in", grant=Grant.OWNER)
def browser_sign_in(context: Context, _: Arguments) -> SignInCode:
    """A code that signs one browser in to this vault, once."""
    return SignInCode(context.vault.id, context.home.service(SignIns).new_code(context.vault.id))


def _version(context: Context) -> str:
    vault, store = context.vault, context.vault.service(BoardStore)
    store.load()
    presence = [(id, touch, touch.is_building) for id, touch in read_activity(store.files).items()]
    state = store.version, vault.snapshot.revision.number, vault.is_ready, *presence, time.time() // _REFRESH_SECONDS
    return str(hash(state))
