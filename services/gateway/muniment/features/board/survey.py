"""The board laid over the code, as one caller sees both at one moment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from muniment.engine.context import Context, Grant
from muniment.features.board.activity import read_activity
from muniment.features.board.board import Board
from muniment.features.board.code import Code, Dependency
from muniment.features.board.files import MANIFEST, is_board_file, lineage_of_path
from muniment.features.board.history import Agreement, History
from muniment.features.board.items import Buildable, Connection, Scope
from muniment.features.board.store import BoardStore
from muniment.ingest.files.sparse import sparse_filter
from muniment.shared.errors import Unavailable
from muniment.shared.git.heads import find_top

if TYPE_CHECKING:
    from muniment.shared.git.worktree import Change, WorkTree

Ends = tuple[str, str]


class Survey:
    def __init__(self, context: Context, earlier: "Survey | None" = None) -> None:
        """After an edit of the board alone, the code is as the `earlier` survey found it."""
        self.context = context
        self._earlier = earlier
        self.store = context.vault.service(BoardStore)
        self.is_current: bool = earlier.is_current if earlier else context.is_ready
        """Whether the graph holds the code as it is. If not, nothing may be concluded from what it lacks."""
        self.is_partial = bool(context.caller.excluded_folders)
        self.git_problem: str | None = None
        """Why `agreement` or `changes` came out empty. The rest of the board works without git."""
        with self.store.lock:
            self.code: Code = earlier.code if earlier else self.store.code(context.snapshot)
            on_disk = self.store.load()
            self.activity = read_activity(self.store.files)
        self.vanished = self._vanished_from(on_disk)
        """The built scopes whose manifest was deleted with their code, by id. They stay on the board, as drift."""
        manifests = {f"{each.path}/{MANIFEST}": replace(each, path="") for each in self.vanished.values()}
        self.whole_board = Board(manifests | dict(on_disk.files)) if manifests else on_disk
        self.board = self.whole_board.without_hidden(self.sees) if self.is_partial else self.whole_board

    def _vanished_from(self, board: Board) -> dict[str, Scope]:
        """Discarding a scope takes its copy and its baseline away, so one that still has either was not discarded."""
        known = {id: Scope(**asdict(copy)) for id, copy in board.copies.items() if id not in board.scopes}
        if (lost := board.baselines.keys() - board.scopes.keys() - known.keys()) and self.agreement:
            agreed = self.agreement.board
            scopes = filter(agreed.has_manifest, (agreed.scopes[id] for id in lost & agreed.scopes.keys()))
            known |= {scope.id: replace(scope, path=agreed.paths[scope.id]) for scope in scopes}
        return {
            id: scope
            for id, scope in known.items()
            if scope.path and scope.path not in board.scope_at and not self._has_files(scope.path)
        }

    def _has_files(self, path: str) -> bool:
        return self.store.files.holds_content(path) or path in self.left_out

    def name_of(self, item: Buildable) -> str:
        """A person at the board goes by names. An agent or a command line needs the id too."""
        grants, title = self.context.caller.grants, self.board.title(item)
        return title if Grant.SETTINGS in grants and Grant.OWNER not in grants else f"{title} ({item.id})"

    def uncovered_by(self, paths: Collection[str]) -> Counter[str]:
        """The outermost folders and files of the product that no scope at these paths touches, with their files."""
        opened = {around for path in paths for around in lineage_of_path(path)}
        lineages = (list(lineage_of_path(path)) for path in self.code.product if self.sees(path))
        return Counter(
            next(around for around in reversed(lineage) if around not in opened)
            for lineage in lineages
            if lineage[0] not in opened and not any(around in paths for around in lineage)
        )

    def sees(self, path: str) -> bool:
        return self.code.is_seen_by(self.context.caller, path)

    def builder(self, item: Buildable) -> str | None:
        touch = self.activity.get(item.id)
        return touch.builder if touch and touch.is_building else None

    def file_count(self, scope: Scope) -> int:
        """Its children's files included."""
        return self._file_counts[self.board.paths.get(scope.id, "")]

    def has_code(self, path: str) -> bool:
        """Indexed or not: a folder of images counts."""
        return bool(self._file_counts[path]) or self._has_files(path)

    @cached_property
    def left_out(self) -> set[str]:
        """The files that a sparse checkout leaves out, and the folders around them."""
        top = find_top(self.context.vault.folder)
        if not (top and (is_left_out := sparse_filter(top)) and self.tree):
            return set()
        files = (path for path in self.tree.committed_paths() if is_left_out(self.tree.prefix + path))
        return {around for path in files for around in lineage_of_path(path)}

    @cached_property
    def _file_counts(self) -> Counter[str]:
        if not self.is_partial:
            return self.code.file_counts
        return Counter(around for path in filter(self.sees, self.code.files) for around in lineage_of_path(path))

    @cached_property
    def tree(self) -> "WorkTree | None":
        from muniment.shared.git.worktree import WorkTree  # libgit2 is slow to load.

        return self._earlier.tree if self._earlier else WorkTree.around(self.context.vault.folder)

    @cached_property
    def agreement(self) -> Agreement | None:
        try:
            return self.context.vault.service(History).agreement(self.tree) if self.tree else None
        except Unavailable as error:
            self.git_problem = str(error)
            return None

    @cached_property
    def changes(self) -> "dict[str, Change]":
        """The code that has changed since the agreement, committed or not."""
        try:
            changes = self.tree.changes_since(self.agreement.commit) if self.agreement and self.tree else {}
        except Unavailable as error:
            self.git_problem = str(error)
            return {}
        changes = {path: change for path, change in changes.items() if change != "deleted" or path not in self.left_out}
        return {path: change for path, change in changes.items() if not is_board_file(path) and self.sees(path)}

    @cached_property
    def dependencies(self) -> dict[Ends, list[Dependency]]:
        """What crosses from one scope's own files into another's."""
        crossing = defaultdict(list)
        owner = cache(lambda path: self.board.owner(path) if self.sees(path) else None)
        for dependency in self.code.dependencies if self.board.paths else ():
            origin, target = owner(dependency.source), owner(dependency.target)
            if origin and target and origin != target:
                crossing[origin, target].append(dependency)
        return dict(crossing)

    def evidence(self, connection: Connection) -> list[Dependency]:
        """The strongest first, and tests last."""
        found = self._evidence.get((connection.origin, connection.target), [])
        return sorted(found, key=lambda dependency: (dependency.is_from_test, -dependency.edges))

    def evidence_between(self, origin: str, target: str) -> list[Dependency]:
        return self._evidence.get((origin, target), [])

    @cached_property
    def undeclared(self) -> dict[Ends, list[Dependency]]:
        """Dependencies between built scopes that no connection covers. Tests, and a scope's own parts, need none."""
        board, found = self.board, {}
        declared = {(connection.origin, connection.target) for connection in board.connections.values()}
        for (origin, target), dependencies in self.dependencies.items():
            are_built = board.scopes[origin].status == board.scopes[target].status == "built"
            are_nested = origin in board.lineage(target) or target in board.lineage(origin)
            in_product = [dependency for dependency in dependencies if not dependency.is_from_test]
            if are_built and in_product and not are_nested and declared.isdisjoint(self._covering(origin, target)):
                found[origin, target] = in_product
        return found

    @cached_property
    def _evidence(self) -> dict[Ends, list[Dependency]]:
        evidence: dict[Ends, list[Dependency]] = defaultdict(list)
        for (origin, target), dependencies in self.dependencies.items():
            for ends in self._covering(origin, target):
                evidence[ends] += dependencies
        return dict(evidence)

    def _covering(self, origin: str, target: str) -> Iterator[Ends]:
        """The ends of every connection that a dependency between these two scopes would be evidence of."""
        around_origin, around_target = self.board.lineage(origin), self.board.lineage(target)
        for start, end in product(around_origin, around_target):
            if start not in around_target or end not in around_origin:  # It does not stay inside both.
                yield start, end
