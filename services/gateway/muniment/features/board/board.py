"""A whole board, put together from its files. Whatever is wrong becomes an error, and the rest still loads."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct

from muniment.features.board.files import Unreadable, is_manifest, lineage_of_path
from muniment.features.board.items import (
    BUILT_IN_TEMPLATES,
    Baseline,
    Buildable,
    Connection,
    Copy,
    Item,
    Position,
    Scope,
    Template,
    kind_of,
)
from muniment.shared.errors import BadInput, NotFound


class Finding(Struct, omit_defaults=True):
    kind: str
    item: str | None
    paths: list[str]
    detail: str
    next_step: str
    target: str = ""
    """For an undeclared dependency, the scope that the item depends on."""


class Board:
    def __init__(self, files: Mapping[str, Item | Unreadable]) -> None:
        self.files = files
        self.scopes: dict[str, Scope] = {}
        self.connections: dict[str, Connection] = {}
        self.templates = {template.id: template for template in BUILT_IN_TEMPLATES}
        self.baselines: dict[str, Baseline] = {}
        self.copies: dict[str, Copy] = {}
        self.positions: dict[str, Position] = {}
        self.errors: list[Finding] = []
        self.paths: dict[str, str] = {}
        """The folder or file of each scope that has one."""
        self.parents: dict[str, str] = {}
        """Each scope's parent, or the empty id at the top. Unlike what the files say, this is always a tree."""
        self._file_of: dict[tuple[type[Item], str], str] = {}

        for file, content in sorted(files.items()):
            if isinstance(content, Unreadable):
                self._complain("unreadable", None, [file], content.reason)
            else:
                self._add(file, content)
        self._link_parents()
        self._check_references()

    @property
    def buildables(self) -> list[Buildable]:
        return [*self.scopes.values(), *self.connections.values()]

    def file_of(self, item: Item) -> str | None:
        return self._file_of.get((type(item), item.id))

    def has_manifest(self, scope: Scope) -> bool:
        return is_manifest(self.file_of(scope) or "")

    def scope(self, reference: str) -> Scope:
        """The scope with this id, or the only one with this name or path."""
        if reference in self.scopes:
            return self.scopes[reference]
        found = [scope for id, scope in self.scopes.items() if reference in (scope.name, self.paths.get(id))]
        if len(found) > 1:
            ids = ", ".join(scope.id for scope in found[:5])
            raise BadInput(f"{len(found)} scopes are named {reference!r}. Pass the id of one: {ids}.")
        if not found:
            raise NotFound(f"The board has no scope {reference[:120]!r}. Look at the map again.")
        return found[0]

    def connection(self, id: str) -> Connection:
        if id not in self.connections:
            raise NotFound(f"The board has no connection {id[:120]!r}. Look at the map again.")
        return self.connections[id]

    def lineage(self, id: str) -> list[str]:
        """The scope, then its parent, and so on to the top."""
        line = []
        while id in self.parents:
            line.append(id)
            id = self.parents[id]
        return line

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """By name, for every scope and for the empty id."""
        children: dict[str, list[str]] = {id: [] for id in ("", *self.scopes)}
        for scope in sorted(self.scopes.values(), key=lambda scope: (scope.name.casefold(), scope.id)):
            children[self.parents[scope.id]].append(scope.id)
        return children

    def levels_below(self, id: str) -> Iterator[list[str]]:
        """The children, then the grandchildren, and so on."""
        level = self.children[id]
        while level:
            yield level
            level = [child for parent in level for child in self.children[parent]]

    def subtree(self, id: str) -> list[str]:
        return [id, *(below for level in self.levels_below(id) for below in level)]

    @cached_property
    def scope_at(self) -> dict[str, str]:
        """The scope of each path. Of two with the same path, the deeper one."""
        return {self.paths[id]: id for id in sorted(self.paths, key=lambda id: len(self.lineage(id)))}

    def owner(self, path: str) -> str | None:
        """The deepest scope that contains a file."""
        return next((self.scope_at[around] for around in lineage_of_path(path) if around in self.scope_at), None)

    def title(self, item: Buildable) -> str:
        if isinstance(item, Scope):
            return item.name
        return " → ".join(self.scopes[end].name if end in self.scopes else end for end in (item.origin, item.target))

    def without_hidden(self, sees: Callable[[str], bool]) -> "Board":
        """The board as it would be with no scope in a folder that the caller may not see."""
        hidden = {below for id, path in self.paths.items() if not sees(f"{path}/") for below in self.subtree(id)}

        def is_shown(file: str, content: Item | Unreadable) -> bool:
            if isinstance(content, Unreadable):  # A record's name could tell of a hidden scope.
                return is_manifest(file) and sees(file)
            if isinstance(content, Connection):
                return hidden.isdisjoint((content.origin, content.target))
            if isinstance(content, Scope) and content.path and not sees(f"{content.path}/"):
                return False
            return content.id not in hidden and sees(file)

        return Board({file: content for file, content in self.files.items() if is_shown(file, content)})

    def _add(self, file: str, item: Item) -> None:
        tables: dict[type[Item], dict[str, Any]] = {
            Scope: self.scopes,
            Connection: self.connections,
            Template: self.templates,
            Baseline: self.baselines,
            Copy: self.copies,
            Position: self.positions,
        }
        if earlier := self.file_of(item):
            self._complain("duplicate_id", item.id, [earlier, file], f"Two files have the id {item.id}.")
            return
        tables[type(item)][item.id] = item
        self._file_of[type(item), item.id] = file
        if type(item) is Scope and (path := posixpath.dirname(file) if is_manifest(file) else item.path):
            self.paths[item.id] = path

    def _link_parents(self) -> None:
        self.parents = dict.fromkeys(self.scopes, "")
        for scope in self.scopes.values():
            if scope.parent and scope.parent not in self.scopes:
                self._complain_of(
                    scope, "unknown_parent", f"The parent of {scope.name}, {scope.parent[:80]}, is not on the board."
                )
            elif scope.id in self.lineage(scope.parent):
                self._complain_of(scope, "parent_cycle", f"The parents of {scope.name} lead back to it.")
            else:
                self.parents[scope.id] = scope.parent

    def _check_references(self) -> None:
        for item in self.buildables:
            template = self.templates.get(item.template)
            if template is None or template.applies_to != kind_of(item):
                self._complain_of(item, "unknown_template", f"No {kind_of(item)} template is {item.template[:80]}.")
        for connection in self.connections.values():
            # A built connection that lost an end is drift instead.
            if connection.status == "proposed" and not self.has_both_ends(connection):
                self._complain_of(
                    connection, "unknown_endpoint", f"{self.title(connection)} has an end that is not on the board."
                )

    def has_both_ends(self, connection: Connection) -> bool:
        return connection.origin in self.scopes and connection.target in self.scopes

    def _complain_of(self, item: Item, kind: str, detail: str) -> None:
        self._complain(kind, item.id, [self._file_of[type(item), item.id]], detail)

    def _complain(self, kind: str, item: str | None, paths: list[str], detail: str) -> None:
        self.errors.append(Finding(kind, item, paths, detail, f"Edit {paths[-1]}."))
