"""Find the calls that a changed signature has left behind."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from muniment.graph.catalog import Catalog, File
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.expressions import last_name
from muniment.ingest.code.linking.files import rules_for
from muniment.ingest.jobs import OldVersion
from muniment.ingest.review.kin import Kin, Types
from muniment.ingest.review.results import Break
from muniment.ingest.review.signatures import Signature, made_constructor, misfit
from muniment.ingest.review.versions import VersionReader
from muniment.shared.history import State
from muniment.shared.links import Place, Predicate


class _Callee(NamedTuple):
    """A node that has to be called in another way."""

    id: int
    name: str
    before: list[Signature]
    after: list[Signature]
    cause: State


class MisfitSearch:
    def __init__(self, store: VaultStore, catalog: Catalog, old: Mapping[Place, OldVersion | None]) -> None:
        self._store = store
        self._catalog = catalog
        self._old = old
        self._read = VersionReader(store.contents)
        self._kin = Kin(store, catalog)

    def of(self, changes: Iterable[tuple[State, State]]) -> Iterator[Break]:
        """For functions and types, each as it was and as it is."""
        found = (each for change in changes for each in self._callees(*change))
        callees = {each.id: each for each in found if each.after and each.before != each.after}
        edges = self._store.edges.into_code(callees, Predicate.CALLS) if callees else []
        for file, line, id in {(edge.file, edge.line, edge.target) for edge in edges if edge.file in self._catalog}:
            yield from self._left_behind(self._catalog[file], line, callees[id])

    def _left_behind(self, caller: File, line: int, callee: _Callee) -> Iterator[Break]:
        for call in self._read.shapes(_present(caller)).calls[line]:
            if last_name(call.callee) != callee.name:
                continue
            problems = [misfit(signature, call) for signature in callee.after]
            fitted = any(not misfit(signature, call) for signature in callee.before)
            # A call that fitted neither may be allowed by a decorator. Only a fresh one is news.
            if all(problems) and (fitted or caller.place in self._old):
                yield Break(caller.place, line, *callee.cause.identity, callee.name, problems[0], is_certain=fitted)

    def _callees(self, old: State, new: State) -> Iterator[_Callee]:
        was, file = self._old.get(old.place), self._catalog.at(new.place)
        if was is None or file is None:
            return
        then, now = self._read.shapes(was), self._read.shapes(_present(file))
        id = self._store.keys.node(*new.identity)
        if new.key.startswith("fn:"):
            before, after = then.signatures(old.key), now.signatures(new.key)
            names = {id: new.name} | (self._made_by(new, file) if now.is_constructor(new.key) else {})
            yield from (_Callee(*each, before, after, new) for each in names.items())
            return
        if old.signature_digest != new.signature_digest:
            yield _Callee(id, new.name, then.constructors(old.key), now.constructors(new.key), new)
        if then.fields(old.key) != now.fields(new.key):
            yield from self._with_other_fields(new, file)

    def _made_by(self, constructor: State, file: File) -> dict[int, str]:
        """A constructor is also called by the name of its class, and of each subclass that has none of its own."""
        owner = constructor.qualified_name.rpartition(".")[0]
        types = self._kin.with_heirs(self._types_named(owner, file), constructor.name)
        return {id: symbol.name for id, (_, symbol) in types.items()}

    def _with_other_fields(self, changed: State, file: File) -> Iterator[_Callee]:
        """Each heir is given a constructor of its own, with the changed fields in it."""
        constructor = rules_for(self._read.language(_present(file))).constructor
        types = self._kin.with_heirs(self._types_named(changed.qualified_name, file), constructor)
        for id, heir in types.items():
            lineage = self._kin.with_ancestors({id: heir})
            before, after = self._made_from_fields(lineage, self._old), self._made_from_fields(lineage, {})
            if before and after:
                yield _Callee(id, heir[1].name, [before], [after], changed)

    def _made_from_fields(self, lineage: Types, old: Mapping[Place, OldVersion | None]) -> Signature | None:
        versions = ((old.get(file.place) or _present(file), symbol.key) for file, symbol in lineage.values())
        return made_constructor([each for at, key in versions if (each := self._read.shapes(at).fields(key))])

    def _types_named(self, name: str, file: File) -> Types:
        symbols = (each for each in self._read.symbols(file.version.outline) if each.qualified_name == name)
        return {self._store.keys.node(file.place, each.key): (file, each) for each in symbols}


def _present(file: File) -> OldVersion:
    return OldVersion(file.version.content_hash, file.version.outline, file.version.reader)
