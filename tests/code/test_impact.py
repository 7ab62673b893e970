import random

import numpy as np
import pytest

from muniment.graph.vault import edge_table
from muniment.shared.errors import BadInput
from muniment.shared.links import Place
from tests.support.agents import Agent

FILES = {
    "shop/store.py": """\
class Store:
    def __init__(self, path):
        self.path = path

    def save(self, order):
        raise NotImplementedError


class DiskStore(Store):
    def save(self, order):
        return encode(order)


class CloudStore(Store):
    def save(self, order): super().save(order)


def encode(order): ...


def unused(): ...
""",
    "shop/orders.py": """\
from shop.store import DiskStore, Store, encode


def place(store: Store):
    store.save(1)


def checkout():
    place(DiskStore("/"))


def encode_all(orders):
    return map(encode, orders)


def migrate(thing):
    thing.save(2)


def nightly():
    migrate(None)
""",
    "private/audit.py": "from shop.store import encode\n\n\ndef audit():\n    encode(1)\n",
    "shop/report.py": "from private.audit import audit\n\n\ndef report():\n    audit()\n",
    "tests/conftest.py": """\
import pytest
from shop.orders import checkout


def helper():
    checkout()


@pytest.fixture
def order():
    return helper()
""",
    "tests/test_shop.py": """\
import unittest
from shop.store import encode


def encode_twice(): ...


def test_through_a_fixture(order): ...


def test_directly():
    encode(1)


class Totals(unittest.TestCase):
    def setUp(self):
        encode(2)

    def test_sum(self): ...
""",
    "tests/fakes.py": "class FakeStore:\n    def save(self, order): ...\n",
    "hub.py": "def hub(): ...\n" + "".join(f"def user_{n}():\n    hub()\n" for n in range(300)),
}


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault(FILES)


def listed(answer, part="callers"):
    return {
        item["id"].rpartition(":")[2]: (item["depth"], item["predicate"][5:])
        for item in answer[part]
        if "#" in item["id"]
    }


def found(vault, name):
    return [
        symbol["id"].removeprefix("sym://").partition("/")[2] for symbol in vault.call("code_find_symbol", name=name)
    ]


@pytest.mark.parametrize("name", ["DiskStore.save", "DiskStore::save", "DiskStore#save()", "shop.store.DiskStore.save"])
def test_a_qualified_name_is_found_however_it_is_written(vault, name):
    assert found(vault, name) == ["shop/store.py#fn:DiskStore.save"]


def test_source_ranks_above_tests(vault):
    assert found(vault, "save")[-1] == "tests/fakes.py#fn:FakeStore.save"


def test_a_miss_suggests_near_names(vault):
    assert found(vault, "chekout") == []
    assert "Near names: checkout" in vault.run("find", "chekout", check=False).stderr
    answer = vault.call("code_impact", target="Cart.checkout")
    assert (answer["span"], answer["suggestions"]) == (None, ["checkout"])


def test_an_ambiguous_name_is_refused_with_choices(vault):
    with pytest.raises(BadInput, match="3 symbols are named save"):
        vault.call("code_impact", target="save")


def test_the_callers_of_a_base_method_reach_its_override_but_its_other_overrides_do_not(vault):
    callers = listed(vault.call("code_impact", target="DiskStore.save", depth=1))
    assert callers == {"Store.save": (1, "overrides"), "place": (1, "calls"), "migrate": (1, "calls-uncertain")}


def test_a_base_method_reaches_its_overrides(vault):
    callers = listed(vault.call("code_impact", target="Store.save", depth=1))
    assert (callers["DiskStore.save"], callers["CloudStore.save"]) == ((1, "overrides"), (1, "calls"))


def test_a_path_through_a_guess_stays_uncertain(vault):
    answer = vault.call("code_impact", target="Store.save", depth=2)
    assert listed(answer)["nightly"] == (2, "calls-uncertain")
    assert listed(answer)["checkout"] == (2, "calls")
    assert answer["unresolved"] == 1
    assert answer["totals"]["callers"] - answer["totals"]["proven_callers"] == 2


