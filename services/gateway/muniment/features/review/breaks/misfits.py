"""Find the calls that a changed signature has left behind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from muniment.features.code.signatures import Signature, made_constructor, misfit
from muniment.features.review.breaks.kin import Kin, Types
from muniment.features.review.breaks.results import Break
from muniment.features.review.breaks.versions import VersionReader
from muniment.graph.catalog import Catalog, File
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.definitions import Site, Use
from muniment.ingest.code.expressions import Attribute, Call, Expression, last_name
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.linking.call_sites import CallSites
from muniment.ingest.code.linking.files import rules_for
from muniment.ingest.code.reading.shapes import CallShape
from muniment.ingest.jobs import OldVersion
from muniment.shared.history import State
from muniment.shared.links import Place, Predicate
from muniment.shared.outline import qualified_name

_LENIENT_LANGUAGES = "javascript", "lua"
"""They run a call with too few or too many arguments, and a function may count on that."""


class _Callee(NamedTuple):
    """A node that has to be called in another way."""

    id: int
    identity: tuple[Place, str]
    """Its file and its qualified name, which its overloads share."""
    before: list[Signature]
    after: list[Signature]
    cause: State

    @property
    def name(self) -> str:
        return self.identity[1].rpartition(".")[2]


class MisfitSearch:
    def __init__(
        self,
        store: VaultStore,
        catalog: Catalog,
        linker: CodeLinker,
        old: Mapping[Place, OldVersion | None],
        sites: Mapping[Place, list[Site]],
    ) -> None:
        """`sites` are those of the files that the change may affect."""
        self._linker = linker
        self._sites = sites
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
        calls = {(self._catalog[edge.file], edge.line, edge.target) for edge in edges if edge.file in self._catalog}
        for file, line, id in calls.union(self._calls_by_name(callees.values())):
            reader = file.version.reader
            if is_code_reader(self._read.language(_present(file)) if reader == "notebook" else reader):
                yield from self._left_behind(file, line, callees[id])

    def _calls_by_name(self, callees: Iterable[_Callee]) -> Iterator[tuple[File, int, int]]:
        """Where arguments choose the callee, a call that does not fit has no edge."""
        named = defaultdict(list)
        for callee in callees:
            named[callee.name].append(callee.id)
        for place, sites in self._sites.items() if named else ():
            file = self._catalog.at(place)
            for site in sites if file else ():
                ids = named.get(last_name(site.expression.callee), ()) if isinstance(site.expression, Call) else ()
                yield from ((file, line, id) for id in ids for line in site.places[1::2] if file)

    def _means(self, call: CallShape, caller: File, callee: _Callee) -> bool:
        """A line may have several calls. `task.delay(1)` has an edge only if a framework passes its arguments on."""
        calls = CallSites(*self._linker.view(caller.place))

        def leads_there(expression: Expression) -> bool:
            targets = calls.targets(
                Site(Use.CALL, Call(expression) if isinstance(expression, Call) else expression, [])
            )
            return any((place, qualified_name(key)) == callee.identity for _, place, key in targets)

        if leads_there(call.callee):
            return True
        is_alone = not any(leads_there(each.callee) for each in self._read.shapes(_present(caller)).calls[call.line])
        return is_alone and isinstance(call.callee, Attribute) and leads_there(call.callee.receiver)

    def _left_behind(self, caller: File, line: int, callee: _Callee) -> Iterator[Break]:
        for call in self._read.shapes(_present(caller)).calls[line]:
            problems = [misfit(signature, call) for signature in callee.after]
            fitted = any(not misfit(signature, call) for signature in callee.before)
            # A call that fitted neither may be allowed by a decorator. Only a fresh one is news.
            if all(problems) and (fitted or caller.place in self._old) and self._means(call, caller, callee):
                is_certain = fitted and caller.version.reader not in _LENIENT_LANGUAGES
                yield Break(caller.place, line, *callee.cause.identity, callee.name, problems[0], is_certain=is_certain)

    def _callees(self, old: State, new: State) -> Iterator[_Callee]:
        was, file = self._old.get(old.place), self._catalog.at(new.place)
        if was is None or file is None or not is_code_reader(was.reader) or not is_code_reader(file.version.reader):
            return
        then, now = self._read.shapes(was), self._read.shapes(_present(file))
        id = self._store.keys.node(*new.identity)
        if new.key.startswith("fn:"):
            before, after = then.signatures(old.key), now.signatures(new.key)
            names = {id: (new.place, new.qualified_name)} | (
                self._made_by(new, file) if now.is_constructor(new.key) else {}
            )
            yield from (_Callee(*each, before, after, new) for each in names.items())
            return
        if old.signature_digest != new.signature_digest:
            yield _Callee(
                id, (new.place, new.qualified_name), then.constructors(old.key), now.constructors(new.key), new
            )
        if then.fields(old.key) != now.fields(new.key):
            yield from self._with_other_fields(new, file)

    def _made_by(self, constructor: State, file: File) -> dict[int, tuple[Place, str]]:
        """A constructor is also called by the name of its class, and of each subclass that has none of its own."""
        owner = constructor.qualified_name.rpartition(".")[0]
        types = self._kin.with_heirs(self._types_named(owner, file), constructor.name)
        return {id: (heir.place, symbol.qualified_name) for id, (heir, symbol) in types.items()}

    def _with_other_fields(self, changed: State, file: File) -> Iterator[_Callee]:
        """Each heir is given a constructor of its own, with the changed fields in it."""
        constructor = rules_for(self._read.language(_present(file))).constructor
        types = self._kin.with_heirs(self._types_named(changed.qualified_name, file), constructor)
        for id, heir in types.items():
            lineage = self._kin.with_ancestors({id: heir})
            before, after = self._made_from_fields(lineage, self._old), self._made_from_fields(lineage, {})
            if before and after:
                yield _Callee(id, (heir[0].place, heir[1].qualified_name), [before], [after], changed)

    def _made_from_fields(self, lineage: Types, old: Mapping[Place, OldVersion | None]) -> Signature | None:
        versions = ((old.get(file.place) or _present(file), symbol.key) for file, symbol in lineage.values())
        return made_constructor([each for at, key in versions if (each := self._read.shapes(at).fields(key))])

    def _types_named(self, name: str, file: File) -> Types:
        symbols = (each for each in self._read.symbols(file.version.outline) if each.qualified_name == name)
        return {self._store.keys.node(file.place, each.key): (file, each) for each in symbols}


def _present(file: File) -> OldVersion:
    return OldVersion(file.version.content_hash, file.version.outline, file.version.reader)
