"""A small shop in a git repository, with a board over it."""

from tests.support.repositories import ScratchRepository

SHOP = {
    "web/views.py": "from billing.invoices import total\n\ndef checkout():\n    return total()\n",
    "billing/invoices.py": "def total():\n    return 1\n",
    "mail/send.py": "def send():\n    pass\n",
}
USES_MAIL = {"billing/remind.py": "from mail.send import send\n\ndef remind():\n    send()\n"}


def with_git(vault, folder=None):
    """Commit the vault's files, and give it a `git` method."""
    repository = ScratchRepository(folder or vault.folder)
    repository.git("config", "user.name", "Test")
    repository.git("config", "user.email", "test@example.invalid")
    repository.commit({})
    vault.git = repository.git
    return vault


def propose(vault, name, **values):
    return vault.call("create_proposed_scope", name=name, **values)["scope"]["id"]


def build(vault, name, **values):
    return vault.call("set_scope_status", id=propose(vault, name, **values), status="built")["scope"]["id"]


def connect(vault, origin, target, **values):
    return vault.call("create_connection", **{"from": origin, "to": target}, **values)["connection"]["id"]


def agreed_shop(vault):
    """Web, billing and mail are built, and the board is agreed. Web's connection to billing is `vault.link`."""
    for name in "web", "billing", "mail":
        build(vault, name, path=name)
    vault.link = connect(vault, "web", "billing", status="built")
    vault.call("commit_agreement", message="Draw the map")
    return vault


def edit(vault, files):
    vault.write(files)
    vault.catch_up()


def findings(vault, name):
    """One list of `get_map`, as kinds with their paths."""
    whole = vault.call("get_map")
    assert name == "errors" or whole["recovery"][name] == len(whole[name])
    return [(finding["kind"], *finding["paths"]) for finding in whole[name]]
