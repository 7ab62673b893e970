import errno
import shutil
import sys
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from muniment.ingest.files import watch as watching
from muniment.ingest.files.scan import Scanner
from muniment.ingest.files.sources import declared_roots
from muniment.ingest.files.watch import watch
from muniment.shared.errors import Unavailable
from tests.support.vaults import eventually, write_files

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="this is about inotify")


@contextmanager
def following(folder):
    """The notes of a folder, as one knows them who looks only where the watcher points."""
    scanner = Scanner(declared_roots(folder))
    view, stop = SimpleNamespace(places=set(), paths=None, hints=[], warnings=[]), threading.Event()

    def on_change(hints):
        view.hints.append(hints)
        with suppress(Unavailable):
            scan = scanner.scan_all() if hints is None else scanner.scan_paths(hints)
            view.places = {place for place in view.places if not scan.covers(place)} | scan.files.keys()
            view.paths = {place.path for place in view.places}

    thread = threading.Thread(target=watch, args=(scanner, on_change, stop, False, view.warnings.append))
    thread.start()
    try:
        eventually(lambda: view.paths is not None)
        yield view
    finally:
        stop.set()
        thread.join()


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
    write_files(tmp_path, {".git/info/exclude": "out/", "out/deep/a.md": ""})
    with following(tmp_path) as view:
        write_files(tmp_path, {"out/deep/b.md": "", "server.log": "", "seen.md": ""})
        eventually(lambda: view.paths == {"seen.md"})
        assert set().union(*view.hints[1:]) == {str(tmp_path / "seen.md")}
        write_files(tmp_path, {".git/info/exclude": ""})
        eventually(lambda: len(view.paths) == 3)
        write_files(tmp_path, {"out/deep/c.md": ""})
        eventually(lambda: "out/deep/c.md" in view.paths)


def test_a_root_that_comes_back_is_watched_again(tmp_path):
    write_files(tmp_path, {"vault/a.md": ""})
    with following(tmp_path / "vault") as view:
        shutil.move(tmp_path / "vault", tmp_path / "away")
        eventually(lambda: len(view.hints) > 1)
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
    assert "polled" in view.warnings[0]


def test_other_systems_watcher_follows_edits_and_catches_up_with_what_sends_no_event(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "_listen", watching._listen_to_trees)
    write_files(tmp_path, {".git/HEAD": "", "vault/a.md": "", "vault/private.md": ""})
    with following(tmp_path / "vault") as view:
        write_files(tmp_path, {"vault/b.md": ""})
        eventually(lambda: any(str(tmp_path / "vault/b.md") in (hints or ()) for hints in view.hints))
    monkeypatch.setattr(watching, "_RECHECK_SECONDS", 0)
    with following(tmp_path / "vault") as view:
        write_files(tmp_path, {".gitignore": "private.md"})
        eventually(lambda: view.paths == {"a.md", "b.md"})
