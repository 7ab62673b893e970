import json

import pytest

from muniment.shared.errors import BadInput
from tests.support.repositories import ScratchRepository, fee
from tests.support.vaults import ScratchHome, eventually


def story(vault, target):
    events = vault.call("code_history", target=target)["events"]
    return [" ".join(filter(None, (e["change"], e.get("detail"), e.get("subject")))) for e in events]


def test_a_fresh_clone_has_its_history_through_renames_and_moves(repository, open_folder):
    first = repository.commit({"fees.py": fee()}, "Start")
    repository.commit({"fees.py": fee(rate=3)}, "Raise")
    repository.commit({"fees.py": "# Fees.\n\n" + fee(rate=3).replace("days * 3", "days*3")}, "Reformat")
    repository.commit({"fees.py": fee("overdue_fee", rate=3)}, "Rename")
    repository.commit({"fees.py": None, "desk/money.py": fee("overdue_fee", rate=3)}, "Move")
    last = repository.commit({"desk/money.py": fee("overdue_fee", "days, cap", 3)}, "Cap")
    vault = open_folder(repository.folder)

    assert story(vault, "overdue_fee") == [
        "defined Start",
        "changed body Raise",
        "changed renamed Rename",
        "changed moved Move",
        "changed signature Cap",
    ]
    events = vault.call("code_history", target="overdue_fee")["events"]
    assert (events[0]["commit"], events[0]["timestamp"], events[-1]["commit"]) == (first, "2024-01-01T12:00:00Z", last)
    assert all(event["imported"] for event in events)
    assert all(vault.call("aingle_dag_action", hash=event["provenance_anchor"])["signed"] for event in events)
    assert story(vault, "late_fee")[-1] == "removed renamed Rename"
    assert [each["subject"] for each in vault.call("code_impact", target="overdue_fee")["history"]] == [
        "Rename",
        "Move",
        "Cap",
    ]
    assert "changed (signature)" in vault.run("history", "overdue_fee").stdout
    vault.run("verify")


def test_a_removal_or_move_that_was_seen_and_then_committed_is_told_once(repository, open_folder):
    repository.commit({"fees.py": fee(), "old.py": "def stay():\n    return 1\n"}, "Add")
    vault = open_folder(repository.folder)
    vault.write({"fees.py": None, "old.py": None, "new.py": "def stay():\n    return 1\n"})
    vault.catch_up()
    repository.commit({}, "Tidy")
    vault.catch_up()
    assert story(vault, "late_fee") == ["defined Add", "removed Tidy"]
    assert story(vault, "sym://main/old.py#fn:stay") == ["defined Add", "removed moved Tidy"]


def test_a_removed_symbol_keeps_its_history(repository, open_folder):
    repository.commit({"a.py": "X = 1\n"})
    repository.commit({"fees.py": fee()}, "Add")
    repository.commit({"fees.py": None}, "Drop")
    vault = open_folder(repository.folder)
    for target in "late_fee", "sym://main/fees.py#fn:late_fee", "fees.py":
        assert story(vault, target) == ["defined Add", "removed Drop"]
    assert story(vault, "never_was") == []


def test_a_merge_credits_the_commit_that_made_the_change(repository, open_folder):
    repository.commit({"fees.py": fee(), "a.py": "X = 1\n"}, "Start")
    repository.git("switch", "-qc", "side")
    repository.commit({"fees.py": fee(rate=5)}, "Raise")
    repository.git("switch", "-q", "main")
    repository.commit({"a.py": "X = 2\n"})
    repository.git("merge", "-q", "side", "-m", "Merge")
    assert story(open_folder(repository.folder), "late_fee") == ["defined Start", "changed body Raise"]


def test_switching_branches_back_and_forth_leaves_no_trace(repository, open_folder):
    repository.commit({"fees.py": fee()}, "Start")
    repository.git("switch", "-qc", "side")
    repository.commit({"fees.py": fee(rate=5)}, "Raise")
    vault = open_folder(repository.folder)
    for branch in ["main", "side"] * 2 + ["main"]:
        repository.git("switch", "-q", branch)
        vault.catch_up()
    assert story(vault, "late_fee") == ["defined Start"]


def test_an_edit_is_listed_at_once_and_gets_its_commit_later(repository, open_folder):
    repository.commit({"fees.py": fee()}, "Start")
    vault = open_folder(repository.folder, serve=True)
    vault.write({"fees.py": fee(rate=9)})
    vault.catch_up()
    assert story(vault, "late_fee") == ["defined Start", "changed body"]
    repository.commit({}, "Raise")
    assert eventually(lambda: story(vault, "late_fee") == ["defined Start", "changed body Raise"])