def test_callbacks_and_imports_are_followed(vault):
    answer = vault.call("code_impact", target="encode", depth=1)
    assert listed(answer)["encode_all"] == (1, "references")
    assert answer["callers"][-1]["predicate"] == "code/imports"


def test_a_class_includes_its_members_and_a_constructor_has_the_callers_of_its_class(vault):
    assert listed(vault.call("code_impact", target="CloudStore", depth=1))["place"] == (1, "calls")
    assert listed(vault.call("code_impact", target="Store.__init__"))["checkout"] == (2, "calls")


def test_a_file_includes_its_symbols(vault):
    assert listed(vault.call("code_impact", target="private/audit.py")) == {"report": (1, "calls")}


def test_a_file_spans_its_lines(make_vault):
    vault = make_vault({"a.py": "def f():\n    pass\n\nf()\n"})
    assert vault.call("code_impact", target="a.py")["span"] == "1-4"


def test_tests_are_reached_through_helpers_fixtures_and_set_up_nearest_first(vault):
    assert list(listed(vault.call("code_impact", target="encode"), "tests")) == [
        "test_directly",
        "Totals.test_sum",
        "test_through_a_fixture",
    ]


def test_an_unused_function_has_nothing(vault):
    answer = vault.call("code_impact", target="unused")
    assert answer["span"] == "21-21"
    assert set(answer["totals"].values()) == {0}


def test_pages_fit_the_limit_and_add_up_to_the_total(vault):
    seen, cursor = [], ""
    while cursor is not None:
        assert len(vault.text("code_impact", target="hub", cursor=cursor)) <= 10_000
        answer = vault.call("code_impact", target="hub", cursor=cursor)
        seen += listed(answer)
        cursor = answer["cursor"]
    assert seen == [f"user_{n}" for n in range(300)]
    assert answer["totals"]["callers"] == 300


def test_a_cursor_from_another_question_is_refused(vault):
    cursor = vault.call("code_impact", target="hub")["cursor"]
    with pytest.raises(BadInput, match="Leave it out"):
        vault.call("code_impact", target="encode", cursor=cursor)


def test_no_path_or_suggestion_leads_through_a_hidden_folder(vault):
    assert "report" in listed(vault.call("code_impact", target="encode"))
    agent = Agent(vault.listen(), vault.token(excluded_folders=["private"]))
    answer = agent.call("code_impact", target="encode")
    assert not {"audit", "report"} & listed(answer).keys()
    assert answer["totals"]["callers"] == len(answer["callers"])
    assert "Near names" not in "".join(agent.blocks("code_find_symbol", name="audits"))


def test_impact_follows_edits(make_vault):
    vault = make_vault({"a.py": "def f(): ...", "b.py": "import a\ndef g(): a.f()"})
    assert list(listed(vault.call("code_impact", target="f"))) == ["g"]
    vault.write({"b.py": None, "c.py": "import a\ndef h(): a.f()"})
    vault.catch_up()
    assert list(listed(vault.call("code_impact", target="f"))) == ["h"]


def test_no_override_is_reached_through_the_super_call_of_another(make_vault):
    classes = (
        f"class Base{n}:\n    def save(self): ...\n"
        f"class Own{n}(Base{n}):\n    def save(self): ...\n"
        f"class Other{n}(Base{n}):\n    def save(self): super().save()\n"
        for n in range(20)
    )
    vault = make_vault({"stores.py": "".join(classes)})
    for n in range(20):
        assert list(listed(vault.call("code_impact", target=f"Own{n}.save"))) == [f"Base{n}.save"]


