"""Answer a question that is only names: one gives its code and its callers, and two the paths between them."""

from muniment.features.code.callers import callers_of
from muniment.features.code.graphs import code_graph
from muniment.features.code.nodes import Node, nodes_with_ids
from muniment.features.explore.draft import Draft
from muniment.features.explore.mentions import Name, Names
from muniment.features.explore.paths import LONGEST_PATH, Hop, shortest_paths
from muniment.features.explore.wording import GUESS, code, listed, located, name_of
from muniment.shared.links import Predicate

_MOST_MEANINGS = 4
_LISTED_CALLERS = 12
_CALLER_BYTES = 1200
_PATH_BYTES = 4000
_OUTLINED_FROM_LINES = 400
_VERBS = {
    Predicate.CALLS: "calls",
    Predicate.CALLS_UNCERTAIN: "may call",
    Predicate.RUNS: "runs, through a framework,",
    Predicate.RUNS_UNCERTAIN: "may run, through a framework,",
    Predicate.OVERRIDES: "is overridden by, so a call may run,",
    Predicate.REGISTERS: "registers, without calling,",
    Predicate.REFERENCES: "names, without calling,",
    Predicate.REFERENCES_UNCERTAIN: "may name, without calling,",
}


def answer_names(draft: Draft, asked: Names) -> bool:
    """False, with the draft untouched, if they are better taken as plain words."""
    names = asked.names
    is_pair = len(names) == 2 and all(name.nodes[0].symbol for name in names)
    graph = code_graph(draft.context)
    paths = shortest_paths(graph, *(_with_members(draft, name.nodes) for name in names)) if is_pair else []
    if asked.may_be_words and not paths:
        return False
    for name in names:
        if len(name.nodes) > 1:
            places = listed([located(node) for node in name.nodes[: 2 * _MOST_MEANINGS]], len(name.nodes))
            draft.say(f"{code(name.text)} can mean {places}.")
    if paths:
        _show_paths(draft, paths)
        return True
    if is_pair:
        one, other = (code(name.text) for name in names)
        draft.say(
            f"No path of up to {LONGEST_PATH} steps was found between {one} and {other}, either way. Reflection, "
            "a callback that is stored, or a call that could not be traced may still join them."
        )
    _show_definitions(draft, names)
    return True


def _show_definitions(draft: Draft, names: list[Name]) -> None:
    excerpts = draft.excerpts
    nodes = draft.focus = [node for name in names for node in name.nodes[:_MOST_MEANINGS]]
    has_callers = len(names) == 1 and nodes[0].symbol and not code_graph(draft.context).is_test(nodes[0].id)
    callers = _list_callers(draft, nodes[0]) if has_callers else []
    spans = list(filter(None, map(draft.span_of, nodes)))
    if any(span.end - span.start > _OUTLINED_FROM_LINES for span in spans):
        excerpts.room -= excerpts.room // 5  # What the source does not use goes to the outline.
    kept_for_callers = min(len(callers) * _CALLER_BYTES, excerpts.room // 3)
    # The shortest go first, and leave what they do not need to the others.
    for done, span in enumerate(sorted(spans, key=lambda span: span.end - span.start)):
        excerpts.add_around(span, span.start, (excerpts.room - kept_for_callers) // (len(spans) - done))
    excerpts.put_first([span.document for span in spans])
    for caller, line in callers:
        if using := draft.span_of(caller):
            excerpts.add_around(using, line or using.start, _CALLER_BYTES if caller.symbol else _CALLER_BYTES // 4)


def _list_callers(draft: Draft, node: Node) -> list[tuple[Node, int]]:
    """Say who uses it outside tests, and return the first of those, each with the line at which it does."""
    context = draft.context
    graph = code_graph(context)
    steps = callers_of(graph, _with_members(draft, [node]), 1)
    uses = [step for step in steps.between(0, len(steps)) if step.predicate is not Predicate.IMPORTS]
    in_tests = graph.in_tests[graph.table.numbers([step.id for step in uses])].tolist()
    outside = [step for step, is_test in zip(uses, in_tests, strict=True) if not is_test or node.is_in_tests]
    found = nodes_with_ids(context, [step.id for step in outside[:_LISTED_CALLERS]])
    shown = [step for step in outside if step.id in found]
    users = [located(found[step.id], step.line) + ("" if step.is_proven else GUESS) for step in shown]
    line = f"{located(node)} " + (
        f"is used by {listed(users, len(outside))}." if users else "has no known use outside tests."
    )
    if len(uses) > len(outside):
        line += f" Uses in tests: {len(uses) - len(outside):,}."
    untraced = sum(
        calls for file, calls in context.vault.store.edges.unresolved(node.name).items() if context.file(file)
    )
    if untraced:
        line += f" Calls of this name with no proven target: {untraced:,}."
    elif not users:
        line += " Reflection and callers outside the vault leave no trace."
    draft.say(line + (" `code_impact` lists all." if len(outside) > len(users) else ""))
    return [(found[step.id], step.line) for step in shown]


def _show_paths(draft: Draft, paths: list[list[Hop]]) -> None:
    nodes = nodes_with_ids(draft.context, {id for path in paths for hop in path for id in (hop.source, hop.target)})
    paths = [path for path in paths if all(hop.source in nodes and hop.target in nodes for hop in path)]
    paths = paths[: max(draft.excerpts.room // _PATH_BYTES, 1)]
    for number, path in enumerate(paths):
        is_proven = all(hop.predicate in (Predicate.CALLS, Predicate.RUNS) for hop in path)
        ends = f"from {name_of(nodes[path[0].source])} to {name_of(nodes[path[-1].target])}"
        draft.say(f"{'Another' if number else 'A shortest'} path {ends}{'' if is_proven else GUESS}:")
        for step, hop in enumerate(path, 1):
            draft.say(
                f"{step}. {located(nodes[hop.source], hop.line)} {_VERBS[hop.predicate]} {name_of(nodes[hop.target])}"
            )
    for path in paths:
        stops = [*((hop.source, hop.line) for hop in path), (path[-1].target, 0)]
        for done, (id, line) in enumerate(stops):
            if span := draft.span_of(nodes[id]):
                draft.excerpts.add_around(span, line or span.start, draft.excerpts.room // (len(stops) - done))
    draft.focus = [nodes[path[-1].target] for path in paths[:1]]


def _with_members(draft: Draft, nodes: list[Node]) -> list[int]:
    return [each.id for node in nodes for each in draft.with_members(node)]