def test_without_git_history_starts_at_the_first_index_and_says_so(make_vault):
    vault = make_vault({"fees.py": fee()})
    for files in {"fees.py": fee(rate=3)}, {"fees.py": None, "money.py": fee(rate=3)}, {"money.py": "X = 1\n"}:
        vault.write(files)
        vault.catch_up()
    assert story(vault, "late_fee") == ["defined or earlier", "changed body", "changed moved", "removed"]
    assert "No git history" in vault.call("code_history", target="late_fee")["limits"][0]


def test_a_shallow_clone_says_where_it_starts_until_it_is_deepened(repository, open_folder, tmp_path):
    for rate in range(3):
        repository.commit({"fees.py": fee(rate=rate)}, f"Rate {rate}")
    repository.git("clone", "-q", "--depth", 2, repository.folder.as_uri(), tmp_path / "clone")
    vault = open_folder(tmp_path / "clone")
    assert story(vault, "late_fee") == ["defined or earlier Rate 1", "changed body Rate 2"]
    assert "shallow" in vault.call("code_history", target="late_fee")["limits"][0]
    repository.git("-C", tmp_path / "clone", "fetch", "-q", "--unshallow")
    assert story(vault, "late_fee") == ["defined Rate 0", "changed body Rate 1", "changed body Rate 2"]


def test_the_depth_is_a_setting_and_is_stated(repository, tmp_path):
    for rate in range(4):
        repository.commit({"fees.py": fee(rate=rate)}, f"Rate {rate}")
    home = ScratchHome(tmp_path / "home", history_depth=2)
    with home.connect():
        home.run("index", "--skip-vectors", cwd=repository.folder)
        answer = json.loads(home.run("history", "late_fee", "--json", cwd=repository.folder).stdout)
    assert [event["subject"] for event in answer["events"]] == ["Rate 1", "Rate 2", "Rate 3"]
    assert "newest 2 commits" in answer["limits"][0]


def test_a_missing_object_gives_a_partial_answer_that_says_so(repository, open_folder):
    for rate in range(4):  # Workers remember the blobs that other tests have shown them.
        repository.commit({"fees.py": fee(rate=f"{rate}.404")}, f"Rate {rate}")
    blob = repository.git("rev-parse", "HEAD~2:fees.py")
    (repository.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    vault = open_folder(repository.folder)
    assert story(vault, "late_fee")[-1] == "changed body Rate 3"
    assert "only in part" in vault.call("code_history", target="late_fee")["limits"][0]


def test_an_empty_repository_has_the_history_of_its_log(repository, open_folder):
    (repository.folder / "fees.py").write_text(fee())
    assert story(open_folder(repository.folder), "late_fee") == ["defined or earlier"]


def test_what_the_rules_leave_out_does_not_come_in_through_history(repository, open_folder):
    repository.commit({"a.py": "X = 1\n"})
    paths = {"_inbox/x.py": "in_inbox", "node_modules/x.py": "installed", "private/x.py": "ignored_later"}
    repository.commit({path: fee(name) for path, name in paths.items()})
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5"
    repository.commit({**dict.fromkeys(paths), "a.py": "X = 2\n"}, f"Use {token}")
    vault = open_folder(repository.folder)
    assert [bool(story(vault, name)) for name in paths.values()] == [False, False, True]
    assert token not in vault.text("code_history", target="X")
    vault.write({".gitignore": "private/\n"})
    vault.catch_up()
    assert story(vault, "ignored_later") == []


def test_a_vault_in_a_subfolder_and_a_repository_inside_it_each_have_history(repository, open_folder):
    repository.commit({"app/fees.py": fee(), "other/fees.py": fee("outside")}, "Start")
    repository.commit({"app/fees.py": fee(rate=3), "other/fees.py": None}, "Raise")
    inner = ScratchRepository(repository.folder / "app/tool")
    inner.commit({"t.py": fee("inner")}, "Inner")
    inner.commit({"t.py": fee("inner", rate=7)}, "Tune")
    vault = open_folder(repository.folder / "app")
    assert story(vault, "late_fee") == ["defined Start", "changed body Raise"]
    assert story(vault, "inner") == ["defined Inner", "changed body Tune"]
    assert story(vault, "outside") == []


def test_an_ambiguous_removed_name_asks_for_an_id(repository, open_folder):
    repository.commit({"a.py": "class A:\n    def go(self): ...\nclass B:\n    def go(self): ...\n"})
    repository.commit({"a.py": "class A: ...\nclass B: ...\n"})
    with pytest.raises(BadInput, match="Several removed"):
        story(open_folder(repository.folder), "go")


def test_nothing_that_the_repository_configures_is_run(repository, open_folder, tmp_path):
    repository.commit({"fees.py": fee(), ".gitattributes": "*.py filter=x diff=x\n"})
    repository.commit({"fees.py": fee(rate=3)})
    for setting in "core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv":
        repository.git("config", setting, f"touch {tmp_path}/ran")
    vault = open_folder(repository.folder)
    assert vault.call("code_review", base="HEAD~1")["changed"]
    assert not (tmp_path / "ran").exists()
