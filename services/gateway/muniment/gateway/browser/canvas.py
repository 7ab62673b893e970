"""One level of the board as a picture: a card for each scope there, and an arrow for the connections between two."""

import threading
from collections import defaultdict

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from muniment.engine.vault import Vault
from muniment.features.board.board import Board
from muniment.gateway.browser.layout import Arrow, Point, arrange
from muniment.gateway.browser.local_state import LocalState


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
    can_undo_tidy: bool


class Untidied(Struct, frozen=True):
    places: dict[str, Point]
    pinned: list[str]


class _Seen(Struct, frozen=True, omit_defaults=True):
    places: dict[str, Point] = {}
    loose: list[str] = []
    """The proposals that have no connection yet."""
    before_tidy: Untidied | None = None


class Canvas:
    """Remembers where each card was put, so that no edit or restart moves what the person has already seen."""

    def __init__(self, vault: Vault) -> None:
        self._levels = LocalState(vault, "picture", dict[str, _Seen], {})
        self._lock = threading.Lock()

    def level(self, board: Board, scope: str, is_complete: bool) -> Level:
        """While indexing has yet to find some scopes, their places must not be forgotten."""
        inside, bundles = board.children[scope], _bundles(board, scope)
        connected = {end for ends in bundles for end in ends}
        outside = sorted(connected.difference(inside))
        pinned = {id: (at.x, at.y) for id in inside if (at := board.positions.get(id))}
        with self._lock:
            # A proposal is made before its connections, so it moves once, when the first one says where it belongs.
            seen = self._seen(scope)
            misplaced = connected.intersection(seen.loose)
            kept = {id: point for id, point in seen.places.items() if id not in misplaced}
            places = arrange([*inside, *outside], bundles, kept | pinned)
            loose = [id for id in inside if id not in connected and board.scopes[id].status == "proposed"]
            self._remember(scope, replace(seen, places=places if is_complete else seen.places | places, loose=loose))
        cards = [Card(id, *places[id], is_outside=board.parents[id] != scope) for id in (*inside, *outside)]
        arrows = [Bundle(*ends, ids) for ends, ids in bundles.items()]
        return Level(scope or None, cards, arrows, seen.before_tidy is not None)

    def tidy(self, board: Board, scope: str) -> None:
        """A second tidy changes nothing worth undoing, so the picture from before the first is kept."""
        pinned = {id: (at.x, at.y) for id in board.children[scope] if (at := board.positions.get(id))}
        with self._lock:
            seen = self._seen(scope)
            before = Untidied(seen.places | pinned, list(pinned))
            self._remember(scope, _Seen(before_tidy=before if pinned else seen.before_tidy or before))

    def undo_tidy(self, scope: str) -> Untidied | None:
        with self._lock:
            if before := self._seen(scope).before_tidy:
                self._remember(scope, _Seen(before.places))
            return before

    def _seen(self, scope: str) -> _Seen:
        return self._levels.value.get(scope, _Seen())

    def _remember(self, scope: str, seen: _Seen) -> None:
        if seen != self._seen(scope):
            self._levels.set(self._levels.value | {scope: seen})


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
