"""Change one table of a TOML file, keeping its comments, its order and its line ends."""

import re
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table

from muniment.gateway.clients.catalog import Entry, Key, table_at


def put(text: str, path: Key, entry: Entry) -> str:
    *key, name = path
    if name in (table_at(tomlkit.parse(text), tuple(key)) or {}):
        text = remove(text, path)
    document = tomlkit.parse(text)
    values = {field: _inline(value) if isinstance(value, dict) else value for field, value in entry.items()}
    if isinstance(parent := table_at(document, tuple(key)), InlineTable):
        parent[name] = _inline(values)
        return tomlkit.dumps(document)
    # At the very end, a new table can take no key from another.
    table = ("\n" if text else "") + f"[{'.'.join(path)}]\n{tomlkit.dumps(values)}"
    return text + (table.replace("\n", "\r\n") if "\r\n" in text else table)


def remove(text: str, path: Key) -> str:
    """A comment above the next table counts as the end of this one. So the keys go, then the headers, and no more."""
    document = tomlkit.parse(text)
    parent: Any = reduce(getitem, path[:-1], document)
    if isinstance(parent[path[-1]], Table):
        _clear(parent[path[-1]])
    else:
        del parent[path[-1]]
    name = r"\s*\.\s*".join(f"""["']?{re.escape(part)}["']?""" for part in path)
    return re.sub(rf"(?m)(?:^\r?\n)?^[ \t]*\[\s*{name}\s*(?:\.[^\]\n]+)?\].*\n?", "", tomlkit.dumps(document))


def _clear(table: Table) -> None:
    for name in list(table):
        if isinstance(value := table[name], Table):
            _clear(value)
        else:
            del table[name]


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update({name: _inline(value) if isinstance(value, dict) else value for name, value in values.items()})
    return table
