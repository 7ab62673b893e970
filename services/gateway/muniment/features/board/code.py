"""What the board needs of the code graph: the vault's files, and which depend on which, by work-tree path."""

import os
import posixpath
import time
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from muniment.engine.context import Caller
from muniment.engine.vault import Vault
from muniment.features.board.files import is_board_file, lineage_of_path
from muniment.graph.catalog import File
from muniment.graph.vault.overview import between_files
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.errors import Unavailable
from muniment.shared.links import Place, Predicate

PROVEN = (Predicate.CALLS, Predicate.IMPORTS, Predicate.INHERITS, Predicate.REFERENCES)
_PATIENCE_SECONDS = 20


class Dependency(NamedTuple):
    """The proven edges from one file into another."""

    source: str
    line: int
    target: str
    edges: int
    is_from_test: bool


class Code:
    """One revision of the graph. Roots outside the work tree are no part of the board."""

    def __init__(self, vault: Vault) -> None:
        self.revision = vault.revision
        self._vault = vault
        self._prefixes = {
            root.source: "" if root.folder == str(vault.folder) else f"{os.path.relpath(root.folder, vault.folder)}/"
            for root in vault.indexer.roots
        }
        located = (
            (prefix + file.place.path, file)
            for file in vault.catalog.all()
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
            for file, target, line, edges in between_files(self._vault.store.schema, PROVEN)
            if file in paths and target in paths
        )


def catch_up(vault: Vault, *, scans: bool) -> None:
    """Wait for the index. A scan also finds what was saved a moment ago, which no watcher has told of yet."""
    if not vault.indexer.wait(vault.indexer.request(None if scans else set()), _PATIENCE_SECONDS):
        raise Unavailable("The vault is still being indexed. Try again when `muniment status` says it is ready.")


def settle(vault: Vault, seconds: float) -> bool:
    """Give a pass that is under way a moment to end, and say whether the graph is current."""
    deadline = time.monotonic() + seconds
    while not vault.indexer.is_idle and time.monotonic() < deadline:
        time.sleep(0.01)
    return vault.indexer.is_ready
