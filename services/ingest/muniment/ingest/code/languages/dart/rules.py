"""Every Dart file is a space. A library passes on the names of its parts, and a part sees all that its library does."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.linking.paths import beside
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place

NAMED_LIBRARY = "library "
"""Followed by a name: the namespace in which `library a.b;` leaves a mark for `part of a.b;` to find."""


class DartRules(Rules):
    """A part's namespace is what it says that it is part of."""

    family = "dart"
    prelude = Path(__file__).with_name("prelude.dart.txt")
    separator = ""
    root_type = "Object"
    call_member = "call"
    index_member = "[]"
    wrapper_types = ("Future", "FutureOr")
    has_extensions = True
    separates_types = True

    def space(self, place: Place, namespace: str) -> str:
        return namespace if namespace.startswith(NAMED_LIBRARY) else f"{place.source}/{place.path}"

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        """A path may list several libraries. An empty one is the file itself."""
        files = (_file_at(uri, place, project) if uri else place for uri in path.split(","))
        return [self.space(file, "") for file in files if file]

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        if not namespace:
            return ()
        if namespace.endswith(".dart"):
            library = _file_at(namespace, place, project)
        else:
            library = _nearest(project.files_in(NAMED_LIBRARY + namespace), place)
        return [self.space(library, ""), file_space(library)] if library else ()


def _file_at(uri: str, place: Place, project: Project) -> Place | None:
    scheme, colon, path = uri.partition(":")
    if not colon:
        return beside(place, uri)
    if scheme != "package":
        return None
    name, _, path = path.partition("/")
    manifest = _nearest([each.place for each in project.packages(name)], place)
    return manifest and beside(manifest, f"lib/{path}")


def _nearest(files: list[Place], place: Place) -> Place | None:
    def shared(file: Place) -> tuple[bool, int]:
        return file.source == place.source, len(posixpath.commonpath([file.path, place.path]))

    return max(files, key=shared, default=None)


RULES = DartRules()
