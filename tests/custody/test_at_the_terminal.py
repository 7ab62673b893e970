"""The owner's commands, typed at a real terminal. The tests share one home, in order."""

import json
import re

import pytest

from muniment.features.memory.trust import KeyChange
from muniment.gateway.cli.owner.keying import change_keys
from muniment.shared.errors import Forbidden
from tests.support.custody import new_signer, rotate_owner_key
from tests.support.terminal import at_terminal
from tests.support.vaults import ScratchHome, ScratchVault, free_port

YES = ("[y/N]", "y")
PASSPHRASE = ("Passphrase", "correct horse")


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), port=free_port(), workers=1)
    vault = ScratchVault(home, tmp_path_factory.mktemp("code"), {"a.py": "x = 1", "oops.md": "# Oops"})
    at_terminal(home, ["keys", "init-user", "--no-passphrase"], YES)
    yield vault
    vault.close()


def typed(vault, *words, answers=(YES,), **options):
    return at_terminal(vault.home, words, *answers, cwd=vault.folder, **options)


def propose(vault, subject, text):
    arguments = {"type": "note.added", "subject": subject, "payload": {"text": text}, "idempotency_key": text}
    return vault.call("propose_event", **arguments)["event_id"]


def test_erasing_needs_a_terminal_and_waits_out_its_grace(vault):
    lone, shredded = propose(vault, "person:ada", "Redact me."), propose(vault, "person:bob", "Shred me.")
    assert "needs a terminal" in vault.run("redact", lone, check=False).stderr
    assert "Redact me." in typed(vault, "redact", lone).screen
    typed(vault, "shred", "person:bob")
    assert "grace period runs" in typed(vault, "shred", "person:bob", "--finalize", answers=(), check=False).screen
    typed(vault, "shred", "person:bob", "--cancel")
    assert vault.call("get_event", id=shredded)["status"] == "proposed"
    typed(vault, "erase", "shred", "person:bob", "--grace-days", "0")
    typed(vault, "shred", "person:bob", "--finalize")
    assert [vault.call("get_event", id=id)["status"] for id in (lone, shredded)] == ["redacted", "redacted"]


def test_forgetting_needs_the_owner_s_key(vault):
    assert "needs a terminal" in vault.run("forget", "oops.md", "--yes", check=False).stderr
    assert "needs a terminal" in vault.run("vault", "remove", ".", "--yes", check=False).stderr
    assert "owner's key" in vault.run("call", "vault_remove", f'{{"folder": "{vault.folder}"}}', check=False).stderr
    assert "oops.md" in typed(vault, "forget", "oops.md").screen
    assert "forgotten" in vault.run("why", "oops.md").stdout


def test_a_device_is_paired_sent_a_package_and_revoked(vault, device, tmp_path):
    typed(vault, "sync", "pair", "laptop", device.call("sync_id")["card"])
    vault.run("sync", "export", tmp_path / "package")
    assert device.take((tmp_path / "package").read_bytes())["held_whole"]
    typed(vault, "keys", "revoke", "laptop")
    assert re.search(r"device +retired +laptop", vault.run("keys", "show").stdout)


def test_a_rotated_key_that_is_then_lost_is_recovered_by_the_code(vault):
    [code] = re.findall(r"(?:[A-Z2-7]{4}-){7}[A-Z2-7]{4}", typed(vault, "keys", "recovery-code").screen)
    typed(vault, "keys", "rotate", answers=[YES, ("New passphrase", PASSPHRASE[1]), ("Repeat", PASSPHRASE[1])])
    typed(vault, "memory", "approve", propose(vault, "user:ada", "By the second key."), answers=[YES, PASSPHRASE])
    (vault.home.paths.owner / "owner.json").unlink()
    wrong = typed(vault, "keys", "recover", answers=[("Recovery code", "A" * 32)], check=False)
    assert "not the recovery code" in wrong.screen
    typed(vault, "keys", "recover", "--no-passphrase", answers=[("Recovery code", code.lower()), YES, YES])
    typed(vault, "memory", "approve", propose(vault, "user:ada", "By the third key."))
    assert len(vault.call("get_summary")["items"]) == 2
    checks = {check["name"]: check for check in json.loads(vault.run("doctor", "--json").stdout)}
    assert [checks[name]["state"] for name in ("memory", "log", "owner key")] == ["ok", "ok", "warning"]
    assert all(check["remedy"] for check in checks.values() if check["state"] != "ok")


def test_neither_a_retired_key_nor_a_stolen_one_can_take_the_home(device):
    first = device.owner.signing
    change_keys(first, "key.recovery_set", KeyChange(recovery_key=new_signer().public_key))
    with pytest.raises(Forbidden, match="recovery code"):
        change_keys(first, "key.recovery_set", KeyChange(recovery_key=new_signer().public_key))
    with pytest.raises(Forbidden, match="did not sign"):
        change_keys(first, "key.rotated", KeyChange(new_signer().public_key))
    rotate_owner_key(device.owner)
    with pytest.raises(Forbidden):
        first.decide("event.approved", first.fetch([device.propose()]))
    assert device.call("memory_verify") == 4
