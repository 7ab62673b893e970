"""Approved facts in the answers of the notes and code tools."""

from contextlib import ExitStack, closing

import pytest

from tests.support.agents import Agent
from tests.support.memory import Owner
from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchHome, ScratchVault

FILES = {
    "notes/garden.md": "# Garden\n\nThe tomatoes need water every morning.\n",
    "app/net.py": "def retry_send():\n    return 9\n\n\ndef close_pool():\n    return 0\n",
}
QUESTION = "Which database do we use for the billing ledger?"


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), debug=True)
    with closing(ScratchVault(home, tmp_path_factory.mktemp("vault"), FILES, serve=True)) as vault:
        vault.catch_up()
        yield vault


@pytest.fixture(scope="module")
def owner(vault):
    return Owner(vault.call)


def propose(vault, subject, decision):
    arguments = {"payload": {"decision": decision}, "idempotency_key": subject}
    return vault.call("propose_event", type="decision.made", subject=subject, **arguments)["event_id"]


def test_ground_cites_a_fact_only_while_it_is_approved_and_visible(vault, owner):
    def cited(caller):
        passages = caller.call("aingle_ground", question=QUESTION)["answer_context"]
        return [passage["source"] for passage in passages if "Postgres" in passage["text"]]

    id = propose(vault, "decision:ledger", "We use the Postgres database for the billing ledger.")
    assert cited(vault) == []
    owner.approve(id)
    answer = vault.call("aingle_ground", question=QUESTION)
    best = answer["answer_context"][0]
    assert (answer["groundedness"], best["source"]) == ("grounded", f"vault://event/{id}")
    assert vault.call("aingle_dag_action", hash=best["provenance_anchor"])["payload_type"] == "decision.made"
    assert cited(Agent(vault.listen(), vault.token(sees_memory=False), "/mcp")) == []
    owner.revert(id)
    assert cited(vault) == []


def test_an_approved_decision_governs_the_symbol_that_it_names_and_drifts_with_it(vault, owner):
    def governing(caller, target):
        return [decision["source"] for decision in caller.call("code_impact", target=target)["decisions"]]

    def drift(caller):
        vault.catch_up()
        return {(each["kind"], each["source"], each["reference"]) for each in caller.call("drift_check")["findings"]}

    id = propose(vault, "decision:retries", "`retry_send` waits nine seconds, and `close_pool` never waits.")
    propose(vault, "decision:rival", "`retry_send` must not wait.")
    uri, blind = f"vault://event/{id}", Agent(vault.listen(), vault.token(sees_memory=False))
    assert governing(vault, "retry_send") == []
    owner.approve(id)
    assert (governing(vault, "retry_send"), governing(blind, "retry_send"), drift(vault)) == ([uri], [], set())
    passages = vault.call("code_ask", question="retry_send")["answer_context"]
    assert [decision["source"] for decision in passages[0]["decisions"]] == [uri]
    [first, *_] = vault.call("code_ask", question="how many seconds does it wait")["answer_context"]
    assert (first["kind"], first["source"]) == ("fact", uri)
    assert uri not in str(blind.call("code_ask", question="how many seconds does it wait"))

    vault.write({"app/net.py": "def retry_send(seconds):\n    return seconds\n"})
    assert drift(vault) == {("Stale", uri, "retry_send"), ("Missing", uri, "close_pool")}
    assert drift(blind) == set()
    owner.add("decision.reversed", "decision:retries", reason="The queue was fixed.")
    assert (governing(vault, "retry_send"), drift(vault)) == ([], set())


def test_a_decision_holds_in_its_own_project_and_a_note_everywhere(vault, owner, tmp_path):
    question, repository = "Why does close_pool drain the harbour queue?", ScratchRepository(tmp_path / "main")
    repository.commit(FILES)
    repository.git("worktree", "add", "-q", tmp_path / "branch")

    def told(vault):
        vault.catch_up()
        governing = [each["source"] for each in vault.call("code_impact", target="close_pool")["decisions"]]
        found = [each["source"] for each in vault.call("aingle_ground", question=question)["answer_context"]]
        return decision in governing, decision in found, note in found

    with ExitStack() as held:
        main, unrelated = (
            held.enter_context(closing(ScratchVault(vault.home, tmp_path / name, FILES))) for name in ("main", "other")
        )
        with closing(ScratchVault(vault.home, tmp_path / "branch", {})) as branch:
            branch.catch_up()
            owner.approve(id := propose(branch, "decision:harbour", "`close_pool` drains the harbour queue."))
            text, origin = (
                "The harbour queue is slow to drain.",
                vault.call("memory_owner_info", folder=str(branch.folder)),
            )
            decision = f"vault://event/{id}"
            note = "vault://event/" + owner.add("note.added", "project:app", vault=origin["vault"], text=text)
        repository.git("worktree", "remove", "--force", tmp_path / "branch")
        assert (told(main), told(unrelated)) == ((True, True, True), (False, False, True))
        for each, expected in (main, True), (unrelated, False):
            each.write({"app/net.py": "def retry_send():\n    return 9\n"})
            each.catch_up()
            assert (decision in [finding["source"] for finding in each.call("drift_check")["findings"]]) == expected
