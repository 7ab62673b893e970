"""What `commit_agreement` commits, what it leaves, and what it never runs."""

import os
import shutil
from contextlib import closing

import pytest

from muniment.shared.errors import BadInput, Unavailable
from tests.support.boards import SHOP, agreed_shop, build, edit, findings, propose, with_git
from tests.support.vaults import ScratchVault

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def committed(vault):
    return vault.git("show", "--name-only", "--no-renames", "--format=").split("\n")


def test_board_and_code_go_into_one_commit_that_a_signed_action_names(shop):
    shop.write({"jobs/run.py": "def run(): ...\n", "mail/send.py": None, "mail/send.py.txt": "gone\n"})
    jobs = build(shop, "jobs", path="jobs")
    shop.call("set_scope_building", id="web")
    planned = shop.call("commit_agreement", message="Add jobs", dry_run=True)
    assert planned["commit"] is None and not (shop.folder / f".muniment/baseline/{jobs}.toml").exists()

    made = shop.call("commit_agreement", message="Add jobs")
    assert made["commit"] == shop.git("rev-parse", "HEAD")
    assert planned["files"] == made["files"] == committed(shop)
    assert {"jobs/run.py", "jobs/.muniment-scope.toml", "mail/send.py"} < set(made["files"])
    assert shop.git("status", "--porcelain") == "" and "local" not in shop.git("ls-files")
    assert shop.call("get_scope", id="web")["scope"]["building"]
    assert shop.call("get_map")["agreement"]["provenance_anchor"] == made["provenance_anchor"]
    assert made["commit"] in shop.call("aingle_dag_action", hash=made["provenance_anchor"])["payload_summary"]
    shop.call("verify")
    assert shop.call("commit_agreement", message="Again")["commit"] is None


def test_paths_leave_another_agents_edits_and_claim_alone(shop):
    edit(shop, {"mail/more.py": "", "web/more.py": "", "billing/staged.py": ""})
    shop.git("add", "billing/staged.py")
    shop.call("set_scope_status", id="web", status="built")
    with pytest.raises(BadInput, match="mial is not in the work tree"):
        shop.call("commit_agreement", message="Mail", paths=["mial"])
    shop.call("commit_agreement", message="Mail", paths=["mail"])
    assert committed(shop) == ["mail/more.py"]
    assert shop.git("status", "--porcelain").split("\n") == ["A  billing/staged.py", "?? web/more.py"]
    assert findings(shop, "uninstructed") == [("added", "billing/staged.py")]


def test_secrets_stay_unstaged_but_an_old_one_does_not_hold_back_its_file(shop):
    shop.write({"mail/old.py": f'KEY = "{TOKEN}"\n'})
    shop.git("add", "-A")
    shop.git("commit", "-m", "By hand")
    secrets = {".env": "A=1\n", "mail/id_rsa": "x", "web/keys.py": f'KEY = "{TOKEN}"\n'.encode("utf-16")}
    shop.write(secrets | {"mail/old.py": f'KEY = "{TOKEN}"\nMORE = 1\n'})
    made = shop.call("commit_agreement", message="More")
    assert committed(shop) == ["mail/old.py"]
    assert [file["path"] for file in made["left_out"]] == sorted(secrets)
    assert shop.git("diff", "--cached") == ""


