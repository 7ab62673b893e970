"""The board in a real browser, with an agent on the other end of MCP."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.agents import Agent, Refused
from tests.support.arrows import arrows_over_cards, unclickable_arrows
from tests.support.boards import SHOP, USES_MAIL, agreed_shop, connect, edit, propose, with_git
from tests.support.vaults import eventually


@pytest.fixture
def shop(make_vault):
    return agreed_shop(with_git(make_vault(SHOP, serve=True)))


def agent_of(vault):
    """The agent gets a thread, since Playwright keeps an event loop running on this one."""
    agent = Agent(vault.port, vault.token("board"))

    def call(tool, /, **arguments):
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(agent.call, tool, **arguments).result()

    return call


def card(page, name):
    return page.locator(".card").filter(has=page.locator("b").get_by_text(name, exact=True))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def position(page, name):
    return card(page, name).evaluate("card => card.style.translate")


def test_a_person_and_an_agent_plan_build_and_agree(shop, open_app):
    page = open_app(shop)
    agent, before = agent_of(shop), position(page, "billing")
    jobs = agent("create_proposed_scope", name="jobs", path="jobs")["scope"]["id"]
    link = agent("create_connection", **{"from": jobs, "to": "mail"})["connection"]["id"]
    expect(card(page, "jobs")).to_contain_class("proposed")
    expect(page.locator(".arrow.proposed")).to_have_count(1)
    assert position(page, "billing") == before

    card(page, "jobs").click()
    card(page, "mail").click(modifiers=["Shift"])
    press(page, "Add to chat")
    expect(page.get_by_text("Ready for your agent")).to_be_visible()
    card(page, "web").click()
    selection = agent("get_selection")
    assert sorted(scope["name"] for scope in selection["scopes"]) == ["jobs", "mail"]
    assert [connection["id"] for connection in selection["connections"]] == [link]

    agent("set_scope_building", id=jobs)
    expect(card(page, "jobs")).to_contain_class("building")
    shop.write({"jobs/nightly.py": "from mail.send import send\n"})
    agent("set_scope_status", id=jobs, status="built")
    expect(card(page, "jobs")).to_have_class("card")
    expect(page.locator(".arrow.proposed")).to_have_count(1)
    agent("set_connection_status", id=link, status="built")
    expect(page.locator(".arrow.proposed")).to_have_count(0)

    commit = agent("commit_agreement", message="Send mail at night")["commit"]
    page.keyboard.press("Escape")
    expect(page.get_by_role("complementary")).to_contain_text(re.compile(f"map agree.*at night.*{commit[:8]}"))


def test_an_agent_steers_the_open_tab_and_finds_none_once_it_is_left(shop, open_app):
    tax = propose(shop, "tax", parent="billing")
    page = open_app(shop)
    agent = agent_of(shop)
    assert [crumb["name"] for crumb in agent("select_scope", id="tax")["breadcrumb"]] == ["billing"]
    expect(card(page, "tax")).to_have_attribute("aria-pressed", "true")
    agent("navigate_to_scope")
    assert agent("set_query", query="TAX")["matches"] == [{"id": tax, "name": "tax"}]
    expect(page.get_by_role("searchbox")).to_have_value("TAX")
    expect(card(page, "web")).to_contain_class("dimmed")
    expect(card(page, "billing")).not_to_contain_class("dimmed")

    card(page, "billing").dblclick()
    expect(card(page, "tax")).to_be_visible()
    assert eventually(lambda: agent("get_current_view")["breadcrumb"])[0]["name"] == "billing"

    with page.expect_response("**/tab_leave"):
        page.get_by_role("link", name="Ask").click()
    with pytest.raises(Refused, match="no_active_session"):
        agent("get_current_view")


def test_a_person_does_it_all_by_clicking(make_vault, open_app):
    vault = with_git(make_vault(SHOP, serve=True))
    page = open_app(vault)
    press(page, "Draft a map from the code")
    press(page, "Put it on the board")
    expect(page.locator(".card")).to_have_count(3)

    press(page, "Add template")
    for label, text in {"Id": "queue", "Label": "Queue", "Fields": "size: number, required"}.items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Add")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Scope")
    page.get_by_label("Template", exact=True).select_option("queue")
    for label, text in {"Name": "outbox", "size": "5", "Folder or file": "../out"}.items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Propose")
    expect(page.get_by_role("alert")).to_contain_text("not inside the work tree")
    page.get_by_label("Folder or file").fill("")
    press(page, "Propose")
    expect(card(page, "outbox")).to_have_attribute("aria-pressed", "true")
    press(page, "Mark built")
    expect(card(page, "outbox")).to_have_class("card")

    card(page, "mail").click(modifiers=["Shift"])
    press(page, "Connect")
    press(page, "Propose")
    expect(page.get_by_role("heading", name="outbox → mail")).to_be_visible()
    press(page, "Discard")
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(page.locator(".arrow")).to_have_count(1)

    press(page, "Commit")
    page.get_by_label("Message").fill("Draw the map")
    press(page, "Commit")
    expect(page.get_by_text("Agreed as")).to_be_visible()
    assert vault.git("log", "-1", "--format=%s") == "Draw the map"
    assert vault.call("get_scope", id="outbox")["scope"]["fields"] == {"size": 5}


def test_drift_and_hand_edits_show_without_a_reload(shop, open_app):
    page = open_app(shop)
    shop.write(USES_MAIL | {".muniment/scopes/broken.toml": "id = "})
    expect(card(page, "billing")).to_contain_class("drifted")
    expect(page.locator(".arrow.undeclared")).to_have_count(1)
    expect(page.get_by_role("complementary")).to_contain_text("Edit .muniment/scopes/broken.toml")
    card(page, "billing").click()
    press(page, "Connect them")
    expect(card(page, "billing")).to_have_class("card")
    press(page, "billing → mail")
    expect(page.locator(".evidence")).to_contain_text("billing/remind.py:1")


def test_the_canvas_answers_to_the_keyboard_and_the_pointer(shop, open_app):
    connect(shop, propose(shop, "tax", parent="billing"), "mail")
    page = open_app(shop)
    card(page, "web").focus()
    for key in "ArrowDown", "Space":
        page.keyboard.press(key)
    expect(card(page, "billing")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Enter")
    expect(card(page, "mail")).to_contain_class("outside")
    page.keyboard.press("Backspace")
    expect(card(page, "web")).to_be_visible()

    width = card(page, "web").bounding_box()["width"]
    page.keyboard.press("-")
    assert card(page, "web").bounding_box()["width"] < width

    with page.expect_response("**/board_move"):
        card(page, "web").drag_to(page.locator(".viewport"), target_position={"x": 200, "y": 200})
    moved = position(page, "web")
    page.reload()
    assert position(page, "web") == moved
    assert len(list((shop.folder / ".muniment/layout").iterdir())) == 1

    frame = page.locator(".viewport").bounding_box()
    page.keyboard.down("Shift")
    page.mouse.move(frame["x"] + 3, frame["y"] + 3)
    page.mouse.down()
    page.mouse.move(frame["x"] + frame["width"] - 3, frame["y"] + frame["height"] - 3)
    page.mouse.up()
    expect(page.get_by_role("heading", name="3 selected")).to_be_visible()


def test_saving_a_form_keeps_what_an_agent_changed_meanwhile(shop, open_app):
    page = open_app(shop)
    card(page, "billing").click()
    press(page, "Edit")
    shop.call("update_scope", id="billing", description="Written by the agent")
    page.get_by_label("Name").fill("invoicing")
    press(page, "Save")
    expect(card(page, "invoicing")).to_contain_text("Written by the agent")


def test_a_refusal_is_shown_although_its_form_was_closed(shop, open_app):
    page, held = open_app(shop), []
    page.route("**/create_proposed_scope", lambda route: held.append(route))
    press(page, "Scope")
    page.get_by_label("Name").fill(" ")
    press(page, "Propose")
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_have_count(0)
    held[0].continue_()
    expect(page.locator(".toast.bad")).to_contain_text("needs a name")


def test_an_edit_that_was_saved_is_no_failure_when_the_picture_cannot_be_fetched(shop, open_app):
    page = open_app(shop)
    press(page, "Scope")
    page.get_by_label("Name").fill("jobs")
    page.route("**/board_picture", lambda route: route.abort())
    press(page, "Propose")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    page.unroute("**/board_picture")
    expect(card(page, "jobs")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_link_to_an_inner_item_shows_it_and_back_leaves_the_board(shop, open_app):
    link = connect(shop, propose(shop, "tax", parent="billing"), propose(shop, "rates", parent="billing"))
    page = open_app(shop)
    page.get_by_role("link", name="Drift").click()
    page.evaluate("id => location.hash = `#/board?select=${id}`", link)
    expect(page.locator(".arrow.selected")).to_have_count(1)
    page.go_back()
    expect(page).to_have_title("Drift · Muniment")


def test_quick_presses_move_a_card_by_every_step(shop, open_app):
    page = open_app(shop)

    def across():
        return next(each["x"] for each in shop.call("board_picture")["level"]["cards"] if each["id"].startswith("web"))

    start = across()
    card(page, "web").focus()
    for _ in range(10):
        page.keyboard.press("Shift+ArrowRight")
    expect(card(page, "web")).not_to_contain_class("held")
    assert across() == start + 240


def test_arrows_go_around_a_dragged_card_and_each_can_be_clicked_and_tidy_is_undone(shop, open_app):
    for origin, target in ("billing", "mail"), ("web", "mail"), ("mail", "web"):
        connect(shop, origin, target)
    propose(shop, "stone")
    shop.call("board_move", id="web", x=0, y=-300)
    page = open_app(shop)
    on_the_way = page.locator(".arrow:not(.proposed)").bounding_box()
    card(page, "stone").hover()
    page.mouse.down()
    page.mouse.move(on_the_way["x"] + on_the_way["width"] / 2, on_the_way["y"] + on_the_way["height"] / 2)
    page.mouse.up()
    expect(card(page, "stone")).not_to_contain_class("held")
    assert (arrows_over_cards(page), unclickable_arrows(page)) == (0, [])
    dragged = position(page, "stone")
    press(page, "Tidy the layout")
    press(page, "Undo tidy")
    expect(page.get_by_role("button", name="Undo tidy")).to_be_hidden()
    assert position(page, "stone") == dragged


def test_keys_work_from_outside_the_canvas_and_a_double_click_presses_once(shop, open_app):
    propose(shop, "tax", parent="billing")
    page = open_app(shop)
    card(page, "billing").dblclick()
    card(page, "tax").click()
    page.get_by_role("button", name="Mark built").click()
    page.get_by_role("button", name="Start building").wait_for()
    expect(card(page, "tax")).to_have_class("card")
    page.get_by_role("button", name="Start building").dispatch_event("click", {"detail": 2})
    page.keyboard.press("Backspace")
    expect(card(page, "billing")).to_be_focused()
    assert not shop.call("get_scope", id="tax")["scope"]["building"]
    page.locator(".card").last.focus()
    for key in "Tab", "Space":
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="web → billing")).to_be_visible()


def test_a_long_list_of_findings_says_where_it_is_cut(shop, open_app):
    edit(shop, {f"part{number}.py": "" for number in range(51)})
    for number in range(51):
        propose(shop, f"part{number}", path=f"part{number}.py")
    expect(open_app(shop).locator(".cut")).to_have_text("50 of 51 are listed.")


def test_a_deleted_folder_turns_red_and_is_discarded_with_its_connections(shop, open_app):
    page = open_app(shop)
    shutil.rmtree(shop.folder / "billing")
    expect(card(page, "billing")).to_contain_class("drifted")
    card(page, "billing").click()
    press(page, "Discard")
    expect(page.get_by_role("dialog")).to_contain_text("web → billing")
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(page.locator(".card")).to_have_count(2)
