"""Suggest names of symbols that are spelled nearly like one that was not found."""

from muniment.engine.context import Context
from muniment.features.code.find import name_parts
from muniment.features.code.nodes import visible
from muniment.features.code.spellings import spellings

MAX_SUGGESTIONS = 5
_MAX_NAME = 200


def near_names(context: Context, name: str) -> list[str]:
    """Qualified names, nearest first. For a wrong qualifier, these are the right ones."""
    parts = name_parts(name)
    if not parts or len(parts[-1]) > _MAX_NAME:
        return []
    suggestions: dict[str, None] = {}
    for spelling in spellings(context.snapshot).near(parts[-1])[: 2 * MAX_SUGGESTIONS]:
        nodes = visible(context, context.vault.store.symbols.named(spelling))
        nodes.sort(key=lambda node: (node.is_in_tests, node.uri))
        suggestions |= dict.fromkeys(node.symbol.qualified_name for node in nodes[:2] if node.symbol)
        if len(suggestions) >= MAX_SUGGESTIONS:
            break
    return list(suggestions)[:MAX_SUGGESTIONS]
