"""A disk that ignores case is played by a link, which gives a folder a second spelling, and a listing without it."""

import os
from contextlib import closing

import pytest

from muniment.ingest.files.scan import Scanner
from muniment.ingest.files.tree_events import TreeEvents
from muniment.shared.disk_spelling import as_on_disk
from muniment.shared.sources import Root
from tests.support.vaults import ScratchVault, eventually, write_files


@pytest.fixture
def typed(tmp_path, monkeypatch):
    """`Café/app`, for what the disk calls `café/app` with its accent apart."""
    (tmp_path / "cafe\u0301/app").mkdir(parents=True)
    if not (tmp_path / "Café").exists():
        (tmp_path / "Café").symlink_to("cafe\u0301")
        monkeypatch.setattr(os, "listdir", lambda folder, real=os.listdir: [n for n in real(folder) if n != "Café"])
    return tmp_path / "Café/app"


def test_a_typed_path_gets_the_disk_s_spelling_and_a_missing_one_stays(typed, tmp_path):
    assert as_on_disk(typed / "New.md") == tmp_path / "cafe\u0301/app/New.md"


def test_two_folders_that_differ_in_case_stay_apart(tmp_path):
    write_files(tmp_path, {"code/a.md": "", "Code/a.md": ""})
    assert as_on_disk(tmp_path / "Code").name == ("code" if len(os.listdir(tmp_path)) == 1 else "Code")


def test_events_are_given_in_the_spelling_of_their_root(typed):
    with closing(TreeEvents(Scanner([Root("main", str(typed))]), lambda: None)) as events:
        eventually(lambda: events.take(set(), is_asked=True) == set())
        write_files(typed, {"a.md": ""})
        assert eventually(lambda: events.take(set(), is_asked=True)) == {str(typed / "a.md")}


def test_a_vault_that_was_stored_in_another_spelling_is_found(home, tmp_path):
    ScratchVault(home, tmp_path / "Code", {"a.md": ""}).close()
    (tmp_path / "Code").rename(tmp_path / "code")
    if not (tmp_path / "Code").exists():
        (tmp_path / "Code").symlink_to("code")
    home.run("status", cwd=tmp_path / "code")
