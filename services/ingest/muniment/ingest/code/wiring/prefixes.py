"""The prefixes in front of a key, such as those of a route, which lies in a router that is mounted in another.

A *holder* is anything that keys lie in: a variable or a local that holds a router, a function, a class or a file.
A key lies in the router that it is added to. If nothing mounts that, it lies in the code around it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.linking.files import Entity
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.wiring.descriptions import Rule, Trigger
from muniment.ingest.code.wiring.facts import Located, WiringFacts
from muniment.ingest.code.wiring.handlers import THE_FILE
from muniment.ingest.code.wiring.matches import Match, matching
from muniment.ingest.code.wiring.meanings import MAX_STEPS, Meanings
from muniment.ingest.code.wiring.nodes import Node, node_of
from muniment.shared.links import Place
from muniment.shared.routes import HOLE

MAX_PREFIXES = 12
MAX_LEVELS = 10

Prefix = tuple[str, ...]
_Rules = Iterable[tuple[Trigger, Rule]]
_MODULE_NAME = re.compile(r"[\w.][\w./-]*")
_NO_PREFIX: list[Prefix] = [()]
_ENDLESS = "\1"
"""Starts a prefix whose mounts had not ended after `MAX_LEVELS`."""


class _Part(str):
    """One prefix. It knows the files that its text comes from, since a caller may not be allowed to see them."""

    sources: frozenset[Place]


class _Holder(NamedTuple):
    node: Node
    local: str = ""
    assignment: int = 0


class _Router(NamedTuple):
    holders: tuple[_Holder, ...] = ()
    """All that it is known as, nearest first."""
    prefix: Prefix = ()
    """What it was given when it was made."""


class _Mounts(NamedTuple):
    under: dict[_Holder, list[Match]]
    own: dict[_Holder, list[str]]
    folders: dict[Place, str]


class Prefixes:
    def __init__(
        self, facts: WiringFacts, meanings: Meanings, memo: Memo, declared: Callable[[_Rules], Iterator[Match]]
    ) -> None:
        self._facts = facts
        self._meanings = meanings
        self._memo = memo
        self._declared = declared

    def of(self, match: Match) -> list[Prefix]:
        """Each way in which the place of this invocation is reached, as its prefixes from the outside in."""
        return _without_rings(self._of(match, MAX_LEVELS))

    def around(self, located: Located, kind: str) -> list[Prefix]:
        """The prefixes that follow from where an invocation is written."""
        return _without_rings(self._around(located, kind, MAX_LEVELS))

    def _of(self, match: Match, levels: int) -> list[Prefix]:
        """Mounts may form rings, so `levels` counts down how many more of them are followed."""
        kind = match.rule.kind
        router = self._router(match.select(match.rule.router), match.located, kind, MAX_STEPS)
        given_later = (key for holder in router.holders for key in self._mounts(kind).own.get(holder, ()))
        own = router.prefix or tuple(islice(given_later, 1))
        for holder in (*router.holders, *_assigned(match.located)):
            if mounted := self._mounted(holder, kind, own, levels):
                return mounted
        return [(*outer, *own) for outer in self._around(match.located, kind, levels)]

    def of_receiver(self, match: Match, kind: str) -> Prefix:
        """What the receiver of a call was given when it was made."""
        if not self._memo.keep((self._is_declared, kind), False):
            return ()
        return self._router(match.select("@receiver"), match.located, kind, MAX_STEPS).prefix

    def _is_declared(self, kind: str) -> bool:
        rules = self._facts.rules().of_kind("prefixes", kind)
        return any(mount.texts(mount.rule.key) for mount in self._declared(rules))

    def of_application(self, place: Place, kind: str) -> str:
        """The prefix of all the keys in the nearest folder that has one."""
        folders = self._mounts(kind).folders
        around = [each for each in folders if each.source == place.source and place.path.startswith(each.path)]
        return folders[max(around)] if around else ""

    def _around(self, located: Located, kind: str, levels: int) -> list[Prefix]:
        outermost = located
        while around := self._facts.around(outermost):
            for group in self._prefixing(around, kind):
                if prefixes := self._below(group, levels):
                    return prefixes
            outermost = around
        for holder in _assigned(outermost):
            if mounted := self._mounted(holder, kind, (), levels):
                return mounted
        node = Node(located.file.place, located.invocation.source)
        # A function's decorator lies outside it, so what is mounted in that function is not above the decorator.
        if located.invocation.shape is Shape.DECORATOR and node.key.startswith("fn:"):
            node = self._meanings.owner_of(node)
        return self._memo.get((self._of_symbol, node, kind, levels), _NO_PREFIX)

    def _of_symbol(self, node: Node, kind: str, levels: int) -> list[Prefix]:
        holder = _Holder(node)
        own = [(key,) for key in self._own_keys(node, kind)] or _NO_PREFIX
        if mounted := [prefix for each in own for prefix in self._mounted(holder, kind, each, levels)]:
            return mounted
        outer = self._of_symbol(self._meanings.owner_of(node), kind, levels) if node.key else _NO_PREFIX
        return [(*prefix, *each) for prefix in outer for each in own][:MAX_PREFIXES]

    def _own_keys(self, node: Node, kind: str) -> list[str]:
        """A class that has none inherits them, or else has those of the classes that inherit its members."""
        own = self._mounts(kind).own
        if _Holder(node) in own or not (own and node.key.startswith(("class:", "interface:"))):
            return own.get(_Holder(node), [])
        inherited = next(filter(None, (own.get(_Holder(base)) for base in self._meanings.lineage(node))), None)
        return inherited or self._memo.keep((self._keys_of_heirs, kind), dict[Node, list[str]]()).get(node, [])

    def _keys_of_heirs(self, kind: str) -> dict[Node, list[str]]:
        found: dict[Node, list[str]] = {}
        for heir, keys in self._mounts(kind).own.items():
            for base in self._meanings.lineage(heir.node)[1:] if heir.node.key.startswith("class:") else ():
                found.setdefault(base, []).extend(keys)
        return found

    def _mounted(self, holder: _Holder, kind: str, own: Prefix, levels: int) -> list[Prefix]:
        found: list[Prefix] = []
        for mount in self._mounts(kind).under.get(holder, [])[:MAX_PREFIXES]:
            found += [prefix if mount.rule.replaces else (*prefix, *own) for prefix in self._below(mount, levels)]
        return list(dict.fromkeys(found))[:MAX_PREFIXES]

    def _below(self, group: Match, levels: int) -> list[Prefix]:
        """The prefixes of what a group or a mount holds."""
        return self._memo.get((self._with_key, group, levels - 1), []) if levels else [(_ENDLESS,)]

    def _with_key(self, group: Match, levels: int) -> list[Prefix]:
        keys = group.texts(group.rule.key)
        outer = self._of(group, levels) if keys else []
        # An empty prefix is left out, so that the ways round a ring of them are all one.
        found = ((*prefix, *filter(None, [_known(key, group)])) for prefix in outer for key in keys)
        return list(dict.fromkeys(found))[:MAX_PREFIXES]

    def _prefixing(self, located: Located, kind: str) -> Iterator[Match]:
        found = matching(located, "prefixes", kind, self._facts, self._meanings)
        return (each for each in found if not each.rule.folder)

    def _router(self, value: Expression, at: Located, kind: str, steps: int) -> _Router:
        place, source = at.file.place, at.invocation.source
        if not steps or value is None:
            return _Router()
        if isinstance(value, ex.Local):
            made = self._router(value.quoted, at, kind, steps - 1)
            return _Router((_local(value, place, source), *made.holders), made.prefix)
        if isinstance(value, ex.Call):
            receiver = value.callee.receiver if isinstance(value.callee, ex.Attribute) else None
            outer = self._router(receiver, at, kind, steps - (not isinstance(receiver, ex.Call)))
            made_by = Located(at.file, Invocation(Shape.CALL, ex.last_name(value.callee), value, source))
            groups = (group for group in self._prefixing(made_by, kind) if not group.rule.target)
            keys = [_known(key, group) for group in groups for key in group.texts(group.rule.key)]
            makers = (_holder_of(each) for each in self._meanings.entities(value.callee, place))
            return _Router((*makers, *outer.holders), (*outer.prefix, *keys[:1]))
        variable = next(iter(self._meanings.entities(value, place)), None)
        if variable is None or variable.definition.form is Form.TYPE:
            return _Router()
        holder, initial = _holder_of(variable), self._meanings.initial_value(variable)
        there = Located(
            self._facts.file(holder.node.place), Invocation(Shape.VARIABLE, "", ex.Call(None), holder.node.key)
        )
        made = self._router(initial and initial.value, there, kind, steps - 1)
        return _Router((holder, *made.holders), made.prefix)

    def _mounts(self, kind: str) -> _Mounts:
        return self._memo.keep((self._find_mounts, kind), _Mounts({}, {}, {}))

    def _find_mounts(self, kind: str) -> _Mounts:
        mounts = _Mounts({}, {}, {})
        rules = self._facts.rules().of_kind("prefixes", kind)
        for mount in self._declared((trigger, rule) for trigger, rule in rules if rule.target or rule.folder):
            if mount.rule.folder:
                for folder, key in product(mount.texts(mount.rule.folder), mount.texts(mount.rule.key)):
                    mounts.folders.setdefault(Place(mount.place.source, folder), _known(key, mount))
            keys = mount.texts(mount.rule.key) if mount.rule.target else []
            for value, place in mount.target_values() if keys else ():
                for holder in self._mounted_by(value, mount) if place == mount.place else ():
                    if mount.rule.own:
                        mounts.own.setdefault(holder, []).extend(_known(key, mount) for key in keys)
                    # Where a test mounts the application's router says nothing of the application's paths.
                    elif is_test_path(holder.node.place.path) or not is_test_path(place.path):
                        mounts.under.setdefault(holder, []).append(mount)
        return mounts

    def _mounted_by(self, value: Expression, mount: Match) -> list[_Holder]:
        """A function that is handed a router holds it in one of its parameters."""
        if mount.invocation.shape is not Shape.HANDOVER:
            return self._holders_in(value, mount, MAX_STEPS)
        position = int(mount.texts("{1}")[0])
        return [
            _Holder(node_of(function), parameter.name)
            for called in self._meanings.entities(value, mount.place)
            # As it is called, an extension method lacks its first parameter.
            for function in self._meanings.entities(ex.Defined(called.definition.key), called.file.place)
            for parameter in (function.definition.parameters or ())[position : position + 1]
        ]

    def _holders_in(self, value: Expression, mount: Match, steps: int) -> list[_Holder]:
        """What is mounted may be named, named in a string, listed, or be the result of a call."""
        meanings, place = self._meanings, mount.place
        match value:
            case _ if not steps:
                return []
            case _ if value == THE_FILE:
                return [_Holder(Node(place))]
            case ex.Local(_, quoted, inner):
                made = self._holders_in(inner if quoted is None else quoted, mount, steps - 1)
                return [_local(value, place, mount.invocation.source), *made]
            case ex.Text():
                text = meanings.texts.of(value, place)
                files = meanings.modules(ex.Import(text), place) if _MODULE_NAME.fullmatch(text) else []
                return [_Holder(Node(file)) for file in files]
            case ex.Tuple(items):
                return [holder for item in items for holder in self._holders_in(item, mount, steps - 1)]
            case ex.Call(callee, arguments):
                if own := meanings.entities(callee, place):
                    return [_holder_of(each) for each in own]
                receiver = callee.receiver if isinstance(callee, ex.Attribute) else None
                return self._holders_in(ex.Tuple((receiver, *arguments[:1])), mount, steps - 1)
        if entities := meanings.entities(value, place):
            return [_holder_of(each) for each in entities]
        if files := meanings.modules(value, place) if isinstance(value, ex.Name | ex.Attribute | ex.Import) else []:
            return [_Holder(Node(file)) for file in files]
        # A member that a dependency's router has, such as `router.urls`, stands for the router.
        return self._holders_in(value.receiver, mount, steps - 1) if isinstance(value, ex.Attribute) else []


def _without_rings(prefixes: list[Prefix]) -> list[Prefix]:
    """If every way leads round a ring, each is gone round once, as for a list that is wrapped in itself."""
    if ended := [prefix for prefix in prefixes if _ENDLESS not in prefix]:
        return ended
    once = max((tuple(dict.fromkeys(reversed(prefix[1:]))) for prefix in prefixes), key=len, default=())
    return [once[::-1]]


def _holder_of(entity: Entity) -> _Holder:
    """A variable that is no symbol, such as one of several in an assignment, has only its name."""
    node = node_of(entity)
    return _Holder(node, "" if node.key else entity.definition.name)


def _known(prefix: str, match: Match) -> str:
    """A prefix that is only set when the program runs is most often empty."""
    known = _Part(prefix.lstrip(HOLE))
    known.sources = match.sources()
    return known


def sources_of(prefix: Prefix) -> frozenset[Place]:
    return frozenset(place for part in prefix if isinstance(part, _Part) for place in part.sources)


def _local(local: ex.Local, place: Place, source: str) -> _Holder:
    """An assignment is one of a kind in its file, but a parameter only in its function."""
    return _Holder(Node(place, "" if local.assignment > 0 else source), local.name, local.assignment)


def _assigned(located: Located) -> list[_Holder]:
    local = located.invocation.assigned_to
    return [_local(local, located.file.place, located.invocation.source)] if local else []
