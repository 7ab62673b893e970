from contextlib import ExitStack, closing

import pytest

from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchVault


@pytest.fixture
def repository(tmp_path):
    return ScratchRepository(tmp_path / "project")


@pytest.fixture
def open_folder(home):
    """`open_folder(folder)` gives it as a vault, indexed and with its history read."""
    with ExitStack() as held:

        def open_one(folder, home=home, **use):
            vault = held.enter_context(closing(ScratchVault(home, folder, {}, history=True, **use)))
            vault.catch_up()
            return vault

        yield open_one
