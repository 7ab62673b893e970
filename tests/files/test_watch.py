import errno
import shutil
import sys
from contextlib import closing, contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from muniment.ingest.files import watch
from muniment.ingest.files.events import Events
from muniment.ingest.files.scan import Scanner
from muniment.ingest.files.sources import declared_roots
from muniment.ingest.files.tree_events import TreeEvents
from muniment.ingest.files.watch import Watcher
from muniment.shared.errors import Unavailable
from muniment.shared.sources import Root
from tests.support.vaults import eventually, write_files

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="this is about inotify")


@contextmanager
def following(folder, polls=False):
    """The notes of a folder, as one knows them who looks only where the watcher points."""
    scanner = Scanner(declared_roots(folder))
    view = SimpleNamespace(places=set(), hints=[])

    def take_in(scan):
        view.places = {place for place in view.places if not scan.covers(place)} | scan.files.keys()
        view.paths = {place.path for place in view.places}

    def report(hints):
        view.hints.append(hints)
        with suppress(Unavailable):
            take_in(scanner.scan_all() if hints is None else scanner.scan_paths(hints))

    with closing(Watcher(scanner, report, polls)) as view.watcher:
        take_in(view.watcher.start() or scanner.scan_all())
        yield view


@pytest.fixture(params=["events", "polling", "trees"])
def follow(request, monkeypatch):
    """Each way of watching. The poller is given no events, and rests so long that only a question makes it look."""
    if request.param == "polling":
        monkeypatch.setattr(watch, "_system_events", lambda scanner, _: Events(scanner))
        monkeypatch.setattr("muniment.ingest.files.events.POLL_SECONDS", 3600)
    if request.param == "trees":
        monkeypatch.setattr(watch, "_system_events", TreeEvents)
    return partial(following, polls=request.param == "polling")


def test_a_flush_reports_every_save_before_it(follow, tmp_path):
    with follow(tmp_path) as view:
        for number in range(20):
            write_files(tmp_path, {f"{number}.md": ""})
            assert view.watcher.flush(60) and len(view.paths) == number + 1


def test_a_renamed_parent_is_noticed_and_the_folder_in_its_place_is_watched(follow, tmp_path):
    write_files(tmp_path, {"code/app/old.md": ""})
    with follow(tmp_path / "code/app") as view:
        (tmp_path / "code").rename(tmp_path / "code.old")
        write_files(tmp_path, {"code/app/new.md": ""})
        assert view.watcher.flush(60) and view.paths == {"new.md"}
        write_files(tmp_path, {"code/app/later.md": ""})
        assert view.watcher.flush(60) and view.paths == {"new.md", "later.md"}


