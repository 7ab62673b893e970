import json

import pytest

from muniment.shared.errors import NotFound
from tests.support.agents import Agent
from tests.support.repositories import fee

DESK = """import json

GRACE_DAYS = 3


class Base:
    def close(self):
        pass


class Desk(Base):
    def __init__(self):
        self.opened = True

    def lend(self, book, max_days=21):
        # waive_fee was dropped
        return json.dumps(next(book))


class Cards:
    def renew(self):
        pass


class Remote(dict):
    pass
"""


def guide(first="`late_fee` is charged daily.", second="Ask at the desk."):
    return f"# Fees\n\n{first}\n\n# Help\n\n{second}\n"


def findings(vault, **arguments):
    vault.catch_up()
    return vault.call("drift_check", **{"unstated": True, **arguments})["findings"]


def brief(vault, **arguments):
    return [f"{each['kind']} {each['name']} {each['change']}" for each in findings(vault, **arguments)]


MISSING = {
    "`Desk.renew` extends a loan.": "Desk.renew",
    "`Desk.next` bedient einen Leser.": "Desk.next",
    "Call `waive_fee` in `library/desk.py`.": "waive_fee",
    "`MAX_LOANS` de `library/desk.py` es el límite.": "MAX_LOANS",
    "Letters come from `library/letters.py`.": "library/letters.py",
    "See [the code](../library/fines.py).": "library/fines.py",
    "Use `library.desk.open_desk()`.": "library.desk.open_desk",
    "See `library/desk.py#reserve`.": "reserve",
    "See sym://main/library/desk.py#fn:Desk.hold for that.": "Desk.hold",
    "See {py:meth}`library.desk.Desk.hold`.": "library.desk.Desk.hold",
    "## `Desk`\n\n- `.lend()`\n- `.shelve()`": "Desk.shelve",
    "```python\nfrom library.desk import Shelf\n```": "library.desk.Shelf",
}
NOT_DRIFT = [
    "`Desk.close` is inherited, `Desk.opened` is assigned, and `Remote.items` comes from a dependency.",
    "Run `git status` with `PYTHONPATH` set, then open `library/desk.py`.",
    "`library/desk.py` uses `json.dumps`, takes `max_days`, and never calls `os.getcwd()`.",
    "`max_days` in `library/desk.py` is a parameter, and `feed_the_parrot()` is made up.",
    "The build writes `library/version.py`, `mysite/settings.py` is yours, and `library/STEP_NAME.py` is a pattern.",
    "In the separate billing repository, `library/invoices.py` does that.",
    "# Desk\n\n## Removed in 2.0\n\n- `Desk.renew`",
    "# Desk 2 Migration Guide\n\nCall `Desk.renew`.",
    "# ADR 3: Loans\n\n## Context\n\n`Desk.renew` is slow.",
    "`Store.upload` is mixed in, and {func}`json.loads` is not of our module of that name.",
    "```python\nfrom furniture import Desk\n```\n\nTheirs has `Desk.fold`.",
    "```php\nuse Shop\\Parts;\n```",
    "{py:attr}`library.desk.Desk.max_days` is an argument, and `Desk.get_FOO_display()` stands for many.",
    "```js\nimport * as parts from './parts.js'\nparts.addedByPlugin()\n```",
    "- [ ] Send letters\n  - Add `library/letters.py` and `Desk.renew`",
    "```{py:currentmodule} library.desk\n```\n\nYour cache must have:\n\n- `.evict(key)`",
    "Describe each tool in `docs/tools.md`.",
    "```python\nDesk.renew()\n```",
    "---\ndrift: ignore\n---\n`Desk.renew` extends a loan.",
    "---\nstatus: superseded\n---\n`Desk.renew` extends a loan.",
]


