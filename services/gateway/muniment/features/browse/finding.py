"""Find symbols, files, routes and notes by part of a name, quickly enough to do so at each keystroke."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.features.browse.results import Found, Kind, Match, Matches
from muniment.features.code.entry_points import is_route, routes, routes_for
from muniment.features.code.find import find_symbols, name_parts, rank_of
from muniment.features.code.near_names import near_names
from muniment.features.code.nodes import Node, nodes_with_ids, visible
from muniment.features.code.partial_names import partial_matches
from muniment.features.code.spellings import spellings
from muniment.features.notes.note_graph import note_graph
from muniment.graph.keywords.terms import fold, parts, words
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.batches import batched
from muniment.shared.links import symbol_id

_EXACT, _WHOLE, _WORD, _WORD_BEGUN, _INSIDE, _AROUND = range(6)
"""How close a match is. `_WHOLE` ignores case and punctuation, and `_AROUND` also needs the folder or the class."""
_NAMES_AT_ONCE = 40
_NAMES_RANKED_AT_ONCE = 1000


class _Hit(NamedTuple):
    closeness: int
    match: Match


def find(context: Context, text: str, kinds: Collection[Kind], limit: int) -> Found:
    finders: dict[Kind, Callable[[Context, str], Iterable[_Hit]]]
    finders = {"symbols": _symbols, "files": _files, "routes": _routes, "notes": _notes}
    text = text.strip().strip("`")
    hits = {kind: list(islice(finders[kind](context, text), limit + 1)) for kind in kinds if text}
    groups = [
        Matches(kind, [hit.match for hit in found[:limit]], len(found) > limit)
        for kind, found in sorted(filter(lambda pair: pair[1], hits.items()), key=lambda pair: pair[1][0].closeness)
    ]
    suggestions = near_names(context, text) if "symbols" in kinds and not groups else []
    return Found(groups, suggestions, context.index_state())


def _closeness(asked: list[str], name: str) -> int:
    """`asked` is folded. `late` is a word of `late_fee`, begins one of `latest`, and is only inside `template`."""
    held = [fold(part) for word in words(name) for part in parts(word)]
    if "".join(asked) in ("".join(held), fold(name)):
        return _WHOLE
    if set(asked) <= set(held):
        return _WORD
    endings = ["".join(held[start:]) for start in range(len(held))] + [fold(name)]
    if all(any(ending.startswith(word) for ending in endings) for word in asked):
        return _WORD_BEGUN
    return _INSIDE if all(word in endings[0] or word in endings[-1] for word in asked) else _AROUND


def _symbols(context: Context, text: str) -> Iterator[_Hit]:
    """Lazy, since only the symbols that are shown should be opened."""
    seen = set()
    for closeness, node in _nodes(context, text):
        if node.symbol and node.id not in seen:
            seen.add(node.id)
            yield _Hit(closeness, Match(node.uri, node.symbol.qualified_name, node.lines, closeness != _EXACT))


def _nodes(context: Context, text: str) -> Iterator[tuple[int, Node]]:
    if is_route(text):
        return
    yield from ((_EXACT, node) for node in find_symbols(context, text))
    asked = fold(" ".join(name_parts(text)).replace("_", " ")).split()
    holding = spellings(context.snapshot).containing(asked) if asked else []
    # One letter is in most names. The shortest are the likeliest, so the others are ranked only if they are reached.
    for shortest in batched(sorted(holding, key=len), _NAMES_RANKED_AT_ONCE):
        ranks = {name: _rank_of_name(asked, name) for name in shortest}
        for names in batched(sorted(ranks, key=ranks.__getitem__), _NAMES_AT_ONCE):
            nodes = visible(context, context.store.symbols.named(*names))
            ranked = [(ranks[node.name][0], node.is_in_tests, ranks[node.name], rank_of(node), node) for node in nodes]
            yield from ((each[0], each[-1]) for each in sorted(ranked, key=lambda each: each[:-1]))
    if len(asked) > 1:
        yield from ((_AROUND, node) for node in partial_matches(context, text)[0])


def _rank_of_name(asked: list[str], name: str) -> tuple[int, bool, bool, int, str]:
    is_of_test = name.startswith(("test", "Test")) or " " in name
    is_scattered = "".join(asked) not in fold(name).replace("_", "")
    return _closeness(asked, name), is_of_test, is_scattered, len(name), name


def _files(context: Context, text: str) -> Iterator[_Hit]:
    asked, ranked = fold(text).removeprefix("./").split(), []
    for file in context.files():
        source, path = place = file.place
        whole = fold(f"/{source}/{path}")
        if not file.version.is_note and all(word in whole for word in asked):
            closeness = _EXACT if whole.endswith(f"/{' '.join(asked)}") else _of_path(asked, path)
            ranked.append((closeness, is_test_path(path), len(path), place))
    for closeness, _, _, place in sorted(ranked):
        yield _Hit(closeness, Match(symbol_id(place, ""), posixpath.basename(place.path), "", closeness != _EXACT))


def _of_path(asked: list[str], path: str) -> int:
    name = posixpath.basename(path)
    if not all(word in fold(name) for word in asked):
        return _AROUND
    return min(_closeness(asked, name), _closeness(asked, posixpath.splitext(name)[0]))


def _routes(context: Context, text: str) -> Iterator[_Hit]:
    asked = fold(text).split()
    ranked = [(_EXACT, route) for route in routes_for(context, text)] if is_route(text) else []
    holding = [route for route in routes(context) if all(word in fold(route.name) for word in asked)]
    ranked += sorted(
        ((_closeness(asked, route.name), route) for route in holding),
        key=lambda pair: (is_test_path(pair[1].declared_in.place.path), pair[0]),
    )
    seen = set()
    for batch in batched(ranked, _NAMES_AT_ONCE):
        handlers = nodes_with_ids(context, {route.symbol for _, route in batch})
        for closeness, route in batch:
            if (handler := handlers.get(route.symbol)) and (route.name, handler.id) not in seen:
                seen.add((route.name, handler.id))
                yield _Hit(closeness, Match(handler.uri, route.name, handler.lines, closeness != _EXACT))


def _notes(context: Context, text: str) -> Iterator[_Hit]:
    asked, ranked = fold(text).removeprefix("./").split(), []
    for card in note_graph(context, with_maps=True).cards.values():
        spelled = fold(f"{card.file.place.source}/{card.spellings}")
        if all(word in spelled for word in asked):
            by_name = (_closeness(asked, name) for name in (card.title, *card.labels.aliases))
            is_named = fold(f"/{card.path}").endswith(f"/{' '.join(asked)}") or fold(text) == fold(card.title)
            closeness = _EXACT if is_named else min(_of_path(asked, card.path), *by_name)
            ranked.append((closeness, len(card.path), card.file.place, card.title))
    for closeness, _, place, title in sorted(ranked):
        yield _Hit(closeness, Match(symbol_id(place, ""), title, "", closeness != _EXACT))
