import json

from playwright.sync_api import expect


def test_an_agent_is_connected_shown_by_hand_and_disconnected(make_vault, own_home, open_app, tmp_path):
    own_home.environment = {"MUNIMENT_HOME": str(own_home.folder), "HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    vault, config = make_vault({"a.py": ""}, home=own_home, serve=True), tmp_path / ".cursor/mcp.json"
    page = open_app(vault)
    page.get_by_role("link", name="Settings", exact=True).click()
    dialog = page.get_by_role("dialog")

    page.get_by_role("button", name="Connect Cursor", exact=True).click()
    page.get_by_label("May edit the board").check()
    dialog.get_by_role("button", name="Connect").click()
    expect(page.locator(".client", has_text="Cursor")).to_contain_text("connected")
    expect(page.locator(".token")).to_contain_text("board")
    assert json.loads(config.read_text())["mcpServers"]["muniment"]["url"] == f"http://127.0.0.1:{vault.port}/mcp"

    page.get_by_role("button", name="By hand Codex CLI").click()
    expect(page.locator("dialog .command")).to_contain_text("Bearer YOUR-TOKEN")
    assert [token["name"] for token in vault.call("token_list")] == ["cursor"]
    page.get_by_role("button", name="Make the token").click()
    expect(page.locator("dialog .command", has_text="Bearer mun_")).to_contain_text("[mcp_servers.muniment-code]")
    expect(dialog).to_have_count(1)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Disconnect Cursor").click()
    dialog.get_by_role("button", name="Disconnect").click()
    expect(page.locator(".token b")).to_have_text(["codex"])
    assert json.loads(config.read_text()) == {} and not (tmp_path / ".codex").exists()


def test_replacing_another_vault_and_widening_a_token_both_ask_first(make_vault, own_home, open_app, tmp_path):
    own_home.environment = {"MUNIMENT_HOME": str(own_home.folder), "HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    first, second = (make_vault({"private/a.py": ""}, home=own_home, serve=True) for _ in range(2))
    page = open_app(second)
    first.call("client_connect", client="cursor", port=second.port)
    page.get_by_role("link", name="Settings", exact=True).click()
    dialog, row = page.get_by_role("dialog"), page.locator(".client", has_text="Cursor")
    expect(row).to_contain_text(f"uses another vault{first.folder}")

    page.get_by_role("button", name="Connect Cursor", exact=True).click()
    dialog.get_by_role("button", name="Connect").dblclick()
    expect(dialog).to_contain_text(f"Cursor is connected to {first.folder}")
    page.get_by_label("Its name in Cursor").fill("work")
    page.get_by_label("Folders to hide").fill("private")
    dialog.get_by_role("button", name="Connect", exact=True).click()
    expect(row).to_contain_text("connected as work")
    assert len(first.call("token_list")) == 1

    page.get_by_role("button", name="Change cursor-work").click()
    page.get_by_label("Folders to hide").fill("")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_contain_text("will also be able to: read private/")
    assert second.call("token_list")[0]["excluded_folders"] == ["private/"]
    dialog.get_by_role("button", name="Save anyway").click()
    expect(page.locator(".token")).not_to_contain_text("hides")
