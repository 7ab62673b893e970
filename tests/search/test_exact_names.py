"""The two rules that stand above a verdict's score, and asking notes and code together."""

import pytest

from muniment.features.search.literals import read_literals

FILES = {
    "lamps/api.py": (
        "from fastapi import APIRouter, FastAPI\n\napp = FastAPI()\nrouter = APIRouter(prefix='/v1/lamps')\n\n\n"
        "@router.post('/{id}/dim')\ndef lower(id: int):\n    return id\n\n\napp.include_router(router)\n"
    ),
    "lamps/store.py": "import os\n\n\ndef connect():\n    return os.getenv('LAMP_DB_URL')\n",
    "lamps/client.py": (
        'class Client:\n    """The client sends a batch of requests."""\n\n    def send(self, batch):\n'
        "        return batch\n\n    def get_user(self):\n        return 1\n\n\ndef flush():\n    return 2\n"
    ),
    "backups.md": "# Backups\n\nNightly database backups are kept for 35 days in the Frankfurt storage bucket.\n",
    "client.md": "# Sending\n\nUse `Client.send` to send a batch. The script is tools/ship.sh.\n",
}


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault(FILES)


@pytest.mark.parametrize(
    ("question", "spellings"),
    [
        ("How does Client.send_batch work?", ["Client.send_batch"]),
        ("Who serves POST /v1/lamps/{id}.", ["POST /v1/lamps/{id}", "/v1/lamps/{id}"]),
        ("Is `flush` or close() in ./src/a.py, for LH-41?", ["flush", "close", "src/a.py", "LH-41"]),
        ("Is it read and/or written, e.g. over TCP/IP at 3.5 km/h in the U.S.?", []),
    ],
)
def test_literals_are_told_from_prose(question, spellings):
    assert [each.spelling for each in read_literals(question)] == spellings


@pytest.mark.parametrize("name", ["Client.send_batch", "Client.flush", "Client.get_users"])
def test_a_member_that_its_class_lacks_is_not_grounded(vault, name):
    assert vault.call("code_ask", question="How does Client.get_user work?")["groundedness"] == "grounded"
    answer = vault.call("code_ask", question=f"How does {name} work?")
    assert answer["groundedness"] != "grounded" and f'None of the best passages holds "{name}".' in answer["gaps"]


@pytest.mark.parametrize(("detail", "verdict"), [("35 days", "grounded"), ("90 days", "weak"), ("Acme", "weak")])
def test_a_name_or_number_that_no_passage_holds_is_not_grounded(vault, detail, verdict):
    question = f"Are nightly database backups kept in the Frankfurt storage bucket for {detail}?"
    answer = vault.call("aingle_ground", question=question)
    assert answer["groundedness"] == verdict
    assert ("read these passages" in answer["instruction"]) == (verdict == "weak")


@pytest.mark.parametrize(
    ("tool", "question", "source"),
    [
        ("code_ask", "Which deployment variable overrides LAMP_DB_URL?", "lamps/store.py"),
        ("code_ask", "POST /v1/lamps/3/dim", "lamps/api.py"),
        ("code_ask", "Which customers complained about /v1/lamps/:lamp/dim?", "lamps/api.py"),
        ("aingle_ground", "Which colleague originally invented and maintains tools/ship.sh?", "client.md"),
    ],
)
def test_an_exact_match_is_never_ungrounded(vault, tool, question, source):
    answer = vault.call(tool, question=question)
    assert answer["answerable"] and answer["answer_context"][0]["source"] == source


def test_a_route_leads_to_its_handler_but_not_by_another_method(vault):
    assert vault.call("code_ask", question="POST /v1/lamps/3/dim")["answer_context"][0]["symbol"].endswith("fn:lower")
    assert vault.call("code_ask", question="DELETE /v1/lamps/3/dim")["groundedness"] == "weak"


def test_neither_the_notes_nor_the_code_hide_the_other(vault):
    answer = vault.call("ask", question="How does Client.send send a batch?")
    leaders = {each["answer_context"][0]["source"] for each in (answer, answer["also"])}
    assert leaders == {"client.md", "lamps/client.py"}
    assert "Also found: " in vault.run("ask", "How does Client.send send a batch?").stdout
    assert vault.call("ask", question="nightly backups in Frankfurt")["also"] is None
