"""What a vault holds, what it left out, and what is still to do."""

from msgspec import Struct

from muniment.core.access.tokens import Tokens
from muniment.core.context import Context, Grant, IndexState
from muniment.core.memory.health import memory_warnings
from muniment.core.registry import Arguments, operation
from muniment.core.vaults.summary import Summary, summarise


class Status(Struct):
    folder: str
    index: IndexState
    watching: bool
    summary: Summary
    tokens: int
    warnings: list[str]


@operation("status", grant=Grant.SETTINGS)
def status(context: Context, _: Arguments) -> Status:
    """The state of the index, the files that were skipped and why, and anything that needs the owner."""
    vault = context.vault
    tokens = len(context.home.part(Tokens).of_vault(vault.id))
    warnings = [] if tokens else ["This vault has no token, so agents are refused. Run `muniment token create NAME`."]
    warnings += memory_warnings(context)
    warnings += vault.indexer.warnings
    return Status(
        str(vault.folder), context.index_state(), vault.indexer.is_watching, summarise(vault), tokens, warnings
    )
