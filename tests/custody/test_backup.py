"""Backups are made and restored by the real commands. Refusals are tried in this process, which is quicker."""

import errno
import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest

from muniment.engine.home import Home
from muniment.engine.vault import Use
from muniment.features.access.tokens import Tokens, changed
from muniment.features.custody import backup, manifests
from muniment.features.custody.backup import KeySet, read_keys
from muniment.features.custody.homes import restore_home
from muniment.features.custody.restore import Wishes, restore
from muniment.features.custody.rotation import rotate_sealing_key
from muniment.features.memory.memory import Memory
from muniment.features.sources.roots import add_root, remove_root
from muniment.gateway.cli.owner.key_file import key_file
from muniment.graph.custody import staging
from muniment.graph.custody.tables import IRREPLACEABLE, all_tables
from muniment.graph.home_store import HomeStore
from muniment.graph.schema import Schema
from muniment.shared.errors import BadInput, MunimentError, Unavailable, VerificationError
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import write_private
from muniment.shared.settings import Settings
from tests.support.custody import call_with_consent, can_recover, copy_of_database, redact, rotate_owner_key
from tests.support.memory import Owner
from tests.support.vaults import ScratchHome, ScratchVault

FILES = {"a.py": "def one(): ...", "b.py": "from a import one\ndef two(): one()", "note.md": "# One\n\nSee `one`."}
REBUILT = {
    *("files", "symbols", "symbol_lookups", "symbol_summaries", "code_edges", "note_edges", "entry_points"),
    *("unresolved", "linking", "sightings", "jobs", "answers", "readings", "listings", "roots"),
    *("keyword_shards", "unread_words", "embedders", "vectors", "sketches", "sketch_spaces", "sketched_files"),
    *("commits", "commit_windows", "coverage"),
}


def answers(vault):
    digest = vault.call("code_map")["verification"]["digest"]
    return digest, vault.call("aingle_dag_history", subject="a.py"), vault.text("export_context_pack", profile="full")


def test_each_table_is_either_backed_up_or_known_to_be_rebuilt(device):
    with closing(device.home.store.open_vault(device.home.store.add_vault("/code").id)):
        names = {table.name for table in all_tables(device.home.store.schema)}
    assert names - REBUILT == set(IRREPLACEABLE)


@pytest.mark.slow
def test_a_backup_under_load_restores_elsewhere_with_the_same_answers(own_home, tmp_path):
    data, keys, kek = (tmp_path / name for name in ("data", "keys", "kek"))
    with (
        closing(ScratchVault(own_home, tmp_path / "code", FILES)) as vault,
        closing(ScratchVault(own_home, tmp_path / "busy", {})) as busy,
    ):
        vault.catch_up()
        vault.write({"a.py": "def one(): return 1", "quillwort.md": "# Marmalade"})
        vault.catch_up()
        owner = Owner(vault.call)
        owner.add("decision.made", "decision:one", decision="Keep it small.")
        done = threading.Event()

        def keep_writing():
            number = 0
            while not done.is_set():
                number += 1
                busy.write({"busy.py": f"def version_{number}(): ..."})
                busy.catch_up()
            return number

        with ThreadPoolExecutor(1) as thread:
            writing = thread.submit(keep_writing)
            try:
                own_home.run("backup", data, "--keys", keys, "--kek", kek)
            finally:
                done.set()
        assert writing.result() > 1
        expected = answers(vault)
        assert "in use" in own_home.run("restore", data, "--force", check=False).stderr
        call_with_consent(vault, owner, "forget", path=str(vault.folder / "quillwort.md"))
    assert not any(b"Marmalade" in file.read_bytes() for folder in (data, keys, kek) for file in folder.iterdir())

    fresh, moved = ScratchHome(tmp_path / "fresh"), shutil.copytree(tmp_path / "code", tmp_path / "moved")
    fresh.run("restore", data, "--keys", keys, "--kek", kek, "--move", tmp_path / "code", moved)
    with closing(ScratchVault(fresh, moved, {})) as restored:
        restored.catch_up()
        assert answers(restored) == expected
        assert restored.call("verify") == {"actions": 5, "memory_events": 2}

    assert "1 later erasure" in own_home.run("restore", data, "--keys", keys, "--kek", kek, "--force").stdout
    with closing(ScratchVault(own_home, tmp_path / "code", {})) as vault, own_home.store() as store:
        assert (vault.catch_up()["files"], vault.call("verify")["memory_events"]) == (3, 2)
        assert not can_recover(own_home.paths.keys, copy_of_database(store.schema), "quillwort", "Marmalade")


