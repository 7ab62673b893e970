"""Damage a small log in every way and at every position, behind the guards' back, and expect `verify` to notice."""

import shutil
from contextlib import closing, contextmanager

import pytest

from muniment.graph.custody.tables import all_tables
from muniment.graph.signed.anchor import Anchor
from muniment.shared.errors import Forbidden, VerificationError
from tests.support.custody import call_with_consent
from tests.support.memory import Owner
from tests.support.vaults import ScratchHome, ScratchVault, free_port, write_files

ACTIONS = 4
BODY = "(SELECT hash FROM actions WHERE seq = {})"
DAMAGE = {
    "alter the header": "UPDATE actions SET canonical = set_byte(canonical, 30, get_byte(canonical, 30) # 1) "
    "WHERE seq = {seq}",
    "alter the signature": "UPDATE actions SET signature = sha512(signature) WHERE seq = {seq}",
    "alter the subject": "UPDATE actions SET subject = 'other' WHERE seq = {seq}",
    "alter the body": "UPDATE bodies SET sealed = set_byte(sealed, 20, get_byte(sealed, 20) # 1) WHERE id = {body}",
    "remove the body": "DELETE FROM bodies WHERE id = {body}",
    "swap the body": "UPDATE bodies SET sealed = (SELECT sealed FROM bodies WHERE id = {other_body}) WHERE id = {body}",
    "remove it": "DELETE FROM actions WHERE seq = {seq}",
    "reorder it": "UPDATE actions SET seq = 0 WHERE seq = {seq}; UPDATE actions SET seq = {seq} WHERE seq = {other}; "
    "UPDATE actions SET seq = {other} WHERE seq = 0",
    "roll back to before it": "DELETE FROM actions WHERE seq >= {seq}; DELETE FROM checkpoints WHERE last_seq >= {seq}",
    "alter its checkpoint": "UPDATE checkpoints SET signature = sha512(signature) WHERE last_seq = {seq}",
    "remove its checkpoint": "DELETE FROM checkpoints WHERE last_seq = {seq}",
}


@contextmanager
def damaged(schema, statement):
    tables = [table for table in all_tables(schema) if table.schema == schema.name]
    saved = {table.name: list(schema.copy_out(str(table), table.columns)) for table in tables}
    with schema.transaction():
        schema.run(f"SET LOCAL session_replication_role = replica; {statement}")
    try:
        yield
    finally:
        with schema.transaction():
            schema.run("SET LOCAL session_replication_role = replica")
            for table in tables:
                schema.run(f"DELETE FROM {table}")
                schema.copy_in(str(table), table.columns, saved[table.name])


def at_each_position(statement):
    for seq in range(1, ACTIONS + 1):
        other = seq % ACTIONS + 1
        yield statement.format(seq=seq, other=other, body=BODY.format(seq), other_body=BODY.format(other))


@pytest.fixture(scope="module")
def vault(make_module_vault):
    vault = make_module_vault({"a.py": "def one(): ...\ndef two(): one()\n"})
    for change in {"b.py": "def three(): ..."}, {"b.py": "def four(): ..."}, {"b.py": None}:
        vault.write(change)
        vault.catch_up()
    return vault


@pytest.fixture(scope="module")
def store(vault):
    with vault.store() as store:
        yield store


@pytest.mark.parametrize("damage", DAMAGE)
def test_no_damage_to_a_vault_s_log_goes_unnoticed(vault, store, damage):
    for statement in at_each_position(DAMAGE[damage]):
        with damaged(store.schema, statement), pytest.raises(VerificationError):
            vault.call("verify")
    assert vault.call("verify")["actions"] == ACTIONS


