"""Find symbols by name or id."""

import re

from muniment.engine.context import Context
from muniment.engine.naming import files_named, in_folder, plain_path
from muniment.features.code.entry_points import handlers_of, is_route
from muniment.features.code.nodes import Node, nodes_with_ids, visible
from muniment.shared.errors import BadInput
from muniment.shared.links import Place

_SEPARATORS = re.compile(r"->|[.:#/\\]+")
_MINOR_KINDS = ("var", "field", "property")
_CHOICES_SHOWN = 5


def name_parts(name: str) -> list[str]:
    """`Client.send()`, `Client::send` and `client.py:Client#send` all end in `Client` and `send`."""
    return [part for part in _SEPARATORS.split(name.strip().strip("`").removesuffix("()")) if part]


def find_symbols(context: Context, name: str) -> list[Node]:
    """Symbols with this id, or bare or qualified name. Source comes before tests."""
    if is_route(name) and (handlers := handlers_of(context, name)):
        return handlers
    if name.startswith("sym://"):
        return list(nodes_with_ids(context, [context.home.keys.id(name)]).values())
    symbols, parts = context.vault.store.symbols, name_parts(name)
    # In some languages a name may itself have a dot in it.
    found = visible(context, symbols.named(name))
    if not found and parts and parts != [name] and not is_folder_path(context, name):
        named = [node for count in (1, 2) for node in visible(context, symbols.named(".".join(parts[-count:])))]
        named = list({node.id: node for node in named}.values())
        found = [node for node in named if _qualified_parts(node)[-len(parts) :] == parts]
        found = found or [node for node in named if _lies_along(parts, node)]
    return sorted(found, key=rank_of)


def is_folder_path(context: Context, name: str) -> bool:
    """`backend/app` is a folder if one holds files, though its last word may also name a symbol there."""
    if "/" not in name or name.startswith("sym://") or not plain_path(name) or files_named(context, name):
        return False
    return any(map(in_folder(context, name), (file.place for file in context.files())))


def find_targets(context: Context, target: str) -> list[Node]:
    """What an id, a file's path or an unambiguous name stands for: one node, or the overloads of one function."""
    files = [Node(file.id, file, None) for file in files_named(context, target)[:1]]
    if files and "/" in target and not target.startswith("sym://"):
        return files
    found = find_symbols(context, target)
    if not found and is_folder_path(context, target):
        raise BadInput(f"{target} is a folder. Name a file or a symbol in it.")
    if not found:
        return files
    found = [node for node in found if not node.is_in_tests] or found
    first = found[0]
    # A constructor may be named after its class, and is part of it.
    same = {".".join(_qualified_parts(first)), ".".join([*_qualified_parts(first), first.name])}
    if any(node.file != first.file or ".".join(_qualified_parts(node)) not in same for node in found):
        choices = ", ".join(node.uri for node in found[:_CHOICES_SHOWN])
        raise BadInput(f"{len(found)} symbols are named {target}. Pass the id of one, such as: {choices}")
    return found


def find_target(context: Context, target: str) -> Node | None:
    return next(iter(find_targets(context, target)), None)


def _qualified_parts(node: Node) -> list[str]:
    return node.symbol.qualified_name.split(".") if node.symbol else []


def _lies_along(parts: list[str], node: Node) -> bool:
    """Whether the parts occur in this order in the symbol's path and name, as `django.urls.reverse` does."""
    remaining = iter([node.file.place.source, *name_parts(node.file.place.path), *_qualified_parts(node)])
    return all(part in remaining for part in parts)


def rank_of(node: Node) -> tuple[bool, bool, int, Place, int]:
    kind, start = (node.symbol.kind, node.symbol.start) if node.symbol else ("", 0)
    return node.is_in_tests, kind in _MINOR_KINDS, len(_qualified_parts(node)), node.file.place, start
