"""Replacing the engine key: all that the old one had signed stays valid, and nothing that it signs later is."""

from contextlib import closing

import pytest

from muniment.features.custody import backup
from muniment.features.custody.offline import check_document
from muniment.graph.signed.log import Log
from muniment.shared.errors import BadInput, VerificationError
from muniment.shared.key_material import read_material
from muniment.shared.keys import Keys
from tests.support.custody import call_with_consent, crafted
from tests.support.vaults import ScratchHome, ScratchVault


def rotate(device):
    return call_with_consent(device, device.owner, "keys_rotate_engine")


def test_old_receipts_check_and_the_old_key_can_add_nothing(tmp_path):
    home = ScratchHome(tmp_path / "home", workers=1)
    with closing(ScratchVault(home, tmp_path / "code", {"a.py": "def one(): ..."})) as vault:

        def newest_receipt():
            vault.catch_up()
            return vault.text("aingle_dag_action", hash=vault.call("aingle_dag_history", subject="a.py")[0]["hash"])

        old, stolen = newest_receipt(), Keys(read_material(home.paths.keys)[0])
        home.run("keys", "rotate-engine", "--yes")
        assert newest_receipt() == old
        vault.write({"a.py": "def two(): ..."})
        signers = [check_document(receipt).signer.hex() for receipt in (old, newest_receipt())]
        listed = [(key["public_key"], key["is_retired"]) for key in vault.call("keys_show")["keys"]]
        assert (listed, vault.call("verify")["actions"]) == ([(signers[0], True), (signers[1], False)], 2)

        with vault.store() as store:  # Even with the new sealing key, and under a later checkpoint of the new key.
            forger = Keys.load(home.paths.keys)
            forger.signer = stolen.signer
            for log in Log(store.schema, forger), store.log:
                log.append([log.draft("test", log.keys.signer.public_key, None, bytes(16))])
        with pytest.raises(VerificationError, match="after it was replaced"):
            vault.call("verify")


def test_the_old_wrapping_key_opens_no_new_backup_of_the_keys(device, tmp_path):
    folder = device.home.paths.keys
    before = backup._wrapping_key(Keys.load(folder))
    rotate(device)
    backup.write_keys(device.home.paths, tmp_path / "keys")
    backup.write_wrapping_key(folder, tmp_path / "kek")
    assert backup.read_keys(tmp_path / "keys", tmp_path / "kek", folder)[0].material.former_keys
    assert backup._wrapping_key(Keys.load(folder)) != before


def test_devices_go_on_syncing_once_they_have_the_new_card(make_device):
    desk, laptop, phone = make_device(), make_device(), make_device()
    desk.pair(laptop)
    earlier, for_the_old_key = desk.propose(), laptop.package_for(desk)
    by_the_old_key = crafted(desk, laptop)
    rotate(desk)
    later = desk.propose()
    with pytest.raises(BadInput, match="new card"):
        desk.take(for_the_old_key)
    assert desk.send(laptop)["held_whole"] == "its sender is not paired"
    laptop.trust(desk)
    desk.pair(phone)
    for other in laptop, phone:
        assert desk.send(other)["held"] == other.send(desk)["held"] == []
        assert other.statuses()[earlier] == other.statuses()[later] == "proposed"
    assert "replaced" in laptop.take(by_the_old_key)["held_whole"]
    for device in desk, laptop, phone:
        device.restart()
        device.call("memory_verify")
