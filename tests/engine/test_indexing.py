import os
import shutil

from tests.support.vaults import eventually


def callers(vault, name):
    found = vault.call("code_impact", target=name)["callers"]
    return sorted(caller["id"].rpartition(":")[2] for caller in found if caller["predicate"] == "code/calls")


def test_unchanged_content_is_not_signed_again(make_vault):
    vault = make_vault({"a.py": "def a(): ...\n"})
    tip = vault.call("code_map")["verification"]["dag_tip"]
    vault.write({"a.py": "def a(): ...\n"})
    vault.catch_up()
    assert vault.call("code_map")["verification"]["dag_tip"] == tip


def test_an_edit_that_keeps_size_and_time_is_seen(make_vault):
    vault = make_vault({"a.py": "def one(): ...\n"})
    before = (vault.folder / "a.py").stat()
    vault.write({"a.py": "def two(): ...\n"})
    os.utime(vault.folder / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    vault.catch_up()
    assert [symbol["name"] for symbol in vault.call("code_map")["symbols"]] == ["two"]


def test_a_removal_is_a_signed_retraction(make_vault):
    vault = make_vault({"a.py": "def a(): ...\n"})
    vault.write({"a.py": None})
    vault.catch_up()
    removal, version = vault.call("aingle_dag_history", subject="a.py")
    assert (removal["payload_type"], removal["parents"]) == ("file.retraction", [version["hash"]])
    assert vault.call("code_find_symbol", name="a") == []


def test_bad_files_are_listed_and_stop_nothing_else(make_vault):
    crashing = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + "'text'\n"
    files = {"good.py": "def good(): ...\n", "binary.py": bytes(range(256)) * 20, "large.py": "x = 1\n" * 400_000}
    vault = make_vault(files | {"deep.py": crashing})
    summary = vault.catch_up()
    reasons = {file["path"]: file["reason"] for file in summary["skipped"]}
    assert reasons["binary.py"].startswith("binary")
    assert reasons["large.py"] == "larger than 2,097,152 bytes"
    assert "deep.py" in reasons | {file["path"]: file for file in summary["partly_read"]}
    assert len(vault.call("code_find_symbol", name="good")) == 1

    vault.write({"binary.py": "def mended(): ...\n", "large.py": None, "deep.py": None})
    assert vault.catch_up()["skipped"] == []
    assert vault.indexed_paths() == ["binary.py", "good.py"]


def test_a_served_vault_follows_its_files(make_vault):
    vault = make_vault({"lib.py": "def target(): ...\n"}, serve=True)
    vault.write({"jobs/nightly/run.py": "from lib import target\ndef sweep(): target()\n"})
    eventually(lambda: callers(vault, "target") == ["sweep"])
    shutil.rmtree(vault.folder / "jobs")
    eventually(lambda: callers(vault, "target") == [])


def test_both_halves_of_a_move_are_one_commit(make_vault):
    vault = make_vault({"a.py": "def a(): ...\n"})
    with vault.store() as store:
        before = len(store.log.checkpoints())
        vault.write({"a.py": None, "b.py": "def a(): ...\n"})
        vault.catch_up()
        assert (vault.indexed_paths(), len(store.log.checkpoints())) == (["b.py"], before + 1)
