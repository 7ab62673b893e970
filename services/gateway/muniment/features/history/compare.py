"""What changed between two versions of some files, following renames and moves. It needs only their outlines."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec import msgpack

from muniment.ingest.code.definitions import Declarations, Definition
from muniment.shared.history import Change, Difference, State
from muniment.shared.links import Place
from muniment.shared.outline import Interface, Outline

_SIMILAR_NAMES = 0.6


class Version(NamedTuple):
    content_hash: bytes
    outline: Outline


Versions = Mapping[Place, Version]


def compare(old: Versions, new: Versions) -> Difference:
    """A file that is on one side only was added or removed."""
    changes = _Pairing(old, new).changes()
    written = [
        (now.place, digest)
        for change in changes
        if (now := change.new) and not now.key
        for digest in sorted(_texts(new[now.place]) - (_texts(old[change.old.place]) if change.old else set()))
    ]
    return Difference(changes, written)


def lost_definitions(old: Interface, new: Interface | None) -> list[Definition]:
    """What a file of code no longer defines under the same owner, be it a symbol, a field or an import."""
    kept = {(definition.owner, definition.name) for definition in _definitions(new)}
    return [definition for definition in _definitions(old) if (definition.owner, definition.name) not in kept]


def _definitions(interface: Interface | None) -> list[Definition]:
    return msgpack.decode(interface.detail, type=Declarations).definitions if interface and interface.detail else []


def _sections(version: Version) -> set[int]:
    return {section.digest for section in version.outline.note.sections} if version.outline.note else set()


def _texts(version: Version) -> set[int]:
    return _sections(version).union(version.outline.note.line_digests.values() if version.outline.note else ())


def _states(versions: Versions) -> dict[State, int]:
    """Every file and symbol, with a symbol's number of lines."""
    states = {}
    for place, (content_hash, outline) in versions.items():
        states[State(place, "", int.from_bytes(content_hash[:7]))] = 0
        for symbol in outline.symbols:
            state = State(place, symbol.key, symbol.digest, symbol.signature_digest, symbol.annotations_digest)
            states[state] = symbol.end - symbol.start + 1
    return states


class _Pairing:
    """Matches what went with what came, trying the surest kind of evidence first."""

    def __init__(self, old: Versions, new: Versions) -> None:
        before, after = _states(old), _states(new)
        self._gone = {state: lines for state, lines in before.items() if state not in after}
        self._came = {state: lines for state, lines in after.items() if state not in before}
        self._lines = self._gone | self._came
        self._pairs: dict[State, State] = {}
        self._old, self._new = old, new

    def changes(self) -> list[Change]:
        # Inserting an overload renumbers those after it, so content goes before the key.
        self._pair(lambda state: (state.place, state.qualified_name, state.digest, state.annotations_digest))
        self._pair(lambda state: state.identity)
        self._pair(lambda state: (state.place, state.qualified_name))
        if self._gone and self._came:
            self._pair_across_names_and_files()
        changes = [Change(old, new) for old, new in self._pairs.items()]
        return changes + [Change(old, None) for old in self._gone] + [Change(None, new) for new in self._came]

    def _pair_across_names_and_files(self) -> None:
        self._pair(lambda state: (_filename(state), state.key, state.digest))
        self._pair(lambda state: (state.key, state.digest))
        self._pair(lambda state: (_filename(state), state.key))
        self._pair(lambda state: (state.place, _kind(state), _owner(state), state.digest), self._is_same_code)
        self._pair(lambda state: (_kind(state), state.digest), self._has_substance)
        self._pair(lambda state: (state.key, state.signature_digest), lambda old, _: bool(old.key))
        self._follow_notes()
        self._follow_holders()
        self._pair(lambda state: (state.place, _kind(state), _owner(state), state.signature_digest), _has_similar_name)
        self._follow_holders()

    def _pair(
        self, trait: Callable[[State], Hashable], accept: Callable[[State, State], bool] = lambda *_: True
    ) -> None:
        """Pair the states that share a trait with each other and with no third."""
        groups: dict[Hashable, tuple[list[State], list[State]]] = defaultdict(lambda: ([], []))
        for side, states in enumerate((self._gone, self._came)):
            for state in states:
                groups[trait(state)][side].append(state)
        for gone, came in groups.values():
            if len(gone) == len(came) == 1 and accept(gone[0], came[0]):
                self._join(gone[0], came[0])

    def _join(self, old: State, new: State) -> None:
        self._pairs[old] = new
        del self._gone[old], self._came[new]

    def _has_substance(self, old: State, _: State) -> bool:
        """Unrelated one-liners and stubs often have the same code."""
        return self._lines[old] > 2

    def _is_same_code(self, old: State, new: State) -> bool:
        return _kind(old) == "fn" or self._lines[old] > 1 or _has_similar_name(old, new)

    def _follow_notes(self) -> None:
        """A note that was renamed and edited at once is known by most of its sections."""
        gone = {state: _sections(self._old[state.place]) for state in self._gone if not state.key}
        came = (state for state in self._came if not state.key)
        homes = {digest: state for state in came for digest in _sections(self._new[state.place])}
        for old, digests in gone.items():
            for new, count in Counter(homes[digest] for digest in digests if digest in homes).most_common(1):
                if 2 * count >= len(digests) and new in self._came:
                    self._join(old, new)

    def _follow_holders(self) -> None:
        """A class or file goes where most of its members went, and takes the others along."""
        gone = {_as_holder(state): state for state in self._gone}
        came = {_as_holder(state): state for state in self._came}
        members = Counter(map(_holder, [*self._gone, *self._pairs]))
        moves = Counter((_holder(old), _holder(new)) for old, new in self._pairs.items() if old.key)
        for (source, target), count in moves.most_common():
            if source in gone and target in came and 2 * count >= members[source] - (not source[1]):
                self._join(gone.pop(source), came.pop(target))
        holders = {_as_holder(old): _as_holder(new) for old, new in self._pairs.items()}
        self._pair(lambda state: (holders.get(_holder(state)) if state in self._gone else _holder(state), state.name))


def _filename(state: State) -> str:
    return state.place.path.rpartition("/")[2]


def _kind(state: State) -> str:
    return state.key.partition(":")[0]


def _owner(state: State) -> str:
    return state.qualified_name.rpartition(".")[0]


def _holder(state: State) -> tuple[Place, str]:
    return state.place, _owner(state)


def _as_holder(state: State) -> tuple[Place, str]:
    return state.place, state.qualified_name


def _has_similar_name(old: State, new: State) -> bool:
    return SequenceMatcher(None, old.name.lower(), new.name.lower()).ratio() >= _SIMILAR_NAMES
