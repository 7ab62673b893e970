"""What a team does with findings: skip notes, fix, accept, and run the gates in awkward checkouts."""

import json

import pytest

from muniment.shared.errors import BadInput
from tests.support.boards import SHOP, agreed_shop, findings, with_git
from tests.support.repositories import fee

NOTE = "# Fees\n\n`late_fee` is charged daily.\n"


def sources(vault):
    vault.catch_up()
    return sorted(each["source"] for each in vault.call("drift_check")["findings"])


def test_notes_are_skipped_by_globs_that_the_vault_can_change(repository, open_folder):
    notes = ["CHANGELOG.md", "plans/a.md", "docs/history.md", "docs/query-plans.md", "adr/LICENSE.md"]
    repository.commit({"fees.py": fee(), **dict.fromkeys(notes, NOTE), "plans/b.md": f"---\ndrift: check\n---\n{NOTE}"})
    vault = open_folder(repository.folder)
    governing = [each["source"] for each in vault.call("code_impact", target="late_fee")["decisions"]]
    assert "plans/a.md" in governing and "adr/LICENSE.md" not in governing
    vault.write({"fees.py": "X = 1\n"})
    assert sources(vault) == ["docs/history.md", "docs/query-plans.md", "plans/b.md"]
    assert vault.call("drift_check")["totals"]["skipped"] == 3
    vault.write({".muniment-notes.toml": '\ufeffplans = ["!plans/a.md", "Query-*"]\r\n'})
    assert sources(vault) == ["docs/history.md", "plans/a.md", "plans/b.md"]
    assert (
        "Drift skips it, as it matches `query-*`, a glob of `plans`" in vault.run("why", "docs/query-plans.md").stdout
    )
    assert "CHANGELOG.md is skipped, as it matches `*changelog*`" in vault.run("drift", "--skipped").stdout
    vault.write({".muniment-notes.toml": 'plan = ["a.md"]\n'})
    with pytest.raises(BadInput, match="it has `plan`"):
        sources(vault)


def test_a_fix_follows_what_history_proves_and_changes_nothing_else(repository, open_folder):
    desk = "class Desk:\n    def renew(self):\n        return 14\n\n    def hold_book(self):\n        return 1\n"
    note = (
        "\ufeff# Café\r\n\r\n`Desk.renew()` lets you renew, and `late_fee` or `shop.fees.late_fee` is due.  \r\n"
        "See [the code](../shop/fees.py), `shop/fees.py` and `Desk.hold_book`.\r\n\r\n"
        "```python\r\nfrom shop.fees import late_fee\r\nlate_fee(2)  # late_fee\r\n```"
    )
    repository.commit({"shop/__init__.py": "", "shop/fees.py": fee(), "shop/desk.py": desk, "docs/a.md": note})
    changed = desk.replace("renew", "extend").replace("hold_book", "hold_books").replace("1\n", "2\n")
    repository.commit({"shop/fees.py": None, "shop/money.py": fee("penalty"), "shop/desk.py": changed})
    vault, file = open_folder(repository.folder), repository.folder / "docs/a.md"
    unconfirmed = vault.run("drift", "--fix", check=False)
    assert (unconfirmed.returncode, file.read_bytes()) == (1, note.encode())
    assert "+from shop.money import penalty" in unconfirmed.stdout
    with pytest.raises(BadInput, match="changed since"):
        vault.call("drift_fix", confirmed="another diff")
    file.chmod(0o664)
    vault.run("drift", "--fix", "--yes")
    assert file.stat().st_mode & 0o777 == 0o664
    fixed = note.replace("Desk.renew", "Desk.extend").replace("fees", "money").replace("late_fee", "penalty", 4)
    assert file.read_bytes() == fixed.encode()


@pytest.mark.parametrize("name", ["fine", "overdue_penalty"])
def test_a_fix_keeps_hard_links(repository, open_folder, tmp_path, name):
    repository.commit({"fees.py": fee(), "a.md": NOTE})
    repository.commit({"fees.py": fee(name)})
    (other := tmp_path / "other.md").hardlink_to(repository.folder / "a.md")
    open_folder(repository.folder).run("drift", "--fix", "--yes")
    assert other.samefile(repository.folder / "a.md")
    assert other.read_text() == NOTE.replace("late_fee", name)


def test_an_acceptance_outlives_an_amend_and_reaches_a_shallow_clone(repository, open_folder, home, tmp_path):
    desk = "class Desk:\n    def lend(self): ...\n"
    repository.commit({"app/desk.py": f"{desk}    def renew(self): ...\n", "app/my notes/a.md": "`Desk.renew` helps."})
    vault = open_folder(repository.folder / "app")
    vault.write({"desk.py": desk})
    [run] = json.loads(vault.run("drift", "--format", "sarif", check=False).stdout)["runs"]
    [result] = run["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "app/my%20notes/a.md"}
    assert "muniment drift accept 'my notes/a.md' Desk.renew" in result["message"]["text"]
    assert list(result["partialFingerprints"]) == ["primaryLocationLineHash"]
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    vault.call("drift_accept", source="my notes")
    repository.commit({})
    repository.git("commit", "--amend", "-qm", "Drop renew")
    assert sources(vault) == []

    def passes_in_ci(name):
        repository.git("clone", "-q", "--depth", "1", f"file://{repository.folder}", tmp_path / name)
        return home.run("drift", cwd=tmp_path / name / "app", check=False).returncode == 0

    assert not passes_in_ci("first")
    vault.run("drift", "accept", "--all", "--shared")
    repository.commit({})
    assert passes_in_ci("second")
    vault.write({".muniment-accepted": "<<<<<<< HEAD\n"})
    with pytest.raises(BadInput, match="finish its merge"):
        sources(vault)


@pytest.mark.parametrize("pattern", [["--sparse-index", "web"], ["--no-cone", "/*", "!invoices.py"]])
def test_a_sparse_checkout_raises_no_alarm(make_vault, pattern):
    note = "`billing.invoices.total()` is in `billing/invoices.py`."
    vault = agreed_shop(with_git(make_vault({**SHOP, "billing/tax.py": "RATE = 1\n", "README.md": note})))
    vault.git("sparse-checkout", "set", *pattern, *[".muniment"] * ("web" in pattern))
    vault.catch_up()
    assert vault.call("drift_check")["findings"] == []
    assert vault.call("code_review")["changed"] == []
    assert (findings(vault, "drift"), findings(vault, "errors")) == ([], [])
    assert ("sparse_checkout",) in findings(vault, "notes")


def test_a_file_under_a_filter_is_not_taken_for_changed(repository, open_folder):
    for step in "clean", "smudge":
        repository.git("config", f"filter.turn.{step}", "tr a-zA-Z n-za-mN-ZA-M")
    repository.commit({".gitattributes": "fees.py filter=turn\n", "fees.py": fee(), "guide.md": NOTE})
    vault = open_folder(repository.folder)
    review = vault.call("code_review")
    assert (review["changed"], sources(vault)) == ([], [])
    assert "fees.py" in review["limits"][0]
