"""What a request runs: the routes that fit it, and the middleware on the way to them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.wiring.choice import Choice, Provider, distance, least, may_serve, nearest
from muniment.ingest.code.wiring.facts import WiredFile, WiringFacts
from muniment.ingest.code.wiring.kinds import MIDDLEWARE
from muniment.ingest.code.wiring.providers import Providers
from muniment.ingest.code.wiring.tables import NO_WORD
from muniment.shared.links import Place
from muniment.shared.routes import ROUTE, Path, fit, request_path, route_path

MAX_PARTIAL_FITS = 200

_IN_BROWSERS = "javascript", "template"
_FORMAT = re.compile(r"\.(json|xml|rss|atom|csv|js|html)(?=\?|$)")
"""Some frameworks take a suffix after any path, as the format of the answer."""


class Requests:
    def __init__(self, facts: WiringFacts, providers: Providers) -> None:
        self._facts = facts
        self._memo = facts.memo
        self._tables = providers.tables

    def routes_for(self, url: str, methods: Sequence[str], user: Place, *, is_guess: bool) -> Choice:
        return self._memo.get((self._of_request, url, tuple(methods), user, is_guess), Choice())

    def _of_request(self, url: str, methods: Sequence[str], user: Place, is_guess: bool) -> Choice:
        choice = self._of_path(request_path(url), methods, user, is_guess)
        if choice.is_certain and choice.providers:
            return choice
        plain = _FORMAT.sub("", url)
        without_format = self._of_path(request_path(plain), methods, user, is_guess) if plain != url else Choice()
        return without_format if without_format.providers and without_format.is_certain else choice

    def _of_path(self, request: Path | None, methods: Sequence[str], user: Place, is_guess: bool) -> Choice:
        if request is None:
            return Choice()

        def is_open_to_user(route: Provider) -> bool:
            takes_method = not (methods and route.methods) or not set(methods).isdisjoint(route.methods)
            return takes_method and may_serve(route.match.located.file, user)

        # A request that fits a route, whole or only at its end, has the route's last word.
        words = dict.fromkeys(request.words if is_guess else [*request.words, NO_WORD])
        own = self._tables.of_file(ROUTE, user) if self._facts.file(user).holds_tests else {}
        own_and_shared = [own.get(word, ()) for word in words], [self._tables.row(ROUTE, word) for word in words]
        found = [_best(request, rows, is_open_to_user, is_guess=is_guess) for rows in own_and_shared]
        routes, is_whole = max(found, key=lambda each: (bool(each[0]), each[1]))
        choice = nearest(routes, user, has_many=False)
        # A route that takes every path also fits strings that are no requests.
        is_catch_all = not is_test_path(user.path) and any(_takes_all(route_path(each.key)) for each in routes)
        is_certain = choice.is_certain and is_whole and not is_catch_all
        return Choice(choice.providers, is_certain and not any(self._is_own(each, user) for each in choice.providers))

    def _is_own(self, route: Provider, user: Place) -> bool:
        """A server seldom asks itself, so such a path is more likely another server's. A browser's code may."""
        family, place = self._facts.file(user).family, route.match.place
        if family in _IN_BROWSERS or family != route.match.located.file.family or is_test_path(user.path):
            return False
        if (place.source, _top_folder(place)) != (user.source, _top_folder(user)):
            return False
        return distance(place, user) <= self._memo.get((self._distance_to_routes, user), distance(user, user))

    def _distance_to_routes(self, user: Place) -> tuple[bool, int]:
        return min(distance(place, user) for place in self._memo.get((self._places_of_routes,), {user}))

    def _places_of_routes(self) -> set[Place]:
        return {route.match.place for row in self._tables.whole(ROUTE).values() for route in row}

    def middleware_of(self, route: Provider) -> list[Provider]:
        """That of the nearest application in the route's language."""
        return self._memo.get((self._middleware_near, route.match.located.file), [])

    def _middleware_near(self, file: WiredFile) -> list[Provider]:
        everywhere = (each for providers in self._tables.whole(MIDDLEWARE).values() for each in providers)
        own = (each for each in everywhere if each.match.located.file.family == file.family)
        serving = (each for each in own if may_serve(each.match.located.file, file.place))
        return least((distance(each.match.place, file.place), each) for each in serving)


def _best(
    request: Path, rows: list[Sequence[Provider]], is_open: Callable[[Provider], bool], *, is_guess: bool
) -> tuple[list[Provider], bool]:
    """The routes, and whether they fit the whole request.

    A guess is a string that may be no URL at all. It must fit a whole path, and one with a word in it.
    """
    candidates = (route for row in rows for route in row if is_open(route))
    if (found := _closest(request, candidates, is_whole=True)) or is_guess:
        return found, True
    candidates = (route for row in rows for route in row[:MAX_PARTIAL_FITS] if is_open(route))
    return _closest(request, candidates, is_whole=False), False


def _closest(request: Path, routes: Iterable[Provider], *, is_whole: bool) -> list[Provider]:
    fits = ((fit(request, route_path(path)), route) for route in routes for path in route.paths)
    fitting = [(found, route) for found, route in fits if found and (found.is_whole or not is_whole)]
    best = max((found for found, _ in fitting), default=None)
    return [route for found, route in fitting if found == best]


def _top_folder(place: Place) -> str:
    return place.path.partition("/")[0] if "/" in place.path else ""


def _takes_all(route: Path) -> bool:
    return len(route.segments) == 1 and route.segments[0].takes_rest
