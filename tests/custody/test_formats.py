"""A sample of every released format is kept, and must go on opening. What a newer release wrote is refused by name."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest
from blake3 import blake3

from muniment.features.board.files import parse
from muniment.features.custody import manifests
from muniment.features.custody.offline import check_document
from muniment.features.custody.packages import read_card
from muniment.features.custody.receipts import record_of
from muniment.features.memory.events import sign_event
from muniment.gateway.cli.owner.key_file import key_file, load_key
from muniment.graph.custody.upkeep import imported_commits
from muniment.graph.home_store import HomeStore
from muniment.graph.migrate import FORMAT_VERSION, stored_format
from muniment.graph.schema import Schema
from muniment.shared.actions import Action
from muniment.shared.errors import Unavailable
from muniment.shared.key_material import KEY_FILE
from muniment.shared.keys import Keys
from muniment.shared.private_files import write_private
from tests.custody import write_format_fixture as sample
from tests.support.agents import Agent
from tests.support.custody import crafted
from tests.support.endpoints import embedding_endpoint, settings_for
from tests.support.formats import check_contents, expected_of, lay_out, load_dump, open_vault
from tests.support.vaults import ScratchHome, eventually


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def kept(request):
    return sample.FORMATS / str(request.param)


def test_a_released_backup_restores_migrates_and_opens(kept, tmp_path):
    old, new, folder = ScratchHome(tmp_path / "old"), ScratchHome(tmp_path / "new", workers=1), tmp_path / "vault"
    old.run("restore", kept / "data", "--keys", kept / "keys", "--kek", kept / "kek", "--move", sample.FOLDER, folder)
    old.run("migrate", new.folder)
    with open_vault(new, folder, kept) as vault:
        check_contents(vault, kept)


def test_a_released_home_opens_where_it_lies(kept, tmp_path):
    with embedding_endpoint() as endpoint:
        home, folder = ScratchHome(tmp_path / "home", workers=1, **settings_for(endpoint)), tmp_path / "vault"
        lay_out(home, kept)
        folder.mkdir()
        with home.connect() as client:
            client.call("vault_move", folder=sample.FOLDER, new_folder=str(folder))
            with open_vault(home, folder, kept, vectors=True) as vault:
                with vault.store() as store:
                    assert store.history.commits(imported_commits(store.schema))
                check_contents(vault, kept)
                agent = Agent(vault.listen(), expected_of(kept)["token"], "/mcp")
                assert "nine seconds" in agent.blocks("aingle_ground", question="How long does retry wait?")[0]
                assert not [each for each in agent.call("aingle_sources") if each["path"].startswith("mail/")]
                live = {key["public_key"] for key in vault.call("keys_show")["keys"] if not key["is_retired"]}
    owner = load_key(key_file(home.paths), lambda: sample.PASSPHRASE)
    assert live >= {owner.public_key.hex(), sample.signer_of_code(sample.RECOVERY_CODE).public_key.hex()}


def test_an_upgrade_that_is_cut_short_in_its_migration_leaves_the_old_format_whole(new_database, tmp_path):
    kept, url = sample.FORMATS / "1", new_database()
    load_dump(kept, url)
    write_private(tmp_path / KEY_FILE, (kept / "config/keys" / KEY_FILE).read_bytes())
    with closing(Schema(url, "public")) as schema, ThreadPoolExecutor(1) as thread:
        with schema.transaction():
            schema.run("LOCK TABLE readings")  # The migration comes to it after it has changed other tables.
            upgrading = thread.submit(HomeStore, url, tmp_path)
            waiting = eventually(lambda: schema.value("SELECT pid FROM pg_locks WHERE NOT granted"))
            schema.run("SELECT pg_terminate_backend(%s)", [waiting])
            assert isinstance(upgrading.exception(), Unavailable)
        assert (stored_format(schema), schema.value("SELECT count(*) FROM migrations")) == (1, 2)
        with closing(HomeStore(url, tmp_path)) as store:
            assert (stored_format(schema), len(store.vaults())) == (FORMAT_VERSION, 1)


def test_released_receipts_cards_and_wrapped_keys_are_read(kept, tmp_path, monkeypatch):
    monkeypatch.setenv("MUNIMENT_KEY_PASSPHRASE", sample.PASSPHRASE)
    write_private(tmp_path / KEY_FILE, (kept / "wrapped" / KEY_FILE).read_bytes())
    signers = {check_document((kept / name).read_text()).signer for name in ("receipt.json", "map.json")}
    assert signers == {Keys.load(tmp_path).signer.public_key} == {read_card((kept / "card.txt").read_text()).device}


def test_no_released_migration_changes_and_a_new_one_makes_a_new_format(kept):
    current = sample.migration_digests()
    of_that_format = {name: digest for name, digest in current.items() if name.partition("/")[2][0] <= kept.name}
    assert expected_of(kept)["migrations"] == of_that_format, "If it is not released yet, write its sample again."


def test_a_newer_home_is_refused_before_its_keys_or_tables_are_touched(device):
    device.home.store.schema.run("UPDATE home SET format_version = format_version + 1; DELETE FROM migrations")
    (device.home.paths.keys / KEY_FILE).write_text('{"in another form": 1}')
    with pytest.raises(Unavailable, match="newer Muniment"):
        HomeStore(device.home.store.url, device.home.paths.keys)


def test_a_newer_backup_is_refused_whatever_else_its_manifest_holds(tmp_path):
    manifest = {"manifest": {"format": FORMAT_VERSION + 1, "kind": ["a new kind"]}, "signature": {}}
    (tmp_path / manifests.MANIFEST_FILE).write_text(json.dumps(manifest))
    with pytest.raises(Unavailable, match="newer Muniment"):
        manifests.read_manifest(tmp_path, "data")


def test_a_newer_receipt_is_refused(tmp_path):
    signer = Keys.create(tmp_path).signer
    header = msgspec.structs.replace(signer.sign_action("test", b"", [], b"").claimed, version=2)
    canonical = msgspec.msgpack.encode(header)
    receipt = record_of(Action(canonical, signer.sign(blake3(canonical).digest())), "", None, with_proof=True)
    with pytest.raises(Unavailable, match="newer Muniment"):
        check_document(msgspec.json.encode(receipt).decode())


def test_a_newer_device_s_unknown_proposal_is_held_and_the_rest_is_merged(make_device):
    desk, laptop = make_device(), make_device()
    desk.pair(laptop)
    body = desk.owner.signing.body(subject="project:app")
    body = msgspec.structs.replace(body, actor="agent:new")
    events = [sign_event(desk.home.keys.signer, kind, body, [], 0) for kind in ("idea.added", "note.pinned")]
    merged = laptop.take(crafted(desk, laptop, *events))
    assert merged["new"] == 1 and "newer Muniment" in merged["held"][0]["reason"]


def test_a_board_file_with_a_newer_field_is_not_half_read():
    assert "newer Muniment" in parse(".muniment/layout/web.toml", b'id = "web"\nx = 1\ny = 2\nz = 3').reason
