"""Where Python finds a module. A space is a module's path without its suffix, so a stub shares its module's."""

import posixpath
import sys
from collections.abc import Iterator, Sequence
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
    iteration_members = ("__iter__", "__next__")
    wrapper_types = ("Awaitable", "Future", "Task")
    is_dynamic = True

    def space(self, place: Place, namespace: str) -> str:
        return f"{place.source}/{place.path.rpartition('.')[0]}".removesuffix("/__init__")

    def parent(self, space: str) -> tuple[str, str] | None:
        parent, _, name = space.rpartition("/")
        return (parent, name) if parent else None

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        folders = _folders_above(place)
        if path == CONFTEST:
            spaces = (f"{folder}/conftest" for folder in folders)
            return [space for space in spaces if project.files_in(space) not in ([], [place])]
        if not path:
            return [self.space(place, "")]
        names = path.lstrip(".")
        relative = names.replace(".", "/")
        if level := len(path) - len(names):
            return [posixpath.join(folders[level - 1], relative).rstrip("/")] if level <= len(folders) else ()
        top = names.partition(".")[0]
        # A script's own folder comes before the standard library, but a module in a package does not.
        if top in sys.stdlib_module_names and (
            project.files_in(folders[0]) or not project.files_in(f"{folders[0]}/{top}")
        ):
            return ()
        own = self.space(place, "")
        roots = list(dict.fromkeys(_roots(place, folders, project)))
        for root in roots:
            if (space := f"{root}/{relative}") != own and project.files_in(space):
                return [space]
        # A folder without `__init__.py` is a package too, and may be spread over several roots.
        spread = [space for root in roots if (space := f"{root}/{relative}") != own and project.has_space(space)]
        return spread or _installed(top, relative, project)


def _folders_above(place: Place) -> list[str]:
    parts = [place.source, *place.path.split("/")[:-1]]
    return ["/".join(parts[:depth]) for depth in range(len(parts), 0, -1)]


def _roots(place: Place, folders: list[str], project: Project) -> Iterator[str]:
    """The folders that are likely to be on the import path, nearest first."""
    for folder in folders:
        if not project.files_in(folder) or folder == place.source:
            yield folder
            yield f"{folder}/src"
    for manifest in project.manifests_above(place, "pyproject.toml"):
        folder = posixpath.dirname(f"{place.source}/{manifest.place.path}")
        yield from (posixpath.normpath(f"{folder}/{root}") for root in manifest.settings.get("roots", ()))
    # A test runner may put a folder on the path although it is a package.
    yield from (folder for folder in folders if folder.endswith(("/tests", "/test")))


def _installed(top: str, relative: str, project: Project) -> list[str]:
    """The module in the one top-level package of this name elsewhere in the vault, which is presumably installed."""
    roots = []
    for source, path in project.files_named("__init__.py"):
        root, _, name = posixpath.dirname(f"{source}/{path}").rpartition("/")
        if name == top and root and not project.files_in(root):
            roots.append(root)
    return [f"{roots[0]}/{relative}"] if len(roots) == 1 else []


RULES = PythonRules()
