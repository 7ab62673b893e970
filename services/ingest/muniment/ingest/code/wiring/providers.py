"""What provides each key."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.invocations import Invocation, Shape, by_ending
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.wiring.choice import Choice, Provider, nearest
from muniment.ingest.code.wiring.descriptions import Role, Rule, Trigger
from muniment.ingest.code.wiring.facts import Located, WiringFacts
from muniment.ingest.code.wiring.kinds import BASE_URL, COMMAND, ROUTE_NAME, kind_named
from muniment.ingest.code.wiring.matches import Match, matches, matching
from muniment.ingest.code.wiring.meanings import Meanings, View
from muniment.ingest.code.wiring.prefixes import Prefix, Prefixes
from muniment.ingest.code.wiring.tables import Tables
from muniment.shared.links import Place
from muniment.shared.routes import HOLE, ROUTE, join_paths, route_path, split_method

MAX_WORDS = 8
_FROM_THE_TOP = "~/"
"""A path that starts so leaves out the prefixes above it."""


class Providers:
    def __init__(self, facts: WiringFacts, view: View, evaluator_of: Callable[[str], Evaluator], memo: Memo) -> None:
        self.meanings = Meanings(facts, view, evaluator_of, self)
        self._facts = facts
        self._memo = memo
        self._prefixes = Prefixes(facts, self.meanings, memo, self.declared)
        self.tables = Tables(facts, self._provided_in, self._path_named_by)

    def declared(self, rules: Iterable[tuple[Trigger, Rule]]) -> Iterator[Match]:
        """Every declared invocation of the vault that fits one of these rules."""
        for trigger, rule in rules:
            for located in self._facts.declared(trigger):
                yield from matches(rule, located, self._facts, self.meanings)

    def _provided_in(self, place: Place, kind: str) -> list[Provider]:
        found = (match for each in self._facts.all_in(place) for match in self.matching(each, "provides", kind))
        return [provider for match in found for provider in self.provided_by(match)]

    def matching(self, located: Located, role: Role, kind: str) -> Iterator[Match]:
        return matching(located, role, kind, self._facts, self.meanings)

    def provided_by(self, match: Match) -> list[Provider]:
        kind = match.rule.kind
        keys = [key for key in match.texts(match.rule.key) if key != HOLE or kind == ROUTE]
        prefixes = self._prefixes.of(match) if keys and kind_named(kind).separator else [()]
        if kind != ROUTE:
            return [Provider(_joined(kind, prefix, key), match, prefix=prefix) for prefix in prefixes for key in keys]
        if "{" not in match.rule.target and match.rule.target and match.select(match.rule.target) is None:
            return []  # `agent.get("/lamps")` names no handler, so it is a request.
        methods, base = tuple(match.methods()), self._prefixes.of_application(match.place, kind)
        return [
            Provider(_filled(_joined(kind, prefix, path), match), match, (method,) if method else methods, base, prefix)
            for method, path in map(split_method, keys)
            for prefix in prefixes
            if path != HOLE
        ]

    def of_key(self, kind: str, key: str, user: Place) -> Choice:
        providers = self.tables.row(kind, key)
        return nearest(providers, user, has_many=kind_named(kind).has_many) if providers else Choice()

    def of_command(self, line: str, user: Place) -> Choice:
        """The command with the most words of those that the line's first command leads on to."""
        words = [word for word in line.split() if not word.startswith("-")]
        table, groups, found = self.tables.whole(COMMAND), self._memo.keep((self._command_groups,), set[str]()), ""
        for word in words[:MAX_WORDS]:
            if (longer := f"{found} {word}".lstrip()) in table or longer in groups:
                found = longer
        return nearest(table.get(found, ()), user, has_many=False) if found else Choice()

    def _command_groups(self) -> set[str]:
        """The words that lead to a command. They need not be one themselves."""
        lines = map(str.split, self.tables.whole(COMMAND))
        return {" ".join(words[:length]) for words in lines for length in range(1, len(words))}

    def url_of(self, request: Match, written: str) -> str:
        """With the base URL of the client that makes the request."""
        base = "" if "://" in written else "".join(self._prefixes.of_receiver(request, BASE_URL))
        return join_paths(base, written) if base else written

    def prefix_at(self, located: Located, kind: str) -> str:
        return "".join(self._prefixes.around(located, kind)[0])

    def path_for_name(self, call: ex.Call, place: Place) -> str | None:
        file, called = self._facts.file(place), ex.last_name(call.callee)
        has_rules = self._facts.rules().rules_on(file.family, Shape.CALL, called)
        located = Located(file, Invocation(Shape.CALL, called if has_rules else by_ending(called), call))
        for name in (name for use in self.matching(located, "uses", ROUTE_NAME) for name in use.texts(use.rule.key)):
            paths = map(self.tables.path_of, self.of_key(ROUTE_NAME, name, place).providers)
            return next(filter(None, paths), HOLE)
        return None

    def _path_named_by(self, name: Provider) -> str:
        routes = (route for match in self._routes_named_by(name.match) for route in self.provided_by(match))
        return next((str(route_path(route.key)) for route in routes), "")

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
