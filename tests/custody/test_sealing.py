"""Rotating and wrapping the sealing key, forgetting files, and dropping cache. The tests share one home."""

import json
import re
from pathlib import Path

import pytest

import muniment.graph
from muniment.features.library.indexing import stored_shards
from muniment.graph.custody.tables import all_tables
from muniment.graph.keywords.unread import StoredWords
from muniment.shared.errors import Forbidden, NotFound, Unavailable
from muniment.shared.keys import Keys
from tests.support.custody import call_with_consent, can_recover, copy_of_database, opened_by
from tests.support.memory import Owner
from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchHome, many_constants, write_files

PAYROLL = 'def zebrafinch_salary():\n    """Marmalade earns the most."""\n'
WORDS = "zebrafinch", "Marmalade", "quillwort", "draftwage", "earlier_figure"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), debug=True, workers=1)
    with home.connect():
        yield home


@pytest.fixture(scope="module")
def owner(home):
    with home.connect() as client:
        yield Owner(client.call)


def copy_of(home):
    with home.store() as store:
        return copy_of_database(store.schema)


def test_every_sealed_column_in_the_source_is_known_to_rotation(make_vault, home):
    make_vault({})
    source = "".join(file.read_text() for file in Path(muniment.graph.__file__).parents[3].rglob("*.py"))
    with home.store() as store:
        known = {f"{table.name}.{name}" for table in all_tables(store.schema) for name in table.sealed_columns}
    assert set(re.findall(r'SealedColumn\(\s*"([^"]+)"', source)) | {"bodies.sealed"} == known


def test_rotation_covers_every_table_and_workers_follow_it(make_vault, home, owner):
    vault = make_vault({"a.py": "def one(): ...", "note.md": "# One\n\nSee `one`."})
    vault.token()
    owner.add("note.added", "user:ada", text="Kept.")
    with vault.store() as store:
        [job] = store.jobs.add([b"queued"])
        store.jobs.fail(job, "A problem.")
        before = copy_of(home)
        readable = opened_by(home.paths.keys, before)
        with pytest.raises(Forbidden):
            vault.call("keys_rotate_sealing")
        call_with_consent(vault, owner, "keys_rotate_sealing")
        with pytest.raises(Unavailable, match="rotated"):
            store.jobs.add([b"sealed with the old key"])
    after = copy_of(home)
    assert opened_by(home.paths.keys, after) == readable
    assert {table for table, _, _ in opened_by(home.paths.keys, before)} == {"memory.bodies"}
    old_generation = next(value[:2] for table, column, _, value in before if column == "sealed")
    assert not [(table, column) for table, column, _, value in after if len(value) > 32 and value[:2] == old_generation]

    vault.write({"b.py": "from a import one\none()"})
    vault.catch_up()
    assert vault.call("code_impact", target="one")["callers"]
    assert vault.call("verify")["actions"] == 3


def test_a_forgotten_file_is_gone_from_every_table_and_does_not_come_back(make_vault, home, owner):
    vault = make_vault({}, history=True)
    repository = ScratchRepository(vault.folder)
    repository.commit(
        {"draftwage.py": PAYROLL + "def earlier_figure(): ...\n", "kept.py": "def kept(): ..."}, "Add draftwage"
    )
    repository.git("mv", "draftwage.py", "quillwort.py")
    repository.commit({})
    vault.catch_up()
    repository.commit({"quillwort.py": PAYROLL}, "Trim quillwort\n\nOnly zebrafinch_salary stays.")
    vault.catch_up()
    assert "commit:" in vault.text("code_ask", question="why trim quillwort")
    receipt = vault.call("aingle_dag_history", subject="quillwort.py")[0]["hash"]
    assert vault.call("code_history", target="earlier_figure")["total"]
    before, path = copy_of(home), str(vault.folder / "quillwort.py")
    assert can_recover(home.paths.keys, before, *WORDS) == list(WORDS)

    plan = call_with_consent(vault, owner, "forget", path=path)
    assert (plan["files"], plan["former_names"]) == ([["main", "quillwort.py"]], [["main", "draftwage.py"]])
    repository.commit({"quillwort.py": PAYROLL + "# Edited.\n", "kept.py": "def kept(): return 1"})
    assert vault.catch_up()["files"] == 1
    histories = [vault.call("code_history", target=name) for name in ("kept", "zebrafinch_salary", "earlier_figure")]
    assert [history["total"] for history in histories] == [2, 0, 0]
    assert can_recover(home.paths.keys, before + copy_of(home), *WORDS, "kept") == ["kept"]
    assert "commit:" not in vault.text("code_ask", question="why trim quillwort")
    assert vault.call("aingle_dag_history", subject="quillwort.py") == []
    assert vault.call("aingle_dag_action", hash=receipt)["payload_summary"] == "Forgotten"
    vault.call("verify")

    call_with_consent(vault, owner, "forget_undo", path=path)
    assert vault.catch_up()["files"] == 2
    vault.call("verify")


