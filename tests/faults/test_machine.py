"""One engine on a machine that misbehaves: files that cannot be read, drives that leave, a clock that goes back."""

import json
from contextlib import closing, contextmanager

import pytest

from muniment.shared.errors import MunimentError, Unavailable
from tests.support.machine import Machine
from tests.support.memory import Owner
from tests.support.processes import processes_of
from tests.support.vaults import ScratchHome, ScratchVault, eventually, free_port, write_files

DAY = 24 * 3600


@pytest.fixture(scope="module")
def inner_home(tmp_path_factory):
    return ScratchHome(tmp_path_factory.mktemp("inner"), workers=1, debug=True)


@pytest.fixture(scope="module")
def machine(inner_home, tmp_path_factory):
    """The home's data lies on a small disk. Only its sockets are shared with the tests."""
    data, sockets = inner_home.paths.data, inner_home.paths.make_socket_folder()
    with closing(Machine(inner_home)) as machine:
        aside, served = tmp_path_factory.mktemp("aside"), tmp_path_factory.mktemp("served")
        machine.do("mount --bind {} {}", sockets, aside)
        machine.do("mount -t tmpfs -o size=80m,mode=700 none {} && mkdir {}", data, sockets)
        machine.do("mount --bind {} {}", aside, sockets)
        machine.muniment(f"up {{}} --skip-vectors --port {free_port()} >/dev/null 2>&1 & up=$!", served)
        eventually((sockets / "engine.sock").exists)
        yield machine
        machine.do("kill $up; wait $up")
        eventually(lambda: not processes_of(inner_home))


@pytest.fixture
def make(machine, inner_home, make_vault):
    return lambda files, **use: make_vault(files, home=inner_home, **use)


@pytest.fixture
def owner(make):
    return Owner(make({}).call)


def test_what_cannot_be_read_is_listed_and_what_its_rules_might_hide_stays_out(make):
    vault = make({"a.md": "A", "shut.md": "B", "shut/c.md": "C", "ruled/.gitignore": "d.md", "ruled/d.md": "D"})
    shut = [vault.folder / name for name in ("shut.md", "shut", "ruled/.gitignore")]
    for path in shut:
        path.chmod(0)
    skipped = {file["path"]: file["reason"] for file in vault.catch_up()["skipped"]}
    assert skipped.keys() == {"shut.md", "shut", "ruled"} and all("denied" in why for why in skipped.values())
    assert vault.indexed_paths() == ["a.md"]
    for path in shut:
        path.chmod(0o700)
    assert (vault.catch_up()["skipped"], vault.indexed_paths()) == ([], ["a.md", "shut.md", "shut/c.md"])


def test_a_lost_root_keeps_its_files_and_holds_up_no_other(make, machine, tmp_path):
    machine.do("mount -t tmpfs none {} && cd {} && mkdir notes && echo N >notes/n.md; cd /", tmp_path, tmp_path)
    vault = make({"a.md": "A", "private.md": "P"}, serve=True)
    vault.call("source_add", folder=str(tmp_path / "notes"))
    eventually(lambda: "n.md" in vault.indexed_paths())
    machine.do("umount -l {}", tmp_path)
    vault.write({".gitignore": "private.md", "b.md": "B"})
    eventually(lambda: vault.indexed_paths() == ["a.md", "b.md", "n.md"])
    assert "cannot be read" in eventually(lambda: vault.call("status")["index"].get("problem"))
    write_files(tmp_path, {"notes/back.md": "Back"})
    eventually(lambda: vault.indexed_paths() == ["a.md", "b.md", "back.md"] and vault.call("status")["index"]["ready"])


def test_a_mount_point_keeps_its_files_while_its_drive_is_away_but_not_once_they_are_deleted(make, machine, tmp_path):
    drive, point = tmp_path / "drive", tmp_path / "point"
    machine.do("mkdir {} {} && mount -t tmpfs none {} && echo N >{}/n.md", drive, point, drive, drive)
    machine.do("mount --bind {} {}", drive, point)
    first = make({"a.md": "A"})
    first.call("source_add", folder=str(point))
    first.catch_up()
    first.close()
    machine.do("umount {}", point)
    with closing(ScratchVault(first.home, first.folder, {"a.md": None})) as vault:
        with pytest.raises(Unavailable, match="not to be mounted"):
            vault.catch_up()
        assert vault.indexed_paths() == ["n.md"]
        machine.do("mount --bind {} {} && rm {}/n.md", drive, point, point)
        assert vault.catch_up()["files"] == 0


def test_a_drive_that_leaves_from_inside_a_root_keeps_its_files_until_its_folder_goes(make, machine):
    vault = make({"a.md": "A"}, serve=True)
    point = vault.folder / "drive"
    machine.do("mkdir {} && mount -t tmpfs none {} && echo N >{}/n.md", point, point, point)
    eventually(lambda: vault.indexed_paths() == ["a.md", "drive/n.md"])
    machine.do("umount {}", point)
    [skipped] = eventually(lambda: vault.call("status")["summary"]["skipped"])
    assert skipped["path"] == "drive" and "not to be mounted" in skipped["reason"]
    assert vault.catch_up()["files"] == 2
    point.rmdir()
    assert (vault.catch_up()["skipped"], vault.indexed_paths()) == ([], ["a.md"])


