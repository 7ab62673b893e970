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
    page.get_by_role("button", name="Show the block").click()
    expect(page.locator("dialog .command")).to_contain_text("[mcp_servers.muniment-code]")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Disconnect Cursor").click()
    dialog.get_by_role("button", name="Disconnect").click()
    expect(page.locator(".token b")).to_have_text(["codex"])
    assert json.loads(config.read_text()) == {} and not (tmp_path / ".codex").exists()
