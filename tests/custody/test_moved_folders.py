"""Histories, erasures, hidden folders and consents belong to folders, whatever those come to be called."""

import json
import shutil
import time
from contextlib import closing

import pytest

from muniment.shared.errors import NotFound
from tests.support.agents import Agent
from tests.support.vaults import ScratchHome, ScratchVault, write_files

FILES = {"a.py": "def one(): ...", "b.py": "x = 1", "hr/review.md": "# Layoffs", "hr/rota.md": "# Rota"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("home"), debug=True, workers=1)
    with home.connect():
        yield home


def opened(home, folder, **options):
    return closing(ScratchVault(home, folder, {}, **options))


def paths_in(home, folder):
    with opened(home, folder) as vault:
        vault.catch_up()
        return vault.indexed_paths()


def set_roots(vault, **folders):
    entries = [{"source_id": name, "path": str(folder)} for name, folder in folders.items()]
    vault.write({"sources.json": json.dumps({"sources": entries})})
    vault.catch_up()


@pytest.fixture
def folder(home, tmp_path):
    """A vault that has forgotten one file, and that nobody holds."""
    write_files(tmp_path / "code", FILES)
    time.sleep(0.05)  # A file's stat is noted only once its clock has moved on.
    with opened(home, tmp_path / "code") as vault:
        vault.catch_up()
        vault.call("forget", path=str(vault.folder / "hr/review.md"))
    return tmp_path / "code"


def test_a_vault_that_is_renamed_or_taken_to_another_disk_keeps_its_history(home, folder):
    renamed = folder.rename(folder.with_name("renamed"))
    assert "Indexed 3 files" in home.run("status", cwd=renamed / "hr").stdout
    copied = shutil.copytree(renamed, folder.with_name("copied"))
    shutil.rmtree(renamed)
    with opened(home, copied, when_missing="refuse") as vault:
        assert (vault.catch_up()["files"], vault.call("verify")["actions"]) == (3, 6)


def test_a_new_checkout_is_not_taken_for_a_vault_that_is_gone_and_status_offers_to_prune_that(home, folder):
    shutil.rmtree(folder)
    write_files(fresh := folder.with_name("fresh"), FILES)
    with pytest.raises(NotFound):
        opened(home, fresh, when_missing="refuse")
    with opened(home, fresh) as vault:
        assert "vault prune" in str(vault.call("status")["warnings"])
        assert str(folder) in home.run("vault", "prune", "--dry-run").stdout
        home.run("vault", "prune", "--yes")
        assert "vault prune" not in str(vault.call("status")["warnings"])
        assert str(fresh) in [listed["folder"] for listed in vault.call("vault_list")]


def test_a_forgotten_file_stays_out_of_every_vault_inside_or_around_until_that_is_undone(home, folder):
    assert paths_in(home, folder / "hr") == ["rota.md"]
    people = (folder / "hr").rename(folder / "people")
    assert "code/people/rota.md" in (around := paths_in(home, folder.parent)) and len(around) == 3
    with opened(home, people) as vault:
        assert vault.catch_up()["files"] == 1
        vault.call("forget_undo", path=str(people / "review.md"))
        assert vault.catch_up()["files"] == 2


def test_a_forgotten_file_stays_out_of_a_root_that_is_renamed_and_added_again(make_vault, tmp_path):
    write_files(tmp_path / "team", {"deal.md": "# Deal", "kept.md": "# Kept"})
    vault = make_vault({})
    vault.call("source_add", folder=str(tmp_path / "team"))
    vault.catch_up()
    vault.call("forget", path=str(tmp_path / "team/deal.md"))
    vault.call("source_remove", source_id="team")
    vault.call("source_add", folder=str((tmp_path / "team").rename(tmp_path / "squad")))
    vault.catch_up()
    assert [path for path in vault.indexed_paths() if path.endswith(".md")] == ["kept.md"]


def test_no_edit_of_sources_json_shows_a_token_what_it_hides(make_vault, tmp_path):
    write_files(tmp_path, {"team/pay.md": "# Pay"})
    vault = make_vault({"docs/mail/sent.md": "# Sent", "docs/open.md": "# Open", "src/a.md": "# A"})
    set_roots(vault, docs="docs")
    vault.call("source_add", folder=str(tmp_path / "team"))
    vault.catch_up()
    agent = Agent(vault.listen(), vault.token(excluded_folders=["team", "mail", "main"]), "/mcp")
    reader = Agent(vault.listen(), vault.token(excluded_folders=["team", "mail"]), "/mcp")
    set_roots(vault, top=".", source="src", squad=tmp_path / "team", letters="docs/mail")
    assert {"pay.md", "sent.md", "a.md"} <= set(vault.indexed_paths())
    assert agent.call("aingle_sources") == []
    assert {each["path"] for each in reader.call("aingle_sources")} - {"sources.json"} == {"a.md", "docs/open.md"}


def test_consent_ends_when_its_root_leaves_sources_json_but_not_while_that_is_faulty(make_vault, tmp_path):
    write_files(tmp_path, {"team/pay.md": "# Pay"})
    vault = make_vault({"a.py": "x = 1"})
    vault.call("source_add", folder=str(tmp_path / "team"))
    vault.catch_up()
    vault.write({"sources.json": '{"sources": ['})
    assert vault.run("index", "--skip-vectors", check=False).returncode
    set_roots(vault, renamed=tmp_path / "team")
    assert "pay.md" in vault.indexed_paths()
    set_roots(vault)
    set_roots(vault, team=tmp_path / "team")
    assert "pay.md" not in vault.indexed_paths()