class Place:
    """A home with no engine, to restore into."""

    def __init__(self, folder, url):
        self.paths, self.url = HomePaths.under(folder), url

    def restore(self, data, key_set, **wishes):
        return restore(self.paths, self.url, data, key_set, None, Wishes(**wishes))

    def facts(self):
        with closing(Home(self.paths, Settings(), self.url, None)) as home, home.service(Memory).held() as state:
            home.service(Memory).verify(allow_missing_keys=True)
            return sorted(fact.text for fact in state.facts.values())

    def is_untouched(self):
        with closing(Schema(self.url, "public")) as schema:
            return not all_tables(schema) and not list(self.paths.keys.glob("*"))


@pytest.fixture
def place(tmp_path, new_database):
    return Place(tmp_path / "place", new_database())


def data_of(device, folder):
    backup.write_data(device.home.store.schema, device.home.paths.keys, folder)
    return folder


def keys_of(device):
    return KeySet.read(device.home.paths.keys)[0]


def test_newer_keys_apply_later_erasures_to_older_data(device, place, tmp_path):
    doomed = device.owner.add("note.added", "user:ada", text="Erased later.")
    device.owner.add("note.added", "user:ada", text="Kept.")
    data, older_keys = data_of(device, tmp_path / "data"), keys_of(device)
    rotate_owner_key(device.owner)
    redact(device.owner, doomed, device.propose())
    assert (place.restore(data, keys_of(device)).erasures_repeated, place.facts()) == (1, ["Kept."])
    with pytest.raises(BadInput, match="--force"):
        place.restore(data, older_keys)
    assert (place.restore(data, older_keys, force=True).erasures_repeated, place.facts()) == (1, ["Kept."])


def test_older_data_gives_no_token_its_old_powers_back(device, place, tmp_path):
    tokens, vault = device.home.service(Tokens), device.home.store.add_vault("/code").id
    for name in "kept", "changed-before", "narrowed", "revoked":
        tokens.create(vault, name, ["board"])
    tokens.amend(changed(tokens.named(vault, "changed-before"), sees_memory=False))
    data, older_keys = data_of(device, tmp_path / "data"), keys_of(device)
    tokens.amend(changed(tokens.named(vault, "narrowed"), grants=[]))
    tokens.revoke(vault, "revoked")
    for key_set in keys_of(device), older_keys:
        place.restore(data, key_set, force=True)
        with closing(HomeStore(place.url, place.paths.keys)) as store:
            assert {record.name for record in store.tokens().values()} == {"kept", "changed-before"}


def test_newer_keys_outrank_what_the_replaced_home_knows_of_a_token(device, place, tmp_path):
    tokens, vault = device.home.service(Tokens), device.home.store.add_vault("/code").id
    tokens.create(vault, "agent", ["board"])
    tokens.amend(changed(tokens.named(vault, "agent"), sees_memory=False))
    data = data_of(device, tmp_path / "data")
    place.restore(data, keys_of(device))
    tokens.revoke(vault, "agent")
    place.restore(data, keys_of(device), force=True)
    with closing(HomeStore(place.url, place.paths.keys)) as store:
        assert not store.tokens()


def test_a_removed_vault_comes_back_without_its_tokens(device, place, tmp_path):
    device.home.service(Tokens).create(device.home.store.add_vault("/code").id, "agent")
    data = data_of(device, tmp_path / "data")
    call_with_consent(device, device.owner, "vault_remove", folder="/code")
    assert place.restore(data, keys_of(device)).vaults == ["/code"]
    with closing(HomeStore(place.url, place.paths.keys)) as store:
        assert not store.tokens()


def test_older_data_brings_no_withdrawn_consent_to_a_root_back(device, place, tmp_path):
    home, top = device.home, tmp_path.resolve()
    (top / "code").mkdir()
    with home.use(home.store.add_vault(str(top / "code")), Use()) as vault:
        for name in "kept", "given-again", "withdrawn":
            (top / name).mkdir()
            add_root(home, vault, top / name, None, name)
        data, older_keys = data_of(device, tmp_path / "data"), keys_of(device)
        for name in "given-again", "withdrawn":
            remove_root(home, vault, name)
        add_root(home, vault, top / "given-again", None, "")
    for key_set in keys_of(device), older_keys:
        place.restore(data, key_set, force=True)
        with closing(HomeStore(place.url, place.paths.keys)) as store:
            assert store.vaults()[0].allowed_roots == [str(top / "given-again"), str(top / "kept")]


