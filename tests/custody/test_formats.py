"""Every released format is kept as a backup of a small home, and must go on opening."""

from contextlib import closing

import pytest

from muniment.graph.migrate import FORMAT_VERSION
from tests.custody.write_format_fixture import FACTS, FILES, FOLDER, FORMATS
from tests.support.vaults import ScratchHome, ScratchVault


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_format_restores_migrates_and_opens(version, tmp_path):
    kept, folder = FORMATS / str(version), tmp_path / "vault"
    old, new = ScratchHome(tmp_path / "old"), ScratchHome(tmp_path / "new", workers=1)
    old.run("restore", kept / "data", "--keys", kept / "keys", "--kek", kept / "kek", "--move", FOLDER, folder)
    old.run("migrate", new.folder)
    with closing(ScratchVault(new, folder, FILES | {"forgotten.md": "# Forgotten\n"})) as vault:
        assert vault.call("verify") == {"actions": 6, "memory_events": 8}
        assert vault.sync()["files"] == 2
        assert [caller["id"].rpartition(":")[2] for caller in vault.call("code_impact", target="retry")["callers"]] == [
            "send"
        ]
        assert len(vault.call("aingle_dag_history", subject="net.py")) >= 2
        assert sorted(item["text"] for item in vault.call("get_summary")["items"]) == FACTS
