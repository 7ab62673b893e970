"""Open the sample of a stored format, and check that all of it is there."""

import json
import os
import subprocess
from contextlib import closing

from muniment.features.custody.absence import without_engine
from muniment.graph.cluster import postgres_program
from muniment.shared.private_files import write_private
from tests.custody import write_format_fixture as sample
from tests.support.boards import SHOP, findings
from tests.support.vaults import ScratchVault


def expected_of(kept):
    return json.loads((kept / "expected.json").read_text())


def open_vault(home, folder, kept, **use):
    files = SHOP | sample.FILES | {"forgotten.md": "# Forgotten\n"} | json.loads((kept / "board.json").read_text())
    return closing(ScratchVault(home, folder, files, when_missing="refuse", **use))


def facts(vault):
    return sorted(item["text"] for item in vault.call("get_summary")["items"])


def check_contents(vault, kept):
    vault.catch_up()
    assert {path for path in vault.indexed_paths() if not path.endswith(".toml")} == {*SHOP, *sample.FILES}
    assert vault.call("verify")["memory_events"] == expected_of(kept)["verify"]["memory_events"]
    assert [each["id"].rpartition(":")[2] for each in vault.call("code_impact", target="retry")["callers"]] == ["send"]
    assert facts(vault) == sample.FACTS
    assert (len(vault.call("get_map")["scopes"]), findings(vault, "errors"), findings(vault, "pending")) == (3, [], [])
    with vault.store() as store:
        kinds = {vault.call("aingle_dag_action", hash=e.action.hash.hex())["payload_type"] for e in store.log.entries()}
    assert len(kinds) == 6
    receipt = json.loads((kept / "receipt.json").read_text())
    assert vault.call("aingle_dag_action", hash=receipt["hash"]) == receipt
    assert len(vault.call("aingle_dag_history", subject="net.py")) >= 2
    assert vault.call("sync_import", content=(kept / "package.sync").read_bytes())["held"] == []
    assert sample.SYNCED_FACT in facts(vault)


def load_dump(kept, url):
    load = [postgres_program("pg_restore"), "--exit-on-error", "--dbname", url, kept / "database.dump"]
    subprocess.run(load, env={"PATH": os.defpath}, check=True)


def lay_out(home, kept):
    """The home as that release left it. Git keeps no modes."""
    for file in filter(os.path.isfile, (kept / "config").rglob("*")):
        write_private(home.paths.config / file.relative_to(kept / "config"), file.read_bytes())
    with without_engine(home.paths, "") as url:
        load_dump(kept, url)
    assert (home.paths.cluster / "PG_VERSION").read_text() == expected_of(kept)["postgres"], "Postgres cannot open it"
