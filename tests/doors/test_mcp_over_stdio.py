import asyncio
import json
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from tests.support.vaults import MUNIMENT, free_port, write_files

FILES = {"app.py": "def rotate(): ...\n"}


def talk(home, action, *options, mode="auto", **variables):
    async def session():
        words = ["mcp", "--skip-vectors", *map(str, options)]
        async with Client(
            StdioServerParameters(command=MUNIMENT, args=words, env=home.environment | variables), mode=mode
        ) as client:
            return await action(client)

    return asyncio.run(session())


async def tools_and_symbol(client):
    tools = {tool.name for tool in (await client.list_tools()).tools}
    while len(content := (await client.call_tool("code_find_symbol", {"name": "rotate"})).content) > 1:
        assert "not ready" in content[1].text
        await asyncio.sleep(0.02)
    return tools, json.loads(content[0].text)[0]["source"]


@pytest.fixture
def token_file(tmp_path_factory):
    return tmp_path_factory.mktemp("secret") / "token"


def test_a_first_start_makes_the_vault_and_serves_all_tools(own_home, tmp_path):
    write_files(tmp_path, FILES)
    tools, source = talk(own_home, tools_and_symbol, "--cwd", tmp_path)
    assert (source, {"aingle_sources", "code_impact"} <= tools) == ("app.py", True)
    assert not tools & {"token_create", "propose_event", "create_proposed_scope"}
    assert not (own_home.paths.cluster / "postmaster.pid").exists()


def test_a_bridge_serves_both_endpoints_of_a_running_gateway(make_vault, token_file):
    vault = make_vault(FILES, serve=True)
    token_file.write_text(vault.token() + "\r\n", encoding="utf-8-sig")
    url = f"http://127.0.0.1:{vault.listen()}"
    tools, source = talk(vault.home, tools_and_symbol, "--url", url, MUNIMENT_TOKEN_FILE=str(token_file))
    assert (source, {"aingle_sources", "code_impact"} <= tools) == ("app.py", True)


@pytest.mark.parametrize(("mode", "code_of_missing"), [("legacy", -32002), ("auto", -32602)])
def test_a_bridge_passes_on_resources_and_refusals(make_vault, token_file, mode, code_of_missing):
    vault = make_vault(FILES, serve=True)
    token_file.write_text(vault.call("token_create", name="brief")["token"])

    async def ask(client):
        [first, *_] = (await client.list_resources()).resources
        assert (await client.read_resource(first.uri)).contents[0].text
        assert "read-only" in (await client.call_tool("adopt_map")).content[0].text
        with pytest.raises(MCPError) as missing:
            await client.read_resource("vault://nothing")
        assert missing.value.code == code_of_missing
        vault.call("token_revoke", name="brief")
        with pytest.raises(MCPError, match="Run `muniment connect`"):
            await client.call_tool("aingle_sources")

    url = f"http://127.0.0.1:{vault.listen()}"
    talk(vault.home, ask, "--url", url, mode=mode, MUNIMENT_TOKEN_FILE=str(token_file))


@pytest.mark.parametrize("cause", ["whole home folder", "Nothing answers at"])
def test_with_no_fail_the_agent_is_told_why_it_has_no_tools(home, token_file, cause):
    async def greet(client):
        return (await client.list_tools()).tools, client.instructions

    token_file.write_text("mun_unknown")
    options = (
        ["--cwd", Path(home.environment["HOME"]).parent]
        if cause == "whole home folder"
        else ["--url", f"http://127.0.0.1:{free_port()}"]
    )
    tools, instructions = talk(home, greet, "--no-fail", *options, MUNIMENT_TOKEN_FILE=str(token_file))
    assert tools == [] and cause in instructions


def test_a_token_brings_its_limits_and_its_revocation_holds_at_once(make_vault, token_file):
    vault = make_vault(FILES | {"private/pay.py": "def pay(): ...\n"}, serve=True)
    token_file.write_text(vault.call("token_create", name="limited", excluded_folders=["private"])["token"])

    async def ask_twice(client):
        before = await client.call_tool("code_find_symbol", {"name": "pay"})
        vault.call("token_revoke", name="limited")
        return before, await client.call_tool("code_find_symbol", {"name": "rotate"})

    before, after = talk(vault.home, ask_twice, "--cwd", vault.folder, MUNIMENT_TOKEN_FILE=str(token_file))
    assert before.content[0].text == "[]"
    assert after.is_error and "revoked" in after.content[0].text
