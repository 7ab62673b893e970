"""Kinds of writing that a crash can cut short. `step` notes what was acknowledged, and `check` looks for all of it."""

import shutil
import subprocess
from base64 import b64decode
from contextlib import closing, contextmanager
from itertools import count, cycle

import msgspec

from muniment.embed.choice import embedder_identity
from muniment.features.custody.manifests import MANIFEST_FILE, read_manifest
from muniment.features.custody.owner_operations import ErasurePlan
from muniment.features.library.documents import corpus_of, meaning_text
from muniment.gateway.cli.owner.erasing import erase
from muniment.graph.catalog import Catalog
from muniment.graph.vectors import VectorCache
from muniment.shared.errors import Unavailable
from muniment.shared.key_material import read_material
from muniment.shared.settings import Settings
from tests.custody.write_format_fixture import FOLDER, FORMATS
from tests.support.custody import call_with_consent, trust
from tests.support.endpoints import settings_for
from tests.support.formats import check_contents, lay_out, open_vault
from tests.support.processes import processes_of
from tests.support.projects import change_at_random, clean_graph_of, graph_of
from tests.support.vaults import ScratchHome, ScratchVault, eventually

_numbers = count()


class Activity:
    def __init__(self, trial, rng):
        self.trial, self.rng = trial, rng
        self.home = trial.home
        """The home whose processes are killed."""
        self.acknowledged = []

    def call(self, operation, /, **arguments):
        return self.trial.vault.call(operation, **arguments)

    def propose(self):
        text = f"Note {next(_numbers)}."
        fields = {"type": "note.added", "subject": "project:shop", "payload": {"text": text}, "idempotency_key": text}
        return self.call("propose_event", **fields)["event_id"]

    def statuses(self):
        return {self.call("get_event", id=id)["status"] for id in self.acknowledged}


class Indexing(Activity):
    def step(self):
        for _ in range(self.rng.randint(1, 8)):
            change_at_random(self.rng, self.trial.vault.folder / "project")
        self.trial.vault.write({"count.py": f"def step_{next(_numbers)}(): ...\n"})
        self.trial.vault.catch_up()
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
        erase(self.trial.owner.signing, msgspec.convert(self.call("erasure_plan", ids=[id]), ErasurePlan).targets)
        self.acknowledged.append(id)

    def check(self):
        assert self.statuses() <= {"redacted"}


class Importing(Activity):
    NOTES = 12

    def __init__(self, trial, rng):
        super().__init__(trial, rng)
        self._before = self._pending()

    def step(self):
        self.acknowledged.append(self.call("memory_import_markdown", files=self._new_notes()))

    def check(self):
        imports, strays = divmod(self._pending() - self._before, self.NOTES)
        assert not strays and imports - len(self.acknowledged) in (0, 1)

    def _new_notes(self):
        return {f"{next(_numbers)}.md": "".join(f"- Imported {next(_numbers)}.\n" for _ in range(self.NOTES))}

    def _pending(self):
        return self.call("memory_pending", limit=1)["total"]


class Syncing(Importing):
    def __init__(self, trial, rng):
        self._laptop = trial.laptop
        trust(self._laptop, trial.owner)  # The engine key may have been rotated since the two were paired.
        super().__init__(trial, rng)

    def step(self):
        self._laptop.call("memory_import_markdown", files=self._new_notes())
        self.acknowledged.append(self._take_package())

    def check(self):
        super().check()
        assert self._take_package()["held"] == [] and self._take_package()["new"] == 0

    def _take_package(self):
        return self.call("sync_import", content=b64decode(self._laptop.call("sync_export")["content"]))


