"""What stands around the code of an answer: calls, entry points, tests, decisions and history."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from muniment.engine.context import Context
from muniment.features.code.callers import callers_of
from muniment.features.code.entry_points import entry_points_of
from muniment.features.code.graphs import code_graph
from muniment.features.code.nodes import Node
from muniment.features.code.tests import tests_for
from muniment.features.code.walk import IS_GUESS, PASSES_CONTROL
from muniment.features.decisions.governing import Decision, decisions_of_each
from muniment.features.explore.precedents import WIDEST_COMMIT
from muniment.features.explore.wording import GUESS, code, listed, name_of, quoted
from muniment.features.history.events import identity_of
from muniment.features.history.messages import Messages
from muniment.features.memory.facts import facts_about
from muniment.features.search.question import Question
from muniment.graph.keywords.terms import analyzer
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import Predicate

_LISTED = 4
_ENTRY_DEPTH = 4
_CALLERS_READ = 400
_ENTRY_KINDS = ("route", "command", "task", "event", "hook")
_COMMITS = 2
_BODY_CHARS = 160
_SHORT_ID = 10
_FACTS = 2
_LEAST_FACT_COVERAGE = 0.4
_LEAST_COMMITS_TOGETHER = 3
_LEAST_SHARE_TOGETHER = 0.3


def calls_among(context: Context, nodes: list[Node]) -> Iterator[str]:
    """Each node that calls others of these, in the order given."""
    table, by_id = code_graph(context).table, {node.id: node for node in nodes if node.symbol}
    numbers = table.numbers(list(by_id))
    edges = table.out_of(numbers)
    edges = edges[PASSES_CONTROL[table.predicate[edges]] & np.isin(table.target[edges], numbers)]
    edges = edges[np.lexsort((table.line[edges], IS_GUESS[table.predicate[edges]]))]
    callees: dict[int, dict[int, bool]] = {id: {} for id in by_id}
    ends = table.nodes.ids[table.source[edges]], table.nodes.ids[table.target[edges]], IS_GUESS[table.predicate[edges]]
    for source, target, is_guess in zip(*(column.tolist() for column in ends), strict=True):
        callees[source].setdefault(target, is_guess)
    for id, called in callees.items():
        if called:
            yield f"{name_of(by_id[id])} → {listed([name_of(by_id[each]) + GUESS * called[each] for each in called])}"


def entry_points(context: Context, focus: list[Node]) -> Iterator[str]:
    graph, ids = code_graph(context), [node.id for node in focus]
    steps = callers_of(graph, ids, _ENTRY_DEPTH)
    # Nearest first. A router that registers a handler is not itself on the way to it.
    is_proven = dict.fromkeys(ids, True) | {
        step.id: step.is_proven
        for step in steps.between(0, _CALLERS_READ)
        if step.predicate not in (Predicate.IMPORTS, Predicate.REGISTERS)
    }
    order = {id: number for number, id in enumerate(is_proven)}
    entries = [each for each in entry_points_of(context, is_proven) if each.kind in _ENTRY_KINDS]
    names: dict[str, bool] = {}
    for entry in sorted(entries, key=lambda entry: order[entry.symbol]):
        if not is_test_path(entry.declared_in.place.path):
            names.setdefault(f"{entry.kind} {code(entry.name)}", is_proven[entry.symbol])
    if names:
        shown = listed([name + GUESS * (not names[name]) for name in list(names)[:_LISTED]], len(names))
        yield f"Entry points: {shown}{', at least' if len(steps) > _CALLERS_READ else ''}"


def tests(context: Context, focus: list[list[Node]]) -> Iterator[str]:
    """Each node comes with its members. Only the first with tests counts, or a much-used helper would take over."""
    by_file: dict[str, list[str]] = {}
    tested = ((nodes[0], found) for nodes in focus if (found := tests_for(context, nodes, _LISTED + 1)))
    node, found = next(tested, (focus[0][0], []))
    for test in found[:_LISTED]:
        by_file.setdefault(test.file.place.path, []).extend([name_of(test)] if test.symbol else [])
    shown = "; ".join(f"{code(path)} {listed(names)}".rstrip() for path, names in by_file.items())
    more = "; `code_impact` lists more" if len(found) > _LISTED else ""
    yield (
        f"Tests to run for {name_of(node)}: {shown}{more}"
        if found
        else "Tests to run: none was found that reaches this code"
    )


def decisions(context: Context, focus: list[Node], question: Question | None) -> Iterator[str]:
    found: dict[str, Decision] = {}
    for of_node in decisions_of_each(context, focus).values():
        for decision in of_node:
            found.setdefault(decision.source, decision)
    records = sorted(found.values(), key=lambda each: not each.is_record)
    if shown := [_decision(each) for each in records[: _LISTED - 1]]:
        yield f"Decisions and notes: {listed(shown, len(found))}"
    for fact in facts_about(context, question.text, _FACTS) if question else ():
        held = set(analyzer("english").terms(f"{fact.subject} {fact.text}").split())
        if question and fact.uri not in found and question.coverage(held) >= _LEAST_FACT_COVERAGE:
            conflict = ", in conflict with another" if fact.is_in_conflict else ""
            yield f"Approved fact {fact.uri}{conflict}: {quoted(fact.text, 2 * _BODY_CHARS)}"


def _decision(decision: Decision) -> str:
    marks = [quoted(decision.status)] if decision.status else []
    marks += [f"by {quoted(decision.superseded_by)}"] if decision.superseded_by else []
    marks += [] if decision.predicate == Predicate.DOCUMENTS.label else ["a guess"]
    cited = code(f"{decision.source}:{decision.lines.partition('-')[0]}")
    return f"{cited} {quoted(decision.title)}" + (f" ({' '.join(marks)})" if marks else "")


def last_commits(messages: Messages, focus: list[Node]) -> Iterator[str]:
    timeline, seen = messages.timeline, set[str]()
    for node in focus:
        lineage = timeline.lineage(identity_of(node))
        moment = next((event.moment for event in lineage if event.moment.commit), None)
        if not (moment and moment.commit) or moment.commit.id in seen or len(seen) == _COMMITS:
            continue
        seen.add(moment.commit.id)
        commit = timeline.commits[moment.commit.id]
        body = commit.message.partition("\n")[2].strip() if messages.may_quote(commit) else ""
        why = " ".join(quoted(text, _BODY_CHARS) for text in (moment.commit.subject, body) if text)
        edited = ", and edited since" if lineage[0].moment is not moment else ""
        when = f"{moment.commit.id[:_SHORT_ID]} on {moment.timestamp[:10]}{edited}"
        yield f"{name_of(node)} last changed in {when}" + (why and f": {why}")


def changing_together(context: Context, messages: Messages, node: Node) -> Iterator[str]:
    timeline, own = messages.timeline, node.file.place
    ids = (event.moment.commit.id for event in timeline.lineage((own, "")) if event.moment.commit)
    commits = [places for id in dict.fromkeys(ids) if len(places := timeline.commits[id].places) <= WIDEST_COMMIT]
    least = max(_LEAST_COMMITS_TOGETHER, _LEAST_SHARE_TOGETHER * len(commits))
    counts = Counter(place for places in commits for place in places if place != own)
    often = sorted((-count, place) for place, count in counts.items() if count >= least)
    shown = [f"{code(place.path)} in {-count}" for count, place in often if context.file(context.home.keys.node(place))]
    if shown:
        yield f"Of {len(commits)} commits to {code(own.path)}, changed with it: {listed(shown[:_LISTED])}"
