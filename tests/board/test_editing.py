"""The board's files, and the rules of each edit."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from muniment.shared.errors import BadInput, Unavailable
from tests.support.agents import Agent, Refused
from tests.support.boards import build, connect, edit, findings, propose


def record(id, **values):
    values = {"id": id, "name": id, "status": "proposed"} | values
    return {f".muniment/scopes/{id}.toml": "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())}


def names(vault, **asked):
    return [scope["name"] for scope in vault.call("get_map", **asked)["scopes"]]


def test_reading_writes_nothing_and_the_guide_follows_the_map(blank):
    assert "suggest_map" in blank.call("get_map")["guide"]
    blank.call("suggest_map")
    assert not (blank.folder / ".muniment").exists()
    propose(blank, "queue")
    assert "set_scope_building" in blank.call("get_map")["guide"]


def test_a_scope_is_a_record_until_it_is_built_and_then_a_manifest_in_its_folder(blank):
    jobs = propose(blank, "Jobs", path="jobs")
    assert not (blank.folder / "jobs").exists()
    assert blank.call("set_scope_building", id=jobs)["scope"]["building"]
    blank.write({"jobs/run.py": "def run(): ...\n"})
    built = blank.call("set_scope_status", id=jobs, status="built")["scope"]
    assert (built["backing"], built["building"], built["files"]) == ("manifest", False, 1)
    assert not list((blank.folder / ".muniment/scopes").iterdir())
    again = blank.call("set_scope_status", id=jobs, status="proposed")["scope"]
    assert (again["id"], again["backing"], again["path"]) == (jobs, "record", "jobs")


def test_a_scope_nests_in_the_one_around_its_path(blank):
    web = build(blank, "web", path="web")
    propose(blank, "api", path="web/api")
    propose(blank, "v1", parent="api")
    assert names(blank, depth=1) == ["web"]
    assert names(blank, scope=web, depth=1) == ["web", "api"]
    with pytest.raises(BadInput, match="inside itself"):
        blank.call("update_scope", id=web, parent="v1")


def test_deleting_takes_proposals_along_and_stops_at_anything_built(blank):
    parent, mail = propose(blank, "parent"), build(blank, "mail", path="mail")
    child = propose(blank, "child", parent=parent)
    link = connect(blank, child, mail, status="built")
    with pytest.raises(BadInput, match=rf"child → mail \({link}\) is built"):
        blank.call("delete_proposed_scope", id=parent)
    blank.call("set_connection_status", id=link, status="proposed")
    assert blank.call("delete_proposed_scope", id=parent)["deleted"] == [parent, child, link]
    assert names(blank) == ["mail"]


def test_a_template_sets_the_fields_that_its_items_need(blank):
    fields = [{"name": "port", "type": "number", "required": True}]
    blank.call("create_template", id="daemon", applies_to="scope", fields=fields)
    for wrong in {}, {"port": "80"}, {"port": True}:
        with pytest.raises(BadInput, match="needs a number"):
            propose(blank, "api", template="daemon", fields=wrong)
    propose(blank, "api", template="daemon", fields={"port": 80, "owner": "ops"})
    changed = blank.call("update_scope", id="api", description="Serves.", fields={"owner": None})["scope"]
    assert (changed["fields"], changed["description"]) == ({"port": 80}, "Serves.")


def test_a_path_outside_the_work_tree_is_refused(blank, tmp_path):
    (blank.folder / "out").symlink_to(tmp_path)
    for path in "../x", "/etc", "a/../../x", "..\\x", "C:\\x", "out/x", ".git/hooks", ".muniment", ".", "a\0b":
        with pytest.raises(BadInput):
            propose(blank, "x", path=path)
    assert names(blank) == []


def test_the_board_follows_no_link(blank, tmp_path):
    (tmp_path / "scopes").mkdir()
    (tmp_path / "scopes/far.toml").write_text(*record("far").values())
    (blank.folder / ".muniment").symlink_to(tmp_path)
    (blank.folder / "web/.muniment-scope.toml").symlink_to(tmp_path / "scopes/far.toml")
    blank.catch_up()
    assert names(blank) == []
    with pytest.raises(BadInput, match="behind a link"):
        propose(blank, "x")
    assert [file.name for file in tmp_path.rglob("*")] == ["scopes", "far.toml"]


def test_broken_files_are_errors_while_the_rest_loads_and_clear_when_fixed(blank):
    broken = {
        ".muniment/scopes/a.toml": "name = ",
        ".muniment/scopes/b.toml": '<<<<<<< HEAD\nid = "b"\n=======\nid = "c"\n>>>>>>> other\n',
        ".muniment/scopes/twin.toml": record("fine").popitem()[1],
        **record("escape", path="../x"),
        **record("hen", parent="egg"),
        **record("egg", parent="hen"),
        **record("orphan", parent="nobody"),
        **record("odd", template="nothing"),
    }
    blank.write(broken | record("fine"))
    kinds = sorted(kind for kind, *_ in findings(blank, "errors"))
    assert kinds == ["duplicate_id", "parent_cycle", "unknown_parent", "unknown_template", *["unreadable"] * 3]
    assert "merge conflict" in json.dumps(blank.call("get_map")["errors"])
    assert sorted(names(blank)) == ["egg", "fine", "hen", "odd", "orphan"]
    blank.write(dict.fromkeys(broken))
    assert findings(blank, "errors") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read_and_keeps_its_comments(blank, encoding):
    text = '# Ask Zoë first.\r\nid = "cafe"\r\nname = "Café"\r\nstatus = "proposed"\r\n'
    blank.write({".muniment/scopes/cafe.toml": text.encode(encoding)})
    assert blank.call("update_scope", id="cafe", description='Says "hi"\n\x1b')["scope"]["name"] == "Café"
    assert "# Ask Zoë first." in (blank.folder / ".muniment/scopes/cafe.toml").read_text()


def test_writers_at_once_lose_no_edit(blank):
    scope, port, token = propose(blank, "shared"), blank.listen(), blank.token("board")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: Agent(port, token).call("update_scope", id=scope, fields={f"f{n}": n}), range(12)))
    assert blank.call("get_scope", id=scope)["scope"]["fields"] == {f"f{n}": n for n in range(12)}


def test_a_large_map_comes_in_pages_within_the_limit(blank):
    for n in range(300):
        blank.write(record(f"s{n}", description="Does one thing. " * 5))
    seen, cursor = [], ""
    while cursor is not None:
        text = blank.text("get_map", cursor=cursor)
        assert len(text.encode()) <= 24_000
        seen += [scope["id"] for scope in json.loads(text)["scopes"]]
        cursor = json.loads(text)["cursor"]
    assert sorted(seen) == sorted(f"s{n}" for n in range(300))


def test_writes_need_the_board_grant(shop):
    reader = Agent(shop.listen(), shop.token())
    assert "get_map" in reader.tools()
    with pytest.raises(Refused, match=r"^This connection is read-only"):
        reader.call("create_proposed_scope", name="x")


def test_a_hidden_folder_leaves_no_trace_on_the_board(shop):
    edit(shop, {"billing/more.py": "import mail.send\n", "billing/tax/.muniment-scope.toml": "broken"})
    propose(shop, "ledger", parent="billing")
    agent = Agent(shop.listen(), shop.token("board", excluded_folders=["billing"]))
    for tool in "get_map", "suggest_map":
        text = agent.blocks(tool)[0]
        assert "mail" in text
        assert "billing" not in text and "ledger" not in text
    for tool, arguments in (
        ("get_scope", {"id": "billing"}),
        ("create_proposed_scope", {"name": "x", "path": "billing/x"}),
        ("commit_agreement", {"message": "x"}),
    ):
        with pytest.raises(Refused):
            agent.call(tool, **arguments)


def test_tab_tools_say_when_no_tab_is_open(blank):
    calls = {"get_current_view": {}, "get_selection": {}, "set_query": {"query": "x"}}
    for tool, arguments in (calls | {"select_scope": {"id": "x"}, "navigate_to_scope": {"id": "x"}}).items():
        with pytest.raises(Unavailable, match=r"^no_active_session"):
            blank.call(tool, **arguments)


def test_the_commands_run_the_whole_loop(shop):
    def board(*words):
        return shop.run("board", *words).stdout.strip()

    board("template", "worker", "--required-field", "threads:number")
    jobs = board("propose", "Jobs\x1b[2J", "--path", "jobs", "--template", "worker", "--field", "threads=4")
    link = board("connect", jobs, "mail")
    board("building", jobs)
    board("update", link, "--label", "digests")
    shown = board("show")
    assert f"[{jobs}]  proposed  building" in shown and "digests" in shown and "\x1b" not in shown
    shop.write({"jobs/run.py": "import mail.send\n"})
    board("flip", jobs)
    assert board("discard", link) == link
    assert "jobs/run.py" in board("commit", "-m", "Add jobs")


def test_a_built_scope_is_discarded_in_one_step_and_its_code_stays(shop):
    assert shop.link in shop.run("board", "discard", "billing", "--built").stdout
    assert [path.name for path in (shop.folder / "billing").iterdir()] == ["invoices.py"]
    assert (names(shop), shop.call("get_map")["drift"]) == (["mail", "web"], [])


def test_an_edit_drops_stray_spaces_the_old_template_s_fields_and_the_old_level_s_pin(blank):
    blank.call("create_template", id="daemon", applies_to="scope", fields=[{"name": "port", "type": "number"}])
    id = propose(blank, "mail ", path="mail ", template="daemon", fields={"port": 25, "owner": "ops"})
    blank.call("board_move", id=id, x=900, y=700)
    scope = blank.call("update_scope", id=id, template="module", parent=propose(blank, "all"))["scope"]
    assert (scope["name"], scope["files"], scope["fields"]) == ("mail", 1, {"owner": "ops"})
    assert blank.call("board_picture", id=scope["parent"])["level"]["cards"][0]["x"] == 0
