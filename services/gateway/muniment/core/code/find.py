"""Find symbols by name or id."""

from muniment.core.code.nodes import Node, nodes_with_ids, visible
from muniment.core.context import Context
from muniment.shared.errors import BadInput


def find_symbols(context: Context, name: str) -> list[Node]:
    """Symbols with this id, or bare or qualified name. Source comes before tests."""
    if name.startswith("sym://"):
        return list(nodes_with_ids(context, [context.home.keys.id(name)]).values())
    named = visible(context, context.vault.store.symbols.named(name.rpartition(".")[2]))
    found = [node for node in named if node.symbol and f".{node.symbol.qualified_name}".endswith(f".{name}")]
    return sorted(found, key=lambda node: (node.is_in_tests, node.uri))


def find_target(context: Context, target: str) -> Node | None:
    """The one symbol that an id or an unambiguous name stands for."""
    found = find_symbols(context, target)
    if len(found) > 1:
        choices = ", ".join(node.uri for node in found[:5])
        raise BadInput(f"{len(found)} symbols are named {target}. Pass the id of one, such as: {choices}")
    return found[0] if found else None
