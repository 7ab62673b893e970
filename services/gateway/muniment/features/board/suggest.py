"""Draft a first map from the code graph: the folders that hold the code, and the dependencies that dominate."""

import heapq
import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import partial

import msgspec
from msgspec import Struct

from muniment.engine.context import IndexState
from muniment.features.board.code import PROVEN
from muniment.features.board.editor import Editor
from muniment.features.board.files import lineage_of_path
from muniment.features.board.items import Connection, Scope, new_id
from muniment.features.board.survey import Ends, Survey
from muniment.graph.vault.overview import usage
from muniment.shared.folder_roles import is_side_path
from muniment.shared.outline import Symbol

_MOST_SIBLINGS = 16
_MOST_SIBLINGS_IF_ALL = 24
"""A few more cards are better than a level that leaves a few parts out."""
_MOST_SCOPES = 70
_MOST_TARGETS = 3
_DEEPEST = 3
_LISTED_UNCOVERED = 50
_SYMBOLS_CONSIDERED = 40
_DOMINANT_SHARE = 0.75
"""A folder with this much of the code around it is packaging, such as `src`, and its parts stand in for it."""
_SMALLEST_SHARE = 0.001
_SHARE_WORTH_OPENING = 0.06
_FILES_WORTH_OPENING = 12
_HUB_SHARE = 0.15
"""A loose file that this share of all files depends on is a part in its own right."""
_PACKAGING_NAMES = {"app", "java", "kotlin", "lib", "main", "source", "sources", "src"}


class SuggestedScope(Struct):
    name: str
    path: str
    parent: str | None
    """The parent's path."""
    description: str
    files: int


class SuggestedConnection(Struct):
    origin: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    files: int
    """How many files depend on the target."""


class Suggestion(Struct):
    scopes: list[SuggestedScope]
    connections: list[SuggestedConnection]
    uncovered: list[str]
    """The product's files and folders that the draft leaves out, up to 50."""
    uncovered_files: int
    index: IndexState


class _Folders:
    """The product's own code as a tree, weighed by definitions. Tests and examples are left out."""

    def __init__(self, survey: Survey) -> None:
        code = survey.code
        candidates = {
            path: file.version.symbol_count
            for path, file in code.files.items()
            if not file.version.is_note and path not in code.tests and survey.sees(path)
        }
        own = {path: count for path, count in candidates.items() if not is_side_path(path)}
        self.symbols = {path: count for path, count in (own if any(own.values()) else candidates).items() if count}
        self.sources = set(own) | set(self.symbols)
        users = Counter(each.target for each in code.dependencies if each.source in self.sources)
        self.hubs = {path for path, count in users.items() if count >= max(len(self.symbols) * _HUB_SHARE, 3)}
        self.weight: Counter[str] = Counter()
        self.files: dict[str, list[str]] = defaultdict(list)
        self.entries: dict[str, set[str]] = defaultdict(set)
        for path, count in self.symbols.items():
            for around in (*lineage_of_path(path), ""):
                self.weight[around] += count
                self.files[around].append(path)
                if around:
                    self.entries[posixpath.dirname(around)].add(around)

    def parts(self, folder: str, is_top: bool) -> list[str]:
        """The heaviest things in a folder. Loose files count only where they hold much of its code."""
        entries = self.entries[folder]
        folders = [entry for entry in entries if entry not in self.symbols]
        beside: list[str] = []
        heaviest = max(folders, key=self.weight.__getitem__, default=None)
        if heaviest and self.weight[heaviest] >= self.weight[folder] * (_DOMINANT_SHARE if is_top else 0.95):
            if inner := self.parts(heaviest, is_top):
                beside = inner
                entries = set(folders) - {heaviest}
        elif not is_top or sum(map(self.weight.__getitem__, folders)) >= self.weight[folder] * _DOMINANT_SHARE:
            entries = set(folders) | (entries & self.hubs if is_top else set())
        large = [entry for entry in entries if self.weight[entry] >= self.weight[""] * _SMALLEST_SHARE]
        ranked = sorted(beside + large, key=lambda entry: (-self.weight[entry], entry))
        return ranked if len(ranked) <= _MOST_SIBLINGS_IF_ALL else ranked[:_MOST_SIBLINGS]

    def is_worth_opening(self, path: str) -> bool:
        is_heavy = self.weight[path] >= self.weight[""] * _SHARE_WORTH_OPENING
        return is_heavy and len(self.files[path]) >= _FILES_WORTH_OPENING


def suggest(survey: Survey) -> Suggestion:
    folders = _Folders(survey)
    parents = _choose_scopes(folders)
    names = _names(parents, folders)
    used = _most_used(survey, folders, parents)
    scopes = [
        SuggestedScope(names[path], path, parent or None, _describe(used[path]), len(folders.files[path]))
        for path, parent in parents.items()
    ]
    connections, uncovered = _choose_connections(survey, folders, parents), survey.uncovered_by(parents)
    listed = list(uncovered)[:_LISTED_UNCOVERED]
    return Suggestion(scopes, connections, listed, uncovered.total(), survey.context.index_state())


