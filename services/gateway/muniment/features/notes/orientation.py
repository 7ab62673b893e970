"""A first look at a vault's code: where it lies, where it starts, and what the rest leans on."""

import posixpath
from collections import Counter, defaultdict
from itertools import islice, takewhile

from muniment.engine.snapshot import Snapshot
from muniment.engine.views import view
from muniment.features.code.nodes import nodes_with_ids
from muniment.features.notes.schemas import CodeOrientation, Package, UsedSymbol
from muniment.graph.catalog import File
from muniment.graph.vault.overview import usage
from muniment.ingest.code.catalog import is_code_reader, is_manifest, is_test_path
from muniment.shared.folder_roles import is_side_path
from muniment.shared.links import Place, Predicate, symbol_id

_SHOWN = 10
_USES = (Predicate.CALLS, Predicate.INHERITS, Predicate.REFERENCES, Predicate.RUNS, Predicate.REGISTERS)
_ENTRY_NAMES = {"__main__", "main", "cli", "app", "server", "manage", "program", "wsgi", "asgi"}


@view
def orientation_of(snapshot: Snapshot) -> CodeOrientation | None:
    files = [
        file
        for file in snapshot.files()
        if is_code_reader(file.version.reader) and not is_manifest(file.version.reader)
    ]
    files = sorted((file for file in files if not is_test_path(file.place.path)), key=lambda file: file.place)
    if not files:
        return None
    languages = dict(Counter(file.version.reader for file in files).most_common(_SHOWN))
    return CodeOrientation(languages, _packages(files), _entry_points(snapshot, files), _most_used(snapshot, files))


def _packages(files: list[File]) -> list[Package]:
    """Split the largest folder into its subfolders for as long as it holds over half of all symbols."""
    half = _symbols(files) / 2
    settled: dict[Place, list[File]] = {}
    splittable: dict[Place, list[File]] = defaultdict(list)
    for file in files:
        splittable[Place(file.place.source, "")].append(file)
    while splittable:
        folder, held = splittable.popitem()
        if folder.path and _symbols(held) <= half:
            settled[folder] = held
            continue
        for file in held:
            name, slash, _ = file.place.path[len(folder.path) :].partition("/")
            if slash:
                splittable[Place(folder.source, f"{folder.path}{name}/")].append(file)
            else:
                settled.setdefault(folder, []).append(file)
    packages = [Package(at.source, at.path[:-1] or ".", len(held), _symbols(held)) for at, held in settled.items()]
    return sorted(packages, key=lambda package: (-package.symbols, package.path))[:_SHOWN]


def _entry_points(snapshot: Snapshot, files: list[File]) -> list[str]:
    symbols = snapshot.store.symbols
    with_main = {stored.file for name in ("main", "Main") for stored in symbols.named(name)}
    starts = [file.place for file in files if file.id in with_main or _has_entry_name(file)]
    starts.sort(key=lambda place: (is_side_path(place.path), place.path.count("/")))
    return [symbol_id(place, "") for place in starts[:_SHOWN]]


def _most_used(snapshot: Snapshot, files: list[File]) -> list[UsedSymbol]:
    ids = [file.id for file in files]
    ranked = usage(snapshot.store.schema, ids, ids, _USES)
    users = {each.symbol: each.users for each in islice(ranked, 3 * _SHOWN)}
    fewest = min(users.values(), default=0)  # Ties are settled by name, further on.
    users |= {each.symbol: each.users for each in takewhile(lambda each: each.users == fewest, ranked)}
    nodes = [(node, node.symbol.qualified_name) for node in nodes_with_ids(snapshot, users).values() if node.symbol]
    names = {(node.file.id, name) for node, name in nodes}
    # A class stands for its constructor and its methods.
    outermost = [node for node, name in nodes if (node.file.id, name.rpartition(".")[0]) not in names]
    used = [UsedSymbol(node.uri, node.lines, users[node.id]) for node in outermost]
    return sorted(used, key=lambda symbol: (-symbol.used_by_files, symbol.id))[:_SHOWN]


def _has_entry_name(file: File) -> bool:
    stem = posixpath.splitext(posixpath.basename(file.place.path))[0]
    return stem.lower() in _ENTRY_NAMES


def _symbols(files: list[File]) -> int:
    return sum(file.version.symbol_count for file in files)
