import pytest

from tests.support.boards import SHOP, agreed_shop, with_git
from tests.support.vaults import ScratchHome

NOTES = {
    "docs/billing.md": "---\ntags: [money]\n---\n# Billing\n\n`total` adds up an invoice. See [[mail]].\n",
    "docs/mail.md": "# Mail\n\n`send` posts a reminder.\n",
}


@pytest.fixture(scope="package")
def rough_home(tmp_path_factory):
    """A home whose memory these tests may fill with anything."""
    home = ScratchHome(tmp_path_factory.mktemp("rough"), proposals_per_hour=10**6)
    with home.connect():
        yield home


@pytest.fixture(scope="module")
def shop(rough_home, make_module_vault):
    """Code, notes, git history and an agreed board."""
    return agreed_shop(with_git(make_module_vault(SHOP | NOTES, home=rough_home, serve=True, history=True)))
