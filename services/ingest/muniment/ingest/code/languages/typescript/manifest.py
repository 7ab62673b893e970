"""Read from `package.json` and `tsconfig.json` what decides the meaning of an import."""

import json
from collections.abc import Iterator
from typing import Any

from muniment.shared import jsonc

_AUTO_IMPORTERS = ("nuxt", "unplugin-auto-import", "unplugin-vue-components")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings", "svelte")


def read_package(text: str) -> dict[str, Any]:
    """`exports` and `imports` become tables from a pattern to the paths that it may stand for, under any condition."""
    document = json.loads(text)
    exports = document.get("exports")
    if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
        exports = {".": exports}
    entries = _table(exports)
    entries["."] = [*entries.get(".", ()), *_strings([document.get(field) for field in _ENTRY_FIELDS])]
    dependencies = {*document.get("dependencies", ()), *document.get("devDependencies", ())}
    return {
        "auto_imports": not dependencies.isdisjoint(_AUTO_IMPORTERS),
        "name": next(_strings(document.get("name")), None),
        "exports": entries,
        "imports": _table(document.get("imports")),
    }


def read_tsconfig(text: str) -> dict[str, Any]:
    document = jsonc.parse(text)
    options = document.get("compilerOptions", {})
    settings: dict[str, Any] = {
        "extends": list(_strings(document.get("extends"))),
        "references": list(_strings(document.get("references"))),
    }
    if isinstance(options.get("baseUrl"), str):
        settings["baseUrl"] = options["baseUrl"]
    if "paths" in options:
        settings["paths"] = _table(options["paths"])
    return settings


def _table(patterns: dict[str, Any] | None) -> dict[str, list[str]]:
    return {pattern: list(dict.fromkeys(_strings(paths))) for pattern, paths in (patterns or {}).items()}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
