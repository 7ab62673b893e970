"""How an answer spells what it takes from the vault, so that none of it can pass for the answer's own words."""

import json
from collections.abc import Sequence

from muniment.features.code.nodes import Node
from muniment.shared.terminal import one_line

GUESS = " (a guess)"
_LONGEST_NAME = 160


def code(name: str) -> str:
    return f"`{one_line(_shortened(name, _LONGEST_NAME)).replace('`', chr(39))}`"


def quoted(text: str, limit: int = _LONGEST_NAME) -> str:
    return one_line(json.dumps(_shortened(" ".join(text.split()), limit), ensure_ascii=False))


def name_of(node: Node) -> str:
    return code(node.symbol.qualified_name if node.symbol else node.file.place.path)


def located(node: Node, line: int = 0) -> str:
    """A name, and the line at which it is defined or, if one is given, at which it does something."""
    line = line or (node.symbol.start if node.symbol else 0)
    place = code(node.file.place.path + (f":{line}" if line else ""))
    return f"{name_of(node)} {place}" if node.symbol else place


def listed(items: Sequence[str], total: int | None = None) -> str:
    more = (total or 0) - len(items)
    return ", ".join(items) + (f" and {more:,} more" if more > 0 else "")


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