def test_keys_that_do_not_fit_are_refused_with_the_reason(make_device, place, tmp_path):
    device, stranger = make_device(), make_device()
    too_old = keys_of(device)
    device.owner.add("note.added", "user:ada", text="Newer than the keys.")
    data = data_of(device, tmp_path / "data")
    rotate_sealing_key(device.home)
    for key_set, reason in (keys_of(stranger), "another home"), (too_old, "no key"), (keys_of(device), "rotated"):
        with pytest.raises(VerificationError, match=reason):
            place.restore(data, key_set)
        assert place.is_untouched()
    assert (place.restore(data, too_old, allow_missing_keys=True).memory_events, place.facts()) == (2, [])


def test_any_cut_altered_or_missing_file_refuses_the_whole_backup(device, place, tmp_path):
    data, keys, kek = data_of(device, tmp_path / "data"), tmp_path / "keys", tmp_path / "kek"
    backup.write_keys(device.home.paths, keys)
    backup.write_wrapping_key(device.home.paths.keys, kek)
    for file in [*data.iterdir(), *keys.iterdir(), *kek.iterdir()]:
        whole = file.read_bytes()
        middle = len(whole) // 2
        for bad in whole[:-1], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], None:
            file.unlink() if bad is None else file.write_bytes(bad)
            with pytest.raises(MunimentError):
                place.restore(data, read_keys(keys, kek, place.paths.keys)[0])
        file.write_bytes(whole)
    assert place.is_untouched()
    assert place.restore(data, read_keys(keys, kek, place.paths.keys)[0]).memory_events == 1


def test_a_backup_of_a_tampered_database_fails_in_staging(device, place, tmp_path):
    device.propose()
    with device.store() as store, store.schema.transaction():
        store.schema.run("SET LOCAL session_replication_role = replica")
        store.schema.run("UPDATE actions SET signature = sha512(signature) WHERE seq = 2")
    with pytest.raises(VerificationError, match="signature"):
        place.restore(data_of(device, tmp_path / "data"), keys_of(device))
    assert place.is_untouched()


def test_a_restore_that_stops_at_any_file_is_finished_or_undone_by_the_next_start(device, place, tmp_path, monkeypatch):
    device.owner.add("note.added", "user:ada", text="Older.")
    older = data_of(device, tmp_path / "older"), keys_of(device)
    device.owner.add("note.added", "user:ada", text="Newer.")
    rotate_sealing_key(device.home)
    newer = data_of(device, tmp_path / "newer"), keys_of(device)
    outcomes, expected = [], ["Newer.", "Older."]
    for allowed in count():
        if outcomes[-1:] != [expected]:
            place.restore(*newer, force=True)
        with monkeypatch.context() as patch, suppress(OSError):
            patch.setattr(staging, "write_private", failing_after(allowed))
            place.restore(*older, force=True)
            break
        outcomes.append(place.facts())
        assert not any(file.is_dir() for file in place.paths.keys.iterdir())
    assert outcomes == [expected] + [["Older."]] * (allowed - 1) and allowed > 4


def failing_after(allowed):
    calls = count()

    def write(file, content):
        if next(calls) >= allowed:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write_private(file, content)

    return write


def test_a_full_disk_leaves_no_half_backup(device, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(manifests, "flush_to_disk", fail)
    with pytest.raises(Unavailable, match="No space left"):
        data_of(device, tmp_path / "data")
    assert (list((tmp_path / "data").iterdir()), device.call("memory_verify")) == ([], 1)


def test_the_three_backups_must_lie_apart(device, tmp_path):
    data = data_of(device, tmp_path / "data")
    for folder in data, data / "keys", device.home.paths.config / "backup":
        with pytest.raises(BadInput):
            manifests.check_destination(folder, [device.home.paths.config])


def test_a_backup_carries_the_owner_key_and_no_restore_destroys_one(device, new_database, tmp_path):
    paths, target = device.home.paths, HomePaths.under(tmp_path / "target")
    write_private(target.settings, f"database_url = {json.dumps(new_database())}".encode())

    def back_up(name, owner_key):
        write_private(key_file(paths), owner_key)
        backup.write_keys(paths, tmp_path / name / "keys")
        backup.write_wrapping_key(paths.keys, tmp_path / name / "kek")
        return data_of(device, tmp_path / name / "data"), tmp_path / name / "keys", tmp_path / name / "kek"

    def restored(folders):
        restore_home(target, *folders, Wishes(force=True))
        return key_file(target).read_bytes()

    older = back_up("older", b"the first key")
    rotate_owner_key(device.owner)
    newer = back_up("newer", b"the second key")
    write_private(key_file(target), b"another home's key")
    assert [restored(each) for each in (older, newer, older)] == [b"the first key", *[b"the second key"] * 2]
    assert b"another home's key" in [file.read_bytes() for file in target.owner.iterdir()]
