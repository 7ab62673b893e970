"""Where Go finds a package. A space is a folder; its external tests have a space of their own."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from muniment.ingest.code.languages.go.builds import is_for_other_platform
from muniment.ingest.code.linking.rules import Project, Rules
from muniment.shared.links import Place

PACKAGE_NAME = "#name"
"""A namespace beside each package, and a suffix of its import path. It holds only the package's own name."""


class GoRules(Rules):
    family = "go"
    prelude = Path(__file__).with_name("prelude.go.txt")
    separator = ""
    call_member = "<call>"
    has_extensions = True
    overrides_inherited = False
    implements_implicitly = True

    def is_variant(self, place: Place) -> bool:
        return is_for_other_platform(place.path)

    def space(self, place: Place, namespace: str) -> str:
        folder = _folder(place)
        if namespace == PACKAGE_NAME:
            return folder + PACKAGE_NAME
        # A generator may lie beside the package that it writes, as a program that no build includes.
        return f"{folder}#{namespace}" if namespace == "main" or namespace.endswith("_test") else folder

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        package = path.removesuffix(PACKAGE_NAME)
        folders = project.remember(_find_package, package, Place(place.source, posixpath.dirname(place.path)))
        return [folder + path[len(package) :] for folder in folders]


def _folder(place: Place) -> str:
    return posixpath.dirname(f"{place.source}/{place.path}")


def _find_package(project: Project, path: str, folder: Place) -> Sequence[str]:
    place = Place(folder.source, posixpath.join(folder.path, "_"))
    candidates = map(posixpath.normpath, _candidates(project, path, place))
    return next(([candidate] for candidate in candidates if project.has_space(candidate)), [])


def _candidates(project: Project, path: str, place: Place) -> Iterator[str]:
    """The folders that an import path may mean, likeliest first."""
    if not path or path.startswith("."):
        yield f"{_folder(place)}/{path}"
        return
    modules = project.manifests_above(place, "go.mod")[:1]
    names = path.split("/")
    splits = [("/".join(names[:count]), "/".join(names[count:])) for count in range(len(names), 0, -1)]
    for prefix, rest in splits:
        for module in modules:
            if module.settings.get("name") == prefix:
                yield f"{_folder(module.place)}/{rest}"
            if replacement := module.settings.get("replacements", {}).get(prefix):
                yield f"{_folder(module.place)}/{replacement}/{rest}"
        # The other modules in the vault are taken to be one workspace, but none of them hides the standard library.
        if "." in names[0] or rest:
            yield from (f"{_folder(module.place)}/{rest}" for module in project.packages(prefix))
    for module in modules:
        yield f"{_folder(module.place)}/vendor/{path}"
        if module.settings.get("name") == "std":
            yield f"{_folder(module.place)}/{path}"
    if not modules:
        yield from (f"{place.source}/{parent}{path}" for parent in ("vendor/", "src/", ""))
        # Without a manifest, the vault is taken to be a repository that the first names of the path stand for.
        if "." in names[0]:
            yield from (f"{place.source}/{rest}" for _, rest in splits[:-1][::-1] if rest)


RULES = GoRules()
