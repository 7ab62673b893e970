"""Each recovery list fires, and clears."""

import shutil

from tests.support.boards import SHOP, USES_MAIL, build, connect, edit, findings, propose, with_git
from tests.support.vaults import ScratchHome, eventually

MANIFEST = ".muniment-scope.toml"


def test_an_agreed_board_has_nothing_to_recover(shop):
    whole = shop.call("get_map")
    assert whole["recovery"] == {"drift": 0, "notes": 0, "pending": 0, "uninstructed": 0}
    assert whole["connections"][0]["evidence"] == [
        {"source": "web/views.py", "lines": "1-1", "target": "billing/invoices.py"}
    ]


def test_a_built_scope_without_files_is_drift_until_they_return(shop):
    edit(shop, {"mail/send.py": None})
    assert findings(shop, "drift") == [("source_missing", "mail")]
    edit(shop, SHOP)
    assert findings(shop, "drift") == []


def test_a_deleted_folder_is_drift_although_its_manifest_went_with_it(shop):
    shutil.rmtree(shop.folder / "billing")
    shop.catch_up()
    assert findings(shop, "drift") == [("source_missing", "billing"), ("evidence_lost", "web")]
    assert shop.call("get_scope", id="billing")["scope"]["files"] == 0
    shop.git("checkout", ".")
    shop.catch_up()
    assert findings(shop, "drift") == []


def test_a_scope_that_no_agreement_holds_is_drift_too_when_its_folder_goes(shop):
    edit(shop, {"jobs/run.py": "def run(): ...\n"})
    shop.call("set_scope_building", id=propose(shop, "jobs", path="jobs"))
    for name in "jobs", "mail":
        shop.call("set_scope_status", id=name, status="built")
        shutil.rmtree(shop.folder / name)
    done = shop.run("board", "check", check=False)
    assert (done.returncode, done.stdout.count("source_missing")) == (1, 2)


def test_no_agreement_drops_a_deleted_folder_s_scope_until_it_is_discarded(shop):
    shutil.rmtree(shop.folder / "mail")
    shop.call("commit_agreement", message="Not the deletion", paths=[])
    assert shop.git("ls-files", "mail").split() == [f"mail/{MANIFEST}", "mail/send.py"]
    assert findings(shop, "drift") == [("source_missing", "mail")]
    assert shop.call("commit_agreement", message="The deletion")["recovery"]["drift"] == 1
    shop.call("update_scope", id="mail", name="post")
    assert not (shop.folder / "mail").exists()
    shop.call("board_discard", id="post")
    assert findings(shop, "drift") == findings(shop, "errors") == []


def test_a_moved_folder_keeps_its_scope_and_is_neither_drift_nor_pending(shop):
    before = shop.call("get_scope", id="mail")["scope"]
    shop.git("mv", "mail", "post")
    shop.catch_up()
    assert shop.call("get_scope", id=before["id"])["scope"] == before | {"path": "post"}
    assert findings(shop, "drift") == findings(shop, "pending") == []


def test_lost_evidence_is_drift_until_the_connection_is_flipped_again(shop):
    edit(shop, {"web/views.py": "def checkout():\n    pass\n"})
    assert findings(shop, "drift") == [("evidence_lost", "web")]
    assert "code cannot confirm" in shop.call("set_connection_status", id=shop.link, status="built")["warnings"][0]
    assert findings(shop, "drift") == []


def test_a_new_dependency_is_drift_through_any_agreement_until_it_is_declared(shop):
    edit(shop, USES_MAIL)
    assert findings(shop, "drift") == [("undeclared_dependency", "billing/remind.py")]
    assert shop.call("commit_agreement", message="Remind")["recovery"]["drift"] == 1
    connect(shop, "billing", "mail", status="built")
    assert findings(shop, "drift") == []


def test_a_dependency_older_than_the_board_is_tolerated_until_it_has_gone_once(make_vault):
    vault = with_git(make_vault(SHOP | USES_MAIL))
    for name in "billing", "mail":
        build(vault, name, path=name)
    vault.call("commit_agreement", message="Draw")
    build(vault, "web", path="web")
    assert findings(vault, "drift") == []
    edit(vault, {"billing/remind.py": None})
    vault.call("commit_agreement", message="Stop reminding")
    edit(vault, USES_MAIL)
    assert findings(vault, "drift") == [("undeclared_dependency", "billing/remind.py")]


def test_a_new_scope_must_declare_what_its_new_code_uses(shop):
    edit(shop, {"jobs/nightly.py": "from mail.send import send\n"})
    build(shop, "jobs", path="jobs")
    assert findings(shop, "drift") == [("undeclared_dependency", "jobs/nightly.py")]


