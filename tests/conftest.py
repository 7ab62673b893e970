from contextlib import ExitStack, closing

import pytest

from tests.support.vaults import ScratchHome, ScratchVault


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """One home for a whole test run, whose engine stays up."""
    home = ScratchHome(tmp_path_factory.mktemp("home"), debug=True)
    with home.connect():
        yield home


@pytest.fixture
def own_home(tmp_path_factory):
    """A home for a test that changes what vaults share, or that needs the engine to start and stop."""
    return ScratchHome(tmp_path_factory.mktemp("home"), debug=True)


def _vault_maker(shared_home, tmp_path_factory):
    with ExitStack() as held:

        def make(files, home=shared_home, **use):
            vault = held.enter_context(closing(ScratchVault(home, tmp_path_factory.mktemp("vault"), files, **use)))
            vault.catch_up()
            return vault

        yield make


@pytest.fixture
def make_vault(home, tmp_path_factory):
    """`make_vault({"a.py": "..."})` gives an indexed vault."""
    yield from _vault_maker(home, tmp_path_factory)


@pytest.fixture(scope="module")
def make_module_vault(home, tmp_path_factory):
    """The same, for a vault that a module's tests share."""
    yield from _vault_maker(home, tmp_path_factory)
