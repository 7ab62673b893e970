import json
import re
import tomllib
from functools import reduce
from pathlib import Path

import json5
import pytest

from muniment.gateway.clients.catalog import find_client
from muniment.gateway.clients.machine import Machine
from muniment.shared.errors import Unavailable
from tests.connect.configs import CONFIGS
from tests.support.agents import Agent
from tests.support.repositories import ScratchRepository
from tests.support.terminal import at_terminal
from tests.support.vaults import MUNIMENT, free_port

FIELDS = {"gemini": ("httpUrl", "headers"), "codex": ("url", "http_headers"), "windsurf": ("serverUrl", "headers")}
CURSOR = CONFIGS["cursor"][0]


def servers(client, text):
    file, key, _ = CONFIGS[client]
    document = tomllib.loads(text) if file.endswith(".toml") else json5.loads(text.removeprefix("\ufeff"))
    return reduce(lambda table, name: table.get(name, {}), key, document)


def grants(vault):
    return {token["name"]: token["grants"] for token in vault.call("token_list")}


def test_all_clients_are_found_connected_and_put_back_byte_for_byte(owner):
    owner.write({file: text for file, _, text in CONFIGS.values()})
    results = {result["client"]: result for result in owner.connect()}
    assert grants(owner.vault) == {client: [] for client in CONFIGS}

    for client, (file, _, before) in CONFIGS.items():
        after = servers(client, owner.read(file))
        assert servers(client, before).items() <= after.items()
        assert Path(results[client]["backup"]).read_bytes() == before.encode()
        assert (owner.folder / file).stat().st_mode & 0o777 == 0o600
        assert results[client]["tools"] > 20
        if client == "claude-desktop":
            assert after["muniment"]["args"] == ["mcp", "--url", f"http://127.0.0.1:{owner.vault.port}"]
            continue
        url, headers = FIELDS.get(client, ("url", "headers"))
        assert after["muniment"][url] == f"http://127.0.0.1:{owner.vault.port}/mcp"
        assert after["muniment-code"][url] == f"http://127.0.0.1:{owner.vault.port}/mcp-code"
        token = after["muniment-code"][headers]["Authorization"].removeprefix("Bearer ")
        if client in ("opencode", "windsurf"):
            token = Path(re.fullmatch(r"\$?\{file:(.+)\}", token)[1]).read_text()
        assert Agent(owner.vault.port, token).call("code_find_symbol", name="rotate")[0]["source"] == "app.py"
    assert {finding["state"] for finding in owner.call("client_check")} == {"read-only", "untrusted folder"}

    owner.run("disconnect", *CONFIGS)
    assert {file: owner.read(file) for file, _, _ in CONFIGS.values()} == {f: text for f, _, text in CONFIGS.values()}
    assert grants(owner.vault) == {}


def test_connecting_again_keeps_the_token_its_grants_and_its_limits(owner):
    owner.connect("cursor", "--grant", "board", "--exclude", "private", "--no-memory")
    first, tokens = owner.read(CURSOR), owner.vault.call("token_list")
    [again] = owner.connect("Cursor")
    assert (owner.read(CURSOR), owner.vault.call("token_list"), again["backup"]) == (first, tokens, None)
    assert (tokens[0]["grants"], tokens[0]["excluded_folders"]) == (["board"], ["private/"])