@pytest.fixture(scope="module")
def without_history(make_module_vault):
    notes = {f"docs/{number}.md": text for number, text in enumerate([*MISSING, *NOT_DRIFT])}
    others = {
        "plans/desk.md": "Build `Desk.hold`.",
        "setup.py": "",
        "src/Till.php": "<?php\nnamespace Shop;\nclass Till {}\n",
        "src/Parts/Tray.php": "<?php\nnamespace Shop\\Parts;\nclass Tray {}\n",
        "store.rb": "class Store\nend\nmodule Plugin\n  def upload; end\nend\n",
        "docs/parts.js": "export const wheel = 1\n",
        "library/json.py": "X = 1\n",
        "docs/versionhistory.md": "Added `Desk.renew`.",
        "vendor/desk/README.md": "Use `Desk.hold`.",
        "CHANGELOG.md": "Added `Desk.renew`.",
        ".gitignore": "version.py\n",
    }
    found = findings(make_module_vault({"library/desk.py": DESK, **others, **notes}))
    assert all(each["source"] in notes and each["culprit_time"] is None for each in found)
    return {text: [each["name"] for each in found if each["source"] == path] for path, text in notes.items()}


@pytest.mark.parametrize("text", MISSING)
def test_an_explicit_reference_is_missing_without_history(without_history, text):
    assert without_history[text] == [MISSING[text]]


@pytest.mark.parametrize("text", NOT_DRIFT)
def test_this_is_not_drift(without_history, text):
    assert without_history[text] == []


def test_history_says_when_a_name_went_and_what_it_became(repository, open_folder):
    note = "`late_fee` and `waive_all` are in use."
    repository.commit({"fees.py": fee() + "def waive_all():\n    pass\n", "guide.md": note})
    repository.commit({"fees.py": fee("overdue_fee") + "def waive_all():\n    pass\n"})
    dropped = repository.commit({"fees.py": fee("penalty")})
    removed, renamed = findings(open_folder(repository.folder))
    assert (removed["reference"], removed["commit"], removed["culprit_time"]) == (
        "waive_all",
        dropped,
        "2024-01-03T12:00:00Z",
    )
    assert (renamed["reference"], renamed["suggestion"]) == ("late_fee", "penalty")


def test_a_namesake_elsewhere_does_not_hide_a_removal(repository, open_folder):
    note = "Fees\n====\n\n.. module:: shop.fees\n\n.. function:: late_fee(days)\n"
    note += "\nMore\n====\n\nSee `the fee <shop.fees.late_fee>`.\n"
    repository.commit({"shop/fees.py": fee(), "shop/other.py": fee(rate=9), "guide.rst": note})
    repository.commit({"shop/fees.py": "X = 1\n"})
    assert brief(open_folder(repository.folder)) == ["Missing shop.fees.late_fee removed"] * 2


def test_a_name_that_the_code_still_has_from_elsewhere_is_not_missing(repository, open_folder):
    note = "`SafeText`, `markup.SafeText`, `asyncio.timeout`, `Shelf.sort` and `late_fee`."
    vendored = {"shop/markup.py": "class SafeText: ...\n", "shop/asyncio/compat.py": "def timeout(): ...\n"}
    kotlin = {"Shelf.kt": "class Shelf {\n    fun sort() {}\n}\n"}
    repository.commit({**vendored, **kotlin, "desk.py": DESK, "fees.py": fee(), "guide.md": note})
    user = "import asyncio\nfrom markup import SafeText\nasyncio.timeout(late_fee(1))\n"
    extension = {"Shelf.kt": "class Shelf\n", "Sorting.kt": "fun Shelf.sort() { println() }\n"}
    repository.commit({**dict.fromkeys(vendored), **extension, "fees.py": user})
    assert brief(open_folder(repository.folder)) == ["Missing late_fee removed"]


