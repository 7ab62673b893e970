"""What a request runs: the routes that fit it, and the middleware on the way to them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.wiring.choice import Choice, Provider, distance, least, may_serve, nearest
from muniment.ingest.code.wiring.facts import WiredFile, WiringFacts
from muniment.ingest.code.wiring.kinds import MIDDLEWARE
from muniment.ingest.code.wiring.matches import Match
from muniment.ingest.code.wiring.providers import Providers
from muniment.ingest.code.wiring.route_index import RouteIndex
from muniment.shared.links import Place
from muniment.shared.routes import ROUTE, Path, request_path, route_path

_FORMAT = re.compile(r"\.(json|xml|rss|atom|csv|js|html)(?=\?|$)")
"""Some frameworks take a suffix after any path, as the format of the answer."""
_NO_ROUTES = RouteIndex[Provider]([])


class Requests:
    def __init__(self, facts: WiringFacts, providers: Providers) -> None:
        self._facts = facts
        self._memo = facts.memo
        self._providers = providers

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

        # What a file of tests sets up is kept apart, since there may be very much of it and no other file sees it.
        indexes = [self._memo.get((self._own_routes, user), _NO_ROUTES), self._memo.keep((self._routes,), _NO_ROUTES)]
        found = [index.best(request, is_open_to_user, is_guess=is_guess) for index in indexes]
        routes, is_whole = max(found, key=lambda each: (bool(each[0]), each[1]))
        choice = nearest(routes, user, has_many=False)
        # A route that takes every path also fits strings that are no requests.
        is_catch_all = not is_test_path(user.path) and any(_takes_all(route_path(each.key)) for each in routes)
        return Choice(choice.providers, choice.is_certain and is_whole and not is_catch_all)

    def _routes(self) -> RouteIndex[Provider]:
        return self._indexed(self._providers.declared("provides", ROUTE, with_tests=False))

    def _own_routes(self, user: Place) -> RouteIndex[Provider]:
        file = self._facts.file(user)
        own = (located for key in file.by_source for located in self._facts.declared_in(user, key))
        declaring = (match for located in own for match in self._providers.matching(located, "provides", ROUTE))
        return self._indexed(declaring if file.holds_tests else ())

    def _indexed(self, declaring: Iterable[Match]) -> RouteIndex[Provider]:
        routes = [route for match in declaring for route in self._providers.provided_by(match)]
        # Tests, and clients whose base URL is not known, leave out the application's prefix.
        keys = ((key, route) for route in routes for key in dict.fromkeys((route.full_key, route.key)))
        return RouteIndex([(route_path(key), route) for key, route in keys])

    def middleware_of(self, route: Provider) -> list[Provider]:
        """That of the nearest application in the route's language."""
        return self._memo.get((self._middleware_near, route.match.located.file), [])

    def _middleware_near(self, file: WiredFile) -> list[Provider]:
        everywhere = (each for providers in self._providers.table(MIDDLEWARE).values() for each in providers)
        own = (each for each in everywhere if each.match.located.file.family == file.family)
        serving = (each for each in own if may_serve(each.match.located.file, file.place))
        return least((distance(each.match.place, file.place), each) for each in serving)


def _takes_all(route: Path) -> bool:
    return len(route.segments) == 1 and route.segments[0].takes_rest
