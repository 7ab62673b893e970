"""One level of the board as a picture: a card for each scope there, and an arrow for the connections between two."""

import threading
from collections import defaultdict

import msgspec
from msgspec import Struct

from muniment.engine.vault import Vault
from muniment.features.board.board import Board
from muniment.gateway.browser.layout import Arrow, Point, arrange


class Card(Struct):
    id: str
    x: int
    y: int
    is_outside: bool
    """It belongs to another level, and is shown because something here is connected to it."""


class Bundle(Struct):
    origin: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    connections: list[str]


class Level(Struct):
    scope: str | None
    cards: list[Card]
    arrows: list[Bundle]


class Canvas:
    """Remembers where each card was put, so that an edit moves nothing that the person has already seen."""

    def __init__(self, _: Vault) -> None:
        self._places: dict[str, dict[str, Point]] = {}
        self._loose: dict[str, set[str]] = {}
        self._lock = threading.Lock()

    def level(self, board: Board, scope: str) -> Level:
        inside, bundles = board.children[scope], _bundles(board, scope)
        connected = {end for ends in bundles for end in ends}
        outside = sorted(connected.difference(inside))
        pinned = {id: (at.x, at.y) for id in inside if (at := board.positions.get(id))}
        with self._lock:
            # A proposal is made before its connections, so it moves once, when the first one says where it belongs.
            misplaced = self._loose.get(scope, set()) & connected
            kept = {id: point for id, point in self._places.get(scope, {}).items() if id not in misplaced}
            places = self._places[scope] = arrange([*inside, *outside], bundles, kept | pinned)
            self._loose[scope] = {id for id in inside if id not in connected and board.scopes[id].status == "proposed"}
        cards = [Card(id, *places[id], is_outside=board.parents[id] != scope) for id in (*inside, *outside)]
        return Level(scope or None, cards, [Bundle(*ends, ids) for ends, ids in bundles.items()])

    def forget(self, scope: str) -> None:
        with self._lock:
            self._places.pop(scope, None)


def _bundles(board: Board, scope: str) -> dict[Arrow, list[str]]:
    around = {"", *board.lineage(scope)}

    def card_of(id: str) -> str:
        """The outermost scope around this one that is not also around the level."""
        return next((each for each in reversed(board.lineage(id)) if each not in around), id)

    bundles = defaultdict(list)
    for connection in filter(board.has_both_ends, board.connections.values()):
        origin, target = card_of(connection.origin), card_of(connection.target)
        if origin != target and scope in (board.parents[origin], board.parents[target]):
            bundles[origin, target].append(connection.id)
    return dict(bundles)
