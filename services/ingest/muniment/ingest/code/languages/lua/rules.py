"""The files of a root share Lua's globals, and `require` gives what a file returns."""

from collections.abc import Sequence
from pathlib import Path

from muniment.ingest.code.linking.paths import nearest_file
from muniment.ingest.code.linking.rules import Project, Rules, file_space
from muniment.shared.links import Place

RETURNED = "<returned>"
"""Both the name and the namespace of the value that a file returns."""
CLASSES = "<classes>"
"""The namespace of the names that `---@class` gives."""

STANDARD_TABLES = frozenset(
    {"string", "table", "math", "io", "os", "debug", "coroutine", "package", "utf8", "bit", "ffi"}
)


class LuaRules(Rules):
    family = "lua"
    prelude = Path(__file__).with_name("prelude.lua.txt")
    separator = ""
    whole_export = RETURNED
    has_extensions = True
    is_dynamic = True

    def space(self, place: Place, namespace: str) -> str:
        return f"{place.source}/{place.path}" if namespace == RETURNED else f"{place.source}<{namespace}>"

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return ()

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        if path == CLASSES:
            return (self.space(place, CLASSES),)
        stem = path.replace(".", "/").strip("/")
        file = None if path in STANDARD_TABLES else nearest_file([f"{stem}.lua", f"{stem}/init.lua"], place, project)
        if file is None:
            return ()
        space = self.space(file, RETURNED)
        return (space if project.files_in(space) else file_space(file),)


RULES = LuaRules()
