"""Turn one file's invocations into edges and entry points."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import msgpack

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.catalog import is_template, is_test_path
from muniment.ingest.code.definitions import Form, Sites, Use
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.wiring.choice import MAX_RIVALS, Choice, Provider, may_serve
from muniment.ingest.code.wiring.descriptions import Role
from muniment.ingest.code.wiring.facts import Located, WiringFacts
from muniment.ingest.code.wiring.hooks import hooks_in, kept_by_objects
from muniment.ingest.code.wiring.kinds import COMMAND, TEMPLATE, TEMPLATE_VALUE, kind_named
from muniment.ingest.code.wiring.matches import Match, matches
from muniment.ingest.code.wiring.nodes import Node, node_of
from muniment.ingest.code.wiring.prefixes import sources_of
from muniment.ingest.code.wiring.providers import Providers
from muniment.ingest.code.wiring.requests import Requests
from muniment.ingest.code.wiring.template_files import template_files
from muniment.ingest.code.wiring.template_values import template_members
from muniment.shared.links import Edge, EntryPoint, Links, Place, Predicate
from muniment.shared.outline import Outline
from muniment.shared.routes import ANY_METHOD, HOLE, METHODS, ROUTE, route_path, split_method

_decode_brief = msgpack.Decoder(list[tuple[Invocation, int]]).decode
_OBJECT = re.compile(r"<.*:([^:]*)>")
"""An object in a key, with its name as the group."""
_ALIAS = Form.ALIAS
_UNCERTAIN = {
    Predicate.CALLS: Predicate.CALLS_UNCERTAIN,
    Predicate.RUNS: Predicate.RUNS_UNCERTAIN,
    Predicate.REFERENCES: Predicate.REFERENCES_UNCERTAIN,
    Predicate.REGISTERS: Predicate.REFERENCES_UNCERTAIN,
}


class WiredUse(NamedTuple):
    invocation: Invocation
    line: int
    edges: list[Edge]
    providers: list[tuple[Place, Invocation]]
    """What certainly provides its key, whether or not that leads to code in the vault."""


class FileWirer:
    def __init__(self, facts: WiringFacts, providers: Providers, requests: Requests, place: Place) -> None:
        self._facts = facts
        self._providers = providers
        self._requests = requests
        self._memo = facts.memo
        self._file = facts.file(place)
        self._rules = facts.rules()
        self._edges: list[Edge] = []
        self._met: list[Provider] = []
        self._entry_points: list[EntryPoint] = []
        self._requested: set[tuple[int, str]] = set()
        """The line and the name of each call that is a request."""

    def add_to(self, links: Links, outline: Outline, sites: Sites) -> None:
        # The files that use its keys rely on it to record what those rest on.
        self._providers.tables.offers_of(self._file.place)
        noted = self._noted(sites)
        for invocation, line in (*noted, *self._among_sites(outline, sites)):
            self._wire(Located(self._file, invocation), line)
        known = {entry.key for entry in self._entry_points if entry.place == self._file.place}
        hooks = hooks_in(self._file, noted, outline.symbols, self._rules, self._providers.meanings)
        self._entry_points += (hook for hook in hooks if hook.key not in known)
        self._edges += kept_by_objects(self._file, noted, known, self._providers.meanings)
        links.entry_points = list(dict.fromkeys(self._entry_points))
        if self._edges:
            links.edges = list(dict.fromkeys([*filter(self._still_holds(), links.edges), *self._edges]))

    def uses(self, outline: Outline, sites: Sites) -> Iterator[WiredUse]:
        for invocation, line in (*self._noted(sites), *self._among_sites(outline, sites)):
            self._edges, self._met = [], []
            self._wire(Located(self._file, invocation), line)
            yield WiredUse(
                invocation, line, self._edges, [(each.match.place, each.match.invocation) for each in self._met]
            )

    def _noted(self, sites: Sites) -> list[tuple[Invocation, int]]:
        noted = list(zip((*self._file.invocations, *sites.invocations), sites.lines, strict=True))
        noted += _decode_brief(sites.brief) if sites.brief and self._rules.has_own else ()
        return noted + [(invocation, 1) for invocation in self._file.own_invocations(self._rules)]

    def _among_sites(self, outline: Outline, sites: Sites) -> Iterator[tuple[Invocation, int]]:
        """The reader has recorded these as ordinary sites."""
        holders = self._holders()
        applies = is_template(self._file.interface.reader)
        for site in sites.sites if holders or applies else ():
            used = site.expression
            if (
                type(used) is ex.Attribute
                and getattr(used.receiver, "name", "") in holders
                and site.use is not Use.IMPORT
            ):
                shape, name, callee = Shape.ATTRIBUTE, holders[ex.last_name(used.receiver)], used.receiver
            elif applies and isinstance(used, ex.Name) and site.use is Use.CALL:
                # A template in a programming language calls its helpers by names that nothing imports.
                shape, name, callee = Shape.CALL, "applies", None
            else:
                continue
            for source, line in zip(site.places[::2], site.places[1::2], strict=True):
                key = outline.symbols[sites.sources[source - 1]].key if source else ""
                yield Invocation(shape, name, ex.Call(callee, (ex.Text((used.name,)),)), key), line

    def _holders(self) -> dict[str, str]:
        """The names whose attributes some rule is for, by what this file calls them."""
        names = self._rules.names(self._file.family, Shape.ATTRIBUTE)
        entities = self._providers.meanings.view(self._file.place)[1].entities if names else ()
        aliases = (each.definition for each in entities if each.definition.form is _ALIAS)
        imported = {alias.name: name for alias in aliases if (name := ex.last_name(alias.value)) in names}
        return {name: name for name in names} | imported

    def _still_holds(self) -> Callable[[Edge], bool]:
        """Which of the file's ordinary edges remain, now that more is known."""
        # Naming a handler to register it is no sign that it runs. In a test it is, as the test then drives it.
        registering = () if self._file.holds_tests else self._edges
        registered = {_ends(edge) for edge in registering if edge.predicate is Predicate.REGISTERS}

        def holds(edge: Edge) -> bool:
            if edge.predicate is Predicate.CALLS_UNCERTAIN:
                # `client.post` is the client's, whichever of the vault's types has a method of that name.
                return (edge.line, edge.target_key.rpartition(".")[2]) not in self._requested
            return edge.predicate is not Predicate.REFERENCES or _ends(edge) not in registered

        return holds

    def _wire(self, located: Located, line: int) -> None:
        invocation = located.invocation
        rules = self._rules.rules_on(self._file.family, invocation.shape, invocation.name)
        provided: set[str] = set()
        for role, rule in rules:
            # The same words may add a route or request one. What has a handler is no request.
            if role == "prefixes" or (role == "uses" and rule.kind in provided):
                continue
            for match in matches(rule, located, self._facts, self._providers.meanings):
                if self._apply(role, match, line) and role == "provides":
                    provided.add(rule.kind)

    def _apply(self, role: Role, match: Match, line: int) -> bool:
        if role == "provides":
            return self._provide(match, line)
        if not match.rule.kind:
            self._point(match, line)
        for key in match.texts(match.rule.key) if match.rule.kind else ():
            if key.strip(HOLE):
                self._use(match, key, line)
        return True

    def _provide(self, match: Match, line: int) -> bool:
        kind = match.rule.kind
        providers = self._providers.provided_by(match) if kind != TEMPLATE_VALUE else []
        targets = match.targets() if providers else []
        if match.invocation.shape is not Shape.FILE:
            self._add(match, Predicate.REGISTERS, targets, line)
        for provider in providers if kind_named(kind).is_entry else ():
            sources = (match.sources() | sources_of((provider.base, *provider.prefix))) - {self._file.place}
            for node in match.targets(is_bare=True) if len(targets) > 1 else targets:
                self._entry_points += [
                    EntryPoint(node.place, node.key, kind, name, line, tuple(sorted(sources)))
                    for name in _names_of(provider, node)
                ]
        return bool(targets) or isinstance(match.select("last"), ex.Lambda)

    def _point(self, match: Match, line: int) -> None:
        """A rule without a key points straight at its target, or at the members of it that it names."""
        rule = match.rule
        members = (member for value in match.target_values() for member in match.members_of(value))
        targets = list(map(node_of, members)) if rule.members else match.targets()
        self._add(match, Predicate[(rule.edge or "references").upper()], targets, line)
        if rule.entry:
            name = "".join(match.texts(rule.key)[:1]) or match.invocation.name
            self._entry_points += [EntryPoint(*node, rule.entry, name, line) for node in targets]

    def _use(self, match: Match, key: str, line: int) -> None:
        rule, place, providers = match.rule, self._file.place, self._providers
        predicate = Predicate[rule.edge.upper()] if rule.edge else kind_named(rule.kind).edge
        if rule.kind == TEMPLATE:
            files = template_files(self._facts, key, place)
            self._add(match, predicate, map(Node, files), line, is_certain=len(files) == 1 and HOLE not in key)
        elif rule.kind == TEMPLATE_VALUE:
            members, is_certain = template_members(match, key, providers, self._memo)
            self._add(match, predicate, map(node_of, members), line, is_certain=is_certain)
        elif rule.kind == ROUTE:
            # Outside the tests, a path on its own is more often a link than a request.
            is_link = rule.guess and not is_test_path(place.path)
            self._request(match, key, Predicate.REFERENCES if is_link else predicate, line)
        elif rule.kind == COMMAND or HOLE not in key:
            # Two keys that are each partly unknown would only look alike.
            for choice in [providers.of_command(key, place)] if rule.kind == COMMAND else self._in_scope(match, key):
                targets = (node for provider in choice.providers for node in self._targets(provider))
                self._add(match, predicate, targets, line, is_certain=choice.is_certain)
                self._met += choice.providers if choice.is_certain else ()

    def _request(self, match: Match, written: str, predicate: Predicate, line: int) -> None:
        method, url = split_method(written)
        url, methods = self._providers.url_of(match, url), [method] if method else match.methods()
        routes, is_certain = self._requests.routes_for(url, methods, self._file.place, is_guess=match.rule.guess)
        nodes = [node for route in routes for node in self._targets(route) if _handles(route, node, methods)]
        self._met += routes if is_certain else ()
        if routes and predicate is Predicate.RUNS:
            nodes += self._on_the_way_to(routes[0])
            self._requested.add((line, match.invocation.name))
        self._add(match, predicate, nodes, line, is_certain=is_certain)

    def _on_the_way_to(self, route: Provider) -> Iterator[Node]:
        """What a request runs besides its handler: the class around that, and the application's middleware."""
        owners = map(self._providers.meanings.owner_of, self._targets(route))
        yield from (owner for owner in owners if owner.key)
        for middleware in self._requests.middleware_of(route):
            yield from self._targets(middleware)

    def _in_scope(self, use: Match, key: str) -> list[Choice]:
        """A scope, such as an emitter, keeps apart keys that are spelled alike. One that is not known leaves doubt."""
        kind, place = use.rule.kind, self._file.place
        if not use.rule.scope:
            return [self._providers.of_key(kind, key, place)]
        serving = (each for each in self._providers.tables.row(kind, key) if may_serve(each.match.located.file, place))
        scoped = [(each, self._memo.get((_scopes, each.match), set[str]())) for each in serving]
        own = _scopes(use) if scoped else set()
        same = [each for each, scopes in scoped if scopes & own or not each.match.rule.scope]
        if same and not kind_named(kind).has_many:
            return [Choice(same)]
        doubted = [each for each, scopes in scoped if each.match.rule.scope and not (scopes and own)]
        return [Choice(same), Choice(doubted[:MAX_RIVALS], is_certain=False)]

    def _targets(self, provider: Provider) -> list[Node]:
        return self._memo.get((Match.targets, provider.match), [])

    def _add(
        self, match: Match, predicate: Predicate, nodes: Iterable[Node], line: int, *, is_certain: bool = True
    ) -> None:
        chosen = match.select(match.rule.source) if match.rule.source else None
        source = Node(self._file.place, chosen.key if isinstance(chosen, ex.Defined) else match.invocation.source)
        predicate = predicate if is_certain and not match.rule.guess else _UNCERTAIN[predicate]
        self._edges += [Edge(source.key, predicate, *node, line) for node in nodes if node != source]


def _ends(edge: Edge) -> tuple[str, Place, str]:
    return edge.source_key, edge.target, edge.target_key


def _scopes(match: Match) -> set[str]:
    scope = match.rule.scope
    if "{" in scope:
        return set(match.texts(scope))
    return {match.meanings.identity(match.select(scope), match.place)} - {""} if scope else set()


def _methods_of(route: Provider, handler: Node) -> Sequence[str]:
    """Empty if it takes any. A member of a class that is named after a method handles that one alone."""
    owner, _, name = handler.key.rpartition(".")
    if route.methods or not owner:
        return route.methods
    return [name.upper()] if name.upper() in METHODS else route.match.rule.handles.get(name, "").split()


def _handles(route: Provider, handler: Node, methods: Sequence[str]) -> bool:
    own = _methods_of(route, handler)
    return not (methods and own) or not set(own).isdisjoint(methods)


def _names_of(provider: Provider, handler: Node) -> list[str]:
    if provider.match.rule.kind != ROUTE:
        return [_OBJECT.sub(r"\1", provider.key).replace(HOLE, "{}")]
    methods = _methods_of(provider, handler) or (ANY_METHOD,)
    return [f"{method} {route_path(provider.full_key)}" for method in methods]
