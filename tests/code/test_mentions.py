import os

import pytest

from muniment.features.mentions.reading import on_disk, read_words
from muniment.shared.errors import MunimentError
from tests.support.agents import Agent

FILES = {
    "mail.py": '''\
def send_mail(to):
    """send_mail sends a letter."""


class Outbox:
    def flush(self): ...


class Cache:
    def flush(self): ...


def idle(): ...
''',
    "jobs.py": """\
from mail import Cache, send_mail


def nightly(cache: Cache):
    hooks = [send_mail]
    again = [send_mail]
    cache.flush()
    # We could send_mail here as well.
    return getattr(hooks, "send_mail")


def drain(thing):
    return thing.flush
""",
    "README.md": "Mail goes out through send_mail every night.\n",
    "cron.json": '{"task": "mail:send_mail", "other": "resend_mail"}\n',
    "page.xyz": "<a onclick=sendMail()>\r\n<send-mail/>\r\n".encode("utf-16"),
    "login.xyz": "send_mail\nsend_mail password = hT7!kQ92xLm4Zp\n",
    "picture.xyz": b"\0\1\2\3" * 50 + b" send_mail ",
    "secret/run.xyz": "send_mail\n",
    "secrets.json": '"send_mail"',
    ".gitignore": "ignored.xyz\n",
    "ignored.xyz": "send_mail\n",
    "crowd.xyz": "flush\n" * 500,
}


@pytest.fixture(scope="module", params=[False, True], ids=["read whole", "by keywords"])
def vault(make_module_vault, request):
    vault = make_module_vault(FILES, serve=request.param)
    vault.is_served = request.param
    return vault


def places(answer):
    return [f"{each['source']}:{each['lines'].partition('-')[0]}" for each in answer["mentions"]]


def test_lines_without_an_edge_are_listed_likeliest_first_in_every_spelling(vault):
    answer = vault.call("code_impact", target="send_mail")
    assert places(answer) == [
        *("cron.json:1", "jobs.py:9", "login.xyz:1", "secret/run.xyz:1", "login.xyz:2"),
        *("page.xyz:1", "page.xyz:2", "jobs.py:8"),
    ]
    assert answer["totals"]["mentions"] == 8
    assert [(each["source"], each["lines"]) for each in answer["decisions"]] == [("README.md", "1-1")]


def test_a_credential_on_such_a_line_is_masked(vault):
    assert "hT7" not in vault.text("code_impact", target="send_mail")


def test_a_guess_at_a_credential_cannot_be_confirmed(vault):
    vault.write({"guess.py": "def hT7xkQ92xLm4Zp(): ...\n", "keys.xyz": "password = hT7xkQ92xLm4Zp\n"})
    vault.catch_up()
    assert vault.call("code_impact", target="hT7xkQ92xLm4Zp")["totals"]["mentions"] == 0


def test_much_text_that_is_not_indexed_is_read_by_a_worker(vault):
    vault.write({"long.py": "def lengthy(): ...\n", "long.xyz": "." * 2_200_000 + "\nlengthy\n"})
    vault.catch_up()
    assert places(vault.call("code_impact", target="lengthy")) == ["long.xyz:2"]


def test_a_namesake_s_uses_are_no_mentions_and_a_crowd_is_bounded_and_counted(vault):
    answer = vault.call("code_impact", target="Outbox.flush")
    assert answer["totals"]["mentions"] == 501
    assert len(answer["mentions"]) < 50
    seen = places(answer)
    while answer["cursor"]:
        answer = vault.call("code_impact", target="Outbox.flush", cursor=answer["cursor"])
        seen += places(answer)
    assert (len(set(seen)), "jobs.py:13" in seen[:3]) == (501, True)


def test_a_hidden_folder_is_neither_quoted_nor_counted(vault):
    answer = Agent(vault.listen(), vault.token(excluded_folders=["secret"])).call("code_impact", target="send_mail")
    assert ("secret/run.xyz:1" in places(answer), answer["totals"]["mentions"]) == (False, 7)


def test_files_that_are_not_indexed_are_followed_as_they_come_change_and_go(vault):
    for text, expected in ("\nidle\n", ["new.xyz:2"]), ("busy\n", []), ("idle\n", ["new.xyz:1"]), (None, []):
        vault.write({"new.xyz": text})
        if not vault.is_served:
            vault.catch_up()
        assert places(vault.call("code_impact", target="idle")) == expected


def test_a_text_too_large_to_search_is_named(make_vault):
    vault = make_vault({"a.py": "def idle(): ...", "huge.xyz": "idle\n" * 4_000_000})
    assert "huge.xyz" in vault.call("code_impact", target="idle")["limits"][0]


def test_a_text_that_a_worker_does_not_see_is_not_taken_for_empty(tmp_path):
    (tmp_path / "run.xyz").write_text("idle")
    seen_by_the_engine = on_disk(os.fsencode(tmp_path / "run.xyz"))
    (tmp_path / "run.xyz").unlink()
    assert read_words(seen_by_the_engine).checksums is None


def test_a_text_that_could_not_be_read_is_tried_again_at_the_next_start(make_vault):
    vault = make_vault({"a.py": "def idle(): ...", "huge.xyz": "idle\n" * 4_000_000})
    vault.call("code_impact", target="idle")
    with vault.store() as store:
        assert store.schema.value("SELECT count(*) FROM unread_words") == 0


def test_no_change_is_missed_for_a_failure_of_the_database(make_vault):
    vault = make_vault({"a.py": "def idle(): ...", "first.xyz": "idle\n"})

    def mentions_after_a_failure():
        with vault.store() as store:
            store.schema.run("ALTER TABLE unread_words RENAME TO away")
            with pytest.raises(MunimentError):
                vault.call("code_impact", target="idle")
            store.schema.run("ALTER TABLE away RENAME TO unread_words")
        return places(vault.call("code_impact", target="idle"))

    assert mentions_after_a_failure() == ["first.xyz:1"]
    vault.write({".gitignore": "first.xyz\n", "second.xyz": "idle\n"})
    vault.catch_up()
    assert mentions_after_a_failure() == ["second.xyz:1"]


def test_a_skipped_file_is_searched_whatever_form_its_name_has_on_the_disk(make_vault):
    vault = make_vault({"a.py": "def idle(): ...", "cafe\u0301.py": "idle\n" + "1\n" * 3_000_000})
    assert "a.py" in vault.indexed_paths() and "caf\xe9.py" not in vault.indexed_paths()
    answer = vault.call("code_impact", target="idle")
    assert places(answer) == ["caf\xe9.py:1"]


def test_entry_points_are_found_past_the_depth_and_a_base_class_is_a_guess(make_vault):
    vault = make_vault(
        {
            "app.py": """\
from fastapi import FastAPI
from django import forms
app = FastAPI()
def store(): ...
def check(): store()
@app.post("/lamps/{id}")
def add(id): check()
class LampForm(forms.Form):
    def clean_watts(self): ...
    def _idle(self): ...
""",
        }
    )

    def entries(target):
        found = vault.call("code_impact", target=target, depth=1)["entry_points"]
        return [(each["name"], each["depth"], each.get("uncertain", False)) for each in found]

    assert entries("add") == [("POST /lamps/{id}", 0, False)]
    assert entries("store") == [("POST /lamps/{id}", 2, False)]
    assert (entries("clean_watts"), entries("_idle")) == ([("Form", 0, True)], [])
    assert "route POST /lamps/{id}  add  app.py:6" in vault.run("impact", "store").stdout
