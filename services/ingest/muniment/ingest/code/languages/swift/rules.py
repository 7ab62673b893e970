"""All the files of a Swift module see each other. `Package.swift` says which folder is which module.

A file's space must follow from its path alone, so it is the folder that is likeliest to be a module, and a real module
is a list of such spaces. The files outside every package's targets, such as an Xcode project's, count as one module.
"""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.languages.c import rules as c
from muniment.ingest.code.linking.paths import beside
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place

_EVERY_FILE = "<every file>"
_LIKELY_MODULE = re.compile(r"(?:.*?/)??(?:Sources|Tests)/[^/]+/|(?:[^/]+/){0,2}")


class SwiftRules(Rules):
    family = "c"
    kin = "swift"
    prelude = Path(__file__).with_name("prelude.swift.txt")
    separator = ""
    root_type = "Any"
    call_member = "callAsFunction"
    index_member = "subscript"
    iteration_members = ("makeIterator", "next")
    has_overloads = True
    has_extensions = True
    separates_types = True
    checks_arguments = True
    audience = "swift"

    def implied_definitions(self, place: Place, namespace: str) -> Sequence[Definition]:
        return [Definition("", Form.ALIAS, namespace=_EVERY_FILE)]

    def space(self, place: Place, namespace: str) -> str:
        return namespace or f"{place.source}/{_likely_module(place).path}"

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        return project.remember(_imported, path, _folder(place))

    def implicit_module(self, name: str, place: Place, project: Project) -> Sequence[str]:
        """A module's own name qualifies its definitions."""
        return project.remember(_own_module, _folder(place)) if _own_target(project, place)[0] == name else ()

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return project.remember(_own_module, _folder(place))

    def auto_imports(self, name: str, place: Place, project: Project) -> Sequence[str]:
        """Objective-C's types, and whatever else a bridging header declares or includes."""
        types, everything = c.RULES.space(place, c.FOR_SWIFT), c.RULES.space(place, "")
        headers = project.remember(_bridged_headers, place.source)
        is_bridged = headers and any(file_space(file) in headers for file in project.files_defining(name))
        return (types, everything) if is_bridged else (types,)


def _bridged_headers(project: Project, source: str) -> Sequence[str]:
    headers = project.files_in(c.RULES.space(Place(source, ""), c.BRIDGING_HEADERS))
    seen = dict.fromkeys(map(file_space, headers))
    for header in headers:
        for path in project.includes_of(header):
            for space in c.RULES.resolve(path, header, project):
                if space not in seen:
                    seen[space] = None
                    headers += project.files_in(space)
    return list(seen)


def _likely_module(place: Place) -> Place:
    match = _LIKELY_MODULE.match(place.path)
    return Place(place.source, match[0] if match else "")


def _folder(place: Place) -> Place:
    """A stand-in for all the files of one folder."""
    return beside(place, "_")


def _targets(project: Project, place: Place) -> dict[str, str]:
    """The modules of the file's package, and their folders with a final slash."""
    return {
        name: beside(manifest.place, f"{folder}/_").path.removesuffix("_")
        for manifest in project.manifests_above(place, "Package.swift")[:1]
        for name, folder in manifest.settings.get("targets", {}).items()
    }


def _own_target(project: Project, place: Place) -> tuple[str, str]:
    around = (target for target in _targets(project, place).items() if place.path.startswith(target[1]))
    return max(around, key=lambda target: len(target[1]), default=("", ""))


def _own_module(project: Project, place: Place) -> Sequence[str]:
    name, folder = _own_target(project, place)
    spaces = project.remember(_spaces_of, name, Place(place.source, folder))
    own = RULES.space(place, "")
    return sorted(spaces, key=lambda space: -len(posixpath.commonprefix([space, own])))


def _spaces_of(project: Project, name: str, folder: Place) -> Sequence[str]:
    files = (file for file in _folders(project) if file.source == folder.source and file.path.startswith(folder.path))
    return sorted({RULES.space(file, "") for file in files if _own_target(project, file)[0] == name})


def _imported(project: Project, name: str, place: Place) -> Sequence[str]:
    if name in (targets := _targets(project, place)):
        return project.remember(_spaces_of, name, Place(place.source, targets[name]))
    return project.remember(_in_any_package, name)


def _in_any_package(project: Project, name: str) -> Sequence[str]:
    folders = _folders(project)
    declared = [file for file in folders if _own_target(project, file)[0] == name]
    by_convention = (file for file in folders if f"/Sources/{name}/" in f"/{file.path}")
    return sorted({RULES.space(file, "") for file in declared or by_convention})


def _folders(project: Project) -> list[Place]:
    return list(dict.fromkeys(map(_folder, project.files_in(_EVERY_FILE))))


RULES = SwiftRules()
