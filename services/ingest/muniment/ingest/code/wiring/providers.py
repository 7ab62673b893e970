"""What provides each key, and which of several providers a use means."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.invocations import Invocation, Shape, by_ending
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.wiring.descriptions import Role, Rule
from muniment.ingest.code.wiring.facts import Located, WiredFile, WiringFacts, file_stem
from muniment.ingest.code.wiring.kinds import COMMAND, MIDDLEWARE, ROUTE_NAME, kind_named
from muniment.ingest.code.wiring.matches import Match, matches, matching
from muniment.ingest.code.wiring.meanings import Meanings, View
from muniment.ingest.code.wiring.prefixes import Prefix, Prefixes
from muniment.ingest.code.wiring.route_index import RouteIndex
from muniment.shared.links import Place
from muniment.shared.routes import HOLE, ROUTE, Path, join_paths, request_path, route_path, split_method

MAX_RIVALS = 6
MAX_TEMPLATES = 40
_FORMAT = re.compile(r"\.(json|xml|rss|atom|csv|js|html)(?=\?|$)")
"""Some frameworks take a suffix after any path, as the format of the answer."""
_FROM_THE_TOP = "~/"
"""A path that starts so leaves out the prefixes above it."""

T = TypeVar("T")


class Provider(NamedTuple):
    key: str
    """With its prefixes."""
    match: Match
    methods: tuple[str, ...] = ()


_NO_ROUTES = RouteIndex[Provider]([])


class Choice(NamedTuple):
    providers: Sequence[Provider] = ()
    is_certain: bool = True


class Providers:
    def __init__(self, facts: WiringFacts, view: View, evaluator_of: Callable[[str], Evaluator], memo: Memo) -> None:
        self.meanings = Meanings(facts, view, evaluator_of, self)
        self._facts = facts
        self._memo = memo
        self._prefixes = Prefixes(facts, self.meanings, memo, self.declared)

    def declared(self, role: Role, kind: str, *, with_tests: bool = True) -> Iterator[Match]:
        """Every declared invocation of the vault that has this role for this kind of key."""
        for trigger, rule in self._facts.rules().of_kind(role, kind):
            for located in self._facts.declared(trigger):
                if with_tests or not located.file.holds_tests:
                    yield from matches(rule, located, self._facts, self.meanings)

    def matching(self, located: Located, role: Role, kind: str) -> Iterator[Match]:
        return matching(located, role, kind, self._facts, self.meanings)

    def provided_by(self, match: Match) -> list[Provider]:
        kind = match.rule.kind
        keys = [key for key in match.texts(match.rule.key) if key != HOLE or kind == ROUTE]
        prefixes = self._prefixes.of(match) if keys and kind_named(kind).separator else [()]
        if kind != ROUTE:
            return [Provider(_joined(kind, prefix, key), match) for prefix in prefixes for key in keys]
        if match.rule.target == "rest" and match.select("rest") is None:
            return []  # `agent.get("/lamps")` names no handler, so it is a request.
        methods = tuple(match.methods())
        return [
            Provider(_filled(_joined(kind, prefix, path), match), match, (method,) if method else methods)
            for method, path in map(split_method, keys)
            for prefix in prefixes
            if path != HOLE
        ]

    def of_key(self, kind: str, key: str, user: Place) -> Choice:
        providers = self._table(kind).get(key)
        return _nearest(providers, user, has_many=kind_named(kind).has_many) if providers else Choice()

    def all_of_key(self, kind: str, key: str) -> Sequence[Provider]:
        return self._table(kind).get(key, ())

    def of_request(self, url: str, methods: Sequence[str], user: Place, *, is_guess: bool) -> Choice:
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
            return takes_method and _may_serve(route.match.located.file, user)

        # What a file of tests sets up is kept apart, since there may be very much of it and no other file sees it.
        indexes = [self._memo.get((self._own_routes, user), _NO_ROUTES), self._memo.keep((self._routes,), _NO_ROUTES)]
        found = [index.best(request, is_open_to_user, is_guess=is_guess) for index in indexes]
        routes, is_whole = max(found, key=lambda each: (bool(each[0]), each[1]))
        choice = _nearest(routes, user, has_many=False)
        return Choice(choice.providers, choice.is_certain and is_whole)

    def _routes(self) -> RouteIndex[Provider]:
        return self._indexed(self.declared("provides", ROUTE, with_tests=False))

    def _own_routes(self, user: Place) -> RouteIndex[Provider]:
        file = self._facts.file(user)
        own = (located for key in file.by_source for located in self._facts.declared_in(user, key))
        declaring = (match for located in own for match in self.matching(located, "provides", ROUTE))
        return self._indexed(declaring if file.holds_tests else ())

    def _indexed(self, declaring: Iterable[Match]) -> RouteIndex[Provider]:
        return RouteIndex([(route_path(route.key), route) for match in declaring for route in self.provided_by(match)])

    def middleware_of(self, route: Provider) -> list[Provider]:
        """That of the nearest application in the route's language."""
        return self._memo.get((self._middleware_near, route.match.located.file), [])

    def _middleware_near(self, file: WiredFile) -> list[Provider]:
        everywhere = (each for providers in self._table(MIDDLEWARE).values() for each in providers)
        own = (each for each in everywhere if each.match.located.file.family == file.family)
        serving = (each for each in own if _may_serve(each.match.located.file, file.place))
        return _least((_distance(each.match.place, file.place), each) for each in serving)

    def of_command(self, line: str, user: Place) -> Choice:
        """The command with the most words of those that the line's first command leads on to."""
        words = [word for word in line.split() if not word.startswith("-")]
        table, found = self._table(COMMAND), ""
        for word in words[:8]:
            if (longer := f"{found} {word}".lstrip()) in table:
                found = longer
        return _nearest(table.get(found, ()), user, has_many=False) if found else Choice()

    def templates(self, name: str, user: Place) -> list[Place]:
        """The nearest template files whose paths end in this name, with or without their suffixes.

        If a part of the file's name is not known, they are all those of its folder that may be meant.
        """
        folder = posixpath.normpath("/" + posixpath.dirname(name).replace("../", "").lstrip("~")).rstrip("/").lower()
        filename = posixpath.basename(name).lstrip("_").lower()
        is_pattern = HOLE in filename
        fits = re.compile(re.escape(f"{filename}.").replace(HOLE, ".*")).match
        lookup = f"{posixpath.basename(folder)}/" if is_pattern else file_stem(name)
        found = [
            file
            for file in self._facts.templates_named(lookup)
            if posixpath.dirname(f"/{file.place.path}").lower().endswith(folder)
            and fits(f"{posixpath.basename(file.place.path).lstrip('_').lower()}.")
        ]
        if is_pattern:
            return [file.place for file in found[:MAX_TEMPLATES]] if folder else []
        # A name is written from the top of a folder of templates, so the file least deep in one is meant.
        return [file.place for file in _least((_template_rank(file.place, user), file) for file in found)][:MAX_RIVALS]

    def _table(self, kind: str) -> dict[str, list[Provider]]:
        return self._memo.keep((self._collect, kind), {})

    def _collect(self, kind: str) -> dict[str, list[Provider]]:
        table: dict[str, list[Provider]] = {}
        for match in self.declared("provides", kind):
            for provider in self.provided_by(match):
                table.setdefault(provider.key, []).append(provider)
        return table

    def prefix_at(self, located: Located, kind: str) -> str:
        return "".join(self._prefixes.around(located, kind)[0])

    def path_for_name(self, call: ex.Call, place: Place) -> str | None:
        file, called = self._facts.file(place), ex.last_name(call.callee)
        has_rules = self._facts.rules().rules_on(file.family, Shape.CALL, called)
        located = Located(file, Invocation(Shape.CALL, called if has_rules else by_ending(called), call))
        for name in (name for use in self.matching(located, "uses", ROUTE_NAME) for name in use.texts(use.rule.key)):
            named = self.of_key(ROUTE_NAME, name, place).providers
            declaring = (match for each in named for match in self._routes_named_by(each.match))
            return next((str(route_path(route.key)) for match in declaring for route in self.provided_by(match)), HOLE)
        return None

    def _routes_named_by(self, name: Match) -> Iterable[Match]:
        if not name.rule.route:
            return self.matching(name.located, "provides", ROUTE)
        return [replace(name, rule=Rule(name.rule.on, ROUTE, key=name.rule.route))]


