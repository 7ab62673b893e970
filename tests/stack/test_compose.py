"""The very `compose.yaml` that users get, from first start to restart. The tests share one stack, in order."""

import copy
import os
import subprocess
from contextlib import closing

import pytest
from markdown_it import MarkdownIt

from tests.support.agents import Agent
from tests.support.compose import PROJECT, Compose
from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchVault, eventually, write_files

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

CODE = {
    "app/net.py": "def zebrafinch_retry():\n    return 9\n",
    "app/main.py": "from app.net import zebrafinch_retry\n\n\ndef run():\n    return zebrafinch_retry()\n",
}
NOTES = {
    "decisions/quillwort.md": "# Retries\n\n`zebrafinch_retry` waits nine seconds, as the marmalade queue stalls.\n"
}
FACT = "Releases go out on Tuesdays."
QUESTION = "How many seconds does the retry wait when the queue stalls?"


def private_folder(folder, files, owner):
    """Only its owner can read it."""
    write_files(folder, files)
    for path in folder, *folder.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
        if os.geteuid() == 0:
            os.chown(path, owner, owner)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return private_folder(tmp_path_factory.mktemp("code"), CODE, owner=1234)


@pytest.fixture(scope="module")
def stack(folder, tmp_path_factory):
    with Compose(folder, notes=private_folder(tmp_path_factory.mktemp("notes"), NOTES, owner=4321)) as stack:
        stack.run("up", "--detach", "--wait")
        eventually(lambda: stack.health().get("vectors_ready"))
        yield stack


@pytest.fixture(scope="module")
def token(stack):
    return stack.cli("token", "create", "agent", "--grant", "board", "--grant", "propose").strip()


@pytest.fixture
def code(stack, token):
    return Agent(stack.port, token, "/mcp-code")


@pytest.fixture
def notes(stack, token):
    return Agent(stack.port, token, "/mcp")


def callers(code):
    return {
        caller["id"].rpartition(":")[2]
        for caller in code.call("code_impact", target="zebrafinch_retry")["callers"]
        if caller["predicate"] == "code/calls"
    }


def test_notes_in_another_folder_govern_the_code(stack, code, notes):
    assert "docker compose run --rm cli token create" in stack.logs()
    [decision] = code.call("code_impact", target="zebrafinch_retry")["decisions"]
    answer = notes.call("aingle_ground", question=QUESTION)
    assert decision["source"] == answer["answer_context"][0]["source"] == "decisions/quillwort.md"
    assert answer["groundedness"] == "grounded"


def test_only_the_gateway_is_reachable_and_nothing_runs_as_root(stack):
    for container in stack.containers():
        service = container["Config"]["Labels"]["com.docker.compose.service"]
        published = [
            binding["HostIp"] for port in container["NetworkSettings"]["Ports"].values() for binding in port or []
        ]
        assert published == (["127.0.0.1"] if service == "gateway" else [])
        assert not [mount for mount in container["Mounts"] if "owner-key" in mount.get("Name", "")]
        listing = subprocess.run(
            ["docker", "top", container["Id"], "-o", "pid,uid,comm"], capture_output=True, text=True
        )
        users = {
            uid
            for _, uid, name in map(str.split, listing.stdout.splitlines()[1:])
            if name.startswith(("python", "postgres", "redis-server"))
        }
        assert users and "0" not in users, service


def test_two_workers_follow_an_edit_and_agree_with_the_embedded_form(stack, folder, code, make_vault):
    stack.run("up", "--detach", "--wait", "--scale", "ingest=2", "--no-recreate")
    added = {"app/jobs/nightly.py": "from app import net\n\n\ndef sweep():\n    net.zebrafinch_retry()\n"}
    write_files(folder, added)
    eventually(lambda: callers(code) == {"run", "sweep"})
    embedded = make_vault(CODE | added).call("code_map", source_id="main")
    assert code.call("code_map", source_id="main")["verification"]["digest"] == embedded["verification"]["digest"]


def test_search_goes_on_without_the_embed_service_and_catches_up(stack, folder, notes):
    stack.run("stop", "embed")
    write_files(folder, {"ferry.md": "# Ferry\n\nThe ferry leaves at dawn.\n"})
    eventually(lambda: "ferry.md" in str(notes.call("aingle_ground", question="When does the ferry leave?")))
    assert not stack.health()["vectors_ready"]
    stack.run("start", "embed")
    eventually(lambda: stack.health()["vectors_ready"])