def test_a_first_global_ignore_file_is_noticed(follow, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user/.config"))
    write_files(tmp_path, {"vault/.git/HEAD": "", "vault/a.md": "", "vault/private.md": ""})
    with follow(tmp_path / "vault") as view:
        write_files(tmp_path, {"user/.config/git/ignore": "private.md"})
        assert view.watcher.flush(60) and view.paths == {"a.md"}


@on_linux
def test_a_save_through_a_hard_link_is_reported_at_once(tmp_path):
    write_files(tmp_path, {"vault/a.md": ""})
    (tmp_path / "link.md").hardlink_to(tmp_path / "vault/a.md")
    with following(tmp_path / "vault") as view:
        write_files(tmp_path, {"link.md": "Saved from outside."})
        assert view.watcher.flush(60) and view.hints == [{str(tmp_path / "vault/a.md")}]


def test_a_save_through_a_hard_link_made_later_is_found_by_the_next_look(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "RECHECK_SECONDS", 0.05)
    write_files(tmp_path, {"vault/a.md": ""})
    with following(tmp_path / "vault") as view:
        (tmp_path / "link.md").hardlink_to(tmp_path / "vault/a.md")
        write_files(tmp_path, {"link.md": "Saved from outside."})
        eventually(lambda: {str(tmp_path / "vault/a.md")} in view.hints)


def test_files_in_new_and_renamed_folders_are_noticed(tmp_path):
    with following(tmp_path) as view:
        files = {f"new/{a}/{b}/note.md": "" for a in range(12) for b in range(12)}
        write_files(tmp_path, files)
        eventually(lambda: view.paths == files.keys())
        (tmp_path / "new").rename(tmp_path / "moved")
        eventually(lambda: view.paths == {path.replace("new", "moved") for path in files})
        write_files(tmp_path, {"moved/3/4/late.md": ""})
        eventually(lambda: "moved/3/4/late.md" in view.paths)


@on_linux
def test_an_ignored_folder_is_silent_until_its_rule_goes(tmp_path):
    write_files(tmp_path, {".git/info/exclude": "out/", "out/deep/a.md": "", "server.log": ""})
    with following(tmp_path) as view:
        write_files(tmp_path, {"out/deep/b.md": "", "server.log": "A line.", "seen.md": ""})
        eventually(lambda: view.paths == {"seen.md"})
        assert set().union(*view.hints) == {str(tmp_path / "seen.md")}
        write_files(tmp_path, {".git/info/exclude": ""})
        eventually(lambda: len(view.paths) == 3)
        write_files(tmp_path, {"out/deep/c.md": ""})
        eventually(lambda: "out/deep/c.md" in view.paths)


@on_linux
def test_while_a_root_is_away_the_others_are_watched_and_not_scanned_over_and_over(tmp_path, monkeypatch):
    write_files(tmp_path, {"vault/a.md": "", "notes/n.md": ""})
    scanner = Scanner([Root(name, str(tmp_path / name)) for name in ("vault", "notes")])
    shutil.move(tmp_path / "notes", tmp_path / "away")
    monkeypatch.setattr(watch, "POLL_SECONDS", 0.001)
    reports = []
    with closing(Watcher(scanner, reports.append, polls=False)) as watcher:
        assert watcher.start().lost_sources == {"notes"}
        with patch.object(scanner, "scan_readable_roots", wraps=scanner.scan_readable_roots) as scans:
            for name in "bcdefghij":
                write_files(tmp_path, {f"vault/{name}.md": ""})
                assert watcher.flush(60) and reports[-1] == {str(tmp_path / f"vault/{name}.md")}
            assert not scans.called
        shutil.move(tmp_path / "away", tmp_path / "notes")
        eventually(lambda: reports[-1] is None)


def test_a_root_that_comes_back_is_watched_again(tmp_path):
    write_files(tmp_path, {"vault/a.md": ""})
    with following(tmp_path / "vault") as view:
        shutil.move(tmp_path / "vault", tmp_path / "away")
        eventually(lambda: view.hints)
        assert view.paths == {"a.md"}
        write_files(tmp_path, {"vault/b.md": ""})
        eventually(lambda: view.paths == {"b.md"})


@on_linux
def test_running_out_of_watches_leads_to_polling_and_a_warning(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    with following(tmp_path) as view:
        write_files(tmp_path, {"a.md": ""})
        eventually(lambda: view.paths == {"a.md"})
        assert view.watcher.flush(60) and "polled" in view.watcher.warning


@on_linux
def test_only_the_folders_without_a_watch_are_polled_and_only_until_they_get_one(tmp_path, monkeypatch):
    from inotify_simple import INotify

    add_watch, asked = INotify.add_watch, []

    def refuse_some(self, folder, mask):
        asked.append(folder)
        if "late" in folder:
            raise OSError(errno.ENOSPC, "No space left on device")
        return add_watch(self, folder, mask)

    write_files(tmp_path, {"early/a.md": "", "late/deep/b.md": ""})
    monkeypatch.setattr(INotify, "add_watch", refuse_some)
    with following(tmp_path) as view:
        asked.clear()
        for changes in {"late/deep/c.md": ""}, {"late/deep/b.md": None, "early/d.md": ""}, {"late/new/e.md": ""}:
            write_files(tmp_path, changes)
            assert view.watcher.flush(60)
            assert view.paths == {str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*.md")}
        assert None not in view.hints and str(tmp_path / "early") not in asked
        monkeypatch.setattr(INotify, "add_watch", add_watch)
        eventually(lambda: view.watcher.flush(60) and view.watcher.warning is None)
        write_files(tmp_path, {"late/deep/f.md": ""})
        assert view.watcher.flush(60) and "late/deep/f.md" in view.paths
