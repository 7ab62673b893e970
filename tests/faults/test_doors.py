"""Every route and tool, tried with no token, a revoked one, and each lesser grant."""

import json

import httpx2
import pytest

from muniment.engine.registry import Endpoint
from muniment.gateway.operations import operations

# Every operation refuses this by name, which shows that it was reached without letting it act.
PROBE = {"no_such_argument": 1}
OPEN_ROUTES = ["/", "/healthz", "/static/main.js"]
SHUT_ROUTES = [*Endpoint, "/metrics", "/sign-in", *(f"/api/{name}" for name in operations())]


@pytest.fixture(scope="module")
def http(shop):
    headers = {"Accept": "application/json"}
    with httpx2.Client(
        base_url=f"http://127.0.0.1:{shop.listen()}", headers=headers, trust_env=False, timeout=60
    ) as http:
        yield http


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def rpc(method, **parameters):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}


def test_without_a_live_token_nothing_answers(shop, http):
    revoked = shop.call("token_create", name="revoked", grants=["board", "propose"])["token"]
    shop.call("token_revoke", name="revoked")
    for headers in {}, bearer(revoked), {"Authorization": f"Session {revoked}"}, {"Authorization": "Bearer"}:
        assert {http.post(route, json=rpc("ping"), headers=headers).status_code for route in SHUT_ROUTES} == {401}
    for method in "GET", "PUT", "DELETE", "OPTIONS":
        assert {http.request(method, route).status_code for route in SHUT_ROUTES[:5]} <= {401, 405}
    assert [route for route in OPEN_ROUTES if "billing" in http.get(route).raise_for_status().text] == []
    for route in "/static/..%2froutes.py", "/static/%2e%2e/routes.py", "/docs", "/openapi.json", "/mcp/":
        assert http.get(route).status_code == 404


@pytest.mark.parametrize("grants", [(), ("propose",), ("board",)])
def test_a_token_reaches_the_tools_of_its_grants_and_nothing_else(shop, http, grants):
    headers = bearer(shop.token(*grants))
    for endpoint in Endpoint:
        allowed = {
            name for name, it in operations().items() if it.endpoint == endpoint and it.grant in ("read", *grants)
        }
        listed = http.post(endpoint, json=rpc("tools/list"), headers=headers).json()["result"]["tools"]
        replies = {
            name: http.post(endpoint, json=rpc("tools/call", name=name, arguments=PROBE), headers=headers).text
            for name in operations()
        }
        assert {tool["name"] for tool in listed} == allowed
        assert {name for name, reply in replies.items() if "Wrong arguments" in reply} == allowed


BAD_BODIES = {
    "too large": json.dumps(rpc("ping", padding="x" * 2**20)),
    "too deep": "[" * 200_000,
    "half a character": json.dumps(rpc("tools/call", name="code_find_symbol", arguments={"name": "\ud800"})),
    "not a number": json.dumps(rpc("tools/call", name="code_impact", arguments={"target": "a", "depth": float("inf")})),
    "not text": b"\xff\xfe\0",
    "a batch": json.dumps([rpc("ping")]),
}


@pytest.mark.parametrize("name", BAD_BODIES)
def test_a_bad_body_is_refused_and_the_next_request_answered(shop, http, name):
    headers = bearer(shop.token()) | {"Content-Type": "application/json"}
    reply = http.post(Endpoint.CODE, content=BAD_BODIES[name], headers=headers)
    assert reply.status_code in (400, 413) or reply.json()["result"]["isError"]
    assert "failed with" not in reply.text
    assert http.post(Endpoint.CODE, json=rpc("ping"), headers=headers).json()["result"] == {}
