import http.client
import json

import pytest
from blake3 import blake3
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from mcp.shared.exceptions import MCPError

from tests.support.agents import Agent, Refused

FILES = {
    "decisions/retries.md": "# Retries\n\n`retry_send` waits nine seconds, because the queue stalls.\n",
    "app/net.py": "def retry_send():\n    return 9\n",
    "app/main.py": "from app.net import retry_send\n\n\ndef run():\n    return retry_send()\n",
    "private/pay.py": "from app.net import retry_send\n\n\ndef pay():\n    return retry_send()\n",
}
PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault(FILES, serve=True)


@pytest.fixture(scope="module")
def port(vault):
    return vault.listen()


@pytest.fixture
def code(vault, port):
    return Agent(port, vault.token(), "/mcp-code")


@pytest.fixture
def notes(vault, port):
    return Agent(port, vault.token(), "/mcp")


def send(port, path, token="", method="POST", body=PING, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    usual = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Accept": "application/json"}
    connection.request(method, path, body, usual | headers)
    reply = connection.getresponse()
    return reply.status, reply.read(), reply.headers


def test_an_agent_finds_a_symbol_its_callers_and_its_decision(code):
    [symbol] = code.call("code_find_symbol", name="retry_send")
    assert (symbol["id"], symbol["lines"]) == ("sym://main/app/net.py#fn:retry_send", "1-2")
    impact = code.call("code_impact", target=symbol["id"])
    assert {caller["id"].rpartition(":")[2] for caller in impact["callers"] if caller["predicate"] == "code/calls"} == {
        "run",
        "pay",
    }
    assert [decision["source"] for decision in impact["decisions"]] == ["decisions/retries.md"]


def test_a_citation_s_receipt_checks_offline(notes):
    best = notes.call("aingle_ground", question="How long does retry_send wait?")["answer_context"][0]
    receipt = notes.call("aingle_dag_action", hash=best["provenance_anchor"])
    proof = {name: bytes.fromhex(receipt["verification"][name]) for name in ("canonical", "signature", "public_key")}
    digest = blake3(proof["canonical"]).digest()
    Ed25519PublicKey.from_public_bytes(proof["public_key"]).verify(proof["signature"], digest)
    assert digest.hex() == best["provenance_anchor"]
    assert receipt["content_hash"] == blake3(FILES[best["source"]].encode()).hexdigest()


def test_the_map_s_digest_follows_the_published_recipe(code, notes):
    found = code.call("code_map")
    lines = sorted(symbol["id"] for symbol in found["symbols"])
    lines += sorted("\t".join([edge["from"], edge["predicate"], edge["to"]]) for edge in found["edges"])
    proof = {name: bytes.fromhex(value) for name, value in found["verification"].items()}
    assert blake3("".join(f"{line}\n" for line in lines).encode()).digest() == proof["digest"]
    signed = b"muniment-code-map/1\n" + proof["digest"] + proof["dag_tip"]
    Ed25519PublicKey.from_public_bytes(proof["public_key"]).verify(proof["signature"], signed)
    assert notes.call("aingle_dag_action", hash=proof["dag_tip"].hex())["payload_type"] == "checkpoint"


def test_a_large_map_comes_in_pages_that_add_up(make_vault):
    vault = make_vault({"many.py": "".join(f"def step_{n}(): step_{n + 1}()\n" for n in range(400))})
    pages = [vault.call("code_map")]
    while pages[-1]["cursor"]:
        pages.append(vault.call("code_map", cursor=pages[-1]["cursor"]))
    assert len(pages) > 2 and max(len(json.dumps(page, separators=(",", ":"))) for page in pages) <= 24_000
    assert len({symbol["id"] for page in pages for symbol in page["symbols"]}) == pages[0]["symbol_count"] == 400
    assert len({edge["from"] for page in pages for edge in page["edges"]}) == pages[0]["edge_count"] == 399


def test_each_endpoint_lists_its_own_tools_with_flat_schemas(code, notes):
    code_tools, note_tools = code.tools(), notes.tools()
    assert "code_impact" in code_tools and "aingle_ground" in note_tools and not code_tools.keys() & note_tools.keys()
    for tools in code_tools, note_tools:
        listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()])
        assert len(listing) < 10_000
        assert not [word for word in ('"$ref"', '"anyOf"', '"const"', '"additionalProperties"') if word in listing]
        assert all(tool.annotations.read_only_hint for tool in tools.values())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "missing required field `target`"),
        ({"target": "x", "deep": 1}, "unknown field"),
        ({"target": "x", "depth": 11}, "at most 10"),
    ],
)
def test_wrong_arguments_are_named(code, arguments, cause):
    with pytest.raises(Refused, match=cause):
        code.call("code_impact", **arguments)


def test_a_list_also_comes_as_an_object_that_holds_its_notice(code):
    def find(name):
        return code.do(lambda client: client.call_tool("code_find_symbol", {"name": name}))

    found, missed = find("retry_send"), find("retry_sent")
    assert found.structured_content == {"result": json.loads(found.content[0].text)}
    assert missed.structured_content == {"result": [], "notice": missed.content[1].text}
    assert code.do(lambda client: client.call_tool("code_impact", {"target": "run"})).structured_content is None


def test_an_owner_s_operation_is_no_tool(vault, port):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "token_list", "arguments": {}}}
    assert json.loads(send(port, "/mcp", vault.token(), body=json.dumps(call))[1])["error"]["code"] == -32602


@pytest.mark.parametrize("path", ["/mcp", "/mcp-code"])
def test_a_revoked_token_stops_working_at_once(vault, port, path):
    token = vault.run("token", "create", "brief").stdout.strip()
    assert send(port, path, token)[0] == 200
    vault.run("token", "revoke", "brief")
    for refused in token, "", "x":
        status, body, headers = send(port, path, refused)
        assert (status, headers["WWW-Authenticate"]) == (401, "Bearer")
        assert "Run `muniment connect`" in json.loads(body)["error"]["message"]


@pytest.mark.parametrize("path", ["/mcp", "/mcp-code", "/healthz", "/", "/nothing"])
def test_every_route_refuses_other_hosts_and_origins(vault, port, path):
    token = vault.token()
    assert send(port, path, token, Host="example.invalid")[0] == 421
    assert send(port, path, token, Host="localhost.example.invalid")[0] == 421
    for origin in "http://example.invalid", "null", "http://127.0.0.1:1":
        assert send(port, path, token, Origin=origin)[0] == 403


def test_health_needs_no_token_and_tells_nothing_else(port):
    assert json.loads(send(port, "/healthz", method="GET", body=None)[1]).keys() == {"ready", "vectors_ready"}
    assert send(port, "/mcp-nothing")[0] == 404


def test_one_port_serves_each_token_its_own_vault(port, make_vault):
    other = Agent(port, make_vault({"other.py": "def elsewhere(): ...\n"}).token())
    assert other.call("code_find_symbol", name="retry_send") == []
    assert len(other.call("code_find_symbol", name="elsewhere")) == 1


def test_a_missing_resource_gets_the_code_of_the_client_s_revision(notes, port):
    async def code_of_refusal(client):
        with pytest.raises(MCPError) as refusal:
            await client.read_resource("vault://nothing")
        return refusal.value.code

    older = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": {"uri": "vault://nothing"}})
    assert notes.do(code_of_refusal) == -32602
    assert json.loads(send(port, "/mcp", notes.token, body=older)[1])["error"]["code"] == -32002
