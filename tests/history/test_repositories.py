"""Which repositories are read, and what is said of those that are not."""

import pytest

from muniment.shared.errors import Unavailable
from tests.support.repositories import ScratchRepository, fee
from tests.support.vaults import write_files


def subjects(vault, target="late_fee"):
    return [event.get("subject") for event in vault.call("code_history", target=target)["events"]]


def assert_is_unread(vault, reason):
    assert subjects(vault) == [None]
    assert reason in vault.call("code_history", target="late_fee")["limits"][0]
    assert reason in vault.call("drift_check")["limits"][0]
    with pytest.raises(Unavailable, match=reason):
        vault.call("code_review")


@pytest.mark.parametrize("way", ["file", "link", "common folder", "another's worktree"])
def test_a_pointer_at_a_stranger_s_repository_is_not_followed(repository, open_folder, tmp_path, way):
    repository.commit({"fees.py": fee()}, "Secret")
    repository.git("worktree", "add", "-q", tmp_path / "linked")
    theirs, folder = repository.folder / ".git", tmp_path / "vault"
    (theirs / "info/exclude").write_text("fees.py\n")
    pointers = {
        "file": {".git": f"gitdir: {theirs}"},
        "another's worktree": {".git": f"gitdir: {theirs}/worktrees/linked"},
        "common folder": {".git/HEAD": "ref: refs/heads/main", ".git/commondir": str(theirs), ".git/gitdir": "."},
    }
    write_files(folder, {"fees.py": fee(), **pointers.get(way, {})})
    if way == "link":
        (folder / ".git").symlink_to(theirs)
    assert_is_unread(open_folder(folder), "does not point back")


def test_worktrees_submodules_and_claimed_repositories_are_read(repository, open_folder, tmp_path):
    library = ScratchRepository(tmp_path / "library")
    library.commit({"dues.py": fee("dues")}, "Add dues")
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.folder, "library")
    repository.commit({"fees.py": fee()}, "Add fees")
    assert subjects(open_folder(repository.folder), "dues") == ["Add dues"]
    repository.git("worktree", "add", "-q", tmp_path / "linked")
    assert subjects(open_folder(tmp_path / "linked")) == ["Add fees"]

    library.git("init", "-q", "--separate-git-dir", tmp_path / "apart")
    vault = open_folder(library.folder)
    assert subjects(vault, "dues") == [None]
    library.git("config", "core.worktree", library.folder)
    assert subjects(vault, "dues") == ["Add dues"]


def test_a_partial_clone_with_a_split_index_is_read(repository, open_folder):
    repository.commit({"fees.py": fee()}, "Add fees")
    repository.git("config", "core.repositoryFormatVersion", "1")
    repository.git("config", "extensions.partialClone", "origin")
    repository.git("update-index", "--split-index")
    write_files(repository.folder, {"fees.py": fee(rate=3)})
    vault = open_folder(repository.folder)
    assert "Add fees" in subjects(vault)
    assert "late_fee" in vault.text("code_review")


def test_a_sha_256_repository_gives_a_partial_answer_that_says_so(repository, open_folder, tmp_path):
    repository.git("init", "-q", "--object-format=sha256", tmp_path / "long")
    long = ScratchRepository(tmp_path / "long")
    long.commit({"fees.py": fee()})
    assert_is_unread(open_folder(long.folder), "SHA-256")


def test_so_does_one_with_a_reftable(repository, open_folder):
    repository.commit({"fees.py": fee()})
    repository.git("config", "extensions.refStorage", "reftable")  # Only git 2.45 and later can make a real one.
    write_files(repository.folder, {".git/HEAD": "ref: refs/heads/.invalid\n"})
    assert_is_unread(open_folder(repository.folder), "reftable")


def test_the_first_commit_loses_its_subject_only_where_it_touched_a_forgotten_file(repository, open_folder, tmp_path):
    repository.commit({"fees.py": fee(), "hr/pay.md": "# Pay\n"}, "Add fees and pay")
    other = ScratchRepository(tmp_path / "other")
    other.commit({"fees.py": fee()}, "Add fees")
    vault, unrelated = open_folder(repository.folder), open_folder(other.folder)
    assert subjects(vault) == ["Add fees and pay"]
    vault.call("forget", path=str(vault.folder / "hr"))
    assert subjects(vault) == [None]
    unrelated.catch_up()
    assert subjects(unrelated) == ["Add fees"]
    other.commit({"fees.py": fee(rate=9)}, "Raise fees")
    other.git("clone", "-q", "--depth", 1, other.folder.as_uri(), tmp_path / "shallow")
    assert subjects(open_folder(tmp_path / "shallow")) == ["Raise fees"]


def test_a_shallow_clone_loses_its_first_subject_once_any_of_its_files_is_forgotten(repository, open_folder, tmp_path):
    repository.commit({"fees.py": fee(), "pay.md": "# Pay\n"}, "Start")
    repository.commit({"pay.md": None}, "Stop tracking the pay of Ann")
    repository.git("clone", "-q", "--depth", 1, repository.folder.as_uri(), tmp_path / "shallow")
    (tmp_path / "shallow/pay.md").write_text("# Pay\n")
    vault = open_folder(tmp_path / "shallow")
    assert subjects(vault) == ["Stop tracking the pay of Ann"]
    vault.call("forget", path=str(vault.folder / "pay.md"))
    assert subjects(vault) == [None]