def adopt(editor: Editor) -> list[str]:
    """Put on the board, as built, what the suggestion has and the board lacks. Return the new ids."""
    suggestion, board, store = suggest(editor.survey), editor.board, editor.survey.store
    ids, added = dict(board.scope_at), []
    for draft in suggestion.scopes:
        if draft.path not in ids:
            id = ids[draft.path] = new_id(draft.name)
            parent = next((ids[path] for path in lineage_of_path(posixpath.dirname(draft.path)) if path in ids), "")
            scope = Scope(id=id, name=draft.name[:120], status="built", parent=parent, description=draft.description)
            editor.save_built(scope, draft.path)
            added.append(id)
    declared = {(connection.origin, connection.target) for connection in board.connections.values()}
    names = {draft.path: draft.name for draft in suggestion.scopes}
    editor = Editor(Survey(editor.survey.context, editor.survey))
    for link in suggestion.connections:
        origin, target = ids[link.origin], ids[link.target]
        if (origin, target) not in declared:
            id = new_id(f"{names[link.origin]} to {names[link.target]}")
            store.save(editor.built(Connection(id=id, origin=origin, target=target, status="built")))
            added.append(id)
    return added


def _choose_scopes(folders: _Folders) -> dict[str, str]:
    """Each scope's path, with its parent's. Parents come first."""
    parents = dict.fromkeys(folders.parts("", is_top=True), "")
    level = list(parents)
    for _ in range(_DEEPEST - 1):
        opened, level = level, []
        for path in filter(folders.is_worth_opening, opened):
            parts = folders.parts(path, is_top=False)
            if len(parts) > 1 and len(parents) + len(parts) <= _MOST_SCOPES:
                parents |= dict.fromkeys(parts, path)
                level += parts
    return parents


def _names(parents: dict[str, str], folders: _Folders) -> dict[str, str]:
    """The last telling word of each path, or more of it where siblings would share a name."""

    def short(path: str) -> str:
        if path in folders.symbols:
            return posixpath.splitext(posixpath.basename(path))[0]
        words = path.split("/")
        return next((word for word in reversed(words) if word.lower() not in _PACKAGING_NAMES), words[-1])

    uses = Counter((parent, short(path)) for path, parent in parents.items())
    return {
        path: short(path) if uses[parent, short(path)] == 1 else "/".join(path.split("/")[-2:])
        for path, parent in parents.items()
    }


def _most_used(survey: Survey, folders: _Folders, scopes: Collection[str]) -> dict[str, list[Symbol]]:
    store, files = survey.context.vault.store, survey.code.files
    holders = defaultdict(list)
    for scope in scopes:
        for path in folders.files[scope]:
            holders[files[path].id].append(scope)
    ids: dict[str, list[int]] = {scope: [] for scope in scopes}
    for used in usage(store.schema, holders, [file.id for path, file in files.items() if survey.sees(path)], PROVEN):
        for scope in holders[used.file]:
            if len(ids[scope]) < _SYMBOLS_CONSIDERED:
                ids[scope].append(used.symbol)
    symbols = {stored.id: stored.symbol for stored in store.symbols.with_ids(set().union(*ids.values()))}
    return {scope: [symbols[id] for id in ranked if id in symbols] for scope, ranked in ids.items()}


def _describe(most_used: list[Symbol]) -> str:
    ranked = [symbol for symbol in most_used if not symbol.name.startswith("_")]
    outermost = [symbol for symbol in ranked if symbol.name == symbol.qualified_name] or ranked
    names = list(dict.fromkeys(symbol.name[:60] for symbol in outermost))[:4]
    return f"Provides {', '.join(names)}." if names else ""


def _choose_connections(survey: Survey, folders: _Folders, parents: dict[str, str]) -> list[SuggestedConnection]:
    """Between siblings only, each scope's few strongest, and of two opposite ones the stronger."""
    lineages = {
        path: [around for around in lineage_of_path(path) if around in parents][::-1] for path in folders.sources
    }
    users: dict[Ends, set[str]] = defaultdict(set)
    strength: Counter[Ends] = Counter()
    # An import for types alone most often points back at a user, against the real dependency.
    for_types = survey.code.imported_for_types(folders.sources)
    for dependency in survey.code.dependencies:
        if (dependency.source, dependency.target) in for_types:
            continue
        pairs = zip(lineages.get(dependency.source, ()), lineages.get(dependency.target, ()), strict=False)
        if ends := next((pair for pair in pairs if pair[0] != pair[1]), None):
            users[ends].add(dependency.source)
            # A folder depends on something by as many of its files as do, and a file by as many edges as it has.
            strength[ends] = strength[ends] + dependency.edges if ends[0] in folders.symbols else len(users[ends])

    commonness = Counter(target for (_, target), files in users.items() for _file in files)
    chosen: dict[str, list[str]] = defaultdict(list)
    for origin, target in sorted(strength, key=lambda ends: (-strength[ends], ends)):
        is_notable = strength[origin, target] > 1 or not chosen[origin]
        if is_notable and origin not in chosen[target]:
            chosen[origin].append(target)

    def telling(origin: str, target: str) -> float:
        """Depending on what everything depends on, such as `utils`, says little."""
        return strength[origin, target] / math.sqrt(commonness[target])

    return [
        SuggestedConnection(origin, target, len(users[origin, target]))
        for origin in parents
        for target in heapq.nlargest(_MOST_TARGETS, chosen[origin], key=partial(telling, origin))
    ]
