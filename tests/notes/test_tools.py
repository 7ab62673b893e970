import json
import random

import pytest

from muniment.shared.errors import BadInput, NotFound
from tests.support.agents import Agent, Refused

GARDEN = {
    "Home.md": "# Home\n\n[[Compost]], [[Beds]] and [[me]].\n",
    "me.md": "I garden.\n",
    "garden/Compost.md": "---\naliases: [the heap]\ntags: [soil/care, how-to]\ntype: guide\n---\nOn [[Beds]].\n",
    "garden/Beds.md": "# Raised beds\n\n#soil Four of them.\n",
    "garden/Worms.md": "Worms live in\nthe heap.\n",
    "garden/Tools.md": "Composting needs a fork, `compost` or not.\n",
    "old/Tools.md": "A scythe.\n",
    "private/Diary.md": "#hush [[Compost]] [[Worms]] and the heap.\n",
    "_maps/All.md": "[[Home]] [[Worms]] [[garden/Tools]]\n",
    "app/main.py": "from app.soil import dig\n\ndig()\n",
    "app/soil.py": "def dig(): ...\n",
    "private/plan.py": "from app.soil import dig\n\ndig()\n",
}


@pytest.fixture(scope="module")
def garden(make_module_vault):
    return make_module_vault(GARDEN)


@pytest.fixture(scope="module")
def crowd(make_module_vault):
    names = [f"folder {n % 7}/A rather long name for note {n}" for n in range(600)]
    notes = {f"{name}.md": f"#tag{n} #all [[Hub]] [[{names[n // 2]}]]" for n, name in enumerate(names)}
    return make_module_vault(notes | {"Hub.md": " ".join(f"[[{name}]]" for name in names[:400])})


def test_backlinks_cite_their_line_and_come_with_unlinked_mentions(garden):
    found = garden.call("aingle_backlinks", note="garden/Compost.md")
    first = found["backlinks"][0]
    assert (first["path"], first["lines"], first["context"]) == ("Home.md", "3-3", "[[Compost]], [[Beds]] and [[me]].")
    assert garden.call("aingle_dag_action", hash=first["provenance_anchor"])["signed"]
    assert (found["outgoing"], found["unlinked"]) == (["garden/Beds.md"], ["garden/Worms.md"])


@pytest.mark.parametrize(
    "name", ["compost", "[[Compost]]", "garden/Compost", "The Heap", "sym://main/garden/Compost.md"]
)
def test_a_note_is_found_by_any_of_its_names(garden, name):
    assert garden.call("aingle_backlinks", note=name)["note"] == "garden/Compost.md"


def test_an_unknown_or_shared_name_is_refused(garden):
    with pytest.raises(NotFound):
        garden.call("aingle_backlinks", note="Shed")
    with pytest.raises(BadInput, match=r"old/Tools\.md"):
        garden.call("aingle_backlinks", note="Tools")


def test_the_map_has_hubs_tags_orphans_and_code_but_no_maps(garden):
    found = garden.call("aingle_vault_map")
    assert [found["totals"][name] for name in ("notes", "links", "orphans")] == [8, 6, 2]
    assert found["entry_points"][1] == {"path": "garden/Compost.md", "title": "Compost", "in_links": 2, "out_links": 1}
    assert found["orphans"] == ["garden/Tools.md", "old/Tools.md"]
    assert found["tag_clusters"][0] == {"tag": "soil", "notes": ["garden/Compost.md", "garden/Beds.md"]}
    assert (found["identity"], found["skills"]) == ("me.md", ["garden/Compost.md"])
    assert found["types"] == [{"ty": "guide", "count": 1}]
    assert found["code"]["entry_points"] == ["sym://main/app/main.py"]
    assert found["code"]["most_used"] == [{"id": "sym://main/app/soil.py#fn:dig", "lines": "1-1", "used_by_files": 2}]


def test_a_path_follows_links_both_ways_but_not_through_a_map(garden):
    found = garden.call("aingle_path", **{"from": "Home", "to": "Worms"})
    assert found["nodes"] == ["Home.md", "garden/Compost.md", "private/Diary.md", "garden/Worms.md"]
    assert [hop.get("reversed", False) for hop in found["hops"]] == [False, True, False]
    assert not garden.call("aingle_path", **{"from": "Home", "to": "Worms", "max_hops": 2})["found"]


def test_a_hidden_folder_leaves_no_trace(garden):
    agent = Agent(garden.listen(), garden.token(excluded_folders=["private"]), "/mcp")
    found_map = agent.call("aingle_vault_map")
    path = agent.call("aingle_path", **{"from": "Home", "to": "Worms"})
    answers = [found_map, path, agent.call("aingle_sources"), agent.call("aingle_backlinks", note="Compost")]
    assert "private" not in json.dumps(answers) and "hush" not in json.dumps(answers)
    assert (found_map["totals"]["links"], found_map["code"]["most_used"][0]["used_by_files"]) == (4, 1)
    assert not path["found"]
    with pytest.raises(Refused, match="No note is named"):
        agent.call("aingle_backlinks", note="private/Diary.md")


def test_a_changelog_is_no_entry_point(make_vault):
    vault = make_vault({"CHANGELOG.md": "[[Guide]] [[Usage]]", "Guide.md": "How.", "Usage.md": "When."})
    assert [each["path"] for each in vault.call("aingle_vault_map")["entry_points"]] == ["Guide.md", "Usage.md"]


