"""The keyword index between starts, and the words of the files that the index does not read."""

import pytest

from muniment.features.library.indexing import stored_shards
from muniment.graph.keywords.stored import StoredShards
from tests.support.seeds import IS_THOROUGH
from tests.support.vaults import ScratchVault, many_constants

FILES = {
    "table.py": many_constants(),
    "pay.py": "def salary():\n    'Marmalade earns the most.'\n",
    "why.md": "---\ntags: [money]\n---\n# Why\n\nTamarind decides.\n",
    "run.xyz": "salary\n",
}


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault(FILES, serve=True)


def restart(vault):
    """Close the vault and open it again, so that it keeps nothing in memory."""
    vault.close()
    vault.client = ScratchVault(vault.home, vault.folder, {}, serve=True).client
    vault.catch_up()


def shard_ids(vault):
    with vault.store() as store:
        return stored_shards(store).ids()


def sources(vault, question, **filters):
    answer = vault.call("code_ask", question=question, **filters)
    assert answer["index"]["ready"]
    return [each["source"] for each in answer["answer_context"]]


def test_a_start_takes_up_the_shards_and_indexes_only_what_changed(vault):
    before = shard_ids(vault)
    vault.write({"pay.py": "def salary():\n    'Quince earns the most.'\n"})
    restart(vault)
    assert shard_ids(vault) == before != []
    assert (sources(vault, "marmalade"), sources(vault, "quince")) == ([], ["pay.py"])
    assert sources(vault, "tamarind", tag="money") == ["why.md"]


@pytest.mark.parametrize("column", ["keyword_shards.files", "keyword_shards.sealed", "unread_words.sealed"])
def test_what_is_damaged_is_built_again(vault, column):
    table, name = column.split(".")
    with vault.store() as store:
        assert store.schema.run(f"UPDATE {table} SET {name} = set_byte({name}, 20, get_byte({name}, 20) # 1)")
        damaged = store.schema.rows(f"SELECT {name} FROM {table}")
    restart(vault)
    assert sources(vault, "LIMIT_17")[0] == "table.py"
    assert [each["source"] for each in vault.call("code_impact", target="salary")["mentions"]] == ["run.xyz"]
    with vault.store() as store:
        rebuilt = store.schema.rows(f"SELECT {name} FROM {table}")
    assert rebuilt and not set(rebuilt) & set(damaged)


def test_a_shard_of_another_version_is_dropped_unread(vault):
    with vault.store() as store, store.schema.transaction():
        StoredShards(store.schema, store.keys, str, "another").add("of another layout", "so is this")
    *kept, _ = shard_ids(vault)
    restart(vault)
    assert shard_ids(vault) == kept


def test_a_shard_goes_when_its_files_have_all_changed(vault):
    before = shard_ids(vault)
    vault.write({name: f"{FILES[name]}\n# Sloe.\n" for name in ("table.py", "pay.py", "why.md")})
    vault.catch_up()
    assert sorted(sources(vault, "sloe")) == ["pay.py", "table.py", "why.md"]
    assert not set(shard_ids(vault)) & set(before)


def test_a_file_whose_passages_were_lost_is_found_once_it_is_read_again(make_vault):
    vault = make_vault({"lost.md": "Greengage.\n"}, serve=True)
    with vault.store() as store:
        store.schema.run("DELETE FROM readings WHERE id IN (SELECT reading FROM files)")
    vault.close()
    vault.client = ScratchVault(vault.home, vault.folder, {}).client
    vault.call("code_ask", question="greengage")
    vault.catch_up()
    assert sources(vault, "greengage") == ["lost.md"]
    vault.close()


def test_unlinked_mentions_are_found_while_the_keywords_are_not_loaded(make_vault):
    vault = make_vault({"Damson.md": "A plum.\n", "jam.md": "It takes a damson.\n"}, serve=True)
    with vault.store() as store:
        store.schema.run("ALTER TABLE keyword_shards RENAME TO away")
        try:
            restart(vault)
            assert vault.call("aingle_backlinks", note="Damson")["unlinked"] == ["jam.md"]
        finally:
            vault.close()
            store.schema.run("ALTER TABLE away RENAME TO keyword_shards")


def test_many_saves_are_each_found(vault):
    for number in range(7):
        vault.write({f"saved{number}.md": f"Medlar number{number}.\n"})
        assert len(sources(vault, "medlar", k=10)) == number + 1


def test_indexing_a_small_vault_stores_no_keywords(make_vault):
    assert shard_ids(make_vault(FILES, keywords=True)) == []


@pytest.mark.skipif(not IS_THOROUGH, reason="It indexes 176,000 symbols.")
def test_indexing_a_large_vault_leaves_none_for_the_first_question(make_vault):
    vault = make_vault({f"copy{number}.py": many_constants() for number in range(32)}, keywords=True)
    stored = shard_ids(vault)
    assert sources(vault, "LIMIT_17 copy31")[0] == "copy31.py"
    assert shard_ids(vault) == stored != []
