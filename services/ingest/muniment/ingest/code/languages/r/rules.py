"""The R files of a folder see each other, as those of a package do, and they see the package that they lie in."""

import posixpath
import re
from collections.abc import Sequence

from muniment.ingest.code.linking.paths import file_at
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place

FILE = "file:"
"""Starts the path of a file that is sourced."""
NAMES_OF = "names:"
"""Starts the same path, to mean the space that holds the file's names. Any other path is a package's name."""

_TEST_FILE = re.compile(r"(^|/)testthat/test[^/]*$")


def _folder_space(place: Place) -> str:
    return posixpath.dirname(f"{place.source}/{place.path}")


class RRules(Rules):
    family = "r"
    separator = ""
    constructor = "initialize"
    is_dynamic = True

    def space(self, place: Place, namespace: str) -> str:
        """Each file of tests runs in an environment of its own."""
        return file_space(place) if _TEST_FILE.search(place.path) else _folder_space(place)

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        folders = [place.source, *place.path.split("/")[:-1]]
        packages = ("/".join([*folders[:depth], "R"]) for depth in range(len(folders), 0, -1))
        return [_folder_space(place), *packages]

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        if not path.startswith((FILE, NAMES_OF)):
            return [f"{_folder_space(package.place)}/R" for package in project.packages(path)[:1]]
        file = file_at(path.partition(":")[2], place, project)
        return () if file is None else (file_space(file) if path.startswith(FILE) else self.space(file, ""),)


RULES = RRules()
