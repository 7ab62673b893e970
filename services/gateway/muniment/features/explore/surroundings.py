"""What stands around the code of an answer: calls, entry points, tests, decisions and history."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from muniment.engine.context import Context
from muniment.features.code.callers import callers_of
from muniment.features.code.graphs import code_graph
from muniment.features.code.nodes import Node
from muniment.features.code.tests import tests_for
from muniment.features.code.walk import IS_GUESS, PASSES_CONTROL
from muniment.features.decisions.governing import Decision, decisions_of_each
from muniment.features.explore.precedents import WIDEST_COMMIT
from muniment.features.explore.wording import GUESS, code, listed, name_of, quoted
from muniment.features.history.events import events_of, identity_of
from muniment.features.history.messages import Messages
from muniment.features.impact.entries import entries_of
from muniment.features.memory.facts import facts_about
from muniment.features.search.question import Question
from muniment.graph.keywords.terms import analyzer
from muniment.ingest.code.wiring.hooks import BASE_CLASS, DECORATOR
from muniment.shared.links import Predicate

_LISTED = 4
_ENTRY_DEPTH = 3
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
    callees: dict[int, dict[int, bool]] = {id: {} for id in by_id}
    ends = table.nodes.ids[table.source[edges]], table.nodes.ids[table.target[edges]], IS_GUESS[table.predicate[edges]]
    for source, target, is_guess in zip(*(column.tolist() for column in ends), strict=True):
        callees[source][target] = is_guess and callees[source].get(target, True)
    for id, called in callees.items():
        if called:
            callees_in_order = [name_of(by_id[each]) + GUESS * called[each] for each in by_id if each in called]
            yield f"{name_of(by_id[id])} → {listed(callees_in_order)}"


def entry_points(context: Context, nodes: list[Node]) -> Iterator[str]:
    if not nodes:
        return
    graph = code_graph(context)
    found = entries_of(context, graph, nodes, callers_of(graph, [node.id for node in nodes], _ENTRY_DEPTH))
    marks: dict[str, str] = {}
    for entry, _, is_guess in found:
        if entry.kind not in (BASE_CLASS, DECORATOR):  # Those do not say when the code runs.
            marks.setdefault(f"{entry.kind} {code(entry.name)}", GUESS * is_guess)
    if marks:
        yield f"Entry points: {listed([name + marks[name] for name in list(marks)[:_LISTED]], len(marks))}"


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


def last_commits(context: Context, messages: Messages, focus: list[Node]) -> Iterator[str]:
    seen = set[str]()
    for node in focus:
        events = events_of(context, messages.timeline, identity_of(node))
        last = next((event for event in reversed(events) if event.commit and event.detail != "or earlier"), None)
        if last is None or last.commit is None or last.commit in seen or len(seen) == _COMMITS:
            continue
        seen.add(last.commit)
        commit = messages.timeline.commits[last.commit]
        body = commit.message.partition("\n")[2].strip() if messages.may_quote(commit) else ""
        why = " ".join(quoted(text, _BODY_CHARS) for text in (last.subject, body) if text)
        when = f"{last.commit[:_SHORT_ID]} on {last.timestamp[:10]}{'' if last is events[-1] else ', and edited since'}"
        yield f"{name_of(node)} last changed in {when}" + (why and f": {why}")


def changing_together(context: Context, messages: Messages, node: Node) -> Iterator[str]:
    timeline, own = messages.timeline, node.file.place
    ids = dict.fromkeys(event.commit for event in events_of(context, timeline, (own, "")) if event.commit)
    commits = [places for id in ids if 0 < len(places := timeline.commits[id].places) <= WIDEST_COMMIT]
    least = max(_LEAST_COMMITS_TOGETHER, _LEAST_SHARE_TOGETHER * len(commits))
    counts = Counter(place for places in commits for place in places if place != own)
    often = sorted((-count, place) for place, count in counts.items() if count >= least and context.snapshot.at(place))
    if shown := [f"{code(place.path)} in {-count}" for count, place in often[:_LISTED]]:
        yield f"Of {len(commits)} commits to {code(own.path)}, changed with it: {listed(shown)}"
