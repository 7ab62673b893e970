"""A vault at a glance: whether it is up to date, and a mark that changes whenever an answer about it may have."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from muniment.engine.context import Context, Grant, IndexState
from muniment.engine.home import Home
from muniment.engine.progress import Progress
from muniment.engine.registry import operations
from muniment.features.access.tokens import Tokens
from muniment.features.board.store import BoardStore
from muniment.features.history.importing import Importer
from muniment.shared.clock import time_left
from muniment.shared.git.heads import find_top, read_head

_WRITING_GRANTS = Grant.PROPOSE, Grant.BOARD, Grant.OWNER
_PROGRESS_STEPS = 20
"""How often in a long stage the pages load again. Answers improve as embedding goes on."""
_WORK = {
    "keywords": "Loading search",
    "mentions": "Reading other files",
    "vectors": "Embedding",
    "history": "Reading history",
    "preparing": "Preparing",
    "tidying": "Tidying",
}


class Condition(Struct, frozen=True):
    """The index and all the work that follows it, in words for a person."""

    state: Literal["ready", "working", "failed"]
    summary: str
    done: int = 0
    total: int = 0
    problem: str | None = None
    time_left: str = ""


class Glance(Struct):
    name: str
    index: IndexState
    condition: Condition
    roots: dict[str, str]
    """Each root's folder by its name, the vault's own first."""
    version: str


class _Writes:
    """Counts the operations that may have changed what no snapshot holds: memory, acceptances or coverage."""

    def __init__(self, home: Home) -> None:
        self.count = 0
        home.operation_observers.append(self._observe)

    def _observe(self, name: str, _outcome: str, _seconds: float) -> None:
        self.count += operations()[name].grant in _WRITING_GRANTS


def glance_at(context: Context) -> Glance:
    index, roots = context.index_state(), {root.source: root.folder for root in context.snapshot.roots}
    condition = _condition(context, index)
    return Glance(context.vault.folder.name, index, condition, roots, _version(context, index, condition))


def _condition(context: Context, index: IndexState) -> Condition:
    """A stage that is being tried again has still failed, until it succeeds."""
    background = context.vault.background
    if problem := index.problem or index.missing_edges:
        return Condition("failed", "Indexing failed" if index.problem else "Linking failed", problem=problem)
    if not index.ready:
        return _working("Linking" if index.pending[0] == "linking" else "Indexing", index)
    for stage, problem in list(background.problems.items()):
        return Condition("failed", f"{_WORK.get(stage, stage)} failed", problem=problem)
    for progress in sorted(background.pending, key=lambda progress: -progress.total):
        return _working(_WORK.get(progress.step, progress.step), progress)
    return Condition("ready", "Up to date" if context.vault.wants_vectors else "Keywords only")


def _working(summary: str, progress: Progress | IndexState) -> Condition:
    left = time_left(progress.seconds_left) if progress.seconds_left else ""
    return Condition("working", summary, progress.done, progress.total, time_left=left)


def _version(context: Context, index: IndexState, condition: Condition) -> str:
    home, vault = context.home, context.vault
    board = vault.service(BoardStore)
    board.load()
    tops = {top for root in context.snapshot.roots if (top := find_top(Path(root.folder)))}
    progress = _PROGRESS_STEPS * condition.done // (condition.total or 1)
    state = [
        (context.snapshot.revision.number, index.ready, sorted(index.pending), progress, condition.problem),
        ([read_head(top) for top in sorted(tops)], vault.service(Importer).version),  # A commit changes no file.
        (home.service(_Writes).count, home.service(Tokens).of_vault(vault.id), board.version),
    ]
    return str(hash(repr(state)))
