from muniment.shared.key_material import KEY_FILE, discard_stray_keys
from muniment.shared.keys import Keys
from muniment.shared.private_files import DRAFT_ENDING


def test_a_draft_of_the_keys_that_a_killed_writer_left_is_discarded(tmp_path):
    Keys.create(tmp_path)
    (tmp_path / f".0123{DRAFT_ENDING}").write_bytes((tmp_path / KEY_FILE).read_bytes())
    discard_stray_keys(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == [KEY_FILE]
