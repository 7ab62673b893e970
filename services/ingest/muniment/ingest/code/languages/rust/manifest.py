"""Read from `Cargo.toml` where a package's crates start, and what it calls its dependencies."""

import tomllib
from typing import Any

_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
_TARGETS = ("bin", "test", "bench", "example")


def read_cargo_toml(text: str) -> dict[str, Any]:
    document = tomllib.loads(text)
    package, library = document.get("package", {}), document.get("lib", {})
    tables = [
        holder.get(kind, {}) for holder in (document, *document.get("target", {}).values()) for kind in _DEPENDENCIES
    ]
    settings = {
        "library": str(library.get("path", "src/lib.rs")),
        "library_name": str(library.get("name", package.get("name", ""))).replace("-", "_"),
        "roots": [str(target["path"]) for kind in _TARGETS for target in document.get(kind, ()) if "path" in target],
        "dependencies": {name: each for table in tables for name, each in _dependencies(table).items()},
        "shared_dependencies": _dependencies(document.get("workspace", {}).get("dependencies", {})),
    }
    return settings | {"name": str(package["name"])} if "name" in package else settings


def _dependencies(table: dict[str, Any]) -> dict[str, dict[str, str]]:
    """By the name that code uses: the package's real name, and its folder if it has one."""
    details = {name: each if isinstance(each, dict) else {} for name, each in table.items()}
    return {
        name.replace("-", "_"): {"package": str(each.get("package", name)), "path": str(each.get("path", ""))}
        for name, each in details.items()
    }
