"""Measured coverage: which tests ran which symbols. A measurement holds until its symbol changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from muniment.engine.context import Context
from muniment.engine.vault import Vault
from muniment.features.code.find import name_parts
from muniment.features.code.nodes import Node, nodes_with_ids, visible
from muniment.graph.catalog import File
from muniment.graph.vault.coverage import Measured
from muniment.shared.errors import BadInput

_UNMATCHED_SHOWN = 5


class CoverageImport(Struct):
    files: int
    symbols: int
    tests: int
    unmatched_files: int
    unmatched_tests: int
    unmatched_examples: list[str]
    outdated_files: int
    """They were saved after the report was written, so its line numbers may no longer fit, and they are left out."""


class _Presence:
    """Most vaults have no coverage, and then impact need not ask for any."""

    def __init__(self, vault: Vault) -> None:
        self.has_any = not vault.store.coverage.is_empty()


def measurements(context: Context, nodes: Collection[Node], earlier: Mapping[int, int] | None = None) -> list[Measured]:
    """What was measured of these symbols as they are now, or as they were with their `earlier` digests."""
    if not context.vault.service(_Presence).has_any:
        return []
    versions = {(node.id, node.symbol.digest) for node in nodes if node.symbol}.union((earlier or {}).items())
    stored = context.vault.store.coverage.of({id for id, _ in versions})
    return [each for id, each in stored.items() if (id, each.digest) in versions]


def tests_of(context: Context, measured: list[Measured]) -> list[int]:
    """Those that still exist, and that the caller may see."""
    tests = nodes_with_ids(context, {test for each in measured for test in each.tests})
    return sorted(tests, key=lambda id: tests[id].uri)


def import_coverage(context: Context, report: Path) -> CoverageImport:
    from muniment.features.code.coverage_reports import read_report  # It loads SQLite.

    lines = read_report(report)
    files = _Files(context.files())
    matched = {path: file for path in lines if (file := files.at(path))}
    if not matched:
        raise BadInput(f"None of the files in {report} is in this vault. Measure this project, and import that.")
    current = {path: file for path, file in matched.items() if not _is_saved_after(context, file, report)}
    if not current:
        raise BadInput(f"Every file in {report} was saved after it was written. Run the tests again, and import that.")
    names = {name for by_test in lines.values() for name in by_test if name}
    tests = {name: node.id for name in names if (node := _find_test(context, files, name))}
    measured: dict[int, Measured] = {}
    for path, file in current.items():
        measured |= _by_symbol(_symbols(context, file), lines[path], tests)
    _store(context, measured, keeps_tests=not tests)
    lost_files, lost_tests = sorted(lines.keys() - matched.keys()), sorted(names - tests.keys())
    return CoverageImport(
        len(current),
        sum(each.has_run for each in measured.values()),
        len(set(tests.values())),
        len(lost_files),
        len(lost_tests),
        lost_files[:_UNMATCHED_SHOWN] + lost_tests[:_UNMATCHED_SHOWN],
        len(matched) - len(current),
    )


def _is_saved_after(context: Context, file: File, report: Path) -> bool:
    [folder] = (root.folder for root in context.snapshot.roots if root.source == file.place.source)
    with suppress(OSError):
        return Path(folder, file.place.path).stat().st_mtime_ns > report.stat().st_mtime_ns
    return False


def _store(context: Context, measured: dict[int, Measured], keeps_tests: bool) -> None:
    """A report that names no tests leaves alone those that an earlier one named."""
    coverage = context.vault.store.coverage
    earlier = coverage.of(measured) if keeps_tests else {}
    kept = {id: each for id, each in earlier.items() if each.tests and each.digest == measured[id].digest}
    coverage.put(measured | kept)
    context.vault.service(_Presence).has_any = True


class _Files:
    """A report may come from another machine, so its paths are matched by their ends."""

    def __init__(self, files: Iterable[File]) -> None:
        self._by_name: dict[str, list[File]] = defaultdict(list)
        for file in files:
            self._by_name[file.place.path.rpartition("/")[2]].append(file)

    def at(self, path: str) -> File | None:
        path = "/" + path.replace("\\", "/").removeprefix("./")
        namesakes = self._by_name.get(path.rpartition("/")[2], [])
        if within := [file for file in namesakes if path.endswith(f"/{file.place.path}")]:
            return max(within, key=lambda file: len(file.place.path))
        around = [file for file in namesakes if file.place.path.endswith(path)]
        return around[0] if len(around) == 1 else None


def _symbols(context: Context, file: File) -> list[Node]:
    return visible(context, context.vault.store.symbols.in_files([file.id]))


def _find_test(context: Context, files: _Files, name: str) -> Node | None:
    """pytest writes `path::Class::test[case]|run`. Others write a dotted or a bare name, or a file's path."""
    path, _, inner = name.rpartition("|")[0].partition("::") if "|" in name else name.partition("::")
    file = files.at(path)
    parts = name_parts((inner if file else name).partition("[")[0])
    if file and not parts:
        return Node(file.id, file, None)
    named = visible(context, context.vault.store.symbols.named(parts[-1])) if parts else []
    named = [node for node in named if node.file == file] if file else [node for node in named if node.is_in_tests]
    scores = [len(set(parts) & set(name_parts(node.uri))) for node in named]
    return named[scores.index(max(scores))] if scores and scores.count(max(scores)) == 1 else None


def _by_symbol(nodes: list[Node], ran: Mapping[str, set[int]], tests: Mapping[str, int]) -> dict[int, Measured]:
    names_on_line: dict[int, set[str]] = defaultdict(set)
    for name, numbers in ran.items():
        for number in numbers:
            names_on_line[number].add(name)
    measured = {}
    for node in nodes:
        if symbol := node.symbol:
            # The first line of a longer definition runs when its file is loaded, whether or not it is called.
            body = range(min(symbol.start + 1, symbol.end), symbol.end + 1)
            names = {name for number in body for name in names_on_line.get(number, ())}
            ids = {tests[name] for name in names if name in tests} - {node.id}
            measured[node.id] = Measured(symbol.digest, sorted(ids), bool(names))
    return measured
