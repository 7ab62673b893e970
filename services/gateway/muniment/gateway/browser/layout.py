"""Place cards in rows, users above what they use, and keep them where they are as the map changes."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from statistics import fmean

Point = tuple[int, int]
Arrow = tuple[str, str]

COLUMN, ROW = 248, 132
"""The room that one card takes, its margins included."""
_SWEEPS = 4


class _Graph:
    def __init__(self, nodes: Sequence[str], arrows: Collection[Arrow]) -> None:
        self.nodes = nodes
        self.users: dict[str, set[str]] = {node: set() for node in nodes}
        self.used: dict[str, set[str]] = {node: set() for node in nodes}
        for origin, target in arrows:
            self.used[origin].add(target)
            self.users[target].add(origin)

    def neighbours(self, node: str) -> set[str]:
        return self.users[node] | self.used[node]


def arrange(nodes: Sequence[str], arrows: Collection[Arrow], fixed: Mapping[str, Point]) -> dict[str, Point]:
    """The centre of every node. Those in `fixed` stay, and each of the others takes the nearest free place."""
    graph = _Graph(nodes, arrows)
    ideal = _from_scratch(graph)
    placed = {node: fixed[node] for node in nodes if node in fixed}
    floor = _Floor(placed.values())
    # When most cards are new, they set the picture. Otherwise each newcomer joins its neighbours.
    is_mostly_new = len(placed) * 2 < len(nodes)
    for node in ideal:
        if node not in placed:
            wanted = None if is_mostly_new else _beside_neighbours(graph, node, placed)
            placed[node] = floor.take(wanted or ideal[node])
    return placed


def _from_scratch(graph: _Graph) -> dict[str, Point]:
    width = max(4, round(math.sqrt(len(graph.nodes) * 0.8)))
    layers = _layers(graph)
    if len(layers) > width + 2:
        # A long chain would make a tower too tall to read. Neighbouring layers share a row instead.
        layers = _wrapped([node for layer in layers for node in layer], width)
    layers.append([node for node in graph.nodes if not graph.neighbours(node)])
    across = {node: place for layer in layers for node, place in _centred(layer)}

    def pull(node: str) -> float:
        return fmean(across[other] for other in sorted(graph.neighbours(node)) or [node])

    # Sorting each layer by where its neighbours are, down and then up again, undoes most crossings.
    for sweep in range(_SWEEPS):
        for layer in reversed(layers) if sweep % 2 else layers:
            layer.sort(key=pull)
            across.update(_centred(layer))
    rows = [row for layer in layers for row in _wrapped(layer, width)]
    return {node: (round(x * COLUMN), y * ROW) for y, row in enumerate(rows) for node, x in _centred(row)}


def _layers(graph: _Graph) -> list[list[str]]:
    """Each connected node lies below all its users. In a cycle, the one that is least used goes first."""
    waiting = {node: len(graph.users[node]) for node in graph.nodes if graph.neighbours(node)}
    layers = []
    while waiting:
        layer = [node for node, users in waiting.items() if not users]
        layer = layer or [min(waiting, key=lambda node: waiting[node] - len(waiting.keys() & graph.used[node]))]
        for node in layer:
            del waiting[node]
        for node in layer:
            for target in waiting.keys() & graph.used[node]:
                waiting[target] -= 1
        layers.append(layer)
    return layers


def _centred(row: list[str]) -> Iterator[tuple[str, float]]:
    return ((node, place - (len(row) - 1) / 2) for place, node in enumerate(row))


def _wrapped(layer: list[str], width: int) -> list[list[str]]:
    rows = math.ceil(len(layer) / width)
    return [layer[len(layer) * row // rows : len(layer) * (row + 1) // rows] for row in range(rows)]


def _beside_neighbours(graph: _Graph, node: str, placed: Mapping[str, Point]) -> Point | None:
    above = [placed[user] for user in graph.users[node] if user in placed]
    below = [placed[target] for target in graph.used[node] if target in placed]
    if not above and not below:
        return None
    row = max(y for _, y in above) + ROW if above else min(y for _, y in below) - ROW
    half_column = COLUMN // 2
    return round(fmean(x for x, _ in above + below) / half_column) * half_column, row


class _Floor:
    """The places that are taken, kept by grid cell so that a look-up costs the same for any number of cards."""

    def __init__(self, taken: Collection[Point]) -> None:
        self._cells: dict[Point, list[Point]] = defaultdict(list)
        for point in taken:
            self._add(point)

    def take(self, wanted: Point) -> Point:
        point = next(filter(self._is_free, _outwards_from(wanted)))
        self._add(point)
        return point

    def _add(self, point: Point) -> None:
        self._cells[point[0] // COLUMN, point[1] // ROW].append(point)

    def _is_free(self, point: Point) -> bool:
        x, y = point
        cells = ((x // COLUMN + right, y // ROW + down) for right in (-1, 0, 1) for down in (-1, 0, 1))
        near = (other for cell in cells for other in self._cells.get(cell, ()))
        return not any(abs(x - other_x) < COLUMN and abs(y - other_y) < ROW for other_x, other_y in near)


def _outwards_from(point: Point) -> Iterator[Point]:
    """Sideways before downwards, since a row carries meaning."""
    x, y = point
    for distance in count():
        for down in range(distance // 4 + 1):
            for side in 1, -1:
                yield x + side * (distance - 4 * down) * COLUMN // 2, y + down * ROW
