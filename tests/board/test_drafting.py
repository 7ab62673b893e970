"""`suggest_map`, and the layout of cards."""

import random
from itertools import combinations, pairwise

from muniment.gateway.browser.layout import COLUMN, ROW, arrange
from tests.support.boards import SHOP, USES_MAIL, connect, propose


def test_the_draft_looks_through_packaging_and_leaves_out_tests(make_vault):
    source = {f"src/{path}": text for path, text in (SHOP | USES_MAIL).items()}
    vault = make_vault(source | {"tests/test_web.py": "def test(): ...\n", "examples/demo.py": "def demo(): ...\n"})
    draft = vault.call("suggest_map")
    assert {scope["name"]: scope["description"] for scope in draft["scopes"]} == {
        "billing": "Provides total.",
        "mail": "Provides send.",
        "web": "",
    }
    assert [(each["from"], each["to"]) for each in draft["connections"]] == [
        ("src/billing", "src/mail"),
        ("src/web", "src/billing"),
    ]
    assert len(vault.call("adopt_map")["added"]) == 5
    assert vault.call("adopt_map")["added"] == []
    whole = vault.call("get_map")
    assert all(connection["evidence"] for connection in whole["connections"])
    assert not any(whole["recovery"].values())


def test_a_flat_project_is_drafted_by_its_files(make_vault):
    vault = make_vault({"cli.py": "import core\ndef main(): ...\n", "core.py": "def run(): ...\n"})
    assert [scope["path"] for scope in vault.call("suggest_map")["scopes"]] == ["cli.py", "core.py"]


def test_a_file_is_connected_to_those_that_it_uses_most(make_vault):
    files = {f"{name}.py": "def run(): ...\n" for name in ("aside", "logs", "models", "tools")}
    calls = "    logs.run()\n    models.run()\n    tools.run()\n"
    vault = make_vault(files | {"cli.py": f"import aside, logs, models, tools\ndef main():\n{calls}"})
    assert {each["to"] for each in vault.call("suggest_map")["connections"]} == {"logs.py", "models.py", "tools.py"}


def test_users_lie_above_what_they_use():
    places = arrange("abcd", [("c", "a"), ("a", "b"), ("c", "b")], {})
    assert places["c"][1] < places["a"][1] < places["b"][1]


def test_a_long_chain_is_folded_into_rows():
    nodes = [str(n) for n in range(16)]
    assert len({y for _, y in arrange(nodes, list(pairwise(nodes)), {}).values()}) == 4


def test_cards_never_overlap_and_never_move_as_a_map_grows():
    chance, places, arrows = random.Random(1), {}, set()
    for size in 5, 6, 20, 21, 300:
        nodes = [str(n) for n in range(size)]
        arrows |= {tuple(chance.sample(nodes, 2)) for _ in nodes}
        before, places = places, arrange(nodes, arrows, places)
        assert places.items() >= before.items()
        assert all(abs(a[0] - b[0]) >= COLUMN or abs(a[1] - b[1]) >= ROW for a, b in combinations(places.values(), 2))


def test_a_level_lifts_connections_to_its_cards_and_keeps_pins(blank):
    web, store = propose(blank, "web"), propose(blank, "store")
    api, tables = propose(blank, "api", parent=web), propose(blank, "tables", parent=store)
    link = connect(blank, api, tables)
    assert blank.call("board_picture")["level"]["arrows"] == [{"from": web, "to": store, "connections": [link]}]
    blank.call("board_move", id=api, x=900, y=700)
    inside, outside = blank.call("board_picture", id=web)["level"]["cards"]
    assert inside == {"id": api, "x": 900, "y": 700, "is_outside": False}
    assert (outside["id"], outside["is_outside"]) == (store, True)
    blank.call("board_tidy", id=web)
    assert blank.call("board_picture", id=web)["level"]["cards"][0]["x"] == 0
