"""What the board needs of the code graph: the vault's files, and which depend on which, by work-tree path."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from muniment.engine.context import Caller
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import shared, view
from muniment.features.board.files import is_board_file, lineage_of_path
from muniment.graph.catalog import File
from muniment.graph.vault.edge_arrays import code_edges
from muniment.graph.vault.overview import between_files
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.definitions import type_only_lines
from muniment.shared.batches import batched
from muniment.shared.folder_roles import is_side_path
from muniment.shared.links import Place, Predicate

PROVEN = (
    *(Predicate.CALLS, Predicate.IMPORTS, Predicate.INHERITS, Predicate.REFERENCES),
    *(Predicate.RUNS, Predicate.REGISTERS),
)
_FILES_AT_ONCE = 500


class Dependency(NamedTuple):
    """The proven edges from one file into another."""

    source: str
    line: int
    target: str
    edges: int
    is_from_test: bool


class Code:
    """One revision of the graph. Roots outside the work tree are no part of the board."""

    def __init__(self, snapshot: Snapshot, top: Path) -> None:
        self._schema = snapshot.store.schema
        self._contents = snapshot.store.contents
        self._prefixes = {
            root.source: "" if root.folder == str(top) else f"{os.path.relpath(root.folder, top)}/"
            for root in snapshot.roots
        }
        located = (
            (prefix + file.place.path, file)
            for file in snapshot.files()
            if (prefix := self._prefixes.get(file.place.source)) is not None and not prefix.startswith("../")
        )
        everything = dict(located)
        self.folders = {
            around for folder in set(map(posixpath.dirname, everything)) for around in lineage_of_path(folder)
        }
        self.files: dict[str, File] = {path: file for path, file in everything.items() if not is_board_file(path)}

    def is_seen_by(self, caller: Caller, path: str) -> bool:
        places = (
            Place(source, path.removeprefix(prefix))
            for source, prefix in {"": "", **self._prefixes}.items()
            if path.startswith(prefix)
        )
        return not caller.excluded_folders or all(map(caller.sees, places))

    @cached_property
    def file_counts(self) -> Counter[str]:
        """How many files lie at or under each path."""
        return Counter(around for path in self.files for around in lineage_of_path(path))

    @cached_property
    def tests(self) -> set[str]:
        return set(filter(is_test_path, self.files))

    @cached_property
    def product(self) -> list[str]:
        """The files that define something, without tests, examples, scripts and vendored code."""
        defining = (path for path, file in self.files.items() if file.version.symbol_count and not file.version.is_note)
        return sorted(path for path in defining if path not in self.tests and not is_side_path(path))

    def imported_for_types(self, sources: Collection[str]) -> set[tuple[str, str]]:
        """Each of these files with each file that it imports, but only for a type checker."""
        lines: dict[int, set[int]] = {}
        for files in batched([self.files[path] for path in sources], _FILES_AT_ONCE):
            sites = self._contents.cached_sites({file.version.outline for file in files})
            lines |= {file.id: type_only_lines(each) for file in files if (each := sites.get(file.version.outline))}
        edges = code_edges(self._schema, [id for id in lines if lines[id]])
        imports = edges[edges["predicate"] == Predicate.IMPORTS][["file", "target_file", "line"]].tolist()
        at_run_time = {(file, target) for file, target, line in imports if line not in lines.get(file, ())}
        paths = {file.id: path for path, file in self.files.items()}
        return {
            (paths[file], paths[target])
            for file, target, _ in imports
            if (file, target) not in at_run_time and target in paths
        }

    @cached_property
    def dependencies(self) -> list[Dependency]:
        paths = {file.id: path for path, file in self.files.items()}
        return sorted(
            Dependency(paths[file], line, paths[target], edges, paths[file] in self.tests)
            for file, target, line, edges in between_files(self._schema, paths, PROVEN)
            if target in paths
        )


@shared
@view
def code_of(snapshot: Snapshot, top: Path) -> Code:
    """The board's own paths can be hidden too, and they are no files of a snapshot. So `Survey` filters both."""
    return Code(snapshot, top)
