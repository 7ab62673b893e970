"""Find the file that an import names by a path, for the rules of languages that import files."""

import posixpath
from collections.abc import Iterable

from muniment.ingest.code.linking.rules import Project
from muniment.shared.links import Place


def beside(file: Place, path: str) -> Place:
    """The place at this path from the file's folder."""
    return inside(Place(file.source, posixpath.dirname(file.path)), path)


def inside(folder: Place, path: str) -> Place:
    return Place(folder.source, posixpath.normpath(posixpath.join(folder.path, path)))


def files_ending_in(ending: str, importer: Place, project: Project) -> list[Place]:
    named = project.files_named(posixpath.basename(ending))
    return [place for place in named if place != importer and f"/{place.path}".endswith(f"/{ending}")]


def file_beside(path: str, importer: Place, project: Project) -> Place | None:
    """The file at this path from the importer's folder, if there is one."""
    exact = beside(importer, path)
    return exact if exact != importer and exact in project.files_named(posixpath.basename(exact.path)) else None


def nearest_file(endings: Iterable[str], importer: Place, project: Project) -> Place | None:
    """The file nearest to the importer whose path ends like this, for a search path that is set only at run time."""
    found = [place for ending in endings for place in files_ending_in(ending, importer, project)]

    def distance(place: Place) -> tuple[bool, int, int]:
        shared = posixpath.commonpath([place.path, importer.path])
        return place.source != importer.source, -len(shared), place.path.count("/")

    return min(found, key=distance, default=None)


def file_at(path: str, importer: Place, project: Project) -> Place | None:
    """The file at this path from the importer's folder, or else from some folder that is not known."""
    ending = "/".join(part for part in path.split("/") if part not in ("", ".", ".."))
    return file_beside(path.lstrip("/"), importer, project) or nearest_file([ending], importer, project)
