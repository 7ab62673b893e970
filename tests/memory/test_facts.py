from uuid import UUID

import pytest

from muniment.engine.context import Caller, Grant
from muniment.features.memory import payloads
from muniment.features.memory.payloads import Refused
from muniment.shared.errors import BadInput, Forbidden, NotFound
from tests.support.memory import AGENT


def everything_an_agent_can_read(memory, *ids, query):
    reads = [memory.text("get_summary", AGENT), memory.text("export_context_pack", AGENT, profile="full")]
    reads += [memory.text("search", AGENT, query=query), *(memory.text("get_event", AGENT, id=id) for id in ids)]
    return "\n".join(reads)


def test_ids_are_version_7_and_in_order(owner):
    ids = [owner.add("note.added", "project:atlas", text=f"Note {number}") for number in range(5)]
    assert ids == sorted(ids)
    assert {UUID(id).version for id in ids} == {7}


def test_nothing_proposed_rejected_reverted_or_superseded_is_readable(memory, owner):
    proposed, rejected = (memory.propose(payload={"text": f"zebra {number}"}) for number in range(2))
    owner.reject(rejected)
    owner.revert(reverted := owner.add("note.added", "project:atlas", text="zebra"))
    superseded = owner.add("preference.set", "user:ada", key="animal", value="zebra")
    owner.add("preference.set", "user:ada", key="animal", value="okapi")
    owner.correct(corrected := owner.add("note.added", "project:atlas", text="zebra"), "text", "tapir")
    ids = proposed, rejected, reverted, superseded, corrected
    assert "zebra" not in everything_an_agent_can_read(memory, *ids, query="zebra")
    assert memory.facts() == ["animal: okapi", "tapir"]


def test_a_pending_successor_does_not_block_the_owner(memory, owner):
    first = owner.add("preference.set", "user:ada", key="editor", value="vim")
    proposal = memory.propose("preference.set", "user:ada", {"value": "emacs"}, key="editor", supersedes=first)
    [item] = memory.call("memory_pending")["pending"]
    assert ([line["text"] for line in item["replaces"]], item["conflicts_with"]) == (["editor: vim"], [])
    assert item["approve_command"] == f"muniment memory approve {proposal}"
    owner.add("preference.set", "user:ada", key="editor", value="helix")
    assert memory.facts() == ["editor: helix"]
    with pytest.raises(Refused, match="successor"):
        owner.approve(proposal)


def test_a_reversed_decision_is_gone_until_the_reversal_is_reverted(memory, owner):
    owner.add("decision.made", "decision:D-1", decision_id="D-1", decision="Use Redis")
    reversal = owner.add("decision.reversed", "decision:D-1", reason="Too costly")
    assert memory.facts() == ["Reversed; reason: Too costly"]
    owner.revert(reversal)
    assert memory.facts() == ["D-1: Use Redis"]


def test_the_owner_is_told_beforehand_what_a_reversal_would_end(memory, owner):
    made = [owner.add("decision.made", "project:atlas", decision=text) for text in ("Use Redis", "Ship weekly")]
    body = owner.signing.body(subject="project:atlas")
    for supersedes, ended in ([], made), (made[:1], made[:1]):
        prepared = memory.call("memory_prepare", type="decision.reversed", body=body, supersedes=supersedes)
        assert [line["id"] for line in prepared["replaces"]] == ended


def test_only_decisions_with_one_name_conflict(memory, owner):
    for text in "Use Redis", "Ship on Fridays":
        owner.add("decision.made", "project:atlas", decision=text)
    assert memory.call("memory_conflicts") == []
    rivals = [owner.add("decision.made", "project:atlas", decision_id="db", decision=text) for text in ("A", "B")]
    assert [[line["id"] for line in group] for group in memory.call("memory_conflicts")] == [rivals]
    assert memory.text("export_context_pack", AGENT).count("· conflict") == 2


def test_a_goal_and_a_project_read_as_their_latest_state(memory, owner):
    goal = owner.add("goal.set", "goal:run", title="Run", target="10 km")
    owner.add("goal.progressed", "goal:run", progress="4 km", text="Slow")
    owner.add("goal.completed", "goal:run")
    owner.correct(goal, "title", "Run far")
    project = owner.add("project.created", "project:atlas", title="Atlas", status="active")
    owner.approve(memory.propose("project.status_changed", "project:atlas", {"status": "paused"}))
    assert memory.facts() == ["Atlas; status: paused", "Run far; target: 10 km; progress: 4 km; status: completed"]
    assert memory.call("get_event", AGENT, id=project)["payload"]["status"] == "paused"


