"""Nothing replaces or widens access unasked, and what fails or only shows changes nothing."""

import pytest

from muniment.shared.errors import BadInput, Unavailable, Unconfirmed
from tests.connect.configs import CONFIGS
from tests.support.terminal import at_terminal
from tests.support.vaults import free_port

CURSOR = CONFIGS["cursor"][0]
LIMITS = {"excluded_folders": ["private/"], "sees_memory": False}


def connect(owner, vault=None, **options):
    options = {"client": "cursor", "port": owner.vault.port, "environment": owner.home.environment} | options
    return (vault or owner.vault).call("client_connect", **options)


def cursor_in(owner, vault):
    clients = vault.call("client_list", environment=owner.home.environment)["clients"]
    return next(each for each in clients if each["client"] == "cursor")


def test_one_vault_neither_shows_nor_takes_another_s_connection_unasked(owner, make_vault):
    other = make_vault({"b.py": ""})
    connect(owner)
    before = owner.read(CURSOR), owner.vault.call("token_list")
    with pytest.raises(Unconfirmed, match=f"Cursor is connected to {owner.vault.folder}"):
        connect(owner, other)
    assert "YOUR-TOKEN" in connect(owner, other, dry_run=True)["block"]
    assert other.call("token_list") == []

    connect(owner, other, by_hand=True)
    assert cursor_in(owner, other).items() >= {"is_connected": False, "other_vaults": [str(owner.vault.folder)]}.items()
    connect(owner)
    assert len(other.call("token_list")) == 1  # It may be in use in a project's own config.
    other.call("client_disconnect", client="cursor", environment=owner.home.environment)
    assert other.call("token_list") == []
    assert (owner.read(CURSOR), owner.vault.call("token_list")) == before

    at_terminal(owner.home, ["connect", "cursor", "--read-only"], ("will lose that vault", "y"), cwd=other.folder)
    assert cursor_in(owner, other)["is_connected"] and owner.vault.call("token_list") == []


def test_an_entry_that_was_written_by_hand_is_not_replaced_unasked(owner):
    owner.write({CURSOR: '{"mcpServers": {"muniment": {"command": "muniment", "args": ["mcp"]}}}'})
    with pytest.raises(Unconfirmed, match="not set up from here"):
        connect(owner)


def test_showing_the_block_or_failing_to_connect_leaves_tokens_as_they_were(owner):
    with pytest.raises(Unavailable):
        connect(owner, port=free_port())
    owner.write({CONFIGS["zed"][0]: "{", CONFIGS["gemini"][0]: '{"mcpServers": []}'})
    for client in "zed", "gemini":
        with pytest.raises(BadInput, match="Nothing was changed"):
            connect(owner, client=client)
    assert owner.vault.call("token_list") == []

    connect(owner, grants=["propose"], **LIMITS)
    before = owner.vault.call("token_list")
    with pytest.raises(BadInput, match="never changes"):
        connect(owner, by_hand=True, grants=["board"], confirmed=True)
    with pytest.raises(Unconfirmed, match="edit the board"):
        connect(owner, grants=["board"])
    with pytest.raises(Unavailable):
        connect(owner, port=free_port(), grants=["board"], sees_memory=True, confirmed=True)
    assert owner.vault.call("token_list") == before


def test_the_next_token_keeps_the_limits_of_a_revoked_one_but_not_its_grants(owner):
    connect(owner, grants=["board"], **LIMITS)
    owner.vault.call("token_revoke", name="cursor")
    kept = [file.read_bytes() for file in owner.vault.home.paths.tokens.glob("revoked/*")]
    assert kept and b"private" not in b"".join(kept)
    with pytest.raises(Unconfirmed, match="read private/; read approved memory"):
        connect(owner, excluded_folders=[], sees_memory=True)
    with pytest.raises(Unavailable):
        connect(owner, port=free_port(), excluded_folders=[], confirmed=True)
    assert connect(owner).items() >= (LIMITS | {"grants": []}).items()
    owner.call("client_disconnect", client="cursor")
    assert connect(owner).items() >= LIMITS.items()


def test_a_token_is_narrowed_at_once_and_widened_only_after_a_yes(owner):
    owner.vault.call("token_create", name="editor", grants=["board"])
    owner.run("token", "limit", "editor", "--exclude", "private", "--no-memory")
    assert "read private/" in owner.run("token", "limit", "editor", input="n\n", check=False).stderr
    assert owner.vault.call("token_change", name="editor", grants=[]).items() >= (LIMITS | {"grants": []}).items()
    owner.run("token", "limit", "editor", "--no-memory", input="y\n")
    assert owner.vault.call("token_list")[0]["excluded_folders"] == []
