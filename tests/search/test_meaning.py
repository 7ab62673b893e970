"""Search with the real default models, and with an endpoint in their place."""

from contextlib import closing

import pytest

from muniment.embed.formats import PROBE
from muniment.features.search.rank_code import EMBEDDED
from muniment.graph.vectors import Sketches
from tests.support.endpoints import embedding_endpoint
from tests.support.vaults import ScratchHome, ScratchVault, eventually, write_files

NOTES = {
    "pets.md": "# Biscuit\n\nThe puppy is walked twice daily, at seven and at dusk.\n",
    "boiler.md": "# Boiler\n\nAn engineer services the boiler every October. Its pressure should read 1.5 bar.\n",
    "bread.md": "# Pan\n\nLa masa del pan reposa doce horas en la nevera antes de entrar en el horno.\n",
}


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault(NOTES, vectors=True)


def ground(vault, question, **arguments):
    return vault.call("aingle_ground", question=question, **arguments)


def sources(answer):
    return [passage["source"] for passage in answer["answer_context"]]


def test_a_passage_is_found_by_meaning_with_no_word_in_common(vault):
    answer = ground(vault, "dog exercise")
    assert (sources(answer)[0], answer["index_stale"]) == ("pets.md", False)
    assert sources(ground(vault, "dog exercise", folder="bread.md")) == ["bread.md"]


@pytest.mark.parametrize(
    ("question", "allowed"),
    [
        ("When is the boiler serviced?", {"grounded"}),
        ("How often does the dog get exercise?", {"weak"}),
        ("Who painted the ceiling of the Sistine Chapel?", {"ungrounded"}),
        ("¿Cuántas horas reposa la masa del pan?", {"grounded"}),
        ("Which company insures the boiler?", {"weak", "ungrounded"}),
        ("¿Quién ganó la liga de fútbol en 1998?", {"ungrounded"}),
        ("西斯廷教堂的天花板是谁画的", {"ungrounded"}),
    ],
)
def test_verdicts_are_honest_in_a_three_note_vault(vault, question, allowed):
    assert ground(vault, question)["groundedness"] in allowed


@pytest.fixture
def endpoint():
    with embedding_endpoint() as server:
        yield server


@pytest.fixture
def open_vault(endpoint, tmp_path):
    """Open one folder in one home, each time in a new engine with the given settings."""
    opened = []

    def open_vault(files, serve=False, **settings):
        close()
        address = f"http://127.0.0.1:{endpoint.server_port}/v1"
        defaults = {"embed_endpoint": address, "embed_model": "bag", "rerank_model": "none"}
        home = ScratchHome(tmp_path / "home", **defaults | settings)
        opened.append(ScratchVault(home, tmp_path / "vault", files, vectors=True, serve=serve))
        return opened[0], opened[0].catch_up()["problems"]

    def close():
        while opened:
            opened.pop().close()

    yield open_vault
    close()


def test_a_test_is_embedded_by_its_opening_and_other_code_whole(open_vault, endpoint):
    body = "".join(f"    step_{number}()\n" for number in range(40))
    open_vault({"app.py": f"def run():\n{body}", "tests/test_app.py": f"def test_run():\n{body}"})
    [source], [test] = ([text for text in endpoint.texts if text.startswith(name)] for name in ("run", "test_run"))
    assert "step_39" in source and "step_5" in test and "step_39" not in test


def test_only_new_text_is_embedded_and_a_new_model_waits_for_a_rebuild(open_vault, endpoint, tmp_path):
    (tmp_path / "key").write_text("not-a-real-key\n")
    files = {"a.md": "# One\n\nred couch\n\n# Two\n\nblue lamp\n", "b.md": "green rug\n"}
    vault, _ = open_vault(files, embed_key_file=tmp_path / "key")
    assert ground(vault, "sofa")["answer_context"][0]["lines"] == "1-3"
    assert endpoint.keys == {"Bearer not-a-real-key"}

    endpoint.texts.clear()
    vault.write({"a.md": None, "moved.md": "# Two\n\nblack lamp\n\n# One\n\nred couch\n"})
    vault.catch_up()
    assert endpoint.texts == ["Two\n# Two\n\nblack lamp"]
    assert ground(vault, "sofa")["answer_context"][0]["lines"] == "5-7"

    vault, problems = open_vault({}, embed_model="another-bag")
    answer = ground(vault, "rug")
    assert answer["index_stale"] and sources(answer) == ["b.md"]
    assert "muniment store rebuild" in problems["vectors"] and "muniment store rebuild" in answer["gaps"][-1]
    vault.call("vectors_rebuild")
    assert vault.catch_up()["problems"] == {}
    answer = ground(vault, "sofa")
    assert not answer["index_stale"] and sources(answer)[0] == "moved.md"