def test_a_string_keeps_a_setting_alive_but_no_function(repository, open_folder):
    code = fee() + "MAIL_HOST = read('MAIL_HOST')\nMAX_TRIES = 3\n"
    repository.commit({"fees.py": code, "guide.md": "`late_fee`, `MAIL_HOST` and `MAX_TRIES`."})
    repository.commit({"fees.py": "TOOLS = ['late_fee']\nMAIL = {'host': read('MAIL_HOST')}\n"})
    assert sorted(brief(open_folder(repository.folder))) == ["Missing MAX_TRIES removed", "Missing late_fee removed"]


def test_a_moved_module_is_one_finding_and_a_member_that_was_never_there_may_be_mixed_in(repository, open_folder):
    note = "`shop.old.fees.late_fee` and `Desk.renew`."
    repository.commit({"shop/old/fees.py": fee(), "shop/old/__init__.py": "", "desk.py": DESK, "guide.md": note})
    repository.commit({"shop/old/fees.py": None, "shop/old/__init__.py": None, "shop/fines.py": fee()})
    assert brief(open_folder(repository.folder)) == ["Missing shop.old.fees.late_fee moved"]


def test_a_plain_name_that_signatures_take_from_a_dependency_is_not_missing(repository, open_folder):
    repository.commit({"api.py": "class Response: ...\nclass Reply: ...\n", "guide.md": "A `Response` or a `Reply`."})
    repository.commit({"api.py": "import httpx\ndef get() -> httpx.Response: ...\n"})
    assert brief(open_folder(repository.folder)) == ["Missing Reply removed"]


def test_a_name_that_several_files_had_is_a_kind_of_file(repository, open_folder):
    files = {"a/scanner.py": fee(), "b/scanner.py": "X = 1\n", "b/lexer.py": "Y = 1\n"}
    repository.commit({**files, "guide.md": "Some have `scanner.py`. See [`lexer.py`](b/lexer.py)."})
    repository.commit(dict.fromkeys(files))
    assert brief(open_folder(repository.folder)) == ["Missing b/lexer.py removed"]


def test_only_a_line_that_once_resolved_is_missing(repository, open_folder):
    repository.commit({"desk.py": DESK, "early.md": "Another library has `late_fee`."})
    repository.commit({"fees.py": fee(), "old.md": guide("`late_fee` is daily.\n\nSo it is.\n\n`Cards.renew` too.")})
    repository.commit({"fees.py": "X = 1\n", "desk.py": DESK.replace("def renew", "def block").replace("pass", "1")})
    edited = guide("`late_fee` is daily.\n\nReally.\n\n`Cards.renew` wurde entfernt.")
    repository.commit({"old.md": edited, "new.md": "Our framework brings `late_fee`."})
    assert [(each["source"], each["name"]) for each in findings(open_folder(repository.folder))] == [
        ("old.md", "late_fee")
    ]


def test_a_section_is_stale_until_that_very_section_is_edited(repository, open_folder):
    repository.commit({"fees.py": fee(), "guide.md": guide()})
    culprit = repository.commit({"fees.py": fee(rate=3)})
    repository.commit({"guide.md": guide(first="`late_fee` is\ncharged  daily.", second="Phone us.")})
    vault = open_folder(repository.folder)
    [stale] = findings(vault)
    assert (stale["kind"], stale["lines"], stale["commit"]) == ("Stale", "3-3", culprit)
    assert (stale["note_time"], stale["note_dated_by"]) == ("2024-01-01T12:00:00Z", "git")
    vault.write({"guide.md": guide("`late_fee` is 3 a day.")})
    assert brief(vault) == []


def test_reformatting_moving_and_undoing_are_not_drift(repository, open_folder):
    repository.commit({"fees.py": fee(), "guide.md": guide()})
    repository.commit({"fees.py": fee(rate=3)})
    repository.commit({"fees.py": None, "money.py": fee().replace(" * ", "*") + "# Done.\n"})
    assert brief(open_folder(repository.folder)) == []


