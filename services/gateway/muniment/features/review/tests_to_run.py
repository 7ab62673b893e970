"""The tests for a change, as their runners take them."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from muniment.engine.context import Context
from muniment.features.code.nodes import nodes_with_ids
from muniment.features.review.review import examine
from muniment.features.review.runners import RUNNERS, Test, arguments_for, runner_of
from muniment.shared.errors import BadInput, Unavailable


class TestsToRun(Struct):
    arguments: dict[str, list[str]]
    """For each runner that has tests."""
    left_out: int
    """How many more tests have a path to the change, but are unlikely to run it."""
    is_broken: bool
    limits: list[str]


def tests_to_run(context: Context, base: str, runner: str, here: Path, unlikely: bool) -> TestsToRun:
    if runner and runner not in RUNNERS:
        raise BadInput(f"No test runner is named {runner[:40]}. Choose from {', '.join(RUNNERS)}.")
    if (examined := examine(context, base)) is None:
        raise Unavailable("The vault is still being indexed, so its tests are not known yet. Try again soon.")
    every = [step.id for step in examined.reach.tests(unlikely=True)]
    ids = every if unlikely else [step.id for step in examined.reach.tests(unlikely=False)]
    nodes, folders = nodes_with_ids(context, ids), {root.source: root.folder for root in context.snapshot.roots}
    by_runner = defaultdict(list)
    for node in filter(None, map(nodes.get, ids)):
        test = Test(Path(folders[node.file.place.source], node.file.place.path), node.symbol)
        by_runner[runner_of(test, runner)].append(test)
    arguments = {name: arguments_for(name, tests, here) for name, tests in by_runner.items()}
    is_broken = any(not each.uncertain for each in examined.broken)
    return TestsToRun(arguments, len(set(every) - set(ids)), is_broken, examined.limits)
