"""Read from `package.json`, `tsconfig.json` and Deno's files what decides the meaning of an import."""

import json
from collections.abc import Iterator
from typing import Any

from muniment.shared import jsonc

_AUTO_IMPORTERS = ("nuxt", "unplugin-auto-import", "unplugin-vue-components")
_CROSS_PLATFORM = ("react-native", "expo", "@nativescript/core")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings", "svelte")


def read_package(text: str) -> dict[str, Any]:
    """`exports` and `imports` become tables from a pattern to the paths that it may stand for, under any condition."""
    document = json.loads(text)
    entries = _exports(document)
    entries["."] = [*entries.get(".", ()), *_strings([document.get(field) for field in _ENTRY_FIELDS])]
    dependencies = {*document.get("dependencies", ()), *document.get("devDependencies", ())}
    return {
        "auto_imports": not dependencies.isdisjoint(_AUTO_IMPORTERS),
        "has_platforms": not dependencies.union(document.get("peerDependencies", ())).isdisjoint(_CROSS_PLATFORM),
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
    for folder in ("baseUrl", "rootDir", "outDir", "declarationDir"):
        if isinstance(options.get(folder), str):
            settings[folder] = options[folder]
    if "moduleSuffixes" in options:
        settings["moduleSuffixes"] = list(_strings(options["moduleSuffixes"]))
    if "include" in document:
        settings["include"] = list(_strings(document["include"]))
    if "paths" in options:
        settings["paths"] = _table(options["paths"])
    return settings


def read_import_map(text: str) -> dict[str, Any]:
    """An import map, or a `deno.json`, which may hold one or name one. `scopes` has `imports` under `./`."""
    document = jsonc.parse(text)
    scopes = {"./": document.get("imports", {}), **document.get("scopes", {})}
    return {
        "name": next(_strings(document.get("name")), None),
        "exports": _exports(document),
        "importMap": next(_strings(document.get("importMap")), None),
        "scopes": {scope: _with_prefixes_as_patterns(_table(imports)) for scope, imports in scopes.items()},
    }


def _with_prefixes_as_patterns(table: dict[str, list[str]]) -> dict[str, list[str]]:
    def pattern(path: str) -> str:
        return f"{path}*" if path.endswith("/") else path

    return {pattern(name): list(map(pattern, paths)) for name, paths in table.items()}


def _exports(document: dict[str, Any]) -> dict[str, list[str]]:
    exports = document.get("exports")
    has_subpaths = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    return _table(exports if has_subpaths else {".": exports})


def _table(patterns: dict[str, Any] | None) -> dict[str, list[str]]:
    return {pattern: list(dict.fromkeys(_strings(paths))) for pattern, paths in (patterns or {}).items()}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
