"""The likely targets of method calls whose receivers have no known type.

A type is likely if the code names the receiver after it, if it has the other methods that the file calls on receivers
of that name, and if it is large.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Attribute, Call, Element, Expression, Index, Name, Self, Unwrap, last_name
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import GUESSABLE, SYMBOLS, Entity, File
from muniment.ingest.code.linking.rules import Rules
from muniment.ingest.code.linking.values import MAX_NAMESAKES, Instance

MAX_GUESSES = 3
MAX_CANDIDATES = 60
_NAMED, _EACH_COMPANION, _SAME_FILE, _IN_TESTS = 6, 3, 2, -8
_MAX_COMPANIONS = 3
_MARGIN = 1


class _Candidate(NamedTuple):
    method: Entity
    type_name: str
    size: int


class _Methods(NamedTuple):
    """The methods of one name."""

    candidates: tuple[_Candidate, ...]
    """Those in source files that override no other: impact follows overrides, so these stand for the rest."""
    types: frozenset[str]


_NO_METHODS = _Methods((), frozenset())


class Guesses:
    def __init__(self, evaluator: Evaluator, file: File, callees: Iterable[Attribute | Name]) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._file = file
        self._called_on: defaultdict[str, set[str]] = defaultdict(set)
        for callee in callees:
            self._called_on[_receiver_name(callee, self._file.rules)].add(callee.name)
        self._companions: dict[str, dict[str, int]] = {"": {}}
        self._likely: dict[tuple[str, str], list[Entity]] = {}

    def likely(self, callee: Attribute | Name) -> list[Entity]:
        """A few methods, best first."""
        key = callee.name, _receiver_name(callee, self._file.rules)
        if key not in self._likely:
            self._likely[key] = self._rank(*key)
        return self._likely[key]

    def _rank(self, name: str, receiver: str) -> list[Entity]:
        file = self._file
        candidates = [each for each in self._methods(name).candidates if each.method.file.rules.kin == file.rules.kin]
        if file.is_test:
            # A stand-in in some other test is never what a call means.
            candidates += [_candidate(entity) for entity in file.methods.get(name, [])[:MAX_NAMESAKES]]
        is_common = self._is_common(name)
        companions = self._count_companions(receiver)
        hint = receiver.replace("_", "").lower()
        scored = []
        for method, type_name, size in candidates:
            others = min(companions.get(type_name, 0) - (not is_common), _MAX_COMPANIONS)
            is_named = len(hint) > 2 and type_name.lower().endswith(hint)
            # Without a sign that says otherwise, a name from the standard library means the standard library.
            if is_named or others > 0 or not is_common:
                place = _SAME_FILE * (method.file is file) + _IN_TESTS * method.file.is_test
                scored.append((_NAMED * is_named + _EACH_COMPANION * max(others, 0) + size + place, method))
        best = max((score for score, _ in scored), default=0)
        ranked = sorted((pair for pair in scored if pair[0] >= best - _MARGIN), key=lambda pair: -pair[0])
        return [method for _, method in ranked[:MAX_GUESSES]]

    def _count_companions(self, receiver: str) -> dict[str, int]:
        """For each type, how many of the uncommon methods that are called on this receiver it has."""
        if receiver not in self._companions:
            counts = self._companions[receiver] = defaultdict(int)
            for name in self._called_on[receiver]:
                if not self._is_common(name):
                    for type_name in self._methods(name).types:
                        counts[type_name] += 1
        return self._companions[receiver]

    def _is_common(self, name: str) -> bool:
        return any(entity.definition.is_method for entity in self._facts.builtin(self._file.rules, SYMBOLS, name))

    def _methods(self, name: str) -> _Methods:
        return self._facts.memo.get((_find_methods, self._evaluator, name, self._file.place.source), _NO_METHODS)


def _find_methods(evaluator: Evaluator, name: str, source: str) -> _Methods:
    methods = [entity for entity in evaluator.facts.get(GUESSABLE, name) if entity.file.place.source == source]
    if len(methods) > MAX_CANDIDATES:
        return _NO_METHODS
    owners = {method: evaluator.facts.defined(method.file, method.definition.owner) for method in methods}
    scopes = {owner.scope for owner in owners.values() if owner}

    def overrides(owner: Entity | None) -> bool:
        ancestors = evaluator.types.ancestors(owner) if owner and owner.definition.form is Form.TYPE else ()
        return any(isinstance(ancestor, Instance) and ancestor.entity.scope in scopes for ancestor in ancestors)

    firsts = {(each.file, each.definition.owner): each for each in reversed(methods) if not overrides(owners[each])}
    candidates = tuple(map(_candidate, reversed(firsts.values())))
    return _Methods(candidates, frozenset(method.definition.type_name for method in methods))


def _candidate(method: Entity) -> _Candidate:
    return _Candidate(method, method.definition.type_name, method.file.size_of(method.definition.owner))


def _receiver_name(callee: Attribute | Name, rules: Rules) -> str:
    """What the code calls the receiver. Along a chain of calls, that is the name at its start."""
    receiver: Expression = callee.receiver if isinstance(callee, Attribute) else None
    while True:
        match receiver:
            case Call(inner) if rules.calls_attributes:
                return last_name(inner)
            case Call(Attribute(inner)) | Unwrap(inner):
                receiver = inner
            case Element(inner) | Index(inner):
                return last_name(inner).removesuffix("s")
            case Self(key):
                return key
            case _:
                return last_name(receiver)
