"""An agent saves and asks at once. No test here waits in between."""

import json

import pytest

from muniment.gateway.daemon.protocol import Call
from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchHome, eventually, write_files

LIBRARY = {"lib.py": "def target(): ...\n"}


def callers(vault):
    """None if the answer says that it is not ready, as it may on a busy machine."""
    answer = vault.call("code_impact", target="target")
    calls = [caller["id"] for caller in answer["callers"] if caller["predicate"] == "code/calls"]
    return [id.rpartition(":")[2] for id in calls] if answer["index"]["ready"] else None


def call_from(name):
    return {"use.py": f"from lib import target\ndef {name}(): target()\n"}


@pytest.mark.parametrize("polls", [False, True])
def test_an_answer_that_says_it_is_ready_holds_the_last_save(make_vault, home, tmp_path, polls):
    vault = make_vault(LIBRARY, home=ScratchHome(tmp_path / "home", poll=True) if polls else home, serve=True)
    if polls:  # Nothing tells of a save through a link that is made after the folder was watched.
        vault.write({"use.py": ""})
        (tmp_path / "use.py").hardlink_to(vault.folder / "use.py")
    answers = {}
    for name in "abcdef":
        write_files(tmp_path if polls else vault.folder, call_from(name))
        answers[name] = callers(vault)
    assert any(answers.values()) and all(found in (None, [name]) for name, found in answers.items())


def test_an_answer_says_so_when_the_save_takes_too_long(make_vault, own_home):
    vault = make_vault(LIBRARY, home=own_home, serve=True)
    with vault.store() as store, store.schema.between_jobs():
        vault.write(call_from("late"))
        assert callers(vault) is None
        assert "not ready" in vault.client.request(Call("code_find_symbol", {"name": "late"})).notices[0]
    assert eventually(lambda: callers(vault)) == ["late"]


def test_a_name_that_was_deleted_does_not_crowd_out_a_suggestion(make_vault):
    near = "".join(f"def save_orderz{letter}(): ...\n" for letter in "abcdefghijkl")
    vault = make_vault({"kept.py": "def save_orders(): ...\n", "gone.py": near}, serve=True)

    def advice():
        return vault.client.request(Call("code_find_symbol", {"name": "save_ordrez"})).notices[-1]

    assert "save_orderza" in advice()
    vault.write({"gone.py": None})
    vault.catch_up()
    assert advice().endswith("Near names: save_orders.")


def test_a_faulty_sources_file_holds_up_no_stage(make_vault):
    vault = make_vault({"a.md": "# A\n\nThe first word.\n"}, serve=True, history=True)
    vault.write({"sources.json": "{"})
    eventually(lambda: "sources.json" in vault.call("status")["index"].get("problem", ""))
    ScratchRepository(vault.folder).commit({})
    vault.write({"a.md": "# A\n\nThe second word.\n"})
    with vault.store() as store:
        eventually(store.history.finished_states)
    eventually(lambda: "second" in json.dumps(vault.call("aingle_ground", question="second word")["answer_context"]))
