"""Every other page, on a vault whose notes, symbols, scopes and facts are named in HTML."""

import pytest
from playwright.sync_api import expect

from tests.support.boards import build, edit, with_git
from tests.support.memory import Owner
from tests.support.vaults import ScratchHome, eventually

MARKUP = "<img src=x onerror=alert(1)>"
FILES = {
    f"{MARKUP}/cart.js": "export function total() { return 1; }\nexport function refund() {}\n",
    "till.js": f'import {{ total }} from "./{MARKUP}/cart.js";\nexport function checkout() {{ return total(); }}\n',
    "till.test.js": f'import {{ checkout }} from "./till.js";\nit("{MARKUP}", () => {{ checkout(); }});\n',
    f"{MARKUP}.md": f'---\ntitle: "{MARKUP}"\n---\nRounding happens in `total()`, never in `refund()`. {MARKUP}\n',
    "index.md": f"# Index\n\nSee [[{MARKUP}]].\n",
    "`ticks`.md": "# Quoted\n",
    "blob.py": bytes(range(256)) * 8,
}


@pytest.fixture(scope="module")
def vault(make_module_vault, tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"))  # Memory belongs to a whole home.
    vault = with_git(make_module_vault(FILES | {"gone/a.js": ""}, home=home, serve=True, history=True))
    build(vault, MARKUP, path="gone", description=MARKUP)
    edit(vault, {"gone/a.js": None, f"{MARKUP}/cart.js": "export function total() { return 1; }\n"})
    return vault


@pytest.fixture
def visit(vault, open_app):
    page = open_app(vault)

    def visit(name):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page).to_have_title(f"{name} · Muniment")
        return page

    yield visit
    assert page.locator("img[src=x]").count() == 0


def submit(page, placeholder, text):
    page.get_by_placeholder(placeholder).fill(text)
    page.keyboard.press("Enter")


def test_the_board_shows_markup_as_text(visit):
    page = visit("Board")
    page.locator(".card").click()
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()


def test_ask_shows_passages_with_verdict_source_and_receipt(visit):
    page = visit("Ask")
    submit(page, "Ask a question", "Where does rounding happen?")
    expect(page.locator(".verdict").first).to_be_visible()
    passage = page.locator(".passage").first
    expect(passage.locator("header")).to_contain_text(f"{MARKUP}.md")
    expect(passage.locator("pre")).to_contain_text(MARKUP)
    passage.get_by_label("Receipt").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Indexed {MARKUP}.md")
    page.keyboard.press("Escape")
    page.get_by_placeholder("Ask a question").fill("checkout")
    page.get_by_role("link", name="Code", exact=True).click()
    expect(page.get_by_role("link", name="checkout", exact=True)).to_be_visible()


def test_a_symbol_shows_its_radius_tests_decisions_and_timeline(visit):
    page = visit("Symbol")
    submit(page, "Find a symbol", "totl")
    page.get_by_role("link", name="total", exact=True).click()
    expect(page.locator(".pill.target")).to_contain_text("total")
    expect(page.locator(".pill.test")).to_contain_text(MARKUP)
    expect(page.locator("section", has_text="Decisions")).to_contain_text(MARKUP)
    expect(page.locator(".timeline")).to_contain_text("Defined")
    page.locator(".pill", has_text="checkout").click()
    expect(page.locator(".pill.target")).to_contain_text("checkout")


def test_notes_are_a_graph_with_backlinks(visit):
    page = visit("Notes")
    expect(page.locator(".thread")).to_have_count(1)
    page.locator(".star", has_text="<img").locator("circle").click()
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.locator("section", has_text="Linked from")).to_contain_text("Index")


def test_drift_lists_the_notes_and_the_board(visit):
    page = visit("Drift")
    expect(page.locator(".finding", has_text="refund")).to_contain_text(f"{MARKUP}.md")
    page.get_by_role("link", name="Show on the board").click()
    expect(page.locator(".card.drifted")).to_have_attribute("aria-pressed", "true")


def test_memory_shows_facts_and_the_command_that_approves(vault, visit):
    page = visit("Memory")
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    Owner(vault.call).add("note.added", "project:shop", text=f"Approved {MARKUP}")
    proposal = {"type": "note.added", "subject": "project:till", "payload": {"text": f"Proposed {MARKUP}"}}
    vault.call("propose_event", **proposal, idempotency_key="1")
    expect(page.locator("section", has_text="Facts")).to_contain_text(f"Approved {MARKUP}")
    proposed = page.locator(".proposal", has_text=f"Proposed {MARKUP}")
    expect(proposed.locator(".command code")).to_contain_text(["muniment memory approve", "muniment memory reject"])


def test_settings_show_the_index_and_manage_tokens(vault, visit):
    page = visit("Settings")
    page.get_by_text("Skipped:").click()
    expect(page.get_by_text("blob.py")).to_be_visible()
    page.get_by_role("button", name="New token").click()
    page.get_by_label("Name").fill("editor")
    page.get_by_label("May edit the board").check()
    page.keyboard.press("Enter")
    expect(page.locator("dialog .command")).to_contain_text("mun_")
    assert [(token["name"], token["grants"]) for token in vault.call("token_list")] == [("editor", ["board"])]
    page.keyboard.press("Escape")
    page.get_by_label("Revoke editor").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.locator(".token")).to_have_count(0)
    assert vault.call("token_list") == []


def test_rebuild_brings_back_what_the_graph_had_lost(vault, visit):
    with vault.store() as store:
        store.schema.run("DELETE FROM code_edges")
    assert "checkout" not in vault.text("export_calls")
    page = visit("Settings")
    page.get_by_role("button", name="Rebuild").click()
    page.get_by_role("dialog").get_by_role("button", name="Rebuild").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    eventually(lambda: "checkout" in vault.text("export_calls"))


def test_a_slow_page_does_not_take_the_address_back(visit):
    page, held = visit("Board"), []
    page.route("**/vault_map_for_browser", lambda route: held.append(route))
    visit("Notes")
    visit("Memory")
    with page.expect_request_finished(lambda request: "vault_map" in request.url):
        held[0].continue_()
    with page.expect_response("**/vault_glance"):
        pass  # By its next poll, the page has dealt with that answer.
    assert page.url.endswith("#/memory")


def test_a_page_that_failed_can_be_tried_again(visit):
    page = visit("Board")
    page.route("**/*", lambda route: route.abort())
    visit("Symbol")
    submit(page, "Find a symbol", "total")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.get_by_placeholder("Find a symbol")).to_have_value("total")
    expect(page.get_by_role("main")).to_be_focused()
    # The poll stays cut off, or the page would mend itself before the click.
    page.route("**/*", lambda route: route.abort() if "vault_glance" in route.request.url else route.continue_())
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".pill.target")).to_contain_text("total")


def test_backticks_in_a_name_stay_backticks(visit):
    page = visit("Notes")
    submit(page, "Find a note", "ticks")
    page.get_by_role("link", name="Quoted").click()
    expect(page.locator(".inspector .citation:visible")).to_have_text("`ticks`.md")


def test_a_browser_that_is_not_signed_in_is_told_how(vault, browser):
    with browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{vault.listen()}/#sign-in=stale")
        expect(page.get_by_text("already used, or has expired")).to_be_visible()
        expect(page.get_by_role("navigation")).to_have_count(0)
