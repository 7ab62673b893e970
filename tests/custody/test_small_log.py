"""A save adds little to the log, and all that the linker reads is cache."""

from contextlib import closing

import pytest

from muniment.graph.catalog import open_change
from muniment.shared.errors import Unavailable, VerificationError
from tests.support.custody import can_recover, copy_of_database
from tests.support.vaults import ScratchHome, ScratchVault, write_files

LARGE = "".join(f"def handle_{number}(url):\n    return str(url).split('{number}')\n" for number in range(400))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), debug=True, workers=1)
    with home.connect():
        yield home


def save(vault, files):
    vault.write(files)
    vault.catch_up()


def callers(vault, target):
    return [each["id"].rpartition(":")[2] for each in vault.call("code_impact", target=target)["callers"]]


def test_a_save_keeps_only_its_difference_and_each_version_can_still_be_read(make_vault):
    vault = make_vault({"large.py": LARGE})
    for number in range(5):
        save(vault, {"large.py": f"{LARGE}def added_{number}(): ...\n"})
    vault.call("gc")
    with vault.store() as store:
        ids = [open_change(store.log, entry).outline for entry in store.log.entries()]
        names = [store.contents.outline(id).symbols[-1].name for id in ids]
        sizes = dict(store.schema.rows("SELECT id, length(interface) + length(outline) FROM outlines"))
        assert names == ["handle_399", *(f"added_{number}" for number in range(5))]
        assert max(sizes[id] for id in ids[1:]) < 500 < sizes[ids[0]]
        assert list(store.contents.cached_interfaces(ids)) == ids[-1:]
        vault.call("verify")
        store.schema.run("UPDATE outlines SET base = %s WHERE id = %s", [ids[2], ids[1]])
        with pytest.raises(VerificationError, match="outline"):
            vault.call("verify")
        store.schema.run("UPDATE outlines SET base = %s WHERE id = %s", [ids[0], ids[1]])


def test_a_forgotten_version_does_not_stay_as_the_base_of_another_vault_s(make_vault, home):
    common = LARGE.replace("handle", "serve")
    vault = make_vault({"large.py": f"{common}def cloudberry(): ...\n"})
    save(vault, {"large.py": common})
    other = make_vault({"large.py": common})
    vault.call("forget", path=str(vault.folder / "large.py"))
    with home.store() as store:
        assert can_recover(home.paths.keys, copy_of_database(store.schema), "cloudberry") == []
    assert other.call("verify")["actions"] == 1


def test_new_readers_start_from_an_empty_cache_and_a_root_that_was_away_is_linked_when_it_is_back(home, tmp_path):
    write_files(tmp_path, {"lib/net.py": "def retry(): ...\ndef wait(): retry()\n", "code/a.md": "# A"})
    with closing(ScratchVault(home, tmp_path / "code", {})) as vault:
        vault.call("source_add", folder=str(tmp_path / "lib"))
        vault.catch_up()
    with home.store() as store:
        store.use_readers(-2)
        assert store.schema.value("SELECT count(*) FROM readings") == 0
    away = (tmp_path / "lib").rename(tmp_path / "away")
    with closing(ScratchVault(home, tmp_path / "code", {"a.md": "# A\n\n`retry()` is slow."})) as vault:
        with pytest.raises(Unavailable, match="lib"):
            vault.catch_up()
        away.rename(tmp_path / "lib")
        assert vault.catch_up()["partly_read"] == []
        assert callers(vault, "retry") == ["wait"]
        assert vault.call("verify")["actions"] >= 3  # It links everything afresh, and compares.