@pytest.mark.parametrize("edit", [{}, {"b.md": "green rug\n"}])
def test_new_weights_under_an_old_name_never_mix_with_stored_vectors(open_vault, endpoint, edit):
    open_vault({"a.md": "red couch\n"})
    endpoint.weights = 1
    vault, problems = open_vault(edit)
    assert not edit or "muniment store rebuild" in problems["vectors"]
    answer = ground(vault, "couch")
    assert answer["index_stale"] and "muniment store rebuild" in answer["gaps"][-1]
    vault.call("vectors_rebuild")
    assert vault.catch_up()["problems"] == {}
    vault, problems = open_vault({})
    answer = ground(vault, "sofa")
    assert (problems, answer["index_stale"], sources(answer)[0]) == ({}, False, "a.md")


def test_keywords_answer_while_the_model_is_away_and_vectors_follow_its_return(open_vault, endpoint):
    endpoint.is_broken = True
    vault, problems = open_vault({"a.md": "red couch\n"}, serve=True)
    answer = ground(vault, "couch")
    assert "HTTP 500" in problems["vectors"]
    assert answer["index_stale"] and sources(answer) == ["a.md"] and "keyword only" in answer["gaps"][-1]
    endpoint.is_broken = False
    eventually(lambda: sources(ground(vault, "sofa")) == ["a.md"])
    endpoint.is_broken = True
    assert "embedding model is not available" in ground(vault, "couch")["gaps"][-1]


def test_a_vault_that_grows_is_centred_again_and_gets_an_hnsw_index(open_vault):
    vault, _ = open_vault({"a.md": "red couch\n"}, hnsw_from_passages=300)
    vault.write({f"n{n}.md": "".join(f"# h{n}x{m}\n\nw{n} w{m}\n\n" for m in range(20)) for n in range(20)})
    assert vault.catch_up()["problems"] == {}
    assert sources(ground(vault, "sofa"))[0] == "a.md"
    with vault.store() as store:
        sketches = Sketches(store.schema, store.keys)
        assert sketches.has_hnsw(1) == sketches.can_use_pgvector
        assert sketches.count(1) == 401 and sketches.spaces()[1].centred_on >= 200


def test_a_model_that_cannot_be_had_is_named_and_stops_nothing(open_vault, tmp_path):
    vault, problems = open_vault({"a.md": "red couch\n"}, embed_endpoint="", embed_model=tmp_path / "nowhere")
    assert "nowhere cannot be had" in problems["vectors"]
    assert sources(ground(vault, "couch")) == ["a.md"]


def test_the_words_that_answer_come_with_their_line(vault):
    answer = ground(vault, "Who services the boiler every October?")
    assert answer["answer"] == {"text": "An engineer", "source": "boiler.md", "line": 3}
    assert "“An engineer”  boiler.md:3" in vault.run("ask", "Who services the boiler every October?").stdout


def test_the_answer_names_its_root_where_two_have_that_path(make_vault, tmp_path):
    vault, annex = make_vault({"boiler.md": NOTES["pets.md"]}, vectors=True), tmp_path / "annex"
    write_files(annex, {"boiler.md": NOTES["boiler.md"]})
    vault.call("source_add", folder=str(annex))
    vault.catch_up()
    question = "Who services the boiler every October?"
    assert ground(vault, question)["answer"]["source_id"] == "annex"
    printed = vault.run("ask", question).stdout
    assert "“An engineer”  annex › boiler.md:3" in printed and "\nannex › boiler.md:1" in printed


