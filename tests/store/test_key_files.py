import fcntl

from muniment.shared.key_material import KEY_FILE
from muniment.shared.keys import Keys
from muniment.shared.private_files import DRAFT_ENDING, remove_abandoned_drafts, write_private


def test_a_draft_of_the_keys_that_a_killed_writer_left_is_discarded(tmp_path):
    Keys.create(tmp_path)
    (tmp_path / f".0123{DRAFT_ENDING}").write_bytes((tmp_path / KEY_FILE).read_bytes())
    remove_abandoned_drafts(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == [KEY_FILE]


def test_where_fsync_stops_at_the_drive_s_cache_the_full_flush_is_asked_for(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: asked.append(command))
    write_private(tmp_path / "anchor", b"null")
    assert asked == [51, 51]  # The file, and then its folder.