def test_the_stored_keywords_follow_a_rotation_and_lose_a_forgotten_file(make_vault, home, owner):
    files = {"table.py": many_constants(), "a/wage.py": "def sloeberry(): ...", "a/run.xyz": "sloeberry\n"}
    vault = make_vault(files, serve=True)

    def stored():
        vault.catch_up()
        with vault.store() as store:
            shards = stored_shards(store)
            has_word = [len(shards.shard(id).words.of("sloeberry")) for id in shards.ids()]
            return sum(has_word), len(StoredWords(store.schema, store.keys).all())

    call_with_consent(vault, owner, "keys_rotate_sealing")
    assert stored() == (1, 1)
    vault.write({"a/wage.py": "def renamed(): ..."})  # The shard outlasts this, for the sake of its other file.
    assert stored() == (1, 1)
    call_with_consent(vault, owner, "forget", path=str(vault.folder / "a"))
    assert stored() == (0, 0)
    assert "table.py" in vault.text("code_ask", question="LIMIT_17")


def test_forgetting_a_folder_names_the_copies_that_stay(make_vault, owner):
    files = {"private/a.md": "# Plans\n\nAbroad.", "private/b.md": "# B", "copy.md": "# Plans\n\nAbroad."}
    vault, other = make_vault(files), make_vault({"same.md": files["copy.md"]})
    with pytest.raises(NotFound, match="never held"):
        vault.call("forget", path=str(vault.folder / "privte"), dry_run=True)
    plan = call_with_consent(vault, owner, "forget", path=str(vault.folder / "private"))
    assert plan["copies"] == ["copy.md", f"same.md in the vault {other.folder}"]
    vault.write({"private/new.md": "# New"})
    assert (vault.catch_up()["files"], vault.call("verify")["actions"], other.call("verify")["actions"]) == (1, 7, 1)


def test_no_change_of_roots_lets_a_forgotten_path_back_in(make_vault, owner):
    vault = make_vault({"docs/a.md": "# A", "docs/b.md": "# B", "private/deep/c.md": "# C"})
    for path in "docs/a.md", "private":
        call_with_consent(vault, owner, "forget", path=str(vault.folder / path))
    roots = {"renamed": ".", "docs": "docs", "deep": "private/deep"}
    vault.write({"sources.json": json.dumps({"sources": [{"source_id": s, "path": p} for s, p in roots.items()]})})
    vault.catch_up()
    assert vault.indexed_paths() == ["b.md"]
    call_with_consent(vault, owner, "forget_undo", path=str(vault.folder / "docs/a.md"))
    assert vault.catch_up()["files"] == 2


def test_forgetting_a_folder_erases_a_root_that_lies_in_it(make_vault, home, owner):
    vault = make_vault({"private/deep/c.md": "# Loganberry", "private/b.md": "# B", "kept.md": "# Kept"})
    vault.call("source_add", folder="private/deep")
    vault.write({"private/deep/new.md": "# Cloudberry"})
    vault.catch_up()
    asked = {"path": str(vault.folder / "private")}
    assert ["deep", "new.md"] in call_with_consent(vault, owner, "forget", **asked)["files"]
    assert can_recover(home.paths.keys, copy_of(home), "Loganberry", "Cloudberry") == []
    vault.call("verify")
    call_with_consent(vault, owner, "forget_undo", **asked)
    assert vault.catch_up()["files"] == 4


def test_forgetting_in_a_new_root_reaches_what_was_deleted_before_and_spares_a_copy(make_vault, home, owner):
    vault = make_vault({"docs/gone.md": "# Bilberry", "docs/a.md": "# Twin", "docs/copy.md": "# Twin"})
    vault.write({"docs/gone.md": None})
    vault.catch_up()
    vault.call("source_add", folder="docs")
    vault.catch_up()
    assert call_with_consent(vault, owner, "forget", path=str(vault.folder / "docs/a.md"))["copies"] == ["copy.md"]
    vault.catch_up()
    assert vault.indexed_paths() == ["copy.md"]
    call_with_consent(vault, owner, "forget", path=str(vault.folder / "docs/gone.md"))
    assert can_recover(home.paths.keys, copy_of(home), "Bilberry") == []
    vault.call("verify")


def test_gc_drops_old_passages_and_keeps_the_log(make_vault, home):
    vault = make_vault({"a.py": "def first():\n    return 'gooseberry'\n"})
    vault.write({"a.py": "def second():\n    return 'damson'\n"})
    vault.catch_up()
    assert vault.call("gc")["readings"] >= 1
    assert can_recover(home.paths.keys, copy_of(home), "gooseberry", "damson", "first") == ["damson", "first"]
    assert vault.call("verify")["actions"] == 2


@pytest.mark.slow
def test_wrapped_keys_need_their_passphrase_and_are_never_replaced(tmp_path):
    write_files(tmp_path, {"code/a.py": "def one(): ...", "passphrase": "\ufeffcorrect horse\r\n"})
    home = ScratchHome(tmp_path / "home", key_passphrase_file=tmp_path / "passphrase", workers=1)
    with home.connect():
        home.run("keys", "wrap", "--yes")
        home.run("keys", "rotate-sealing", "--yes")
        assert "1 symbol" in home.run("index", "--skip-vectors", tmp_path / "code").stdout
    wrapped = (home.paths.keys / "engine.json").read_bytes()
    with pytest.raises(Forbidden, match="need a passphrase"):
        Keys.load(home.paths.keys)
    wrong = ScratchHome(tmp_path / "home", key_passphrase="wrong").run("vault", "list", check=False)
    assert "passphrase does not open" in wrong.stderr
    assert (home.paths.keys / "engine.json").read_bytes() == wrapped
    assert "code" in ScratchHome(tmp_path / "home", key_passphrase="correct horse").run("vault", "list").stdout
