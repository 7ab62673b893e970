"""A person reads a vault of two roots while it changes: finding, citations, guesses, cuts, and the Review page."""

import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from muniment.shared.errors import BadInput, NotFound
from tests.support.boards import edit, with_git
from tests.support.memory import Owner
from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchHome

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
FEES = f'''from typing import overload

TOKEN = "{SECRET}"

@overload
def round_up(amount: int) -> int: ...
@overload
def round_up(amount: float) -> float: ...
def round_up(amount):
    return amount

def late_fee(days):
    return round_up(days)  # <b>Per day</b>

def waive():
    pass
'''
GUIDE = """---
tags: [desk]
---
# Guide

See [[README|the start]], [the fees](../fees.py), [nothing](gone.md) and [the web](https://example.com/).

<script>alert(1)</script> [run](javascript:alert(1)) ![a cat](https://example.com/cat.png)

## Table

| Day | Fee |
|---|---|
| 1 | **two** |

```python
def fee(): ...
```
"""
CELLS = [("markdown", "# Takings"), ("markdown", "Overdue takings peak in January.")]
NOTEBOOK = {"nbformat": 4, "metadata": {}, "cells": [{"cell_type": kind, "source": text} for kind, text in CELLS]}
FILES = {
    "README.md": "# Desk\n\nThe kiosk opens at nine. `waive_all()` forgives everyone.\n",
    "fees.py": FEES,
    "pardon.py": "def waive_all():\n    pass\n",
    "day.py": "from fees import late_fee\n\ndef run():\n    late_fee(1)\n\ndef morning():\n    run()\n",
    "night.py": "from fees import late_fee\n\ndef run():\n    late_fee(2)\n\ndef evening():\n    run()\n",
    "api.py": (
        "from flask import Flask\nfrom fees import late_fee\n\napp = Flask(__name__)\n\n"
        '@app.get("/loans/<id>/fee")\ndef show(id):\n    return late_fee(id)\n\n'
        'app.add_url_rule("/fee", view_func=late_fee)\n'
    ),
    "test_api.py": 'from api import app\n\ndef test_show():\n    app.test_client().get("/loans/1/fee")\n',
    "test_fees.py": "from fees import waive\n" + "".join(f"\ndef test_{n}():\n    waive()\n" for n in range(130)),
    "jobs.yaml": "nightly: late_fee\n",
    "docs/guide.md": GUIDE,
    "docs/manual.rst": "======\nManual\n======\n\nPay ``promptly``.\n\n.. code-block:: python\n\n   def pay(): ...\n",
    "docs/adr/0001-fees.md": "# Fees are daily\n\nStatus: accepted\n\n`late_fee()` counts whole days.\n",
    "takings.ipynb": json.dumps(NOTEBOOK),
}
WIKI = {"README.md": "# Wiki\n\nThe kiosk closes at five. `waive_all()` is for holidays.\n"}
LATE_FEE = "sym://main/fees.py#fn:late_fee"


@pytest.fixture(scope="module")
def vault(make_module_vault, tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), max_answer_bytes=8000)  # Memory belongs to a whole home.
    vault = make_module_vault(FILES, home=home, serve=True, history=True)
    wiki = tmp_path_factory.mktemp("roots") / "wiki"
    wiki.mkdir()
    ScratchRepository(wiki).commit(WIKI)
    vault.call("source_add", folder=str(wiki))
    with_git(vault).catch_up()
    vault.owner = Owner(vault.call)
    return vault


@pytest.fixture
def change(vault):
    """Edits files, and puts them back after the test."""
    changed = set()
    yield lambda files: (changed.update(files), edit(vault, files))
    edit(vault, {path: FILES.get(path) for path in changed})


@pytest.fixture
def visit(vault, open_app):
    page = open_app(vault)

    def visit(name, **parameters):
        page.goto(f"{page.url.partition('#')[0]}#/{name}?{urlencode(parameters)}")
        expect(page.locator(f".{name}-page")).to_be_visible()
        return page

    return visit


def listed(page, title):
    return page.locator(f'section[data-key="{title}"]')