def test_no_damage_to_the_memory_s_log_goes_unnoticed(device):
    device.owner.approve(device.propose())
    device.owner.add("note.added", "user:ada", text="Mine.")
    with device.store() as store:
        for statement in (each for damage in DAMAGE.values() for each in at_each_position(damage)):
            with damaged(store.schema, statement), pytest.raises(VerificationError):
                device.call("memory_verify")
    assert device.call("memory_verify") == ACTIONS


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE symbols SET sealed = (SELECT sealed FROM symbol_summaries)",
        "DELETE FROM symbols",
        "UPDATE symbol_lookups SET short_name = 0",
        "UPDATE symbol_summaries SET traits = 'x'",
        "DELETE FROM code_edges",
        "UPDATE code_edges SET packed = set_byte(packed, 32, 9)",
        "DELETE FROM files",
        "UPDATE files SET action = " + BODY.format(1),
    ],
)
def test_a_damaged_derived_table_is_noticed_and_rebuilt(make_vault, statement):
    vault = make_vault({"a.py": "def one(): ...\ndef two(): one()\n"})
    vault.write({"a.py": "def one(): ...\n\ndef two(): one()\n"})
    vault.catch_up()
    before = vault.call("code_map")["verification"]
    with vault.store() as store:
        store.schema.run(statement)
    with pytest.raises(VerificationError):
        vault.call("verify")
    assert vault.call("rebuild", folder=str(vault.folder)) == 1
    vault.catch_up()
    assert (vault.call("verify")["actions"], vault.call("code_map")["verification"]) == (2, before)


@pytest.mark.parametrize("table", ["actions", "checkpoints"])
def test_a_dropped_guard_fails_verify_and_the_next_opening(make_vault, table):
    vault = make_vault({"a.py": "x = 1"})
    with vault.store() as store:
        store.schema.run(f"DROP TRIGGER append_only ON {table}")
    with pytest.raises(VerificationError, match="guard"):
        vault.call("verify")
    vault.close()
    assert vault.run("find", "x", check=False).returncode == 2


def test_a_crash_before_the_first_anchor_is_no_alarm_but_a_deleted_anchor_is(make_vault):
    vault = make_vault({})
    with vault.store() as store:
        store.log.commit([store.log.draft("test", b"a", None, bytes(16))])
        assert vault.call("verify")["actions"] == 1
        Anchor(vault.home.paths, store.log).file.unlink()
    with pytest.raises(VerificationError, match=r"anchor .* is missing"):
        vault.call("verify")


def test_a_deleted_database_is_reported_while_either_anchor_remains(tmp_path):
    write_files(tmp_path, {"code/a.py": "x = 1", "drive/.keep": ""})
    home = ScratchHome(tmp_path / "home", second_anchor_folder=tmp_path / "drive", port=free_port())
    home.run("index", "--skip-vectors", tmp_path / "code")
    shutil.rmtree(home.paths.cluster)
    shutil.rmtree(home.paths.anchors)
    refused = home.run("index", "--skip-vectors", tmp_path / "code", check=False)
    assert (refused.returncode, "deleted or replaced" in refused.stderr) == (2, True)
    doctor = home.run("doctor", cwd=tmp_path / "code", check=False)
    assert (doctor.returncode, "muniment restore" in doctor.stdout) == (2, True)


def test_only_the_owner_clears_the_alarm_for_a_deleted_anchor(tmp_path):
    home = ScratchHome(tmp_path / "home", workers=1)
    with closing(ScratchVault(home, tmp_path / "code", {"a.py": "x = 1"})) as vault:
        vault.catch_up()
        owner = Owner(vault.call)
        vault.call("verify")
        shutil.rmtree(home.paths.anchors)
        vault.write({"a.py": "x = 2"})
        vault.catch_up()
        owner.add("note.added", "user:ada", text="Written meanwhile.")
        assert sum("store anchor" in warning for warning in vault.call("status")["warnings"]) == 2
        with pytest.raises(Forbidden):
            vault.call("anchors_renew")
        with pytest.raises(VerificationError, match="store anchor"):
            vault.call("verify")
        assert call_with_consent(vault, owner, "anchors_renew") >= 2
        assert vault.call("verify") == {"actions": 2, "memory_events": 2}