def test_a_second_vault_replaces_the_first_unless_it_has_a_name_of_its_own(owner, make_vault):
    other = make_vault({"b.py": ""})
    owner.connect("cursor")
    owner.connect("cursor", "--vault", other.folder, "--name", "work")
    assert set(servers("cursor", owner.read(CURSOR))) == {"muniment", "muniment-code", "work", "work-code"}
    [result] = owner.connect("cursor", "--vault", other.folder)
    assert result["replaced_vaults"] == [str(owner.vault.folder)]
    assert (grants(owner.vault), set(grants(other))) == ({}, {"cursor", "cursor-work"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"mcpServers": {"a": }}', "line 1"),
        (b"[]", "one JSON object"),
        (b'{"mcpServers": []}', "not a table"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_config_that_cannot_be_used_is_left_alone_and_the_block_is_printed(owner, content, cause):
    owner.write({CURSOR: content})
    done = owner.run("connect", "cursor", check=False)
    assert (done.returncode, (owner.folder / CURSOR).read_bytes()) == (1, content)
    assert cause in done.stderr and "`mcpServers`" in done.stderr
    assert set(json.loads(done.stdout)["mcpServers"]) == {"muniment", "muniment-code"}


def test_print_gives_a_block_that_works_and_writes_no_config(owner):
    done = owner.run("connect", "codex", "--print", "--port", owner.vault.port)
    token = servers("codex", done.stdout)["muniment"]["http_headers"]["Authorization"].removeprefix("Bearer ")
    assert "aingle_ground" in Agent(owner.vault.port, token, "/mcp").tools()
    assert ".codex/config.toml" in done.stderr and not list(owner.folder.iterdir())


def test_the_stack_prints_blocks_that_need_no_file_of_the_container(own_home):
    nowhere = f"127.0.0.1:{free_port()}"
    own_home.environment |= {"MUNIMENT_EMBED_URL": f"http://{nowhere}", "MUNIMENT_BROKER_URL": f"redis://{nowhere}"}
    own_home.environment["HOME"] = str(own_home.folder)
    folder = own_home.folder / "vault"
    folder.mkdir()
    own_home.run("init", folder)
    results = json.loads(own_home.run("connect", "windsurf", "claude-desktop", "--json", cwd=folder).stdout)
    assert results[0]["file"] == "~/.codeium/windsurf/mcp_config.json"
    assert all("Bearer mun_" in each["block"] and str(own_home.folder) not in each["block"] for each in results)


def test_stdio_follows_the_open_folder_and_takes_its_token_from_a_file(owner):
    owner.connect("cursor")
    [result] = owner.connect("cursor", "--stdio", "--grant", "propose")
    [entry] = servers("cursor", owner.read(CURSOR)).values()
    assert (entry["command"], entry["args"]) == (MUNIMENT, ["mcp", "--cwd", "${workspaceFolder}"])
    assert "mun_" not in owner.read(CURSOR) and result["tools"] > 20


def test_a_config_kept_in_git_stays_a_link_and_gets_no_token(owner):
    ScratchRepository(owner.folder / "dotfiles").commit({"cursor.json": "{}"})
    (owner.folder / ".cursor").mkdir()
    (owner.folder / CURSOR).symlink_to(owner.folder / "dotfiles/cursor.json")
    owner.connect("cursor")
    assert (owner.folder / CURSOR).is_symlink()
    assert "MUNIMENT_TOKEN_FILE" in owner.read("dotfiles/cursor.json") and "mun_" not in owner.read(CURSOR)


def test_at_a_terminal_it_asks_about_each_grant(owner):
    answers = ("propose facts", "n"), ("edit the architecture board", "y")
    at_terminal(owner.home, ["connect", "zed"], *answers, cwd=owner.vault.folder)
    assert grants(owner.vault) == {"zed": ["board"]}


def test_it_can_prove_a_connection_before_anything_is_serving(owner):
    done = owner.run("connect", "gemini", "--port", free_port())
    assert "connected" in done.stdout and "muniment up" in done.stderr


def test_with_no_client_installed_it_names_the_choices(owner):
    assert "windsurf" in owner.run("connect", check=False).stderr


def test_gemini_s_own_home_is_honoured_and_its_trust_is_asked_for(owner):
    owner.home.environment["GEMINI_CLI_HOME"] = str(owner.folder / "elsewhere")
    [result] = owner.connect("gemini")
    assert result["file"] == str(owner.folder / "elsewhere/.gemini/settings.json")
    assert "until you trust that folder" in result["warning"]
    folder = owner.vault.folder
    for rules, state in [
        ({f"{folder}-other": "TRUST_FOLDER"}, "untrusted folder"),
        ({f"{folder}-other": "TRUST_PARENT"}, "read-only"),
        ({str(folder.parent): "TRUST_FOLDER"}, "read-only"),
        ({str(folder.parent): "TRUST_FOLDER", str(folder): "DO_NOT_TRUST"}, "untrusted folder"),
    ]:
        owner.write({"elsewhere/.gemini/trustedFolders.json": json.dumps(rules)})
        assert {finding["state"] for finding in owner.call("client_check")} == {state}


def test_a_program_that_cannot_serve_is_not_written_into_a_config(owner):
    owner.home.environment["MUNIMENT_HOME"] = str(owner.folder / "home")
    owner.write({"home/config/settings.toml": "port = 'many'"})
    with pytest.raises(Unavailable, match=r"`muniment mcp` did not answer.*A setting is wrong"):
        owner.call("client_connect", client="codex", port=owner.vault.port, stdio=True)
    assert not (owner.folder / ".codex").exists()


def test_a_mac_keeps_some_configs_elsewhere():
    mac = Machine({"HOME": "/u", "XDG_CONFIG_HOME": "/x"}, platform="darwin")
    assert [str(mac.config_file(find_client(name))) for name in ("VS Code", "zed", "opencode")] == [
        "/u/Library/Application Support/Code/User/mcp.json",
        "/u/.config/zed/settings.json",
        "/x/opencode/opencode.json",
    ]
