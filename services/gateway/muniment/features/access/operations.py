"""Create, list, change and revoke a vault's tokens."""

from typing import Literal

from msgspec import Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import AgentName, Arguments, operation
from muniment.features.access.changes import require_confirmed, widening
from muniment.features.access.exclusions import require_folders
from muniment.features.access.tokens import Tokens, changed
from muniment.graph.home_store import TokenRecord
from muniment.shared.private_files import write_private

_FIRST_TOKEN = "default"


class NewToken(Arguments):
    name: AgentName
    grants: list[Literal["propose", "board"]] = []
    excluded_folders: list[str] = []
    sees_memory: bool = True


class Named(Arguments):
    name: str


class TokenChange(Named):
    """What is left out stays as it was."""

    grants: list[Literal["propose", "board"]] | None = None
    excluded_folders: list[str] | None = None
    sees_memory: bool | None = None
    confirmed: bool = False
    """Whether the person has agreed to wider access."""


class CreatedToken(Struct):
    token: str


class TokenFile(Struct):
    file: str | None


@operation("token_create", grant=Grant.SETTINGS)
def create_token(context: Context, new: NewToken) -> CreatedToken:
    """Make a token for this vault. It is shown this once."""
    require_folders(context.vault, new.excluded_folders)
    tokens = context.home.service(Tokens)
    return CreatedToken(tokens.create(context.vault.id, new.name, new.grants, new.excluded_folders, new.sees_memory))


@operation("token_list", grant=Grant.SETTINGS)
def list_tokens(context: Context, _: Arguments) -> list[TokenRecord]:
    """This vault's tokens and their grants."""
    return context.home.service(Tokens).of_vault(context.vault.id)


@operation("token_change", grant=Grant.SETTINGS)
def change_token(context: Context, change: TokenChange) -> TokenRecord:
    """Set what a token may write and what it hides, with effect from its next request."""
    tokens = context.home.service(Tokens)
    old = tokens.named(context.vault.id, change.name)
    new = changed(old, change.grants, change.excluded_folders, change.sees_memory)
    require_folders(context.vault, [folder for folder in new.excluded_folders if folder not in old.excluded_folders])
    require_confirmed(widening(old.name, old, new), change.confirmed)
    tokens.amend(new)
    return new


@operation("token_revoke", grant=Grant.SETTINGS, is_destructive=True)
def revoke_token(context: Context, named: Named) -> None:
    """Revoke a token, with effect from its next request."""
    context.home.service(Tokens).revoke(context.vault.id, named.name)


@operation("token_first", grant=Grant.OWNER)
def first_token(context: Context, _: Arguments) -> TokenFile:
    """Give a vault that has no token a read-only one, in an owner-only file, and name that file while it works."""
    tokens, vault = context.home.service(Tokens), context.vault.id
    file = context.home.paths.tokens / f"{vault}-{_FIRST_TOKEN}"
    # The file outlives a revocation, so that a vault whose tokens were all revoked stays shut.
    if not tokens.of_vault(vault) and not file.exists():
        write_private(file, tokens.create(vault, _FIRST_TOKEN).encode())
    return TokenFile(str(file) if file.exists() and tokens.check(file.read_text().strip()) else None)