def test_tests_and_a_connection_between_parents_leave_no_drift(shop):
    edit(shop, {"mail/test_send.py": "import web.views\n", "web/api/rest.py": "import billing.invoices\n"})
    build(shop, "api", path="web/api")
    assert findings(shop, "drift") == []
    assert shop.call("get_map")["connections"][0]["evidence_count"] == 2


def test_board_check_fails_on_drift_in_a_shallow_clone_with_no_index(shop, tmp_path):
    assert "matches the board" in shop.run("board", "check").stdout
    shop.write(USES_MAIL)
    shop.git("add", "-A")
    shop.git("commit", "-m", "Remind")
    shop.git("clone", "--depth=1", f"file://{shop.folder}", tmp_path / "ci")
    done = shop.home.run("board", "check", cwd=tmp_path / "ci", check=False)
    assert done.returncode == 1
    assert "billing/remind.py:1 uses mail/send.py" in done.stdout


def test_proposals_that_already_exist_are_noted_until_flipped(blank):
    web, billing = propose(blank, "web", path="web"), propose(blank, "billing", path="billing")
    link = connect(blank, web, billing)
    assert sorted(findings(blank, "notes")) == [
        ("evidence_exists", "web/views.py"),
        ("source_exists", "billing"),
        ("source_exists", "web"),
    ]
    for scope in web, billing:
        blank.call("set_scope_status", id=scope, status="built")
    assert findings(blank, "notes") == [("evidence_exists", "web/views.py")]
    blank.call("set_connection_status", id=link, status="built")
    assert findings(blank, "notes") == []


def test_presence_expires_into_a_note_that_a_flip_clears(make_vault, tmp_path):
    vault = make_vault({}, home=ScratchHome(tmp_path, building_seconds=1))
    queue = propose(vault, "queue")
    vault.call("set_scope_building", id=queue)
    assert eventually(lambda: findings(vault, "notes")) == [("presence_expired",)]
    assert not vault.call("get_scope", id=queue)["scope"]["building"]
    vault.call("set_scope_status", id=queue, status="built")
    assert findings(vault, "notes") == []


def test_a_respecified_item_is_pending_until_flipped_but_a_renamed_one_is_not(shop):
    shop.call("update_scope", id="mail", name="Post")
    shop.call("update_connection", id=shop.link, label="totals")
    assert findings(shop, "pending") == []
    shop.call("update_scope", id="mail", description="Also sends texts.")
    shop.call("update_connection", id=shop.link, template="requests")
    assert findings(shop, "pending") == [("respecified", "mail"), ("respecified", "web")]
    shop.call("set_scope_status", id="mail", status="built")
    shop.call("set_connection_status", id=shop.link, status="built")
    assert findings(shop, "pending") == []


def test_a_hand_edit_makes_a_scope_pending_too(shop):
    manifest = shop.folder / "mail" / MANIFEST
    manifest.write_text(manifest.read_text() + 'description = "Also sends texts."\n')
    assert findings(shop, "pending") == [("respecified", "mail")]


def test_an_unexplained_change_is_listed_committed_or_not_until_it_is_reverted(shop):
    edit(shop, {"mail/send.py": "def send():\n    return 2\n", "notes.md": "New\n"})
    expected = [("added", "notes.md"), ("changed", "mail/send.py")]
    assert findings(shop, "uninstructed") == expected
    shop.git("add", "-A")
    shop.git("commit", "-m", "By hand")
    assert findings(shop, "uninstructed") == expected
    edit(shop, SHOP | {"notes.md": None})
    assert findings(shop, "uninstructed") == []


def test_a_claim_explains_its_own_files_until_the_next_agreement(shop):
    edit(shop, {"mail/more.py": "", "web/more.py": "", "billing/more.py": ""})
    shop.call("set_scope_building", id="mail")
    shop.call("set_scope_status", id="mail", status="built")
    shop.call("set_connection_status", id=shop.link, status="built")
    assert findings(shop, "uninstructed") == [("added", "billing/more.py")]
    assert shop.call("commit_agreement", message="More")["absorbed"] == ["billing/more.py"]
    edit(shop, {"mail/more.py": None})
    assert findings(shop, "uninstructed") == [("deleted", "mail/more.py")]


def test_nothing_is_uninstructed_before_the_first_agreement(blank):
    build(with_git(blank), "mail", path="mail")
    edit(blank, {"web/more.py": ""})
    assert findings(blank, "uninstructed") == []
