"""Find symbols by some of the words of their names, in any order, and files by the end of their paths."""

import math
from functools import lru_cache

from muniment.engine.context import Context
from muniment.engine.naming import plain_path
from muniment.features.code.find import rank_of
from muniment.features.code.nodes import Node, visible
from muniment.features.code.spellings import MOST_FOUND, spellings
from muniment.graph.keywords.terms import fold, parts, words

MAX_NAMES = 300
"""Of more distinct names than this, only the closest are looked up."""
_MAX_WORDS = 12
_SHORTEST_PREFIX = 3


def files_ending_in(context: Context, name: str) -> list[Node]:
    """`fees.py` and `desk/fees.py` both find `lending/desk/fees.py`."""
    ending = f"/{plain_path(name.strip().strip('`'))}".casefold()
    files = (file for file in context.files() if f"/{file.place.path}".casefold().endswith(ending))
    return sorted((Node(file.id, file, None) for file in files), key=rank_of)


def partial_matches(context: Context, name: str) -> tuple[list[Node], bool]:
    """The symbols whose names, with their owners', have every word, best first; and whether those are all."""
    asked = _words_of(name)
    if not 0 < len(asked) <= _MAX_WORDS or not any(len(word) > 1 for word in asked):
        return [], True
    names = spellings(context.snapshot).holding(asked)
    are_all = len(names) <= MOST_FOUND
    # A name that lacks some of the words may be a member of something that has them: `client send` is `Client.send`.
    distances = {each: min(_distance(asked, _words_of(each)), _as_member(asked, _words_of(each))) for each in names}
    names = sorted((each for each in names if distances[each] < math.inf), key=lambda each: (distances[each], each))
    found = []
    for node in visible(context, context.vault.store.symbols.named(*names[:MAX_NAMES])):
        assert node.symbol
        own = _distance(asked, _words_of(node.name))
        if (distance := own if own < math.inf else _distance(asked, _words_of(node.symbol.qualified_name))) < math.inf:
            found.append((node.is_in_tests, distance, rank_of(node), node))
    return [node for *_, node in sorted(found, key=lambda each: each[:-1])], are_all and len(names) <= MAX_NAMES


@lru_cache(10_000)
def _words_of(name: str) -> tuple[str, ...]:
    return tuple(fold(part) for word in words(name) for part in parts(word))


def _distance(asked: tuple[str, ...], held: tuple[str, ...]) -> float:
    """0 for the same words. Each further word of the name adds 1, and each that is only begun adds more."""
    if "".join(asked) == "".join(held):
        return 0
    begun = [word for word in asked if word not in held]
    for word in begun:
        if len(word) < _SHORTEST_PREFIX or word.isdigit() or not any(each.startswith(word) for each in held):
            return math.inf
    return max(len(held) - len(asked), 0) + 2.5 * len(begun)


def _as_member(asked: tuple[str, ...], held: tuple[str, ...]) -> float:
    return len(asked) - len(held) if held and set(held) < set(asked) else math.inf
