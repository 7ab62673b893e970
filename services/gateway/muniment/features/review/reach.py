"""The callers that a change affects, and the tests to run for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import TYPE_CHECKING

from msgspec import Struct

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.coverage import measurements, tests_of
from muniment.features.code.nodes import Node, nodes_with_ids, visible
from muniment.features.code.tests import EVERY, WORTH_RUNNING, steps_to_tests
from muniment.features.review.breakage import Broken
from muniment.shared.history import Change, State
from muniment.shared.links import Predicate

if TYPE_CHECKING:
    from muniment.features.code.walk import Step

_MOST_WALKS = 100


class Affected(Struct, omit_defaults=True):
    id: str
    depth: int
    """0 for a test that is itself changed or broken."""
    lines: str
    measured: bool = False
    uncertain: bool = False
    imports: bool = False
    """It only imports what changed."""


class Reach:
    def __init__(self, context: Context, changes: list[Change], nodes: dict[State, Node], broken: list[Broken]) -> None:
        from muniment.features.code.graphs import code_graph  # Commands that only index need no numpy.

        self._context = context
        self._graph = code_graph(context)
        self._changed = {node.id: node for node in nodes.values()}
        # What used a removed symbol has no edge to it any more, so the walk starts from the broken uses themselves.
        around = _around(context, broken)
        self._seeds = {node.id: node for node, _ in around} | self._changed
        self._using = {node.id for node, each in around if not each.imports}
        self._old_digests = {context.home.keys.node(*c.old.identity): c.old.digest for c in changes if c.old}

    def callers(self, depth: int, limit: int) -> tuple[list[Affected], int]:
        """The first of them, nearest first and imports last, and how many there are."""
        from muniment.features.code.callers import callers_of

        broken = (node for id, node in self._seeds.items() if id not in self._changed)
        users = [Affected(node.uri, 1, node.lines, imports=node.id not in self._using) for node in broken]
        steps = callers_of(self._graph, [id for id, node in self._seeds.items() if node.symbol], depth)
        listed = sorted(users + self.describe(steps.between(0, limit)), key=lambda each: each.imports)
        return listed, len(users) + len(steps)

    def tests(self, unlikely: bool) -> list[Step]:
        """Each change has a walk of its own and they take turns, so that a well-tested one hides no other's tests."""
        from muniment.features.code.walk import Step

        context, seeds = self._context, list(self._seeds.values())
        own = [Step(node.id, node.id, 0, Predicate.CALLS, True, 0) for node in seeds if self._graph.is_test(node.id)]
        # The tests that ran a symbol just before this change are the very ones to run now.
        measured = tests_of(context, measurements(context, seeds, self._old_digests))
        found = {step.id: step for step in own}
        for id in measured:
            found.setdefault(id, Step(id, id, 1, Predicate.COVERS, True, 0))
        is_joint = unlikely or len(seeds) > _MOST_WALKS
        groups = [seeds] if is_joint else [[node] for node in seeds]
        walks = (steps_to_tests(context, group, (), EVERY if is_joint else WORTH_RUNNING) for group in groups if group)
        for turn in zip_longest(*(steps.between(0, len(steps)) for steps in walks)):
            for step in filter(None, turn):
                found.setdefault(step.id, step)
        return list(found.values())

    def describe(self, steps: Iterable[Step]) -> list[Affected]:
        steps = list(steps)
        found = nodes_with_ids(self._context, {step.id for step in steps})
        return [
            Affected(
                found[step.id].uri,
                step.depth,
                line_span(step.line, step.line) if step.line else found[step.id].lines,
                step.predicate is Predicate.COVERS,
                not step.is_proven,
                step.predicate is Predicate.IMPORTS,
            )
            for step in steps
            if step.id in found
        ]


def _around(context: Context, broken: list[Broken]) -> list[tuple[Node, Broken]]:
    """The innermost symbol around each broken use, or else its file."""
    cited = {(each.source_id, each.source) for each in broken}
    files = {
        key: file
        for file in context.files()
        if (key := (context.snapshot.source_id(file.place), file.place.path)) in cited
    }
    by_file: dict[int, list[Node]] = defaultdict(list)
    for node in visible(context, context.store.symbols.in_files([file.id for file in files.values()])):
        by_file[node.file.id].append(node)
    around = []
    for each in broken:
        if (file := files.get((each.source_id, each.source))) is None:
            continue
        line = int(each.lines.partition("-")[0])
        spans = {n.symbol.start: n for n in by_file[file.id] if n.symbol and n.symbol.start <= line <= n.symbol.end}
        node = spans[max(spans)] if spans else Node(file.id, file, None)
        around.append((node, each))
    return around
