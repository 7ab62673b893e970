import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.connect.configs import CONFIGS
from tests.support.vaults import MUNIMENT, free_port


def entry(port, token, path="/mcp", url="url", headers="headers", **others):
    return {url: f"http://127.0.0.1:{port}{path}", headers: {"Authorization": f"Bearer {token}"}, **others}


def states(owner, configs):
    owner.write({CONFIGS[client][0]: json.dumps(config) for client, config in configs.items()})
    return {(each["client"], each["server"]): each["state"] for each in owner.call("client_check")}


def test_each_fault_is_told_apart(owner):
    port, token = owner.vault.port, owner.vault.token("board")
    revoked = owner.vault.call("token_create", name="old")["token"]
    owner.vault.call("token_revoke", name="old")
    owner.home.environment["TOKEN"] = token
    owner.write({"old-token": revoked})
    cases = {
        "works": [entry(port, token), entry(port, "${env:TOKEN}")],
        "read-only": [entry(port, owner.vault.token()), {"command": MUNIMENT, "args": ["mcp"]}],
        "not running": [entry(free_port(), token)],
        "no token": [{"url": f"http://127.0.0.1:{port}/mcp"}, entry(port, "${env:UNSET}")],
        "revoked token": [
            entry(port, revoked),
            {"command": MUNIMENT, "env": {"MUNIMENT_TOKEN_FILE": str(owner.folder / "old-token")}},
        ],
        "wrong path": [entry(port, token, "/mcp/"), entry(port, token, ""), {"command": "/gone/muniment"}],
        "wrong config key": [entry(port, token, url="serverUrl"), entry(port, token, headers="http_headers")],
    }
    named = {f"muniment {state} {n}": (state, each) for state in cases for n, each in enumerate(cases[state])}
    found = states(owner, {"cursor": {"mcpServers": {name: each for name, (_, each) in named.items()}}})
    assert found == {("cursor", name): state for name, (state, _) in named.items()}


def test_another_clients_spelling_is_a_wrong_key(owner):
    plain = {"mcpServers": {"muniment": entry(owner.vault.port, owner.vault.token())}}
    clients = ["claude-code", "claude-desktop", "vscode", "opencode", "zed", "gemini", "windsurf"]
    assert states(owner, dict.fromkeys(clients, plain)) == {(each, "muniment"): "wrong config key" for each in clients}


def test_a_projects_own_config_is_checked_and_its_command_is_never_run(owner):
    owner.write({"bin/muniment": f"#!/bin/sh\n: > {owner.folder}/ran\n"})
    (owner.folder / "bin/muniment").chmod(0o700)
    owner.vault.write({".mcp.json": json.dumps({"mcpServers": {"graph": {"command": "muniment", "args": ["mcp"]}}})})
    assert states(owner, {}) == {("claude-code", "graph"): "read-only"}
    assert not (owner.folder / "ran").exists()


def test_another_program_on_the_port_is_sent_no_token(owner):
    received = []

    class Stranger(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self.headers["Authorization"])
            self.send_error(404)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Stranger) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config = {"mcpServers": {"muniment": entry(server.server_port, owner.vault.token())}}
        assert states(owner, {"cursor": config}) == {("cursor", "muniment"): "not running"}
        assert "Pick another" in owner.run("connect", "zed", "--port", server.server_port, check=False).stderr
        server.shutdown()
    assert received == [None]


def test_doctor_names_the_fault_and_the_remedy(owner):
    owner.connect("cursor")
    owner.run("token", "revoke", "cursor")
    done = owner.run("doctor", "--json", check=False)
    checks = [check for check in json.loads(done.stdout) if check["name"] == "Cursor"]
    assert (done.returncode, [check["state"] for check in checks]) == (2, ["fault", "fault"])
    assert checks[0]["detail"].startswith("revoked token") and "muniment connect cursor" in checks[0]["remedy"]