def test_after_any_edits_the_notes_hang_together_as_in_a_new_vault(make_vault):
    first = {"n0.md": "# Always\n"}
    chance, files, vault = random.Random(2), {}, make_vault(first)

    def picture(vault):
        found = vault.call("aingle_vault_map")
        naming = vault.call("aingle_backlinks", note="n0")["unlinked"]
        return found["totals"], found["entry_points"], found["graph"]["edges"], naming, vault.indexed_paths()

    for step in range(1, 31):
        path, links = f"n{chance.randrange(1, 7)}.md", " ".join(f"[[n{chance.randrange(7)}]]" for _ in range(3))
        texts = [links, links, f"{links} always", f"---\nmuniment_map: true\n---\n{links}"]
        files[path] = chance.choice(texts + [None] * (files.get(path) is not None))
        vault.write({path: files[path]})
        vault.catch_up()
        followed = picture(vault)
        if step % 6 == 0:
            present = {path: text for path, text in files.items() if text}
            assert followed == picture(make_vault(present | first))


def test_without_vectors_there_are_no_neighbours_and_the_answer_says_so(garden):
    found = garden.call("aingle_note_context", note="Compost")
    assert (found["semantic_ready"], found["neighbors"]) == (False, [])


def test_an_empty_vault_has_an_empty_map(make_vault):
    found = make_vault({}).call("aingle_vault_map")
    assert (found["totals"]["notes"], found["topics"], found["code"]) == (0, [], None)


def pages(vault, tool, **arguments):
    cursor = ""
    while cursor is not None:
        text = vault.text(tool, cursor=cursor, **arguments)
        assert len(text.encode()) <= 24_000
        yield (answer := json.loads(text))
        cursor = answer["cursor"]


def test_long_answers_fit_the_limit_and_continue_to_their_end(crowd):
    answers = list(pages(crowd, "aingle_backlinks", note="Hub"))
    assert len(answers) > 1
    assert len({link["path"] for answer in answers for link in answer["backlinks"]}) == 600
    assert sum(len(answer["outgoing"]) for answer in answers) == answers[0]["totals"]["outgoing"] == 400
    [whole] = pages(crowd, "aingle_vault_map")
    assert whole["totals"]["tags"] == 601 > len(whole["tags"])
    assert whole["graph"]["edges"]
    assert (
        len({path for answer in pages(crowd, "aingle_vault_map", list="tag:all") for path in answer["listed"]}) == 600
    )


def test_the_master_note_links_what_it_names_and_overwrites_nothing(make_vault):
    vault = make_vault(GARDEN | {"odd [1] #name.md": "# <b>[[x]]\n"})
    before = vault.call("aingle_vault_map")["totals"]
    vault.run("map", "--write", "Overview")
    written = (vault.folder / "Overview.md").read_text()
    vault.catch_up()
    assert {"garden/Beds.md", "odd [1] #name.md"} <= set(vault.call("aingle_backlinks", note="Overview")["outgoing"])
    assert "sym://main/app/soil.py#fn:dig" in written
    assert vault.call("aingle_vault_map")["totals"] == before
    for name, refusal in ("Overview.md", "never overwritten"), ("../Outside.md", "outside the vault"):
        with pytest.raises(BadInput, match=refusal):
            vault.call("map_write", note=name)
    assert (vault.folder / "Overview.md").read_text() == written


SUBJECTS = {
    "Sourdough bread.md": "Feed the starter, knead the dough and bake the loaf in a hot oven. [[Rye bread]]",
    "Rye bread.md": "Rye flour makes a sticky dough and a dense loaf that bakes slowly in the oven.",
    "Flat bread.md": "# Plates\n\nKeep them warm.\n\n# Dough\n\nKnead flour and water, and bake the dough in an oven.",
    "Database backups.md": "Dump the Postgres database every night and test restoring the backup.",
    "Database replicas.md": "A Postgres replica streams the log of the primary database server.",
    "Database indexes.md": "An index speeds up queries on a large Postgres database table.",
}


@pytest.fixture(scope="module")
def subjects(make_module_vault):
    return make_module_vault(SUBJECTS, vectors=True)


def test_neighbours_are_near_in_meaning_and_show_their_closest_passage(subjects):
    found = subjects.call("aingle_note_context", note="Sourdough bread", limit=2)
    neighbours = {neighbour["path"]: neighbour for neighbour in found["neighbors"]}
    assert {path: each["already_linked"] for path, each in neighbours.items()} == {
        "Rye bread.md": True,
        "Flat bread.md": False,
    }
    assert neighbours["Flat bread.md"]["lines"] == "5-7"
    assert found["semantic_ready"] and not found["index_stale"]


def test_topics_follow_meaning_and_are_named_by_their_words(subjects):
    topics = subjects.call("aingle_vault_map")["topics"]
    assert sorted((topic["label"], topic["size"]) for topic in topics) == [("bread", 3), ("database", 3)]


def test_a_path_steps_by_meaning_only_between_related_notes(subjects):
    [hop] = subjects.call("aingle_path", **{"from": "Database backups", "to": "Database replicas"})["hops"]
    assert hop["kind"] == "semantic" and "provenance_anchor" not in hop
    assert not subjects.call("aingle_path", **{"from": "Database backups", "to": "Rye bread"})["found"]
