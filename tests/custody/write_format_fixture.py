"""Keep a sample of all that a user stores, in the current format: python -m tests.custody.write_format_fixture.

Run it when a format is released. The folder of an earlier format is never written again.
"""

import json
import os
import shutil
import subprocess
import tempfile
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import pytest
from blake3 import blake3
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from muniment.features.memory.trust import KeyChange
from muniment.gateway.cli.owner.key_file import key_file, save_key
from muniment.gateway.cli.owner.keying import change_keys, signer_of_code
from muniment.graph.cluster import Cluster, postgres_program
from muniment.graph.migrate import FORMAT_VERSION, MIGRATIONS_FOLDER
from muniment.shared.errors import BadInput
from muniment.shared.key_material import read_material, write_material
from tests.support.boards import SHOP, agreed_shop, with_git
from tests.support.custody import call_with_consent, redact, rotate_owner_key, trust
from tests.support.endpoints import embedding_endpoint, settings_for
from tests.support.memory import Owner
from tests.support.vaults import ScratchHome, ScratchVault, write_files

FORMATS = Path(__file__).parent / "formats"
FOLDER = "/vault"
PASSPHRASE = "correct horse"
RECOVERY_CODE = bytes(range(20))
FILES = {
    "net.py": "def retry():\n    return 9\n\n\ndef send():\n    return retry()\n",
    "retries.md": "# Retries\n\n`retry` waits nine seconds, and then calls `net.give_up()`.\n",
}
FACTS = ["Releases go out on Tuesdays.", "editor: emacs"]
SYNCED_FACT = "Written on the laptop."


def migration_digests():
    files = sorted(MIGRATIONS_FOLDER.glob("*/*.sql"))
    return {f"{file.parent.name}/{file.name}": blake3(file.read_text().encode()).hexdigest(8) for file in files}


def fill_vault(vault):
    """Every kind of action: versions, a retraction, imported commits, an agreement and an acceptance."""
    vault.catch_up()
    agreed_shop(vault)
    vault.write({"net.py": FILES["net.py"], "gone.md": None})
    vault.git("commit", "--all", "--message", "Wait longer")
    vault.catch_up()
    vault.call("drift_accept")


def fill_memory(vault):
    owner = Owner(vault.call)
    owner.add("preference.set", "user:ada", key="editor", value="vim")
    change_keys(owner.signing, "key.recovery_set", KeyChange(recovery_key=signer_of_code(RECOVERY_CODE).public_key))
    rotate_owner_key(owner, key := Ed25519PrivateKey.generate())
    save_key(key_file(vault.home.paths), key, PASSPHRASE)
    owner.add("preference.set", "user:ada", key="editor", value="emacs")
    proposal = {"type": "note.added", "subject": "project:app", "payload": {"text": FACTS[0]}, "idempotency_key": "1"}
    owner.approve(vault.call("propose_event", **proposal)["event_id"])
    redact(owner, owner.add("note.added", "user:ada", text="Erased."))
    with pytest.raises(BadInput):  # The audit trail then holds the refusal.
        vault.call("propose_event", **proposal | {"subject": "user:ada", "payload": {"text": "Erased."}})
    return owner


def package_from_a_laptop(owner, folder):
    with ScratchHome(folder).connect() as client:
        other = Owner(client.call)
        trust(owner, other)
        trust(other, owner)
        other.add("note.added", "user:ada", text=SYNCED_FACT)
        return b64decode(client.call("sync_export")["content"])


def use(vault, scratch):
    """Return the files that a user would have saved along the way."""
    fill_vault(vault)
    owner = fill_memory(vault)
    package = package_from_a_laptop(owner, scratch / "laptop")
    token = vault.token("propose", excluded_folders=["mail"])
    vault.call("token_create", name="old")
    vault.call("token_revoke", name="old")
    call_with_consent(vault, owner, "forget", path=str(vault.folder / "forgotten.md"))
    vault.catch_up()
    receipt = vault.call("aingle_dag_history", subject="net.py")[0]["hash"]
    expected = {"token": token, "verify": vault.call("verify")}
    expected |= {"postgres": (vault.home.paths.cluster / "PG_VERSION").read_text(), "migrations": migration_digests()}
    return {
        "package.sync": package,
        "card.txt": vault.call("sync_id")["card"],
        "receipt.json": vault.text("aingle_dag_action", hash=receipt),
        "map.json": vault.text("code_map"),
        "expected.json": json.dumps(expected, indent=2),
    }


def keep_home(home, out):
    """As a backup, and as it lies: every table, the derived ones too, and the config folder."""
    with home.connect(), home.store() as store:
        store.save_vault(replace(store.vaults()[0], folder=FOLDER))
        home.run("backup", out / "data", "--keys", out / "keys", "--kek", out / "kek")
        dump = [postgres_program("pg_dump"), "--format=custom", "--file", out / "database.dump"]
        subprocess.run([*dump, Cluster(home.paths).url], env={"PATH": os.defpath}, check=True)
    shutil.copytree(home.paths.config, out / "config")
    write_material(out / "wrapped", read_material(home.paths.keys)[0], PASSPHRASE)


def main():
    out = FORMATS / str(FORMAT_VERSION)
    shutil.rmtree(out, ignore_errors=True)
    first_files = (
        SHOP
        | FILES
        | {"net.py": "def retry(): ...\ndef give_up(): ...\n", "forgotten.md": "# Forgotten\n", "gone.md": "# Gone\n"}
    )
    with tempfile.TemporaryDirectory() as name, embedding_endpoint() as endpoint:
        scratch = Path(name)
        home = ScratchHome(scratch / "home", **settings_for(endpoint))
        with closing(ScratchVault(home, scratch / "vault", first_files, history=True, vectors=True)) as vault:
            write_files(out, use(with_git(vault), scratch))
        keep_home(home, out)
        board = [*vault.folder.glob(".muniment/*/*.toml"), *vault.folder.glob("*/.muniment-scope.toml")]
        files = {str(file.relative_to(vault.folder)): file.read_text() for file in board}
        write_files(out, {"board.json": json.dumps(files, indent=2)})


if __name__ == "__main__":
    main()
