"""Import every module that declares operations. A door takes the registry from here, so that it is complete.

Such a module lies in a subpackage of `features` or `gateway`, and its name ends in `operations`.
"""

from importlib import import_module
from pathlib import Path

from muniment import features, gateway
from muniment.engine.registry import invoke, operations

__all__ = ["invoke", "operations"]

for _package in features, gateway:
    for _file in sorted(Path(_package.__path__[0]).glob("*/*operations.py")):
        import_module(f"{_package.__name__}.{_file.parent.name}.{_file.stem}")