def test_a_near_miss_is_weak_and_has_no_answer(vault):
    answer = ground(vault, "How much does the engineer charge to service the boiler every October?")
    assert (answer["groundedness"], sources(answer)[0], "answer" in answer) == ("weak", "boiler.md", False)


def test_without_the_reader_a_verdict_is_more_cautious_and_says_so(vault, tmp_path):
    question = "What pressure is right for the boiler?"
    assert ground(vault, question)["groundedness"] == "grounded"
    home = ScratchHome(tmp_path / "home", reader_model=str(tmp_path / "absent"))
    with closing(ScratchVault(home, tmp_path / "vault", NOTES, vectors=True)) as without:
        assert not without.catch_up()["problems"]
        answer = ground(without, question)
    assert answer["groundedness"] == "weak" and any("reader is not available" in gap for gap in answer["gaps"])


def sections(words):
    return "".join(f"# Part {number}\n\n{word}\n\n" for number, word in enumerate(words))


def test_a_large_vault_is_embedded_by_summaries_and_still_found_by_meaning(open_vault, endpoint):
    files = {"home.md": sections(["granite"] * 16 + ["couch"] * 16), "garden.md": sections(["tulips"] * 3)}
    vault, problems = open_vault(files | {"shop.md": sections(["spades", "tulips", "rakes"])}, embed_whole_up_to=20)
    assert problems == {} and sorted(text for text in endpoint.texts if text != PROBE) == [
        "garden.md\npart tulips",
        "home.md\npart couch",
        "home.md\npart granite",
        "shop.md\npart spades tulips rakes",
    ]
    answer = ground(vault, "sofa")
    assert "couch" in answer["answer_context"][0]["text"] and not answer["index_stale"]
    [neighbour] = vault.call("aingle_note_context", note="garden.md", limit=1)["neighbors"]
    assert neighbour["path"] == "shop.md" and "tulips" in neighbour["passage"]


def test_in_a_large_vault_only_the_best_code_is_embedded_whole_and_only_once(open_vault, endpoint):
    code = "".join(
        f"def paint_{name}(wall):\n    return wall.{name}\n\n\n" for name in ["red", "green", "blue", "pink", "grey"]
    )
    vault, _ = open_vault({"paint.py": code}, embed_whole_up_to=2)
    endpoint.texts.clear()
    for _ in range(2):
        assert "paint_blue" in vault.call("code_ask", question="paint a wall blue")["answer_context"][0]["text"]
    assert sum("return wall" in text for text in endpoint.texts) == EMBEDDED


def test_finer_vectors_are_kept_as_a_vault_grows_and_made_once_they_can_be_afforded(open_vault, endpoint):
    vault, _ = open_vault({"a.md": sections(["red", "green"])}, embed_whole_up_to=3)
    endpoint.texts.clear()
    vault.write({"b.md": sections(["couch", "lamp"])})
    vault.catch_up()
    assert endpoint.texts == ["b.md\npart couch lamp"]
    endpoint.texts.clear()
    vault, _ = open_vault({}, embed_whole_up_to=4)
    assert endpoint.texts == [PROBE, "Part 0\n# Part 0\n\ncouch", "Part 1\n# Part 1\n\nlamp"]
    assert ground(vault, "sofa")["answer_context"][0]["lines"] == "1-3"


def test_many_tests_do_not_cost_the_source_its_detail(open_vault, endpoint):
    tests = "".join(f"def test_{name}():\n    assert run()\n\n\n" for name in ("start", "stop", "pause"))
    open_vault({"app.py": "def run():\n    return 1\n", "tests/test_app.py": tests}, embed_whole_up_to=2)
    assert endpoint.texts[1:] == [
        "run\ndef run():\n    return 1",
        "tests/test_app.py\ntest start assert run stop pause",
    ]


def test_an_answer_counts_the_files_that_lack_vectors_among_those_it_searched(open_vault, endpoint):
    vault, _ = open_vault({"a.md": "red couch\n"})
    endpoint.is_broken = True
    vault.write({"b.md": "green rug\n", "c.md": "blue lamp\n", "app.py": "def run(): ...\n"})
    vault.catch_up()
    endpoint.is_broken = False
    assert "Files that have no vectors yet were searched by keyword only: 2." in ground(vault, "sofa")["gaps"]