def test_moving_or_copying_a_note_does_not_make_it_fresh(repository, open_folder):
    repository.commit({"fees.py": fee(), "guide.md": guide()})
    repository.commit({"fees.py": fee(rate=3)})
    repository.commit({"guide.md": None, "docs/fees.md": guide(second="Phone us.")})
    repository.commit({"copy.md": guide()})
    assert [each["source"] for each in findings(open_folder(repository.folder))] == ["docs/fees.md"]


def test_a_note_written_later_on_another_branch_has_not_seen_the_change(repository, open_folder):
    repository.commit({"fees.py": fee()})
    repository.git("switch", "-qc", "side")
    repository.commit({"fees.py": fee(rate=3)})
    repository.git("switch", "-q", "main")
    repository.commit({"guide.md": guide()})
    repository.git("merge", "-q", "side", "-m", "Merge")
    assert brief(open_folder(repository.folder)) == ["Stale late_fee body"]


def test_signatures_rank_above_bodies_and_a_constructor_speaks_for_its_class(repository, open_folder):
    desk = "class Desk:\n    def __init__(self{}):\n        pass\n"
    repository.commit({"a.py": fee() + desk.format(""), "guide.md": guide(second="Make a `Desk`.")})
    repository.commit({"a.py": fee(rate=3) + desk.format(", clerk")})
    assert brief(open_folder(repository.folder)) == ["Stale Desk signature", "Stale late_fee body"]


def test_a_note_outside_git_is_dated_by_what_it_says_or_by_its_indexing(repository, open_folder):
    repository.commit({"fees.py": fee()})
    repository.commit({})
    repository.commit({"fees.py": fee(rate=3)})
    vault = open_folder(repository.folder)
    vault.write({"a.md": "---\ndate: 2024-01-01\n---\n" + guide(), "2024-01-02-b.md": guide(), "c.md": guide()})
    assert {each["source"]: each["note_dated_by"] for each in findings(vault)} == {
        "a.md": "frontmatter",
        "2024-01-02-b.md": "file name",
    }
    vault.write({"fees.py": fee(rate=4)})
    repository.git("commit", "-qam", "Dated long before the note was indexed")
    assert [each["note_dated_by"] for each in findings(vault, source="c.md")] == ["first indexed"]


def test_without_git_the_order_of_edits_decides(make_vault):
    vault = make_vault({"fees.py": fee(), "guide.md": guide()})
    vault.write({"fees.py": fee(rate=3)})
    assert brief(vault) == ["Stale late_fee body"]
    vault.write({"guide.md": guide("`late_fee` is 3 a day.")})
    assert brief(vault) == []
    vault.write({"fees.py": "X = 1\n"})
    assert brief(vault) == ["Missing late_fee removed"]


def test_an_acceptance_is_signed_and_holds_until_the_next_change(repository, open_folder):
    repository.commit({"fees.py": fee(), "guide.md": guide()})
    vault = open_folder(repository.folder)
    vault.write({"fees.py": fee(parameters="days, cap")})
    vault.catch_up()
    [action] = vault.call("drift_accept", source="guide.md", reference="late_fee")["actions"]
    assert vault.call("aingle_dag_action", hash=action)["payload_type"] == "drift.acceptance"
    repository.commit({})
    assert (brief(vault), vault.call("drift_check")["totals"]["accepted"]) == ([], 1)
    with pytest.raises(NotFound):
        vault.call("drift_accept", source="guide.md")
    vault.write({"fees.py": fee(parameters="days, cap", rate=3)})
    assert brief(vault) == ["Stale late_fee signature"]
    assert "Accepted 1 finding" in vault.run("drift", "accept", "guide.md", "late_fee").stdout
    vault.run("verify")


