"""Kinds of writing that a crash can cut short. `step` notes what was acknowledged, and `check` looks for all of it."""

import shutil
from itertools import count

import msgspec

from muniment.core.custody.manifests import MANIFEST_FILE, read_manifest
from muniment.core.custody.owner_operations import ErasurePlan
from muniment.gateway.cli.owner.erasing import erase
from muniment.shared.errors import Unavailable
from muniment.shared.key_material import read_material
from tests.support.projects import change_at_random, clean_graph_of, graph_of

_numbers = count()


class Activity:
    def __init__(self, trial, rng):
        self.trial, self.rng = trial, rng
        self.acknowledged = []

    def call(self, operation, /, **arguments):
        return self.trial.vault.call(operation, **arguments)

    def propose(self):
        text = f"Note {next(_numbers)}."
        fields = {"type": "note.added", "subject": "project:shop", "payload": {"text": text}, "idempotency_key": text}
        return self.call("propose_event", **fields)["event_id"]

    def consent(self):
        [challenge] = self.call("custody_challenge")
        return self.trial.owner.signer.sign(challenge.encode())

    def statuses(self):
        return {self.call("get_event", id=id)["status"] for id in self.acknowledged}


class Indexing(Activity):
    def step(self):
        for _ in range(self.rng.randint(1, 8)):
            change_at_random(self.rng, self.trial.vault.folder / "project")
        self.trial.vault.write({"count.py": f"def step_{next(_numbers)}(): ...\n"})
        self.trial.vault.sync()
        self.acknowledged.append(self.call("aingle_dag_history", subject="count.py", limit=1)[0]["hash"])

    def check(self):
        for action in self.acknowledged:
            self.call("aingle_dag_action", hash=action)
        assert graph_of(self.trial.vault) == clean_graph_of(self.trial.vault.folder, self.trial.clean_home)


class Approving(Activity):
    def step(self):
        id = self.propose()
        self.trial.owner.approve(id)
        self.acknowledged.append(id)

    def check(self):
        assert self.statuses() <= {"active"}


class Erasing(Activity):
    def step(self):
        id = self.propose()
        self.trial.owner.approve(id)
        erase(self.trial.owner.pen, msgspec.convert(self.call("erasure_plan", ids=[id]), ErasurePlan).targets)
        self.acknowledged.append(id)

    def check(self):
        assert self.statuses() <= {"redacted"}


class Importing(Activity):
    NOTES = 12

    def __init__(self, trial, rng):
        super().__init__(trial, rng)
        self._before = self._pending()

    def step(self):
        notes = "".join(f"- Imported {next(_numbers)}.\n" for _ in range(self.NOTES))
        self.acknowledged.append(self.call("memory_import_markdown", files={f"{next(_numbers)}.md": notes}))

    def check(self):
        imports, strays = divmod(self._pending() - self._before, self.NOTES)
        assert not strays and imports - len(self.acknowledged) in (0, 1)

    def _pending(self):
        return self.call("memory_pending", limit=1)["total"]


class Agreeing(Activity):
    def step(self):
        self.trial.vault.write({"mail/send.py": f"def send():\n    return {next(_numbers)}\n"})
        self.acknowledged.append(self.call("commit_agreement", message="Agree"))

    def check(self):
        git = self.trial.vault.git
        assert self.call("get_map")["agreement"]["provenance_anchor"]  # Acknowledged or not, it has its receipt.
        self.step()  # No lock of git's is left in the way.
        for agreement in self.acknowledged:
            git("merge-base", "--is-ancestor", agreement["commit"], "HEAD")
            self.call("aingle_dag_action", hash=agreement["provenance_anchor"])
        git("fsck", "--no-dangling")
        assert not git("status", "--porcelain", "mail", ".muniment")


class Rotating(Activity):
    """Every other activity's check, and `verify`, then open what was sealed anew."""

    def step(self):
        self.call("keys_rotate_sealing", consent=self.consent())

    def check(self):
        self.step()
        assert len(read_material(self.trial.home.paths.keys)[0].sealing_keys) == 1


class Forgetting(Activity):
    def step(self):
        name = f"secret_{next(_numbers)}"
        self.trial.vault.write({f"{name}.py": f"def {name}(): ...\n"})
        self._file = self.trial.vault.folder / f"{name}.py"
        self.trial.vault.sync()
        self._forget()

    def check(self):
        """Running it again finishes one that was cut short."""
        self._forget()
        assert len(read_material(self.trial.home.paths.keys)[0].sealing_keys) == 1
        for file in self.trial.vault.folder.glob("secret_*"):
            assert self.call("code_find_symbol", name=file.stem) == []
            file.unlink()
        self.call("verify")

    def _forget(self):
        self.call("forget", path=str(self._file), consent=self.consent())


class BackingUp(Activity):
    def step(self):
        self._folder = self.trial.folder / "backups" / str(next(_numbers))
        self._folder.parent.mkdir(exist_ok=True)
        if self.trial.command("backup", self._folder).returncode:
            raise Unavailable("The backup failed.")
        self.acknowledged.append(self._folder)

    def check(self):
        """A backup that has a manifest is whole. Reading its manifest checks every file."""
        for folder in {*self.acknowledged, *(file.parent for file in self._folder.parent.glob(f"*/{MANIFEST_FILE}"))}:
            read_manifest(folder, "data")
        shutil.rmtree(self._folder.parent)


ACTIVITIES = {
    "indexing": Indexing,
    "approving": Approving,
    "agreeing": Agreeing,
    "importing": Importing,
    "erasing": Erasing,
    "forgetting": Forgetting,
    "rotating": Rotating,
    "backing up": BackingUp,
}
