"""However the files came to be as they are, the graph is that of a clean build."""

import random

import pytest

from tests.support.projects import change_at_random, clean_graph_of, graph_of, random_files
from tests.support.repositories import ScratchRepository
from tests.support.seeds import IS_THOROUGH, seeds
from tests.support.vaults import eventually

STEPS = 60 if IS_THOROUGH else 16


def take_a_step(rng, repository):
    if rng.random() < 0.15:
        repository.commit({})
        branch = rng.choice(["main", "one", "two"])
        repository.git("switch", *([] if repository.git("branch", "--list", branch) else ["-c"]), branch)
    else:
        for _ in range(rng.randint(1, 3)):
            change_at_random(rng, repository.folder)


@pytest.mark.parametrize("seed", seeds(2, 20))
def test_any_history_leaves_the_graph_of_a_clean_build(home, make_vault, seed):
    rng = random.Random(seed)
    vault = make_vault(random_files(rng, 60))
    repository = ScratchRepository(vault.folder)
    for _ in range(STEPS):
        take_a_step(rng, repository)
        assert vault.catch_up()["unlinked"] == []
        vault.call("verify")  # It links every file afresh, and compares.
    assert graph_of(vault) == clean_graph_of(vault.folder, home)


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_the_watcher_alone_keeps_up_with_any_history(home, make_vault, seed):
    rng = random.Random(f"watched {seed}")
    vault = make_vault(random_files(rng, 60), serve=True)
    repository = ScratchRepository(vault.folder)
    for _ in range(STEPS // 8):
        for _ in range(8):
            take_a_step(rng, repository)
        clean = clean_graph_of(vault.folder, home)
        eventually(lambda: graph_of(vault) == clean)  # noqa: B023
