"""Say how a change would widen a token's access, so that the person is asked first."""

from collections.abc import Sequence

from muniment.graph.home_store import TokenRecord
from muniment.shared.errors import Unconfirmed

_ABILITIES = {"board": "edit the board and commit agreements", "propose": "propose facts"}


def widening(who: str, old: TokenRecord, new: TokenRecord) -> list[str]:
    """One sentence, or none if the new record allows nothing that the old one does not."""
    gains = [_ABILITIES[grant] for grant in new.grants if grant not in old.grants]
    gains += [f"read {folder}" for folder in old.excluded_folders if not folder.startswith(tuple(new.excluded_folders))]
    if new.sees_memory and not old.sees_memory:
        gains.append("read approved memory")
    return [f"{who} will also be able to: {'; '.join(gains)}."] if gains else []


def require_confirmed(consequences: Sequence[str], is_confirmed: bool) -> None:
    if consequences and not is_confirmed:
        raise Unconfirmed(" ".join(consequences))
