"""Read from `pyproject.toml` where its packages lie."""

import tomllib
from typing import Any

_ROOT_SETTINGS = (
    "tool.setuptools.packages.find.where",
    "tool.hatch.build.dev-mode-dirs",
    "tool.hatch.build.targets.wheel.dev-mode-dirs",
    "tool.hatch.build.targets.wheel.sources",
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "tool.pdm.build.package-dir",
    "tool.maturin.python-source",
    "tool.uv.build-backend.module-root",
)


def read_pyproject(text: str) -> dict[str, Any]:
    document = tomllib.loads(text)
    roots = [root for path in _ROOT_SETTINGS for root in _listed(document, path)]
    roots += [folders.get("") for folders in _listed(document, "tool.setuptools.package-dir")]
    roots += [package.get("from") for package in _listed(document, "tool.poetry.packages")]
    roots += [path.rpartition("/")[0] for path in _listed(document, "tool.hatch.build.targets.wheel.packages")]
    return {"roots": list(dict.fromkeys(root for root in roots if isinstance(root, str)))}


def _listed(document: dict[str, Any], path: str) -> list[Any]:
    value: Any = document
    for key in path.split("."):
        value = value.get(key, {})
    return value if isinstance(value, list) else [value] if value else []