def test_metrics_need_the_token_and_like_the_logs_hold_no_content(stack, token, code):
    with pytest.raises(OSError, match="401"):
        stack.get("/metrics")
    callers(code)
    metrics = stack.get("/metrics", token)
    assert (
        "muniment_queue_depth 0" in metrics
        and 'muniment_tool_seconds_count{outcome="ok",tool="code_impact"}' in metrics
    )
    assert not [word for word in ("zebrafinch", "quillwort", "marmalade", token) if word in metrics + stack.logs()]


def test_the_cli_without_the_variables_leaves_the_volumes_to_the_gateway(stack, code):
    forgetful = copy.copy(stack)
    folders = "MUNIMENT_VAULT", "MUNIMENT_NOTES"
    forgetful.environment = {name: value for name, value in stack.environment.items() if name not in folders}
    token = forgetful.run("run", "--rm", "--no-TTY", "cli", "token", "create", "forgetful").strip()
    assert callers(Agent(stack.port, token)) == callers(code)
    owners = stack.run("exec", "--no-TTY", "gateway", "stat", "-c", "%u", "/muniment/data", "/muniment/config/keys")
    assert set(owners.split()) == {str(os.stat(stack.environment["MUNIMENT_VAULT"]).st_uid)}


def test_everything_survives_down_and_up(stack, code):
    before = code.call("code_map")["verification"]
    stack.run("down")
    stack.run("up", "--detach", "--wait")
    eventually(lambda: stack.health().get("ready"))
    assert code.call("code_map")["verification"] == before
    assert "Verified" in stack.cli("verify")


def test_an_agent_proposes_and_the_owner_approves_at_a_terminal(stack, notes):
    stack.cli_at_terminal(["keys", "init-user", "--no-passphrase"], ("[y/N]", "y"))
    arguments = {"type": "note.added", "subject": "project:app", "payload": {"text": FACT}, "idempotency_key": "1"}
    proposal = notes.call("propose_event", **arguments)["event_id"]
    assert notes.call("get_summary")["items"] == []
    stack.cli_at_terminal(["memory", "approve", proposal], ("[y/N]", "y"))
    assert [item["text"] for item in notes.call("get_summary")["items"]] == [FACT]


def test_workers_follow_a_rotation_of_the_sealing_key(stack, folder, code):
    stack.cli_at_terminal(["keys", "rotate-sealing"], ("[y/N]", "y"))
    write_files(
        folder, {"app/late.py": "from app.net import zebrafinch_retry\n\n\ndef late():\n    zebrafinch_retry()\n"}
    )
    eventually(lambda: "late" in callers(code))


def test_the_manual_s_backup_restores_into_both_forms(stack, folder, code, notes, own_home, tmp_path):
    digest = code.call("code_map", source_id="main")["verification"]["digest"]
    out = private_folder(tmp_path, {}, owner=1234)
    blocks = MarkdownIt().parse((PROJECT / "docs/custody.md").read_text())
    back_up, restore = (each.content for each in blocks if each.info == "sh" and "docker compose" in each.content)
    stack.run_script(back_up.replace("/disk", str(out)))

    own_home.run("restore", out / "data", "--keys", out / "keys", "--kek", out / "kek", "--move", "/vault", folder)
    with closing(ScratchVault(own_home, folder, {})) as embedded:
        embedded.catch_up()
        assert embedded.call("code_map", source_id="main")["verification"]["digest"] == digest
        assert FACT in embedded.text("export_context_pack", profile="full")

    stack.run_script(restore.replace("/disk", str(out)))
    eventually(lambda: stack.health().get("ready"))
    assert code.call("code_map", source_id="main")["verification"]["digest"] == digest
    assert [item["text"] for item in notes.call("get_summary")["items"]] == [FACT]
    assert "Verified" in stack.cli("verify")


def test_history_review_and_the_board_work_on_a_writable_repository(tmp_path):
    repository = ScratchRepository(tmp_path)
    repository.commit(CODE, "Start")
    repository.git("config", "user.name", "Test")
    repository.git("config", "user.email", "test@example.invalid")
    private_folder(tmp_path, {}, owner=1234)
    with Compose(tmp_path, read_only="false") as stack:
        stack.run("up", "--detach", "--wait")
        code = Agent(stack.port, stack.cli("token", "create", "agent", "--grant", "board").strip())
        eventually(
            lambda: [event["commit"] for event in code.call("code_history", target="run")["events"] if event["commit"]]
        )

        write_files(tmp_path, {"app/net.py": "def other():\n    return 9\n"})
        broken = eventually(lambda: code.call("code_review")["broken"])
        assert {each["source"] for each in broken} == {"app/main.py"}

        code.call("create_proposed_scope", name="Queue")
        assert code.call("commit_agreement", message="Plan a queue")["commit"]
        assert {path.stat().st_uid for path in (tmp_path / ".muniment").rglob("*")} == {tmp_path.stat().st_uid}