def _joined(kind: str, prefix: Prefix, key: str) -> str:
    if kind != ROUTE:
        return (" " if kind == COMMAND else "").join(filter(None, (*prefix, key)))
    path = ""
    for part in (*prefix, key.lstrip(HOLE)):
        path = part[1:] if part.startswith(_FROM_THE_TOP) else join_paths(path, part)
    return path


def _filled(path: str, match: Match) -> str:
    for token, template in match.rule.fill.items():
        path = path.replace(token, "".join(match.texts(template)[:1])) if token in path else path
    return path


def _may_serve(provider: WiredFile, user: Place) -> bool:
    """What a test sets up is its own, and what tests share is not there when the program runs."""
    place = provider.place
    return place == user or not is_test_path(place.path) or (is_test_path(user.path) and not provider.holds_tests)


def _distance(place: Place, user: Place) -> tuple[bool, int]:
    return place.source != user.source, -posixpath.commonprefix([f"{place.path}/", f"{user.path}/"]).count("/")


def _template_rank(place: Place, user: Place) -> tuple[object, ...]:
    return is_test_path(place.path) and not is_test_path(user.path), _distance(place, user), place.path.count("/")


def _least(ranked: Iterable[tuple[tuple[object, ...], T]]) -> list[T]:
    pairs = list(ranked)
    best = min((rank for rank, _ in pairs), default=None)
    return [item for rank, item in pairs if rank == best]


def _nearest(providers: Sequence[Provider], user: Place, *, has_many: bool) -> Choice:
    """Two applications in one vault may provide the same key. The one that the use lies in is meant."""
    serving = [provider for provider in providers if _may_serve(provider.match.located.file, user)]
    if has_many or len(serving) < 2:
        return Choice(serving)
    nearest = _least((_distance(provider.match.place, user), provider) for provider in serving)
    places = {provider.match.located for provider in nearest}
    # Rivals that lead to the same code leave no doubt.
    is_certain = len(places) < 2 or len({tuple(each.match.targets()) for each in nearest[: MAX_RIVALS + 1]}) == 1
    return Choice(nearest[:MAX_RIVALS], is_certain)
