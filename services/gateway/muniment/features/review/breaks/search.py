"""Find the uses that a change has broken, by linking the files that it may affect both ways.

A use is broken if it led somewhere against the old interfaces, and leads nowhere against the new ones. A call is also
broken if it fitted its callee's old signature, and does not fit the new one.
"""

from collections.abc import Iterable, Mapping

from msgspec import msgpack

from muniment.features.history.compare import lost_definitions
from muniment.features.review.breaks.dangling import DanglingSearch
from muniment.features.review.breaks.misfits import MisfitSearch
from muniment.features.review.breaks.overrides import evident_overrides
from muniment.features.review.breaks.results import Break
from muniment.features.review.breaks.unwired import unwired
from muniment.graph.catalog import Catalog
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.definitions import Site, Sites
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.jobs import OldVersion
from muniment.shared.history import State
from muniment.shared.links import Place
from muniment.shared.outline import Interface

_decode_sites = msgpack.Decoder(Sites).decode


def find_breaks(
    store: VaultStore,
    catalog: Catalog,
    linker: CodeLinker,
    versions: Mapping[Place, OldVersion | None],
    callees: Iterable[tuple[State, State]],
) -> list[Break]:
    """`versions` has the old version of each file that differs. The linker is left as it was found."""
    contents = store.contents
    was = {place: version.outline for place, version in versions.items() if version}
    changed = [file for file in map(catalog.at, versions) if file]
    interfaces = contents.interfaces({*was.values(), *(file.version.outline for file in changed)})
    old = {place: interfaces[outline] for place, outline in was.items() if is_code_reader(interfaces[outline].reader)}
    new = {file.place: interfaces[file.version.outline] for file in changed if linker.holds(file.place)}

    def askers(made: set[str]) -> list[Place]:
        return [catalog[id].place for id in store.linking.dependents(made) if id in catalog]

    replaced = {place: old.get(place) for place in (*old, *new)}
    lookups = {key for place in replaced for key in linker.changed_lookups(place, old.get(place), new.get(place))}
    lookups |= linker.further_changes(replaced, lookups, askers)
    files = filter(None, map(catalog.at, (*askers(lookups), *new)))
    affected = {file.place: file.version.outline for file in files if linker.holds(file.place)}
    outlines = contents.cached_outlines({*affected.values(), *was.values()})
    now = {place: outlines[id] for place, id in affected.items() if id in outlines and outlines[id].sites}
    sites: dict[Place, list[Site]] = {place: _decode_sites(outline.sites).sites for place, outline in now.items()}

    breaks = list(MisfitSearch(store, catalog, linker, versions, sites).of(callees))
    lost = [(place, each) for place, interface in old.items() for each in lost_definitions(interface, new.get(place))]
    dangling = DanglingSearch(linker, sites, lost)
    wired = {place: linker.wired_uses(place, outline) for place, outline in now.items()}
    then = {place: outlines[id] for place, id in was.items() if id in outlines and outlines[id].sites}
    overrides = {(at, key) for at, each in then.items() for key in evident_overrides(each, _decode_sites(each.sites))}
    fresh, gone = _targets_in(new) - _targets_in(old), _targets_in(old) - _targets_in(new)
    with linker.as_it_was(old):
        breaks += dangling.breaks(overrides)
        for place, uses in wired.items():
            if uses and (outline := then.get(place) if place in was else now[place]):
                breaks += unwired(place, linker.wired_uses(place, outline), uses, fresh, gone)
    return _one_for_each_use(breaks)


def _targets_in(interfaces: Mapping[Place, Interface]) -> set[tuple[Place, str]]:
    return {(place, key) for place, interface in interfaces.items() for key in ("", *interface.symbol_keys)}


def _one_for_each_use(breaks: list[Break]) -> list[Break]:
    """A handler may be both named and registered on one line, and a keyword may both misfit and name a lost field."""
    misfits = {(each.place, each.line, each.target) for each in breaks if each.misfit and each.is_certain}
    breaks = [each for each in breaks if each.misfit or (each.place, each.line, each.target) not in misfits]
    found: dict[tuple[Place, int, Place, str], Break] = {}
    for each in sorted(breaks, key=lambda each: (not each.is_certain, each.is_wired, each.name, each.misfit)):
        found.setdefault((each.place, each.line, each.target, each.target_key), each)
    return [found[use] for use in sorted(found)]
