"""Signing in, and which operations each door opens onto."""

import re
import signal

import httpx2
import pytest

from muniment.engine.context import Grant
from muniment.engine.registry import Endpoint
from muniment.gateway.operations import operations
from muniment.gateway.web.routes import STATIC_FOLDER
from muniment.shared.errors import BadInput
from tests.support.agents import Agent
from tests.support.vaults import ScratchHome, free_port

# Every operation refuses this by name, which shows that it was reached without letting it act.
PROBE = {"no_such_argument": 1}


@pytest.fixture(scope="module")
def vault(make_module_vault, tmp_path_factory):
    vault = make_module_vault({"a.py": "def a(): ...\n"}, home=ScratchHome(tmp_path_factory.mktemp("home")))
    vault.port = vault.listen()
    return vault


@pytest.fixture
def http(vault):
    with httpx2.Client(base_url=f"http://127.0.0.1:{vault.port}", trust_env=False, timeout=60) as http:
        yield http


async def instructions_of(client):
    return client.instructions


def sign_in(http, code):
    return {"Authorization": f"Session {http.post('/sign-in', json={'code': code}).json()['session']}"}


@pytest.fixture
def session(vault, http):
    return sign_in(http, vault.call("browser_sign_in")["code"])


def test_every_operation_is_reachable_through_the_doors_it_declares_and_no_others(vault, http, session):
    for name, declared in operations().items():
        reached = f"Wrong arguments for {name}"
        with pytest.raises(BadInput, match=reached):
            vault.call(name, **PROBE)
        answer = http.post(f"/api/{name}", json=PROBE, headers=session)
        if declared.grant in (Grant.READ, Grant.BOARD, Grant.SETTINGS):
            assert reached in answer.text
        else:
            assert answer.status_code == 403

    for endpoint in Endpoint:
        names = [name for name, declared in operations().items() if declared.endpoint == endpoint]
        agent = Agent(vault.port, vault.token("board", "propose"), endpoint)

        async def probe_each(client, names=names):
            return [(await client.call_tool(name, PROBE)).content[0].text for name in names]

        assert len(agent.do(instructions_of)) < 1500
        assert set(agent.tools()) == set(names)
        assert [text.partition(":")[0] for text in agent.do(probe_each)] == [f"Wrong arguments for {n}" for n in names]


def test_the_pages_call_only_operations_that_a_browser_may():
    scripts = "".join(file.read_text() for file in STATIC_FOLDER.rglob("*.js"))
    called = set(re.findall(r'\b(?:call|model\.act)\(\s*"(\w+)"', scripts))
    assert len(called) > 20
    assert {operations()[name].grant for name in called} == {Grant.READ, Grant.BOARD, Grant.SETTINGS}


def test_the_link_of_open_works_once_on_the_port_that_is_served(vault, http):
    link = vault.run("open", "--no-browser").stdout.strip()
    assert link.startswith(f"http://127.0.0.1:{vault.port}/")
    code = link.partition("#sign-in=")[2]
    assert http.post("/api/status", json={}, headers=sign_in(http, code)).json()["result"]["summary"]["files"] == 1
    assert http.post("/sign-in", json={"code": code}).status_code == 401


def test_open_serves_by_itself_when_nothing_else_does(vault):
    port = free_port()
    with vault.home.start("open", "--no-browser", "--skip-vectors", "--port", port, cwd=vault.folder) as command:
        page = httpx2.get(command.stdout.readline().strip(), trust_env=False, timeout=60)
        command.send_signal(signal.SIGINT)
    assert (page.status_code, command.returncode) == (200, 0)


def test_a_token_opens_no_settings_and_a_session_opens_no_endpoint(vault, http, session):
    token = vault.token("board", "propose")
    for header in f"Bearer {token}", f"Session {token}", "":
        assert http.post("/api/token_list", json={}, headers={"Authorization": header}).status_code == 401
    assert http.post("/sign-in", json={"code": token}).status_code == 401
    as_token = {"Authorization": session["Authorization"].replace("Session", "Bearer")}
    assert http.post("/mcp", json={}, headers=as_token).status_code == 401


def test_other_sites_and_bad_requests_are_refused(http, session):
    assert http.post("/api/status", json={}, headers=session | {"Origin": "http://example.invalid"}).status_code == 403
    assert http.get("/api/status", headers=session).status_code == 405
    assert http.post("/api/status", content=b"[", headers=session).status_code == 400
    assert http.post("/api/nothing", json={}, headers=session).status_code == 404
    assert http.post("/sign-in", content=b" " * (2**20 + 1)).status_code == 413
    assert http.get("/static/%2e%2e/routes.py").status_code == 404


def test_the_page_carries_a_strict_policy_and_no_cookie(http):
    headers = http.get("/").headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert "set-cookie" not in headers