def test_a_drive_that_is_mounted_over_a_watched_folder_is_noticed(make, machine, tmp_path):
    vault = make({"a drive/under.md": "Under"}, serve=True)
    vault.write({"seen.md": "The watcher is at work."})
    eventually(lambda: "seen.md" in vault.indexed_paths())
    write_files(tmp_path, {"over.md": "Over"})
    machine.do("mount --bind {} {}", tmp_path, vault.folder / "a drive")
    eventually(lambda: vault.indexed_paths() == ["a drive/over.md", "seen.md"])
    machine.do("umount {}", vault.folder / "a drive")
    eventually(lambda: vault.indexed_paths() == ["a drive/under.md", "seen.md"])


def test_without_watches_edits_still_show_and_the_owner_is_told(make, machine):
    limit = "/proc/sys/user/max_inotify_watches"  # Each user namespace has its own.
    before = machine.do("cat {}", limit)
    machine.do("echo 3 >{}", limit)
    vault = make({f"{number}/a.md": "A" for number in range(6)}, serve=True)
    eventually(lambda: any("polled" in warning for warning in vault.call("status")["warnings"]))
    vault.write({"5/b.md": "B"})
    eventually(lambda: "5/b.md" in vault.indexed_paths())
    machine.do("echo {} >{}", before, limit)


@contextmanager
def full_disk(machine, home):
    machine.do("cat /dev/zero >{}", home.paths.data / "filler", check=False)
    try:
        yield
    finally:
        machine.do("rm {}", home.paths.data / "filler")


def succeeds(action):
    try:
        action()
    except Unavailable:
        return False
    return True


def test_neither_a_clock_that_goes_back_nor_a_full_disk_loses_a_write(make, machine, inner_home, owner):
    vault = make({"a.py": "def first(): ...\n"})
    machine.shift_clock(400 * DAY)
    vault.write({"a.py": "def second(): ...\n"})
    vault.catch_up()
    proposal = {"type": "note.added", "subject": "project:x", "payload": {"text": "Soon."}, "idempotency_key": "k"}
    proposed = vault.call("propose_event", **proposal)["event_id"]
    machine.shift_clock(-400 * DAY)
    vault.write({"a.py": "def third(): ...\n"})
    vault.catch_up()
    times = [action["timestamp"] for action in vault.call("aingle_dag_history", subject="a.py")]
    assert len(times) == 3 and times == sorted(times, reverse=True)
    owner.signing.info.clock = vault.call("memory_owner_info")["clock"]
    owner.approve(proposed)
    machine.shift_clock(0)

    vault.write({f"{number}.py": "".join(f"def f{number}_{n}(): ...\n" for n in range(200)) for number in range(20)})
    with full_disk(machine, inner_home), pytest.raises(MunimentError, match=r"disk.* full"):
        vault.catch_up()
    eventually(lambda: succeeds(vault.catch_up))
    assert vault.catch_up()["symbols"] == 4001
    assert vault.call("verify")["memory_events"] == 3
    assert "Soon." in json.dumps(vault.call("get_summary"))


def test_a_new_home_on_a_full_disk_says_so_and_starts_once_there_is_room(machine, tmp_path):
    write_files(tmp_path, {"vault/a.md": "A", "disk/.keep": ""})
    machine.do("mount -t tmpfs -o size=5m none {}; inner=$MUNIMENT_HOME", tmp_path / "disk")
    machine.do("MUNIMENT_HOME={}", tmp_path / "disk")
    index = "index {} --skip-vectors", tmp_path / "vault"
    assert machine.muniment(*index, check=False) == "muniment: The disk is full. Free some space and try again."
    machine.do("mount -o remount,size=80m none {}", tmp_path / "disk")
    assert "Indexed 1 file" in machine.muniment(*index)
    machine.do("MUNIMENT_HOME=$inner")


def test_a_copy_does_not_take_over_a_vault_whose_drive_is_away_nor_is_that_pruned(machine, tmp_path):
    drive, first, second, copy = (tmp_path / name for name in ("drive", "first", "second", "copy"))
    write_files(tmp_path, {"seed/app/a.py": "x = 1\n", "seed/app/b.md": "# B\n"})
    machine.do("mkdir {0} {1} {2} && mount -t tmpfs none {0}", drive, first, second)
    machine.do("cp -r {0}/app {1} && mount --bind {1} {2} && sleep 0.05", tmp_path / "seed", drive, first)
    machine.muniment("index {} --skip-vectors", first / "app")
    machine.do("cp -a {0}/app {1} && umount {0}", first, copy)
    assert "not a vault yet" in machine.muniment("status --vault {}", copy, check=False)
    assert str(first) not in machine.muniment("vault prune --yes")
    assert f"{first}/app  (its drive is away)" in machine.muniment("vault list")
    machine.do("mount --bind {} {}", drive, second)
    assert "Indexed 2 files" in machine.muniment("status --vault {}", second / "app")
