"""A token that may not see some folders is told, by every tool, what it would be told if they were not there."""

import json
import re

import pytest

from muniment.gateway.operations import operations
from tests.support.agents import Agent
from tests.support.boards import build, connect, edit, with_git
from tests.support.endpoints import embedding_endpoint, settings_for
from tests.support.vaults import ScratchHome

SOURCES = '{"sources": [{"source_id": "wiki", "path": "docs/wiki", "role": "docs"}]}'
HIDDEN = ["zebra", "mail/inner", "docs/wiki/Zebra-notes"]
MOVED = "def discount(price, share):\n    kept = 1 - share\n    return round(price * kept, 2)\n"
OPEN = {
    "sources.json": SOURCES,
    "shop/cart.py": "class Cart:\n    def total(self): ...\n\ndef checkout():\n    return Cart().total()\n",
    "mail/send.py": "from shop.cart import checkout\n\ndef send():\n    checkout()\n",
    "docs/wiki/carts.md": "---\ntags: [shop]\n---\n# Carts\n\n`Cart.total` adds up the prices. See [[mail]].\n",
    "docs/wiki/mail.md": "# Mail\n\nReceipts are sent by `send()` after checkout.\n",
    "shop/till.py": "from zebra.pay import zebra_pay\n\ndef ring():\n    # See [[zebra]].\n    return zebra_pay(1)\n",
    "docs/wiki/till.md": "# Till\n\n`ring()` calls `zebra_pay()` and `zebra_old()` in `zebra/pay.py`. See [[zebra]].\n",
    "docs/wiki/alone.md": "# Alone\n\nNothing links here.\n",
}
SECRET = {
    "zebra/pay.py": (
        "from shop.cart import Cart, checkout\n\nclass ZebraCart(Cart):\n    def total(self):\n        return 2\n\n"
        "def zebra_pay(anything):\n    anything.total()\n    anything.missing().checkout()\n    return checkout()\n"
    ),
    "zebra/test_pay.py": "from shop.cart import checkout\n\ndef test_zebra():\n    checkout()\n",
    "zebra/old.py": "def zebra_old(): ...\n",
    "zebra/moving.py": MOVED,
    "mail/inner/hook.py": "from shop.till import ring\n\ndef zebra_hook():\n    ring()\n",
    "zebra/blob.py": bytes(range(256)) * 8,
    "docs/wiki/zebra-notes/zebra.md": (
        "---\ntags: [zebra, shop, skill]\naliases: [zebra plan]\nstatus: accepted\n---\n# Decision: zebra prices\n\n"
        "`Cart.total` adds up zebra prices, as `zebra_old()` and `checkout()` do. See [[carts]] and [[alone]]. Mail.\n"
    ),
}
OPEN_EDIT = {"shop/cart.py": OPEN["shop/cart.py"].replace("checkout()", "checkout(user)"), "shop/moved.py": MOVED}
SECRET_EDIT = {
    "zebra/moving.py": None,
    "mail/inner/more.py": "import shop.cart\n",
    "zebra/old.py": None,
    "zebra/new.py": "from mail.send import send\n\ndef zebra_new():\n    send()\n",
}

