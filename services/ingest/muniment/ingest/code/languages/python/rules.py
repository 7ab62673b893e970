"""Where Python finds a module. A space is a module's path without its suffix, so a stub shares its module's."""

import posixpath
import sys
from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.linking.rules import Project, Rules
from muniment.shared.links import Place

CONFTEST = "<conftest>"
"""An import path that stands for every `conftest.py` above the file. The empty path is the file itself."""


class PythonRules(Rules):
    family = "python"
    prelude = Path(__file__).with_name("prelude.pyi.txt")
    constructor = "__init__"
    call_member = "__call__"
    index_member = "__getitem__"
    unwrap_member = "__get__"
    iteration_members = ("__iter__", "__next__")
    wrapper_types = ("Awaitable", "Future", "Task")
    is_dynamic = True

    def space(self, place: Place, namespace: str) -> str:
        stem, suffix = posixpath.splitext(place.path)
        # A notebook, or a script with no suffix, is often named after a module, and no import can reach it.
        if suffix.lower() in ("", ".ipynb"):
            return f"{place.source}/{stem}{suffix or '.script'}"
        return f"{place.source}/{stem}".removesuffix("/__init__")

    def parent(self, space: str) -> tuple[str, str] | None:
        parent, _, name = space.rpartition("/")
        return (parent, name) if parent else None

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        own = self.space(place, "")
        if not path:
            return [own]
        folder = f"{place.source}/{place.path}".rpartition("/")[0]
        if path == CONFTEST:
            return [space for space in project.remember(_conftests, folder) if space != own]
        names = path.lstrip(".")
        if level := len(path) - len(names):
            above = _folders_above(folder)
            return [f"{above[level - 1]}/{names.replace('.', '/')}".rstrip("/")] if level <= len(above) else ()
        # A script that is named after the library it imports does not mean itself, but a package does.
        spaces = project.remember(_absolute, names, place.source, folder)
        return [space for space in spaces if space != own or own == folder]


def _folders_above(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts), 0, -1)]


def _conftests(project: Project, folder: str) -> list[str]:
    return [space for above in _folders_above(folder) if project.files_in(space := f"{above}/conftest")]


def _absolute(project: Project, dotted: str, source: str, folder: str) -> Sequence[str]:
    top = dotted.partition(".")[0]
    roots = project.remember(_roots_with, top, source, folder)
    spaces = [f"{root}/{dotted.replace('.', '/')}" for root in roots]
    if len(spaces) < 2:
        return spaces
    # A folder without `__init__.py` is a package too, and may be spread over several roots.
    return [space for space in spaces if project.files_in(space)][:1] or spaces


def _roots_with(project: Project, top: str, source: str, folder: str) -> Sequence[str]:
    """The folders on the import path that have this top-level module."""
    if top in sys.stdlib_module_names:
        # A script's own folder comes before the standard library, but a package's folder does not.
        return [folder] if project.files_in(f"{folder}/{top}") and not project.files_in(folder) else []
    roots = [root for root in project.remember(_roots, source, folder) if project.has_space(f"{root}/{top}")]
    return roots or project.remember(_installed, top)


def _roots(project: Project, source: str, folder: str) -> list[str]:
    """The folders that are likely to be on the import path, nearest first."""
    folders = _folders_above(folder)
    plain = [above for above in folders if above == source or not project.files_in(above)]
    roots = [root for above in plain for root in (above, f"{above}/src")]
    inside = Place(source, f"{folder}/".removeprefix(f"{source}/"))
    for manifest in project.manifests_above(inside, "pyproject.toml"):
        home = posixpath.dirname(f"{source}/{manifest.place.path}")
        roots += [posixpath.normpath(f"{home}/{root}") for root in manifest.settings.get("roots", ())]
    # A test runner may put a folder on the path although it is a package.
    roots += [above for above in folders if above.endswith(("/tests", "/test"))]
    return list(dict.fromkeys(roots))


def _installed(project: Project, top: str) -> list[str]:
    """The one folder elsewhere in the vault with a top-level package of this name, which is presumably installed."""
    homes = (package.removesuffix(f"/{top}") for package in project.remember(_packages) if package.endswith(f"/{top}"))
    roots = [home for home in homes if not project.files_in(home)]
    return roots if len(roots) == 1 else []


def _packages(project: Project) -> list[str]:
    return [posixpath.dirname(f"{source}/{path}") for source, path in project.files_named("__init__.py")]


RULES = PythonRules()