def test_the_gate_works_in_a_fresh_clone_and_can_keep_to_what_is_new(repository, home):
    code = {"fees.py": fee(), "old.py": fee("old_fee", rate=7), "desk.py": DESK}
    repository.commit({**code, "guide.md": guide(second="`old_fee` and `Desk.renew` and `Desk.opened`.")})
    base = repository.commit({"old.py": fee("old_fee", rate=8)})
    repository.commit({"fees.py": fee(rate=3), "new.md": "`Desk.hold`", "desk.py": DESK.replace("opened", "is_open")})

    def run(*words):
        return home.run("drift", "--unstated", *words, cwd=repository.folder, check=False)

    whole = run()
    assert (whole.returncode, whole.stdout.splitlines()[-1]) == (
        1,
        "3 missing, 2 stale. Checked 2 notes and skipped 0.",
    )
    new = json.loads(run("--since", base, "--json").stdout)["findings"]
    assert [each["name"] for each in new] == ["Desk.opened", "Desk.hold", "late_fee"]
    assert run("--since", "HEAD").returncode == 0
    sarif = run("--format", "sarif", "--path", "new.md", "--fail-on", "never")
    [result] = json.loads(sarif.stdout)["runs"][0]["results"]
    location = {"artifactLocation": {"uri": "new.md"}, "region": {"startLine": 1, "endLine": 1}}
    assert (sarif.returncode, result["ruleId"], result["locations"]) == (0, "Missing", [{"physicalLocation": location}])
    assert "no commit 'nowhere'" in run("--since", "nowhere").stderr
    assert "not a vault yet" in home.run("status", cwd=repository.folder, check=False).stderr


def test_a_hidden_folder_shows_in_no_history_drift_or_review(repository, open_folder):
    secret = "class Vault:\n    def unlock(self):\n        return {}\n" + fee("secret_fee", rate=7)
    note = "`Vault.unlock`, `Vault.lock`, `secret_fee` and `late_fee`."
    repository.commit({"classified/a.py": secret.format(1), "classified/b.py": fee(), "guide.md": note})
    repository.commit({"classified/a.py": secret.format(2), "classified/b.py": None, "fees.py": fee()})
    vault = open_folder(repository.folder)
    vault.write({"classified/a.py": secret.format(2).replace("secret_fee", "other_fee")})
    calls = [("drift_check", {}), ("code_review", {"base": "HEAD~1"})]
    calls += [("code_history", {"target": name}) for name in ("late_fee", "secret_fee")]
    vault.catch_up()
    agent = Agent(vault.listen(), vault.token(excluded_folders=["classified"]))
    for tool, arguments in calls:
        assert "classified" in vault.text(tool, **arguments)
        assert "classified" not in json.dumps(agent.call(tool, **arguments))


def test_annotations_alone_are_history_but_not_drift(repository, open_folder):
    bare = "class Desk:\n    limit = 3\n    def __init__(self, clerk=None):\n        self.open = {clerk: 1}\n"
    typed = bare.replace("limit =", "limit: int =").replace("clerk=None)", "clerk: 'str | None' = None) -> None")
    repository.commit({"a.py": bare + fee(), "guide.md": guide(second="Make a `Desk`, and see `Desk.limit`.")})
    repository.commit({"a.py": typed.replace("open =", "open: dict[str, int] =") + fee(parameters="days: int")})
    vault = open_folder(repository.folder)
    assert brief(vault) == []
    assert vault.call("code_history", target="late_fee")["events"][-1]["detail"] == "annotations"
    assert "def late_fee(days: int)" in vault.text("code_find_symbol", name="late_fee")
    review = vault.call("code_review", base="HEAD~1")
    assert ({each["change"] for each in review["changed"]}, review["docs"]) == ({"annotations"}, [])
    vault.write({"a.py": bare + fee(parameters="days: float", rate=3)})
    assert brief(vault) == ["Stale late_fee body"]