def test_a_page_follows_an_edit_and_keeps_the_persons_place(visit, change):
    page = visit("symbol", q="sym://main/fees.py#fn:waive")
    listed(page, "Callers").locator("summary").click()
    page.get_by_placeholder("Find a symbol").fill("half typ")
    reading = listed(page, "Callers").locator("article", has_text="test_50")
    reading.scroll_into_view_if_needed()
    before = reading.bounding_box()["y"]
    page.get_by_role("button", name="Editor").click()
    page.get_by_label("Folder of wiki").fill("/half/typ")
    change({"clerk.py": "from fees import waive\n\ndef forgive():\n    waive()\n"})
    expect(listed(page, "Callers").locator("article").first).to_contain_text("forgive")
    assert reading.bounding_box()["y"] == pytest.approx(before, abs=2)
    expect(page.get_by_placeholder("Find a symbol")).to_have_value("half typ")
    expect(page.get_by_label("Folder of wiki")).to_have_value("/half/typ")


def test_ask_and_notes_follow_the_vault_and_tell_two_readmes_apart(visit, change):
    page = visit("ask", q="kiosk", **{"in": "notes"})
    expect(page.locator(".passage .citation", has_text="README.md")).to_have_count(2)
    change({"README.md": "# Desk\n\nThe kiosk opens at ten.\n"})
    expect(page.locator(".passage", has_text="main › README.md")).to_contain_text("at ten")
    page.get_by_role("link", name="wiki › README.md").click()
    expect(page.locator(".rendered")).to_contain_text("closes at five")
    page.get_by_role("link", name="Links").click()
    expect(page.locator(".star.picked")).to_have_attribute("aria-label", "Wiki")
    expect(page.locator('.star[aria-label="Desk"]')).to_have_count(1)
    change({"hours.md": "# Hours\n\n[[wiki/README]]\n"})
    expect(listed(page, "Linked from")).to_contain_text("Hours")
    expect(page.locator('.star[aria-label="Hours"]')).to_have_count(1)


def test_an_agent_is_given_names_that_lead_back_to_the_same_note(vault):
    assert vault.call("aingle_backlinks", note="guide")["outgoing"] == ["sym://main/README.md"]
    assert "sym://wiki/README.md" in vault.call("aingle_vault_map", list="orphans")["listed"]


def test_failed_embedding_is_not_up_to_date(make_vault, open_app, tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), embed_model=tmp_path_factory.mktemp("no-model"))
    page = open_app(make_vault({"a.md": "# A\n\nWords.\n"}, home=home, serve=True, vectors=True))
    expect(page.locator(".vault")).to_contain_text("Embedding failed")
    expect(page.locator(".vault .dot.good")).to_have_count(0)


def test_callers_are_wired_by_id_and_imports_are_no_calls(visit):
    page = visit("symbol", q="late_fee")
    for caller, file in ("morning", "day.py"), ("evening", "night.py"):
        wire = page.locator(f'.wire[data-from$="#fn:{caller}"]')
        expect(wire).to_have_attribute("data-to", f"sym://main/{file}#fn:run")
    expect(listed(page, "Imported by").locator("article")).to_have_count(2)
    expect(page.locator('.wire[data-from="sym://main/day.py"]')).to_have_count(0)
    expect(page.locator(".figures")).to_contain_text("6callers")
    expect(listed(page, "Callers").locator("article", has_text="morning")).to_contain_text(
        re.compile("2 steps.*main › day.py:7.*through run")
    )
    expect(listed(page, "Callers").locator("article", has_text="test_show")).to_contain_text("by a framework")
    expect(listed(page, "Other uses")).to_contain_text("registers")
    expect(listed(page, "Entry points")).to_contain_text("GET /loans/")
    expect(listed(page, "Mentions")).to_contain_text("nightly: late_fee")


def test_an_overload_has_its_functions_callers_and_a_file_its_functions_decisions(visit):
    for key in "fn:round_up", "fn:round_up@2", "fn:round_up@3":
        page = visit("symbol", q=f"sym://main/fees.py#{key}")
        expect(listed(page, "Callers").locator("article").first).to_contain_text("late_fee")
    visit("symbol", q="fees.py")
    expect(listed(page, "Decisions")).to_contain_text(re.compile("Fees are daily.*accepted.*Names late_fee"))


def test_a_note_that_is_only_near_in_meaning_is_marked_as_inferred(visit):
    page = visit("memory")

    def as_if_by_meaning(route):  # It takes a model to make such a guess, and tests/notes has that.
        route.fulfill(body=route.fetch().text().replace('"code/documents"', '"code/relates"'))

    page.route("**/browse_symbol", as_if_by_meaning)
    visit("symbol", q=LATE_FEE)
    expect(listed(page, "Decisions").locator(".badge")).to_have_text(["inferred"])


