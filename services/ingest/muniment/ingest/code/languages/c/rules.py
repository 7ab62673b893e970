"""C, C++ and Objective-C link in one scope for each root, and an include means the nearest file that ends like it."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.linking.paths import file_beside, files_ending_in
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place

NAMESPACE = "::"
"""What an import path starts with if it names a namespace. Any other starts with the `"` or `<` of an include."""

FOR_SWIFT = "<for Swift>"
"""The namespace in which Objective-C's classes and protocols have the names that Swift knows them by."""
FOR_OBJECTIVE_C = "<for Objective-C>"
"""The space in which Swift's types have the names that Objective-C knows them by."""
BRIDGING_HEADERS = "<bridging headers>"
"""The namespace in which the headers leave a mark through which Swift sees C."""

_BRIDGING_HEADER = re.compile(r"(?i:bridg(ing|e)[-_]?header)\.h$|(^|/)Sources/[^/]+/include/.*\.h$")
_OTHER_PLATFORM = re.compile(
    r"(^|[/_.-])(win|win32|win64|windows|msvc|mingw|cygwin|darwin|macos|osx|(free|net|open)?bsd|solaris|sunos|aix"
    r"|os390|zos|ibmi|qnx|haiku|hurd|vms|os2|android|emscripten|wasi)[/_.-]",
    re.IGNORECASE,
)
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm", ".cu", ".hip")
_MAX_RIVALS = 4


class CRules(Rules):
    family = "c"
    prelude = Path(__file__).with_name("prelude.cpp.txt")
    call_member = "operator()"
    index_member = "operator[]"
    unwrap_member = "operator->"
    iteration_members = ("front",)
    wrapper_types = ("array", "unique_ptr", "shared_ptr", "optional", "expected", "iterator", "QPointer", "StatusOr")
    has_raw_pointers = True
    has_overloads = True
    has_extensions = True
    has_includes = True
    looks_beside_arguments = True
    wildcards_take_spaces = True

    def is_variant(self, place: Place) -> bool:
        return _is_for_other_platform(place.path)

    def is_included(self, place: Place) -> bool:
        return not place.path.endswith(_SOURCES)

    def space(self, place: Place, namespace: str) -> str:
        return f"{place.source}/{namespace.replace('.', '/')}".rstrip("/")

    def parent(self, space: str) -> tuple[str, str] | None:
        parent, _, name = space.rpartition("/")
        return (parent, name) if parent else None

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return (self.space(place, ""),)

    def auto_imports(self, name: str, place: Place, project: Project) -> Sequence[str]:
        """Objective-C sees Swift through a header that the build writes."""
        sees_swift = place.path.endswith((".m", ".mm", ".h")) and project.has_space(FOR_OBJECTIVE_C)
        return (FOR_OBJECTIVE_C,) if sees_swift else ()

    def implied_definitions(self, place: Place, namespace: str) -> Sequence[Definition]:
        return [Definition("", Form.ALIAS, namespace=BRIDGING_HEADERS)] if _BRIDGING_HEADER.search(place.path) else ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        if not path.startswith(('"', "<")):
            return [self.space(place, path.removeprefix(NAMESPACE))]
        return [file_space(each) for each in _included(path[1:], place, project, is_quoted=path[0] == '"')]


@lru_cache(1 << 15)  # It is asked of each header that an include may mean.
def _is_for_other_platform(path: str) -> bool:
    return _OTHER_PLATFORM.search(path) is not None


def _included(path: str, place: Place, project: Project, *, is_quoted: bool) -> list[Place]:
    """The include path is known only to the build, so any folder may be on it."""
    folder, filename = posixpath.split(path)
    if is_quoted and (exact := file_beside(path, place, project)):
        return [exact]
    if not is_quoted and not folder and filename.removesuffix(".h") in _STANDARD_HEADERS:
        return []
    found = files_ending_in(posixpath.normpath(path).rpartition("../")[2], place, project)
    if not found and folder[:1].isupper():
        # A framework's headers are named after it, wherever in it they lie.
        found = [each for each in files_ending_in(filename, place, project) if folder in each.path.split("/")]
    ranks = [_rank(each, place) for each in found]
    best = max(ranks, default=None)
    return [each for each, rank in zip(found, ranks, strict=True) if rank == best][:_MAX_RIVALS]


def _rank(header: Place, includer: Place) -> tuple[bool, int, bool]:
    shared = posixpath.commonprefix([header.path, includer.path]).count("/")
    return header.source == includer.source, shared, RULES.is_variant(header) == RULES.is_variant(includer)


_STANDARD_HEADERS = frozenset(
    {"assert", "ctype", "errno", "limits", "locale", "math", "memory", "signal", "stdarg", "stdbool", "stddef"}
    | {"stdint", "stdio", "stdlib", "string", "strings", "time", "unistd", "wchar", "inttypes", "pthread", "fcntl"}
)

RULES = CRules()
