"""A split index, once joined, lists what git lists."""

import gc
import random
import tempfile

import pytest

from muniment.shared.git.repository import filter_check, open_repository
from muniment.shared.git.split_index import joined_index
from muniment.shared.git.whole_index import join_index, read_index, stand_in_if_split
from tests.support.repositories import ScratchRepository
from tests.support.vaults import write_files


@pytest.mark.parametrize("version", [2, 4])
def test_after_any_edits_the_joined_index_is_the_one_that_git_sees(tmp_path, version):
    repository, dice = ScratchRepository(tmp_path), random.Random(version)
    repository.git("config", "splitIndex.maxPercentChange", 100)
    names = [f"{'deep/' * 30 * (n % 2)}é{n:03}.txt" for n in range(400)]
    repository.commit(dict.fromkeys(names, ""))
    for turn, changed in enumerate([[], dice.sample(names, 5), names[:300], dice.sample(names, 200)]):
        repository.git("update-index", "--index-version", version)
        repository.git("update-index", "--split-index")
        write_files(tmp_path, {name: str(turn) for name in changed} | {f"new{turn}": "", f"later{turn}": ""})
        repository.git("add", "--intent-to-add", f"later{turn}")
        repository.git("add", f"new{turn}", *changed)
        repository.git("rm", "--cached", "--ignore-unmatch", "-qf", *dice.sample(names, 20))
        expected = repository.git("ls-files", "--stage", "--debug", "-z")
        assert joined_index(tmp_path / ".git/index")
        paths = [entry.path for entry in read_index(tmp_path / ".git/index")]
        assert paths == repository.git("ls-files", "-z").split("\0")[:-1]
        join_index(tmp_path)
        assert joined_index(tmp_path / ".git/index") is None
        assert without_flags(repository.git("ls-files", "--stage", "--debug", "-z")) == without_flags(expected)
        assert f" A later{turn}" in repository.git("status", "--porcelain", "--branch").split("\n")


def without_flags(listing):
    """Git's flags also say which of the two files an entry came from."""
    return [line.partition("flags:")[0] for line in listing.split("\n")]


def test_attributes_are_read_beside_a_split_index(tmp_path):
    repository = ScratchRepository(tmp_path)
    repository.commit({".gitattributes": "*.key filter=crypt\n", "a.key": "sealed", "a.py": "old"})
    write_files(tmp_path, {"a.key": "open", "a.py": "new"})
    repository.git("update-index", "--split-index")
    assert list(map(filter_check(open_repository(tmp_path)), ["a.key", "a.py"])) == [True, False]


def test_the_joined_copy_goes_with_its_repository(tmp_path, monkeypatch):
    repository = ScratchRepository(tmp_path / "repository")
    repository.commit({"a.py": ""})
    repository.git("update-index", "--split-index")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert stand_in_if_split(repository.folder).status() == {}
    gc.collect()
    assert list(tmp_path.iterdir()) == [repository.folder]