def test_a_name_that_working_code_still_uses_is_not_missing(repository, open_folder):
    code = {"fees.py": fee() + fee("old_fee", rate=7), "make.sh": "echo\n", "examples/a.py": fee("my_fee", rate=9)}
    repository.commit({**code, "guide.md": "`late_fee`, `old_fee`, `my_fee` and `make.sh`."})
    users = {"desk.py": "def due(plan):\n    return plan.late_fee(1)\n", "jobs.py": "from fees import old_fee\n"}
    repository.commit({**dict.fromkeys(code), **users, "fees.py": "def build():\n    return open('make.sh', 'w')\n"})
    vault = open_folder(repository.folder)
    assert sorted(brief(vault)) == ["Missing late_fee removed", "Missing old_fee removed"]
    repository.commit({})
    assert brief(vault) == ["Missing old_fee removed"]
    vault.write({"desk.py": "# No more late_fee.\n"})
    assert sorted(brief(vault)) == ["Missing late_fee removed", "Missing old_fee removed"]


def test_code_that_left_for_another_package_is_not_missing_where_its_remover_kept_it(repository, open_folder):
    repository.commit({"fees.py": fee(), "a.md": "# A\n\n`late_fee` is daily.\n", "b.md": "`late_fee` is ours.\n"})
    repository.commit({"fees.py": None, "a.md": "# A\n\n`late_fee` is daily.\n\nInstall it apart.\n"})
    assert [each["source"] for each in findings(open_folder(repository.folder))] == ["b.md"]


def test_a_member_that_a_new_base_may_provide_is_not_missing(repository, open_folder):
    lend, renew = "    def lend_all(self):\n        return 1\n", "    def renew_all(self):\n        return [2]\n"
    note = "`Desk.lend_all` lends, as `lend_all` says.\n\n`Cards.renew_all` renews.\n"
    cards = "class Cards(base.Cards):\n    size = 1\n"
    repository.commit({"desk.py": f"import base\nclass Desk:\n{lend}{cards}{renew}", "a.md": note})
    repository.commit({"desk.py": f"import base\nclass Desk(base.Desk):\n    pass\n{cards}"})
    assert brief(open_folder(repository.folder)) == ["Missing Cards.renew_all removed"]


def test_a_package_is_not_a_class_that_had_its_name(repository, open_folder):
    project = {"Shop.LateFees/Shop.LateFees.csproj": "<Project />", "a.md": "Install `Shop.LateFees`.\n"}
    repository.commit({**project, "Shop.LateFees/Fees.cs": "namespace Shop;\npublic class LateFees { int days; }\n"})
    repository.commit({"Shop.LateFees/Fees.cs": "namespace Shop;\npublic class Fines { void Pay() {} }\n"})
    assert brief(open_folder(repository.folder)) == []


def test_findings_follow_saves_to_files_that_a_note_reaches_only_through_others(make_vault):
    sample = "```python\nfrom shop import open_desk\nopen_desk().lend(1)\n```"
    files = {
        "shop/__init__.py": "from shop.desk import open_desk\n",
        "shop/root.py": "class Root:\n    def close(self): ...\n",
        "shop/base.py": "from shop.root import Root\nclass Base(Root): ...\n",
        "shop/desk.py": "from shop.base import Base\nclass Desk(Base):\n    def lend(self, book): ...\n"
        "def open_desk() -> Desk: ...\n",
        "a.md": "`Desk.close` ends the day.",
        "b.md": sample,
        "c.md": "See `shop/till.py`.",
    }
    vault = make_vault(files)
    saves = [
        ({}, ["c.md"]),
        ({"shop/base.py": "class Base: ...\n"}, ["a.md", "c.md"]),
        ({"shop/till.py": "X = 1\n"}, ["a.md"]),
        ({"shop/desk.py": files["shop/desk.py"].replace("book", "book, card")}, ["a.md", "b.md"]),
        ({"shop/base.py": files["shop/base.py"], "shop/desk.py": files["shop/desk.py"]}, []),
        ({"shop/__init__.py": "X = 1\n"}, ["b.md"]),
        ({"b.md": "Nothing.", "a.md": "`Desk.shut` ends the day."}, ["a.md"]),
    ]
    for save, expected in saves:
        vault.write(save)
        assert sorted(each["source"] for each in findings(vault, unstated=False)) == expected