def test_a_table_that_followed_edits_has_the_edges_of_a_new_one(make_vault, monkeypatch):
    monkeypatch.setattr(edge_table, "ROOM_FOR_RECENT_EDGES", 30)
    chance, vault = random.Random(1), make_vault({})

    def module():
        calls = (f"m{chance.randrange(6)}.test_{chance.randrange(4)}()" for _ in range(4))
        body = "".join(f"def test_{chance.randrange(4)}(): {call}\n" for call in calls)
        return f"import m0, m1, m2, m3, m4, m5\n{body}"

    def contents(table):
        ids, everything = table.nodes.ids, np.arange(len(table.nodes.ids))
        edges = table.into(everything)
        assert sorted(edges) == sorted(table.out_of(everything))
        rows = zip(ids[table.source[edges]], ids[table.target[edges]], table.line[edges], strict=True)
        return sorted(rows), sorted(ids[table.test_mark > 0])

    with vault.store() as store:
        table, stored = edge_table.EdgeTable(), {}
        for step in range(20):
            path = f"m{chance.randrange(6)}.py"
            vault.write({path: None if step % 5 == 4 and (vault.folder / path).exists() else module()})
            vault.catch_up()
            earlier, stored = stored, dict(store.schema.rows("SELECT file, packed FROM code_edges"))
            changed = {file for file, _ in earlier.items() ^ stored.items()} | {store.keys.node(Place("main", path))}
            table = table.reloading(store, list(changed))
            afresh = edge_table.EdgeTable().reloading(
                store, [store.keys.node(Place("main", f"m{n}.py")) for n in range(6)]
            )
            assert contents(table) == contents(afresh)
        assert all(contents(table))


def likely(vault, target, **arguments):
    return list(listed(vault.call("code_impact", target=target, **arguments), "tests"))


SENDERS = {
    "senders.py": """\
class Sender:
    def send(self): ...
class Owl(Sender):
    def send(self): ...
class Pigeon(Sender):
    def send(self): ...
def deliver(sender: Sender): sender.send()
def weigh(): ...
def rare(): ...
def sort(parcel):
    weigh()
    if parcel:
        rare()
"""
    + "".join(f"def step{n}(): step{n + 1}()\n" for n in range(14))
    + "def step14(): ...\n",
    "tests/base.py": "import unittest\nclass Base(unittest.TestCase):\n    def setUp(self): ...\n",
    "tests/test_it.py": """\
from senders import *
from tests.base import Base
def test_first(): deliver(Owl())
def test_second(): deliver(Pigeon())
def test_far(): step0()
def test_direct(): rare()
class Own(Base):
    def setUp(self): super().setUp(); Sender()
    def test_own(self): ...
class Other(Base):
    def test_other(self): ...
"""
    + "".join(f"def test_sort_{n}(): sort({n})\n" for n in range(11)),
    "site/urls.py": """\
from django.urls import path, reverse
def dim(request): ...
def home(request): return reverse("dim")
urlpatterns = [path("dim/", dim, name="dim"), path("home/", home)]
""",
    "site/tests.py": "def test_home(client): client.get('/home/')\ndef test_dim(client): client.get('/dim/')\n",
}


@pytest.fixture(scope="module")
def senders(make_module_vault):
    return make_module_vault(SENDERS)


def test_a_test_that_makes_only_a_sibling_does_not_run_an_override(senders):
    assert likely(senders, "Pigeon.send") == ["test_second"]


def test_one_set_up_reaches_the_tests_of_its_own_class_alone(senders):
    assert likely(senders, "Own.setUp") == ["Own.test_own"]
    assert "Other" not in listed(senders.call("code_impact", target="Own.setUp"))


def test_depth_hides_no_test(senders):
    assert likely(senders, "step14", depth=1) == ["test_far"]


def test_tests_behind_a_branch_give_way_to_direct_ones_and_the_answer_says_so(senders):
    assert len(likely(senders, "weigh")) == 11
    assert likely(senders, "rare") == ["test_direct"]
    assert senders.call("code_impact", target="rare")["more_tests"]
    assert len(likely(senders, "rare", all_tests=True)) == 12


def test_linking_to_a_route_does_not_run_it(senders):
    assert likely(senders, "dim") == ["test_dim"]