class Embedding(Activity):
    def step(self):
        for number in range(8):
            sections = (f"# Part {next(_numbers)}\n\n{'Some words to embed. ' * 20}\n\n" for _ in range(20))
            self.trial.vault.write({f"notes/{number}.md": "".join(sections)})
        if self.trial.vault.catch_up()["problems"]:
            raise Unavailable("Vectors were not built.")

    def check(self):
        """Each passage has one sketch, which names the stored vector of its own text."""
        assert not self.trial.vault.catch_up()["problems"]
        model = embedder_identity(Settings(**settings_for(self.trial.endpoint)))
        with self.trial.vault.store() as store:
            catalog, cache = Catalog(store.log, store.keys), VectorCache(store.schema, store.keys)
            catalog.refresh()
            expected = []
            for id, passages in store.contents.passages_of(catalog.all()).items():
                file = catalog[id].version
                shelf = corpus_of(file.is_note, file.symbol_count)
                texts = (meaning_text(passage, file.place.path, shelf) for passage in passages)
                expected += [(id, position, cache.id_of(model, text)) for position, text in enumerate(texts)]
            assert sorted(store.schema.rows("SELECT file, position, vector FROM sketches")) == sorted(expected)
            assert cache.get(ids := {vector for _, _, vector in expected}).keys() == ids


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
        call_with_consent(self, self.trial.owner, self.rng.choice(["keys_rotate_sealing", "keys_rotate_engine"]))

    def check(self):
        self.step()
        assert len(read_material(self.trial.home.paths.keys)[0].sealing_keys) == 1


class Forgetting(Activity):
    def step(self):
        name = f"secret_{next(_numbers)}"
        self.trial.vault.write({f"{name}.py": f"def {name}(): ...\n"})
        self._file = self.trial.vault.folder / f"{name}.py"
        self.trial.vault.catch_up()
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
        call_with_consent(self, self.trial.owner, "forget", path=str(self._file))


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


class Restoring(Activity):
    """Two backups, from either side of a rotation of the sealing key, replace each other in a spare home."""

    def __init__(self, trial, rng):
        super().__init__(trial, rng)
        self._folder = trial.folder / "restoring"
        self.home = ScratchHome(self._folder / "home")
        self.home.paths.make_socket_folder()
        older = self._back_up("older")
        self.trial.owner.approve(self.propose())
        call_with_consent(self, self.trial.owner, "keys_rotate_sealing")
        self._backups = cycle([older, self._back_up("newer")])
        self._possible = []

    def step(self):
        words, contents = next(self._backups)
        self._possible.append(contents)
        if self.home.run("restore", *words, "--force", cwd=self.home.paths.data, check=False).returncode:
            raise Unavailable("The restore failed.")
        self._possible = [contents]

    def check(self):
        with closing(ScratchVault(self.home, self.trial.vault.folder, {})) as vault, self.home.store() as store:
            assert vault.call("verify") in self._possible
            assert not store.schema.value("SELECT count(*) FROM pg_database WHERE datname ~ 'staging'")
        assert not any(file.is_dir() for file in self.home.paths.keys.iterdir())
        eventually(lambda: not processes_of(self.home))
        shutil.rmtree(self._folder)

    def _back_up(self, name):
        data, keys, kek = (self._folder / f"{name}-{part}" for part in ("data", "keys", "kek"))
        self.trial.home.run("backup", *(words := [data, "--keys", keys, "--kek", kek]))
        return words, self.call("verify")


class Upgrading(Activity):
    """A spare home is put back as the first release left it, and then opened and indexed, which upgrades it."""

    def __init__(self, trial, rng):
        super().__init__(trial, rng)
        self._folder, self._sample = trial.folder / "upgrading", FORMATS / "1"
        self.home, self._released = (ScratchHome(self._folder / name) for name in ("home", "released"))
        lay_out(self._released, self._sample)
        (self._folder / "vault").mkdir()

    def step(self):
        eventually(lambda: not processes_of(self.home))
        shutil.rmtree(self.home.folder, ignore_errors=True)
        subprocess.run(["cp", "-a", self._released.folder, self.home.folder], check=True)  # It keeps the owners.
        with self._open() as vault:
            vault.catch_up()

    def check(self):
        with self._open() as vault:
            check_contents(vault, self._sample)
        eventually(lambda: not processes_of(self.home))
        shutil.rmtree(self._folder)

    @contextmanager
    def _open(self):
        with self.home.connect() as client:
            if client.call("vault_list")[0]["folder"] == FOLDER:
                client.call("vault_move", folder=FOLDER, new_folder=str(self._folder / "vault"))
            with open_vault(self.home, self._folder / "vault", self._sample) as vault:
                yield vault


ACTIVITIES = {
    "indexing": Indexing,
    "approving": Approving,
    "agreeing": Agreeing,
    "importing": Importing,
    "erasing": Erasing,
    "forgetting": Forgetting,
    "rotating": Rotating,
    "backing up": BackingUp,
    "restoring": Restoring,
    "syncing": Syncing,
    "embedding": Embedding,
    "upgrading": Upgrading,
}
