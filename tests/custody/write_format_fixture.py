"""Write the backup of a small home in the current format: python -m tests.custody.write_format_fixture.

Run it when a format is released. The folder of an earlier format is never written again.
"""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from muniment.graph.migrate import FORMAT_VERSION
from tests.support.custody import consent, redact, rotate_owner_key
from tests.support.memory import Owner
from tests.support.vaults import ScratchHome, ScratchVault

FORMATS = Path(__file__).parent / "formats"
FOLDER = "/vault"
FILES = {
    "net.py": "def retry():\n    return 9\n\n\ndef send():\n    return retry()\n",
    "retries.md": "# Retries\n\n`retry` waits nine seconds.\n",
}
FACTS = ["Releases go out on Tuesdays.", "editor: emacs"]


def fill(vault):
    vault.sync()
    vault.write(FILES)
    vault.sync()
    owner = Owner(vault.call)
    owner.add("preference.set", "user:ada", key="editor", value="vim")
    rotate_owner_key(owner)
    owner.add("preference.set", "user:ada", key="editor", value="emacs")
    proposal = {"type": "note.added", "subject": "project:app", "payload": {"text": FACTS[0]}, "idempotency_key": "1"}
    owner.approve(vault.call("propose_event", **proposal)["event_id"])
    redact(owner, owner.add("note.added", "user:ada", text="Erased."))
    vault.call("forget", path=str(vault.folder / "forgotten.md"), consent=consent(owner))
    vault.call("gc")


def main():
    out = FORMATS / str(FORMAT_VERSION)
    shutil.rmtree(out, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = ScratchHome(Path(scratch, "home"))
        first_files = {"net.py": "def retry(): ...\n", "forgotten.md": "# Forgotten\n"}
        with closing(ScratchVault(home, Path(scratch, "vault"), first_files)) as vault:
            fill(vault)
        with home.connect(), home.store() as store:
            store.save_vault(replace(store.vaults()[0], folder=FOLDER))
            home.run("backup", out / "data", "--keys", out / "keys", "--kek", out / "kek")


if __name__ == "__main__":
    main()
