"""Change one table of a TOML file, keeping its comments, its order and its line ends."""

from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from muniment.core.clients.catalog import Entry, Key


def put(text: str, path: Key, entry: Entry) -> str:
    document = tomlkit.parse(text)
    parent: Any = document
    for name in path[:-1]:
        parent = parent.setdefault(name, tomlkit.table(is_super_table=True))
    if path[-1] in parent:
        return put(remove(text, path), path, entry)
    values = {name: _inline(value) if isinstance(value, dict) else value for name, value in entry.items()}
    parent[path[-1]] = _inline(values) if isinstance(parent, InlineTable) else values
    return _with_line_ends_of(text, tomlkit.dumps(document))


def remove(text: str, path: Key) -> str:
    document = tomlkit.parse(text)
    parent: Any = document
    for name in path[:-1]:
        parent = parent[name]
    # A comment above the next table counts as the end of this one, so the keys go first and the comments are kept.
    table = parent[path[-1]]
    for name in list(table):
        del table[name]
    lines = tomlkit.dumps(document).splitlines(keepends=True)
    header = next((at for at, line in enumerate(lines) if line.strip() == f"[{'.'.join(path)}]"), None)
    if header is None:
        del parent[path[-1]]
        return tomlkit.dumps(document)
    start = header - 1 if header and not lines[header - 1].strip() else header
    return "".join(lines[:start] + lines[header + 1 :])


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in original else text
