"""The owner's commands on a real pseudo-terminal, and an agent over real MCP, around one engine."""

import json
import re
from contextlib import closing
from itertools import count

import pytest
from mcp.shared.exceptions import MCPError

from tests.support.agents import Agent, Refused
from tests.support.terminal import at_terminal
from tests.support.vaults import ScratchHome, ScratchVault

PASSPHRASE = "correct horse"
UNLOCK = ("Passphrase", PASSPHRASE)
YES = ("[y/N]", "y")
_keys = count()


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), debug=True, owner_name="ada")
    files = {"docs/queue.md": "# Queue\n\nThe queue stalls for nine seconds after a failover.\n"}
    with closing(ScratchVault(home, tmp_path_factory.mktemp("vault"), files)) as vault:
        vault.catch_up()
        refusal = at_terminal(home, ["memory", "add", "note.added", "x", "--text", "y"], check=False)
        assert "keys init-user" in refusal.screen
        at_terminal(home, ["keys", "init-user"], YES, ("New passphrase", PASSPHRASE), ("Repeat", PASSPHRASE))
        yield vault


@pytest.fixture(scope="module")
def agent(vault):
    return Agent(vault.listen(), vault.token("propose"), "/mcp")


def propose(vault, subject, type="preference.set", supersedes="", **payload):
    arguments = {"payload": payload, "idempotency_key": str(next(_keys)), "supersedes": supersedes}
    return vault.call("propose_event", type=type, subject=subject, **arguments)["event_id"]


def facts(vault, subject):
    return sorted(item["text"] for item in vault.call("get_summary")["items"] if item["subject"].startswith(subject))


def memory(vault, words, *answers, **options):
    return at_terminal(vault.home, ["memory", *words], *answers, cwd=vault.home.folder, **options).screen


def test_an_agent_proposes_the_owner_approves_and_the_agent_reads(vault, agent):
    text = "Tabs\x1b[2K\r\u202e\U000e0041\ufe0f\n  not spaces"
    new = {"type": "preference.set", "subject": "a:1", "payload": {"text": text}, "idempotency_key": "first"}
    id = agent.call("propose_event", **new)["event_id"]
    assert "Proposals that await you: 1" in vault.run("status").stdout
    assert "Nothing was changed" in memory(vault, ["approve", id], ("[y/N]", "n"), check=False)
    assert "not the passphrase" in memory(vault, ["approve", id], YES, ("Passphrase", "wrong"), check=False)
    assert facts(vault, "a:1") == []
    screen = memory(vault, ["approve", id[-6:]], YES, UNLOCK)
    assert r'text: "Tabs\u001b[2K\r\u{202e}\u{e0041}\u{fe0f}\n  not spaces"' in screen
    assert PASSPHRASE not in screen
    event = json.loads(agent.do(lambda client: client.read_resource(f"vault://event/{id}")).contents[0].text)
    assert (event["status"], event["trust"], event["payload"]) == ("active", "verified", {"text": text})
    assert agent.call("aingle_dag_action", hash=event["provenance_anchor"])["payload_type"] == "preference.set"
    assert re.search(r"and \d+ memory events", vault.run("verify").stdout)


def test_there_are_three_resources_and_proposing_needs_its_grant(vault, agent):
    async def offered(client):
        fixed, varied = await client.list_resources(), await client.list_resource_templates()
        pack = await client.read_resource("vault://pack/full")
        with pytest.raises(MCPError, match="no resource"):
            await client.read_resource("vault://nothing")
        return {r.uri for r in fixed.resources} | {t.uri_template for t in varied.resource_templates}, pack.contents[0]

    addresses, pack = agent.do(offered)
    assert addresses == {"vault://summary", "vault://event/{id}", "vault://pack/{profile}"}
    assert (pack.mime_type, pack.text) == ("text/markdown", vault.text("export_context_pack", profile="full"))
    reader = Agent(vault.listen(), vault.token(), "/mcp")
    with pytest.raises(Refused, match=r"^This connection is read-only"):
        reader.call("propose_event")


def test_no_decision_is_taken_from_a_pipe(vault):
    id = propose(vault, "b:1", "note.added", text="Piped.")
    for words in ["memory", "approve", id], ["keys", "init-user"]:
        refusal = vault.run(*words, input=f"y\n{PASSPHRASE}\n", check=False)
        assert (refusal.returncode, "needs a terminal" in refusal.stderr) == (1, True)
    assert "already has an owner" in at_terminal(vault.home, ["keys", "init-user"], check=False).screen
    memory(vault, ["reject", id, "--reason", "Not so."], YES, UNLOCK)
    assert re.search(
        r"\(rejected\)\n +Piped.*\n.*event.rejected.*\n +Not so", vault.run("memory", "history", "b:1").stdout
    )