def test_a_list_that_stops_short_says_so_and_goes_on(visit):
    tests = listed(visit("symbol", q="sym://main/fees.py#fn:waive"), "Callers")
    tests.locator("summary").click()
    expect(tests.locator(".cut")).to_contain_text("100 of 130 are listed")
    tests.get_by_role("button", name="Show more").click()
    expect(tests.locator("article:visible")).to_have_count(130)
    expect(tests.locator(".cut")).to_have_count(0)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("late", LATE_FEE),
        ("ate_f", LATE_FEE),
        ("fee late", LATE_FEE),
        ("fees.py", "sym://main/fees.py"),
        ("loans", "sym://main/api.py#fn:show"),
        ("GET /loans/7/fee", "sym://main/api.py#fn:show"),
        ("are dai", "sym://main/docs/adr/0001-fees.md"),
        ("wiki/readme", "sym://wiki/README.md"),
    ],
)
def test_part_of_a_name_finds_it(vault, text, first):
    assert vault.call("browse_find", text=text)["groups"][0]["items"][0]["id"] == first


@pytest.mark.parametrize("text", ["", " ", "`", "/", "./", "_", "\0", "(", "sym://", "http://", "é" * 200])
def test_odd_text_is_searched_for_like_any_other(vault, text):
    assert all(group["items"] for group in vault.call("browse_find", text=text)["groups"])


def test_the_search_box_works_by_keyboard_on_any_page(visit):
    page = visit("board")
    page.keyboard.press("Control+k")
    page.keyboard.type("late")
    page.keyboard.press("Enter")
    expect(page.locator(".pill.target")).to_contain_text("late_fee")
    page.keyboard.press("/")
    page.keyboard.type("fees.py")
    expect(page.locator(".finder .row")).to_contain_text(["fees.py", "test_fees.py"])
    for key, focused in ("ArrowDown", "main › fees.py"), ("ArrowDown", "main › test_fees.py"):
        page.keyboard.press(key)
        expect(page.locator(".row:focus")).to_contain_text(focused)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("main › test_fees.py")


def test_a_citation_leads_to_numbered_masked_source_and_to_the_editor(vault, visit):
    page = visit("symbol", q=LATE_FEE)
    page.get_by_role("link", name="main › fees.py:12–13").click()
    expect(page.locator(".line.cited")).to_have_text(FEES.split("\n")[11:13])
    expect(page.locator('.line[data-line="13"] .token-comment')).to_have_text("# <b>Per day</b>")
    assert SECRET not in page.content()
    page.locator('.line[data-line="15"]').click(position={"x": 30, "y": 10})
    assert page.url.endswith("lines=15-15")
    expect(page.locator(".editor")).to_have_attribute("href", f"vscode://file{vault.folder.resolve()}/fees.py:15")
    page.get_by_role("button", name="Editor").click()
    page.get_by_role("combobox").select_option("Zed")
    page.get_by_label("Folder of main").fill("/my desk")
    page.keyboard.press("Enter")
    expect(page.locator(".editor")).to_have_attribute("href", "zed://file/my%20desk/fees.py:15")


def test_only_what_is_indexed_has_a_page(vault, change):
    change({".env": "KEY=value\n"})
    for id in "sym://main/.env", "sym://main/../home", "sym://other/fees.py", str(vault.home.folder):
        with pytest.raises(NotFound):
            vault.call("browse_file", id=id)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_source_is_the_same_however_it_was_saved(vault, change, encoding):
    lines = ["", "function café() {", "\treturn 'é';", "}", "", "}"]
    change({"cafe.js": "\r\n".join(lines).encode(encoding)})
    assert vault.call("browse_file", id="cafe.js")["lines"] == lines
    assert ["".join(text for _, text in runs) for runs in vault.call("browse_colours", id="cafe.js")] == lines


def test_a_file_that_is_too_long_to_show_says_where_it_is_cut(vault, change):
    change({"long.md": "# Long\n\n" + f"{'word ' * 199}\n\n" * 2100})
    text = vault.call("browse_file", id="long.md")
    assert text["limits"] == [
        f"Only the first {len(text['lines']):,} of its 4,202 lines are shown. Open it in your editor."
    ]