def test_nothing_that_the_repository_names_is_run(shop, tmp_path):
    program = shop.folder / ".git/hooks/pre-commit"
    shop.write({".git/hooks/pre-commit": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    program.chmod(0o755)
    for option in "filter.crypt.clean", "core.fsmonitor", "gpg.program":
        shop.git("config", option, program)
    shop.git("config", "commit.gpgSign", "true")
    shop.write({".gitattributes": "*.private filter=crypt\n", "plan.private": "meant to be encrypted\n"})
    made = shop.call("commit_agreement", message="Plan")
    assert not (tmp_path / "ran").exists()
    assert made["files"] == [".gitattributes"]
    assert "No git hook is run" in made["warnings"][0] and "gpgSign" in made["warnings"][1]


def test_a_split_index_is_read_untouched_and_keeps_what_is_staged_through_a_commit(shop, tmp_path):
    (tmp_path / "ignore").write_text("*.private\n")
    (tmp_path / "config").write_text(f"[core]\nexcludesFile = {tmp_path}/ignore\n")
    shop.git("config", f"includeIf.gitdir:{shop.folder}/.path", tmp_path / "config")
    shop.git("config", "core.splitIndex", "true")
    edit(shop, {"mail/more.py": "", "mail/plan.private": "", "billing/staged.py": ""})
    shop.git("add", "billing/staged.py")
    before = (shop.folder / ".git/index").read_bytes()
    assert b"link" in before
    assert findings(shop, "uninstructed") == [("added", "billing/staged.py"), ("added", "mail/more.py")]
    assert (shop.folder / ".git/index").read_bytes() == before
    shop.call("commit_agreement", message="Mail", paths=["mail"])
    assert (committed(shop), shop.git("status", "--porcelain")) == (["mail/more.py"], "A  billing/staged.py")


def test_code_that_was_committed_by_hand_can_still_be_agreed(shop):
    edit(shop, {"mail/more.py": ""})
    shop.git("add", "-A")
    shop.git("commit", "-m", "By hand")
    assert shop.call("commit_agreement", message="Accept")["absorbed"] == ["mail/more.py"]
    assert findings(shop, "uninstructed") == []


def test_it_refuses_without_git_with_errors_and_during_a_merge(blank):
    propose(blank, "queue")
    with pytest.raises(BadInput, match="git init"):
        blank.call("commit_agreement", message="x")
    head = with_git(blank).git("rev-parse", "HEAD")
    for file, text, reason in (
        (".muniment/scopes/bad.toml", "=", "has errors"),
        (".git/MERGE_HEAD", head, "merge is under way"),
    ):
        blank.write({file: text})
        with pytest.raises(BadInput, match=reason):
            blank.call("commit_agreement", message="x")
        blank.write({file: None})
    assert blank.git("rev-parse", "HEAD") == head


def test_each_worktree_has_its_own_board_and_the_two_merge(shop, tmp_path):
    shop.git("worktree", "add", "-b", "side", tmp_path / "side")
    with closing(ScratchVault(shop.home, tmp_path / "side", {})) as side:
        for vault, name in (side, "cache"), (shop, "queue"):
            propose(vault, name)
            vault.call("commit_agreement", message=f"Propose a {name}")
            assert vault.call("get_map")["totals"]["scopes"] == 4
    shop.git("merge", "--no-edit", "side")
    whole = shop.call("get_map")
    assert (whole["totals"]["scopes"], whole["errors"]) == (5, [])


def test_a_vault_inside_a_repository_commits_only_its_own_folder(home, tmp_path):
    with closing(ScratchVault(home, tmp_path / "shop", SHOP)) as vault:
        with_git(vault, tmp_path)
        (tmp_path / "other.py").touch()
        agreed_shop(vault)
        assert vault.git("status", "--porcelain") == "?? other.py"
        edit(vault, {"mail/more.py": ""})
        assert findings(vault, "uninstructed") == [("added", "mail/more.py")]


def test_odd_file_names_links_and_modes_are_committed_as_git_would(shop):
    (shop.folder / "web/views.py").chmod(0o755)
    (shop.folder / "web/outside").symlink_to("/nowhere")
    shutil.rmtree(shop.folder / "mail")
    shop.write({"mail": "Now a file.\n", "web/ü [*].py": "", os.fsdecode(b"web/caf\xe9.py"): ""})
    shop.catch_up()
    assert shop.call("get_map")["recovery"]["uninstructed"]
    assert "not valid UTF-8" in shop.call("commit_agreement", message="Odd")["left_out"][0]["reason"]
    assert shop.git("status", "--porcelain") == r'?? "web/caf\351.py"'
    shop.git("fsck", "--strict")


def test_the_board_still_works_where_git_cannot_be_read(shop):
    shop.write({".git/index": "damaged"})
    assert findings(shop, "notes") == [("git_unreadable",)]
    build(shop, "queue")
    with pytest.raises(Unavailable, match="git status"):
        shop.call("commit_agreement", message="x")
