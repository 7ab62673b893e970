"""A symbol's page: what `code_impact` finds, with calls, other uses and imports apart, and the rings to draw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.engine.registry import catch_up_briefly
from muniment.features.browse.results import Listing, Step, SymbolPage
from muniment.features.code import walk
from muniment.features.code.find import find_targets
from muniment.features.code.nodes import Node, nodes_with_ids
from muniment.features.impact.entries import describe_entries
from muniment.features.impact.radius import radius_of
from muniment.shared.credentials import mask
from muniment.shared.errors import NotFound
from muniment.shared.links import Predicate

_DEPTH = 3
_MOST_ON_A_RING = 12
_CALLS = Predicate.CALLS, Predicate.CALLS_UNCERTAIN, Predicate.RUNS, Predicate.RUNS_UNCERTAIN

Steps = Listing[walk.Step]


def symbol_page(context: Context, id: str, limit: int) -> SymbolPage:
    catch_up_briefly(context)
    state = context.index_state()
    if not (targets := find_targets(context, id)):
        reason = "It may have been renamed or removed" if state.ready else "The vault is still being indexed"
        raise NotFound(f"This symbol is not in the index. {reason}.")
    node, radius = targets[0], radius_of(context, targets, _DEPTH, all_tests=False)
    reached = list(radius.callers.between(0, len(radius.callers)))
    uses = [step for step in reached if step.predicate is not Predicate.IMPORTS]
    kinds = (
        [step for step in uses if step.predicate in _CALLS],
        [step for step in uses if step.predicate not in _CALLS],
        [step for step in reached if step.predicate is Predicate.IMPORTS],
    )
    lists = [Listing(steps[:limit], len(steps)) for steps in kinds]
    lists += [Listing(list(steps.between(0, limit)), len(steps)) for steps in (radius.callees, radius.tests)]
    callers, users, importers, callees, tests, *rings = _described(context, lists + _rings(uses, node.id))
    entries = describe_entries(context, radius.entries[:limit])
    return SymbolPage(
        id=node.uri,
        lines=radius.span,
        # Until a file is read again after an upgrade, it is masked only by the rules of its time.
        signature=mask(node.symbol.signature) if node.symbol else "",
        doc=mask(node.symbol.doc) if node.symbol else "",
        callers=callers,
        users=users,
        importers=importers,
        callees=callees,
        tests=tests,
        more_tests=radius.tests.has_more,
        decisions=Listing(radius.decisions[:limit], len(radius.decisions)),
        entry_points=Listing([entry for entry in entries if entry], len(radius.entries)),
        mentions=Listing(list(map(radius.search.describe, radius.hits[:limit])), len(radius.hits)),
        rings=rings,
        unresolved=radius.unresolved,
        limits=radius.limits,
        index=state,
    )


def _rings(uses: Sequence[walk.Step], target: int) -> list[Steps]:
    """Those that lead further out are drawn first. What calls a base method is wired to the override that led there."""
    by_id, by_depth = {step.id: step for step in uses}, defaultdict(list)
    for step in uses:
        via, passed = step.via, set()
        while via in by_id and by_id[via].depth == step.depth and via not in passed:
            passed.add(via)
            via = by_id[via].via
        via = via if step.depth > 1 else target
        by_depth[step.depth].append(step if via == step.via else step._replace(via=via))
    rings: list[Steps] = []
    inner = {target}
    while steps := by_depth[len(rings) + 1]:
        leading_on = {step.via for step in by_depth[len(rings) + 2]}
        ring = sorted((step for step in steps if step.via in inner), key=lambda step: step.id not in leading_on)
        rings.append(Listing(ring[:_MOST_ON_A_RING], len(steps)))
        inner = {step.id for step in ring[:_MOST_ON_A_RING]}
    return rings


def _described(context: Context, lists: list[Steps]) -> list[Listing[Step]]:
    nodes = nodes_with_ids(context, {id for each in lists for step in each.items for id in (step.id, step.via)})
    return [Listing([_describe(step, nodes) for step in each.items if step.id in nodes], each.total) for each in lists]


def _describe(step: walk.Step, nodes: Mapping[int, Node]) -> Step:
    node, via = nodes[step.id], nodes.get(step.via)
    lines = line_span(step.line, step.line) if step.line else node.lines
    predicate = step.predicate.label.removesuffix("-uncertain")
    return Step(node.uri, step.depth, predicate, lines, via.uri if via else "", not step.is_proven, node.is_in_tests)