def test_a_note_is_rendered_and_its_markup_stays_text(visit):
    page = visit("file", id="sym://main/docs/guide.md", lines="14-14")
    note = page.locator(".rendered")
    expect(note.locator(".cited strong")).to_have_text("two")
    expect(note.locator("pre .token-keyword").last).to_have_text("def")
    expect(note).to_contain_text("<script>alert(1)</script> [run](javascript:alert(1)) Image: a cat")
    expect(note.locator("a")).to_have_text(["the start", "the fees", "the web"])
    expect(note.locator("script, img")).to_have_count(0)
    page.get_by_role("link", name="Source").click()
    expect(page.locator(".line.cited")).to_have_text("| 1 | **two** |")
    page.go_back()
    note.get_by_role("link", name="the start").click()
    expect(note).to_contain_text("opens at nine")
    visit("file", id="sym://main/docs/manual.rst")
    expect(note.locator("> *")).to_contain_text(["Manual", "Pay promptly.", "def pay(): ..."])


def test_a_document_is_cited_by_its_part(visit):
    page = visit("ask", q="overdue takings", **{"in": "notes"})
    citation = page.locator(".passage", has_text="January").locator(".citation")
    expect(citation).to_have_text("main › takings.ipynbcell 2")
    citation.get_by_role("link").first.click()
    expect(page.locator(".rendered .cited")).to_contain_text("January")
    expect(page.locator(".part").last).to_have_text("cell 2")


def test_an_approved_decision_opens(vault, visit):
    page = visit("symbol", q="sym://main/day.py#fn:morning")
    expect(listed(page, "Decisions")).to_contain_text("No note")
    id = vault.owner.add("decision.made", "project:desk", title="Mornings first", decision="`day.morning()` opens.")
    page.get_by_role("link", name="Mornings first").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Mornings first")
    expect(listed(page, "Code that it names")).to_contain_text("main › day.py:6–7")
    vault.owner.decide("event.reverted", id)
    expect(page.locator(".page-header .badge")).to_have_text("Reverted")


def test_memory_spells_out_what_is_invisible_and_shows_how_to_resolve(vault, visit):
    page = visit("memory")
    ids = [vault.owner.add("decision.made", "project:desk", decision_id="db", decision=t) for t in ("ye\u200bs", "no")]
    expect(page.locator(".conflict .command code")).to_have_text([f"muniment memory resolve {id}" for id in ids])
    expect(page.locator(".conflict .statement").first).to_contain_text("yeU+200Bs")


def test_review_shows_what_changed_what_broke_and_what_to_run_and_reread(visit, change):
    page = visit("review")
    expect(page.get_by_text("The work tree changes no code.")).to_be_visible()
    change({"fees.py": FEES.replace("late_fee(days)", "late_fee(days, rate)")})
    expect(listed(page, "Changed")).to_contain_text("late_feesignature")
    expect(listed(page, "Broken").locator(".citation")).to_contain_text(["api.py:8", "day.py:4", "night.py:4"])
    expect(listed(page, "Docs to revisit")).to_contain_text("Fees are daily")
    expect(listed(page, "Tests to run")).to_contain_text("test_show")
    page.get_by_role("button", name="How to run them").click()
    expect(page.locator("dialog .command")).to_contain_text("test_api.py::test_show")


def test_drift_names_the_commit_and_accepts_the_finding_of_one_root(vault, visit):
    page = visit("drift")
    edit(vault, {"pardon.py": None})
    expect(page.get_by_role("heading", name="Not committed")).to_be_visible()
    vault.git("commit", "-qam", "Pardon nobody")
    expect(page.get_by_role("heading", level=3)).to_contain_text(vault.git("rev-parse", "--short=8", "HEAD").strip())
    command = page.locator(".finding", has_text="wiki › README.md").locator(".command code").inner_text()
    vault.run(*command.split()[1:])
    expect(page.locator(".finding .citation")).to_have_text(["main › README.md:3"])


def test_a_cursor_never_skips_a_finding_after_an_accept(vault, change):
    change({f"plans-{n}.md": f"# {n}\n\nSee `sym://main/fees.py#fn:lost_{n}`.\n" for n in range(30)})
    first = vault.call("drift_check")
    assert vault.call("drift_check", cursor=first["cursor"])["findings"][0] not in first["findings"]
    vault.call("drift_accept", source=first["findings"][-1]["source"])
    with pytest.raises(BadInput, match="start again"):
        vault.call("drift_check", cursor=first["cursor"])


def test_a_refusal_names_the_field_in_plain_words(vault):
    with pytest.raises(BadInput, match=r"`text` must have a length of at most 200\.$"):
        vault.call("browse_find", text="x" * 201)
    with pytest.raises(BadInput, match=r"got `str` for `limit`"):
        vault.call("browse_find", text="x", limit="many")
