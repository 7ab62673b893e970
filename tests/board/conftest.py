import pytest

from tests.support.boards import SHOP, agreed_shop, with_git


@pytest.fixture
def shop(make_vault):
    return agreed_shop(with_git(make_vault(SHOP)))


@pytest.fixture
def blank(make_vault):
    """The shop's code, with no board and no git."""
    return make_vault(SHOP)
