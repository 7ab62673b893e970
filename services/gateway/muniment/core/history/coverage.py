"""Measured coverage: which tests ran which symbols. A measurement holds until its symbol changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from muniment.core.code.find import name_parts
from muniment.core.code.nodes import Node, nodes_with_ids, visible
from muniment.core.context import Context
from muniment.core.vault import Vault
from muniment.graph.catalog import File
from muniment.graph.coverage import Measured
from muniment.shared.errors import BadInput

_UNMATCHED_SHOWN = 5


class CoverageImport(Struct):
    files: int
    symbols: int
    tests: int
    unmatched_files: int
    unmatched_tests: int
    unmatched_examples: list[str]


class _Presence:
    """Most vaults have no coverage, and then impact need not ask for any."""

    def __init__(self, vault: Vault) -> None:
        self.has_any = not vault.store.coverage.is_empty()


def measured_tests(context: Context, nodes: Collection[Node], earlier: Mapping[int, int] | None = None) -> list[int]:
    """The ids of the tests that ran any of these symbols as they are now, or with their `earlier` digests."""
    if not context.vault.part(_Presence).has_any:
        return []
    versions = {(node.id, node.symbol.digest) for node in nodes if node.symbol}.union((earlier or {}).items())
    measured = context.vault.store.coverage.of({id for id, _ in versions})
    tests = {test for id, each in measured.items() if (id, each.digest) in versions for test in each.tests}
    return [node.id for node in sorted(nodes_with_ids(context, tests).values(), key=lambda node: node.uri)]


def import_coverage(context: Context, report: Path) -> CoverageImport:
    from muniment.ingest.history.coverage_reports import read_report  # It loads SQLite.

    lines = read_report(report)
    files = _Files(context.files())
    matched = {path: file for path in lines if (file := files.at(path))}
    names = {name for by_test in lines.values() for name in by_test}
    tests = {name: node for name in names if (node := _find_test(context, files, name))}
    if not matched or not tests:
        lacking = "tests" if matched else "files"
        raise BadInput(f"None of the {lacking} in {report} is in this vault. Measure this project, and import that.")
    measured: dict[int, Measured] = {}
    for path, file in matched.items():
        ran: dict[int, set[int]] = defaultdict(set)
        for name in lines[path].keys() & tests.keys():  # The cases of one test share its id.
            ran[tests[name].id] |= lines[path][name]
        measured |= _by_symbol(_symbols(context, file), ran)
    context.vault.store.coverage.put(measured)
    context.vault.part(_Presence).has_any = True
    lost_files, lost_tests = sorted(lines.keys() - matched.keys()), sorted(names - tests.keys())
    return CoverageImport(
        len(matched),
        sum(bool(each.tests) for each in measured.values()),
        len({node.id for node in tests.values()}),
        len(lost_files),
        len(lost_tests),
        lost_files[:_UNMATCHED_SHOWN] + lost_tests[:_UNMATCHED_SHOWN],
    )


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


def _by_symbol(nodes: list[Node], ran: dict[int, set[int]]) -> dict[int, Measured]:
    tests_on_line: dict[int, set[int]] = defaultdict(set)
    for test, numbers in ran.items():
        for number in numbers:
            tests_on_line[number].add(test)
    measured = {}
    for node in nodes:
        if symbol := node.symbol:
            # The first line of a longer definition runs when its file is imported, whether or not it is called.
            body = range(min(symbol.start + 1, symbol.end), symbol.end + 1)
            tests = {test for number in body for test in tests_on_line.get(number, ())} - {node.id}
            measured[node.id] = Measured(symbol.digest, sorted(tests))
    return measured
