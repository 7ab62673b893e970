"""Spread life from whatever the outside may use, and list what is left. In doubt, code lives."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal

from muniment.engine.context import Context, IndexState
from muniment.features.code.entry_points import all_entry_points
from muniment.features.code.nodes import Node, all_nodes, require_loadable
from muniment.features.mentions.mentions import MentionSearch
from muniment.features.mentions.ranking import Setting
from muniment.features.unused.exemptions import Exemptions, Standing, following_a_convention
from muniment.features.unused.libraries import Libraries
from muniment.features.unused.results import Finding, Unused
from muniment.graph.vault.symbols import Kind, kind_of
from muniment.ingest.code.wiring.hooks import BASE_CLASS
from muniment.shared.folder_roles import is_side_path
from muniment.shared.links import Predicate

Project = Literal["auto", "application", "library"]
_USERS_NAMED = 2
_LAST_WORD = re.compile(r"(?<=[a-z])[A-Z][a-z]+$")


def find_unused(context: Context, project: Project) -> Unused:
    require_loadable(context)
    state = context.index_state()
    return _Search(context).run(project, state)


class _Search:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._nodes = nodes = all_nodes(context)
        self._owners = _owners(nodes.values())
        self._keeps: dict[int, list[int]] = defaultdict(list)
        """For each node, those that live if it does."""
        self._users: dict[int, dict[int, int]] = defaultdict(dict)
        """For each node, the predicate by which each other uses it."""
        self._live: set[int] = set()
        self._entries = all_entry_points(context)
        self._heirs: dict[int, list[int]] = defaultdict(list)
        self._bases: dict[int, set[int]] = defaultdict(set)
        self._exemptions = Exemptions(context)
        self._mentions = MentionSearch(context, len(nodes))
        self._hits = cache(self._mentions.of)

    def run(self, project: Project, state: IndexState) -> Unused:
        self._read_edges()
        self._exemptions.open_types = self._open_types()
        roots = [*(entry.symbol for entry in self._entries), *self._exemptions.open_types]
        for node in self._nodes.values():
            owner = self._owners.get(node.id)
            standing = self._exemptions.standing(node, owner)
            if standing is Standing.ROOT:
                roots.append(node.id)
            elif standing is Standing.WITH_OWNER and owner:
                self._keeps[owner].append(node.id)
            if owner:
                self._keeps[node.id].append(owner)
        self._spread(roots)
        self._spread(node.id for node in following_a_convention(n for n in self._dead() if not self._users[n.id]))
        self._spread(node.id for node in self._dead() if self._exemptions.is_generated(node))
        self._spread(node.id for node in self._dead() if self._may_be_named(node))
        self._spread_to_namesakes()
        before = self._outermost_dead()
        self._spread(node.id for node in self._public(project))
        findings = [
            Finding(n.uri, n.file.place.path, n.lines, self._reason(n), self._context.snapshot.source_id(n.file.place))
            for n in self._outermost_dead()
        ]
        public = sum(node.id in self._live for node in before)
        return Unused(findings, public, self._mentions.limits() + self._limits(), state)

    def _read_edges(self) -> None:
        for _, source, _, target, _, predicate, _ in self._context.store.edges.of_code():
            if source in self._nodes and target in self._nodes and source != target:
                if predicate != Predicate.IMPORTS:
                    self._keeps[source].append(target)
                if predicate == Predicate.INHERITS:
                    self._heirs[target].append(source)
                    self._bases[source].add(target)
                if predicate == Predicate.OVERRIDES:
                    self._keeps[target].append(source)
                else:
                    self._users[target][source] = predicate

    def _open_types(self) -> set[int]:
        """Annotations, whose elements are read by reflection, and the types with a base that the vault lacks."""
        known = Counter(heir for heirs in self._heirs.values() for heir in heirs)
        pending = [each.symbol for each in self._entries if each.kind == BASE_CLASS]
        for id, node in self._nodes.items():
            symbol = node.symbol
            is_class = symbol is not None and symbol.kind == "class" and not node.is_in_tests
            if (symbol and "@interface" in symbol.signature) or (
                is_class and self._exemptions.count_bases(node) > known[id]
            ):
                pending.append(id)
        found = set()
        while pending:
            if (id := pending.pop()) not in found:
                found.add(id)
                pending += self._heirs.get(id, ())
        # The dependency also finds the methods that such a type has from its mixins and its other bases.
        pending = list(found)
        while pending:
            fresh = self._bases[pending.pop()] - found
            found |= fresh
            pending += fresh
        return found

    def _spread(self, ids: Iterable[int]) -> None:
        pending = list(ids)
        while pending:
            if (id := pending.pop()) not in self._live:
                self._live.add(id)
                pending += self._keeps.get(id, ())

    def _dead(self) -> list[Node]:
        return [node for id, node in self._nodes.items() if id not in self._live]

    def _outermost_dead(self) -> list[Node]:
        """A class or a function stands for what is written in it."""
        found: list[Node] = []
        for node in sorted(self._dead(), key=lambda node: (node.file.place, *_span(node))):
            last = found[-1] if found and found[-1].file == node.file else None
            if not (last and last.symbol and node.symbol and _is_within(node, last)):
                found.append(node)
        return found

    def _may_be_named(self, node: Node) -> bool:
        """By a call that could not be traced, by a line of any file, or by a string that a name is built from."""
        if self._context.store.edges.unresolved(node.name):
            return True
        start, end = _span(node)
        for hit in self._hits(node.name):
            is_own = hit.text.place == node.file.place and start <= hit.occurrence.line <= -end
            version = hit.text.file and hit.text.file.version
            is_comment = hit.setting is Setting.PROSE and version and (version.is_note or version.symbol_count)
            if not (is_own or is_comment):
                return True
        joints = [each.start() for each in re.finditer(r"(?<=[^\W_])_(?=[^\W_])", node.name)]
        pieces = [piece for at in joints for piece in (node.name[: at + 1], node.name[at:])]
        if node.symbol and kind_of(node.symbol) is Kind.TYPE and self._exemptions.is_dynamic(node):
            pieces += _LAST_WORD.findall(node.name)
        hits = (hit for piece in pieces for hit in self._hits(piece))
        keys = (hit.text.file for hit in hits if hit.setting is Setting.KEY)
        return any(file and file.version.reader == node.file.version.reader for file in keys)

    def _spread_to_namesakes(self) -> None:
        """Where any object with the right methods will do, a call of one type's method may be given another's."""
        while True:
            called = {node.name for id, node in self._nodes.items() if id in self._live and id in self._owners}
            ducks = [n.id for n in self._dead() if n.name in called and self._owners.get(n.id) in self._live]
            if not (ducks := [id for id in ducks if self._exemptions.is_dynamic(self._nodes[id])]):
                return
            self._spread(ducks)

    def _public(self, project: Project) -> Iterator[Node]:
        if project == "application":
            return
        declaring = [each.declared_in for each in self._entries if each.kind in ("route", "command")]
        mains = [node.file for node in self._nodes.values() if node.name.lower() == "main" and not node.is_in_tests]
        programs = {file for file in (*declaring, *mains) if not Node(0, file, None).is_in_tests}
        libraries = Libraries(self._context, [file for file in programs if not is_side_path(file.place.path)])
        for node in self._dead():
            owner = self._nodes.get(self._owners.get(node.id, 0))
            is_public = self._exemptions.is_public(node) and (owner is None or self._exemptions.is_public(owner))
            if is_public and (project == "library" or libraries.hold(node.file)):
                yield node

    def _reason(self, node: Node) -> str:
        users = {self._nodes[id].uri: (self._nodes[id], predicate) for id, predicate in self._users[node.id].items()}
        outside = [pair for _, pair in sorted(users.items()) if not _is_within(pair[0], node)]
        if dead := [f"`{_full_name(user)}`" for user, predicate in outside if predicate != Predicate.IMPORTS]:
            more = f" and {len(dead) - _USERS_NAMED:,} more" if len(dead) > _USERS_NAMED else ""
            return f"Only unused code uses it: {', '.join(dead[:_USERS_NAMED])}{more}."
        if outside:
            return f"{outside[0][0].file.place.path} imports it, but nothing uses it."
        if any(hit.setting is Setting.PROSE for hit in self._hits(node.name)):
            return "Nothing uses it, and only comments or notes name it."
        return "Nothing uses it, no framework is known to reach it, and nothing else mentions it."

    def _limits(self) -> list[str]:
        count = sum(file.version.is_partly_read and not file.version.is_note for file in self._context.files())
        return [f"{count:,} of the code files were only partly read, so a use may have been missed."] if count else []


def _owners(nodes: Iterable[Node]) -> dict[int, int]:
    symbols = [(node, node.symbol) for node in nodes if node.symbol]
    types = {(node.file.id, each.qualified_name): node.id for node, each in symbols if kind_of(each) is Kind.TYPE}
    owners = ((node.id, types.get((node.file.id, each.qualified_name.rpartition(".")[0]))) for node, each in symbols)
    return {id: owner for id, owner in owners if owner}


def _span(node: Node) -> tuple[int, int]:
    """Sorts a symbol before those written in it."""
    return (node.symbol.start, -node.symbol.end) if node.symbol else (0, 0)


def _is_within(inner: Node, outer: Node) -> bool:
    if not (inner.symbol and outer.symbol and inner.file == outer.file):
        return False
    return inner.symbol.qualified_name.startswith(f"{outer.symbol.qualified_name}.")


def _full_name(node: Node) -> str:
    return node.symbol.qualified_name if node.symbol else node.file.place.path
