"""Find the uses of keys, such as requests and reads of settings, that no longer lead where they did."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from msgspec.structs import replace

from muniment.features.review.breaks.results import Break
from muniment.ingest.code.expressions import Expression, Keyword, Local, Text, Tuple, last_name
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.wiring.edges import WiredUse
from muniment.ingest.code.wiring.facts import file_stem
from muniment.shared.folder_roles import is_example_path
from muniment.shared.links import UNCERTAIN_PREDICATES, Edge, Place, Predicate
from muniment.shared.outline import qualified_name

_LONGEST_KEY = 80
_Target = tuple[Place, str]


def unwired(
    place: Place,
    before: Iterable[WiredUse],
    after: Iterable[WiredUse],
    fresh: Container[_Target],
    gone: Container[_Target],
) -> Iterator[Break]:
    """`fresh` are the symbols and files that the change adds, and `gone` those that it takes away.

    The file may itself have changed, so a use is known by how it is written, and not by its line.
    """
    had: dict[object, list[Edge]] = defaultdict(list)
    providers: dict[object, set[object]] = defaultdict(set)
    for use in before:
        had[_as_written(use.invocation)] += (edge for edge in use.edges if _is_telling(place, edge, gone))
        providers[_as_written(use.invocation)].update((at, _as_written(each)) for at, each in use.providers)
    for use in after:
        old = had.get(written := _as_written(use.invocation), [])
        kept = {(place, use.invocation.source), *map(_target, use.edges)}  # A symbol has no edge to itself.
        lost = sorted((edge for edge in old if _target(edge) not in kept), key=_is_guess)
        if use.invocation.shape is Shape.FILE:
            yield from _lost_by_convention(place, lost, use, gone)
        elif found := next(filter(None, (_fate(place, edge, use, old, fresh) for edge in lost)), None):
            yield from _unless_still_provided(found, old, use, providers[written])


def _lost_by_convention(place: Place, lost: list[Edge], use: WiredUse, gone: Container[_Target]) -> Iterator[Break]:
    """No line asks for the view of an action's name, so the action may well do without, as when it redirects."""
    served = {edge.source_key for edge in use.edges}
    for edge in lost:
        if edge.source_key and edge.source_key not in served and (place, edge.source_key) not in gone:
            name = qualified_name(edge.source_key)
            yield Break(place, edge.line, *_target(edge), name, is_certain=False, is_wired=True)


def _unless_still_provided(found: Break, had: list[Edge], use: WiredUse, providers: set[object]) -> Iterator[Break]:
    """A key may be provided without any code behind it in the vault, as by a redirect or a dependency's view."""
    if use.providers and all(edge.predicate is Predicate.REFERENCES for edge in had):
        return  # Only the key was needed, as for a route's name.
    rewritten = next((at for at, each in use.providers if (at, _as_written(each)) not in providers), None)
    yield replace(found, is_certain=False, instead=(rewritten, "")) if rewritten and found.is_certain else found


def _is_telling(place: Place, edge: Edge, gone: Container[_Target]) -> bool:
    """Nothing depends on an example's routes, and a guess at a member comes and goes with its namesakes."""
    if is_example_path(edge.target.path) and not is_example_path(place.path):
        return False
    return edge.predicate is not Predicate.REFERENCES_UNCERTAIN or _target(edge) in gone


def _fate(place: Place, lost: Edge, use: WiredUse, had: list[Edge], fresh: Container[_Target]) -> Break | None:
    key = _key_in(use.invocation)
    broken = Break(place, use.line, *_target(lost), key, is_certain=not _is_guess(lost), is_wired=True)
    others = [edge for edge in use.edges if _is_guess(lost) or not _is_guess(edge)]
    if any(_name_of(edge) == _name_of(lost) or _target(edge) in fresh for edge in others):
        return None  # It was moved or renamed together with what provides it.
    # A key such as `lamp.owner.name` or `lamps dim` names several things, and needs them all.
    words = {word.replace("-", "_") for word in re.findall(r"[\w-]+", key)}
    if not others or (_name_of(lost) in words and all(_name_of(edge) in words for edge in others)):
        return broken
    # A use has edges to what it means, and then to what lies on the way there, such as middleware.
    instead = next((edge for edge in others if _target(edge) not in map(_target, had)), None)
    if instead and lost is had[0]:
        return replace(broken, is_certain=False, instead=_target(instead))  # It has probably lost its own route.
    if not instead and _name_of(lost) == use.invocation.name:
        return replace(broken, is_certain=False)  # The class is left without its `post`, unless a base has one.
    return None


def _target(edge: Edge) -> _Target:
    return edge.target, edge.target_key


def _is_guess(edge: Edge) -> bool:
    return edge.predicate in UNCERTAIN_PREDICATES


def _name_of(edge: Edge) -> str:
    return qualified_name(edge.target_key).rpartition(".")[2] or file_stem(edge.target.path)


def _as_written(invocation: Invocation) -> object:
    return invocation.shape, invocation.name, invocation.call, invocation.then


def _key_in(invocation: Invocation) -> str:
    """What a person would call the use: its first string or list of them, or else its name."""
    texts = (text for text in map(_text_of, invocation.call.arguments) if text.strip("."))
    return next(texts, invocation.name)[:_LONGEST_KEY]


def _text_of(argument: Expression) -> str:
    match argument:
        case Keyword(_, inner) | Local(_, inner):
            return _text_of(inner)
        case Tuple(items):
            return " ".join(filter(None, map(_text_of, items)))
        case Text(parts):
            return "".join(part if isinstance(part, str) else f"{{{last_name(part)}}}" for part in parts)
    return ""
