"""Turn one file's sites and definitions into edges."""

from collections.abc import Iterator, Sequence

from muniment.ingest.code.definitions import Site, Sites, Use
from muniment.ingest.code.expressions import Attribute, Expression
from muniment.ingest.code.linking.call_sites import CallSites
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import FILES, File
from muniment.ingest.code.linking.handed_back import fields_named
from muniment.ingest.code.linking.hierarchy import Hierarchy
from muniment.ingest.code.linking.targets import Target, in_vault, symbols_among, target
from muniment.ingest.code.linking.values import CALLEE, Found, Module, Role, is_ours
from muniment.shared.links import Edge, Links, Predicate
from muniment.shared.outline import Outline, Symbol

MAX_IMPORTED_FILES = 40

_CALLS = (Predicate.CALLS, Predicate.CALLS_UNCERTAIN)
_ROLES = {Use.REFERENCE: Role.VALUE, Use.TYPE: Role.TYPE, Use.FUNCTION: Role.CALLEE, Use.OVERRIDE: Role.CALLEE}


class FileLinker:
    def __init__(self, evaluator: Evaluator, file: File) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._file = file
        self._calls = CallSites(evaluator, file)

    def link(self, outline: Outline, sites: Sites) -> Links:
        keys = ["", *(outline.symbols[position].key for position in sites.sources)]
        edges = list(Hierarchy(self._evaluator, self._file).edges(outline.symbols))
        # Only calls are listed for each site. Of the other edges, the first between two symbols says it all.
        joined = {(edge.source_key, edge.target, edge.target_key) for edge in edges}
        found = [(site, each) for site in sites.sites for each in self.targets(site)]
        for site, (predicate, place, key) in (*found, *self._calls.guessed()):
            is_call = predicate in _CALLS
            numbers = iter(site.places)
            for source in numbers:
                line, pair = next(numbers), (keys[source], place, key)
                if is_call or (pair not in joined and (pair[0] != key or place != self._file.place)):
                    joined.add(pair)
                    edges.append(Edge(pair[0], predicate, place, key, line))
        edges += (
            edge
            for edge in self._nesting(outline.symbols)
            if (edge.source_key, edge.target, edge.target_key) not in joined
        )
        return Links(list(dict.fromkeys(edges)), dict(self._calls.unresolved))

    def _nesting(self, symbols: list[Symbol]) -> Iterator[Edge]:
        """A function uses those written inside it, even if it only hands them on, as a handler or in a local class."""
        around: list[Symbol] = []
        for symbol in symbols:
            if symbol.key.startswith(("fn:", "test:")):
                while around and around[-1].end < symbol.start:
                    around.pop()
                # Two functions on one line need not be nested.
                while around and not symbol.qualified_name.startswith(f"{around[-1].qualified_name}."):
                    around.pop()
                if around:
                    yield Edge(around[-1].key, Predicate.REFERENCES, self._file.place, symbol.key, symbol.start)
                around.append(symbol)

    def targets(self, site: Site) -> Sequence[Target]:
        if site.use is Use.CALL:
            return self._calls.targets(site)
        if site.use is Use.IMPORT:
            return list(self._import_targets(site.expression))
        expression = site.expression
        if site.use is Use.FIELD and isinstance(expression, Attribute):
            fields = fields_named(self._evaluator, expression, self._file)
            return [target(Predicate.REFERENCES, field) for field in fields if in_vault(field)]
        # Most attributes name no symbol at all, and that is much cheaper to learn than their receiver's type.
        is_nowhere = isinstance(expression, Attribute) and not self._facts.has_symbols(expression.name)
        if is_nowhere and not (self._file.rules.ignores_case or site.use is Use.FUNCTION):
            return ()
        located = self._evaluator.locate(expression, self._file, _ROLES[site.use])
        predicate = Predicate.OVERRIDES if site.use is Use.OVERRIDE else Predicate.REFERENCES
        if any(isinstance(value, Found) and is_ours(value.receiver) for value in located):
            return [target(Predicate.REFERENCES_UNCERTAIN, entity) for entity in symbols_among(located, self._file)]
        return [
            target(Predicate.CALLS if entity.definition.runs_when_read else predicate, entity)
            for entity in symbols_among(located, self._file)
        ]

    def _import_targets(self, expression: Expression) -> Iterator[Target]:
        located = self._evaluator.locate(expression, self._file, Role.VALUE)
        located += self._evaluator.names.in_other_builds(expression, self._file)
        symbols = list(symbols_among(located, self._file))
        if not symbols and isinstance(expression, Attribute) and not any(isinstance(each, Module) for each in located):
            symbols = list(symbols_among(self._evaluator.locate(expression, self._file, CALLEE), self._file))
            if not symbols and self._file.rules.is_dynamic:
                located = self._evaluator.evaluate(expression.receiver, self._file)
        if self._file.rules.has_extensions:
            symbols += self._evaluator.extensions.imported(expression, self._file)
        yield from (target(Predicate.IMPORTS, entity) for entity in symbols)
        for module in located:
            for space in module.spaces if isinstance(module, Module) else ():
                files = [each.file for each in self._facts.get(space, FILES) if each.file is not self._file]
                files = [file for file in files if not file.is_test] or files
                yield from ((Predicate.IMPORTS, file.place, "") for file in files[:MAX_IMPORTED_FILES])