def test_a_sensitive_field_is_never_searched_or_shown_even_once_corrected(memory, owner):
    id = owner.add("note.added", "user:ada", sensitive=["text"], text="zebra 4111 1111 1111 1111", date="today")
    correction = owner.correct(id, "text", "zebra, password: hunter22")
    reads = everything_an_agent_can_read(memory, id, correction, query="today")
    assert "zebra" not in reads + memory.text("memory_facts") + memory.text("memory_history", name="user:ada")
    assert memory.call("search", AGENT, query="zebra") == memory.call("search", AGENT, query="encrypted") == []
    assert memory.facts() == ["[encrypted]; date: today"]


def test_the_owner_s_secret_needs_force_which_is_audited(memory, owner):
    with pytest.raises(Refused, match="--force"):
        owner.add("note.added", "user:ada", text="card 4111 1111 1111 1111")
    owner.add("note.added", "user:ada", forced=True, text="card 4111 1111 1111 1111")
    rows = memory.call("memory_audit", limit=2)
    assert [(row["outcome"], row["rule"]) for row in rows] == [("accepted", "forced"), ("refused", "secrets")]


@pytest.mark.parametrize("query", ["ISTANBUL", "İstanbul cagri", "ÇAĞRI ısık", "cafe", "retry send", "東京", 'isik"('])
def test_search_folds_case_and_accents_and_quotes_the_original(memory, owner, query):
    text = "İstanbul çağrı IŞIK café retry_send 東京都"
    owner.add("note.added", "project:atlas", text=text)
    assert [hit["snippet"] for hit in memory.call("search", AGENT, query=query)] == [text]


def test_search_filters_before_it_limits(memory, owner):
    for _ in range(3):
        memory.propose(payload={"text": "zebra zebra zebra"})
        owner.add("note.added", "project:atlas", text="zebra zebra")
    owner.add("decision.made", "project:other", decision="Something long. " * 40 + "Then a zebra.")
    [hit] = memory.call("search", AGENT, query="zebra", type="decision.made", limit=1)
    assert hit["snippet"].endswith("Then a zebra.")
    assert len(memory.call("search", AGENT, query="zebra", subject="project:atlas")) == 3
    assert memory.call("search", AGENT, query="zebra okapi") == memory.call("search", AGENT, query="?!") == []


def test_a_misspelt_type_is_refused(memory):
    with pytest.raises(BadInput, match="not a type"):
        memory.call("search", AGENT, query="zebra", type="decisions")


def test_an_event_is_found_by_any_form_of_its_id(memory, owner):
    id = owner.add("note.added", "project:atlas", text="A note.")
    for form in id, id.upper(), f"vault://event/{id}", f"ev:{id[-8:]}", id[-6:]:
        assert memory.call("get_event", AGENT, id=form)["id"] == id
    with pytest.raises(BadInput, match="6 or more"):
        memory.call("get_event", AGENT, id=id[-5:])


def test_hidden_memory_looks_empty(memory, owner):
    id = owner.add("note.added", "project:atlas", text="zebra")
    blind = Caller("blind", frozenset({Grant.READ, Grant.PROPOSE}), sees_memory=False)
    assert memory.call("get_summary", blind)["items"] == memory.call("search", blind, query="zebra") == []
    assert "zebra" not in memory.text("export_context_pack", blind)
    with pytest.raises(NotFound):
        memory.call("get_event", blind, id=id)
    with pytest.raises(Forbidden):
        memory.propose(caller=blind)


def test_an_old_payload_is_upgraded_on_read_and_a_newer_one_is_set_aside(memory, owner, monkeypatch):
    owner.add("note.added", "project:atlas", text="old")
    with monkeypatch.context() as later_release:
        later_release.setattr(payloads, "UPGRADES", [lambda _, old: old | {"text": old.get("text", "").upper()}])
        newer = owner.add("note.added", "project:atlas", text="new")
        memory.restart()
        assert memory.facts() == ["OLD", "new"]
    memory.restart()
    assert memory.facts() == ["old"]
    assert memory.call("get_event", AGENT, id=newer)["status"] == "unknown_version"
