"""Backup, restore and sync on a disk that fills up at different points. Each says so, and loses nothing."""

import json
from base64 import b64decode
from contextlib import closing, contextmanager

import pytest

from muniment.features.custody.manifests import MANIFEST_FILE
from tests.support.custody import call_with_consent, trust
from tests.support.machine import Machine
from tests.support.memory import Owner
from tests.support.seeds import IS_THOROUGH
from tests.support.vaults import ScratchHome, ScratchVault

pytestmark = pytest.mark.slow

FULL = "full", "No space left"
NOTES = "".join(f"- Note {number} {'of some length ' * 30}\n" for number in range(300))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Backups of a home from either side of a rotation, and a package that a paired device made for it."""
    folder = tmp_path_factory.mktemp("saved")
    home = ScratchHome(folder / "home", workers=1)
    with closing(ScratchVault(home, folder / "vault", {"a.md": "A"})) as vault:
        vault.catch_up()
        owner = Owner(vault.call)
        with ScratchHome(folder / "laptop").connect() as laptop:
            other = Owner(laptop.call)
            trust(owner, other)
            trust(other, owner)
            laptop.call("memory_import_markdown", files={"notes.md": NOTES})
            (folder / "package").write_bytes(b64decode(laptop.call("sync_export")["content"]))
        for age in "older", "newer":
            owner.add("note.added", "user:ada", text=age)
            call_with_consent(vault, owner, "keys_rotate_sealing")
            home.run("backup", folder / age, "--keys", folder / f"{age}-keys", "--kek", folder / f"{age}-kek")
    return folder


class SmallHome:
    """Its data and its config each have a small disk, and so has a folder for backups."""

    def __init__(self, home, saved):
        self.machine, self._saved = Machine(home), saved
        self.disks = {name: home.folder / name for name in ("data", "config", "stick")}
        for disk in self.disks.values():
            self.machine.do("mkdir -p {} && mount -t tmpfs -o size=120m,mode=700 none {}", disk, disk)

    @contextmanager
    def room_on(self, name, kilobytes):
        disk = self.disks[name]
        self.machine.do("cat /dev/zero >{}/filler; truncate -s -{}K {}/filler", disk, str(kilobytes), disk)
        yield
        self.machine.do("rm {}/filler", disk)

    def attempt(self, script, *words):
        """Whether it worked. If not, one line says that the disk is full."""
        *said, status = self.machine.muniment(f"{script}; echo $?", *words).splitlines()
        assert status == "0" or (len(said) == 1 and any(words in said[0] for words in FULL)), said
        return status == "0"

    def restore(self, age):
        folders = (self._saved / f"{age}{part}" for part in ("", "-keys", "-kek"))
        return self.attempt("restore {} --keys {} --kek {} --force", *folders)

    def verified_events(self):
        answer = self.machine.muniment("call verify --vault {} 2>&1", self._saved / "vault")
        return json.loads(answer)["memory_events"]


@pytest.fixture
def small(saved, own_home):
    small = SmallHome(own_home, saved)
    with closing(small.machine):
        assert small.restore("newer")
        yield small


def rooms(quick, thorough):
    return thorough if IS_THOROUGH else [quick]


@pytest.mark.parametrize(
    ("disk", "sizes"), [("data", rooms(9500, range(0, 12_000, 1500))), ("config", rooms(8, range(0, 48, 4)))]
)
def test_a_restore_leaves_the_old_home_or_the_new(small, disk, sizes):
    newer, outcomes = small.verified_events(), []
    for kilobytes in sizes:
        with small.room_on(disk, kilobytes):
            outcomes.append(small.restore("older"))
        assert small.verified_events() in ([newer - 1] if outcomes[-1] else [newer - 1, newer])
        assert small.restore("newer")
    assert not all(outcomes)


@pytest.mark.parametrize(
    ("disk", "sizes"), [("data", rooms(300, range(0, 1500, 300))), ("config", rooms(8, range(0, 56, 8)))]
)
def test_an_import_is_whole_or_absent(small, saved, disk, sizes):
    outcomes = []
    for kilobytes in sizes:
        before = small.verified_events()
        with small.room_on(disk, kilobytes):
            outcomes.append(small.attempt("sync import {}", saved / "package"))
        between = small.verified_events()
        assert small.attempt("sync import {}", saved / "package")
        assert between in (before, small.verified_events()) and small.restore("newer")
    assert not all(outcomes)


def test_no_half_backup_is_left_and_an_earlier_package_stays(small):
    stick = small.disks["stick"]
    assert small.attempt("sync export {}", stick / "package")
    before = small.machine.do("cksum {}", stick / "package")
    with small.room_on("stick", 0):
        assert not small.attempt("sync export {}", stick / "package")
    for kilobytes in rooms(16, range(0, 64, 8)):
        with small.room_on("stick", kilobytes):
            assert not small.attempt("backup {}", stick / "backup")
        assert small.machine.do("cd {} && find . -type f; cd /", stick) == "./package"
    assert small.attempt("backup {}", stick / "backup") and small.machine.do("ls {}", stick / "backup" / MANIFEST_FILE)
    assert small.machine.do("cksum {}", stick / "package") == before
