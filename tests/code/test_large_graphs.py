"""What is loaded or searched within bounds gives the same answers, or says that it stopped."""

import json

import pytest

from muniment.engine.publisher import Publisher
from muniment.features.code import callers, ranked_tests, spellings
from muniment.features.code.call_sites import PATHS_ON_A_PAGE
from muniment.features.code.graphs import loaded_graph
from muniment.features.code.tests import EVERY, LIKELY
from muniment.graph.vault import edge_table, overview
from muniment.shared.errors import BadInput
from muniment.shared.links import Predicate
from tests.support.vaults import ScratchHome

CHAIN = {
    "steps.py": "def step0(): ...\n" + "".join(f"def step{n + 1}(): step{n}()\n" for n in range(6)),
    "web.py": """\
from flask import Flask
from steps import step6
app = Flask(__name__)
@app.get("/far")
def far(): step6()
""",
    "tests/test_steps.py": "from steps import step6\ndef test_far(): step6()\n",
}


@pytest.mark.parametrize("recent_files", [0, 300])
def test_spellings_follow_saves(make_vault, monkeypatch, recent_files):
    monkeypatch.setattr(spellings, "_RECENT_FILES", recent_files)
    vault = make_vault({"a.py": "def late_fee(): ...\ndef Größe_fee(): ...", "b.py": "def late_notice(): ..."})
    with vault.store() as store:
        publisher = Publisher(store, [])
        assert spellings.spellings(publisher.latest).containing(["fee", "grosse"]) == ["Größe_fee"]
        vault.write({"a.py": "def late_charge(): ...", "b.py": None, "c.py": "def late_notice(): ..."})
        vault.catch_up()
        publisher.publish_commits()
        names = spellings.spellings(publisher.latest)
    assert names.containing(["late"]) == ["late_charge", "late_notice"]
    assert (names.near("late_fe"), names.near("LateChrge")) == ([], ["late_charge"])


def test_of_very_many_names_the_shortest_are_found(make_vault, monkeypatch):
    monkeypatch.setattr(spellings, "MOST_FOUND", 1)
    with make_vault({"a.py": "def late_payment(): ...\ndef late_fee(): ...\ndef late_tax(): ..."}).store() as store:
        assert spellings.spellings(Publisher(store, []).latest).holding(["late"]) == ["late_fee", "late_tax"]


def test_a_search_that_stops_early_says_so(make_vault, monkeypatch):
    monkeypatch.setattr(edge_table, "_FILES_AT_ONCE", 1)
    with make_vault(CHAIN).store() as store:
        graph = loaded_graph(Publisher(store, []).latest).graph
        [first], [handler], [test] = (
            [each.id for each in store.symbols.named(n)] for n in ("step0", "far", "test_far")
        )

    def tests(margin):
        steps = ranked_tests.rank_tests(graph, [first], [], lambda _: {}, [], margin)
        return steps.ids, steps.has_more

    assert callers.entered_callers(graph, [first], 10) == ({handler: (7, False)}, False)
    assert tests(LIKELY) == ([test], False)
    monkeypatch.setattr(callers, "MOST_EDGES", 3)
    monkeypatch.setattr(ranked_tests, "MOST_EDGES", 3)
    assert callers.entered_callers(graph, [first], 10) == ({}, True)
    assert (tests(LIKELY), tests(EVERY)) == (([], True), ([test], False))


def test_a_symbol_is_found_in_whichever_block_it_lies(make_vault):
    vault = make_vault({"a.py": "".join(f"def f{n}(): ...\n" for n in range(40))})
    with vault.store() as store:
        stored = store.symbols.all()
        assert [each.symbol.name for each in stored] == [f"f{n}" for n in range(40)]
        for each in stored:
            assert store.symbols.named(each.symbol.name) == store.symbols.with_ids([each.id]) == [each]
        assert store.symbols.with_ids([stored[0].id ^ 1]) == []  # It shares the bits by which blocks are looked up.


def test_the_overview_is_the_same_in_batches(make_vault, monkeypatch):
    users = {f"{name}.py": "from tools import cut, glue\ncut(), cut()\n" for name in "abc"}
    vault = make_vault({"tools.py": "def cut(): ...\ndef glue(): ...", "d.py": "import tools\ntools.glue()", **users})
    monkeypatch.setattr(overview, "_FILES_AT_ONCE", 2)
    with vault.store() as store:
        files, calls = [file.id for file in Publisher(store, []).latest.files()], [Predicate.CALLS]
        [cut], [glue] = ([each.id for each in store.symbols.named(name)] for name in ("cut", "glue"))
        used = overview.usage(store.schema, files, files, calls)
        assert [(each.symbol, each.users) for each in used] == [(cut, 3), (glue, 1)]
        assert len(list(overview.between_files(store.schema, files, calls))) == 4


def test_calls_are_exported_page_by_page_and_the_map_and_the_full_check_stop_at_their_limit(make_vault, tmp_path):
    files = {f"m{number:04}.py": "def one(): ...\none()" for number in range(PATHS_ON_A_PAGE + 1)}
    vault = make_vault(files, home=ScratchHome(tmp_path, max_loaded_symbols=1000))
    assert [json.loads(line)["file"] for line in vault.run("export", "calls").stdout.splitlines()] == list(files)
    with pytest.raises(BadInput, match="has 1,001, more than the 1,000 of the setting `max_loaded_symbols`"):
        vault.call("code_map")
    checks = {each["name"]: each for each in json.loads(vault.run("doctor", "--json", check=False).stdout)}
    assert (checks["log"]["state"], checks["log"]["remedy"]) == ("warning", "Run `muniment verify`.")
