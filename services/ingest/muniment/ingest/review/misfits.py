"""Find the calls that a changed signature has left behind."""

from collections.abc import Iterator, Mapping
from functools import cache

from muniment.graph.catalog import Catalog, File
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.linking.files import rules_for
from muniment.ingest.jobs import OldVersion
from muniment.ingest.passages import numbered_lines
from muniment.ingest.review.lists import Signature, Source, misfit
from muniment.ingest.review.results import Break
from muniment.shared.history import State
from muniment.shared.links import Place, Predicate


class MisfitSearch:
    def __init__(self, store: VaultStore, catalog: Catalog, old: Mapping[Place, OldVersion | None]) -> None:
        self._store = store
        self._catalog = catalog
        self._old = old
        self._source = cache(self._parse)

    def of(self, old: State, new: State) -> Iterator[Break]:
        was, file = self._old.get(old.place), self._catalog.at(new.place)
        if was is None or file is None:
            return
        version = file.version
        before = self._signatures(old, was)
        after = self._signatures(new, OldVersion(version.content_hash, version.outline, version.reader))
        if not after or before == after:
            return
        for caller, line, name in self._call_sites(new, file):
            for call in self._source(caller.version.content_hash, caller.version.reader).calls(name, line):
                problems = [misfit(signature, call) for signature in after]
                fitted = any(not misfit(signature, call) for signature in before)
                # A call that fitted neither may be misread, or be allowed by a decorator. Only a fresh one is news.
                is_fresh = caller.place in self._old and not call.has_trailing_block
                if all(problems) and (fitted or is_fresh):
                    yield Break(caller.place, line, new.place, new.key, name, problems[0], is_certain=fitted)

    def _signatures(self, function: State, version: OldVersion) -> list[Signature]:
        """Of the function and its overloads. None at all if any of them cannot be read."""
        source = self._source(version.content_hash, version.reader)
        symbols = self._store.contents.outline(version.outline).symbols
        overloads = [symbol for symbol in symbols if symbol.qualified_name == function.qualified_name]
        spellings = (function.name, _owner(function).rpartition(".")[2], "init", "constructor")
        names = spellings if not function.name.isidentifier() else spellings[:1]
        found = [
            next(filter(None, (source.signature(n, each.start, each.end) for n in names)), None) for each in overloads
        ]
        return [signature for signature in found if signature] if all(found) else []

    def _call_sites(self, function: State, file: File) -> Iterator[tuple[File, int, str]]:
        """A constructor is also called by the name of its class, and of each subclass that has none of its own."""
        edges, node = self._store.edges, self._store.keys.node
        names = {node(function.place, function.key): function.name}
        owner = _owner(function)
        if owner and function.name in (rules_for(file.version.reader).constructor, owner.rpartition(".")[2]):
            symbols = self._store.symbols.in_files([file.id])
            types = {id: symbol.name for id, _, symbol in symbols if symbol.qualified_name == owner}
            names |= types | self._heirs(types, function.name)
        sites = {(edge.file, edge.line, names[edge.target]) for edge in edges.into_code(names, Predicate.CALLS)}
        return ((self._catalog[id], line, name) for id, line, name in sorted(sites) if id in self._catalog)

    def _heirs(self, types: dict[int, str], constructor: str) -> dict[int, str]:
        store, heirs = self._store, dict[int, str]()
        own = {(file, symbol.qualified_name.rpartition(".")[0]) for _, file, symbol in store.symbols.named(constructor)}
        while types:
            children = {edge.source for edge in store.edges.into_code(types, Predicate.INHERITS)} - heirs.keys()
            found = store.symbols.with_ids(children)
            types = {id: symbol.name for id, file, symbol in found if (file, symbol.qualified_name) not in own}
            heirs |= types
        return heirs

    def _parse(self, content_hash: bytes, reader: str) -> Source:
        """From the index's own text, which the edges' line numbers are sure to fit."""
        contents = self._store.contents
        reading = contents.reading_id(content_hash, reader)
        lines = numbered_lines(contents.passages([reading]).get(reading, []))
        return Source("\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1)), reader)


def _owner(function: State) -> str:
    return function.qualified_name.rpartition(".")[0]
