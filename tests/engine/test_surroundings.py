"""Homes in odd places, and an installation that is away for a moment."""

from contextlib import closing

import pytest

from muniment.shared.errors import Unavailable
from tests.support.vaults import ScratchHome, ScratchVault, write_files

# Python loads this into the engine and every worker.
REINSTALLING = """
import os, sys

class Away:
    def find_spec(self, name, *_):
        if name.endswith(".languages.go.reader") and os.path.exists(os.environ["AWAY"]):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Away())
"""


def test_a_home_s_path_may_hold_what_postgres_reads_as_a_list(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("h") / 'Doe, "J"', workers=1)
    write_files(folder := tmp_path_factory.mktemp("vault"), {"a.md": "# A"})
    assert "Indexed 1 file" in home.run("index", folder, "--skip-vectors").stdout


def test_a_file_that_is_saved_during_a_reinstall_is_read_afterwards(tmp_path):
    write_files(tmp_path, {"site/sitecustomize.py": REINSTALLING, "away": ""})
    home = ScratchHome(tmp_path / "home", workers=1)
    home.environment |= {"PYTHONPATH": str(tmp_path / "site"), "AWAY": str(tmp_path / "away")}
    with closing(ScratchVault(home, tmp_path / "vault", {"b.go": "package b\nfunc Beta() {}\n"})) as vault:
        with pytest.raises(Unavailable, match="reinstall"):
            vault.catch_up()
        (tmp_path / "away").unlink()
        assert (vault.catch_up()["skipped"], len(vault.call("code_find_symbol", name="Beta"))) == ([], 1)