def test_the_owner_adds_corrects_and_reverts(vault):
    add = ["add", "note.added", "c:1", "--text", "Çay", "--payload", '{"pin": "x7"}', "--sensitive", "pin"]
    id = re.search(r"Signed (\S+)\.", memory(vault, add, YES, UNLOCK))[1]
    screen = memory(vault, ["correct", id, "--field", "text", "--value", "Şeker"], YES, UNLOCK)
    correction = re.search(r"Signed (\S+)\.", screen)[1]
    assert "Şeker; pin: [encrypted]" in vault.run("memory", "search", "seker").stdout
    shown = vault.run("memory", "show", correction, "--tree").stdout
    assert ("(superseded)" in shown, "x7" in shown) == (True, False)
    assert "x7" in memory(vault, ["show", id, "--reveal"])
    assert "x7" in memory(vault, ["show", id, "--reveal", "--json"])
    assert "x7" not in vault.run("memory", "show", id, "--json").stdout
    assert f"brings back:\n    {id[-8:]}" in memory(vault, ["revert", correction], YES, UNLOCK)
    assert facts(vault, "c:1") == ["Çay; pin: [encrypted]"]


def test_the_review_shows_what_each_proposal_would_do(vault):
    first = propose(vault, "d:editor", value="vim")
    propose(vault, "d:editor", value="emacs")
    propose(vault, "d:editor", value="nano")
    propose(vault, "d:editor", value="ed")
    skipped = propose(vault, "d:other", value="later")
    menu = "q = quit"
    answers = (menu, "a"), UNLOCK, (menu, "i"), (menu, "r"), ("Reason", "No."), (menu, "a"), (menu, "q")
    screen = memory(vault, ["review"], *answers)
    assert re.search(rf'"emacs"\n +It would conflict with:\n +{first[-8:]}.*\n +vim', screen)
    assert (facts(vault, "d:"), "Still pending: 1" in screen) == (["ed", "emacs"], True)
    [[_, kept]] = json.loads(vault.run("memory", "conflicts", "--json").stdout)
    memory(vault, ["resolve", kept["id"]], YES, UNLOCK)
    assert facts(vault, "d:") == ["emacs"]
    assert skipped[-8:] in vault.run("memory", "pending").stdout


def test_markdown_is_approved_by_the_owner_s_lines_and_reverted_whole(vault, tmp_path):
    text = "# Kararlar\r\n\r\n- (2026-01-05, Ada) Şunu seçtik\r\n- An agent's line\r\n"
    (tmp_path / "log.md").write_bytes(text.encode("utf-16"))
    import_id = json.loads(vault.run("import-markdown", tmp_path, "--json").stdout)["import_id"]
    memory(vault, ["import-approve", import_id, "--owner-lines", "all"], YES, UNLOCK)
    assert facts(vault, "file:") == ["Şunu seçtik; section: Kararlar; date: 2026-01-05"]
    assert "Şunu seçtik" in vault.run("pack", "--types", "decision", "--since", "2020-01-01").stdout
    memory(vault, ["revert-import", import_id], ("Revert 2 events", "y"), UNLOCK)
    assert facts(vault, "file:") == []


def test_a_piped_update_is_confirmed_on_the_terminal(vault, tmp_path):
    block = {"events": [{"type": "note.added", "subject": "e:1", "payload": {"text": "Pasted."}}]}
    (tmp_path / "reply").write_text(f"```vault_update\n{json.dumps(block)}\n```")
    refusal = vault.run("import-update", tmp_path / "reply", input="y\n", check=False, start_new_session=True)
    assert "--yes" in refusal.stderr
    assert "1 new proposal," in memory(vault, ["import-update", "-"], YES, piped=tmp_path / "reply")
    assert "accepted   agent:pasted-ai" in vault.run("memory", "audit").stdout


def test_a_sampled_claim_is_set_beside_its_evidence_and_judged(vault):
    sources = ["docs/queue.md:3", "https://example.org/queue"]
    id = propose(vault, "f:1", "learning.captured", text="The queue stalls nine seconds", sources=sources)
    assert "Queued 1 claim" in vault.run("memory", "review-enqueue", "--sample-pct", "100").stdout
    queue = vault.run("memory", "review-queue").stdout
    assert "has 100% of the claim's words\n    The queue stalls for nine seconds after a failover." in queue
    assert "not fetched" in queue
    memory(vault, ["review-verdict", id, "supported"], YES, UNLOCK)
    assert (vault.call("memory_citations"), facts(vault, "f:1")) == ([], [])
