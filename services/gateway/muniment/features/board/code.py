"""What the board needs of the code graph: the vault's files, and which depend on which, by work-tree path."""

import os
import posixpath
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from muniment.engine.context import Caller
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import shared, view
from muniment.features.board.files import is_board_file, lineage_of_path
from muniment.graph.catalog import File
from muniment.graph.vault.overview import between_files
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import Place, Predicate

PROVEN = (
    *(Predicate.CALLS, Predicate.IMPORTS, Predicate.INHERITS, Predicate.REFERENCES),
    *(Predicate.RUNS, Predicate.REGISTERS),
)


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
    def dependencies(self) -> list[Dependency]:
        paths = {file.id: path for path, file in self.files.items()}
        return sorted(
            Dependency(paths[file], line, paths[target], edges, paths[file] in self.tests)
            for file, target, line, edges in between_files(self._schema, PROVEN)
            if file in paths and target in paths
        )


@shared
@view
def code_of(snapshot: Snapshot, top: Path) -> Code:
    """The board's own paths can be hidden too, and they are no files of a snapshot. So `Survey` filters both."""
    return Code(snapshot, top)
