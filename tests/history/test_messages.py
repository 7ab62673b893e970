"""Commit messages as answers, and `code_history` for a folder."""

import pytest

from muniment.shared.errors import BadInput
from tests.support.agents import Agent
from tests.support.repositories import ScratchRepository, fee
from tests.support.vaults import eventually

CACHE = "class Cache:\n    def get(self, key):\n        return {}\n\n    def put(self, key):\n        return 1\n"
TOKEN = "ghp_" + "aB3dE6gH9j" * 3 + "K2mN5p"
WHY = f"Simplify reads\n\nWe drop the mutex, as only one thread reads. Tried with {TOKEN}.\n\nSigned-off-by: Quillon"


@pytest.fixture(scope="module")
def vault(make_module_vault):
    vault = make_module_vault({}, history=True)
    repository = ScratchRepository(vault.folder)
    start = {"backend/app/cache.py": CACHE.format("lock(key)"), "backend/main.py": "app = 1\n", "hr/pay.py": "X = 1\n"}
    repository.commit(start | {"backend/app/fees.py": fee(), "backend/old/gone.py": "def gone(): ...\n"}, "Start")
    vault.why = repository.commit({"backend/app/cache.py": CACHE.format("key")}, WHY)
    repository.commit({"hr/pay.py": "X = 2\n", "backend/app/fees.py": fee(rate=3)}, "Raise\n\nLayoffs are due in May.")
    repository.git("tag", "v1")
    repository.commit({"backend/app/fees.py": fee("overdue_fee", rate=3), "backend/old/gone.py": None}, "Rename")
    repository.commit({"backend/app/jobs.py": "class Job:\n    def run(self): ...\n"}, "Add jobs")
    vault.catch_up()
    return vault


def changed(vault, target, **arguments):
    answer = vault.call("code_history", target=target, **arguments)
    return [(each["id"].rpartition("/")[2], each["change"], each.get("detail")) for each in answer["changed"]]


def test_a_why_is_answered_by_the_masked_body_of_a_commit(vault):
    answer = vault.call("code_ask", question="why did we drop the mutex?")
    first = answer["answer_context"][0]
    assert (answer["answerable"], first["kind"], first["source"]) == (True, "commit", f"commit:{vault.why}")
    assert "only one thread reads" in first["text"]
    assert TOKEN not in first["text"]
    assert "Quillon" not in first["text"]
    assert vault.call("aingle_dag_action", hash=first["provenance_anchor"])["signed"]
    assert "only one thread reads" in vault.run("ask", "why did we drop the mutex").stdout


def test_code_comes_before_a_commit_unless_the_past_is_asked_for(vault):
    assert vault.call("code_ask", question="cache reads")["answer_context"][0]["kind"] == "code"


def test_a_message_is_hidden_with_any_file_that_its_commit_changed(vault):
    agent = Agent(vault.listen(), vault.token(excluded_folders=["hr"]))
    eventually(lambda: agent.call("code_ask", question="cache")["index"]["ready"])
    assert "May" in vault.text("code_ask", question="why are layoffs due")
    answer = agent.call("code_ask", question="why are layoffs due")
    assert (answer["answer_context"], answer["gaps"][0]) == ([], 'Nothing searched mentions "layoffs", "due".')
    assert agent.call("code_ask", question="why drop the mutex")["answer_context"][0]["kind"] == "commit"
    assert "hr/" not in str(agent.call("code_history", target="."))


def test_a_folder_s_history_is_told_by_symbol_and_is_not_that_of_a_namesake(vault):
    assert changed(vault, "backend/app") == [
        ("jobs.py", "defined", None),
        ("fees.py#fn:overdue_fee", "changed", "renamed"),
        ("cache.py#fn:Cache.get", "changed", "body"),
    ]
    assert changed(vault, "backend/old") == [("gone.py", "removed", None)]
    assert vault.call("code_history", target="app")["target"].endswith("main.py#var:app")
    assert "overdue_fee" in vault.run("history", "backend/app").stdout
    assert vault.call("code_find_symbol", name="backend/app") == []
    with pytest.raises(BadInput, match="is a folder"):
        vault.call("code_impact", target="backend/app")


@pytest.mark.parametrize(
    ("since", "count"),
    [("2024-01-04T00:00Z", 2), ("v1", 2), ("HEAD~1", 1), ("last week", 0), ("3d", 0), ("90 years", 3)],
)
def test_since_takes_a_date_a_revision_or_a_length_of_time(vault, since, count):
    assert len(changed(vault, "backend/app", since=since)) == count


def test_since_narrows_a_file_and_a_symbol_too(vault):
    assert changed(vault, "backend/app/cache.py", since="HEAD~4") == [("cache.py#fn:Cache.get", "changed", "body")]
    assert [each["subject"] for each in vault.call("code_history", target="overdue_fee", since="v1")["events"]] == [
        "Rename"
    ]
    with pytest.raises(BadInput, match="since must be a date"):
        vault.call("code_history", target="backend", since="a while")
