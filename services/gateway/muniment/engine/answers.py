"""Keep answers within their size limit, with a cursor for the rest."""

from collections.abc import Iterable, Sequence
from typing import Annotated, TypeVar

import msgspec

from muniment.shared.errors import BadInput

Item = TypeVar("Item")
Cursor = Annotated[str, msgspec.Meta(description="From the previous answer, to continue.")]


def size_of(value: object) -> int:
    return len(msgspec.json.encode(value))


def fitting(items: Iterable[Item], budget: int) -> list[Item]:
    """The first items whose JSON fits the budget in bytes. No more than that is taken from a lazy iterable."""
    kept: list[Item] = []
    for item in items:
        budget -= size_of(item) + 1
        if budget < 0:
            break
        kept.append(item)
    return kept


def offset_of(cursor: str) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 12):
        raise BadInput("That cursor is not from an answer of this tool. Leave it out to start again.")
    return int(cursor or 0)


def page(items: Sequence[Item], cursor: str, budget: int) -> tuple[list[Item], str | None]:
    """One page, never empty before the end, and the cursor of the next if there is one."""
    start = offset_of(cursor)
    shown = fitting((items[n] for n in range(start, len(items))), budget) or list(items[start : start + 1])
    end = start + len(shown)
    return shown, str(end) if end < len(items) else None


def require_at_most(name: str, value: int, limit: int) -> None:
    if value > limit:
        raise BadInput(f"{name} may be at most {limit}.")


def line_span(start: int, end: int) -> str:
    return f"{start}-{end}"