NOTES = "till", "carts", "mail", "alone", "zebra", "zebra plan", "zebra-notes/zebra.md"
TARGETS = (
    "ring",
    "discount",
    "checkout",
    "Cart.total",
    "total",
    "send",
    "shop/cart.py",
    "zebra_pay",
    "zebra_pa",
    "zebra_old",
    "zebra/pay.py",
)
QUESTIONS = "What adds up the prices?", "zebra", "zebra_pay"
CALLS = {
    "aingle_ground": [{"question": each, "k": 30} for each in QUESTIONS] + [{"question": "prices", "tag": "zebra"}],
    "aingle_vault_map": [{}, {"list": "orphans"}, {"list": "skills"}, {"list": "tags"}, {"list": "tag:zebra"}],
    "aingle_note_context": [{"note": each} for each in NOTES],
    "aingle_backlinks": [{"note": each} for each in NOTES],
    "aingle_path": [{"from": "alone", "to": each} for each in NOTES],
    "aingle_sources": [{}, {"folder": "zebra"}],
    "aingle_dag_history": [{"subject": each} for each in ("shop/cart.py", "zebra/pay.py", "zebra/old.py")],
    "code_find_symbol": [{"name": each} for each in TARGETS],
    "code_impact": [{"target": each} for each in TARGETS],
    "code_history": [{"target": each} for each in TARGETS],
    "code_ask": [{"question": each, "k": 30} for each in QUESTIONS] + [{"question": "pay", "folder": "zebra"}],
    "code_explore": [{"question": each} for each in (*TARGETS, "zebra prices", "ring -> checkout", "zebra/pay.py:7")],
    "code_map": [{}],
    "code_review": [{}, {"base": "HEAD~1"}],
    "drift_check": [{}, {"since": "HEAD"}, {"source": "zebra-notes"}],
    "get_map": [{}, {"scope": "zebra"}],
    "get_scope": [{"id": "shop"}, {"id": "mail"}, {"id": "zebra"}],
    "suggest_map": [{}],
    "get_current_view": [{}],
    "get_selection": [{}],
    "select_scope": [{"id": "zebra"}],
    "navigate_to_scope": [{"id": "zebra"}],
    "set_query": [{"query": "zebra"}],
    "update_scope": [{"id": "zebra", "name": "seen"}],
    "set_scope_building": [{"id": "zebra"}],
    "set_scope_status": [{"id": "zebra", "status": "proposed"}],
    "delete_proposed_scope": [{"id": "zebra"}],
    "create_connection": [{"from": "shop", "to": "zebra"}],
    "create_proposed_scope": [{"name": "child", "parent": "zebra"}],
    "create_template": [{"id": "queue", "applies_to": "scope"}],
    "update_connection": [{"id": "<link>", "label": "seen"}],
    "set_connection_building": [{"id": "<link>"}],
    "set_connection_status": [{"id": "<link>", "status": "proposed"}],
    "delete_proposed_connection": [{"id": "<link>"}],
    "aingle_dag_action": [{"hash": "<action>"}],
    "adopt_map": [{}],
    "commit_agreement": [{"message": "Agree", "dry_run": True}],
}
MEMORY_TOOLS = {"get_summary", "search", "export_context_pack", "get_event", "propose_event"}
_VARYING = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z|(?<![a-z])[0-9a-f]{6,}\b|\d\.\d+")


def prepared(make, home, secret, secret_edit):
    vault = with_git(make(OPEN | secret, home=home, serve=True, history=True, vectors=True))
    for name in "shop", "mail", *(["zebra"] if secret else []):
        build(vault, name, path=name)
    connect(vault, "mail", "shop", status="built")
    vault.call("commit_agreement", message="Draw the map")
    edit(vault, OPEN_EDIT | secret_edit)
    for folder in HIDDEN:
        (vault.folder / folder).mkdir(parents=True, exist_ok=True)
    vault.port, vault.limited = vault.listen(), vault.token("board", excluded_folders=HIDDEN)
    return vault


@pytest.fixture(scope="module")
def twins(make_module_vault, tmp_path_factory):
    with embedding_endpoint() as endpoint:
        # Each twin's board files have random ids of their own, which must not give them different vectors.
        endpoint.reads_as = lambda text: _VARYING.sub("#", text)
        models = settings_for(endpoint)
        home = ScratchHome(tmp_path_factory.mktemp("home"), **models)
        whole = prepared(make_module_vault, home, SECRET, SECRET_EDIT)
        whole.handles = {
            "<link>": connect(whole, "zebra", "shop"),
            "<action>": whole.call("aingle_dag_history", subject="zebra/pay.py")[0]["hash"],
        }
        yield whole, prepared(make_module_vault, home, {}, {})


def answers(vault, token, tool, calls):
    agent = Agent(vault.port, token, operations()[tool].endpoint)

    async def ask(client):
        return [await client.call_tool(tool, arguments) for arguments in calls]

    texts = ["\n".join(block.text for block in result.content) for result in agent.do(ask)]
    return [_VARYING.sub("#", text).replace(vault.folder.name, "vault") for text in texts]


def test_the_sweep_covers_every_tool():
    assert set(CALLS) | MEMORY_TOOLS == {name for name, declared in operations().items() if declared.endpoint}


def test_the_owner_sees_what_is_hidden(twins):
    whole, _ = twins
    for tool in "aingle_ground", "aingle_backlinks", "code_impact", "code_review", "drift_check", "get_map":
        assert "zebra" in answers(whole, whole.token(), tool, CALLS[tool][:1])[0]


@pytest.mark.parametrize("tool", CALLS)
def test_what_is_hidden_looks_absent(twins, tool):
    whole, without = twins
    calls = [{name: whole.handles.get(value, value) for name, value in each.items()} for each in CALLS[tool]]
    assert answers(whole, whole.limited, tool, calls) == answers(without, without.limited, tool, calls)


@pytest.mark.parametrize("folder", ["docs", "docs/wiki", "wiki"])
def test_a_folder_that_holds_a_root_hides_it(twins, folder):
    whole, _ = twins
    [listed] = answers(whole, whole.token(excluded_folders=[folder]), "aingle_sources", [{}])
    assert {each["source_id"] for each in json.loads(listed)} == {"main"}
